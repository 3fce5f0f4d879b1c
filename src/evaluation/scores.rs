use std::collections::BTreeMap;

use porsa_text::question::Type;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::Prediction;
use super::metrics::{CALIBRATION_BINS, calibration_bin, calibration_error, median, percent};
use super::predict::{RECALL_DEPTHS, Stages};

const RESAMPLES: usize = 1000;

/// Percentages, but for the counts, the calibration and the times.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Scores {
    pub questions: usize,
    pub answerable: usize,
    /// For a SQuAD file: of all questions, with the official normalisation. Over the archive: of the
    /// first answer to each answerable question, on folded words, whether or not it was `answered`.
    pub f1: f64,
    pub exact: f64,
    /// 95% intervals, by the bootstrap.
    pub f1_interval: [f64; 2],
    pub exact_interval: [f64; 2],
    /// With Persian spellings, digits and punctuation folded.
    pub folded_f1: f64,
    pub folded_exact: f64,
    /// Right answers among those given.
    pub precision: f64,
    /// Answerable questions that got a right answer.
    #[serde(rename = "yield")]
    pub answer_yield: f64,
    /// `None` if the model is not calibrated.
    pub calibration_error: Option<f64>,
    #[serde(flatten)]
    pub over_archive: Option<OverArchive>,
    pub by_type: Vec<Group>,
    /// Has-answer and no-answer. Abstaining scores 100 on the second.
    pub by_answer: Vec<Group>,
    /// Answers of at most the mean number of words, and longer ones.
    pub by_length: Vec<Group>,
    pub calibration: Vec<Bin>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct OverArchive {
    /// How often one of the first k hits of `search` is from the gold article and holds an answer.
    pub recall_at: BTreeMap<usize, f64>,
    /// How often such a passage was read, and was the reranker's first; and how often any answer was right.
    pub recall_read: f64,
    pub recall_reranked_first: f64,
    pub recall_answers: f64,
    pub median_ms: f64,
    pub mean_ms: f64,
    /// Of the question classifier, if the file gives classes.
    pub class_coarse: Option<f64>,
    pub class_fine: Option<f64>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Group {
    pub name: &'static str,
    pub questions: usize,
    pub f1: f64,
    pub exact: f64,
}

/// Answers of about one confidence.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Bin {
    pub answers: usize,
    pub confidence: f64,
    pub right: f64,
}

impl Scores {
    pub fn of(all: &[Prediction]) -> Self {
        let (answerable, unanswerable): (Vec<_>, Vec<_>) = all.iter().partition(|one| !one.gold.is_empty());
        let counted: Vec<_> = all.iter().filter(|one| one.stages.is_none() || !one.gold.is_empty()).collect();
        let words = |one: &Prediction| one.gold[0].split_whitespace().count();
        let total: usize = answerable.iter().map(|one| words(one)).sum();
        let (shorter, longer): (Vec<_>, Vec<_>) =
            answerable.iter().partition(|one| words(one) * answerable.len() <= total);
        let of_type = |kind: Type| (kind.name(), counted.iter().copied().filter(|one| one.kind == kind).collect());
        let [f1, exact] = [0, 1]
            .map(|part| counted.iter().map(|one| [one.matched.f1, one.matched.exact.into()][part]).collect::<Vec<_>>());
        let judged = all
            .iter()
            .all(|one| one.is_calibrated)
            .then(|| all.iter().map(|one| (one.score, one.is_right())).collect::<Vec<_>>());
        Self {
            questions: all.len(),
            answerable: answerable.len(),
            f1_interval: interval(&f1),
            exact_interval: interval(&exact),
            f1: percent(f1.into_iter()),
            exact: percent(exact.into_iter()),
            folded_f1: percent(counted.iter().map(|one| one.folded.f1)),
            folded_exact: percent(counted.iter().map(|one| one.folded.exact)),
            precision: percent(all.iter().filter(|one| one.answered).map(Prediction::is_right)),
            answer_yield: percent(answerable.iter().map(|one| one.answered && one.is_right())),
            calibration_error: judged.as_ref().map(|judged| (calibration_error(judged) * 1e3).round() / 1e3),
            calibration: bins(&judged.unwrap_or_default()),
            over_archive: OverArchive::of(all),
            by_type: groups(Type::ALL.map(of_type)),
            by_length: groups([("shorter", shorter), ("longer", longer)]),
            by_answer: groups([("has answer", answerable), ("no answer", unanswerable)]),
        }
    }
}

impl OverArchive {
    fn of(all: &[Prediction]) -> Option<Self> {
        let stages: Vec<_> = all.iter().map(|one| one.stages.as_ref()).collect::<Option<_>>()?;
        let answerable = || all.iter().zip(&stages).filter(|(one, _)| !one.gold.is_empty()).map(|(_, stages)| *stages);
        let recall = |holds: &dyn Fn(&Stages) -> bool| percent(answerable().map(holds));
        let times: Vec<_> = stages.iter().map(|stages| stages.took_ms).collect();
        let classified: Vec<_> = stages.iter().filter_map(|stages| stages.classified).collect();
        let [class_coarse, class_fine] =
            [0, 1].map(|level| (!classified.is_empty()).then(|| percent(classified.iter().map(|right| right[level]))));
        Some(Self {
            recall_at: RECALL_DEPTHS
                .map(|depth| (depth, recall(&|stages| stages.retrieved_at.is_some_and(|rank| rank < depth))))
                .into(),
            recall_read: recall(&|stages| stages.was_read),
            recall_reranked_first: recall(&|stages| stages.was_reranked_first),
            recall_answers: recall(&|stages| stages.is_among_answers),
            mean_ms: (times.iter().sum::<f64>() / times.len() as f64 * 10.0).round() / 10.0,
            median_ms: median(times),
            class_coarse,
            class_fine,
        })
    }
}

fn groups<const N: usize>(named: [(&'static str, Vec<&Prediction>); N]) -> Vec<Group> {
    let group = |(name, members): (_, Vec<&Prediction>)| Group {
        name,
        questions: members.len(),
        f1: percent(members.iter().map(|one| one.matched.f1)),
        exact: percent(members.iter().map(|one| one.matched.exact)),
    };
    named.into_iter().map(group).filter(|group| group.questions > 0).collect()
}

fn bins(judged: &[(f32, bool)]) -> Vec<Bin> {
    let bin = |bin| {
        let members = || judged.iter().filter(|(confidence, _)| calibration_bin(*confidence) == bin);
        Bin {
            answers: members().count(),
            confidence: percent(members().map(|one| one.0)),
            right: percent(members().map(|one| one.1)),
        }
    };
    (0..CALIBRATION_BINS).map(bin).filter(|bin| bin.answers > 0).collect()
}

fn interval(values: &[f64]) -> [f64; 2] {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut means: Vec<_> =
        (0..RESAMPLES).map(|_| percent(values.iter().map(|_| values[random.random_range(0..values.len())]))).collect();
    means.sort_by(f64::total_cmp);
    [means[RESAMPLES / 40], means[RESAMPLES - 1 - RESAMPLES / 40]]
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_interval_of_a_fair_coin_is_two_standard_errors_wide_each_way() {
        let [low, high] = super::interval(&[0.0, 1.0].repeat(200));
        assert!((low - 45.1).abs() < 0.6 && (high - 54.9).abs() < 0.6, "{low} {high}");
    }
}
