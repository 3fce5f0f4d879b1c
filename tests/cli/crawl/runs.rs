use std::fs;
use std::process::Command;

use serde_json::json;

use super::{counts, crawl, stored};
use crate::harness::{NEWS, Porsa};
use crate::news_site::*;

#[test]
fn recent_stories_are_revisited_conditionally_and_a_correction_is_a_revision() {
    let (site, porsa) = (NewsSite::with_feed(1..3), Porsa::new());
    crawl(&porsa, &[&site.url]).exits(0);
    site.page("/news/2", nastooh_story(2, "1404/07/04").replace("متن", "اصلاح"));
    assert_eq!(counts(&crawl(&porsa, &[&site.url]).exits(0)), "updated 1, unchanged 1");
    assert!(["/rss", "/news/1"].iter().all(|path| site.requests(path)[1].head.contains("if-none-match")));
    assert_eq!(stored(&porsa, "body"), ["اصلاح خبر 2", "متن خبر 1"]);
    assert_eq!(porsa.run(&["status", "--json"]).json()["earlier_revisions"], 1);
}

#[test]
fn a_story_is_one_article_under_a_new_slug_or_a_short_link() {
    let (site, porsa) = (NewsSite::start(), Porsa::new());
    let rss = format!("{}/rss", site.url);
    for slug in ["old-title", "new-title"] {
        let path = format!("/news/123/{slug}");
        site.reply("/news/123/old-title", [Reply::Status(404, "X: y".into())]);
        site.page(&path, format!("<link rel=canonical href={path}>{}", nastooh_story(123, "")));
        site.reply("/xYz", redirect(&path));
        site.page("/rss", feed([&path, "/xYz"]));
        assert_eq!(crawl(&porsa, &[&rss]).exits(0).json()["failed"], 0);
    }
    assert_eq!(stored(&porsa, "url"), [format!("{}/news/123/new-title", site.url)]);
}

#[test]
fn a_story_that_was_imported_keeps_its_id_unless_others_share_its_address() {
    let site = NewsSite::with_feed(10_001..10_003);
    let article = |id: &str, story: u32| json!({"id": id, "url": format!("{}/news/{story}/a", site.url), "body": id});
    let porsa =
        Porsa::with_articles(&[article("mine", 10_001), article("half", 10_002), article("other half", 10_002)]);
    assert_eq!(counts(&crawl(&porsa, &[&site.url]).exits(0)), "new 1, updated 1");
    assert_eq!(stored(&porsa, "body"), ["half", "other half", "متن خبر 10001", "متن خبر 10002"]);
    let mine = porsa.run(&["show", "mine", "--json"]).json();
    assert_eq!([&mine["body"], &mine["revisions"][0]["body"]], ["متن خبر 10001", "mine"]);
}

#[test]
fn a_limit_leaves_the_rest_for_the_next_run() {
    let (site, porsa) = (NewsSite::with_feed(1..6), Porsa::new());
    let rss = format!("{}/rss", site.url);
    assert_eq!(counts(&crawl(&porsa, &[&rss, "--limit", "2"]).exits(0)), "new 2, pending 3");
    site.page("/rss", feed(["/news/1"]));
    assert_eq!(counts(&crawl(&porsa, &[&rss]).exits(0)), "new 3, unchanged 2");
}

#[test]
fn a_killed_crawl_resumes_with_nothing_lost_or_doubled() {
    let (site, porsa) = (NewsSite::start(), Porsa::new());
    site.page("/all.xml", sitemap("sitemap", (0..6).map(|part| format!("/part{part}.xml"))));
    (0..6).for_each(|part| {
        site.page(&format!("/part{part}.xml"), sitemap("url", (0..100).map(|n| format!("/news/{}", part * 100 + n))))
    });
    (0..600).for_each(|id| site.page(&format!("/news/{id}"), nastooh_story(id, "1404/07/04")));
    let all = format!("{}/all.xml", site.url);
    for more in [1, 250, 30, 250] {
        let (before, mut child) =
            (site.requests("/news/").len(), porsa.command(&["crawl", &all, "--delay", "0.005"]).spawn().unwrap());
        site.wait_for("/news/", before + more);
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    assert!(crawl(&porsa, &[&all]).exits(0).json()["new"].as_u64().unwrap() < 600);
    let status = porsa.run(&["status", "--json"]).json();
    assert_eq!(["articles", "passages", "earlier_revisions"].map(|key| status[key].as_u64().unwrap()), [600, 600, 0]);
}

#[test]
fn losing_the_frontier_or_the_archive_loses_no_story() {
    let (site, porsa) = (NewsSite::with_feed(1..3), Porsa::new());
    crawl(&porsa, &[&site.url]).exits(0);
    fs::remove_dir_all(porsa.path("data/frontier")).unwrap();
    assert_eq!(counts(&crawl(&porsa, &[&site.url]).exits(0)), "unchanged 2");
    fs::remove_file(porsa.path("data/archive.sqlite")).unwrap();
    assert_eq!(counts(&crawl(&porsa, &[&site.url]).exits(0)), "new 2");
}

#[test]
fn a_changed_layout_is_an_error_that_names_the_site_and_its_stories_wait() {
    let (site, porsa) = (NewsSite::with_feed(1..2), Porsa::new());
    crawl(&porsa, &[&site.url]).exits(0);
    site.page("/rss", feed((1..6).map(|id| format!("/news/{id}"))));
    (2..6).for_each(|id| site.page(&format!("/news/{id}"), format!("{NASTOOH}<div id=app>در حال بارگذاری</div>")));
    crawl(&porsa, &[&site.url]).exits(2).says(&format!("porsa: {}: ", &site.url[7..])).says("layout");
    (2..6).for_each(|id| site.page(&format!("/news/{id}"), nastooh_story(id, "")));
    assert_eq!(crawl(&porsa, &[&site.url]).exits(0).json()["new"], 4);
}

#[cfg(unix)]
#[test]
fn a_schedule_picks_up_new_stories_shares_the_archive_and_stops_cleanly_on_a_signal() {
    let (site, porsa) = (NewsSite::with_feed(1..2), Porsa::new());
    let child =
        porsa.command(&["crawl", &site.url, "--every", "1s", "--delay", "0", "--timeout", "600"]).spawn().unwrap();
    site.wait_for("/rss", 2);
    assert_eq!(porsa.found(&["خبر"]).len(), 1);
    site.page("/news/2", nastooh_story(2, ""));
    site.reply("/news/3", [Reply::Stall]);
    site.page("/rss", feed(["/news/2", "/news/3"]));
    site.wait_for("/news/3", 1);
    porsa.run(&["import", NEWS]).exits(0);
    crawl(&porsa, &[&site.url]).exits(2).says("another crawl");

    assert!(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap().success());
    assert!(child.wait_with_output().unwrap().status.success());
    assert_eq!(stored(&porsa, "id").len(), 12);
}
