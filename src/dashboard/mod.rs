//! The dashboard's side of the HTTP server. Its pages are in `web/`.

mod assets;
mod avatar;
mod live;

use std::sync::Arc;

use axum::Router;
use axum::routing::get;

pub(crate) use assets::needs_no_token;
pub(crate) use live::Audience;

use crate::control::http::{Answer, Refused, Shared, ask};

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/", get(assets::dashboard))
        .route("/view/{performer}", get(assets::view))
        .route("/web/{file}", get(assets::own))
        .route("/lib/{*file}", get(assets::library))
        .route("/api/live", get(live::connect))
        .route("/api/performers/{performer}/avatar", get(avatar::download))
}
