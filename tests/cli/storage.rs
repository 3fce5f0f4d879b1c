//! Nothing is lost to a kill, a full disk or a damaged index.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::harness::{NEWS, Porsa, Run, many};
use crate::news_site::NewsSite;

const NOBODY: u32 = 65_534;

fn status(porsa: &Porsa) -> Value {
    porsa.run(&["status", "--json"]).exits(0).json()
}

fn files(porsa: &Porsa, folder: &str) -> Vec<std::path::PathBuf> {
    WalkDir::new(porsa.path(folder)).into_iter().map(|entry| entry.unwrap().into_path()).collect()
}

/// A write past `kilobytes` in any file fails, as on a full disk.
fn run_with_room(porsa: &Porsa, kilobytes: u32, arguments: &str) -> Run {
    let mut command = Command::new("bash");
    let script = format!("trap '' XFSZ; ulimit -f {kilobytes}; exec \"$0\" --data data {arguments}");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_porsa")]).current_dir(porsa.path(""));
    Run::of(command, "")
}

#[test]
fn after_a_kill_at_any_moment_the_archive_is_whole_and_the_index_agrees_with_it() {
    let porsa = Porsa::with_news();
    porsa.write("many.jsonl", many("a", 20_000));
    let commands = [&["import", "many.jsonl"][..], &["index", "--rebuild"], &["remove", "a5", "a6"]];
    for (command, milliseconds) in commands.into_iter().cycle().zip((10..1000).step_by(70)) {
        let mut child = porsa.command(command).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(milliseconds));
        child.kill().and_then(|()| child.wait()).unwrap();
        let status = status(&porsa);
        let indexed: u64 = status["by_source_and_month"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tally| tally["articles"].as_u64().unwrap())
            .sum();
        assert_eq!(status["articles"], indexed, "after {command:?}");
        assert_eq!(porsa.found(&["سیل"]), ["invented-flood"]);
    }
    porsa.run(&["import", "many.jsonl"]).exits(0);
    let caught_up = status(&porsa);
    assert_eq!((&caught_up["articles"], &caught_up["earlier_revisions"]), (&json!(20_010), &json!(0)));
    assert_eq!(porsa.run(&["index", "--rebuild", "--json"]).json(), caught_up);
}

#[test]
fn a_full_disk_fails_the_command_and_spoils_nothing() {
    let porsa = Porsa::with_news();
    porsa.write("many.jsonl", many("a", 5000));
    run_with_room(&porsa, 600, "import many.jsonl").exits(2).says("the archive failed");
    assert_eq!(porsa.found(&["سیل"]), ["invented-flood"]);
    fs::rename(porsa.path("data/index"), porsa.path("old-index")).unwrap();
    porsa.run(&["import", "many.jsonl"]).exits(0);
    run_with_room(&porsa, 40, "index --rebuild").exits(2).says("the index failed");
    assert_eq!(porsa.found(&["4999"]), ["a4999"]);

    // An index that is behind and cannot catch up still answers, and says so.
    fs::remove_dir_all(porsa.path("data/index")).unwrap();
    fs::rename(porsa.path("old-index"), porsa.path("data/index")).unwrap();
    assert_eq!(run_with_room(&porsa, 40, "search سیل --json").exits(0).json()["partial"], true);
    assert_eq!(porsa.found(&["4999"]), ["a4999"]);
}

#[test]
fn a_damaged_index_is_built_again() {
    let porsa = Porsa::with_news();
    let expected = porsa.found(&["سپیدکنار"]);
    let overwrite = |bytes: &mut Vec<u8>| bytes.iter_mut().take(40).for_each(|byte| *byte = !*byte);
    let cut = |bytes: &mut Vec<u8>| bytes.truncate(bytes.len() / 2);
    for (ending, damage) in [
        (".idx", overwrite as fn(&mut Vec<u8>)),
        (".term", cut),
        (".fast", overwrite),
        ("meta.json", cut),
        ("current", overwrite),
    ] {
        let path =
            files(&porsa, "data/index").into_iter().find(|path| path.to_str().unwrap().ends_with(ending)).unwrap();
        let mut bytes = fs::read(&path).unwrap();
        damage(&mut bytes);
        fs::write(&path, bytes).unwrap();
        assert_eq!(porsa.found(&["سپیدکنار"]), expected, "{ending}");
    }
    // Decay leaves a file's time alone, so only `index` finds it.
    let path = files(&porsa, "data/index").into_iter().find(|path| path.extension() == Some("pos".as_ref())).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    overwrite(&mut bytes);
    fs::write(&path, bytes).and_then(|()| fs::File::open(&path)?.set_modified(std::time::UNIX_EPOCH)).unwrap();
    porsa.run(&["index"]).exits(0);
    assert!(!path.exists());
}

