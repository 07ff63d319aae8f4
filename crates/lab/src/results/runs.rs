//! Which runs a page compares, and how their settings differ.

use crate::{Backend, db::Run, types::setting_text};
use goldtrace_page::parts::scroll;
use indexmap::{IndexMap, IndexSet};
use maud::{Markup, html};

/// Each setting with the values that the run's arms give it.
fn settings(run: &Run) -> IndexMap<String, IndexSet<String>> {
    let mut all = IndexMap::<_, IndexSet<_>>::new();
    let mut put = |name: &str, value: String| _ = all.entry(name.replace('_', " ")).or_default().insert(value);
    for set in &run.sets {
        put("sets", format!("{} ({} records, {})", set.review, set.records, &set.digest.short()[..6]));
        set.told.iter().for_each(|(name, text)| put(&format!("{name} of {}", set.review), text.clone()));
    }
    put("repeats", run.repeats.to_string());
    put("seed", run.seed.to_string());
    put("cost of a missed include", run.fn_weight.to_string());
    for arm in &run.arms {
        if let Backend::Chat(chat) = &arm.backend {
            put("endpoint", chat.url.clone());
            put("temperature", chat.temperature.to_string());
            put("tokens in a reply", chat.max_tokens.to_string());
            chat.reasoning_effort.iter().for_each(|effort| put("reasoning effort", effort.clone()));
        }
        if let Backend::NaiveBayes { folds } | Backend::Logistic { folds } = arm.backend {
            put("folds", folds.to_string());
        }
        for (name, value) in &arm.features {
            put(name, setting_text(value));
        }
    }
    all
}

pub fn table(runs: &[Run]) -> Markup {
    let each = Vec::from_iter(runs.iter().map(settings));
    let names: IndexSet<&String> = each.iter().flat_map(IndexMap::keys).collect();
    let differing =
        Vec::from_iter(names.into_iter().filter(|name| each.iter().any(|it| it.get(*name) != each[0].get(*name))));
    let prompts = |run: &Run| IndexSet::<_>::from_iter(run.sets.iter().flat_map(|set| &set.prompts).flatten().copied());
    let rows = html! {
        thead { tr { th scope="col" { "Run" } @for run in runs { th.wide scope="col" { (run.id) } } } }
        tbody {
            tr { th scope="row" { "started" } @for run in runs { td { (run.date()) } } }
            tr { th scope="row" { "model" } @for run in runs { td.wide { (run.models()) } } }
            @for name in &differing { tr {
                th scope="row" { (name) }
                @for own in &each { td.wide { (own.get(*name).map_or_else(|| "–".to_owned(), |values| Vec::from_iter(values.iter().map(String::as_str)).join(", "))) } }
            } }
        }
    };
    html! {
        @if runs.len() > 1 {
            h2 { "How the runs differ" }
            p {
                "Settings that are not listed are the same."
                @if runs.iter().any(|run| prompts(run) != prompts(&runs[0])) { " Their prompts are not all the same." }
            }
        }
        (scroll("Runs compared", &rows))
    }
}
