//! Systems compared: their replies are graded again, whatever a log says they scored.

pub mod cases;
pub mod logs;
pub mod page;
mod plots;
mod standing;

pub use standing::{Difference, Standing};

use cases::{Filed, Papers, Shelf};
use goldtrace_gold::shared_trials::Agreement;
use goldtrace_grade::Subject;
use goldtrace_grade::instance::{Grader, Instance, failure::Failure, floor, scores::Keys, whole::Submission};
use goldtrace_model::{Abstract, Code, Finding, Result};
use logs::{Answer, Log, Reply, Tokens};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

/// The user's file of prices.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prices {
    #[serde(rename = "format")]
    _format: u32,
    /// By the model's name in the logs.
    pub prices: BTreeMap<String, Price>,
}

/// For a million tokens.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    input: f64,
    output: f64,
    /// Of input that is read from a cache. That of other input, if it is not given.
    cached: Option<f64>,
}

impl Price {
    fn of(&self, Tokens { input, cached, output }: Tokens) -> f64 {
        (input as f64 * self.input + cached as f64 * self.cached.unwrap_or(self.input) + output as f64 * self.output)
            / 1e6
    }
}

#[derive(Serialize)]
pub struct Results {
    pub release: Option<String>,
    pub partial: bool,
    pub systems: BTreeMap<String, BTreeMap<Subject, Standing>>,
    /// What a rule that reads no document scores, on the instances that some system answered.
    pub floors: BTreeMap<Subject, f64>,
    /// How often two teams of reviewers extracted the same numbers for an arm, where that is known.
    pub human_agreement: Option<Agreement>,
    /// The facts that most models, and at least two, answered alike against gold.
    pub disputed: BTreeSet<(goldtrace_model::Task, String)>,
    #[serde(skip)]
    pub cases: Vec<Filed>,
}

impl Results {
    /// A task's systems, the best first.
    pub fn ranked(&self, task: Subject) -> Vec<(&String, &Standing)> {
        let mut own: Vec<_> = self.systems.iter().filter_map(|(name, it)| Some((name, it.get(&task)?))).collect();
        own.sort_by(|a, b| b.1.score.unwrap_or(f64::MIN).total_cmp(&a.1.score.unwrap_or(f64::MIN)));
        own
    }
}

/// Whether a task's systems, the best first, all answered the same instances.
pub fn are_alike(ranked: &[(&String, &Standing)]) -> bool {
    let Some(((best, top), others)) = ranked.split_first() else { return true };
    let shared = |it: &Standing| it.differences.get(*best).map_or(0, |it| it.instances);
    others.iter().all(|(_, it)| it.instances == top.instances && shared(it) == top.instances)
}

pub fn figure(value: Option<f64>, interval: Option<[f64; 2]>) -> String {
    let interval = interval.map(|[low, high]| format!(" ({low:.3} to {high:.3})")).unwrap_or_default();
    value.map_or_else(|| "-".to_owned(), |value| format!("{value:.3}{interval}"))
}

/// What one system did on one task.
#[derive(Default)]
struct Attempts {
    model: String,
    effort: Option<String>,
    /// By review and instance, one for each repeat.
    rewards: BTreeMap<(String, String), Vec<f64>>,
    harness_errors: usize,
    failures: BTreeMap<Failure, usize>,
    unlogged: usize,
    tokens: Option<Tokens>,
    cost: f64,
    /// Whether some reply has no count of tokens, or no price.
    is_unpriced: bool,
}

impl Attempts {
    fn charge(&mut self, log: &Log, price: Option<&Price>, tokens: Option<Tokens>) {
        self.model.clone_from(&log.model);
        self.effort.clone_from(&log.effort);
        self.tokens = [self.tokens, tokens].into_iter().flatten().reduce(Tokens::plus);
        match price.zip(tokens) {
            Some((price, tokens)) => self.cost += price.of(tokens),
            None => self.is_unpriced = true,
        }
    }
}

pub struct Options<'a> {
    pub prices: &'a Prices,
    pub shelf: &'a dyn Shelf,
    /// The folder of the tools' logs, for Harbor's whole reviews.
    pub calls: &'a Path,
    /// The reviews that a public form leaves out.
    pub hidden: &'a BTreeSet<String>,
    /// Whether cases are given the words of papers, records and replies.
    pub with_words: bool,
}

