//! A timeline's points as evidence for one another. «قیمت سکه» may mean any of five coins, so no
//! single day is sure, but a run of like figures shows which one is being followed.

use porsa_text::Amount;

use super::Answer;

/// An unsure answer counts only from this confidence up.
const PLAUSIBLE: f32 = 0.3;
const NEIGHBOURS: usize = 6;
/// Ratios between two figures: up to the first they are alike, and from the second, of different things.
const ALIKE: f64 = 1.35;
const UNRELATED: f64 = 4.0;

/// Which of these answers, in order of time and each with whether it is sure by itself, to keep:
/// the sure ones that do not break a steady run, and the plausible ones that go with their neighbours.
pub fn kept(answers: &[(&Answer, bool)]) -> Vec<bool> {
    let plausible = answers.iter().enumerate().filter(|(_, (answer, _))| answer.score >= PLAUSIBLE);
    let figures: Vec<_> = plausible.filter_map(|(index, (answer, _))| Some((index, answer.amount.as_ref()?))).collect();
    let mut kept: Vec<_> = answers.iter().map(|(_, is_sure)| *is_sure).collect();
    for (place, (index, amount)) in figures.iter().enumerate() {
        let first = place.saturating_sub(NEIGHBOURS / 2).min(figures.len().saturating_sub(NEIGHBOURS + 1));
        let neighbours: Vec<_> = figures
            .iter()
            .skip(first)
            .take(NEIGHBOURS + 1)
            .filter(|(other, _)| other != index)
            .map(|(_, other)| *other)
            .collect();
        let alike = |amount: &Amount| {
            neighbours.iter().filter(|other| ratio(amount, other).is_some_and(|ratio| ratio <= ALIKE)).count()
        };
        let is_steady_run = |other: &&Amount| alike(other) > NEIGHBOURS / 2;
        let breaks_run = neighbours
            .iter()
            .copied()
            .filter(is_steady_run)
            .any(|other| ratio(amount, other).is_some_and(|ratio| ratio >= UNRELATED));
        kept[*index] = alike(amount) >= NEIGHBOURS / 2 || kept[*index] && !breaks_run;
    }
    kept
}

fn ratio(a: &Amount, b: &Amount) -> Option<f64> {
    (a.unit == b.unit && a.value * b.value > 0.0).then(|| (a.value / b.value).max(b.value / a.value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept_values(points: &[(u32, f32)]) -> Vec<u32> {
        let answer = |&(value, confidence): &(u32, f32)| {
            let (text, evidence) = (format!("{value} تومان"), Vec::new());
            Answer {
                amount: Amount::of(&text, ""),
                text,
                confidence: Some(confidence),
                score: confidence,
                date: None,
                age_days: None,
                sources: 1,
                conflicts: false,
                evidence,
            }
        };
        let answers: Vec<_> = points.iter().map(answer).collect();
        let kept = kept(&answers.iter().map(|answer| (answer, answer.score > 0.7)).collect::<Vec<_>>());
        points.iter().zip(kept).filter(|(_, is_kept)| *is_kept).map(|((value, _), _)| *value).collect()
    }

    #[test]
    fn a_steady_run_vouches_for_its_own_and_against_a_stray() {
        assert_eq!(
            kept_values(&[(100, 0.4), (104, 0.9), (18, 0.9), (101, 0.1), (108, 0.5), (60, 0.5), (110, 0.4)]),
            [100, 104, 108, 110]
        );
    }

    #[test]
    fn an_unsteady_or_short_series_keeps_just_its_sure_points() {
        assert_eq!(kept_values(&[(5, 0.9), (400, 0.9), (30, 0.5), (90, 0.9), (2000, 0.9)]), [5, 400, 90, 2000]);
        assert_eq!(kept_values(&[(100, 0.5), (101, 0.9)]), [101]);
    }
}
