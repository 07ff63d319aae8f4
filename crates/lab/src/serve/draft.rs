//! Turns the form for a run into an experiment file.

use super::{form::Form, page::usage};
use goldtrace_model::{Finding, Result};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, Value, value};

pub const BACKENDS: &[(&str, &str)] = &[
    ("chat", "Language model"),
    ("naive-bayes", "Naive Bayes"),
    ("logistic", "Logistic regression"),
    ("random", "Random"),
    ("include-all", "Include all"),
];
/// The features that are off, on or both.
pub const SWITCHES: &[(&str, &str)] = &[
    ("context", "Context"),
    ("description", "Description"),
    ("inclusion", "Inclusion criteria"),
    ("exclusion", "Exclusion criteria"),
    ("chain_of_thought", "Chain of thought"),
    ("uncertain", "Uncertain answers"),
    ("confidence", "Confidence score"),
    ("json", "JSON output"),
    ("lenient", "Leniency"),
];
pub const QUESTIONS: &[&str] = &["none", "short", "long", "none, short", "short, long", "none, short, long"];

pub const BUDGET: [&str; 4] = ["concurrency", "requests_per_minute", "tokens_per_minute", "total_tokens"];
/// The fields that are typed in: the file's key, the label and a hint.
const FIELDS: &[(&str, &str, &str)] = &[
    ("name", "Name", "Letters, digits, - and _. Start saves the settings as experiments/NAME.toml."),
    ("url", "Endpoint", "An OpenAI-compatible address, up to /v1."),
    ("model", "Model", "As the endpoint names it."),
    (
        "key_env",
        "Key's variable",
        "A variable that the server was started with --allow-key for, never the key. Empty for none.",
    ),
    ("max_tokens", "Tokens in a reply", "At most. Empty for the default."),
    ("positive_shots", "Positive shots", "Includes shown as examples, such as 0, 2."),
    ("negative_shots", "Negative shots", "Excludes shown as examples."),
    ("repeats", "Repeats", "Times that each record is screened."),
    ("limit", "Limit", "Records from each set. Empty for all."),
    ("seed", "Seed", "Fixes the sample, shots and folds."),
    ("concurrency", "Calls at once", ""),
    ("requests_per_minute", "Requests a minute", "Empty for no limit."),
    ("tokens_per_minute", "Tokens a minute", "Empty for no limit."),
    ("total_tokens", "Tokens in all", "The run stops there. Empty for no limit."),
];

/// The label and the hint of the field for a key.
pub fn field(key: &str) -> (&str, &'static str) {
    FIELDS.iter().find(|it| it.0 == key).map_or((key, ""), |it| (it.1, it.2))
}

