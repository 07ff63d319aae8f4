//! The parts of Inspect's log that are used, in either of its formats.

use super::{Answer, Format, Log, Origin, Reply, Tokens, has_ending, parse, system, unreadable};
use goldtrace_model::{Finding, Result};
use goldtrace_sources::store;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use zip::ZipArchive;

/// Of one file inside an `.eval`.
const MOST_BYTES: u64 = 256 << 20;

#[derive(Deserialize)]
struct Header {
    eval: Eval,
}

#[derive(Deserialize)]
struct Eval {
    model: String,
    metadata: Option<Metadata>,
    #[serde(default)]
    model_generate_config: Settings,
}

#[derive(Deserialize)]
struct Metadata {
    goldtrace: Option<Origin>,
}

#[derive(Default, Deserialize)]
struct Settings {
    reasoning_effort: Option<String>,
    reasoning_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct Samples {
    samples: Option<Vec<Sample>>,
}

#[derive(Deserialize)]
struct Sample {
    id: String,
    uuid: Option<String>,
    error: Option<IgnoredAny>,
    output: Output,
    #[serde(default)]
    store: Store,
    #[serde(default)]
    model_usage: BTreeMap<String, Usage>,
}

#[derive(Default, Deserialize)]
struct Store {
    /// A whole review's files, as they were graded.
    #[serde(rename = "goldtrace:submission")]
    submission: Option<String>,
}

#[derive(Deserialize)]
struct Output {
    completion: String,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: u64,
    output_tokens: u64,
    input_tokens_cache_read: Option<u64>,
    input_tokens_cache_write: Option<u64>,
}

impl From<Sample> for Reply {
    fn from(sample: Sample) -> Self {
        let tokens = sample.model_usage.values().map(|it| Tokens {
            input: it.input_tokens.saturating_add(it.input_tokens_cache_write.unwrap_or(0)),
            cached: it.input_tokens_cache_read.unwrap_or(0),
            output: it.output_tokens,
        });
        // A call that failed has used none. One that was answered without a count has an unknown cost.
        let tokens = tokens.reduce(Tokens::plus).or(sample.error.map(|_| Tokens::default()));
        Self {
            id: sample.id,
            attempt: sample.uuid,
            answer: match sample.error {
                Some(_) => Answer::Missing,
                None => Answer::Text(sample.store.submission.unwrap_or(sample.output.completion)),
            },
            tokens,
        }
    }
}

struct Archive<'a>(&'a Path, ZipArchive<BufReader<File>>);

impl<'a> Archive<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| Finding::io("read", path, &error))?;
        Ok(Self(path, ZipArchive::new(BufReader::new(file)).map_err(|error| unreadable(path, &error))?))
    }

    /// `None` if the entry's name does not start so.
    fn entry<T: DeserializeOwned>(&mut self, at: usize, start: &str) -> Result<Option<T>> {
        let (path, mut bytes) = (self.0, Vec::new());
        let entry = self.1.by_index(at).map_err(|error| unreadable(path, &error))?;
        if !entry.name_raw().starts_with(start.as_bytes()) || entry.is_dir() {
            return Ok(None);
        } else if entry.size() > MOST_BYTES {
            return Err(unreadable(path, &"a sample is larger than the limit of 256 MiB"));
        }
        entry.take(MOST_BYTES).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
        parse(path, &bytes).map(Some)
    }
}

pub fn open(path: &Path) -> Result<Log> {
    let headless = || unreadable(path, &"it has no header");
    let Header { eval } = if has_ending(path, "eval") {
        let mut archive = Archive::open(path)?;
        // A run that was stopped has only the second.
        let at = ["header.json", "_journal/start.json"].iter().find_map(|name| archive.1.index_for_name(name));
        archive.entry(at.ok_or_else(headless)?, "")?.ok_or_else(headless)?
    } else {
        parse(path, &store::read(path)?)?
    };
    let Eval { model, metadata, model_generate_config: Settings { reasoning_effort: effort, reasoning_tokens } } = eval;
    let origin = metadata.and_then(|it| it.goldtrace).ok_or_else(|| unreadable(path, &"it is of another task"))?;
    let thinking = reasoning_tokens.map(|tokens| format!(", {tokens} reasoning tokens")).unwrap_or_default();
    let system = system(&format!("{model}{thinking}"), effort.as_deref(), origin.agent.then_some("as an agent"));
    Ok(Log { path: path.to_owned(), format: Format::Inspect, system, model, effort, origin: Some(origin) })
}

pub fn replies(path: &Path, each: &mut dyn FnMut(Reply) -> Result<()>) -> Result<()> {
    if has_ending(path, "json") {
        let Samples { samples } = parse(path, &store::read(path)?)?;
        return samples.into_iter().flatten().try_for_each(|sample| each(sample.into()));
    }
    let mut archive = Archive::open(path)?;
    // In the order of their names, an instance's epochs line up with every other's.
    let mut order: Vec<(Vec<u8>, usize)> = Vec::new();
    for at in 0..archive.1.len() {
        order.push((archive.1.by_index_raw(at).map_err(|error| unreadable(path, &error))?.name_raw().to_vec(), at));
    }
    order.sort();
    for (_, at) in order {
        archive.entry::<Sample>(at, "samples/")?.map(|sample| each(sample.into())).transpose()?;
    }
    Ok(())
}
