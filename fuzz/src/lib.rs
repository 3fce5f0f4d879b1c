//! What must hold of any input to porsa's parsers. `run` fuzzes them, and the test replays what it found.

mod imports;
mod models;
mod text;

pub struct Target {
    pub name: &'static str,
    /// Panics on a fault.
    pub check: fn(&[u8]),
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: [Target; 6] = [
    Target { name: "dates", check: text::dates, seeds: text::seeds },
    Target { name: "numbers", check: text::numbers, seeds: text::seeds },
    Target { name: "normalising", check: text::normalising, seeds: text::seeds },
    Target { name: "passages", check: text::passages, seeds: text::seeds },
    Target { name: "models", check: models::check, seeds: models::seeds },
    Target { name: "imports", check: imports::check, seeds: imports::seeds },
];

/// An input's first line says what the rest is.
fn first_line(input: &[u8]) -> Option<(&str, &[u8])> {
    let end = input.iter().position(|byte| *byte == b'\n')?;
    Some((str::from_utf8(&input[..end]).ok()?, &input[end + 1..]))
}

#[test]
fn every_seed_and_finding_passes() {
    let findings = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/findings"));
    for Target { name, check, seeds } in TARGETS {
        seeds().iter().for_each(|seed| check(seed));
        for file in findings.join(name).read_dir().into_iter().flatten() {
            let path = file.unwrap().path();
            println!("{}", path.display());
            check(&std::fs::read(path).unwrap());
        }
    }
}
