use std::time::{Duration, Instant};

use dom_query::Document;
use html5ever::tendril::TendrilSink;
use html5ever::tree_builder::TreeBuilderOpts;
use html5ever::{ParseOpts, parse_document};

use crate::fetch::LARGEST_PAGE;
use crate::{Error, Result};

/// Parsing takes time by the square of the depth.
const DEEPEST: usize = 512;
const MOST_TAGS: usize = 200_000;
/// Real pages take milliseconds, but other shapes are quadratic too, such as endless attributes.
const LONGEST_PARSE: Duration = Duration::from_secs(5);
const CHUNK: usize = 8192;

/// Marks of the scripts that ArvanCloud and Cloudflare serve in place of a page.
const CHALLENGE_MARKS: [&str; 4] =
    ["__arcsjs", "Transferring to the website", "_cf_chl_opt", "cf-browser-verification"];
/// In characters. A challenge shows little text, unlike an article about one.
const LONGEST_CHALLENGE_TEXT: usize = 500;

pub fn parse(mut html: &str) -> Result<Document> {
    if html.len() > LARGEST_PAGE {
        return Err(Error::NoArticle(format!("the page is over {} MiB", LARGEST_PAGE >> 20)));
    }
    if html.bytes().filter(|byte| *byte == b'<').count() > MOST_TAGS {
        return Err(Error::NoArticle(format!("the page has over {MOST_TAGS} tags")));
    }
    let start = Instant::now();
    let options = ParseOpts {
        tree_builder: TreeBuilderOpts { scripting_enabled: true, ..Default::default() },
        ..Default::default()
    };
    let mut parser = parse_document(Document::default(), options);
    while !html.is_empty() {
        let (chunk, rest) = html.split_at(html.floor_char_boundary(CHUNK));
        parser.process(chunk.into());
        html = rest;
        if start.elapsed() > LONGEST_PARSE {
            return Err(Error::NoArticle(format!("the page takes over {} seconds to parse", LONGEST_PARSE.as_secs())));
        }
        let open = std::iter::successors(Some(parser.tokenizer.sink.sink.root()), |node| node.last_child());
        if open.take(DEEPEST + 1).count() > DEEPEST {
            return Err(Error::NoArticle(format!("the page nests elements over {DEEPEST} deep")));
        }
    }
    Ok(parser.finish())
}

pub fn is_challenge(html: &str) -> bool {
    let shown = |page: Document| super::line_of(page.root()).chars().count();
    CHALLENGE_MARKS.iter().any(|mark| html.contains(mark))
        && parse(html).is_ok_and(|page| shown(page) < LONGEST_CHALLENGE_TEXT)
}
