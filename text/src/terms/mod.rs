//! The terms that search matches on.

mod finder;
mod spellings;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::LazyLock;

use foldhash::HashMap;
use frostem::{Algorithm, Stemmer};

use crate::fold::{self, is_letter};
pub use finder::{Finder, Occurrence, TermSet, members};
pub use spellings::{AskedWord, asked_words, other_numerals};

/// Changes whenever some text gets other terms or passages, so that indexes know to rebuild.
pub const VERSION: u32 = 1;

/// In bytes. Anything longer is no word.
const LONGEST: usize = 80;
const STEMS_REMEMBERED: usize = 100_000;
/// Affixes that are written apart as often as joined. Alone they are no term.
const LOOSE_AFFIXES: [&str; 14] =
    ["ها", "های", "هایی", "هایش", "هایم", "هایت", "هایشان", "هایمان", "هایتان", "ی", "ای", "می", "نمی", "اش"];
const PLURAL_ENDINGS: [&str; 6] = ["هایشان", "هایمان", "هایش", "هایی", "های", "ها"];
const PERSON_ENDINGS: [&str; 9] = ["", "م", "ی", "د", "ه", "یم", "ید", "ند", "ن"];
/// Nouns that look like a verb with its prefix, or like a plural.
const WHOLE_WORDS: [&str; 8] = ["میدان", "میدانی", "میگو", "تنها", "تنهایی", "انتها", "انتهای", "اشتها"];

static ASKING_WORDS: LazyLock<HashSet<String>> = LazyLock::new(|| listed(include_str!("../../data/asking-words.txt")));
static VERB_STEMS: LazyLock<HashSet<String>> = LazyLock::new(|| listed(include_str!("../../data/verb-stems.txt")));

/// The terms of `text` in order, each followed by a space.
pub fn of_text(text: &str) -> String {
    let (folded, mut terms) = (fold::for_search(text), String::with_capacity(text.len()));
    for word in words(&folded).filter(|word| word.len() <= LONGEST && !LOOSE_AFFIXES.contains(word)) {
        push_term(&mut terms, word);
        terms.push(' ');
    }
    terms
}

/// The distinct terms that say what `question` is about, or all of them if none does.
pub fn of_question(question: &str) -> Vec<String> {
    asked_words(question).into_iter().map(|word| word.term).collect()
}

fn push_term(terms: &mut String, word: &str) {
    if word.starts_with(|c: char| c.is_ascii_digit()) { push_number(terms, word) } else { push_stem(terms, word) }
}

/// Runs of letters, and numbers with their inner separators.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !is_letter(c) && !c.is_ascii_digit());
        let letters = text.len() - text.trim_start_matches(is_letter).len();
        let (word, rest) = text.split_at(if letters > 0 { letters } else { number_length(text) });
        text = rest;
        (!word.is_empty()).then_some(word)
    })
}

/// The length of a number such as `10,780.5`. The parts of a date such as `1399/4/23` are each a number.
fn number_length(text: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let group_after = |end: usize, marks: &[char]| {
        let rest = text[end..].strip_prefix(marks).filter(|rest| digits(rest) > 0)?;
        Some((digits(rest), text.len() - rest.len() + digits(rest)))
    };
    let mut end = digits(text);
    while let Some((3, next)) = group_after(end, &[',', '٬', '،']) {
        end = next;
    }
    match group_after(end, &['.', '/', '٫']) {
        Some((_, next)) if group_after(next, &['.', '/']).is_none() => next,
        Some(_) => text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '/').len(),
        None => end,
    }
}

fn push_number(terms: &mut String, number: &str) {
    let mark = if number.matches(['.', '/']).count() > 1 { ' ' } else { '.' };
    let number = number.trim_end_matches(['.', '/']).chars().filter(|c| ![',', '٬', '،'].contains(c));
    terms.extend(number.map(|c| if c.is_ascii_digit() { c } else { mark }));
}

/// Most words come again and again, and remembering their stems halves the time to index.
fn push_stem(terms: &mut String, word: &str) {
    thread_local!(static STEMS: RefCell<HashMap<Box<str>, Box<str>>> = RefCell::default());
    STEMS.with_borrow_mut(|stems| match stems.get(word) {
        Some(stem) => terms.push_str(stem),
        None => {
            if stems.len() == STEMS_REMEMBERED {
                stems.clear();
            }
            terms.push_str(stems.entry(word.into()).or_insert(stem(word).into()));
        }
    });
}

/// Snowball's stem, after taking off the affixes that would be no term if written apart.
fn stem(word: &str) -> Cow<'_, str> {
    let verb = word.strip_prefix("نمی").or_else(|| word.strip_prefix("می")).filter(|rest| is_verb(rest));
    let singular =
        || PLURAL_ENDINGS.iter().find_map(|ending| word.strip_suffix(ending)).filter(|stem| stem.chars().count() >= 2);
    let bare = verb.or_else(singular).filter(|_| !WHOLE_WORDS.contains(&word));
    Stemmer::new(Algorithm::Persian).stem(bare.unwrap_or(word))
}

/// Whether `word` is a common verb without its prefix.
pub(crate) fn is_verb(word: &str) -> bool {
    PERSON_ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending)).any(|stem| VERB_STEMS.contains(stem))
}

fn listed(list: &str) -> HashSet<String> {
    let lines: Vec<_> = list.lines().filter(|line| !line.starts_with('#')).collect();
    fold::for_search(&lines.join(" ")).split_whitespace().map(str::to_owned).collect()
}
