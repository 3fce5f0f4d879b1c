//! HTTP for an engine: the API and its page. The annotation tool runs on the same listener, guard and queue.

mod api;
mod assets;
mod guard;
mod listener;
mod metrics;
mod openapi;
mod queue;
mod refusal;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::{Router, middleware};

use crate::crawling::Stop;
use crate::{Engine, Error, Result};
pub(crate) use assets::{Asset, with_assets};
use guard::Guard;
use metrics::Metrics;
pub(crate) use queue::Queue;
pub(crate) use refusal::{Body, Parameters, Refusal};

/// In bytes.
const LARGEST_BODY: usize = 1 << 20;

#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    pub listen: SocketAddr,
    /// Needed on any address but loopback.
    pub api_key: Option<String>,
    /// Names besides loopback's that `Host` may have, such as a reverse proxy's.
    pub allowed_hosts: Vec<String>,
    /// How many requests may wait for a worker.
    pub queue: usize,
}

/// A socket that is listening, and will be served by [`run`](Self::run).
pub struct Server {
    socket: TcpListener,
    address: SocketAddr,
    router: Router,
}

impl Default for Settings {
    fn default() -> Self {
        Self { listen: ([127, 0, 0, 1], 8410).into(), api_key: None, allowed_hosts: Vec::new(), queue: 128 }
    }
}

impl Server {
    /// The API and its page. It loads the model, so that the first question does not wait for that.
    pub fn new(engine: Arc<Engine>, settings: &Settings) -> Result<Self> {
        let server = Self::of(settings, |queue| api::routes(engine.clone(), queue))?;
        engine.load_model().map(|()| server)
    }

    pub(crate) fn of(settings: &Settings, routes: impl FnOnce(Arc<Queue>) -> Router) -> Result<Self> {
        let (guard, queue) = (Arc::new(Guard::new(settings)?), Arc::new(Queue::new(settings.queue)));
        let bound = TcpListener::bind(settings.listen).and_then(|socket| Ok((socket.local_addr()?, socket)));
        let (address, socket) = bound.map_err(|cause| {
            Error::Invalid(format!("cannot listen on {}: {cause}; name another address with --listen", settings.listen))
        })?;
        let metrics = Arc::new(Metrics::new(queue.clone()));
        let router = routes(queue)
            .merge(metrics::routes(metrics.clone()))
            .fallback(async || Refusal::new(StatusCode::NOT_FOUND, "there is nothing at this path"))
            .method_not_allowed_fallback(async || {
                Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "this path takes another method")
            })
            .layer(DefaultBodyLimit::max(LARGEST_BODY))
            .layer(middleware::from_fn_with_state(guard, guard::check))
            .layer(middleware::from_fn_with_state(metrics, metrics::observe));
        Ok(Self { socket, address, router })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `stop` is requested, and then finishes the requests that it has taken.
    pub fn run(self, stop: &Stop) -> Result<()> {
        listener::serve(self.socket, self.router, stop)
            .map_err(|cause| Error::Invalid(format!("the server failed: {cause}")))
    }
}
