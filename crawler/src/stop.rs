use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// How soon a wait notices a stop.
pub(crate) const TICK: Duration = Duration::from_millis(50);

/// Asks crawls to store what they have and end. Clones share one request.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn request(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Relaxed)
    }

    /// Sleeps until `time` has passed since `start`. False if a stop came first.
    pub fn wait(&self, start: Instant, time: Duration) -> bool {
        while !self.is_requested() && start.elapsed() < time {
            std::thread::sleep(time.saturating_sub(start.elapsed()).min(TICK));
        }
        !self.is_requested()
    }
}
