//! Who «وی» is: news names a speaker once, and then says "he added" for paragraphs.

use std::ops::Range;

use crate::{fold, sentence};

const PRONOUNS: [&str; 3] = ["وی", "او", "ایشان"];
const BEFORE_PRONOUN: [&str; 5] = ["به گفته", "به اعتقاد", "به باور", "بنا به گفته", "به نظر"];
const SAYING: [&str; 12] =
    ["گفت", "افزود", "اظهار", "بیان", "تصریح", "تاکید", "تأکید", "اعلام", "خاطرنشان", "نوشت", "عنوان", "گوید"];
/// In bytes.
const FURTHEST_BACK: usize = 20_000;

/// If the sentence or paragraph at `at` in `body` opens with a pronoun, the earlier sentence that
/// names who is meant.
pub fn antecedent(body: &str, at: usize) -> Option<Range<usize>> {
    let from = body.floor_char_boundary(at.saturating_sub(FURTHEST_BACK));
    let head = &body[from..body.ceil_char_boundary(at + 60)];
    let sentences = sentence::split(head);
    let opens_paragraph =
        |range: &Range<usize>| range.start == 0 || head[..range.start].trim_end_matches([' ', '\t']).ends_with('\n');
    let own = sentences.iter().rposition(|range| from + range.start <= at)?;
    let paragraph = sentences[..=own].iter().rposition(opens_paragraph).unwrap_or(0);
    let pronoun = [own, paragraph].into_iter().find(|index| opens_with_pronoun(&head[sentences[*index].clone()]))?;

    let earlier = || sentences[..pronoun].iter().rev().filter(|range| !opens_with_pronoun(&head[(*range).clone()]));
    // Later sentences of a paragraph are usually the quotation, which may name other people.
    let may_name = |range: &&Range<usize>| opens_paragraph(range) || range.start >= sentences[paragraph].start;
    let says =
        |range: &&Range<usize>| fold::words(&head[(*range).clone()]).split(' ').any(|word| SAYING.contains(&word));
    let found = earlier().filter(may_name).find(says).or_else(|| earlier().find(may_name))?;
    Some(from + found.start..from + found.end)
}

fn opens_with_pronoun(sentence: &str) -> bool {
    let opening = fold::words(&sentence[..sentence.floor_char_boundary(60)]);
    let rest = BEFORE_PRONOUN.iter().find_map(|words| opening.strip_prefix(words)).unwrap_or(&opening);
    rest.split_whitespace().next().is_some_and(|word| PRONOUNS.contains(&word))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_last_named_speaker() {
        let named = "مینا دادگر گفت: کتابخانه باز است.";
        for (marked, expected) in [
            (
                format!(
                    "شهردار گفت: خوب است.\n{named} کاوه هم گفت که می\u{200C}آید.\nوی افزود: بزرگ است.\nبه گفته وی، |رایگان است."
                ),
                Some(named),
            ),
            (format!("{named}\nتالار تازه است.\nاو افزود: بزرگ است. |رایگان است."), Some(named)),
            (format!("{named}\nویلای |شهر باز است."), None),
            ("وی گفت: |رایگان است.".into(), None),
        ] {
            let body = marked.replace('|', "");
            assert_eq!(
                super::antecedent(&body, marked.find('|').unwrap()).map(|range| &body[range]),
                expected,
                "{marked}"
            );
        }
    }
}
