//! libFuzzer over the target that `PORSA_FUZZ` names.
#![no_main]

use std::sync::LazyLock;
use std::{env, fs};

use porsa_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("PORSA_FUZZ").unwrap();
    TARGETS.iter().find(|target| target.name == name).expect("there is no such target")
});

libfuzzer_sys::fuzz_target!(
    init: {
        for (number, seed) in (TARGET.seeds)().iter().enumerate() {
            fs::write(format!("{}/seed-{number}", env::var("PORSA_FUZZ_CORPUS").unwrap()), seed).unwrap();
        }
    },
    |input: &[u8]| (TARGET.check)(input)
);
