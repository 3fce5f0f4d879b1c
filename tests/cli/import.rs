//! Files as people keep them.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{NEWS, Porsa, gzip, lines, many, words};
use crate::news_site::nastooh_story;

const CLEAN: &str =
    "title,date,text\nباران,1399/04/23,\"دیشب، باران آمد.\nگفت \"\"سرد\"\" بود.\"\nبرف,2020-12-01,برف آمد.\n";

fn imported(name: &str, bytes: impl AsRef<[u8]>, options: &[&str]) -> Vec<Value> {
    let porsa = Porsa::new();
    porsa.write(name, bytes);
    porsa.run(&[&["import", name], options].concat()).exits(0);
    porsa.run(&["export"]).rows()
}

fn refused(name: &str, bytes: impl AsRef<[u8]>, message: &str) {
    let porsa = Porsa::new();
    porsa.write(name, bytes);
    porsa.run(&["import", name]).exits(2).says(message);
}

#[test]
fn every_format_and_variant_gives_the_same_articles() {
    let expected = imported("a.csv", CLEAN, &[]);
    assert_eq!(
        (&expected[0]["body"], &expected[0]["published"]),
        (&json!("دیشب، باران آمد.\nگفت \"سرد\" بود."), &json!("2020-07-13"))
    );
    let records = [
        json!({"Headline": "باران", "publishDate": "۲۳ تیر ۱۳۹۹", "content": ["دیشب، باران آمد.", "گفت \"سرد\" بود."]}),
        json!({"Headline": "\tبرف ", "publishDate": {"$date": "2020-12-01"}, "content": "<p>برف <b>آمد</b>.</p><script>x</script>"}),
    ];
    let by_column = json!({"title": {"0": "باران", "1": "برف"}, "date": {"0": "7/13/2020 12:00:00 AM", "1": "12/1/2020 12:00:00 AM"},
        "text": {"0": "دیشب، باران آمد. [n] گفت &quot;سرد&quot; بود.", "1": "برف آمد."}});
    let texts = [
        ("a.csv", format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n"))),
        ("a.csv", CLEAN.replace('\n', "\r")),
        ("a.CSV", CLEAN.replace(',', "\t").replace("title", "TITLE ")),
        ("a.csv", format!("sep=;\nخبرهای سال;;\n;;\n{};;\n\n", CLEAN.replace(',', ";"))),
        ("a.txt", CLEAN.replace("title,date,text", "عنوان,تار\u{064A}خ,متن خبر").replace(',', "|")),
        ("a.csv", CLEAN.repeat(2)),
        ("a.jsonl", lines(&records)),
        ("a.json", lines(&records)),
        ("a.json", json!(records).to_string()),
        ("a.json", format!("{:#}\n{:#}", records[0], records[1])),
        ("a", format!("{:#}", json!({"count": 2, "articles": records}))),
        ("a.json", json!({"akhbar": records}).to_string()),
        ("a.json", by_column.to_string()),
    ];
    let packed = [
        ("a.csv.gz", gzip(CLEAN.as_bytes())),
        ("a.csv.zst", zstd::encode_all(CLEAN.as_bytes(), 0).unwrap()),
        ("a.xlsx", include_bytes!("../fixtures/news.xlsx").to_vec()),
    ];
    for (name, bytes) in texts.map(|(name, text)| (name, text.into_bytes())).into_iter().chain(packed) {
        assert_eq!(imported(name, &bytes, &[]), expected, "{name}: {}", String::from_utf8_lossy(&bytes));
    }
    let porsa = Porsa::new();
    porsa.pipe(&["import", "-"], CLEAN).exits(0);
    assert_eq!(porsa.run(&["export"]).rows(), expected);
}

#[test]
fn another_encoding_must_be_named() {
    let (csv, json) = (b"\xE3\xCA\xE4\n\x98\xCA\xC7\xC8\n", b"[{\"body\": \"\x98\xCA\xC7\xC8\"}]");
    for (name, bytes) in
        [("a.csv", &csv[..]), ("b.csv", b"body\n\x98\xCA\xC7\xC8"), ("a.json", json), ("a.txt", &csv[4..])]
    {
        refused(name, bytes, "--encoding");
        assert_eq!(imported(name, bytes, &["--encoding", "windows-1256"])[0]["body"], "کتاب");
    }
    Porsa::new().run(&["import", NEWS, "--encoding", "farsi"]).exits(2).says("no encoding");
}

#[test]
fn unknown_columns_are_listed_and_can_be_named() {
    for (name, text) in [("a.csv", "onvan,matn\nباران,آمد"), ("a.json", r#"[{"onvan": "باران", "matn": "آمد"}]"#)]
    {
        refused(name, text, r#"--column body=NAME. They are "onvan", "matn""#);
        let article = imported(name, text, &words("--column body=MATN --column title=onvan")).remove(0);
        assert_eq!((&article["title"], &article["body"]), (&json!("باران"), &json!("آمد")));
    }
    refused("a.csv", "body,Body\nیک,دو", "two columns");
}

#[test]
fn a_broken_table_names_its_fault() {
    refused("a.csv", "title,body\nیک,\"باز ماند\nدو,سه\n", "from line 2 on: a quote is opened");
    refused("a.csv", "title,body\nیک,دو,سه\n", "more cells than the header");
    refused("a.json", "[{\"body\": \"یک\"}, {\"body\"", "from record 2 on");
    refused("a.json", "[".repeat(10_000), "recursion limit");
    refused("a.xlsx", "PK\x03\x04 cut", "as xlsx");
}

#[test]
fn a_date_that_could_be_two_is_settled_by_its_file_or_the_user_and_never_guessed() {
    let first = |text: &str, options: &[&str]| {
        imported("a.csv", format!("date,body\n01/02/2024,یک\n{text}"), options)[0]["published"].clone()
    };
    assert_eq!(first("25/02/2024,دو", &[]), "2024-02-01");
    assert_eq!(first("02/25/2024,دو", &[]), "2024-01-02");
    assert_eq!(first("", &["--date-order", "day-first"]), "2024-02-01");
    assert_eq!(first("", &[]), Value::Null);
    Porsa::new()
        .pipe(&["import", "-"], "date,body\n01/02/2024,یک")
        .says("--date-order")
        .prints("1 with a date that could not be read");
}

#[test]
fn a_key_is_an_id_but_one_files_row_numbers_do_not_replace_anothers_stories() {
    let porsa = Porsa::new();
    porsa.write("a.json", json!({"1": {"content": "دیشب باران آمد"}, "x": {"content": ""}}).to_string());
    porsa.write("b.csv", "id,body\n1,تیم ملی برد");
    porsa
        .run(&words("import a.json b.csv"))
        .exits(0)
        .prints("2 added, 0 updated, 0 unchanged, 1 skipped")
        .prints("id of their own");
    porsa.run(&words("import b.csv a.json")).prints("0 added, 0 updated, 2 unchanged");
    porsa.pipe(&["import", "-"], "id,body\n1,دیشب باران تندی آمد").prints("1 updated");
    porsa.run(&["show", "1"]).prints("تندی");
}

#[test]
fn hamshahri_xml_and_squad_contexts() {
    let xml = r#"<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE HAMSHAHRI2 SYSTEM "absent.dtd"><HAMSHAHRI2><COPYRIGHT>x</COPYRIGHT>
        <DOC><DOCID>HAM2-1</DOCID><DATE calender="Persian">1382/04/11</DATE><DATE calender="Western">2003-07-02</DATE>
        <CAT xml:lang="en">Sport</CAT><CAT xml:lang="fa">ورزش</CAT><TITLE><![CDATA[
        تیم
        برد]]></TITLE><TEXT><IMAGE>/a.jpg</IMAGE><![CDATA[یک]]><IMAGE>/b.jpg</IMAGE><![CDATA[دو]]></TEXT></DOC></HAMSHAHRI2>"#;
    let expected = json!({"id": "HAM2-1", "title": "تیم برد", "published": "2003-07-02", "source": "hamshahri", "category": "ورزش", "body": "یک\nدو"});
    assert_eq!(imported("a.xml", xml, &[]), [expected]);
    refused("a.xml", &xml[..xml.rfind("]]>").unwrap()], "from document 1 on");
    let squad = json!({"version": "2", "data": [{"title": "رشت", "paragraphs": [{"context": "یک", "qas": []}, {"context": "دو", "qas": []}]}]});
    let contexts = imported("a.json", squad.to_string(), &[]);
    assert_eq!((contexts.len(), &contexts[1]["title"], &contexts[1]["body"]), (2, &json!("رشت"), &json!("دو")));
}

#[test]
fn a_folder_of_texts_and_saved_pages_and_a_dry_run_of_it() {
    let porsa = Porsa::new();
    porsa.write("old/ورزش/1.txt", "تیم برد\r\nبازی دیروز بود.\nدو گل زد.");
    porsa.write("old/ورزش/2.txt", "");
    porsa.write(
        "old/page.html",
        format!("<link rel=canonical href=https://news.example/news/12345/a>{}", nastooh_story(12345, "1404/07/04")),
    );
    porsa.write("old/page_files/frame.html", "<p>آگهی</p>");
    porsa.write("old/photo.jpg", "x");
    porsa
        .run(&words("import old --dry-run"))
        .exits(0)
        .prints("2 articles would be imported, and 1 skipped")
        .prints("saved page");
    assert!(!porsa.path("data").exists());
    porsa.run(&words("import old")).exits(0).prints("1 skipped: the file is empty").prints("1 files of other kinds");
    let articles = porsa.run(&["export"]).rows();
    assert_eq!((&articles[0]["id"], &articles[0]["published"]), (&json!("news.example/12345"), &json!("2025-09-26")));
    assert_eq!(
        ["title", "category", "body"].map(|key| articles[1][key].as_str().unwrap()),
        ["تیم برد", "ورزش", "بازی دیروز بود.\nدو گل زد."]
    );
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
