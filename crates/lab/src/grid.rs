//! Expands an experiment's lists into its arms.

use super::{Arm, Backend, Chat, many::Many, spec::Source, types::setting_text};
use goldtrace_model::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

const MAX_ARMS: usize = 1024;
const MAX_SHOTS: u64 = 100;
pub const KEY_FIX: &str = "put the key in an environment variable, and name the variable with `key_env`";

type Features = BTreeMap<String, Value>;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Chat,
    NaiveBayes,
    Logistic,
    Random,
    IncludeAll,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BackendTable {
    kind: Many<Kind>,
    url: Option<String>,
    model: Option<Many<String>>,
    key_env: Option<String>,
    temperature: Option<Many<f64>>,
    max_tokens: Option<u32>,
    reasoning_effort: Option<Many<String>>,
    folds: Option<Many<u32>>,
}

impl BackendTable {
    /// `at` is the table's dotted key.
    fn expand(&self, source: &Source<'_>, at: &str, backends: &mut Vec<Backend>) -> Result<()> {
        let key = |name: &str| format!("{at}.{name}");
        let kinds = listed(source, &key("kind"), Some(&self.kind), Kind::Chat)?;
        let (chat, folded) = ([Kind::Chat], [Kind::NaiveBayes, Kind::Logistic]);
        for (name, given, needs) in [
            ("url", self.url.is_some(), &chat[..]),
            ("model", self.model.is_some(), &chat),
            ("key_env", self.key_env.is_some(), &chat),
            ("temperature", self.temperature.is_some(), &chat),
            ("max_tokens", self.max_tokens.is_some(), &chat),
            ("reasoning_effort", self.reasoning_effort.is_some(), &chat),
            ("folds", self.folds.is_some(), &folded),
        ] {
            if given && !kinds.iter().any(|kind| needs.contains(kind)) {
                let message = format!("{name} means nothing to this kind of back end");
                return Err(source.refuse(&key(name), message).fix("remove that line, or change `kind`"));
            }
        }
        let folds = listed(source, &key("folds"), self.folds.as_ref(), 5)?;
        folds.iter().try_for_each(|&count| source.within(&key("folds"), Some(count), 2, 100).map(drop))?;
        for kind in kinds {
            match kind {
                Kind::Chat => self.chats(source, at, backends)?,
                Kind::NaiveBayes => backends.extend(folds.iter().map(|&folds| Backend::NaiveBayes { folds })),
                Kind::Logistic => backends.extend(folds.iter().map(|&folds| Backend::Logistic { folds })),
                Kind::Random => backends.push(Backend::Random),
                Kind::IncludeAll => backends.push(Backend::IncludeAll),
            }
        }
        Ok(())
    }

    fn chats(&self, source: &Source<'_>, at: &str, backends: &mut Vec<Backend>) -> Result<()> {
        let key = |name: &str| format!("{at}.{name}");
        let url = endpoint(source, &key("url"), self.url.as_deref().unwrap_or_default())?;
        let plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
        // Some keys would pass for names, but they are long and mix cases.
        let key_like = |name: &str| name.len() > 30 && name != name.to_uppercase() && name != name.to_lowercase();
        if self.key_env.as_deref().is_some_and(|name| name.is_empty() || !name.chars().all(plain) || key_like(name)) {
            let message = "key_env must be the name of an environment variable, such as OPENAI_API_KEY";
            return Err(source.refuse(&key("key_env"), message).fix(KEY_FIX));
        }
        // Hidden reasoning counts towards the limit.
        let usual = if self.reasoning_effort.is_some() { 16_384 } else { 512 };
        let max_tokens = source.within(&key("max_tokens"), self.max_tokens, 1, 1_000_000)?.unwrap_or(usual);
        let efforts = listed(source, &key("reasoning_effort"), self.reasoning_effort.as_ref(), String::new())?;
        let temperatures = listed(source, &key("temperature"), self.temperature.as_ref(), 0.0)?;
        for model in listed(source, &key("model"), self.model.as_ref(), String::new())? {
            if model.trim().is_empty() {
                let fix = "add `model = \"…\"`, as the server names it";
                return Err(source.refuse(&key("model"), "a chat back end needs a model").fix(fix));
            }
            for &temperature in &temperatures {
                source.within(&key("temperature"), Some(temperature), 0.0, 10.0)?;
                backends.extend(efforts.iter().map(|effort| {
                    Backend::Chat(Chat {
                        url: url.clone(),
                        model: model.clone(),
                        key_env: self.key_env.clone(),
                        temperature,
                        temperature_stated: self.temperature.is_some(),
                        max_tokens,
                        reasoning_effort: Some(effort.clone()).filter(|effort| !effort.is_empty()),
                    })
                }));
                cap(source, at, backends.len())?;
            }
        }
        Ok(())
    }
}

