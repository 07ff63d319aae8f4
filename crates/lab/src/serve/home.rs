//! The first page: runs, experiment files and sets.

use super::page::{self, link, page};
use super::{App, Ending};
use crate::{Outline, spool::Spool, upload};
use axum::response::Response;
use goldtrace_model::Result;
use goldtrace_page::parts::{count, scroll};
use maud::{Markup, html};

pub fn show(app: &App) -> Result<Response> {
    let files = upload::stems(&app.host.experiments(), ".toml")?;
    let content = html! {
        p.lead { "Try models and prompts on records that people have already screened, and see which they get wrong." }
        h2 { "Runs" }
        (runs(app)?)
        @if !files.is_empty() {
            h2 { "Experiment files" }
            ul.names { @for name in &files { li { a href=(link("/experiment", [("name", name.as_str())])) { (name) ".toml" } } } }
        }
        h2 { "Sets" }
        p { "Choose one to screen, or " a href="/add" { "add your own" } ". Without criteria, a model has only the question to go by." }
        (sets(app)?)
    };
    Ok(page("Screening experiments", &content))
}

fn runs(app: &App) -> Result<Markup> {
    let (mut db, mut rows) = (app.host.db()?, Vec::new());
    for run in db.runs()? {
        let standing = db.standing(&run, None)?;
        rows.push(html! { tr {
            td { input type="checkbox" name="run" value=(run.id) aria-label={ "Compare " (run.id) }; }
            th scope="row" { a href=(link("/run", [("run", run.id.as_str())])) { (run.id) } small { (run.date()) } }
            td { (app.live.state(&run.id, standing, &Ending::of(&*app.host, &run.id, standing)?)) }
            td.wide { (run.models()) }
            td.n { (run.arms.len()) } td.n { (run.sets.len()) }
            td.n { (standing.done) " of " (standing.total) }
            td.n { (standing.unparseable) } td.n { (standing.failed) }
        } });
    }
    Ok(html! {
        @if rows.is_empty() { p { "There is no run yet. " a href="/configure" { "Configure one" } "." } } @else {
            form action="/results" {
                (scroll("Runs", &html! {
                    thead { tr {
                        @for name in ["Compare", "Run", "State", "Model"] { th { (name) } }
                        @for name in ["Arms", "Sets", "Results", "Unparseable", "Failed"] { th.n { (name) } }
                    } }
                    tbody { @for row in &rows { (row) } }
                }))
                button { "Compare the ticked runs" }
            }
        }
    })
}

fn sets(app: &App) -> Result<Markup> {
    let change = |name: &str| html! { a href=(link("/set", [("name", name)])) aria-label={ "Correct or remove " (name) } { "Correct or remove" } };
    let row = |set: &Outline, origin: Markup| {
        html! { tr {
            th scope="row" { a href=(link("/configure", [("set", set.name.as_str())])) { (set.name) } }
            td.n { (count(set.records)) } td.n { (count(set.includes)) }
            td { @if set.has_criteria { "yes" } @else { span.badge.warn { "none" } } }
            td { (origin) }
        } }
    };
    let mut rows = Vec::new();
    for name in upload::names(&app.host.uploads())? {
        rows.push(match upload::load(&app.host.uploads(), &name, &mut Spool::default()) {
            Ok(set) => row(&set.outline(), change(&name)),
            Err(finding) => html! { tr { th scope="row" { (name) } td colspan="3" { (page::findings(&[finding])) } td { (change(&name)) } } },
        });
    }
    rows.extend(app.host.outlines()?.iter().map(|set| row(set, html! { span.muted { "from the gold" } })));
    let table = html! {
        thead { tr { th { "Set" } th.n { "Records" } th.n { "Includes" } th { "Criteria" } th { "Source" } } }
        tbody { @for row in &rows { (row) } }
    };
    Ok(html! { @if !rows.is_empty() { (scroll("Sets", &table)) } })
}
