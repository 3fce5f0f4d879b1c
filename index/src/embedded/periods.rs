//! The best passages of many periods, in one pass over the passages that match.

use porsa_text::Period;
use tantivy::query::Weight;
use tantivy::{DocId, SegmentReader};

use super::fields::{FIRST_DAY, LAST_DAY};

/// For each period, at most `limit` of the segment's passages, best first.
pub fn best_of_each(
    weight: &dyn Weight,
    segment: &SegmentReader,
    periods: &[Period],
    limit: usize,
) -> tantivy::Result<Vec<Vec<(f32, DocId)>>> {
    let (first_days, last_days) = (segment.fast_fields().i64(FIRST_DAY)?, segment.fast_fields().i64(LAST_DAY)?);
    let mut best = vec![Vec::<(f32, DocId)>::new(); periods.len()];
    weight.for_each(segment, &mut |passage, score| {
        let Some(first) = first_days.first(passage) else { return };
        let Some(index) = periods.partition_point(|period| period.first <= first).checked_sub(1) else { return };
        let best = &mut best[index];
        if best.get(limit - 1).is_none_or(|(least, _)| score > *least)
            && last_days.first(passage).is_some_and(|last| last <= periods[index].last)
            && !segment.is_deleted(passage)
        {
            best.insert(best.partition_point(|(other, _)| *other >= score), (score, passage));
            best.truncate(limit);
        }
    })?;
    Ok(best)
}
