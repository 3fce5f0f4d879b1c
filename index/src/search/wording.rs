//! The terms to look for: a question's own, and the archive's other spellings of them.

use std::collections::{HashMap, HashSet};

use porsa_text::question::asking_part;
use porsa_text::terms::{AskedWord, Finder, asked_words, of_question, other_numerals};

use super::Ranker;
use crate::{Counts, Result};

/// What another spelling counts for, against the question's own.
const OTHER_SPELLING: f32 = 0.7;
/// What the rarest words of a long question's background count for, and how many of them are used.
const BACKGROUND: f32 = 0.1;
const MOST_OF_BACKGROUND: usize = 6;
/// A rewritten word must be this many times as common as the word that was asked.
const COMMONER: u64 = 20;
/// How many unknown words of a question are mended: each costs hundreds of look-ups.
const MOST_MENDED: usize = 3;
/// BM25 is not asked for a term that is in more passages than this, if enough rarer terms remain.
/// Such terms take most of its time and hardly change its choice; the ranker still counts them.
const TOO_COMMON: u64 = 150_000;
const ENOUGH_TERMS: usize = 4;
/// Nor is it asked for more than these, the weightiest.
const MOST_SOUGHT: usize = 32;

pub struct Wording {
    /// The question's own first, in its order.
    pub terms: Vec<Term>,
}

pub struct Term {
    pub text: String,
    /// How much it matters that a passage has it, apart from its rarity.
    pub factor: f32,
    /// Its share of the whole question, rarity included.
    pub weight: f32,
    pub is_own: bool,
    passages: u64,
}

impl Wording {
    pub fn of(text: &str, ranker: &Ranker, count: &dyn Fn(&[String]) -> Result<Counts>) -> Result<Self> {
        let (words, numerals) = (asked_words(text), other_numerals(&text[asking_part(text)]));
        let asking: HashSet<_> = of_question(&text[asking_part(text)]).into_iter().collect();
        let mut known = Known::default();
        let spellings = words.iter().flat_map(|word| {
            [word.term.clone()].into_iter().chain(word.joined()).chain(word.written()).chain(word.split().concat())
        });
        known.learn(spellings.chain(numerals.clone()), count)?;

        let (mut others, mut mended) = (numerals, 0);
        for word in words.iter().filter(|word| asking.contains(&word.term)) {
            let mut found = known.rewritings(word);
            if found.is_empty() && known.of(&word.term) == 0 && mended < MOST_MENDED {
                let forms = word.mended();
                mended += usize::from(!forms.is_empty());
                known.learn(forms.iter().cloned(), count)?;
                found.extend(known.commonest(forms).filter(|term| known.of(term) > 0));
            }
            others.extend(found.into_iter().chain(word.joined()));
        }

        let own = words.into_iter().map(|word| known.term(word.term, true, ranker));
        let (mut terms, mut background): (Vec<_>, Vec<_>) = own.partition(|term| asking.contains(&term.text));
        background.retain(|term| term.passages > 0);
        background.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let faint = |term: Term| Term { factor: term.factor * BACKGROUND, weight: term.weight * BACKGROUND, ..term };
        terms.extend(background.into_iter().take(MOST_OF_BACKGROUND).map(faint));
        for other in others {
            if terms.iter().all(|term| term.text != other) {
                terms.push(known.term(other, false, ranker));
            }
        }
        terms.retain(|term| term.passages > 0);
        while terms.len() > Finder::MOST_TERMS {
            let lightest = (0..terms.len()).min_by(|a, b| terms[*a].weight.total_cmp(&terms[*b].weight));
            terms.remove(lightest.unwrap_or(0));
        }
        let total: f32 = terms.iter().map(|term| term.weight).sum();
        terms.iter_mut().for_each(|term| term.weight /= total);
        Ok(Self { terms })
    }

    pub fn sought(&self, all: bool) -> Vec<(String, f32)> {
        let mut counts: Vec<_> = self.terms.iter().filter(|term| term.is_own).map(|term| term.passages).collect();
        counts.sort_unstable();
        let most = counts.get(ENOUGH_TERMS - 1).filter(|_| !all).map_or(u64::MAX, |count| TOO_COMMON.max(*count));
        let mut sought: Vec<_> = self.terms.iter().filter(|term| term.passages <= most).collect();
        sought.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        sought
            .iter()
            .take(if all { usize::MAX } else { MOST_SOUGHT })
            .map(|term| (term.text.clone(), term.factor))
            .collect()
    }

    pub fn finder(&self) -> Finder {
        Finder::new(self.terms.iter().map(|term| term.text.clone()))
    }
}

/// How many passages hold each term that has been looked up.
#[derive(Default)]
struct Known {
    passages: u64,
    with_term: HashMap<String, u64>,
}

impl Known {
    fn learn(
        &mut self,
        terms: impl Iterator<Item = String>,
        count: &dyn Fn(&[String]) -> Result<Counts>,
    ) -> Result<()> {
        let mut terms: Vec<_> = terms.filter(|term| !term.is_empty() && !self.with_term.contains_key(term)).collect();
        terms.sort_unstable();
        terms.dedup();
        if !terms.is_empty() {
            let counts = count(&terms)?;
            self.passages = counts.passages;
            self.with_term.extend(terms.into_iter().zip(counts.with_term));
        }
        Ok(())
    }

    fn of(&self, term: &str) -> u64 {
        self.with_term.get(term).copied().unwrap_or(0)
    }

    fn commonest(&self, terms: Vec<String>) -> Option<String> {
        terms.into_iter().max_by_key(|term| self.of(term))
    }

    /// The word as it is written and not spoken, or else as two words.
    fn rewritings(&self, word: &AskedWord) -> Vec<String> {
        let own = self.of(&word.term);
        let is_rare = own * 5000 <= self.passages;
        let is_commoner = |term: &String| is_rare && self.of(term) > own * COMMONER;
        let rarer = |halves: &[String; 2]| self.of(&halves[0]).min(self.of(&halves[1]));
        let halves = || word.split().into_iter().max_by_key(rarer).filter(|halves| halves.iter().all(is_commoner));
        let written = self.commonest(word.written()).filter(is_commoner);
        written.map(|term| vec![term]).or_else(|| halves().map(Vec::from)).unwrap_or_default()
    }

    fn term(&self, text: String, is_own: bool, ranker: &Ranker) -> Term {
        let passages = self.of(&text);
        let rarity = ((self.passages.saturating_sub(passages) as f32 + 0.5) / (passages as f32 + 0.5)).ln_1p();
        let factor = ranker.factor(&text) * if is_own { 1.0 } else { OTHER_SPELLING };
        Term { text, factor, weight: factor * rarity, is_own, passages }
    }
}
