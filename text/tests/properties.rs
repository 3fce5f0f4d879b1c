use porsa_text::mention::mentions;
use porsa_text::{Amount, Date, cut_passages, sentence, span, terms};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Mostly Persian words, with every kind of mark among them.
const TEXT: &str = "([ا-ی]{1,9} ?|[ا-ی]{90}|[0-9۰-۹.,/٬]{1,5}|[ \n\r؟!«»\"()\u{200C}\u{A0}\u{64B}-]|\\PC){0,400}";

fn without_space(text: &str) -> String {
    text.split_whitespace().collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn passages_and_sentences_hold_all_the_text_once_and_in_order(text in TEXT) {
        let passages = cut_passages(&text);
        prop_assert!(passages.iter().all(|range| (1..=600).contains(&text[range.clone()].chars().count())));
        for ranges in [passages, sentence::split(&text)] {
            let joined: String = ranges.into_iter().map(|range| &text[range]).collect();
            prop_assert_eq!(without_space(&joined), without_space(&text));
        }
    }

    #[test]
    fn terms_are_the_same_whatever_the_keyboard(text in TEXT) {
        let arabic = text.replace('ی', "\u{064A}").replace('ک', "\u{0643}").replace('\u{200C}', "\u{A0}").replace('1', "۱");
        prop_assert_eq!(terms::of_text(&arabic), terms::of_text(&text));
    }

    #[test]
    fn a_tidy_span_holds_the_same_words(text in TEXT, a in 0..900usize, b in 0..900usize) {
        let [start, end] = [a.min(b), a.max(b)].map(|at| text.floor_char_boundary(at));
        let words = |text: &str| text.matches(char::is_alphanumeric).collect::<String>();
        let tidy = span::tidy(&text, start..end).map_or("", |range| &text[range]);
        prop_assert_eq!(words(tidy), words(&text[start..end]));
    }

    #[test]
    fn a_date_that_is_read_is_read_back_from_its_stored_form(
        text in "(1[1-589]|2[012])[0-9]{2}([-/][01]?[0-9]([-/][0-3]?[0-9]([T ][0-2][0-9]:[0-6][0-9](Z|[+-][012][0-9]:30)?)?)?)?"
    ) {
        if let Ok(date) = text.parse::<Date>() {
            prop_assert_eq!(date.to_string().parse::<Date>().unwrap(), date);
            prop_assert!(!date.days().is_empty() && !date.jalali().is_empty());
        }
    }
}

/// Words that dates and amounts are made of, in any order.
const DATE_WORDS: &str = "((از|تا|بین|و|سال|ماه|روز|هفته|گذشته|پیش|پارسال|تیر|اسفند|مارس|بهار|نود|سی|ام|اول|هزار|میلیون|نیم|تومان|-|[0-9]{1,4}|[0-9]{1,4}[/.,][0-9]{1,3}[/.,]?[0-9]{0,4}) ?){0,12}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 5000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn mentions_are_ordered_places_with_real_periods(text in DATE_WORDS, today in -60_000..83_000i64) {
        let found = mentions(&text, today);
        prop_assert!(found.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
        prop_assert!(found.iter().all(|one| text.get(one.range.clone()).is_some() && one.period.days() > 0 && !one.period.jalali().is_empty()));
        prop_assert!(Amount::of(&text, &text).is_none_or(|amount| amount.value.is_finite()));
    }

    #[test]
    fn an_amount_is_the_same_in_digits_and_in_scales(millions in 1..1000u32, thousands in 1..1000u32) {
        let spoken = Amount::of(&format!("{millions} میلیون و {thousands} هزار تومان"), "").unwrap();
        prop_assert_eq!(spoken, Amount::of(&format!("{millions},{thousands:03},000"), " تومان").unwrap());
    }
}
