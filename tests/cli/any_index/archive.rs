use serde_json::{Value, json};

use crate::harness::{NEWS, Porsa, many};

fn story(body: &str) -> Value {
    json!({"id": "a", "body": body})
}

#[test]
fn importing_again_changes_nothing() {
    let porsa = Porsa::with_news();
    let before = porsa.run(&["status", "--json"]).json();
    porsa.run(&["import", NEWS]).exits(0).prints("0 added, 0 updated, 10 unchanged");
    assert_eq!(porsa.run(&["status", "--json"]).json(), before);
    assert_eq!(before["articles"], 10);
}

#[test]
fn a_changed_article_is_a_new_revision_and_only_that_is_found() {
    let porsa = Porsa::with_articles(&[story("باران")]);
    assert_eq!(porsa.import(&[story("برف")]).json()["updated"], 1);
    assert_eq!((porsa.found(&["برف"]).len(), porsa.found(&["باران"]).len()), (1, 0));
    let shown = porsa.run(&["show", "a", "--json"]).json();
    assert_eq!((&shown["body"], &shown["revisions"][0]["body"]), (&json!("برف"), &json!("باران")));
    porsa.run(&["show", "a"]).prints("Revision 1 of 2");
    porsa.run(&["show", "b"]).exits(2).says("no article");
}

#[test]
fn a_file_with_two_versions_of_a_story_can_be_imported_again_and_a_story_can_change_back() {
    let both = [story("باران"), story("برف")];
    let porsa = Porsa::with_articles(&both);
    assert_eq!(porsa.import(&both).json()["unchanged"], 2);
    assert_eq!(porsa.import(&both[..1]).json()["updated"], 1);
    let shown = porsa.run(&["show", "a", "--json"]).json();
    assert_eq!((&shown["body"], shown["revisions"].as_array().unwrap().len()), (&json!("باران"), 2));
}

#[test]
fn a_story_is_one_article_under_any_slug() {
    let at = |slug: &str| json!({"url": format!("https://a.example/news/123/{slug}"), "body": "باران"});
    let porsa = Porsa::with_articles(&[at("old-title"), at("new-title")]);
    assert_eq!(porsa.run(&["export"]).json()["url"], "https://a.example/news/123/new-title");
}

#[test]
fn an_export_imports_whole_with_its_text_dates_and_revisions() {
    let odd =
        json!({"id": "b", "title": " \u{0643}", "published": "2020-04-16", "body": "نامه\u{200C}ها\r\n\n\u{0}😀 "});
    let porsa = Porsa::with_articles(&[story("باران"), odd.clone(), story("برف"), json!({"body": "بی نام"})]);
    let exported = porsa.run(&["export"]).exits(0);
    assert_eq!(exported.rows()[1], odd);
    let copy = Porsa::with_articles(&exported.rows());
    assert_eq!(copy.run(&["export"]).out, exported.out);
    assert_eq!(porsa.import(&exported.rows()).json()["unchanged"], 3);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let porsa = Porsa::new();
    porsa.pipe(&["import", "-"], &many("a", 500)).exits(0);
    let mut child = porsa.command(&["export"]).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn text_that_looks_like_html_survives_an_export() {
    let porsa = Porsa::with_articles(&[story("<p>&lt;p&gt;باران&lt;/p&gt; &amp;nbsp;</p>")]);
    let exported = porsa.run(&["export"]);
    assert_eq!(exported.json()["body"], "<p>باران</p> &nbsp;");
    assert_eq!(Porsa::with_articles(&exported.rows()).run(&["export"]).out, exported.out);
}

#[test]
fn articles_are_removed_by_id_source_or_date_and_an_import_brings_them_back() {
    let porsa = Porsa::with_news();
    let count = || porsa.run(&["status", "--json"]).json()["articles"].clone();
    let whole = porsa.run(&["status", "--json"]).json();
    porsa.run(&["remove"]).exits(2);
    porsa.run(&["remove", "absent"]).exits(2).says("no article matches");
    porsa.run(&["remove", "--to", "1402", "--dry-run"]).exits(0).prints("invented-railway").prints("2 articles");
    assert_eq!(count(), 10);
    porsa.run(&["remove", "invented-flood"]).exits(0).prints("1 removed");
    porsa.run(&["search", "سیل"]).exits(1);
    porsa.run(&["show", "invented-flood"]).exits(2);
    porsa.run(&["remove", "--source", "invented-weekly", "--from", "1403"]).prints("1 removed");
    porsa.run(&["remove", "--from", "1300"]).prints("7 removed");
    assert_eq!(porsa.run(&["export"]).json()["id"], "invented-festival", "an undated article stays");
    assert_eq!(count(), 1);
    porsa.run(&["import", NEWS]).prints("9 had been removed, and are back");
    assert_eq!(porsa.run(&["status", "--json"]).json(), whole);
}

#[test]
fn status_counts_articles_by_publisher_and_jalali_month() {
    let dated = |id, source, published| json!({"id": id, "source": source, "published": published, "body": "باران"});
    let porsa = Porsa::with_articles(&[
        dated("a", "yjc", "2020-07-13"),
        dated("b", "yjc.ir", "1399/04/01"),
        dated("c", "", "1399"),
    ]);
    porsa.import(&[dated("b", "yjc.ir", "1399/04/02")]);
    assert_eq!(
        porsa.run(&["status", "--json"]).json()["by_source_and_month"],
        json!([{"source": "", "month": "", "articles": 1}, {"source": "yjc", "month": "1399-04", "articles": 2}])
    );
}
