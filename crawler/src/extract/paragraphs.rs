use dom_query::{NodeData, NodeRef};
use porsa_text::fold;

use crate::profile::Selector;

const NOT_TEXT: [&str; 15] = [
    "script",
    "style",
    "noscript",
    "template",
    "head",
    "svg",
    "iframe",
    "video",
    "audio",
    "figcaption",
    "button",
    "select",
    "textarea",
    "nav",
    "aside",
];
const INLINE: [&str; 22] = [
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "em", "font", "i", "img", "mark", "q", "s", "small", "span",
    "strong", "sub", "sup", "time", "u",
];
/// What introduces links to other stories, after folding.
const LINK_LABELS: [&str; 9] = [
    "بیشتر بخوانید",
    "همچنین بخوانید",
    "بیشتر ببینید",
    "اخبار مرتبط",
    "مطالب مرتبط",
    "خبرهای مرتبط",
    "برچسب ها",
    "کد خبر",
    "لینک کوتاه",
];
const END_MARKERS: [&str; 3] = ["انتهای پیام", "پایان پیام", "انتهای خبر"];

#[derive(Default)]
struct Line {
    text: String,
    /// Bytes of it within links.
    linked: usize,
}

enum Visit<'a> {
    Node { node: NodeRef<'a>, is_linked: bool },
    Break,
}

/// The paragraphs under `root`, up to any end marker or `stop`, and without links to other stories.
pub fn paragraphs(root: NodeRef, drop: &[&Selector], stop: &[&Selector]) -> Vec<String> {
    let mut kept = Vec::new();
    for line in lines(root, drop, stop).into_iter().filter(|line| !line.leads_elsewhere()) {
        let before_marker = before_end_marker(&line.text);
        kept.extend(Some(before_marker.unwrap_or(&line.text).to_owned()).filter(|text| !text.is_empty()));
        if before_marker.is_some() {
            break;
        }
    }
    // Staff sign a story with their number.
    if kept.len() > 1 {
        kept.pop_if(|last| !last.contains(char::is_alphabetic) && !last.contains('|') && last.chars().count() <= 15);
    }
    kept
}

/// All the text under `root`, on one line.
pub fn line_of(root: NodeRef) -> String {
    all_lines(root).join(" ")
}

pub fn all_lines(root: NodeRef) -> Vec<String> {
    lines(root, &[], &[]).into_iter().map(|line| line.text).collect()
}

fn lines(root: NodeRef, drop: &[&Selector], stop: &[&Selector]) -> Vec<Line> {
    let (mut lines, mut line) = (Vec::new(), Line::default());
    let mut pending = vec![Visit::Break, Visit::Node { node: root, is_linked: false }];
    while let Some(visit) = pending.pop() {
        let Visit::Node { node, is_linked } = visit else {
            lines.extend(std::mem::take(&mut line).finish());
            continue;
        };
        node.query(|node| {
            if let NodeData::Text { contents } = &node.data {
                line.push(contents, is_linked);
            }
        });
        if !node.may_have_children() {
            continue;
        }
        let name = node.node_name().unwrap_or_default();
        let matches =
            |selectors: &[&Selector]| node.is_element() && selectors.iter().any(|selector| node.is_match(&selector.0));
        if matches(stop) {
            pending = vec![Visit::Break];
        } else if !(NOT_TEXT.contains(&&*name) || node.id != root.id && is_hidden(node) || matches(drop)) {
            let is_cell = matches!(&*name, "td" | "th");
            if is_cell && !line.text.trim().is_empty() {
                line.push(" | ", false);
            }
            let is_block = !is_cell && !INLINE.contains(&&*name) && !is_only_content_of_cell(node);
            let is_linked = is_linked || &*name == "a" && node.has_attr("href");
            pending.extend(is_block.then_some(Visit::Break));
            pending.extend(node.children_it(true).map(|node| Visit::Node { node, is_linked }));
            pending.extend(is_block.then_some(Visit::Break));
        }
    }
    lines
}

impl Line {
    /// Only the white space of markup is collapsed: half-spaces and no-break spaces are the publisher's.
    fn push(&mut self, text: &str, is_linked: bool) {
        let before = self.text.len();
        for (index, word) in text.split(|c: char| c.is_ascii_whitespace()).enumerate() {
            if index > 0 && !self.text.ends_with(' ') {
                self.text.push(' ');
            }
            self.text.push_str(word);
        }
        self.linked += if is_linked { self.text.len() - before } else { 0 };
    }

    fn finish(self) -> Option<Self> {
        let text = self.text.trim_matches(|c: char| c.is_whitespace() || c == fold::ZWNJ || c == '\u{FEFF}');
        text.contains(|c: char| c.is_alphanumeric() || c == char::REPLACEMENT_CHARACTER)
            .then(|| Self { text: text.to_owned(), ..self })
    }

    fn leads_elsewhere(&self) -> bool {
        let opening = fold::words(&self.text[..self.text.floor_char_boundary(80)]);
        let is_labelled = |label: &&str| {
            opening.strip_prefix(label).is_some_and(|rest| self.linked > 0 || !rest.contains(char::is_alphabetic))
        };
        self.linked * 5 > self.text.len() * 4 || LINK_LABELS.iter().any(is_labelled)
    }
}

/// What comes before «انتهای پیام/۱۲», if that ends `text` as a sentence of its own.
fn before_end_marker(text: &str) -> Option<&str> {
    let tail = text.floor_char_boundary(text.len().saturating_sub(80));
    let sentence_starts =
        text[tail..].match_indices(['.', '!', '؟', '»', '/']).map(|(at, mark)| tail + at + mark.len());
    let is_marker = |at: &usize| {
        let rest: String = text[*at..]
            .chars()
            .filter_map(fold::letter)
            .map(|c| if c.is_whitespace() || c == fold::ZWNJ { ' ' } else { c })
            .collect();
        let rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        END_MARKERS
            .iter()
            .filter_map(|marker| rest.strip_prefix(marker))
            .any(|code| !code.trim_start().starts_with(|c: char| c.is_alphabetic() || c == '،' || c == ':'))
    };
    (tail == 0)
        .then_some(0)
        .into_iter()
        .chain(sentence_starts)
        .find(is_marker)
        .map(|at| text[..at].trim_end_matches(['/', ' ']))
}

fn is_hidden(node: NodeRef) -> bool {
    node.has_attr("hidden") || node.attr("style").is_some_and(|style| style.replace(' ', "").contains("display:none"))
}

/// Editors wrap a cell's text in a paragraph, which must not break its row.
fn is_only_content_of_cell(node: NodeRef) -> bool {
    let is_alone = node.prev_element_sibling().is_none() && node.next_element_sibling().is_none();
    is_alone && node.has_name("p") && node.parent().is_some_and(|parent| parent.has_name("td") || parent.has_name("th"))
}
