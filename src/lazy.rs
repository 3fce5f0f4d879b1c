use std::sync::{Mutex, OnceLock, PoisonError};

use crate::{Error, Result};

/// A value made on first use by a function that can fail.
pub struct Lazy<T> {
    value: OnceLock<T>,
    making: Mutex<()>,
}

impl<T> Lazy<T> {
    pub fn new() -> Self {
        Self { value: OnceLock::new(), making: Mutex::new(()) }
    }

    pub fn get(&self, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        let _turn = self.making.lock().unwrap_or_else(PoisonError::into_inner);
        match self.value.get() {
            Some(value) => Ok(value),
            None => make().map(|value| self.value.get_or_init(|| value)),
        }
    }
}

/// Callers may be all of rayon's workers, waiting for `work`, so it cannot count on those.
pub fn on_own_threads<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    let pool = pool.map_err(|cause| Error::Invalid(format!("threads cannot be started: {cause}")))?;
    let done = std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
    Ok(done.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}
