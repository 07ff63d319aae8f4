//! A file of replies, graded: each one's reward, and each task's mean and usual metrics.

use super::reward::Given;
use super::whole::Rerun;
use super::{Grader, Instance, Question};
use crate::rob::kappa::{Stratum, kappa};
use crate::{Options, Subject, VERSION, ratio, screening::Confusion};
use goldtrace_model::{Code, Decision, Digest, Finding, Result, Split, Task, text::decode};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// In an export, the file of all its instances' keys.
pub const KEYS: &str = "answers/keys.json";

/// Instances to grade against.
#[derive(Default, Serialize, Deserialize)]
pub struct Keys {
    pub release: Option<String>,
    /// Whether some of the release's instances are left out, since their documents have been revised.
    pub partial: bool,
    pub instances: Vec<Instance>,
}

impl Keys {
    pub fn parse(path: &str, bytes: &[u8]) -> Result<Self> {
        serde_json::from_slice(bytes).map_err(|error| {
            Finding::error(Code::BadInput, format!("these are no keys of instances: {error}"))
                .in_file(path, Some(error.line()))
                .fix("export again with this version of goldtrace")
        })
    }
}

#[derive(Serialize)]
pub struct Scores {
    pub grader_version: u32,
    pub release: Option<String>,
    pub partial: bool,
    pub answer_sha256: Digest,
    pub tasks: BTreeMap<Subject, TaskScore>,
    pub rewards: IndexMap<String, f64>,
    /// Why each unreadable reply is so.
    pub unreadable: IndexMap<String, String>,
    /// For a whole review, the runs of its script that its reward depends on.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub reruns: BTreeMap<String, Vec<Rerun>>,
}

#[derive(Serialize)]
pub struct TaskScore {
    /// The mean reward of the instances that have a reply.
    pub score: f64,
    pub instances: usize,
    /// The task's other instances in the splits that have a reply.
    pub unanswered: usize,
    /// The mean with those too, each at its least reward. Choosing what to answer cannot raise it.
    pub score_of_all: f64,
    pub unreadable: usize,
    #[serde(flatten)]
    pub metrics: IndexMap<&'static str, Option<f64>>,
}

/// What one task's metrics are made from.
#[derive(Default)]
struct Sums {
    rewards: Vec<f64>,
    splits: BTreeSet<Split>,
    unreadable: usize,
    decisions: Confusion,
    ratings: BTreeMap<(String, String, u8), Stratum>,
    /// The slots that are asked for, those that are right, and the rows that were offered.
    slots: [f64; 3],
}

impl Sums {
    fn add(&mut self, instance: &Instance, given: Option<&Given>) {
        match (&instance.question, given) {
            (Question::Record(it), _) => {
                let wrong = if it.decision == Decision::Include { Decision::Exclude } else { Decision::Include };
                self.decisions.add(it.decision, if let Some(Given::Decision(it)) = given { *it } else { wrong }, 1.0);
            }
            (Question::Judgements(all), _) => {
                for (at, it) in all.iter().enumerate() {
                    let rating = if let Some(Given::Ratings(ratings)) = given { ratings[at] } else { None };
                    let stratum = self.ratings.entry((instance.review.clone(), it.domain.clone(), it.levels));
                    stratum.or_default().add(it.judgement as usize, rating.map(|rating| rating as usize));
                }
            }
            (Question::Slots(it), _) => {
                let count =
                    |name: &str| if let Some(Given::Slots(graded, _)) = given { graded.metrics[name] } else { None };
                let [right, faults @ ..] =
                    ["correct", "slip", "conflicting", "unsupported"].map(|it| count(it).unwrap_or(0.0));
                let own = [it.names.len() as f64, right, right + faults.iter().sum::<f64>()];
                self.slots.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
            }
            (Question::Analysis(_) | Question::Review(_), _) => {}
        }
    }

    fn metrics(&self, subject: Subject) -> IndexMap<&'static str, Option<f64>> {
        let Subject::Task(task) = subject else { return IndexMap::new() };
        let [slots, right, offered] = self.slots;
        match task {
            Task::Screening | Task::Fulltext => self.decisions.metrics(Options::default().fn_weight).into(),
            Task::Rob => [("kappa", kappa(self.ratings.values()))].into(),
            Task::Extraction => {
                let f1 = ratio(2.0 * right, slots + offered);
                [("f1", f1), ("precision", ratio(right, offered)), ("recall", ratio(right, slots))].into()
            }
            Task::Analysis => IndexMap::new(),
        }
    }
}

