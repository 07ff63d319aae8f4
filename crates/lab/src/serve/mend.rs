//! The settings that a stopped run's page can change: where its calls go, and its budget.

use super::page::{input, usage};
use super::{draft, form::Form};
use goldtrace_model::Result;
use maud::{Markup, html};
use toml_edit::{DocumentMut, Item, TableLike, value};

const ADDRESS: [&str; 3] = ["url", "model", "key_env"];

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error| usage(format!("the experiment's file cannot be read: {error}"), "correct it"))
}

/// The tables of the language models, however the file writes them.
fn models(file: &mut DocumentMut) -> Vec<&mut dyn TableLike> {
    let tables: Vec<&mut dyn TableLike> = match file.get_mut("backend") {
        Some(Item::ArrayOfTables(tables)) => tables.iter_mut().map(|it| it as &mut dyn TableLike).collect(),
        Some(Item::Value(toml_edit::Value::Array(items))) => {
            items.iter_mut().filter_map(|it| Some(it.as_inline_table_mut()? as &mut dyn TableLike)).collect()
        }
        other => other.and_then(Item::as_table_like_mut).into_iter().collect(),
    };
    tables.into_iter().filter(|table| table.contains_key("url")).collect()
}

fn budgeted(file: &DocumentMut, key: &str) -> Option<f64> {
    let stated = file.get("budget")?.get(key)?;
    stated.as_float().or(stated.as_integer().map(|whole| whole as f64))
}

/// The first model's fields have plain names, and the others' are numbered.
fn field_name(key: &str, model: usize) -> String {
    if model == 0 { key.to_owned() } else { format!("{key}-{}", model + 1) }
}

/// The fields, holding what was `typed` or else what the file says. A run without a language model has none.
pub fn fields(text: &str, typed: &Form) -> Result<Markup> {
    let (mut file, mut form, mut shown) = (parse(text)?, typed.without_keys(), Vec::new());
    for (model, table) in models(&mut file).into_iter().enumerate() {
        // A setting that lists several values is for the file to change.
        for key in ADDRESS.into_iter().filter(|key| table.get(key).is_none_or(Item::is_str)) {
            form.fields.push((field_name(key, model), table.get(key).and_then(Item::as_str).unwrap_or("").to_owned()));
            shown.push((field_name(key, model), key));
        }
    }
    let has_a_model = !shown.is_empty();
    for key in draft::BUDGET.into_iter().filter(|_| has_a_model) {
        form.fields.push((key.to_owned(), budgeted(&file, key).map(|it| it.to_string()).unwrap_or_default()));
        shown.push((key.to_owned(), key));
    }
    Ok(html! {
        @if !shown.is_empty() { fieldset {
            legend { "Change before you resume" }
            div.fields { @for (name, key) in &shown { @let (label, hint) = draft::field(key); (input(&form, name, label, hint)) } }
        } }
    })
}

/// The file with the form's settings. Its comments and all else stay as they are.
pub fn apply(text: &str, form: &Form) -> Result<String> {
    let (mut file, is_sent) = (parse(text)?, |name: &str| form.all(name).next().is_some());
    for (model, table) in models(&mut file).into_iter().enumerate() {
        draft::check_variable(form.get(&field_name("key_env", model)))?;
        for key in ADDRESS.into_iter().filter(|key| is_sent(&field_name(key, model))) {
            match form.get(&field_name(key, model)) {
                "" => _ = table.remove(key),
                typed if table.get(key).and_then(Item::as_str) != Some(typed) => _ = table.insert(key, value(typed)),
                _ => {}
            }
        }
    }
    for key in draft::BUDGET.into_iter().filter(|key| is_sent(key)) {
        let stated = budgeted(&file, key);
        if form.get(key).is_empty() {
            file.get_mut("budget").and_then(Item::as_table_like_mut).map(|budget| budget.remove(key));
        } else if stated.is_none() || form.get(key).parse().ok() != stated {
            file.entry("budget").or_insert_with(toml_edit::table)[key] = value(draft::whole(key, form.get(key))?);
        }
    }
    Ok(file.to_string())
}

#[test]
fn only_what_was_changed_is_rewritten() {
    let text = "# Mine.\n[[backend]]\nkind = 'random'\n[[backend]]\nurl = 'http://old/v1'\nmodel = 'm' # small\n\
        [budget]\nrequests_per_minute = 0.5\ntotal_tokens = 10\n";
    let form = Form::parse(b"url=http://new/v1&model=m&key_env=&requests_per_minute=0.5&total_tokens=");
    let expected = text.replace("'http://old/v1'", "\"http://new/v1\"").replace("total_tokens = 10\n", "");
    assert_eq!(apply(text, &form).unwrap(), expected);
}
