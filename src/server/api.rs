//! The routes of `porsa serve`.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::openapi::{self, Refusals};
use super::{Asset, Body, Parameters, Queue, Refusal, with_assets};
use crate::formats::QueryRow;
use crate::{Classification, Engine, History, Hits, Query, Reply, Status, Step, Timeline};

/// In bytes. It holds the longest context in Persian letters.
const LARGEST_READ: usize = 4 << 20;
const PAGE: [Asset; 9] = [
    ("/", include_str!("page/index.html")),
    ("/app.css", include_str!("page/app.css")),
    ("/app.js", include_str!("page/app.js")),
    ("/words.js", include_str!("page/words.js")),
    ("/answer.js", include_str!("page/answer.js")),
    ("/evidence.js", include_str!("page/evidence.js")),
    ("/timeline.js", include_str!("page/timeline.js")),
    ("/status.js", include_str!("page/status.js")),
    ("/chart.js", include_str!("page/chart.js")),
];

#[derive(Clone)]
pub struct Api {
    engine: Arc<Engine>,
    queue: Arc<Queue>,
}

/// Other keys are ignored.
#[derive(Deserialize, ToSchema)]
pub struct Row {
    /// Anything; the result repeats it.
    #[serde(default = "no_id")]
    id: Value,
    /// For a timeline: the length of each period.
    by: Option<Step>,
    #[serde(flatten)]
    query: QueryRow,
}

#[derive(Serialize, ToSchema)]
pub struct WithId<T> {
    id: Value,
    #[serde(flatten)]
    result: T,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wanted {
    /// As evidence and hits give it.
    id: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Shape {
    /// `csv` gives a file for a spreadsheet.
    #[param(inline)]
    format: Option<Format>,
}

#[derive(Deserialize, PartialEq, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    Json,
    Csv,
}

type Answered<T> = Result<Json<WithId<T>>, Refusal>;

pub fn routes(engine: Arc<Engine>, queue: Arc<Queue>) -> Router {
    let api = Router::new()
        .route("/v1/ask", post(ask))
        .route("/v1/search", post(search))
        .route("/v1/read", post(read).layer(DefaultBodyLimit::max(LARGEST_READ)))
        .route("/v1/timeline", post(timeline))
        .route("/v1/classify", post(classify))
        .route("/v1/article", get(article))
        .route("/v1/status", get(status))
        .route("/openapi.json", get(async || Json(openapi::document())));
    with_assets(api.with_state(Api { engine, queue }), &PAGE)
}

impl Api {
    async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(&Engine) -> crate::Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.queue.run(move || work(&self.engine)).await
    }

    /// A bad question is refused without waiting its turn.
    async fn answer<T: Send + 'static>(
        self,
        row: Row,
        work: impl FnOnce(&Engine, &Query) -> crate::Result<T> + Send + 'static,
    ) -> Answered<T> {
        let query = row.query.query(&Query::default());
        query.check()?;
        Ok(Json(WithId { id: row.id, result: self.run(move |engine| work(engine, &query)).await? }))
    }
}

/// Answer a question from the archive
#[utoipa::path(post, path = "/v1/ask", request_body = Row, responses((status = 200, description = "The answers, or only guesses if `answered` is false", body = WithId<Reply>), Refusals))]
pub async fn ask(State(api): State<Api>, Body(row): Body<Row>) -> Answered<Reply> {
    api.answer(row, Engine::ask).await
}

/// Find passages by their words
#[utoipa::path(post, path = "/v1/search", request_body = Row, responses((status = 200, description = "The hits", body = WithId<Hits>), Refusals))]
pub async fn search(State(api): State<Api>, Body(row): Body<Row>) -> Answered<Hits> {
    api.answer(row, |engine, query| engine.search(query).map(|found| Hits::from(&found))).await
}

/// Answer a question from the given `context`
#[utoipa::path(post, path = "/v1/read", request_body = Row, responses((status = 200, description = "The answers", body = WithId<Reply>), Refusals))]
pub async fn read(State(api): State<Api>, Body(mut row): Body<Row>) -> Answered<Reply> {
    let context = row.query.context.take().unwrap_or_default();
    api.answer(row, move |engine, query| engine.read(query, &context)).await
}

/// The answer as it changes over time
#[utoipa::path(post, path = "/v1/timeline", request_body = Row, params(Shape), responses((status = 200, description = "The points", content((WithId<Timeline> = "application/json"), (String = "text/csv"))), Refusals))]
pub async fn timeline(
    State(api): State<Api>,
    Parameters(shape): Parameters<Shape>,
    Body(row): Body<Row>,
) -> Result<Response, Refusal> {
    let step = row.by;
    let timeline = api.answer(row, move |engine, query| engine.timeline(query, step)).await?;
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=timeline.csv"),
    ];
    Ok(if shape.format == Some(Format::Csv) {
        (headers, timeline.result.to_csv()).into_response()
    } else {
        timeline.into_response()
    })
}

/// What kind of answer a question wants
#[utoipa::path(post, path = "/v1/classify", request_body = Row, responses((status = 200, description = "Its type and class", body = WithId<Classification>), Refusals))]
pub async fn classify(State(api): State<Api>, Body(row): Body<Row>) -> Answered<Classification> {
    api.answer(row, Engine::classify).await
}

/// One article, with its earlier revisions
#[utoipa::path(get, path = "/v1/article", params(Wanted), responses((status = 200, description = "The article", body = openapi::History), Refusals))]
pub async fn article(State(api): State<Api>, Parameters(wanted): Parameters<Wanted>) -> Result<Json<History>, Refusal> {
    let history = api.run(move |engine| engine.article(&wanted.id)).await?;
    history.map(Json).ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "the archive has no article with this id"))
}

/// The archive by source and month, and each site's last crawl
#[utoipa::path(get, path = "/v1/status", responses((status = 200, description = "The counts", body = Status), Refusals))]
pub async fn status(State(api): State<Api>) -> Result<Json<Status>, Refusal> {
    Ok(Json(Status { folder: String::new(), ..api.run(Engine::status).await? }))
}

fn no_id() -> Value {
    "".into()
}
