use crate::harness::Porsa;

#[test]
fn completions_and_man_pages_cover_the_commands() {
    let porsa = Porsa::new();
    porsa.run(&["completions", "fish"]).exits(0).prints("timeline");
    porsa.run(&["man", "pages"]).exits(0);
    assert!(std::fs::read_to_string(porsa.path("pages/porsa-ask.1")).unwrap().contains("effort"));
}