/// A finding about the file that a form became, for someone who has seen only the form.
pub fn in_form_words(mut finding: Finding) -> Finding {
    // These are everyday words too.
    let is_telling = |key: &&str| !["name", "model", "limit"].contains(key);
    let keys = Vec::from_iter(FIELDS.iter().map(|it| it.0).filter(is_telling)).join("|");
    let pattern = regex::Regex::new(&format!(r"`?\b(?:\w+\.)?({keys})\b`?")).expect("valid");
    let reworded = |text: &str| {
        pattern.replace_all(text, |found: &regex::Captures<'_>| format!("“{}”", field(&found[1]).0)).into_owned()
    };
    (finding.message, finding.fix) = (reworded(&finding.message), finding.fix.as_deref().map(reworded));
    finding.places.clear();
    finding
}

pub fn whole(name: &str, text: &str) -> Result<Value> {
    let number = text.parse::<i64>().ok().filter(|number| *number >= 0).map(Value::from);
    number.ok_or_else(|| usage(format!("“{}” cannot be {text:?}", field(name).0), "give a whole number, in digits"))
}

/// Copies the numbers that are filled in.
fn numbers(form: &Form, names: &[&str], table: &mut Table) -> Result<()> {
    for name in names.iter().filter(|name| !form.get(name).is_empty()) {
        table[name] = value(whole(name, form.get(name))?);
    }
    Ok(())
}

/// Lowercase is refused, since many keys would otherwise pass for a name.
pub fn is_variable(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

pub fn check_variable(name: &str) -> Result<()> {
    let fix = "put the key in an environment variable before you start the server, and give its name, in capitals";
    if is_variable(name) { Ok(()) } else { Err(usage("the key's variable is not the name of a variable", fix)) }
}

fn backend(form: &Form, kind: &str) -> Result<Table> {
    let mut table = Table::from_iter([("kind", kind)]);
    if kind != "chat" {
        return Ok(table);
    }
    for (name, label) in [("url", "an endpoint"), ("model", "a name")] {
        if form.get(name).is_empty() {
            return Err(usage(format!("the language model needs {label}"), "fill it in, or choose another back end"));
        }
        table[name] = value(form.get(name));
    }
    check_variable(form.get("key_env"))?;
    if !form.get("key_env").is_empty() {
        table["key_env"] = value(form.get("key_env"));
    }
    numbers(form, &["max_tokens"], &mut table)?;
    Ok(table)
}

fn features(form: &Form) -> Result<Table> {
    let mut table = Table::new();
    let mut put = |name: &str, values: Vec<Value>| match &values[..] {
        [] => {}
        [one] => table[name] = value(one.clone()),
        _ => table[name] = value(Array::from_iter(values)),
    };
    let words = |name| form.get(name).split([',', ' ']).filter(|word| !word.is_empty());
    put("questions", words("questions").map(Value::from).collect());
    for (name, _) in SWITCHES {
        let states: &[bool] = match form.get(name) {
            "" => &[],
            "off" => &[false],
            "on" => &[true],
            "both" => &[false, true],
            other => return Err(usage(format!("{name} cannot be {other:?}"), "choose off, on or both")),
        };
        put(name, states.iter().copied().map(Value::from).collect());
    }
    for name in ["positive_shots", "negative_shots"] {
        put(name, words(name).map(|word| whole(name, word)).collect::<Result<_>>()?);
    }
    Ok(table)
}

/// What a protocol does not hold, for each of the chosen sets.
fn about(form: &Form) -> Table {
    let mut texts = Table::new();
    if !form.get("context_text").is_empty() {
        texts["context"] = value(form.get("context_text").replace("\r\n", "\n"));
    }
    if !form.get("long_questions").is_empty() {
        texts["long_questions"] = value(Array::from_iter(form.lines("long_questions")));
    }
    let mut about = Table::from_iter(form.all("set").filter(|_| !texts.is_empty()).map(|set| (set, texts.clone())));
    about.set_implicit(true);
    about
}

pub fn toml(form: &Form) -> Result<String> {
    if form.get("name").is_empty() {
        return Err(usage("the experiment has no name", "fill it in"));
    }
    if let Some((_, label)) = [("set", "set"), ("backend", "back end")].iter().find(|it| form.get(it.0).is_empty()) {
        return Err(usage(format!("no {label} was chosen"), "tick at least one"));
    }
    let mut file = DocumentMut::new();
    file["format"] = value(1);
    file["reviews"] = value(Array::from_iter(form.all("set")));
    numbers(form, &["seed", "repeats", "limit"], &mut file)?;
    let backends: ArrayOfTables = form.all("backend").map(|kind| backend(form, kind)).collect::<Result<_>>()?;
    file["backend"] = Item::ArrayOfTables(backends);
    if form.all("backend").any(|kind| kind == "chat") {
        let mut budget = Table::new();
        numbers(form, &BUDGET, &mut budget)?;
        file["features"] = Item::Table(features(form)?);
        file["budget"] = Item::Table(budget);
        file["about"] = Item::Table(about(form));
    }
    Ok(file.to_string())
}
