use super::{counts, crawl, stored};
use crate::harness::{Porsa, gzip};
use crate::news_site::*;

const PROSE: &str = "دیشب در رشت باران تندی بارید و چند خیابان شهر را آب گرفت، اما به کسی آسیبی نرسید. ";

#[test]
fn a_first_run_takes_the_feed_and_the_news_sitemap_and_not_the_whole_site() {
    let (site, porsa) = (NewsSite::with_feed(1..3), Porsa::new());
    site.page("/robots.txt", format!("Sitemap: {}/sitemap/all/sitemap.xml", site.url));
    site.page("/sitemap/news/sitemap.xml", sitemap("url", ["/news/2/slug", "/news/3"]));
    site.page("/news/3", nastooh_story(3, "1404/07/04"));
    assert_eq!(counts(&crawl(&porsa, &[&site.url]).exits(0)), "new 3");
    assert!(site.requests("/sitemap/all").is_empty());
    assert_eq!(porsa.found(&["\"خبر 3\""]).len(), 1);
    assert_eq!(porsa.run(&["status", "--json"]).json()["crawls"][0]["new"], 3);
}

#[test]
fn past_dates_on_nastooh_come_from_daily_sitemaps_and_paged_listings() {
    let (site, porsa) = (NewsSite::start(), Porsa::new());
    let listing = |day: u32, page: u32, ids: &[u32]| {
        let links: String =
            ids.iter().map(|id| format!("<li class=news><div class=desc><a href=/news/{id}>x</a></div>")).collect();
        site.page(
            &format!("/archive?yr=1404&mn=7&dy={day}&ms=0&pi={page}"),
            links + "<li><a href=/news/99>پربازدید</a>",
        );
    };
    site.page("/", NASTOOH);
    listing(4, 1, &[1, 2]);
    listing(4, 2, &[3, 9]);
    listing(4, 3, &[]);
    listing(5, 1, &[1]);
    listing(5, 2, &[1]);
    site.page(
        "/sitemap/1404/sitemap.xml",
        sitemap("sitemap", ["/sitemap/1404/07/04/s.xml.gz", "/sitemap/1404/07/05/s.xml", "/sitemap/1404/07/06/s.xml"]),
    );
    site.page("/sitemap/1404/07/04/s.xml.gz", gzip(sitemap("url", ["/news/4"]).as_bytes()));
    site.page("/sitemap/1404/07/05/s.xml", r#"{"urls": ["/news/5"]}"#);
    (1..6).for_each(|id| site.page(&format!("/news/{id}"), nastooh_story(id, "۱۴۰۴/۰۷/۰۴")));
    site.page("/news/9", nastooh_story(9, "1404/06/01"));

    let days = [site.url.as_str(), "--from", "1404/07/04", "--to", "1404/07/05"];
    assert_eq!(counts(&crawl(&porsa, &days).exits(0)), "new 5, skipped 1");
    assert_eq!(stored(&porsa, "published"), ["2025-09-26"; 5]);
    assert_eq!(
        [site.requests("/archive").len(), site.requests("/sitemap/1404/07/06").len(), site.requests("/news/").len()],
        [5, 0, 6]
    );
    assert_eq!(counts(&crawl(&porsa, &days).exits(0)), "");
    assert_eq!(counts(&crawl(&porsa, &[&site.url, "--from", "1404/06", "--to", "1404/07/04"]).exits(0)), "new 1");
}

#[test]
fn past_dates_on_iran_samaneh_survive_a_failing_sitemap() {
    let (site, porsa) = (NewsSite::start(), Porsa::new());
    site.page("/", IRAN_SAMANEH);
    site.page(
        "/fa-sitemap-newsarchive",
        sitemap("sitemap", ["/fa-sitemap-newsarchive-1403-6-1", "/fa-sitemap-newsarchive-1403-7-9"]),
    );
    site.reply("/fa-sitemap-newsarchive-1403-7-9", [Reply::Status(500, "X: y".into())]);
    let listing = "/fa/archive?service_id=-1&sec_id=-1&cat_id=-1&rpp=100&from_date=1403/07/01&to_date=1403/07/02&p=1";
    site.page(listing, "<div class=archive_content><a href=/fa/news/1/خبر>x</a><a href=?p=2>2</a></div>");
    site.page("/fa/news/1/%D8%AE%D8%A8%D8%B1", iran_samaneh_story(1, "۰۱ مهر ۱۴۰۳ - ۰۹:۲۲"));
    site.page("/fa/news/2", iran_samaneh_story(2, "۰۱ مهر ۱۴۰۳ - ۲۳:۵۹"));

    let day = [site.url.as_str(), "--from", "1403/07/01", "--to", "1403/07/01"];
    assert_eq!(counts(&crawl(&porsa, &day).exits(0).says("status 500")), "new 1, failed 1, pending 1");
    site.page("/fa-sitemap-newsarchive-1403-7-9", sitemap("url", ["/fa/news/1", "/fa/news/2"]));
    assert_eq!(counts(&crawl(&porsa, &day).exits(0)), "new 1");
    assert_eq!(stored(&porsa, "url"), [format!("{}/fa/news/1/خبر", site.url), format!("{}/fa/news/2", site.url)]);
}

#[test]
fn any_other_site_works_from_its_feed_or_else_its_sitemap() {
    for has_feed in [true, false] {
        let (site, porsa) = (NewsSite::start(), Porsa::new());
        site.page("/", "<link rel=alternate type=application/atom+xml href=/atom>");
        let atom = b"<?xml version='1.0' encoding='windows-1256'?><feed><entry><link href='/rain'/><title>\x98\xCA\xC7\xC8</title>\
                     <published>1404/07/05</published></entry></feed>";
        site.page("/atom", if has_feed { &atom[..] } else { b"<feed></feed>" });
        site.page("/sitemap.xml", sitemap("url", ["/", "/tags", "/snow"]));
        site.page("/tags", "<h1>برچسب</h1><p>فهرست</p>".to_owned() + &"<a href=/snow>برف و باران</a>".repeat(30));
        site.page("/rain", format!("<p>{}</p>", PROSE.repeat(4)));
        site.page("/snow", format!("<h1>برف</h1><p>{PROSE}</p>"));
        crawl(&porsa, &[&site.url]).exits(0);
        let expected = if has_feed { ["کتاب", "2025-09-27"] } else { ["برف", ""] };
        assert_eq!([stored(&porsa, "title"), stored(&porsa, "published")].concat(), expected);
    }
}

#[test]
fn a_users_profile_adds_a_site_and_its_mistakes_are_named() {
    let (site, porsa) = (NewsSite::start(), Porsa::new());
    site.page("/latest", feed(["/a/1"]));
    site.page("/a/1", "<b>تیتر</b><main>متن<i>تبلیغ</i></main>");
    let profile = format!(
        "\u{FEFF}[site.Mine]\r\nurl = '{}'\nfeeds = ['/latest']\ntitle = ['b']\nbody = ['main']\ndrop = ['i']",
        site.url
    );
    porsa.write("data/sites/mine.toml", &profile);
    crawl(&porsa, &["mine"]).exits(0);
    assert_eq!(["source", "title", "body"].map(|key| stored(&porsa, key)).concat(), ["mine", "تیتر", "متن"]);

    crawl(&porsa, &["yours"]).exits(2).says("hamshahri").says("mine");
    for (wrong, message) in
        [(profile.replace("body", "bdy"), "bdy"), (profile.replace("'main'", "'>>'"), "not a CSS selector")]
    {
        porsa.write("data/sites/mine.toml", wrong);
        crawl(&porsa, &["mine"]).exits(2).says("mine.toml").says(message);
    }
}

#[test]
fn check_shows_each_step_and_stores_nothing() {
    let (site, porsa) = (NewsSite::with_feed(1..50), Porsa::new());
    let run = porsa.run(&["crawl", "--check", "--delay", "0", &site.url]).exits(0);
    run.prints("/rss: 49 stories")
        .prints("title    خبر 1")
        .prints("1 paragraphs, by nastooh")
        .prints("sitemap.xml: status 404");
    assert!(site.requests("/news/").len() == 1 && !porsa.path("data").exists());
}

#[test]
fn extract_shows_what_a_saved_page_gives() {
    let porsa = Porsa::new();
    porsa.write("page.html", iran_samaneh_story(7, "1402/02/29"));
    let article =
        porsa.run(&["extract", "page.html", "--url", "https://www.yjc.news/fa/news/7/x", "--json"]).exits(0).json();
    assert_eq!(
        ["id", "source", "published", "body"].map(|key| article[key].as_str().unwrap()),
        ["yjc.ir/7", "yjc", "2023-05-19", "متن خبر 7"]
    );
    porsa.write("page.html", CHALLENGE);
    porsa.run(&["extract", "page.html", "--url", "https://a.example/1"]).exits(2).says("challenge");
}
