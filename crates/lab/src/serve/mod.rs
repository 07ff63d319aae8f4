//! The local web interface.

mod compare;
mod configure;
mod draft;
mod ending;
mod form;
mod guard;
mod home;
mod live;
mod mend;
mod page;
mod runs;
mod sets;

pub use ending::Ending;

use super::{Outline, db::Db, plan::Plan};
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{Method, StatusCode, header::CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use form::Form;
use goldtrace_model::{Code, Finding, Result};
use goldtrace_sources::net::{Listener, Net};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The workspace, as the interface needs it. Its methods block.
pub trait Host: Send + Sync {
    /// The reviews whose screening gold has text.
    fn reviews(&self) -> Result<Vec<String>>;
    /// The same reviews, with their sizes.
    fn outlines(&self) -> Result<Vec<Outline>>;
    /// Whether a review has this name, so that an uploaded set may not.
    fn is_review(&self, name: &str) -> Result<bool>;
    /// Where uploaded sets are kept.
    fn uploads(&self) -> PathBuf;
    /// Where it is kept how each run last ended.
    fn endings(&self) -> Result<PathBuf>;
    /// Where experiment files are kept.
    fn experiments(&self) -> PathBuf;
    /// Reads an experiment file's text as if it were `NAME.toml` there, and loads its sets.
    fn plan(&self, name: &str, text: &str) -> Result<Plan>;
    fn db(&self) -> Result<Db>;
    fn net(&self) -> Net;
    fn keys(&self) -> &super::keys::Keys;
}

struct App {
    host: Arc<dyn Host>,
    /// Every posted form must hold it. Another site cannot read it.
    token: String,
    live: live::Live,
    /// Held while a POST is answered, so that two cannot both find a name free or a run idle.
    changing: Mutex<()>,
}

/// Serves on loopback until interrupted. Port 0 is any free one.
pub fn serve(host: Arc<dyn Host>, port: u16, listening: &dyn Fn(SocketAddr)) -> Result<()> {
    let failed = |error| {
        Finding::error(Code::Io, format!("cannot serve on 127.0.0.1:{port}: {error}"))
            .fix("choose another with --port; 0 takes any free one")
    };
    let listener = Listener::bind((Ipv4Addr::LOCALHOST, port).into()).map_err(failed)?;
    let app = App { host, token: guard::token(), live: live::Live::default(), changing: Mutex::default() };
    let router = axum::Router::new()
        .fallback(answer)
        .layer(DefaultBodyLimit::max(form::MAX_BODY_BYTES))
        .layer(axum::middleware::map_response(guard::harden))
        .with_state(Arc::new(app));
    listening(listener.address);
    listener.route(router).map_err(failed)
}

async fn answer(State(app): State<Arc<App>>, request: Request) -> Response {
    if let Err(why) = guard::admit(request.headers()) {
        return (StatusCode::FORBIDDEN, why).into_response();
    }
    let (posted, path) = (request.method() == Method::POST, request.uri().path().to_owned());
    if !posted && ![Method::GET, Method::HEAD].contains(request.method()) {
        return (StatusCode::METHOD_NOT_ALLOWED, "Use GET or POST.\n").into_response();
    }
    let form = match Form::read(request).await {
        Ok(form) => form,
        Err(refusal) => return refusal.into_response(),
    };
    if posted && !guard::same(form.get("token"), &app.token) {
        let why = "This form is not from this server, or the server has restarted. Go back and reload the page.\n";
        return (StatusCode::FORBIDDEN, why).into_response();
    }
    let work = move || {
        let _alone = posted.then(|| lock(&app.changing));
        route(&app, posted, &path, &form)
            .unwrap_or_else(|finding| page::refused(&finding, "That did not work", &maud::html! {}))
    };
    let failed = |_| (StatusCode::INTERNAL_SERVER_ERROR, "The request failed.\n").into_response();
    tokio::task::spawn_blocking(work).await.unwrap_or_else(failed)
}

/// Only a POST changes anything.
fn route(app: &App, posted: bool, path: &str, form: &Form) -> Result<Response> {
    let asset = |kind: &'static str, text: String| Ok(([(CONTENT_TYPE, kind)], text).into_response());
    match (posted, path) {
        (false, "/") => home::show(app),
        (false, "/style.css") => asset(
            "text/css; charset=utf-8",
            [goldtrace_page::BASE_CSS, super::results::CSS, include_str!("serve.css")].concat(),
        ),
        (false, "/watch.js") => asset("text/javascript; charset=utf-8", include_str!("watch.js").to_owned()),
        (false, "/add") => Ok(sets::blank(app)),
        (true, "/add") => Ok(sets::add(app, form)),
        (false, "/set") => sets::show(app, form.get("name")),
        (true, "/set") => Ok(sets::correct(app, form)),
        (true, "/remove") => sets::remove(app, form),
        (false, "/configure") => configure::blank(app, form),
        (true, "/configure") => configure::submit(app, form),
        (false, "/experiment") => configure::saved(app, form.get("name")),
        (true, "/start") => runs::start_saved(app, form),
        (true, "/resume") => runs::resume(app, form),
        (true, "/stop") => Ok(runs::stop(app, form.get("run"))),
        (false, "/run") => runs::watch(app, form.get("run")),
        (false, "/progress") => Ok(runs::progress(app, form.get("run"))),
        (false, "/results") => compare::show(app, form),
        (false, "/csv") => compare::csv(app, form),
        _ => {
            let way_back = maud::html! { p { a href="/" { "See the runs and sets" } } };
            Ok((StatusCode::NOT_FOUND, page::page("There is no such page", &way_back)).into_response())
        }
    }
}

/// What these locks guard is whole at every moment, so a panic elsewhere does not spoil it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
