//! Random passages, as evenly across categories as the archive allows.

use std::collections::HashMap;
use std::sync::Arc;

use porsa_text::{Article, cut_passages};
use rand::seq::IndexedRandom;

use crate::{Engine, Error, Result};

/// In characters.
const SHORTEST: usize = 500;
const SAMPLED_ARTICLES: u32 = 50_000;
/// A category with fewer articles than this is drawn less often, so that it is not used up at once.
const FULL_CATEGORY: usize = 50;
const TRIES: usize = 300;

pub struct Pool {
    engine: Arc<Engine>,
    /// The ids of each category's articles.
    categories: Vec<Vec<String>>,
}

pub struct Drawn {
    pub article: Article,
    pub text: String,
}

impl Pool {
    pub fn new(engine: Arc<Engine>) -> Result<Self> {
        let mut categories = HashMap::<_, Vec<_>>::new();
        for (id, category) in engine.existing()?.sample(SAMPLED_ARTICLES)? {
            categories.entry(category).or_default().push(id);
        }
        let pool = Self { engine, categories: categories.into_values().collect() };
        pool.draw(|_| Ok(true)).map(|_| pool)
    }

    /// A passage that `is_fresh`, or any if it finds none that is.
    pub fn draw(&self, is_fresh: impl Fn(&Drawn) -> Result<bool>) -> Result<Drawn> {
        let (mut random, mut used) = (rand::rng(), None);
        for _ in 0..TRIES {
            let category = self.categories.choose_weighted(&mut random, |ids| ids.len().min(FULL_CATEGORY)).ok();
            let history = category
                .and_then(|ids| ids.choose(&mut random))
                .map(|id| self.engine.existing()?.history(id).map_err(Error::from));
            let Some(article) = history.transpose()?.flatten().map(|history| history.current.article) else { continue };
            let Some(text) = long_passages(&article.body).choose(&mut random).map(|text| (*text).to_owned()) else {
                continue;
            };
            let drawn = Drawn { article, text };
            if is_fresh(&drawn)? {
                return Ok(drawn);
            }
            used = Some(drawn);
        }
        used.ok_or_else(|| Error::Invalid(format!("the archive has too few articles of {SHORTEST} characters or more")))
    }
}

/// Passages joined until each is long enough.
fn long_passages(body: &str) -> Vec<&str> {
    let mut start = None;
    let joined = cut_passages(body).into_iter().filter_map(|range| {
        let text = &body[*start.get_or_insert(range.start)..range.end];
        start.take_if(|_| text.chars().count() >= SHORTEST).map(|_| text)
    });
    joined.collect()
}