/// No message quotes the address, since it may hold a key.
fn endpoint(source: &Source<'_>, key: &str, given: &str) -> Result<String> {
    let url = url::Url::parse(given).ok().filter(|url| ["http", "https"].contains(&url.scheme())).ok_or_else(|| {
        source
            .refuse(key, "a chat back end needs a url that starts with http:// or https://")
            .fix("write it like `url = \"http://127.0.0.1:8080/v1\"`")
    })?;
    let secret = |name: &str| ["key", "token", "secret", "pass", "auth", "sig"].iter().any(|it| name.contains(it));
    if !url.username().is_empty()
        || url.password().is_some()
        || url.query_pairs().any(|it| secret(&it.0.to_lowercase()))
    {
        return Err(source.refuse(key, "the url holds credentials").fix(KEY_FIX));
    }
    Ok(given.trim().trim_end_matches('/').to_owned())
}

fn cap(source: &Source<'_>, key: &str, arms: usize) -> Result<()> {
    if arms <= MAX_ARMS {
        return Ok(());
    }
    Err(source
        .refuse(key, format!("the grid has more than the limit of {MAX_ARMS} arms"))
        .fix("vary fewer settings at once, in several experiments"))
}

fn listed<T: Clone + PartialEq>(source: &Source<'_>, key: &str, given: Option<&Many<T>>, default: T) -> Result<Vec<T>> {
    let Some(Many(values)) = given else { return Ok(vec![default]) };
    let name = key.rsplit('.').next().unwrap_or(key);
    cap(source, key, values.len())?;
    if values.is_empty() {
        return Err(source.refuse(key, format!("{name} is an empty list, which leaves no arm")));
    }
    if (1..values.len()).any(|index| values[..index].contains(&values[index])) {
        return Err(source.refuse(key, format!("{name} lists a value twice")));
    }
    Ok(values.clone())
}

fn defaults() -> Features {
    let on = ["context", "description", "inclusion", "exclusion"].map(|name| (name, json!(true)));
    let off = ["chain_of_thought", "uncertain", "confidence", "json", "lenient"].map(|name| (name, json!(false)));
    let rest = [("questions", json!("short")), ("positive_shots", json!(0)), ("negative_shots", json!(0))];
    on.into_iter().chain(off).chain(rest).map(|(name, value)| (name.to_owned(), value)).collect()
}

