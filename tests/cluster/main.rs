//! What can go wrong with OpenSearch. They need the two nodes of `.ci/opensearch start 1 2`, and
//! `PORSA_TEST_OPENSEARCH` to name them. The last by name stops a node, so they
//! run one at a time: `cargo test --release --workspace --test cluster -- --test-threads 1`.
#![expect(dead_code, reason = "the other test programs use the rest of the support")]

#[path = "../support/harness.rs"]
mod harness;
mod proxy;
#[path = "../support/served.rs"]
mod served;

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use harness::{NEWS, Porsa, eventually, many, words};
use proxy::{Verdict, node, proxy};
use reqwest::Method;
use serde_json::{Value, json};
use served::Served;

const DIRECTOR: &str = "مدیر کتابخانه مرکزی سپیدکنار کیست؟";

/// The ids and revisions of every document.
fn contents(index: &str) -> Value {
    let search =
        json!({"size": 10_000, "_source": false, "docvalue_fields": ["sequence"], "sort": ["article", "start"]});
    node(Method::POST, &format!("{index}/_search?filter_path=hits.total,hits.hits._id,hits.hits.fields"), search)
}

#[test]
fn a_killed_sync_that_is_run_again_leaves_the_cluster_equal_to_the_archive() {
    let mut porsa = Porsa::new();
    let name = porsa.index_name();
    let offline =
        |porsa: &Porsa, command: &str| porsa.run(&[&words(command)[..], &["--opensearch", ""]].concat()).exits(0);
    porsa.write("first.jsonl", many("a", 3000).replace("خبر", "خبر دراز"));
    porsa.write("second.jsonl", many("a", 200));
    offline(&porsa, "import first.jsonl");
    let (sent, bulks) = std::sync::mpsc::channel();
    let stalling =
        proxy(
            move |path, _| {
                if path.contains("_bulk") && sent.send(()).is_ok() { Verdict::PassAndStall } else { Verdict::Pass }
            },
        );
    let mut sync = porsa.command(&["index", "--opensearch", &format!("{stalling}/{name}")]).spawn().unwrap();
    bulks.recv().unwrap();
    eventually(|| {
        node(Method::POST, &format!("{name}/_refresh"), Value::Null).is_object()
            && contents(&name)["hits"]["total"]["value"].as_u64() > Some(1500)
    });
    sync.kill().and_then(|()| sync.wait()).unwrap();

    // What was sent goes out of date before the next sync.
    offline(&porsa, "import second.jsonl");
    offline(&porsa, "remove a300 a2999");
    let status = porsa.run(&["index", "--json"]).exits(0).json();
    let embedded = offline(&porsa, "status --json").json();
    assert_eq!((&status["articles"], &status["passages"]), (&json!(2998), &embedded["passages"]));
    let caught_up = contents(&name);
    porsa.run(&["index", "--rebuild"]).exits(0);
    assert!(contents(&name) == caught_up);
    assert_eq!(
        node(Method::GET, &format!("{name}.*"), Value::Null).as_object().unwrap().len(),
        1,
        "the old index is gone"
    );
    porsa.set("PORSA_DATA", "nothing");
    assert_eq!(porsa.run(&["show", "a1", "--json"]).json()["revisions"].as_array().unwrap().len(), 1);
}

#[test]
fn refused_documents_are_sent_again_and_a_cluster_that_was_down_catches_up() {
    let porsa = Porsa::new();
    let through = |url: String, command: &[&str]| {
        porsa.run(&[command, &["--opensearch", &format!("{url}/{}", porsa.index_name())]].concat())
    };
    through(proxy(|_, _| Verdict::Refuse(500)), &["import", NEWS])
        .exits(2)
        .says("safe in the archive")
        .says("porsa index");
    let bulks = AtomicUsize::new(0);
    let pressed = proxy(move |path, _| match path.contains("_bulk").then(|| bulks.fetch_add(1, Relaxed)) {
        Some(0) => Verdict::Refuse(429),
        Some(1 | 2) => Verdict::TakeHalf,
        _ => Verdict::Pass,
    });
    let status = through(pressed, &["index", "--json"]).exits(0).json();
    assert_eq!((&status["articles"], &status["passages"]), (&json!(10), &json!(10)));
}

