//! Prometheus metrics, health, and a line of log for each request. No question is ever logged.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::Queue;

/// nginx's status for a client that left.
const ABANDONED: u16 = 499;

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels, Counter>,
    seconds: Family<Labels, Histogram, fn() -> Histogram>,
    queued: Gauge,
    queue: Arc<Queue>,
}

/// Records its request when dropped, so that abandoned ones count too.
struct Visit {
    metrics: Arc<Metrics>,
    method: String,
    route: String,
    status: u16,
    start: Instant,
}

impl Metrics {
    pub fn new(queue: Arc<Queue>) -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("porsa"),
            requests: Family::default(),
            seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.005, 2.0, 13))),
            queued: Gauge::default(),
            queue,
        };
        metrics.registry.register("requests", "Requests by route and status", metrics.requests.clone());
        metrics.registry.register("request_seconds", "The time from a request to its reply", metrics.seconds.clone());
        metrics.registry.register(
            "queue_length",
            "Requests that are waiting or being worked on",
            metrics.queued.clone(),
        );
        metrics
    }
}

pub fn routes(metrics: Arc<Metrics>) -> Router {
    Router::new().route("/health", get(health)).route("/metrics", get(report)).with_state(metrics)
}

pub async fn observe(State(metrics): State<Arc<Metrics>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get().map_or("other", MatchedPath::as_str).to_owned();
    let mut visit =
        Visit { metrics, method: request.method().to_string(), route, status: ABANDONED, start: Instant::now() };
    let response = next.run(request).await;
    visit.status = response.status().as_u16();
    response
}

/// Whether the server is up
///
/// It never waits in the queue, and needs no key.
#[utoipa::path(get, path = "/health", security(()), responses((status = 200, description = "It is up", body = Object)))]
pub async fn health() -> impl IntoResponse {
    Json(serde_json::json!({"status": "ok", "version": env!("CARGO_PKG_VERSION")}))
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", responses((status = 200, description = "OpenMetrics text", body = String, content_type = "application/openmetrics-text")))]
pub async fn report(State(metrics): State<Arc<Metrics>>) -> impl IntoResponse {
    let mut text = String::new();
    metrics.queued.set(metrics.queue.length() as i64);
    encode(&mut text, &metrics.registry).ok();
    ([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
}

impl Drop for Visit {
    fn drop(&mut self) {
        let (Self { metrics, method, route, status, .. }, took) = (&*self, self.start.elapsed());
        metrics.requests.get_or_create(&vec![("route", route.clone()), ("status", status.to_string())]).inc();
        metrics.seconds.get_or_create(&vec![("route", route.clone())]).observe(took.as_secs_f64());
        tracing::info!(method, route, status, ms = took.as_micros() as f64 / 1000.0, "request");
    }
}
