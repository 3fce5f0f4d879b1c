use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use flate2::write::GzEncoder;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const NEWS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/invented-news.jsonl");
pub const QUESTIONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/invented-questions.jsonl");

/// A temporary working folder, with its own archive.
pub struct Porsa {
    folder: TempDir,
    environment: Vec<(&'static str, String)>,
}

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Porsa {
    pub fn new() -> Self {
        let mut porsa = Self { folder: TempDir::new().unwrap(), environment: Vec::new() };
        // With this set, the same tests run on a cluster, each with an index of its own.
        if let Ok(nodes) = std::env::var("PORSA_TEST_OPENSEARCH") {
            let (first, others) = nodes.split_once(',').unwrap();
            porsa.set("PORSA_OPENSEARCH", &format!("{first}/{},{others}", porsa.index_name()));
        }
        porsa
    }

    pub fn index_name(&self) -> String {
        format!("test-{}", self.folder.path().file_name().unwrap().to_str().unwrap().trim_matches('.').to_lowercase())
    }

    pub fn with_news() -> Self {
        let porsa = Self::new();
        porsa.run(&["import", NEWS]).exits(0);
        porsa
    }

    pub fn with_articles(articles: &[Value]) -> Self {
        let porsa = Self::new();
        porsa.import(articles).exits(0);
        porsa
    }

    pub fn set(&mut self, name: &'static str, value: &str) {
        self.environment.push((name, value.into()));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_porsa"));
        command.args(arguments).current_dir(&self.folder).env("PORSA_DATA", "data").env_remove("PORSA_MODEL");
        command.env_remove("PORSA_OPENSEARCH").env_remove("PORSA_API_KEY");
        command.envs(self.environment.clone()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &[&str], input: &str) -> Run {
        Run::of(self.command(arguments), input)
    }

    pub fn import(&self, articles: &[Value]) -> Run {
        self.pipe(&["import", "-", "--json"], &lines(articles))
    }

    /// The article of each hit.
    pub fn found(&self, arguments: &[&str]) -> Vec<String> {
        let result = self.run(&[&["search", "--json"], arguments].concat()).json();
        result["hits"].as_array().unwrap().iter().map(|hit| hit["article"].as_str().unwrap().to_owned()).collect()
    }
}

impl Run {
    pub fn of(mut command: Command, input: &str) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_owned());
        std::thread::spawn(move || stdin.write_all(input.as_bytes()));
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, message: &str) -> Self {
        assert!(self.err.contains(message), "{message:?} is not in {:?}", self.err);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.out.contains(text), "{text:?} is not in {:?}", self.out);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.err))
    }

    pub fn rows(&self) -> Vec<Value> {
        parse_lines(&self.out)
    }
}

pub fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

/// Waits for something that must happen, however slow the machine.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !holds() {
        assert!(start.elapsed().as_secs() < 120, "it did not happen");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

pub fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

pub fn parse_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// JSON Lines of `count` articles.
pub fn many(prefix: &str, count: usize) -> String {
    lines(
        &(0..count)
            .map(|n| json!({"id": format!("{prefix}{n}"), "body": format!("خبر شماره {n} ").repeat(40)}))
            .collect::<Vec<_>>(),
    )
}
