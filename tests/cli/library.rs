use porsa::importing::Import;
use porsa::{Engine, Options, Query};
use rayon::prelude::*;

use crate::harness::NEWS;

#[test]
fn one_engine_serves_many_threads_from_its_first_question() {
    let engine = Engine::temporary(Options::default()).unwrap();
    engine.import(&Import::of([NEWS]), &|_| {}).unwrap();
    let ask = |_| engine.ask(&Query::new("مدیر کتابخانه مرکزی سپیدکنار کیست؟")).unwrap().answers.remove(0).text;
    assert_eq!((0..16).into_par_iter().map(ask).collect::<Vec<_>>(), ["مینا دادگر"; 16]);
}