#[test]
fn credentials_are_sent_and_never_shown() {
    let mut porsa = Porsa::with_news();
    // user:p@ss
    let guarded =
        proxy(|_, head| if head.contains("Basic dXNlcjpwQHNz") { Verdict::Pass } else { Verdict::Refuse(401) });
    let with =
        |credentials: &str| format!("{}/{}", guarded.replace("//", &format!("//{credentials}")), porsa.index_name());
    let (right, wrong, none) = (with("user:p%40ss@"), with("user:hunter2@"), with(""));
    let search = |porsa: &Porsa, url: &str| porsa.run(&["search", "سیل", "--opensearch", url]);
    search(&porsa, &right).exits(0);
    assert!(!search(&porsa, &wrong).exits(2).says("refused the credentials").err.contains("hunter2"));
    porsa.set("PORSA_OPENSEARCH_AUTH", "user:p@ss");
    search(&porsa, &none).exits(0);
    search(&porsa, "http://cluster.invalid").exits(2).says("use https");
}

#[test]
fn a_certificate_must_be_trusted() {
    let porsa = Porsa::new();
    let openssl = |arguments: &str| {
        let mut command = Command::new("openssl");
        command
            .args(words(arguments))
            .current_dir(porsa.path(""))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let make = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=node -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    assert!(openssl(make).wait().unwrap().success());
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut server = openssl(&format!("s_server -www -cert cert.pem -key key.pem -accept {address}"));
    eventually(|| std::net::TcpStream::connect(address).is_ok());
    let runs = ["", " --opensearch-ca cert.pem"]
        .map(|trust| porsa.run(&words(&format!("status --opensearch https://{address}{trust}"))));
    server.kill().and_then(|()| server.wait()).unwrap();
    let [untrusted, trusted] = runs;
    untrusted.exits(2).says("certificate");
    trusted.exits(2).says("does not answer in JSON");
}

#[test]
fn an_index_of_another_version_or_archive_or_maker_is_refused() {
    let mut porsa = Porsa::with_news();
    let mapping = format!("{}/_mapping", porsa.index_name());
    let mut meta =
        node(Method::GET, &mapping, Value::Null).as_object().unwrap().values().next().unwrap()["mappings"]["_meta"]
            .clone();
    meta["porsa"]["analyzer"] = 0.into();
    node(Method::PUT, &mapping, json!({"_meta": meta}));
    porsa.run(&["search", "سیل"]).exits(2).says("analyzer version 0").says("--rebuild");
    porsa.run(&["index"]).exits(2).says("analyzer version 0");
    porsa.run(&["index", "--rebuild"]).exits(0);
    porsa.set("PORSA_DATA", "another");
    porsa.run(&["import", NEWS]).exits(2).says("another archive");

    let theirs = Porsa::new();
    node(Method::PUT, &theirs.index_name(), json!({}));
    theirs.run(&["import", NEWS]).exits(2).says("did not make");
    theirs.run(&["index", "--rebuild"]).exits(2).says("did not make");
}

#[test]
fn with_no_local_data_answers_go_on_when_a_node_stops_and_a_lost_shard_makes_them_partial() {
    let (mut replicated, unreplicated) = (Porsa::with_news(), Porsa::with_news());
    node(
        Method::PUT,
        &format!("{}/_settings", unreplicated.index_name()),
        json!({"auto_expand_replicas": false, "number_of_replicas": 0}),
    );
    replicated.set("PORSA_DATA", "nothing");
    let served = Served::start(&replicated, &["serve"]);
    let ask = || served.post("v1/ask", json!({"question": DIRECTOR})).1;
    assert_eq!(ask()["answers"][0]["text"], "مینا دادگر");
    assert_eq!(node(Method::GET, "_cluster/health?wait_for_status=green", Value::Null)["status"], "green");

    // The first node is both the one that porsa has been asking and the cluster's manager.
    assert!(
        Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.ci/opensearch"))
            .args(["stop", "1"])
            .status()
            .unwrap()
            .success()
    );
    for reply in [ask(), replicated.run(&["ask", DIRECTOR, "--json"]).exits(0).json()] {
        assert_eq!((&reply["answers"][0]["text"], &reply["partial"]), (&json!("مینا دادگر"), &Value::Null), "{reply}");
    }
    assert!(!replicated.path("nothing").exists());
    assert_eq!(unreplicated.run(&["search", "سپیدکنار بندرگل مهرآب", "--json"]).json()["partial"], true);
}
