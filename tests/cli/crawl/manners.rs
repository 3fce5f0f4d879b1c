use std::time::Duration;

use super::{counts, crawl};
use crate::harness::{Porsa, gzip};
use crate::news_site::*;

fn shortest_pause(requests: &[Request]) -> Duration {
    requests.windows(2).map(|pair| pair[1].at - pair[0].at).min().unwrap()
}

#[test]
fn robots_rules_and_crawl_delay_hold_through_redirects_too() {
    let site = NewsSite::with_feed(1..5);
    site.page("/robots.txt", "\u{FEFF}User-agent: *\nDisallow: /\n\nUser-agent: Porsa\nCrawl-delay: 0.2\nDisallow: /news/\nAllow: /news/1$\nAllow: /news*2");
    site.reply("/news/2", redirect("/news/3"));
    assert_eq!(counts(&crawl(&Porsa::new(), &[&site.url]).exits(0)), "new 1, skipped 3");
    assert_eq!(site.requests("/news/").len(), 2);
    assert!(shortest_pause(&site.requests("/")) >= Duration::from_millis(200));
    assert!(site.requests("/").iter().all(|request| request.head.contains("user-agent: porsa/")));
}

#[test]
fn an_unreachable_robots_file_allows_nothing() {
    let site = NewsSite::with_feed(1..2);
    site.reply("/robots.txt", [Reply::Status(503, "X: y".into())]);
    crawl(&Porsa::new(), &[&site.url]).exits(2).says("robots.txt");
    assert_eq!(site.requests("/").len(), site.requests("/robots.txt").len());
}

#[test]
fn by_default_a_site_gets_a_request_a_second_however_often_it_is_named_and_a_stalled_one_holds_up_no_other() {
    let (site, stalled, porsa) = (NewsSite::with_feed(1..3), NewsSite::start(), Porsa::new());
    stalled.reply("/robots.txt", [Reply::Stall]);
    let [first, second] = [1, 2].map(|id| format!("{}/news/{id}", site.url));
    let mut child = porsa.command(&["crawl", &stalled.url, &first, &second]).spawn().unwrap();
    site.wait_for("/news/", 2);
    assert!(shortest_pause(&site.requests("/")) >= Duration::from_secs(1));
    assert_eq!(stalled.requests("/").len(), 1);
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[test]
fn retry_after_is_honoured_within_a_run_and_between_runs() {
    let (site, porsa) = (NewsSite::with_feed(1..3), Porsa::new());
    site.reply("/news/1", [Reply::Status(429, "Retry-After: 2".into()), Reply::Page(nastooh_story(1, "").into())]);
    site.reply("/news/2", [Reply::Status(503, "Retry-After: Fri, 01 Jan 2100 00:00:00 GMT".into())]);
    assert_eq!(crawl(&porsa, &[&site.url]).exits(2).says("left alone").json()["new"], 1);
    assert!(shortest_pause(&site.requests("/news/1")) >= Duration::from_secs(2));
    let before = site.requests("/").len();
    crawl(&porsa, &[&site.url]).exits(2).says("left alone");
    assert_eq!(site.requests("/").len(), before);
}

#[test]
fn bad_pages_are_reported_and_tried_in_the_next_run() {
    let (site, other, porsa) = (NewsSite::with_feed(1..9), NewsSite::with_feed(1..2), Porsa::new());
    site.reply("/news/2", [Reply::Status(500, "X: y".into())]);
    site.reply("/news/3", [Reply::Stall]);
    site.page("/news/4", CHALLENGE);
    site.reply("/news/5", redirect("/news/5"));
    site.reply("/news/6", redirect(&format!("{}/news/1", other.url)));
    site.page("/news/7", gzip(&vec![b' '; 11 << 20]));
    site.reply("/news/8", [Reply::Status(404, "X: y".into())]);
    site.page("/sitemap/news/sitemap.xml", sitemap("url", [format!("{}/news/1", other.url)]));
    let run = crawl(&porsa, &[&site.url, "--timeout", "2"])
        .exits(0)
        .says("timed out")
        .says("challenge")
        .says("more than 8")
        .says("off the site")
        .says("10 MiB");
    assert_eq!(counts(&run), "new 1, blocked 1, failed 6, pending 7");
    assert_eq!([site.requests("/news/2").len(), site.requests("/news/4").len(), other.requests("/").len()], [3, 1, 0]);

    site.page("/rss", feed(["/news/1"]));
    (2..8).for_each(|id| site.page(&format!("/news/{id}"), nastooh_story(id, "")));
    assert_eq!(counts(&crawl(&porsa, &[&site.url]).exits(0)), "new 6, unchanged 1, failed 1");
}

#[test]
fn a_site_behind_a_challenge_is_an_error_and_is_soon_left() {
    let site = NewsSite::with_feed(1..100);
    (1..100).for_each(|id| site.page(&format!("/news/{id}"), CHALLENGE));
    assert_eq!(crawl(&Porsa::new(), &[&site.url]).exits(2).says("challenge").json()["blocked"], 12);
}

#[test]
fn sitemaps_cannot_nest_for_ever() {
    let site = NewsSite::start();
    (0..20).for_each(|n| site.page(&format!("/s{n}"), sitemap("sitemap", [format!("/s{}", n + 1), "/s0".into()])));
    crawl(&Porsa::new(), &[&format!("{}/s0", site.url)]).exits(2).says("nest over 5");
    assert_eq!(site.requests("/s").len(), 6);
}

#[test]
fn the_environments_proxy_is_used() {
    let (site, proxy, mut porsa) = (NewsSite::start(), NewsSite::start(), Porsa::new());
    let story = format!("{}/news/1", site.url);
    proxy.page(&story, nastooh_story(1, ""));
    porsa.set("HTTP_PROXY", &proxy.url);
    porsa.set("NO_PROXY", "other.example");
    assert_eq!(counts(&crawl(&porsa, &[&story]).exits(0)), "new 1");
    assert!(site.requests("/").is_empty());
}
