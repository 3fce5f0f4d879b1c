use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::discover::Listing;

const SENTENCE: &str = "دیشب در رشت باران تندی بارید و چند خیابان شهر را آب گرفت، اما به کسی آسیبی نرسید.";

fn page(url: &str, html: impl AsRef<[u8]>) -> Result<Page> {
    extract(&Profiles::load("absent".as_ref()).unwrap(), html.as_ref(), url)
}

fn body(html: impl AsRef<[u8]>) -> String {
    page("https://a.example/news/1", html).unwrap().article.body
}

#[test]
fn text_comes_out_as_it_was_written() {
    assert_eq!(body("<p>نامه&zwnj;ها رسید</p>"), "نامه\u{200C}ها رسید");
    assert_eq!(
        body("<h1>باران</h1><div class=body>دیشب در رشت باران بارید.<br>مدرسه تعطیل شد.</div>"),
        "دیشب در رشت باران بارید.\nمدرسه تعطیل شد."
    );
    assert_eq!(body(b"<p>\xD9\x86\xD9\x81\xD8\xAA</p>"), "نفت");
    assert_eq!(
        body(b"<meta http-equiv=Content-Type content='text/html; charset=windows-1256'><p>\x98\xCA\xC7\xC8</p>"),
        "کتاب"
    );
    assert!(page("https://a.example/1", b"<p>\x98\xCA\xC7\xC8</p>").unwrap_err().to_string().contains("charset"));
}

#[test]
fn what_is_not_the_story_is_left_out() {
    for (inside, expected) in [
        ("<p>یک <a href=/x>دو</a>\n سه چهار</p><p><a href=/y>خبر دیگر</a></p>", "یک دو سه چهار"),
        ("<p>یک</p><p>بیشتر بخوانید:</p><ul><li><a href=/y>خبر</a></ul><p>دو</p>", "یک\nدو"),
        ("<p>یک</p><p>انتها\u{064A} پ\u{064A}ام/ز</p><p>تبلیغ</p>", "یک"),
        ("<p>یک. انتهای پیام/۱۲</p>", "یک."),
        ("<p>انتهای پیام او تند بود.</p><p>در انتهای پیام</p>", "انتهای پیام او تند بود.\nدر انتهای پیام"),
        ("<p>یک</p><p>۱۷۳۰۲</p>", "یک"),
        ("یک<script>x</script><div style='display: none'>x</div><figure><figcaption>x</figcaption></figure>", "یک"),
        ("<table><tr><td><p>سکه</p></td> <td>۱۰</td><tr><td>دلار<td>۲۰</table>", "سکه | ۱۰\nدلار | ۲۰"),
    ] {
        assert_eq!(
            body(format!("<meta name=generator content=www.nastooh.ir><div class=item-text>{inside}</div>")),
            expected
        );
    }
}

#[test]
fn each_template_gives_its_title_lead_body_date_and_category() {
    for line in include_str!("templates.tsv").lines().skip(1) {
        let [url, profile, category, html] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let html = format!(
            "<title>x</title><h1>سایت</h1><div class=today>۱ مهر ۱۴۰۳</div>{html}<footer>همه حقوق محفوظ است</footer>"
        );
        let found = page(url, html).unwrap();
        let Article { title, body, published, .. } = &found.article;
        assert_eq!(
            (title.as_str(), body.as_str(), found.profile.as_deref()),
            ("تیتر", "لید\nمتن", Some(profile)),
            "{url}"
        );
        assert_eq!(published.unwrap().to_string(), "2019-05-30T00:20:00+04:30", "{url}");
        assert_eq!(found.article.category, category);
    }
}

#[test]
fn any_other_page_goes_to_the_general_extractor() {
    let html = format!(
        "<title>باران در رشت | خبرنامه</title><meta name=description content='باران دیشب شهر رشت را غافلگیر...'>
         <nav><a href=/>خانه</a></nav><h1>خبرنامه</h1><header><h2>باران دیشب شهر رشت را غافلگیر کرد</h2></header>
         <article><h1>باران در رشت</h1><time datetime=۱۴۰۲/۰۲/۲۹></time><div>{}</div></article>
         <div class=comments><time class=published datetime=2024-01-01></time><p>نظر خواننده</p></div>",
        format!("<p>{SENTENCE}</p>").repeat(8)
    );
    let found = page("https://a.example/story", html).unwrap();
    assert!(found.profile.is_none() && !found.is_doubtful && !found.is_index);
    assert_eq!((found.article.title.as_str(), found.article.published), ("باران در رشت", "2023-05-19".parse().ok()));
    assert_eq!(found.article.body, format!("باران دیشب شهر رشت را غافلگیر کرد{}", format!("\n{SENTENCE}").repeat(8)));
}

#[test]
fn a_canonical_link_is_used_only_if_it_can_be_the_storys() {
    for (url, canonical, expected) in [
        ("/xYz", "/news/12/%d8%ae%d8%a8%d8%b1%20a", "/news/12/خبر%20a"),
        ("/news/12/old", "/news/12/new", "/news/12/new"),
        ("/news/12", "/news/13", "/news/12"),
        ("/story", "/", "/story"),
        ("/story", "https://b.example/news/12", "/story"),
    ] {
        let found =
            page(&format!("https://a.example{url}"), format!("<link rel=canonical href={canonical}><p>{SENTENCE}</p>"));
        assert_eq!(found.unwrap().article.url, format!("https://a.example{expected}"));
    }
}

#[test]
fn challenges_and_endless_nesting_are_refused() {
    let challenge = "<h2>Transferring to the website...</h2><script>document.cookie='__arcsjs=1'</script>";
    assert!(matches!(page("https://a.example/1", challenge), Err(Error::Challenge)));
    assert!(page("https://a.example/1", format!("<p>{} Transferring to the website</p>", SENTENCE.repeat(9))).is_ok());
    assert!(page("https://a.example/1", "<div>".repeat(100_000)).unwrap_err().to_string().contains("512 deep"));
    assert!(page("https://a.example/1", "<br>".repeat(300_000)).unwrap_err().to_string().contains("tags"));
}

/// Pieces of pages and feeds, in any order.
const SOUP: &str = "(</?(p|div|a href=/x|h1|td|table|time|article|br|rss|item|link|pubDate|urlset|url|loc)>|<div class=item-text>|\
                    [ا-ی]{1,8} |انتهای پیام|۱۴۰[0-9]/[0-9]{1,2}/[0-9]{1,2}|[0-9]{1,2}:[0-9]{2}|&(zwnj|amp|#x6|#0);?|[<>./«»\n]|\\PC){0,80}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_markup_gives_clean_paragraphs_and_links_or_nothing(soup in SOUP) {
        for url in ["https://www.isna.ir/news/1", "https://a.example/1"] {
            if let Ok(found) = page(url, &soup) {
                prop_assert!(found.article.body.split('\n').all(|line| !line.is_empty() && line == line.trim()));
            }
        }
        let listing = Listing::parse(&format!("<rss>{soup}")).unwrap();
        prop_assert!(listing.stories.iter().all(|entry| !entry.link.is_empty()));
    }
}