#[test]
fn searches_go_on_during_rebuilds() {
    let porsa = Porsa::with_news();
    porsa.pipe(&["import", "-"], &many("a", 2000)).exits(0);
    std::thread::scope(|scope| {
        let rebuilds = scope.spawn(|| (0..4).for_each(|_| _ = porsa.run(&["index", "--rebuild"]).exits(0)));
        while !rebuilds.is_finished() {
            assert_eq!(porsa.found(&["سیل"]), ["invented-flood"]);
        }
    });
}

#[test]
fn a_copied_folder_works_read_only_with_or_without_its_log() {
    for left_behind in [&[][..], &["archive.sqlite-wal", "archive.sqlite-shm"]] {
        let porsa = Porsa::with_news();
        fs::rename(porsa.path("data"), porsa.path("the copy?")).unwrap();
        left_behind.iter().for_each(|name| fs::remove_file(porsa.path("the copy?").join(name)).unwrap());
        let set_mode = |mode| {
            files(&porsa, "")
                .iter()
                .for_each(|path| fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap())
        };
        // Root ignores permissions, and another user may not be able to reach the build folder.
        let copied = Command::new("cp").arg(env!("CARGO_BIN_EXE_porsa")).arg(porsa.path("porsa")).status();
        assert!(copied.unwrap().success());
        set_mode(0o555);
        let run = |arguments: &[&str]| {
            let mut command = Command::new(porsa.path("porsa"));
            command.args(arguments).args(["--json", "--data", "the copy?"]).current_dir(porsa.path(""));
            if rustix::process::geteuid().is_root() {
                command.uid(NOBODY).gid(NOBODY);
            }
            Run::of(command, "")
        };
        let found = run(&["search", "سیل"]).exits(0).json();
        assert_eq!((&found["hits"][0]["article"], &found["partial"]), (&json!("invented-flood"), &Value::Null));
        assert_eq!(run(&["status"]).json()["articles"], 10);
        run(&["import", "-"]).exits(2).says("ermission denied");
        set_mode(0o755);
    }
}

#[test]
fn an_archive_of_each_format_opens_whole_and_a_newer_one_is_refused() {
    let porsa = Porsa::new();
    let mut archive = zstd::decode_all(&include_bytes!("../fixtures/archive-1.sqlite.zst")[..]).unwrap();
    porsa.write("data/archive.sqlite", &archive);
    assert_eq!(porsa.run(&["export"]).out, include_str!("../fixtures/archive-1.jsonl"));
    assert_eq!(porsa.found(&["برف"]), ["revised"]);
    porsa.pipe(&["import", "-"], r#"{"id": "removed", "body": "x"}"#).prints("1 had been removed");

    let newer = Porsa::new();
    archive[63] = 99;
    newer.write("data/archive.sqlite", &archive);
    newer.run(&["import", NEWS]).exits(2).says("its format is 99").says("upgrade porsa");
    assert!(fs::read(newer.path("data/archive.sqlite")).unwrap() == archive);
}

#[test]
fn a_removed_story_is_erased_and_no_crawl_brings_it_back() {
    let site = NewsSite::with_feed(10_001..10_004);
    let porsa =
        Porsa::with_articles(&[json!({"id": "mine", "url": format!("{}/news/10001", site.url), "body": "a secret"})]);
    porsa.run(&["remove", "mine"]).exits(0);
    let holds_it =
        |path: &std::path::PathBuf| fs::read(path).is_ok_and(|bytes| bytes.windows(8).any(|text| text == b"a secret"));
    assert!(!files(&porsa, "data").iter().any(holds_it));
    let crawl = || porsa.run(&["crawl", &site.url, "--delay", "0", "--json"]).exits(0).json()["new"].clone();
    assert_eq!(crawl(), 2);
    porsa.run(&["remove", "--from", "1404"]).prints("2 removed");
    fs::remove_dir_all(porsa.path("data/frontier")).unwrap();
    assert_eq!((crawl(), &status(&porsa)["articles"]), (json!(0), &json!(0)));
}

#[test]
fn a_lost_or_foreign_index_is_built_again() {
    let (porsa, other) = (Porsa::with_news(), Porsa::with_articles(&[json!({"body": "سیل"})]));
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
fn another_file_in_the_archives_place_is_left_alone() {
    let porsa = Porsa::new();
    porsa.write("data/archive.sqlite", "my notes");
    porsa.run(&["import", NEWS]).exits(2).says("cannot be opened as an archive");
    assert_eq!(fs::read(porsa.path("data/archive.sqlite")).unwrap(), b"my notes");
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
