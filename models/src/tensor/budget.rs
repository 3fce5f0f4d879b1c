use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::{Error, Result};

/// How many tokens go to the device at once. It halves whenever the device runs out of memory.
pub struct TokenBudget(AtomicUsize);

impl TokenBudget {
    pub fn new(tokens: usize) -> Self {
        Self(AtomicUsize::new(tokens))
    }

    /// Runs `work` on consecutive batches of `items`. A batch that fails for want of memory is
    /// run again in parts, so failed work must leave nothing behind.
    pub fn in_batches<T>(
        &self,
        mut items: &[T],
        tokens: impl Fn(&T) -> usize,
        mut work: impl FnMut(&[T]) -> Result<()>,
    ) -> Result<()> {
        while !items.is_empty() {
            let (budget, mut count, mut total) = (self.0.load(Relaxed), 1, tokens(&items[0]));
            while let Some(more) = items.get(count).map(&tokens).filter(|more| total + more <= budget) {
                (count, total) = (count + 1, total + more);
            }
            match work(&items[..count]) {
                Ok(()) => items = &items[count..],
                Err(error) if count > 1 && is_out_of_memory(&error) => self.0.store(total / 2, Relaxed),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// candle boxes the errors of the CUDA driver and cuBLAS, so only their text tells.
fn is_out_of_memory(error: &Error) -> bool {
    let text = error.to_string();
    ["CUDA_ERROR_OUT_OF_MEMORY", "CUBLAS_STATUS_ALLOC_FAILED"].iter().any(|name| text.contains(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(memory: usize, failure: &str) -> Result<Vec<usize>> {
        let mut done = Vec::new();
        TokenBudget::new(100).in_batches(
            &[30, 20, 20, 10, 10, 5],
            |tokens| *tokens,
            |batch| {
                if batch.iter().sum::<usize>() > memory {
                    return Err(candle_core::Error::Msg(failure.into()).into());
                }
                done.extend(batch);
                Ok(())
            },
        )?;
        Ok(done)
    }

    #[test]
    fn running_out_of_memory_shrinks_the_batch_and_loses_nothing() {
        let out_of_memory = r#"DriverError(CUDA_ERROR_OUT_OF_MEMORY, "out of memory")"#;
        assert_eq!(run(35, out_of_memory).unwrap(), [30, 20, 20, 10, 10, 5]);
        assert!(run(25, out_of_memory).is_err(), "one item alone does not fit");
        assert!(run(35, "another fault").is_err());
    }
}
