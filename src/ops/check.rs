//! `check` and `status`, which write nothing outside `.goldtrace/`.

use super::rebuild;
use goldtrace_gold::pipeline::{
    Graph,
    cache::{Mode, StageRun},
};
use goldtrace_gold::shared_trials::{self, Agreement};
use goldtrace_gold::{Context, folder::Gold};
use goldtrace_model::{Code, Finding, Outcome, Result, Tally, Task};
use goldtrace_sources::workspace::config_path;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct ReviewSummary {
    pub review: String,
    pub tasks: BTreeMap<Task, Tally>,
    pub stages: Vec<StageRun>,
    #[serde(skip)]
    pub has_protocol: bool,
}

impl ReviewSummary {
    pub(super) fn of(graph: &Graph<'_>) -> Result<Self> {
        Ok(Self {
            review: graph.facts.review.name.clone(),
            tasks: graph.tallies()?,
            stages: graph.stages.clone(),
            has_protocol: graph.facts.protocol()?.is_some(),
        })
    }
}

#[derive(Serialize)]
pub struct Reviews {
    pub reviews: Vec<ReviewSummary>,
    /// From `check`, of the built gold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared_trials: Option<Agreement>,
}

fn listed(Outcome { result, findings }: Outcome<Vec<ReviewSummary>>) -> Outcome<Reviews> {
    Outcome { result: Reviews { reviews: result, shared_trials: None }, findings }
}

/// For a graph of all tasks. A review with a search gets its task from the replay.
pub(super) fn lacks_a_task(graph: &Graph<'_>) -> Result<Option<Finding>> {
    let review = graph.facts.review;
    Ok((graph.tallies()?.is_empty() && review.config.search.is_none()).then(|| {
        Finding::warning(Code::BadConfig, "the config declares no task, so it gives no gold")
            .in_file(config_path(&review.name), None)
            .fix("say which columns hold the results under [extraction], or the ratings under [rob]")
    }))
}

/// Every finding of the reviews named, or of all.
pub fn check(context: &Context<'_>, reviews: &[String]) -> Result<Outcome<Reviews>> {
    let work = |graph: &Graph<'_>| {
        let findings = graph.findings()?.into_iter().chain(lacks_a_task(graph)?).collect();
        Ok(Outcome { result: ReviewSummary::of(graph)?, findings })
    };
    let names = context.workspace.reviews(reviews)?;
    let mut checked = listed(context.with_reviews(&names, Task::ALL, Mode::Run, work));
    checked.findings.extend(goldtrace_gold::private::refuse_tracked(context.workspace).err());
    // Gold that is not built yet, or is damaged, is for `rebuild` to mend.
    let compared = Gold::new(context.workspace).released().and_then(|gold| shared_trials::compare(&gold, &names));
    if let Some(Outcome { result, findings }) = compared.ok().filter(|it| it.result.arms > 0) {
        checked.result.shared_trials = Some(result);
        checked.findings.extend(findings);
    }
    Ok(checked)
}

/// Which stages would run, and why. It runs none.
pub fn status(context: &Context<'_>, reviews: &[String]) -> Result<Outcome<Reviews>> {
    Gold::new(context.workspace).refuse_newer()?;
    let work = |graph: &Graph<'_>| {
        let mut summary = ReviewSummary {
            review: graph.facts.review.name.clone(),
            tasks: BTreeMap::new(),
            stages: graph.stages.clone(),
            has_protocol: false,
        };
        let mut why = Some("if the output of the gates changes".to_owned());
        if graph.stages.iter().all(|stage| !stage.runs) {
            summary.tasks = graph.tallies()?;
            let stale = rebuild::stale_files(context, graph)?;
            why = (!stale.is_empty()).then(|| format!("{} would be written", stale.join(", ")));
            if goldtrace_model::failed(&graph.findings()?) {
                why = Some("a gate fails: run `goldtrace check`".to_owned());
            }
        }
        summary.stages.push(StageRun {
            stage: "gold",
            runs: why.is_some(),
            why: why.unwrap_or_else(|| "up to date".to_owned()),
        });
        Ok(summary.into())
    };
    Ok(listed(context.with_reviews(&context.workspace.reviews(reviews)?, Task::ALL, Mode::Plan, work)))
}
