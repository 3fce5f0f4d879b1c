//! A news site on loopback, whose pages a test sets and changes.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub const NASTOOH: &str = "<meta name=generator content=www.nastooh.ir>";
pub const IRAN_SAMANEH: &str = "<a href=https://www.iransamaneh.com>طراحی</a>";
pub const CHALLENGE: &str = "<h2>Transferring to the website...</h2><script>document.cookie='__arcsjs=1'</script>";

#[derive(Clone)]
pub struct NewsSite {
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// Replies are given in turn, and the last one for good.
    pages: HashMap<String, Vec<Reply>>,
    requests: Vec<Request>,
}

#[derive(Clone)]
pub enum Reply {
    Page(Vec<u8>),
    /// A status, and a header line.
    Status(u16, String),
    Stall,
}

#[derive(Clone)]
pub struct Request {
    pub target: String,
    pub head: String,
    pub at: Instant,
}

impl NewsSite {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let server = site.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let server = server.clone();
                std::thread::spawn(move || server.answer(stream));
            }
        });
        site
    }

    /// A Nastooh site whose feed lists these stories.
    pub fn with_feed(ids: impl Iterator<Item = u32> + Clone) -> Self {
        let site = Self::start();
        site.page("/", NASTOOH);
        site.page("/rss", feed(ids.clone().map(|id| format!("/news/{id}"))));
        ids.for_each(|id| site.page(&format!("/news/{id}"), nastooh_story(id, "1404/07/04")));
        site
    }

    pub fn page(&self, path: &str, body: impl Into<Vec<u8>>) {
        self.reply(path, [Reply::Page(body.into())]);
    }

    pub fn reply(&self, path: &str, replies: impl Into<Vec<Reply>>) {
        self.state.lock().unwrap().pages.insert(path.into(), replies.into());
    }

    /// The requests so far whose target starts with `prefix`.
    pub fn requests(&self, prefix: &str) -> Vec<Request> {
        self.state
            .lock()
            .unwrap()
            .requests
            .iter()
            .filter(|request| request.target.starts_with(prefix))
            .cloned()
            .collect()
    }

    pub fn wait_for(&self, prefix: &str, count: usize) {
        let start = Instant::now();
        while self.requests(prefix).len() < count {
            assert!(start.elapsed() < Duration::from_secs(120), "{prefix} was not asked for {count} times");
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn answer(&self, mut stream: TcpStream) -> Option<()> {
        let head: Vec<_> =
            BufReader::new(&stream).lines().map_while(|line| line.ok().filter(|line| !line.is_empty())).collect();
        let request =
            Request { target: head.first()?.split(' ').nth(1)?.into(), head: head.join("\n"), at: Instant::now() };
        let reply = {
            let mut state = self.state.lock().unwrap();
            state.requests.push(request.clone());
            state
                .pages
                .get_mut(&request.target)
                .map(|replies| if replies.len() > 1 { replies.remove(0) } else { replies[0].clone() })
        };
        let (status, header, body) = match reply.unwrap_or(Reply::Status(404, "X: y".into())) {
            Reply::Page(body) => {
                let mut hash = DefaultHasher::new();
                body.hash(&mut hash);
                let tag = format!("\"{}\"", hash.finish());
                if request.head.contains(&tag) {
                    (304, "X: y".into(), Vec::new())
                } else {
                    (200, format!("ETag: {tag}"), body)
                }
            }
            Reply::Status(status, header) => (status, header, Vec::new()),
            Reply::Stall => return std::io::copy(&mut stream, &mut std::io::sink()).ok().map(drop),
        };
        let head =
            format!("HTTP/1.1 {status} X\r\n{header}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
        stream.write_all(&[head.as_bytes(), &body].concat()).ok()
    }
}

pub fn redirect(to: &str) -> [Reply; 1] {
    [Reply::Status(302, format!("Location: {to}"))]
}

pub fn nastooh_story(id: u32, date: &str) -> String {
    format!(
        "{NASTOOH}<div class=item-date><span>{date}</span></div><h1 class=title>خبر {id}</h1><div class=item-text><p>متن خبر {id}</p></div>"
    )
}

pub fn iran_samaneh_story(id: u32, date: &str) -> String {
    format!(
        "<div class=news_pdate_c>{date}</div><h1 class=title>خبر {id}</h1><div class=body>متن خبر {id}</div>{IRAN_SAMANEH}"
    )
}

pub fn feed(links: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items: String = links.into_iter().map(|link| format!("<item><link>{}</link></item>", link.as_ref())).collect();
    format!("<rss><channel>{items}</channel></rss>")
}

/// `entry` is `url`, or `sitemap` for an index.
pub fn sitemap(entry: &str, links: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let root = if entry == "url" { "urlset" } else { "sitemapindex" };
    let entries: String =
        links.into_iter().map(|link| format!("<{entry}><loc>{}</loc></{entry}>", link.as_ref())).collect();
    format!("<{root}>{entries}</{root}>")
}
