//! A run's page: watching, stopping, mending and resuming it.

use super::page::{self, hidden, link, page, usage};
use super::{App, Ending, configure, draft, form::Form, live, lock, mend};
use crate::db::{Db, Run, Standing};
use crate::plan::Plan;
use axum::response::{IntoResponse, Redirect, Response};
use goldtrace_model::{Finding, Result};
use goldtrace_sources::store;
use maud::{Markup, html};

pub fn find(db: &mut Db, id: &str) -> Result<Run> {
    let found = db.runs()?.into_iter().find(|run| run.id == id);
    found.ok_or_else(|| usage(format!("there is no run {id:?}"), "choose one under Runs and sets"))
}

fn go_watch(id: &str) -> Response {
    Redirect::to(&link("/run", [("run", id)])).into_response()
}

pub fn start(app: &App, file: &str, plan: Plan, retry_failed: bool) -> Result<Response> {
    let page = go_watch(&plan.id);
    live::start(app, file, plan, retry_failed).map(|()| page)
}

/// The plan of a file, if it is still that of the run which a page showed.
fn unchanged(app: &App, name: &str, text: &str, id: &str) -> Result<Plan> {
    let plan = app.host.plan(name, text).map_err(draft::in_form_words)?;
    if plan.id != id {
        let message = format!("{name}.toml, its templates or its sets have changed, and no longer give the run {id}");
        return Err(usage(message, "undo the change, or start the file as a new run under Runs and sets"));
    }
    Ok(plan)
}

pub fn start_saved(app: &App, form: &Form) -> Result<Response> {
    let name = form.get("name");
    let plan = unchanged(app, name, &configure::text_of(app, name)?, form.get("run"))?;
    start(app, name, plan, !form.get("retry").is_empty())
}

/// Saves the form's settings, and goes on with the run. A refusal shows the page again, with what was typed.
pub fn resume(app: &App, form: &Form) -> Result<Response> {
    mended(app, form).or_else(|finding| {
        let (title, content) = content(app, form.get("run"), form)?;
        Ok(page::refused(&finding, &title, &content))
    })
}

fn mended(app: &App, form: &Form) -> Result<Response> {
    let (name, id) = (form.get("name"), form.get("run"));
    if app.live.running(id).is_some() {
        return Ok(go_watch(id));
    }
    let old = configure::text_of(app, name)?;
    let (text, mut plan) = (mend::apply(&old, form)?, unchanged(app, name, &old, id)?);
    if text != old {
        let before = std::mem::replace(&mut plan, app.host.plan(name, &text).map_err(draft::in_form_words)?);
        if plan.id != id {
            succeed(app, id, &plan)?;
        } else if plan.experiment.arms != before.experiment.arms {
            // The old address may never answer.
            app.live.dismiss(id);
        }
        store::write_atomic(&configure::path(app, name)?, text.as_bytes())?;
        if plan.id != id {
            Ending::replace(&*app.host, id, &plan.id)?;
        }
    }
    start(app, name, plan, !form.get("retry").is_empty())
}

/// Gives the mended run the results of the arms that stay the same. Only an arm that has no reply may change.
fn succeed(app: &App, id: &str, plan: &Plan) -> Result<()> {
    let mut db = app.host.db()?;
    let old = find(&mut db, id)?;
    let mut kept = Vec::new();
    for (at, (before, after)) in (0..).zip(old.arms.iter().zip(&plan.experiment.arms)) {
        let Standing { done, failed, .. } = db.standing(&old, Some(at))?;
        if before.backend.identity() == after.backend.identity() {
            kept.push(at);
        } else if done > failed {
            let message = "another model, or another path in the endpoint, would mix two models' replies in one run";
            return Err(usage(message, "change only the endpoint's host and port here, or configure a new run"));
        }
    }
    app.live.dismiss(id);
    let new = db.register(plan)?;
    for (arm, set) in kept.into_iter().flat_map(|arm| (0..old.sets.len() as u32).map(move |set| (arm, set))) {
        let results = db.results(&old, arm, set)?;
        db.put(&new, &results)?;
    }
    Ok(())
}

pub fn stop(app: &App, id: &str) -> Response {
    app.live.stop(id);
    go_watch(id)
}

pub fn progress(app: &App, id: &str) -> Response {
    let worker = app.live.running(id);
    let standing = worker.as_ref().map(|worker| *lock(&worker.standing));
    let trouble = worker.and_then(|worker| lock(&worker.trouble).clone());
    axum::Json(serde_json::json!({"running": standing.is_some(), "standing": standing, "trouble": trouble}))
        .into_response()
}

pub fn watch(app: &App, id: &str) -> Result<Response> {
    content(app, id, &Form::default()).map(|(title, content)| page(&title, &content))
}

fn content(app: &App, id: &str, typed: &Form) -> Result<(String, Markup)> {
    // Asked before the figures are read: if the run ends in between, the page reloads.
    let (is_running, mut db) = (app.live.running(id).is_some(), app.host.db()?);
    let run = find(&mut db, id)?;
    let standing @ Standing { total, done, unparseable, failed, tokens } = db.standing(&run, None)?;
    let ending = Ending::of(&*app.host, id, standing)?;
    let file = ending.file.as_ref().unwrap_or(&run.name);
    let whose = html! { (hidden("token", &app.token)) (hidden("run", id)) (hidden("name", file)) };
    let settings = || configure::text_of(app, file).and_then(|text| mend::fields(&text, typed));
    let content = html! {
        p.muted { (run.models()) ". Started: " (run.date()) "." }
        p #state role="status" { (app.live.state(id, standing, &ending)) }
        progress max=(total) value=(done) aria-label="Results stored" {}
        ul.tiles {
            li { strong data-figure="done" { (done) } " of " (total) " results" }
            li { strong data-figure="unparseable" { (unparseable) } " unparseable" small { "replies that hold no decision" } }
            li { strong data-figure="failed" { (failed) } " failed" small { "records that got no answer" } }
            li { strong data-figure="tokens" { (tokens) } " tokens" }
        }
        @if is_running {
            p.caution #trouble role="status" hidden {}
            form method="post" action="/stop" { (whose) button { "Stop" } }
            p.muted { "The run goes on if you close this page. After Stop no call is made, and replies on their way are kept." }
            script src="/watch.js" {}
        } @else if let Some(successor) = &ending.successor {
            p { "Its settings were changed, and it goes on as " a href=(link("/run", [("run", successor.as_str())])) { (successor) } "." }
        } @else {
            (page::findings(&ending.findings))
            @if app.live.is_winding_up(id) { p { "Some replies are still on their way. They are kept: reload to count them." } }
            @if done < total || failed > 0 { form method="post" action="/resume" {
                (whose)
                (settings().unwrap_or_else(|finding: Finding| page::findings(&[finding.into_warning()])))
                @if done < total { button { "Resume" } " " }
                @if failed > 0 { button name="retry" value="yes" { "Retry the failed calls" } }
                p.muted { "No stored reply is paid for again." }
            } }
        }
        p { a href=(link("/results", [("run", id)])) { "See the results" @if done < total { " so far" } } }
        h2 { "Arms" }
        p.muted { "An arm is one model with one prompt, or one classifier." }
        ul { @for arm in &run.arms { li { (arm.name) } } }
        h2 { "Sets" }
        ul { @for set in &run.sets { li { (set.review) ": " (set.records) " records" } } }
    };
    Ok((format!("Run {id}"), content))
}
