//! As much of WebDriver as the tests need.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use reqwest::Method;
use reqwest::blocking::Client;
use serde_json::{Value, json};

use crate::harness::eventually;
use crate::served::outcome;

pub const ENTER: &str = "\u{E007}";
pub const TAB: &str = "\u{E004}";
pub const ESCAPE: &str = "\u{E00C}";
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server --window-size=1100,900";

pub struct Browser {
    driver: Child,
    client: Client,
    session: String,
}

impl Browser {
    pub fn open(url: &str, downloads: &Path) -> Self {
        let mut driver =
            Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn().expect("chromedriver");
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map(Result::unwrap);
        let port = lines
            .find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned()))
            .unwrap();
        std::thread::spawn(move || lines.count());
        let mut flags: Vec<_> = FLAGS.split(' ').collect();
        flags.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let options = json!({"args": flags, "prefs": {"download.default_directory": downloads}});
        let client = Client::builder().no_proxy().timeout(None).build().unwrap();
        let mut browser = Self { driver, client, session: format!("http://127.0.0.1:{port}/session") };
        let wanted = json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}}}});
        browser.session = format!("{}/{}", browser.session, browser.send("", wanted)["sessionId"].as_str().unwrap());
        browser.go(url);
        browser
    }

    pub fn go(&self, url: &str) {
        self.send("/url", json!({"url": url}));
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.send(
            "/execute/sync",
            json!({"script": format!("const $ = (s) => document.querySelector(s); return {expression}"), "args": []}),
        )
    }

    /// Waits for an element that `selector` finds to show `text`.
    #[track_caller]
    pub fn sees(&self, selector: &str, text: &str) {
        let script = format!(
            "[...document.querySelectorAll({})].some(e => !e.closest('[inert]') && e.checkVisibility() && e.textContent.includes({}))",
            json!(selector),
            json!(text)
        );
        println!("waiting for {text:?} in {selector}");
        eventually(|| self.evaluate(&script) == true);
    }

    pub fn click(&self, selector: &str) {
        self.on(selector, "click", json!({}));
    }

    pub fn type_in(&self, selector: &str, text: &str) {
        self.on(selector, "clear", json!({}));
        self.on(selector, "value", json!({"text": text}));
    }

    /// Keys for whatever has the focus.
    pub fn press(&self, keys: &str) {
        let strokes = keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        self.send(
            "/actions",
            json!({"actions": [{"type": "key", "id": "keys", "actions": strokes.collect::<Vec<_>>()}]}),
        );
    }

    /// Between two points `[x, y]` of the window.
    pub fn drag(&self, points: &Value) {
        let move_to = |point: &Value| json!({"type": "pointerMove", "x": point[0], "y": point[1]});
        let steps = [
            move_to(&points[0]),
            json!({"type": "pointerDown", "button": 0}),
            move_to(&points[1]),
            json!({"type": "pointerUp", "button": 0}),
        ];
        self.send("/actions", json!({"actions": [{"type": "pointer", "id": "mouse", "actions": steps}]}));
    }

    pub fn devtools(&self, command: &str, parameters: Value) {
        self.send("/goog/cdp/execute", json!({"cmd": command, "params": parameters}));
    }

    /// Script errors, refused loads, and breaches of the content security policy.
    pub fn errors(&self) -> Value {
        self.send("/se/log", json!({"type": "browser"}))
    }

    fn on(&self, selector: &str, action: &str, body: Value) {
        self.sees(selector, "");
        let found = self.send("/element", json!({"using": "css selector", "value": selector}));
        self.send(
            &format!("/element/{}/{action}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap()),
            body,
        );
    }

    fn send(&self, path: &str, body: Value) -> Value {
        let (status, mut reply) = outcome(self.client.post(format!("{}{path}", self.session)).body(body.to_string()));
        assert_eq!(status, 200, "{path} {body}: {}", reply["value"]["message"]);
        reply["value"].take()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.client.request(Method::DELETE, &self.session).send().ok();
        self.driver.kill().and_then(|()| self.driver.wait()).ok();
    }
}
