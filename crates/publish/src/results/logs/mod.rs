//! Replies, from Inspect's logs, Harbor's jobs and plain files of answers.

mod harbor;
mod inspect;

use goldtrace_grade::instance::scores;
use goldtrace_model::{Code, Finding, Result, Task};
use goldtrace_sources::store;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::path::{Path, PathBuf};

pub struct Log {
    path: PathBuf,
    format: Format,
    pub system: String,
    pub model: String,
    pub effort: Option<String>,
    /// `None` for a plain file.
    pub origin: Option<Origin>,
}

enum Format {
    Plain,
    Inspect,
    Harbor(Box<harbor::Trial>),
}

/// What was run.
#[derive(Deserialize)]
pub struct Origin {
    /// The export or workspace.
    pub source: PathBuf,
    pub release: Option<String>,
    agent: bool,
}

pub struct Reply {
    pub id: String,
    /// Tells it from every other run of its instance.
    pub attempt: Option<String>,
    pub answer: Answer,
    pub tokens: Option<Tokens>,
}

pub enum Answer {
    Text(String),
    /// The harness got none.
    Missing,
    /// For a task that asks for all of a review at once, graded against that task's gold.
    OfReview {
        task: Task,
        review: String,
        score: Option<f64>,
    },
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tokens {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

impl Tokens {
    pub fn plus(self, other: Self) -> Self {
        let (input, output) = (self.input.saturating_add(other.input), self.output.saturating_add(other.output));
        Self { input, cached: self.cached.saturating_add(other.cached), output }
    }
}

fn unreadable(path: &Path, why: &dyn std::fmt::Display) -> Finding {
    Finding::error(Code::BadInput, format!("this is no log of goldtrace's tasks: {why}"))
        .in_file(path.display().to_string(), None)
        .fix("name a log of `inspect eval goldtrace/TASK`, a job of Harbor, or a .jsonl of `id` and `answer`")
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

fn parse<T: DeserializeOwned>(path: &Path, bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(|error| unreadable(path, &error))
}

/// A model's settings make it another system.
fn system(model: &str, effort: Option<&str>, agent: Option<&str>) -> String {
    let traits = effort.map(|effort| format!("{effort} effort")).into_iter().chain(agent.map(str::to_owned));
    [model.to_owned()].into_iter().chain(traits).collect::<Vec<_>>().join(", ")
}

impl Log {
    /// Each is a file or a folder, perhaps with the name of its system.
    pub fn find_all(given: &[(Option<&str>, PathBuf)]) -> Result<Vec<Self>> {
        let (mut logs, mut unnamed) = (Vec::new(), Vec::new());
        for (name, path) in given {
            for log in Self::find(*name, path)? {
                unnamed.extend((name.is_none() && matches!(log.format, Format::Plain)).then_some(logs.len()));
                logs.push(log);
            }
        }
        // Files of one name in different folders are different systems, and must not pass for one's repeats.
        let folder = |log: &Self| log.path.canonicalize().ok().and_then(|path| Some(path.parent()?.to_owned()));
        let places =
            Vec::from_iter(unnamed.iter().map(|&at| (logs[at].system.clone(), folder(&logs[at]).unwrap_or_default())));
        for (&at, (stem, folder)) in unnamed.iter().zip(&places) {
            let rivals = || places.iter().filter(|(other, elsewhere)| other == stem && elsewhere != folder);
            if rivals().next().is_some() {
                let shared =
                    rivals().map(|(_, other)| other.iter().zip(folder).take_while(|(a, b)| a == b).count()).min();
                let own = PathBuf::from_iter(folder.iter().skip(shared.unwrap_or(0)));
                let is_task = stem.parse::<goldtrace_grade::Subject>().is_ok() && own != Path::new("");
                let name = if is_task { own } else { own.join(stem) }.display().to_string();
                (logs[at].system, logs[at].model) = (name.clone(), name);
            }
        }
        Ok(logs)
    }

    /// A file, or the logs, trials and answer files in a folder. `name` replaces their systems' own.
    fn find(name: Option<&str>, path: &Path) -> Result<Vec<Self>> {
        let mut logs = Vec::new();
        let mut entries = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry.map_err(|error| Finding::io("read", path, &error.into()))?;
            let file = entry.path();
            // Inspect also keeps lists of its logs in JSON, whose names do not start with a time.
            let is_dated = entry.file_name().as_encoded_bytes()[0].is_ascii_digit() || entry.depth() == 0;
            if entry.file_type().is_dir() {
                // All else in a trial is the agent's.
                logs.extend(harbor::open(file)?.inspect(|_| entries.skip_current_dir()));
            } else if has_ending(file, "eval") || has_ending(file, "json") && is_dated {
                logs.push(inspect::open(file)?);
            } else if has_ending(file, "jsonl") || entry.depth() == 0 {
                let system = name
                    .map_or_else(|| file.file_stem().unwrap_or_default().to_string_lossy().into_owned(), str::to_owned);
                logs.push(Self {
                    path: file.into(),
                    format: Format::Plain,
                    model: system.clone(),
                    system,
                    effort: None,
                    origin: None,
                });
            }
        }
        logs.iter_mut().for_each(|log| log.system = name.unwrap_or(&log.system).to_owned());
        Ok(logs)
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// Whether its task asks for all of a review at once, and so needs no instance.
    pub fn is_by_review(&self) -> bool {
        matches!(&self.format, Format::Harbor(trial) if trial.instance().is_none())
    }

    /// `calls` is the folder of the tools' logs.
    pub fn replies(&self, calls: &Path, each: &mut dyn FnMut(Reply) -> Result<()>) -> Result<()> {
        match &self.format {
            Format::Plain => scores::replies(&self.name(), &store::read(&self.path)?, &mut |_, id, text| {
                each(Reply { id, attempt: None, answer: Answer::Text(text), tokens: None })
            }),
            Format::Inspect => inspect::replies(&self.path, each),
            Format::Harbor(trial) => each(trial.reply(&self.path, calls)?),
        }
    }
}
