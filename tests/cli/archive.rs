use std::fs;

use serde_json::{Value, json};

use crate::harness::{NEWS, Porsa, gzip, lines};

fn story(body: &str) -> Value {
    json!({"id": "a", "body": body})
}

fn many(prefix: &str, count: usize) -> String {
    lines(
        &(0..count)
            .map(|n| json!({"id": format!("{prefix}{n}"), "body": format!("خبر شماره {n} ").repeat(40)}))
            .collect::<Vec<_>>(),
    )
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
fn bad_lines_are_named_and_the_rest_is_kept() {
    let porsa = Porsa::new();
    let text =
        "{\"body\": \"یک\"}\n\n{\"body\": \n{\"title\": \"x\"}\n[1]\n{\"body\": \"دو\", \"published\": \"دیروز\"}\n";
    porsa.write(
        "news.jsonl",
        [text.as_bytes(), b"{\"body\": \"\xC7\xE1\"}\n", &[b'{'; 33 << 20], b"\n{\"body\": \"x\"}"].concat(),
    );
    let run = porsa.run(&["import", "news.jsonl"]).exits(0).prints("3 added, 0 updated, 0 unchanged, 5 skipped");
    run.says("news.jsonl:3: skipped")
        .says(":4: skipped: \"body\"")
        .says(":6: kept without a date")
        .says(":7: skipped: the line is not UTF-8")
        .says("32 MiB");
}

#[test]
fn a_file_that_gives_nothing_or_breaks_off_is_an_error_that_loses_no_other_article() {
    let porsa = Porsa::new();
    let packed = gzip(many("a", 3000).as_bytes());
    porsa.write("cut.jsonl.gz", &packed[..packed.len() / 2]);
    porsa.write("empty.jsonl", "");
    let run = porsa.run(&["import", "empty.jsonl", "absent.jsonl", "cut.jsonl.gz", NEWS]).exits(2);
    run.says("empty.jsonl: it holds no article").says("absent.jsonl").says("cut.jsonl.gz: it cannot be read from line");
    assert!(porsa.run(&["status", "--json"]).json()["articles"].as_u64().unwrap() > 1000);
}

#[test]
fn files_as_people_save_them_give_the_same_articles() {
    let (clean, expected) = (fs::read_to_string(NEWS).unwrap(), Porsa::with_news().run(&["export"]).out);
    let windows = format!("\u{FEFF}{}", clean.replace('\n', "\r\n\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (head, tail) = clean.as_bytes().split_at(1001);
    for (name, bytes) in
        [("a.jsonl", windows.into_bytes()), ("a.JSONL", utf16), ("a.jsonl.gz", [gzip(head), gzip(tail)].concat())]
    {
        let porsa = Porsa::new();
        porsa.write(&format!("folder/inner/{name}"), bytes);
        porsa.run(&["import", "folder"]).exits(0);
        assert_eq!(porsa.run(&["export"]).out, expected, "{name}");
    }
}

#[test]
fn a_lost_or_foreign_index_is_built_again() {
    let (porsa, other) = (Porsa::with_news(), Porsa::with_articles(&[story("سیل")]));
    let expected = porsa.found(&["سیل"]);
    fs::remove_dir_all(porsa.path("data/index")).unwrap();
    assert_eq!(porsa.found(&["سیل"]), expected);
    fs::remove_dir_all(porsa.path("data/index")).unwrap();
    fs::rename(other.path("data/index"), porsa.path("data/index")).unwrap();
    assert_eq!(porsa.found(&["سیل"]), expected);
    porsa.run(&["index", "--rebuild"]).exits(0);
    assert_eq!(porsa.found(&["سیل"]), expected);
}

#[test]
fn imports_at_the_same_time_all_land() {
    let porsa = Porsa::new();
    std::thread::scope(|scope| {
        for prefix in ["a", "b", "c", "a"] {
            scope.spawn(|| porsa.pipe(&["import", "-"], &many(prefix, 500)).exits(0));
        }
    });
    let status = porsa.run(&["status", "--json"]).json();
    assert_eq!((&status["articles"], &status["earlier_revisions"]), (&json!(1500), &json!(0)));
    assert_eq!(status["passages"], porsa.run(&["index", "--rebuild", "--json"]).json()["passages"]);
}

#[test]
fn another_file_in_the_archives_place_is_left_alone() {
    let porsa = Porsa::new();
    porsa.write("data/archive.sqlite", "my notes");
    porsa.run(&["import", NEWS]).exits(2).says("cannot be opened as an archive");
    assert_eq!(fs::read(porsa.path("data/archive.sqlite")).unwrap(), b"my notes");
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
