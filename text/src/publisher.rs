use std::collections::HashMap;
use std::sync::LazyLock;

use crate::fold;

/// Source names that say only that the publisher is not known.
const NOBODY: [&str; 4] = ["", "mixed", "various", "unknown"];
/// Host labels that several publishers share, as in `bbc.co.uk`.
const SHARED_LABELS: [&str; 6] = ["ac", "co", "com", "gov", "net", "org"];

static SHORT_NAMES: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let lines = include_str!("../data/publishers.txt").lines().filter(|line| !line.starts_with('#'));
    lines
        .filter_map(|line| line.split_once(", "))
        .flat_map(|(short, others)| others.split(", ").map(move |name| (fold::words(name), short)))
        .collect()
});

/// The one name for all of a publisher's names (`yjc`, `www.yjc.ir`), or `None` if `source` names
/// no publisher.
pub fn publisher(source: &str) -> Option<String> {
    let source = source.trim().to_lowercase();
    let mut labels = source.rsplit('.').skip(1);
    let name = fold::words(labels.find(|label| !SHARED_LABELS.contains(label)).unwrap_or(&source));
    if NOBODY.contains(&name.as_str()) {
        return None;
    }
    Some(SHORT_NAMES.get(&name).map_or(name, |short| (*short).to_owned()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn names() {
        for (source, expected) in [
            ("YJC", Some("yjc")),
            ("www.yjc.ir", Some("yjc")),
            ("mehrnews.com", Some("mehr")),
            ("ایسنا", Some("isna")),
            ("bbc.co.uk", Some("bbc")),
            ("mixed", None),
        ] {
            assert_eq!(super::publisher(source).as_deref(), expected, "{source}");
        }
    }
}
