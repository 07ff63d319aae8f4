//! The frame of every page, and the parts of forms.

use super::form::Form;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use goldtrace_model::{Code, Finding};
use maud::{Markup, html};

pub fn page(title: &str, content: &Markup) -> Response {
    let places = [("/", "Runs and sets"), ("/add", "Add a set"), ("/configure", "Configure a run")];
    let header = goldtrace_page::parts::header(&places.map(|(path, name)| (path.to_owned(), name)), "", &html! {});
    let body = html! { (header) main #content { h1 { (title) } (content) } };
    Html(goldtrace_page::document(title, None, &html! { link rel="stylesheet" href="/style.css"; }, &body))
        .into_response()
}

/// A page that starts with what went wrong.
pub fn refused(finding: &Finding, title: &str, content: &Markup) -> Response {
    let status = if finding.code == Code::Io { StatusCode::INTERNAL_SERVER_ERROR } else { StatusCode::BAD_REQUEST };
    (status, page(title, &html! { (findings(std::slice::from_ref(finding))) (content) })).into_response()
}

pub fn usage(message: impl Into<String>, fix: &str) -> Finding {
    Finding::error(Code::Usage, message).fix(fix)
}

pub fn findings(findings: &[Finding]) -> Markup {
    html! {
        @for finding in findings {
            div.finding.error[finding.is_error()] role=[finding.is_error().then_some("alert")] {
                p { strong { @if finding.is_error() { "Error: " } @else { "Warning: " } } (finding.message) }
                @for place in &finding.places { p { "At " (place) } }
                @for note in &finding.notes { p { (note) } }
                @if let Some(fix) = &finding.fix { p { "To fix it: " (fix) } }
            }
        }
    }
}

pub fn link<'a>(path: &str, query: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    format!("{path}?{}", url::form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish())
}

pub fn hidden(name: &str, value: &str) -> Markup {
    html! { input type="hidden" name=(name) value=(value); }
}

fn field(name: &str, label: &str, hint: &str, control: &Markup) -> Markup {
    html! { div.field { label for=(name) { (label) } (control) small.muted id={ (name) "-hint" } { (hint) } } }
}

pub fn input(form: &Form, name: &str, label: &str, hint: &str) -> Markup {
    let control = html! { input id=(name) name=(name) value=(form.get(name)) aria-describedby={ (name) "-hint" }; };
    field(name, label, hint, &control)
}

pub fn lines(form: &Form, name: &str, label: &str, hint: &str) -> Markup {
    let control =
        html! { textarea id=(name) name=(name) rows="4" aria-describedby={ (name) "-hint" } { (form.get(name)) } };
    field(name, label, hint, &control)
}

pub fn select(form: &Form, name: &str, label: &str, options: &[&str]) -> Markup {
    let control = html! {
        select id=(name) name=(name) { @for it in options { option selected[form.get(name) == *it] { (it) } } }
    };
    field(name, label, "", &control)
}

pub fn tick(form: &Form, name: &str, value: &str, label: &str) -> Markup {
    html! {
        label.tick { input type="checkbox" name=(name) value=(value) checked[form.all(name).any(|it| it == value)]; (label) }
    }
}
