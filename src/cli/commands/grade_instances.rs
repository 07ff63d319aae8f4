//! `grade instances`.

use crate::cli::{output::Show, session::Session, text};
use crate::ops::benchmark::Selection;
use crate::ops::benchmark::{against::Against, grade};
use goldtrace_grade::instance::scores::Scores;
use goldtrace_model::Result;
use goldtrace_publish::results::logs::Origin;
use goldtrace_sources::workspace::Workspace;
use std::fmt::Write;
use std::path::{Path, PathBuf};

/// How many unreadable replies the text explains.
const SHOWN: usize = 5;
/// How many of a task's metrics it shows.
const METRICS: usize = 3;

#[derive(clap::Args)]
#[group(id = "keys")]
pub struct Keys {
    /// Instances: score against this folder of `export jsonl`. Needs no workspace
    #[arg(long, value_name = "DIR", conflicts_with = "release")]
    from: Option<PathBuf>,
    /// Instances: score against this release
    #[arg(long, value_name = "VERSION")]
    release: Option<String>,
}

impl Keys {
    pub fn is_given(&self) -> bool {
        self.from.is_some() || self.release.is_some()
    }

    /// The options come first, then what a log says that it ran, if that is here, and then the current folder.
    pub fn with<T>(
        &self,
        session: &Session<'_>,
        reviews: &[String],
        origin: Option<&Origin>,
        work: impl FnOnce(&Against<'_>) -> Result<T>,
    ) -> Result<T> {
        let ran = origin.map(|it| &it.source).filter(|source| !self.is_given() && source.is_dir());
        let folder = ran.unwrap_or(&session.folder);
        let export = (self.release.is_none() && folder.join("export.json").is_file()).then(|| folder.clone());
        if let Some(export) = self.from.as_ref().map(|folder| session.resolve(folder)).or(export) {
            return work(&Against::Export(&export, reviews));
        }
        let workspace = ran.map_or_else(|| session.workspace(), |source| Workspace::find(source, false))?;
        let release = self.release.as_deref().or(origin.and_then(|it| it.release.as_deref()));
        let selection = Selection { reviews, release, include_private: true, ..Selection::default() };
        work(&Against::Workspace(&session.local_context(&workspace)?, selection))
    }
}

pub fn run(
    keys: &Keys,
    answers: &Path,
    reviews: &[String],
    receipt: Option<&Path>,
    session: &Session<'_>,
) -> Result<u8> {
    let (answers, receipt) = (session.resolve(answers), receipt.map(|path| session.resolve(path)));
    let outcome = keys.with(session, reviews, None, |against| grade::grade(against, &answers, receipt.as_deref()))?;
    Ok(session.output.finish(outcome, Show::All, words))
}

fn words(scores: &Scores) -> String {
    let rows = scores.tasks.iter().map(|(task, it)| {
        let metrics =
            it.metrics.iter().filter_map(|(name, value)| Some(format!("{name} {:.3}", (*value)?))).take(METRICS);
        let counts = [it.instances, it.unanswered, it.unreadable].map(|count| count.to_string());
        [
            vec![task.to_string(), format!("{:.3}", it.score)],
            counts.to_vec(),
            vec![metrics.collect::<Vec<_>>().join(", ")],
        ]
        .concat()
    });
    let header = ["task", "mean reward", "answered", "unanswered", "unreadable", "metrics"].map(str::to_owned).to_vec();
    let mut out = text::table(&[header].into_iter().chain(rows).collect::<Vec<_>>(), 6);
    scores.unreadable.iter().take(SHOWN).for_each(|(id, why)| _ = writeln!(out, "{id} is unreadable: {why}"));
    for (task, it) in scores.tasks.iter().filter(|(_, it)| it.unanswered > 0) {
        let _ = writeln!(
            out,
            "With its unanswered instances as wrong, {task} scores {:.3}. Compare systems by that.",
            it.score_of_all
        );
    }
    let partial = if scores.partial { ", in part: some of its abstracts have been revised" } else { "" };
    out.extend(scores.release.as_ref().map(|release| format!("Release {release}{partial}.\n")));
    out
}