/// A reply's text: itself, or that of a chat message, of a conversation's last message, or of a message's parts.
fn words(answer: &Value) -> Option<String> {
    match answer {
        Value::String(text) => Some(text.clone()),
        Value::Array(items) if items.last()?.get("role").is_some() => words(items.last()?),
        Value::Array(parts) => parts.iter().filter_map(|part| words(part.get("text")?)).reduce(|all, part| all + &part),
        _ => words(answer.get("content")?),
    }
}

/// Gives each line's number, `id` and `answer`. An answer that is JSON and not text is taken as it is written.
pub fn replies(file: &str, bytes: &[u8], each: &mut dyn FnMut(usize, String, String) -> Result<()>) -> Result<()> {
    #[derive(Deserialize)]
    struct Line {
        id: String,
        answer: Box<RawValue>,
    }
    let (text, mut answered) = (decode(bytes, None).text, HashSet::new());
    for (line, at) in
        text.lines().flat_map(|line| line.split('\r')).zip(1..).filter(|(line, _)| !line.trim().is_empty())
    {
        let Line { id, answer } = serde_json::from_str(line).map_err(|error| {
            let finding = Finding::error(Code::BadInput, error.to_string().replace(" line 1 ", " "));
            finding.in_file(file, Some(at)).fix(r#"write one {"id": …, "answer": …} on each line"#)
        })?;
        if !answered.insert(id.clone()) {
            let finding = Finding::error(Code::BadInput, format!("{id} has a second answer"));
            return Err(finding.in_file(file, Some(at)).fix("grade each repeat in a file of its own"));
        }
        each(
            at,
            id,
            serde_json::from_str(answer.get())
                .ok()
                .and_then(|it| words(&it))
                .unwrap_or_else(|| answer.get().to_owned()),
        )?;
    }
    Ok(())
}

/// `file` names the replies in messages.
pub fn grade(keys: Keys, file: &str, bytes: &[u8]) -> Result<Scores> {
    let mut open: HashMap<String, Instance> = keys.instances.into_iter().map(|it| (it.id.clone(), it)).collect();
    let (mut sums, mut rewards, mut unreadable) = (BTreeMap::<Subject, Sums>::new(), IndexMap::new(), IndexMap::new());
    let mut reruns = BTreeMap::new();
    replies(file, bytes, &mut |at, id, reply| {
        let grader = Grader::new(open.remove(&id).ok_or_else(|| {
            Finding::error(Code::BadInput, format!("{id:?} is no instance here"))
                .in_file(file, Some(at))
                .fix("name its release with --release, or its export with --from")
        })?);
        let (given, sums) = (grader.read(&reply), sums.entry(grader.instance.task).or_default());
        let reward = grader.reward_of(given.as_ref().ok());
        sums.add(&grader.instance, given.as_ref().ok());
        sums.rewards.push(reward);
        sums.splits.insert(grader.instance.split);
        sums.unreadable += usize::from(given.is_err());
        unreadable.extend(given.err().map(|why| (id.clone(), why)));
        reruns.extend(Some(grader.reruns(&reply)).filter(|own| !own.is_empty()).map(|own| (id.clone(), own)));
        rewards.insert(id, reward);
        Ok(())
    })?;
    if rewards.is_empty() {
        return Err(Finding::error(Code::BadInput, "it has no answer").in_file(file, None).fix("check the file"));
    }
    let tasks = sums.into_iter().map(|(task, sums)| {
        let mut missed: Vec<f64> = open
            .values()
            .filter(|it| it.task == task && sums.splits.contains(&it.split))
            .map(Instance::worst)
            .collect();
        missed.sort_by(f64::total_cmp);
        let (instances, unanswered, earned) = (sums.rewards.len(), missed.len(), sums.rewards.iter().sum::<f64>());
        let (score, score_of_all) =
            (earned / instances as f64, (earned + missed.iter().sum::<f64>()) / (instances + unanswered) as f64);
        (
            task,
            TaskScore {
                score,
                instances,
                unanswered,
                score_of_all,
                unreadable: sums.unreadable,
                metrics: sums.metrics(task),
            },
        )
    });
    let Keys { release, partial, .. } = keys;
    let (tasks, answer_sha256) = (tasks.collect(), Digest::of(bytes));
    Ok(Scores { grader_version: VERSION, release, partial, answer_sha256, tasks, rewards, unreadable, reruns })
}
