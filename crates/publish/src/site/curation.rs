//! Which of a review's reasons a model gave.

use super::words::badge;
use maud::{Markup, html};

const MARK: &str = "model-labelled";

/// The reasons in a config whose opening comment says that it is model-labelled.
pub struct Curation(Vec<String>);

fn reasons(value: &toml::Value, found: &mut Vec<String>) {
    match value {
        toml::Value::Array(items) => items.iter().for_each(|item| reasons(item, found)),
        toml::Value::Table(table) => {
            found.extend(
                table.get("reason").and_then(toml::Value::as_str).map(|it| it.trim_end_matches('.').to_owned()),
            );
            table.values().for_each(|inner| reasons(inner, found));
        }
        _ => {}
    }
}

impl Curation {
    pub fn of(config: &str) -> Self {
        let mut found = Vec::new();
        if config.lines().take_while(|line| line.starts_with('#')).any(|line| line.contains(MARK))
            && let Ok(table) = config.parse::<toml::Table>()
        {
            reasons(&table.into(), &mut found);
        }
        Self(found)
    }

    /// Whether the text gives one of those reasons, and does not itself say whose it is.
    pub fn is_unmarked(&self, text: &str) -> bool {
        self.0.iter().any(|reason| text.contains(reason)) && !text.to_lowercase().contains(MARK)
    }

    /// A text that may give a reason, as a sentence.
    pub fn show(&self, text: &str) -> Markup {
        html! { (goldtrace_page::parts::sentence(text)) @if self.is_unmarked(text) { " " (badge(MARK)) } }
    }
}

#[test]
fn only_the_reasons_of_a_model_labelled_config_are_marked() {
    let rules = "[[exclude]]\nreason = 'It is not randomised.'\n";
    let by_model = Curation::of(&format!("# These decisions are model-labelled.\n{rules}"));
    assert!(by_model.is_unmarked("in doubt: It is not randomised"));
    assert!(
        !by_model.is_unmarked("its SD is negative") && !by_model.is_unmarked("It is not randomised. Model-labelled.")
    );
    assert!(!Curation::of(rules).is_unmarked("It is not randomised."));
}
