//! Reads passages a few at a time, and stops once those left are unlikely to change the answer.
//! So an easy question costs a fraction of a hard one.

use porsa_models::{Model, Reading, Task};

use super::evidence::find;
use super::{Answerer, Chosen, Effort, Retrieved};
use crate::Result;

/// How its best span's score weighs, beside its rank, in the odds that a passage has the answer, and
/// the span score that an unread passage is credited with. Tuned on dev questions.
const PER_SPAN: f32 = 0.25;
const UNREAD_SPAN: f32 = 5.0;
/// With a reranker of its own, the reader reads one passage in this many.
const RERANKED_PER_READ: usize = 4;

impl Answerer<'_> {
    /// The readings of each question's first passages. The passages that were not read are dropped.
    pub fn read(self, batch: &mut [Retrieved]) -> Result<Vec<Vec<Reading>>> {
        let mut readings = vec![Vec::new(); batch.len()];
        loop {
            let wanted = batch.iter().zip(&readings).map(|(retrieved, readings)| {
                (retrieved, &retrieved.passages[readings.len()..self.enough(retrieved, readings)])
            });
            let more = self.read_each(&wanted.collect::<Vec<_>>())?;
            if more.iter().all(Vec::is_empty) {
                break;
            }
            readings.iter_mut().zip(more).for_each(|(readings, more)| readings.extend(more));
        }
        for (retrieved, readings) in batch.iter_mut().zip(&mut readings) {
            retrieved.passages.truncate(readings.len());
            self.read_dissenting_copies(retrieved, readings)?;
        }
        Ok(readings)
    }

    /// How many passages should have been read after the next round.
    fn enough(self, Retrieved { passages, effort, time, is_ranked, .. }: &Retrieved, readings: &[Reading]) -> usize {
        let Some(effort) = effort.filter(|_| *is_ranked && self.reranker.is_none()) else { return passages.len() };
        let done = readings.len();
        let odds = |passage: &Chosen, span: f32| f64::from(PER_SPAN * (span - passage.penalty) - passage.behind).exp();
        let read = passages
            .iter()
            .zip(readings)
            .filter_map(|(passage, reading)| Some(odds(passage, reading.spans.first()?.score)));
        let unread: f64 = passages[done..].iter().map(|passage| odds(passage, UNREAD_SPAN)).sum();
        // However well an older report answers, the latest may be further down.
        let wants_nearest = time.as_ref().is_some_and(|time| time.is_firm && time.period.is_none());
        let is_settled = done > 0
            && unread < effort.doubt() * read.sum::<f64>()
            && !(wants_nearest && done < Effort::FOR_THE_LATEST);
        let next = effort.rounds().iter().find(|count| **count > done).filter(|_| !is_settled);
        next.map_or(done, |count| passages.len().min(*count))
    }

    fn read_each(self, wanted: &[(&Retrieved, &[Chosen])]) -> Result<Vec<Vec<Reading>>> {
        let is_searched = wanted.iter().any(|(retrieved, _)| retrieved.effort.is_some());
        let all =
            || wanted.iter().map(|(retrieved, passages)| (retrieved.question(), passages.iter().collect::<Vec<_>>()));
        let Some(reranker) = self.reranker.filter(|_| is_searched) else { return read_once(self.model, all()) };
        let mut ranked = run(reranker, &all().collect::<Vec<_>>())?;
        let best = all().zip(&ranked).map(|((_, passages), ranked)| {
            let mut places: Vec<_> = (0..passages.len()).collect();
            let promise = |place: &usize| ranked[*place].relevance - passages[*place].penalty;
            places.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
            places.truncate(passages.len().div_ceil(RERANKED_PER_READ).max(2));
            places
        });
        let best: Vec<_> = best.collect();
        let tasks = all()
            .zip(&best)
            .map(|((question, passages), best)| (question, best.iter().map(|place| passages[*place]).collect()));
        for ((ranked, best), read) in ranked.iter_mut().zip(&best).zip(run(self.model, &tasks.collect::<Vec<_>>())?) {
            ranked.iter_mut().for_each(|reading| reading.spans.clear());
            best.iter().zip(read).for_each(|(place, read)| ranked[*place].take_spans_of(read));
        }
        Ok(ranked)
    }

    /// A copy that lacks its original's answer was changed just where it matters, so it is read after all.
    fn read_dissenting_copies(self, retrieved: &mut Retrieved, readings: &mut Vec<Reading>) -> Result<()> {
        let mut dissenting = Vec::new();
        for (passage, reading) in retrieved.passages.iter_mut().zip(&*readings) {
            if let Some(best) = reading.spans.first().filter(|best| best.relevance > 0.0) {
                let quote = &passage.hit.text()[best.range.clone()];
                let copies = passage.copies.extract_if(.., |copy| find(copy.text(), quote).is_none());
                let chosen = |hit| Chosen { behind: passage.behind, ..Chosen::new(hit, retrieved.time.as_ref()) };
                dissenting.extend(copies.map(chosen));
            }
        }
        readings.extend(self.read_each(&[(retrieved, &dissenting)])?.into_iter().flatten());
        retrieved.passages.extend(dissenting);
        Ok(())
    }
}

/// Reads only the passages that have not been read before.
fn read_once<'a>(model: &Model, wanted: impl Iterator<Item = (&'a str, Vec<&'a Chosen>)>) -> Result<Vec<Vec<Reading>>> {
    let wanted: Vec<_> = wanted.collect();
    let unread =
        |passages: &[&'a Chosen]| passages.iter().copied().filter(|passage| passage.reading.get().is_none()).collect();
    let fresh: Vec<(_, Vec<_>)> = wanted.iter().map(|(question, passages)| (*question, unread(passages))).collect();
    for (passage, reading) in
        fresh.iter().flat_map(|(_, passages)| passages).zip(run(model, &fresh)?.into_iter().flatten())
    {
        passage.reading.get_or_init(|| reading);
    }
    Ok(wanted
        .iter()
        .map(|(_, passages)| passages.iter().filter_map(|passage| passage.reading.get().cloned()).collect())
        .collect())
}

fn run(model: &Model, wanted: &[(&str, Vec<&Chosen>)]) -> Result<Vec<Vec<Reading>>> {
    if wanted.iter().all(|(_, passages)| passages.is_empty()) {
        return Ok(vec![Vec::new(); wanted.len()]);
    }
    let passages: Vec<Vec<_>> =
        wanted.iter().map(|(_, passages)| passages.iter().map(|chosen| chosen.hit.passage()).collect()).collect();
    let tasks = wanted.iter().zip(&passages).map(|((question, _), passages)| Task { question, passages });
    Ok(model.read(&tasks.collect::<Vec<_>>())?)
}
