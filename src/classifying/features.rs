//! What each CRF sees of a word.

use std::ops::Range;

use crfs::Attribute;
use porsa_text::question::{Type, question_word};
use porsa_text::{fold, terms};

use super::crf::Features;

/// A long question has its background first and asks last.
const MOST_WORDS: usize = 60;

/// The class model's features, in the groups that are left out in turn to see what each is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    Tokens,
    Positions,
    Window,
    QuestionWord,
    Informer,
    PartOfSpeech,
}

#[derive(Default)]
pub struct Sentence {
    /// Folded, with each number as its shape.
    pub words: Vec<String>,
    stems: Vec<String>,
    pub asked: Option<(Type, Range<usize>)>,
    pub speech: Vec<String>,
    pub informer: Option<usize>,
}

impl Group {
    pub const ALL: [Self; 6] =
        [Self::Tokens, Self::Positions, Self::Window, Self::QuestionWord, Self::Informer, Self::PartOfSpeech];
}

impl Sentence {
    pub fn of_question(question: &str) -> Self {
        let folded = fold::words(question);
        let words: Vec<_> = folded.split_whitespace().collect();
        let words = &words[words.len().saturating_sub(MOST_WORDS)..];
        Self { asked: question_word(words), ..Self::of_words(words) }
    }

    pub fn of_words(words: &[&str]) -> Self {
        let shape = |word: &&str| word.replace(|c: char| c.is_ascii_digit(), "0");
        let words: Vec<_> = words.iter().map(shape).collect();
        let stems = words.iter().map(|word| terms::of_text(word).trim_end().to_owned()).collect();
        Self { words, stems, ..Self::default() }
    }

    pub fn speech_features(&self) -> Features {
        self.each(|at, add| {
            let word = &self.words[at];
            add(format!("w={word}"), 1.0);
            (1..=3).for_each(|length| add(format!("end={}", ending(word, length)), 1.0));
            add(format!("start={}", opening(word, 2)), 1.0);
            [-1, 1].into_iter().for_each(|offset| add(format!("w{offset}={}", near(&self.words, at, offset)), 1.0));
        })
    }

    pub fn informer_features(&self) -> Features {
        self.each(|at, add| {
            let (offset, asked, speech) = (self.offset(at).clamp(-4, 4), self.question_word(), &self.speech[at]);
            for name in [
                format!("s={}", self.stems[at]),
                format!("o={offset} {asked}"),
                format!("o={offset} {speech} {}", self.kind()),
                format!("at={} {asked}", at.min(4)),
                format!("at={} {speech} {}", at.min(4), self.kind()),
                format!("before={}", near(&self.words, at, -1)),
                format!("after={}", near(&self.words, at, 1)),
                format!("around={} {speech} {}", near(&self.speech, at, -1), near(&self.speech, at, 1)),
                format!("next={} {} {}", self.after_question_word(), at.min(4), offset.signum()),
            ] {
                add(name, 1.0);
            }
        })
    }

    pub fn class_features(&self, groups: &[Group]) -> Features {
        let (count, asked, kind) = (self.words.len(), self.question_word(), self.kind());
        let beside = if groups.contains(&Group::QuestionWord) { asked.as_str() } else { "" };
        // What is known of the whole question is shared out among its words.
        let share = 1.0 / count as f64;
        self.each(|at, add| {
            let mut add = |group, name: String, value| {
                if groups.contains(&group) {
                    add(name, value)
                }
            };
            let (stem, offset) = (&self.stems[at], self.offset(at));
            add(Group::Tokens, format!("s={stem}"), 0.4);
            add(Group::Tokens, format!("s={stem} {beside}"), 0.3);
            if at < 3 {
                let value = 0.8 / (1.0 + at as f64 / 2.0);
                add(Group::Positions, format!("at{at}={stem}"), value);
                add(Group::Positions, format!("at{at}={stem} {beside}"), value);
            }
            if count - at <= 3 {
                add(Group::Positions, format!("end{}={stem}", count - at), 0.5);
            }
            if offset.abs() <= 2 {
                add(Group::Window, format!("o{offset}={stem}"), 1.0);
                add(Group::Window, format!("o{offset}={}*", opening(&self.words[at], 3)), 0.7);
                add(Group::Window, format!("pair={} {}", near(&self.words, at, -1), self.words[at]), 0.7);
                add(Group::PartOfSpeech, format!("o{offset}={} {kind}", self.speech[at]), 0.5);
            }
            add(Group::QuestionWord, format!("q={asked}"), share);
            add(Group::QuestionWord, format!("type={kind}"), 0.7 * share);
            if let Some(informer) = self.informer {
                let stem = &self.stems[informer];
                add(Group::Informer, format!("i={stem}"), 0.8 * share);
                add(Group::Informer, format!("i={stem} {kind}"), 0.6 * share);
                add(Group::Informer, format!("i={}*", opening(&self.words[informer], 4)), 0.6 * share);
                add(Group::Informer, format!("i+={}", near(&self.stems, informer, 1)), 0.5 * share);
                add(Group::PartOfSpeech, format!("i={}", self.speech[informer]), 0.5 * share);
            }
        })
    }

    fn each(&self, describe: impl Fn(usize, &mut dyn FnMut(String, f64))) -> Features {
        let word = |at| {
            let mut attributes = Vec::new();
            describe(at, &mut |name, value| attributes.push(Attribute::new(name, value)));
            attributes
        };
        (0..self.words.len()).map(word).collect()
    }

    /// From the question word. A terse question has none, and names its subject first.
    fn offset(&self, at: usize) -> isize {
        at as isize - self.asked.as_ref().map_or(-1, |(_, words)| words.start as isize)
    }

    fn question_word(&self) -> String {
        self.asked.as_ref().map(|(_, words)| self.words[words.clone()].join(" ")).unwrap_or_default()
    }

    fn after_question_word(&self) -> &str {
        self.asked.as_ref().map_or("", |(_, words)| near(&self.speech, words.start, 1))
    }

    fn kind(&self) -> &str {
        self.asked.as_ref().map_or("", |(kind, _)| kind.name())
    }
}

fn near(items: &[String], at: usize, offset: isize) -> &str {
    at.checked_add_signed(offset).and_then(|at| items.get(at)).map_or("", String::as_str)
}

fn opening(word: &str, letters: usize) -> &str {
    word.char_indices().nth(letters).map_or(word, |(at, _)| &word[..at])
}

fn ending(word: &str, letters: usize) -> &str {
    word.char_indices().nth_back(letters - 1).map_or(word, |(at, _)| &word[at..])
}
