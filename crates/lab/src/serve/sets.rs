//! Adding, correcting and removing a labelled set with its criteria.

use super::page::{self, hidden, input, lines, link, page, usage};
use super::{App, form::Form};
use crate::{Set, spool::Spool, upload};
use axum::response::{IntoResponse, Redirect, Response};
use goldtrace_model::{Finding, Protocol, Result};
use maud::{Markup, html};

const TITLE: &str = "Add a labelled set";

pub fn blank(app: &App) -> Response {
    page(TITLE, &fields(app, &Form::default(), true))
}

pub fn add(app: &App, form: &Form) -> Response {
    let added = || {
        let (name, protocol) = (form.get("name"), protocol(form)?);
        if app.host.is_review(name)? {
            return Err(usage(format!("there is a review called {name} already"), "choose another name"));
        }
        let (file, bytes) = file(form)?.ok_or_else(|| usage("no file was chosen", "choose a CSV, TSV or xlsx file"))?;
        upload::add(&app.host.uploads(), name, file, bytes, protocol)
    };
    added().map_or_else(|finding| page::refused(&finding, TITLE, &fields(app, form, true)), |it| stored("Added", it))
}

/// The form of a set that was added before. One that is damaged can only be removed.
pub fn show(app: &App, name: &str) -> Result<Response> {
    if !upload::names(&app.host.uploads())?.iter().any(|it| it == name) {
        return Err(usage(format!("no set called {name:?} was uploaded"), "choose one under Runs and sets"));
    }
    let mut form = Form::default();
    form.fields.push(("name".to_owned(), name.to_owned()));
    if let Ok(Set { protocol: Some(it), .. }) = upload::load(&app.host.uploads(), name, &mut Spool::default()) {
        let typed = [it.title, it.question, it.include.join("\n"), it.exclude.join("\n")];
        form.fields.extend(["title", "question", "inclusion", "exclusion"].map(str::to_owned).into_iter().zip(typed));
    }
    Ok(page(&format!("The set {name}"), &fields(app, &form, false)))
}

pub fn correct(app: &App, form: &Form) -> Response {
    let name = form.get("name");
    let corrected = || upload::correct(&app.host.uploads(), name, file(form)?, protocol(form)?);
    let refused = |finding| page::refused(&finding, &format!("The set {name}"), &fields(app, form, false));
    corrected().map_or_else(refused, |it| stored("Corrected", it))
}

pub fn remove(app: &App, form: &Form) -> Result<Response> {
    if form.get("sure").is_empty() {
        return Err(usage("the set was not removed", "go back, and tick the box first"));
    }
    upload::remove(&app.host.uploads(), form.get("name"))?;
    Ok(Redirect::to("/").into_response())
}

fn stored(verb: &str, (set, warnings): (Set, Vec<Finding>)) -> Response {
    let outline = set.outline();
    let content = html! {
        (page::findings(&warnings))
        ul.tiles { li { strong { (outline.records) } " records" } li { strong { (outline.includes) } " includes" } }
        p { a href=(link("/configure", [("set", set.review.as_str())])) { "Screen this set" } }
        h2 { "Its first records" }
        ul { @for item in set.items.iter().take(5) { li { span.badge.plain { (item.gold) } " " (item.key) ": " (item.title) } } }
    };
    page(&format!("{verb} {}", set.review), &content)
}

/// The name and the bytes of the file, if one was chosen.
fn file(form: &Form) -> Result<Option<(&str, &[u8])>> {
    let Some(file) = form.file.as_ref().filter(|file| !file.name.is_empty()) else { return Ok(None) };
    Ok(Some((&file.name, file.bytes.as_ref().ok_or_else(upload::too_large)?)))
}

fn protocol(form: &Form) -> Result<Protocol> {
    if let Some(empty) = ["name", "title", "question"].iter().find(|name| form.get(name).is_empty()) {
        return Err(usage(format!("the set has no {empty}"), "fill it in, and choose the file again"));
    }
    let list = |name| form.lines(name).map(str::to_owned).collect();
    Ok(Protocol {
        title: form.get("title").to_owned(),
        question: form.get("question").replace("\r\n", "\n"),
        include: list("inclusion"),
        exclude: list("exclusion"),
        outcomes: None,
        rob_rubric: None,
        source: file(form)?.map_or_else(|| "typed in the form".to_owned(), |(name, _)| format!("uploaded with {name}")),
    })
}

fn fields(app: &App, form: &Form, is_new: bool) -> Markup {
    let whose = html! { (hidden("token", &app.token)) @if !is_new { (hidden("name", form.get("name"))) } };
    html! {
        p { "It is kept for experiments only, apart from the gold and out of git." }
        @if !is_new { p { "Its runs keep their results. One that is unfinished cannot be resumed once the set is changed or removed." } }
        form method="post" action=(if is_new { "/add" } else { "/set" }) enctype="multipart/form-data" {
            (whose)
            @if is_new { (input(form, "name", "Name", "Letters, digits, - and _.")) }
            (input(form, "title", "Title", "The review's title."))
            (lines(form, "question", "Research question", ""))
            (lines(form, "inclusion", "Inclusion criteria", "One on each line."))
            (lines(form, "exclusion", "Exclusion criteria", "One on each line."))
            div.field {
                label for="file" { "Records" }
                input id="file" type="file" name="file" required[is_new] aria-describedby="file-hint";
                small.muted id="file-hint" {
                    @if !is_new { "Choose a file only to replace the records. " }
                    "A CSV, TSV or xlsx file of up to " (upload::MAX_BYTES >> 20) " MiB, with the columns title, abstract \
                    and label, and id if you like. Labels are 1 and 0, include and exclude, or yes and no."
                }
            }
            button { @if is_new { "Add the set" } @else { "Save the set" } }
        }
        @if !is_new {
            h2 { "Remove it" }
            form method="post" action="/remove" {
                (whose)
                label.tick { input type="checkbox" name="sure" value="yes" required; "Delete its records and criteria" }
                button.quiet { "Remove the set" }
            }
        }
    }
}
