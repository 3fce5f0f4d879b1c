//! Agencies' reports are reprinted with small changes. Such copies are one source.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use porsa_text::fold;

/// The share of the longer text's word triples that a copy has.
const SHARED: f32 = 0.75;
const CURRENCIES: [&str; 4] = ["تومان", "ریال", "دلار", "یورو"];

pub struct Fingerprint {
    triples: HashSet<u64>,
    numbers: HashSet<u64>,
}

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        let (words, hasher) = (fold::words(text), BuildHasherDefault::<DefaultHasher>::default());
        let words: Vec<_> = words.split(' ').collect();
        Self {
            triples: words.windows(words.len().min(3)).map(|triple| hasher.hash_one(triple)).collect(),
            numbers: words
                .iter()
                .filter(|word| word.contains(|c: char| c.is_ascii_digit()) || CURRENCIES.contains(word))
                .map(|word| hasher.hash_one(word))
                .collect(),
        }
    }

    /// Daily price reports differ only in their figures, and are not copies.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        let most = self.triples.len().max(other.triples.len());
        self.numbers == other.numbers
            && self.triples.intersection(&other.triples).count() as f32 >= SHARED * most as f32
    }
}
