//! A file, under the name that the input's first line gives.

use porsa::importing::Import;
use porsa::{Engine, Options};

const NAMES: [&str; 6] = ["a.jsonl", "a.json", "a.csv", "a.xml", "a.txt", "a.html"];

pub fn seeds() -> Vec<Vec<u8>> {
    let contents = [
        r#"{"id": "1", "body": "b", "published": "01/02/2024 1:00 PM", "revisions": [{"body": "a", "fetched": "1399"}]}"#,
        r#"{"data": [{"text": ["<p>a&amp;</p>"], "date": {"$date": 1592900000}}, {"paragraphs": [{"context": "a"}]}]}"#,
        "title,date,time,url,lead,body\na,13990403,12:30,a.ir/news/123,l,\"b\nc\"\n",
        r#"<HAMSHAHRI2><DOC><DOCID>1</DOCID><DATE calender="Western">2007-01-01</DATE><TEXT><![CDATA[a]]></TEXT></DOC></HAMSHAHRI2>"#,
        "A title\nA body.",
        r#"<html><link rel="canonical" href="https://a.ir/news/123"><h1>a</h1><time>25 June 2020 14:30</time><p>A body.</p>"#,
    ];
    NAMES.iter().zip(contents).map(|(name, content)| format!("{name}\n{content}").into()).collect()
}

pub fn check(input: &[u8]) {
    let Some((name, content)) = super::first_line(input).filter(|(name, _)| NAMES.contains(name)) else { return };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    let mut import = Import::of([folder.path().join(name)]);
    import.is_dry_run = true;
    let report = Engine::open(&folder, Options::default()).unwrap().import(&import, &|_| {}).unwrap();
    assert!(report.read + report.failed_files > 0, "a file gives an article or an error");
}
