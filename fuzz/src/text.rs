use porsa_text::mention::mentions;
use porsa_text::terms::{self, Finder};
use porsa_text::{Amount, Date, Period, cut_passages, fold, publisher, question, sentence, span, speaker, story_key};

/// The cases of the text crate's own tests, and the sample articles.
pub fn seeds() -> Vec<Vec<u8>> {
    let tables = [
        include_str!("../../text/tests/amounts.tsv"),
        include_str!("../../text/tests/mentions.tsv"),
        include_str!("../../text/tests/questions.tsv"),
        include_str!("../../text/tests/terms.tsv"),
        include_str!("../../text/tests/written-dates.tsv"),
        include_str!("../../samples/invented-news.jsonl"),
    ];
    let cases = tables.iter().flat_map(|table| table.split(['\n', '\t']));
    cases.map(|case| case.replace(['[', ']'], "").replace("\\n", "\n").into()).collect()
}

pub fn dates(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    for date in [text.parse().ok(), Date::from_written(&text)].into_iter().flatten() {
        assert_eq!(date.to_string().parse::<Date>().unwrap(), date);
        assert!(Period::from(date).days() > 0 && !date.jalali().is_empty());
    }
    for today in ["1801-01-01", "1399/12/30", "2198-12-31"] {
        let found = mentions(&text, *today.parse::<Date>().unwrap().days().end());
        assert!(found.is_sorted_by(|a, b| a.range.end <= b.range.start));
        for mention in found {
            assert!(text.get(mention.range).is_some() && mention.period.days() > 0);
            serde_json::to_string(&mention.period).unwrap();
        }
    }
}

pub fn numbers(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (quote, following) = text.split_once('|').unwrap_or((&text, ""));
    assert!(Amount::of(quote, following).is_none_or(|amount| amount.value.is_finite() && amount.agrees_with(&amount)));
    terms::other_numerals(&text);
}

pub fn normalising(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let arabic = text.replace('\u{06CC}', "\u{064A}").replace('\u{06A9}', "\u{0643}").replace('1', "\u{0661}");
    assert_eq!(terms::of_text(&arabic), terms::of_text(&text));
    assert_eq!(fold::words(&arabic), fold::words(&text));
    for word in terms::asked_words(&text).iter().take(2) {
        let _ = (word.joined(), word.split(), word.written());
    }
    Finder::new(terms::of_question(&text)).find(&text, |found| assert_eq!(found.exact & !found.loose, 0));
    let _ = (question::unquotable(&text), publisher(&text), story_key::from_url(&text));
}

pub fn passages(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let without_space = |text: &str| text.split_whitespace().collect::<String>();
    let passages = cut_passages(&text);
    for range in &passages {
        assert!((1..=600).contains(&text[range.clone()].chars().count()));
        let middle = text.floor_char_boundary(range.start.midpoint(range.end));
        span::is_word_edge(&text, middle);
        let found = [span::tidy(&text, middle..range.end), speaker::antecedent(&text, middle)];
        assert!(found.into_iter().flatten().all(|range| text.get(range).is_some()));
    }
    for ranges in [passages, sentence::split(&text)] {
        assert_eq!(
            without_space(&ranges.into_iter().map(|range| &text[range]).collect::<String>()),
            without_space(&text)
        );
    }
}
