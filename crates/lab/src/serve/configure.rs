//! Configuring a run, and its preview.

use super::page::{self, hidden, input, lines, page, select, tick, usage};
use super::{App, draft, form::Form, runs};
use crate::{Backend, plan::Plan, upload};
use axum::response::Response;
use goldtrace_model::{Result, check_name};
use goldtrace_sources::{store, workspace::document};
use maud::{Markup, html};
use std::path::PathBuf;

const TITLE: &str = "Configure a run";
const DEFAULTS: &[u8] = b"backend=chat&context=on&description=on&questions=short&inclusion=on&exclusion=on\
    &positive_shots=0&negative_shots=0&repeats=1&seed=0&concurrency=4";

pub fn path(app: &App, name: &str) -> Result<PathBuf> {
    check_name(name)?;
    Ok(app.host.experiments().join(format!("{name}.toml")))
}

pub fn text_of(app: &App, name: &str) -> Result<String> {
    document::decode(name, &store::read(&path(app, name)?)?)
}

pub fn blank(app: &App, query: &Form) -> Result<Response> {
    let mut form = Form::parse(DEFAULTS);
    // A link may choose sets, but never where records and keys are sent.
    form.fields.extend(query.all("set").map(|set| ("set".to_owned(), set.to_owned())));
    Ok(page(TITLE, &fields(app, &form)?))
}

/// Previews the form, or saves and starts it.
pub fn submit(app: &App, form: &Form) -> Result<Response> {
    attempt(app, form).or_else(|finding| Ok(page::refused(&finding, TITLE, &fields(app, form)?)))
}

fn attempt(app: &App, form: &Form) -> Result<Response> {
    let (name, text) = (form.get("name"), draft::toml(form)?);
    let (path, plan) = (path(app, name)?, app.host.plan(name, &text).map_err(draft::in_form_words)?);
    if store::read_if_present(&path)?.is_some_and(|there| there != text.as_bytes()) {
        return Err(usage(
            format!("the experiment {name} exists already, with other settings"),
            "choose another name, or change its endpoint and budget on its run's page",
        ));
    }
    if !form.get("start").is_empty() {
        store::write_atomic(&path, text.as_bytes())?;
        return runs::start(app, name, plan, false);
    }
    let start = html! {
        // They belong to the form below, so that Start takes what it shows. Enter presses the first, which sends no record.
        button.quiet form="settings" { "Preview again" } " " button form="settings" name="start" value="yes" { "Start" }
        p.muted { "Start uses the settings below, with any change that you make there." }
    };
    let content = html! { (preview(name, &text, &plan, &start)?) h2 { "Change the settings" } (fields(app, form)?) };
    Ok(page(&format!("Preview of {name}"), &content))
}

/// The preview of a file in `experiments/`.
pub fn saved(app: &App, name: &str) -> Result<Response> {
    let text = text_of(app, name)?;
    let plan = app.host.plan(name, &text)?;
    let start = html! {
        form method="post" action="/start" {
            (hidden("token", &app.token)) (hidden("name", name)) (hidden("run", &plan.id)) button { "Start" }
        }
    };
    Ok(page(&format!("Preview of {name}"), &preview(name, &text, &plan, &start)?))
}

fn preview(name: &str, text: &str, plan: &Plan, start: &Markup) -> Result<Markup> {
    let dry = plan.dry_run(None)?;
    let urls = plan.experiment.arms.iter().filter_map(|arm| match &arm.backend {
        Backend::Chat(chat) => Some((&chat.url, &chat.key_env)),
        _ => None,
    });
    Ok(html! {
        (page::findings(&plan.warnings))
        ul.tiles {
            li { strong { (dry.arms.len()) } " arms" }
            li { strong { (dry.records) } " records" }
            li { strong { (dry.calls) } " calls" }
            li { strong { (dry.estimated_prompt_tokens) } " prompt tokens, estimated" }
            li { strong { (dry.most_completion_tokens) } " reply tokens at most" }
        }
        @for (url, key) in urls.collect::<std::collections::BTreeSet<_>>() {
            p { "Start sends the records " @if let Some(key) = key { "and the key in " code { (key) } " " } "to " code { (url) } "." }
        }
        (start)
        @if let Some(example) = &dry.example {
            h2 { "A prompt" }
            p.muted { "For " (example) }
            @for message in &dry.prompt { h3 { (message.role) } pre.prompt { (message.content) } }
        }
        details { summary { "The arms" } ul { @for arm in &dry.arms { li { (arm) } } } }
        details { summary { "The file experiments/" (name) ".toml" } pre { (text) } }
    })
}

fn fields(app: &App, form: &Form) -> Result<Markup> {
    let sets = [upload::names(&app.host.uploads())?, app.host.reviews()?].concat();
    let form = form.without_keys();
    let input = |name| input(&form, name, draft::field(name).0, draft::field(name).1);
    Ok(html! {
        form #settings method="post" action="/configure" {
            (hidden("token", &app.token))
            (input("name"))
            fieldset {
                legend { "Sets" }
                @if sets.is_empty() { p { "There is no set with text yet. " a href="/add" { "Add one" } "." } }
                div.fields { @for set in &sets { (tick(&form, "set", set, set)) } }
            }
            fieldset {
                legend { "Back ends" }
                div.fields { @for (kind, label) in draft::BACKENDS { (tick(&form, "backend", kind, label)) } }
            }
            fieldset { legend { "The language model" } div.fields {
                (input("url"))
                (input("model"))
                (input("key_env"))
                (input("max_tokens"))
            } }
            fieldset {
                legend { "Prompt features" }
                p.muted { "Choose both, or several values, to measure a feature's effect. Each combination is an arm." }
                div.fields {
                    (select(&form, "questions", "Research questions", draft::QUESTIONS))
                    @for (name, label) in draft::SWITCHES { (select(&form, name, label, &["off", "on", "both"])) }
                    (input("positive_shots"))
                    (input("negative_shots"))
                }
                (lines(&form, "context_text", "Text of the context", "The field, for all the ticked sets. Without it, Context adds nothing."))
                (lines(&form, "long_questions", "Long research questions", "One on each line, for all the ticked sets. Without them, long is the same as short."))
            }
            fieldset { legend { "Sampling" } div.fields {
                (input("repeats"))
                (input("limit"))
                (input("seed"))
            } }
            fieldset { legend { "Budget" } div.fields {
                (input("concurrency"))
                (input("requests_per_minute"))
                (input("tokens_per_minute"))
                (input("total_tokens"))
            } }
            button { "Preview" }
        }
    })
}
