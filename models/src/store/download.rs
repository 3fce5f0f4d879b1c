//! A download that resumes where it stopped and is kept only if its checksum is right.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};
use reqwest::StatusCode;
use reqwest::blocking::{Client, ClientBuilder};
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// Tries in a row that may bring nothing new.
const FRUITLESS_TRIES: u32 = 3;
/// A mirror may have to fetch the file itself before it answers.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct PinnedFile<'a> {
    pub name: &'a str,
    pub size: u64,
    /// The Hub gives none for small files.
    pub sha256: Option<&'a str>,
}

impl PinnedFile<'_> {
    pub fn is_at(&self, path: &Path) -> bool {
        let mut hash = Sha256::new();
        File::open(path).and_then(|mut file| io::copy(&mut file, &mut hash)).is_ok()
            && self.sha256.is_none_or(|sha256| format!("{:x}", hash.finalize()) == sha256)
    }

    pub fn download(&self, url: &str, path: &Path) -> Result<()> {
        let failed = |reason| Error::Download { url: url.to_owned(), reason };
        let partial = path.with_added_extension("partial");
        let mut file =
            File::options().create(true).write(true).truncate(false).open(&partial).map_err(Error::file(&partial))?;
        let style = ProgressStyle::with_template(
            "Downloading {msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left",
        );
        let bar =
            ProgressBar::new(self.size).with_message(self.name.to_owned()).with_style(style.expect("a valid template"));
        if bar.is_hidden() {
            writeln!(io::stderr(), "Downloading {url} ({})", DecimalBytes(self.size)).ok();
        }
        let (mut furthest, mut fruitless) = (0, 0);
        while let Err(cause) = self.fetch_rest(url, &mut file, &bar) {
            fruitless = if bar.position() > furthest { 0 } else { fruitless + 1 };
            furthest = furthest.max(bar.position());
            if fruitless == FRUITLESS_TRIES {
                let causes = std::iter::successors(Some(&*cause), |cause| cause.source());
                return Err(failed(causes.last().unwrap_or(&*cause).to_string()));
            }
            std::thread::sleep(Duration::from_millis(500) * fruitless);
        }
        bar.finish_and_clear();
        file.sync_all().map_err(Error::file(&partial))?;
        if !self.is_at(&partial) {
            fs::remove_file(&partial).map_err(Error::file(&partial))?;
            return Err(failed("what arrived has the wrong checksum, and was discarded".into()));
        }
        fs::rename(&partial, path).map_err(Error::file(path))
    }

    fn fetch_rest(
        &self,
        url: &str,
        file: &mut File,
        bar: &ProgressBar,
    ) -> std::result::Result<(), Box<dyn std::error::Error>> {
        let mut have = file.seek(io::SeekFrom::End(0))?;
        if have >= self.size {
            return Ok(());
        }
        let response =
            client().build()?.get(url).header("Range", format!("bytes={have}-")).send()?.error_for_status()?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            have = file.seek(io::SeekFrom::Start(0))?;
            file.set_len(0)?;
        }
        bar.set_position(have);
        bar.reset_eta();
        let fetched = io::copy(&mut bar.wrap_read(response.take(self.size - have)), file)?;
        if have + fetched < self.size { Err("the connection closed early".into()) } else { Ok(()) }
    }
}

pub fn client() -> ClientBuilder {
    let client = Client::builder().user_agent(concat!("porsa/", env!("CARGO_PKG_VERSION")));
    client.connect_timeout(Duration::from_secs(15)).timeout(PATIENCE)
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;

    use super::*;

    const CONTENT: &str = "0123456789";

    /// Serves `content` on loopback, at most `at_once` bytes to a connection.
    fn serve(content: &'static str, at_once: usize, honours_range: bool) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/file", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head: Vec<_> =
                    BufReader::new(&stream).lines().map_while(|line| line.ok().filter(|l| !l.is_empty())).collect();
                let from =
                    head.iter().find_map(|line| line.strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok());
                let (status, rest) = if honours_range { (206, &content[from.unwrap()..]) } else { (200, content) };
                let sent = &rest[..at_once.min(rest.len())];
                write!(stream, "HTTP/1.1 {status} OK\r\nContent-Length: {}\r\n\r\n{sent}", rest.len()).unwrap();
            }
        });
        url
    }

    fn download(url: &str, left_from_before: &str) -> Result<String> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("file.partial"), left_from_before).unwrap();
        let (path, sha256) = (folder.path().join("file"), format!("{:x}", Sha256::digest(CONTENT)));
        let outcome = PinnedFile { name: "file", size: 10, sha256: Some(&sha256) }.download(url, &path);
        assert_eq!(path.exists(), outcome.is_ok());
        outcome.map(|()| fs::read_to_string(path).unwrap())
    }

    #[test]
    fn resumes_after_broken_connections_and_an_earlier_run() {
        assert_eq!(download(&serve(CONTENT, 2, true), "012").unwrap(), CONTENT);
    }

    #[test]
    fn starts_over_if_the_server_ignores_ranges() {
        assert_eq!(download(&serve(CONTENT, 10, false), "012").unwrap(), CONTENT);
    }

    #[test]
    fn gives_up_on_a_server_that_never_gets_further() {
        assert!(download(&serve(CONTENT, 4, false), "").unwrap_err().to_string().contains("HF_ENDPOINT"));
    }

    #[test]
    fn refuses_the_wrong_content() {
        assert!(download(&serve("9876543210", 10, true), "").unwrap_err().to_string().contains("checksum"));
    }
}
