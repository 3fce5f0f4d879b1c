use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use tokio::sync::Semaphore;

use super::Refusal;

const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// Runs work off the sockets' thread, a few jobs at a time and in order of arrival.
pub struct Queue {
    /// One for each request that is waiting or being worked on.
    places: Semaphore,
    capacity: usize,
    workers: Arc<Semaphore>,
}

impl Queue {
    pub fn new(waiting: usize) -> Self {
        // A job spreads over the cores but leaves gaps, which the others fill.
        let workers = rayon::current_num_threads() + 1;
        let capacity = waiting.saturating_add(workers).min(Semaphore::MAX_PERMITS);
        Self { places: Semaphore::new(capacity), capacity, workers: Arc::new(Semaphore::new(workers)) }
    }

    pub fn length(&self) -> usize {
        self.capacity - self.places.available_permits()
    }

    /// If the client leaves, this future is dropped, and work that has not begun never does.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> crate::Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let busy = || Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "the server is busy; try again shortly");
        let _place = self.places.try_acquire().map_err(|_| busy())?;
        let Ok(Ok(worker)) = tokio::time::timeout(LONGEST_WAIT, self.workers.clone().acquire_owned()).await else {
            return Err(busy());
        };
        let done = tokio::task::spawn_blocking(move || (work(), drop(worker)).0).await;
        Ok(done.map_err(|cause| Refusal::internal(&cause))??)
    }
}
