use std::sync::Arc;

use axum::extract::State;
use axum::routing::{MethodRouter, post};
use axum::{Json, Router};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Annotations;
use super::database::Question;
use super::drawing::Pool;
use crate::Result;
use crate::server::{Asset, Body, Queue, with_assets};

const PAGE: [Asset; 5] = [
    ("/", include_str!("page/index.html")),
    ("/annotate.css", include_str!("page/annotate.css")),
    ("/annotate.js", include_str!("page/annotate.js")),
    ("/write.js", include_str!("page/write.js")),
    ("/validate.js", include_str!("page/validate.js")),
];

struct Team {
    annotations: Annotations,
    pool: Pool,
    queue: Arc<Queue>,
}

#[derive(Deserialize)]
struct Visit {
    name: String,
    /// The passage that is left, or the question that is withdrawn.
    number: Option<i64>,
}

pub fn routes(annotations: Annotations, pool: Pool, queue: Arc<Queue>) -> Router {
    let api = Router::new()
        .route("/v1/desk", action(|team, Visit { name, number }| team.annotations.desk(&name, number, &team.pool)))
        .route("/v1/question", action(|team, question: Question| team.annotations.add(&question)))
        .route(
            "/v1/withdrawal",
            action(|team, Visit { name, number }| team.annotations.withdraw(&name, number.unwrap_or(0))),
        )
        .route("/v1/review", action(|team, Visit { name, .. }| team.annotations.next_review(&name)))
        .route("/v1/verdict", action(|team, verdict| team.annotations.judge(&verdict)))
        .route("/v1/standings", action(|team, _: Visit| team.annotations.standings()));
    with_assets(api.with_state(Arc::new(Team { annotations, pool, queue })), &PAGE)
}

fn action<In, Out>(work: fn(&Team, In) -> Result<Out>) -> MethodRouter<Arc<Team>>
where
    In: DeserializeOwned + Send + 'static,
    Out: Serialize + Send + 'static,
{
    post(async move |State(team): State<Arc<Team>>, Body(input): Body<In>| {
        team.queue.clone().run(move || work(&team, input)).await.map(Json)
    })
}
