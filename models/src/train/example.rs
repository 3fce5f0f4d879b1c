use crate::encoder::Logits;
use crate::reading::{Window, log_total};

/// Windows that compete for one question.
pub(crate) struct Example {
    pub windows: Vec<Window>,
    /// Where the answer starts and ends in the first window, if any window has it.
    pub answer: Option<[usize; 2]>,
}

impl Example {
    pub fn tokens(&self) -> usize {
        self.windows.iter().map(|window| window.ids.len()).sum()
    }

    /// The loss and its gradient for each window's logits. It is three cross-entropies, each
    /// across all the windows and "no answer": for relevance, for the start and for the end.
    pub fn loss(&self, logits: &[Logits]) -> (f32, Vec<Logits>) {
        if self.windows.iter().any(|window| window.is_published) {
            return self.published_loss(logits);
        }
        let mut loss = log_total(logits.iter().map(|logits| logits.relevance));
        let blank = |logits: &Logits| Logits {
            relevance: (logits.relevance - loss).exp(),
            edges: vec![[0.0; 2]; logits.edges.len()],
        };
        let mut slopes: Vec<_> = logits.iter().map(blank).collect();
        for side in [0, 1] {
            let windows = self.windows.iter().enumerate();
            let places = windows.flat_map(|(index, window)| window.edges(side).map(move |place| (index, place)));
            let total = log_total(places.clone().map(|(index, place)| logits[index].edges[place][side]));
            for (index, place) in places {
                slopes[index].edges[place][side] = (logits[index].edges[place][side] - total).exp();
            }
            loss += total;
        }
        if let Some([start, end]) = self.answer {
            loss -= logits[0].relevance + logits[0].edges[start][0] + logits[0].edges[end][1];
            slopes[0].relevance -= 1.0;
            slopes[0].edges[start][0] -= 1.0;
            slopes[0].edges[end][1] -= 1.0;
        }
        (loss, slopes)
    }

    /// As in the BERT paper: for each window the mean of two cross-entropies over all its tokens,
    /// where the first token stands for "no answer".
    fn published_loss(&self, logits: &[Logits]) -> (f32, Vec<Logits>) {
        let mut loss = 0.0;
        let slopes = logits.iter().enumerate().map(|(index, logits)| {
            let mut edges = logits.against_first_token().edges;
            for (side, right) in self.answer.filter(|_| index == 0).unwrap_or_default().into_iter().enumerate() {
                let total = log_total(edges[1..].iter().map(|edges| edges[side]));
                loss += (total - edges[right][side]) / 2.0;
                edges.iter_mut().for_each(|edges| edges[side] = (edges[side] - total).exp() / 2.0);
                edges[right][side] -= 0.5;
            }
            Logits { relevance: 0.0, edges }
        });
        let slopes = slopes.collect();
        (loss, slopes)
    }
}
