use std::collections::HashSet;
use std::ops::Range;

use porsa_models::train::{Lesson, Source};
use porsa_text::{Article, Passage, cut_passages, sentence, span, terms};
use rayon::prelude::*;

use crate::evaluation::QuestionFiles;
use crate::evaluation::metrics::holds_answer;
use crate::formats::{LabelledQuestion, SquadQuestion, read_questions, read_squad};
use crate::{Engine, Result};

/// How many passages are retrieved for a question, and how many of them are kept as negatives.
const RETRIEVED: usize = 60;
const NEGATIVES: usize = 20;

pub struct Gathered {
    pub lessons: Vec<Lesson>,
    pub set_aside: usize,
    pub unusable: usize,
}

pub fn gather(engine: &Engine, files: &QuestionFiles, allowed: Option<&HashSet<&str>>) -> Result<Gathered> {
    let (set_aside, questions): (Vec<_>, Vec<_>) =
        read_questions(&files.questions)?.into_iter().partition(LabelledQuestion::is_set_aside);
    let hidden_questions: HashSet<_> = set_aside.iter().map(|question| &question.row.question).collect();
    let hidden_articles: HashSet<_> = set_aside.iter().filter_map(|question| question.article.as_deref()).collect();
    let may_use = |id: &str| !hidden_articles.contains(id) && allowed.is_none_or(|allowed| allowed.contains(id));

    let mut lessons = Vec::new();
    for path in &files.squad {
        let squad = read_squad(path)?;
        lessons.extend(squad.iter().filter(|question| !hidden_questions.contains(&question.question)).map(from_squad));
    }
    if !questions.is_empty() {
        engine.check_not_empty()?;
    }
    lessons.extend(
        questions.par_iter().map(|question| from_archive(engine, question, &may_use)).collect::<Result<Vec<_>>>()?,
    );
    let unusable = lessons.iter().filter(|lesson| lesson.is_none()).count();
    Ok(Gathered { lessons: lessons.into_iter().flatten().collect(), set_aside: hidden_questions.len(), unusable })
}

fn from_squad(SquadQuestion { question, context, answers, .. }: &SquadQuestion) -> Option<Lesson> {
    let (question, passage) = (question.clone(), Passage { text: context.to_string(), ..Passage::default() });
    if answers.is_empty() {
        return Some(Lesson { question, source: None, negatives: vec![passage] });
    }
    let answers: Vec<_> = answers.iter().filter_map(|answer| answer.find(context)).collect();
    (!answers.is_empty()).then(|| Lesson { question, source: Some(Source { passage, answers }), negatives: Vec::new() })
}

/// The negatives are what the index retrieves, less passages that hold an answer: those may be copies.
fn from_archive(
    engine: &Engine,
    question: &LabelledQuestion,
    may_use: &(dyn Fn(&str) -> bool + Sync),
) -> Result<Option<Lesson>> {
    let hits = engine.search_for(&question.row.question)?.ranked(&question.query().filter, RETRIEVED)?.hits;
    let negatives = hits.iter().filter(|hit| may_use(&hit.article.id) && !holds_answer(hit.text(), &question.answers));
    let negatives = negatives.take(NEGATIVES).map(|hit| hit.passage()).collect();
    let source = source_of(engine, question)?;
    let is_usable = source.is_some() || question.answers.is_empty();
    Ok(is_usable.then(|| Lesson { question: question.row.question.clone(), source, negatives }))
}

/// The passage that answers `question`, if the archive has it.
pub fn source_of(engine: &Engine, question: &LabelledQuestion) -> Result<Option<Source>> {
    let history = question.article.as_ref().map(|id| engine.article(id)).transpose()?.flatten();
    Ok(history.and_then(|history| find_source(&history.current.article, question)))
}

/// An answer's words may stand in several places. The one meant shares most terms with the question.
fn find_source(article: &Article, question: &LabelledQuestion) -> Option<Source> {
    let wanted = terms::of_question(&question.row.question);
    let shared = |text: &str| {
        let terms = terms::of_text(text);
        wanted.iter().filter(|term| terms.split(' ').any(|other| other == *term)).count()
    };
    let candidates = cut_passages(&article.body).into_iter().filter_map(|range| {
        let text = &article.body[range];
        let fit = |place: &Range<usize>| shared(&text[sentence::around(text, place.clone())]);
        let best_place = |answer: &String| {
            let places = text.rmatch_indices(answer.trim()).map(|(at, found)| at..at + found.len());
            places
                .filter(|place| span::is_word_edge(text, place.start) && span::is_word_edge(text, place.end))
                .max_by_key(fit)
        };
        let mut answers: Vec<_> = question.answers.iter().filter_map(best_place).collect();
        let best_fit = answers.iter().map(fit).max()?;
        answers.retain(|place| fit(place) == best_fit);
        Some((
            best_fit + shared(text),
            Source { passage: Passage { heading: article.heading(), text: text.to_owned() }, answers },
        ))
    });
    candidates.rev().max_by_key(|(fit, _)| *fit).map(|(_, source)| source)
}
