//! Other ways in which an archive may write a question's words. Which of them it does is for the caller to see.

use super::{ASKING_WORDS, LOOSE_AFFIXES, of_text, words};
use crate::fold;
use crate::number::{names_of, number};

const ALPHABET: &str = "اآبپتثجچحخدذرزژسشصضطظعغفقکگلمنوهیئ";
/// Spoken endings: the object marker, «است», possessives and the plural.
const SPOKEN_ENDINGS: [&str; 12] = ["و", "رو", "ه", "ست", "ش", "شو", "شون", "شونو", "ا", "ای", "ارو", "اش"];
/// In characters. Shorter words have too many neighbours to mend, and longer ones are not words.
const MENDABLE: std::ops::RangeInclusive<usize> = 4..=16;

/// A word of a question that says what it is about.
pub struct AskedWord {
    pub term: String,
    folded: String,
    /// The next word, if it tells too.
    next: Option<String>,
}

/// In order, without repeats.
pub fn asked_words(question: &str) -> Vec<AskedWord> {
    let folded = fold::for_search(question);
    let all: Vec<_> = words(&folded).filter(|word| !LOOSE_AFFIXES.contains(word)).collect();
    let is_any_telling = all.iter().any(|word| !ASKING_WORDS.contains(*word));
    let tells = |word: &&&str| !is_any_telling || !ASKING_WORDS.contains(**word);
    let (mut asked, mut seen) = (Vec::new(), std::collections::HashSet::new());
    for (index, word) in all.iter().enumerate().filter(|(_, word)| tells(word)) {
        let next = all.get(index + 1).filter(tells).map(|next| (*next).to_owned());
        for term in of_text(word).split_whitespace().filter(|term| seen.insert((*term).to_owned())) {
            asked.push(AskedWord { term: term.into(), folded: (*word).into(), next: next.clone() });
        }
    }
    asked
}

/// The question's numbers as terms the other way round: digits for words, and words for digits.
pub fn other_numerals(question: &str) -> Vec<String> {
    let words = crate::word::words(question);
    let (mut rest, mut terms) = (&words[..], Vec::new());
    while let Some(first) = rest.first() {
        // Alone, these are more often "a" and "not".
        let is_numeral = |length| length > 1 || !["یک", "یه", "نه"].contains(&first.text.as_str());
        match number(rest).filter(|found| is_numeral(rest.len() - found.rest.len())) {
            Some(found) => {
                if !first.text.starts_with(|c: char| c.is_ascii_digit()) {
                    terms.extend((found.value < 1000.0).then(|| found.value.to_string()));
                } else if !found.is_ordinal {
                    terms.extend(names_of(found.value).filter(|_| found.value > 1.0).map(term_of));
                }
                rest = found.rest;
            }
            None => rest = &rest[1..],
        }
    }
    terms
}

impl AskedWord {
    /// Written together with the next word.
    pub fn joined(&self) -> Option<String> {
        let next = self.next.as_ref().filter(|next| self.is_letters() && next.chars().all(fold::is_letter))?;
        Some(term_of(&format!("{}{next}", self.folded)))
    }

    /// Each way to write it as two words.
    pub fn split(&self) -> Vec<[String; 2]> {
        let cuts = self.folded.char_indices().skip(2).take(self.mendable_length().saturating_sub(3));
        let halves = cuts.map(|(at, _)| [&self.folded[..at], &self.folded[at..]]);
        let telling = halves.filter(|halves| !halves.iter().any(|half| ASKING_WORDS.contains(*half)));
        telling.map(|halves| halves.map(term_of)).collect()
    }

    /// What it would be in writing, if it is spoken Persian: «تومن», «تهرون», «فیلمای».
    pub fn written(&self) -> Vec<String> {
        let word = &self.folded;
        let bare = SPOKEN_ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending)).chain([word.as_str()]);
        let bare = bare.filter(|bare| self.is_letters() && bare.chars().count() >= 3);
        let forms = bare.flat_map(|bare| {
            let lengthened = bare.strip_suffix('ن').map(|stem| format!("{stem}ان"));
            [Some(bare.to_owned()), Some(bare.replace("ون", "ان")), Some(bare.replace("وم", "ام")), lengthened]
        });
        forms.flatten().filter(|form| form != word).map(|form| term_of(&form)).collect()
    }

    /// Every term one slip of the hand away.
    pub fn mended(&self) -> Vec<String> {
        let (letters, mut forms) = (self.folded.chars().collect::<Vec<_>>(), Vec::new());
        let is_latin = self.folded.is_ascii();
        for at in (0..=letters.len()).filter(|_| self.mendable_length() > 0) {
            let (before, after) = letters.split_at(at);
            let mut add = |middle: &[char], skipped: usize| {
                let rest = after.get(skipped..);
                forms.extend(rest.map(|rest| term_of(&before.iter().chain(middle).chain(rest).collect::<String>())));
            };
            add(&[], 1);
            if let [one, two, ..] = after {
                add(&[*two, *one], 2);
            }
            for letter in if is_latin { "abcdefghijklmnopqrstuvwxyz" } else { ALPHABET }.chars() {
                add(&[letter], 0);
                add(&[letter], 1);
            }
        }
        forms
    }

    fn is_letters(&self) -> bool {
        self.folded.chars().all(fold::is_letter)
    }

    fn mendable_length(&self) -> usize {
        Some(self.folded.chars().count()).filter(|length| MENDABLE.contains(length) && self.is_letters()).unwrap_or(0)
    }
}

fn term_of(word: &str) -> String {
    of_text(word).trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_spelling_is_offered() {
        let word = |text| asked_words(text).remove(0);
        assert_eq!(word("راه آهن").joined(), Some(term_of("راهآهن")));
        assert!(word("نیمسکه").split().contains(&["نیم", "سکه"].map(term_of)));
        assert!(word("تهرونو").written().contains(&term_of("تهران")));
        assert!(word("اسفهان").mended().contains(&term_of("اصفهان")));
        assert_eq!(other_numerals("یک تیم در بیست و پنجمین دوره ۱۲ گل زد"), ["25".into(), term_of("دوازده")]);
    }
}