/// Every combination. `used` has the features that the templates name.
fn combinations(source: &Source<'_>, given: Features, used: &BTreeSet<String>) -> Result<Vec<Features>> {
    let defaults = defaults();
    let mut all = vec![defaults.clone()];
    for (name, value) in given {
        let key = format!("features.{name}");
        if !defaults.contains_key(&name) && !used.contains(&name) {
            return Err(source
                .refuse(&key, format!("unknown feature `{name}`: no template uses features.{name}"))
                .suggest(&name, defaults.keys().chain(used).map(String::as_str)));
        } else if ["kind", "model", "temperature", "folds", "max_tokens", "reasoning_effort", "endpoint"]
            .contains(&name.as_str())
        {
            return Err(source.refuse(&key, format!("{name} is a back end's setting")).fix("rename the feature"));
        }
        let values = Many(value.as_array().cloned().unwrap_or_else(|| vec![value]));
        let values = listed(source, &key, Some(&values), Value::Null)?;
        for value in &values {
            let (fits, wanted) = match defaults.get(&name) {
                Some(Value::Bool(_)) => (value.is_boolean(), "true or false".to_owned()),
                Some(Value::Number(_)) => {
                    (value.as_u64().is_some_and(|n| n <= MAX_SHOTS), format!("a whole number from 0 to {MAX_SHOTS}"))
                }
                Some(_) => (
                    matches!(value.as_str(), Some("short" | "long" | "none")),
                    r#""short", "long" or "none""#.to_owned(),
                ),
                None => (!value.is_object() && !value.is_null(), "text, a number, true or false".to_owned()),
            };
            if !fits {
                return Err(source.refuse(&key, format!("{name} is {value}, and must be {wanted}")));
            }
        }
        cap(source, &key, all.len() * values.len())?;
        let with = |features: &Features, value: &Value| {
            features.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
        };
        all = all.iter().flat_map(|features| values.iter().map(|value| with(features, value))).collect();
    }
    Ok(all)
}

/// All that tells an arm from others. An address stands as its number, so that a server can move.
fn settings(backend: &Backend, features: &Features, endpoints: &[(&str, &str)]) -> BTreeMap<String, String> {
    let mut all: Features = json!(backend).as_object().cloned().unwrap_or_default().into_iter().collect();
    all.retain(|name, _| name != "url" && name != "key_env");
    if let Backend::Chat(chat) = backend {
        let mut same_model = endpoints.iter().filter(|(model, _)| *model == chat.model);
        all.insert("endpoint".to_owned(), json!(same_model.position(|(_, url)| *url == chat.url).unwrap_or(0) + 1));
    }
    all.iter().chain(features).map(|(name, value)| (name.clone(), setting_text(value))).collect()
}

pub fn arms(
    source: &Source<'_>,
    tables: &[BackendTable],
    given: Features,
    used: &BTreeSet<String>,
) -> Result<Vec<Arm>> {
    let mut backends = Vec::new();
    for (index, table) in tables.iter().enumerate() {
        let at = if tables.len() > 1 { format!("backend.{index}") } else { "backend".to_owned() };
        table.expand(source, &at, &mut backends)?;
        cap(source, &at, backends.len())?;
    }
    if backends.is_empty() {
        return Err(source.refuse("backend", "there is no back end"));
    }
    let (combinations, none) = (combinations(source, given, used)?, [Features::new()]);
    let (mut points, mut endpoints) = (Vec::new(), Vec::new());
    for backend in &backends {
        let mut features = &none[..];
        if let Backend::Chat(chat) = backend {
            features = &combinations;
            let endpoint = (chat.model.as_str(), chat.url.as_str());
            endpoints.extend(Some(endpoint).filter(|it| !endpoints.contains(it)));
        }
        points.extend(features.iter().map(|features| (backend, features, settings(backend, features, &endpoints))));
        cap(source, "features", points.len())?;
    }
    let mut values: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (name, value) in points.iter().flat_map(|point| &point.2) {
        values.entry(name).or_default().insert(value);
    }
    let mut arms: Vec<Arm> = Vec::new();
    for (backend, features, settings) in &points {
        let mut varied = settings.clone();
        varied.retain(|name, _| values[name.as_str()].len() > 1);
        let head = settings.get("model").unwrap_or(&settings["kind"]).clone();
        let rest = varied.iter().filter(|(name, _)| *name != "kind" && *name != "model");
        let name = rest.fold(head, |name, (setting, value)| format!("{name},{setting}={value}"));
        if arms.iter().any(|arm| arm.name == name) {
            return Err(source.refuse("backend", format!("the arm {name} is there twice")).fix("remove one of them"));
        }
        arms.push(Arm { name, backend: (*backend).clone(), features: (*features).clone(), varied });
    }
    Ok(arms)
}
