use porsa_text::terms;

fn unescape(text: &str) -> String {
    let mut parts = text.split('<');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| {
        let (code, rest) = part.split_once('>').unwrap();
        format!("{text}{}{rest}", char::from_u32(u32::from_str_radix(code, 16).unwrap()).unwrap())
    })
}

#[test]
fn spellings_of_one_word_match() {
    for line in include_str!("terms.tsv").lines().skip(1) {
        let [a, relation, b] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let (a, b) = (terms::of_text(&unescape(a)), terms::of_text(&unescape(b)));
        assert!(!a.is_empty() && (a == b) == (relation == "="), "{line}: {a:?}, {b:?}");
    }
}

#[test]
fn a_question_loses_its_asking_words_unless_it_has_no_others() {
    assert_eq!(terms::of_question("قیمت نفت در رشت چقدر بود؟ نفت"), terms::of_question("قیمت نفت رشت"));
    assert_eq!(terms::of_question("چه شد").len(), 2);
}
