use super::{LOOSE_AFFIXES, push_term, words};
use crate::fold;

/// A bit for each of a [`Finder`]'s terms.
pub type TermSet = u64;

/// In characters: a term this long is also found, loosely, at the start of a longer word.
const OPENING: usize = 4;

/// Finds a few terms in much text. It stems only the words that begin like one of them.
pub struct Finder {
    terms: Vec<String>,
    /// The terms that begin with each first character, by its low byte.
    by_first: [TermSet; 256],
}

/// A word that is, or begins like, some of the terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    /// Counted in words.
    pub position: usize,
    pub exact: TermSet,
    /// Includes `exact`.
    pub loose: TermSet,
}

impl Finder {
    pub const MOST_TERMS: usize = TermSet::BITS as usize;

    pub fn new(terms: impl IntoIterator<Item = String>) -> Self {
        let terms: Vec<_> = terms.into_iter().take(Self::MOST_TERMS).collect();
        let mut by_first = [0; 256];
        for (index, term) in terms.iter().enumerate() {
            by_first[first(term)] |= 1 << index;
        }
        Self { terms, by_first }
    }

    /// Gives `found` each occurrence in `text`, and returns how many words it has.
    pub fn find(&self, text: &str, mut found: impl FnMut(Occurrence)) -> usize {
        let (folded, mut term, mut count) = (fold::for_search(text), String::new(), 0);
        for word in words(&folded).filter(|word| word.len() > 12 || !LOOSE_AFFIXES.contains(word)) {
            count += 1;
            let bare = word.strip_prefix("نمی").or_else(|| word.strip_prefix("می")).unwrap_or(word);
            let likely = || members(self.by_first[first(word)] | self.by_first[first(bare)]);
            let is_number = word.starts_with(|c: char| c.is_ascii_digit());
            let opens = |index: usize| {
                let opening = head(&self.terms[index], 2);
                is_number || word.starts_with(opening) || bare.starts_with(opening)
            };
            if !likely().any(opens) {
                continue;
            }
            term.clear();
            push_term(&mut term, word);
            let mut occurrence = Occurrence { position: count, exact: 0, loose: 0 };
            // A date such as 1399/4/23 is several terms.
            for (index, sought) in self.terms.iter().enumerate() {
                let is_exact = *sought == term || is_number && term.split(' ').any(|part| part == sought);
                let opening = head(sought, OPENING);
                let is_loose = !is_number && opening.len() >= 2 * (OPENING - 1) && word.starts_with(opening);
                occurrence.exact |= TermSet::from(is_exact) << index;
                occurrence.loose |= TermSet::from(is_exact || is_loose) << index;
            }
            if occurrence.loose != 0 {
                found(occurrence);
            }
        }
        count
    }
}

/// The indices in `set`.
pub fn members(mut set: TermSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        index
    })
}

fn first(word: &str) -> usize {
    word.chars().next().map_or(0, |c| c as usize & 0xFF)
}

fn head(word: &str, chars: usize) -> &str {
    word.char_indices().nth(chars).map_or(word, |(at, _)| &word[..at])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terms::of_question;

    #[test]
    fn finds_terms_as_the_index_does_and_their_relatives_loosely() {
        let (finder, mut found) = (Finder::new(of_question("کتاب فروشد ۱۲۰۰")), Vec::new());
        let words = finder.find("کتاب\u{200C}ها را در کتابخانه میفروشد: 1,200", |at| {
            found.push((at.exact, at.loose))
        });
        assert_eq!((words, found), (6, vec![(1, 1), (0, 1), (2, 2), (4, 4)]));
    }
}
