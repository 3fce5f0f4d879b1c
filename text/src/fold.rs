//! Folding of spellings that mean the same. It is for matching only: stored text is never folded.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// The zero-width non-joiner, or half-space.
pub const ZWNJ: char = '\u{200C}';
const TATWEEL: char = '\u{0640}';
const YEH: char = '\u{06CC}';
const KAF: char = '\u{06A9}';
const HEH: char = '\u{0647}';
const ALEF: char = '\u{0627}';
const WAW: char = '\u{0648}';
const PERSIAN_ZERO: u32 = 0x06F0;

/// One form for each letter and digit: Persian yeh and kaf, and ASCII digits. Diacritics, tatweel
/// and direction marks give `None`.
pub fn letter(c: char) -> Option<char> {
    match c {
        '\u{064A}' | '\u{0649}' => Some(YEH),
        '\u{0643}' => Some(KAF),
        '\u{0660}'..='\u{0669}' | '\u{06F0}'..='\u{06F9}' => char::from_digit(c as u32 & 0xF, 10),
        TATWEEL | '\u{064B}'..='\u{065F}' | '\u{0670}' => None,
        '\u{200E}' | '\u{200F}' | '\u{061C}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => None,
        _ => Some(c),
    }
}

/// The words of `text`, in lower case with [`letter`] applied, and one space between them.
pub fn words(text: &str) -> String {
    let mut words = String::with_capacity(text.len());
    for c in text.chars().filter_map(letter) {
        match c {
            _ if is_persian_letter(c) => words.push(c),
            _ if c.is_alphanumeric() => words.extend(c.to_lowercase()),
            _ if !words.is_empty() && !words.ends_with(' ') => words.push(' '),
            _ => {}
        }
    }
    words.truncate(words.trim_end().len());
    words
}

/// [`char::is_alphabetic`], which is slow for Persian without this short cut.
pub(crate) fn is_letter(c: char) -> bool {
    is_persian_letter(c) || c != ZWNJ && c != '،' && c.is_alphabetic()
}

fn is_persian_letter(c: char) -> bool {
    matches!(c, '\u{0621}'..='\u{064A}' | '\u{067E}'..='\u{06CC}')
}

/// [`letter`] and more, for search: also presentation forms, case, accents, and the hamza and
/// madda that writers often leave out.
pub(crate) fn for_search(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\0'..='\x7F' => folded.push(c.to_ascii_lowercase()),
            // Most letters stay as they are.
            '\u{0627}' | '\u{0628}' | '\u{062A}'..='\u{063A}' | '\u{0644}'..='\u{0648}' | YEH | KAF | ZWNJ => {
                folded.push(c)
            }
            '\u{0629}'..='\u{06BF}' => letter(c).map(plain_letter).into_iter().for_each(|c| folded.push(c)),
            '\u{200D}' | '\u{AD}' | '\u{FEFF}' => {}
            // Isolated diacritics would decompose to a space, and split their word.
            '\u{FE70}'..='\u{FE7F}' | '\u{FC5E}'..='\u{FC63}' => {}
            _ => decompose_compatible(c, |part| {
                let part = letter(part).filter(|part| !is_combining_mark(*part));
                folded.extend(part.map(plain_letter).into_iter().flat_map(char::to_lowercase));
            }),
        }
    }
    folded
}

pub(crate) fn persian_digit(c: char) -> char {
    c.to_digit(10).and_then(|digit| char::from_u32(PERSIAN_ZERO + digit)).unwrap_or(c)
}

fn plain_letter(c: char) -> char {
    match c {
        '\u{0671}' => ALEF,
        '\u{0629}' | '\u{06BE}' | '\u{06C1}' | '\u{06D5}' => HEH,
        '\u{06D2}' | '\u{06D0}' => YEH,
        '\u{06AA}' => KAF,
        '\u{06C6}' => WAW,
        _ => c,
    }
}