fn refuse_mixtures(keys: &Keys, logs: &[Log]) -> Result<()> {
    let name =
        |release: &Option<String>| release.as_ref().map_or("no release".to_owned(), |it| format!("release {it}"));
    for log in logs {
        let Some(origin) = log.origin.as_ref().filter(|origin| origin.release != keys.release) else { continue };
        let (own, wanted) = (name(&origin.release), name(&keys.release));
        return Err(Finding::error(
            Code::Usage,
            format!("the log is of {own}, and the answers to grade against are of {wanted}"),
        )
        .in_file(log.name(), None)
        .fix("compare the logs of one release at a time"));
    }
    match logs.iter().find(|log| log.is_by_review()).filter(|_| !logs.iter().all(Log::is_by_review)) {
        Some(log) => Err(Finding::error(
            Code::Usage,
            "this task asks for all of a review at once, and other logs are of instances",
        )
        .in_file(log.name(), None)
        .fix("compare the two kinds apart, since their scores are on other scales")),
        None => Ok(()),
    }
}

pub fn compare(keys: Keys, logs: &[Log], options: &Options<'_>) -> Result<Results> {
    refuse_mixtures(&keys, logs)?;
    let graders: HashMap<String, Grader> =
        keys.instances.into_iter().map(|it| (it.id.clone(), Grader::new(it))).collect();
    let (mut tasks, mut seen) = (BTreeMap::<Subject, BTreeMap<&String, Attempts>>::new(), HashSet::new());
    let (mut cases, mut papers) = (Vec::new(), Papers::new(options.shelf, options.with_words));
    let mut models: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for log in logs {
        log.replies(options.calls, &mut |Reply { id, attempt, answer, tokens }| {
            // A log that retries another repeats its finished samples.
            if attempt.is_some_and(|attempt| !seen.insert((&log.system, attempt))) {
                return Ok(());
            }
            let grader = || {
                let unknown =
                    || Finding::error(Code::BadInput, format!("{id:?} is no instance here")).in_file(log.name(), None);
                graders
                    .get(&id)
                    .ok_or_else(|| unknown().fix("name its release with --release, or its export with --from"))
            };
            let (task, review) = match &answer {
                Answer::OfReview { task, review, .. } => (Subject::Task(*task), review.clone()),
                Answer::Text(_) | Answer::Missing => {
                    grader().map(|it| (it.instance.task, it.instance.review.clone()))?
                }
            };
            if options.hidden.contains(&review) {
                return Ok(());
            }
            let own = tasks.entry(task).or_default().entry(&log.system).or_default();
            own.charge(log, options.prices.prices.get(&log.model), tokens);
            let reward = match answer {
                Answer::Missing => None,
                Answer::OfReview { score, .. } => score,
                Answer::Text(text) => {
                    let (grader, is_unlogged) = (grader()?, |it: Submission| it.calls.is_none());
                    let (reward, found) = papers.examine(grader, log, &text);
                    found.iter().for_each(|it| *own.failures.entry(it.case.failure).or_default() += 1);
                    own.unlogged +=
                        usize::from(task == Subject::Review && Submission::parse(&text).is_ok_and(is_unlogged));
                    models.entry(&grader.instance.id).or_default().insert(&log.model);
                    cases.extend(found);
                    Some(reward)
                }
            };
            match reward {
                Some(reward) => own.rewards.entry((review, id)).or_default().push(reward),
                None => own.harness_errors += 1,
            }
            Ok(())
        })?;
    }
    let (mut systems, mut floors) = (BTreeMap::<String, BTreeMap<Subject, Standing>>::new(), BTreeMap::new());
    let has_abstract = |it: &Instance| options.shelf.record(it).is_none_or(|text| !Abstract::is_bare(text));
    for (task, all) in &tasks {
        for (system, standing) in standing::all(all) {
            systems.entry(system).or_default().insert(*task, standing);
        }
        let answered: Vec<_> = models.keys().map(|id| &graders[*id].instance).filter(|it| it.task == *task).collect();
        floors.extend((!answered.is_empty()).then(|| (*task, floor::of(&answered, &has_abstract))));
    }
    if systems.is_empty() {
        let lacking = if options.hidden.is_empty() { "answer" } else { "answer for a public review" };
        return Err(Finding::error(Code::BadInput, format!("the logs have no {lacking}"))
            .fix("name the folder that `inspect eval` or `harbor run` wrote"));
    }
    let disputed = cases::disputed(&cases, &models);
    Ok(Results {
        release: keys.release,
        partial: keys.partial,
        systems,
        floors,
        human_agreement: None,
        disputed,
        cases,
    })
}
