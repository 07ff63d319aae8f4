//! One trial of a Harbor job.

use super::{Answer, Format, Log, Origin, Reply, Tokens, parse, system, unreadable};
use goldtrace_grade::instance::whole::{Call, Submission};
use goldtrace_grade::verifier;
use goldtrace_model::{Finding, Released, Result, Task, check_name};
use goldtrace_sources::store;
use serde::Deserialize;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub struct Trial {
    id: String,
    /// Without `goldtrace/`.
    task: String,
    /// The exported task's folder.
    folder: PathBuf,
    /// Whether Harbor counts its reward. An agent that ran out of time has one.
    is_valid: bool,
    tokens: Option<Tokens>,
}

/// What the verifier of an instance graded.
#[derive(Deserialize)]
struct Graded {
    answer: Value,
    /// The run's name in the tools' log.
    #[serde(default)]
    run: String,
}

/// `None` if the folder is no trial.
pub fn open(folder: &Path) -> Result<Option<Log>> {
    let path = folder.join("result.json");
    let Some(bytes) = store::read_if_present(&path)? else { return Ok(None) };
    let result: Value = parse(&path, &bytes)?;
    let text = |pointer: &str| result.pointer(pointer).and_then(Value::as_str);
    let (Some(id), Some(name)) = (text("/id"), text("/task_name")) else { return Ok(None) };
    let task = name.strip_prefix("goldtrace/").ok_or_else(|| unreadable(&path, &"it is of another task"))?;
    // Harbor keeps the path as it was typed, which is mostly from the folder that holds `jobs/`.
    let typed = Path::new(text("/config/task/path").unwrap_or(task));
    let exported =
        folder.ancestors().map(|it| it.join(typed)).find(|it| it.is_dir()).unwrap_or_else(|| typed.to_owned());
    let count = |name: &str| result["agent_result"][name].as_u64();
    let cached = count("n_cache_tokens").unwrap_or(0);
    let is_valid = result["reward_valid"].as_bool().unwrap_or(!result["verifier_result"].is_null());
    // A trial that failed before its agent began has cost nothing.
    let unstarted = (!is_valid && result["agent_result"].is_null()).then_some((0, 0));
    let tokens = count("n_input_tokens").zip(count("n_output_tokens")).or(unstarted);
    let trial = Trial {
        id: id.to_owned(),
        task: task.to_owned(),
        is_valid,
        tokens: tokens.map(|(input, output)| Tokens { input: input.saturating_sub(cached), cached, output }),
        folder: exported,
    };
    let receipt = store::read_if_present(&folder.join("verifier/receipt.json"))?;
    let receipt: Option<Value> = receipt.and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let origin = receipt.map(|it| Origin {
        source: trial.folder.parent().unwrap_or(&trial.folder).to_owned(),
        release: it["release"].as_str().map(str::to_owned),
        agent: true,
    });
    let agent = text("/agent_info/name").unwrap_or("an agent");
    let (model, effort) = (text("/config/agent/model_name"), text("/config/agent/kwargs/reasoning_effort"));
    Ok(Some(Log {
        path: folder.to_owned(),
        system: system(model.unwrap_or(agent), effort, model.map(|_| format!("in {agent}")).as_deref()),
        model: model.unwrap_or(agent).to_owned(),
        effort: effort.map(str::to_owned),
        origin,
        format: Format::Harbor(trial.into()),
    }))
}

impl Trial {
    /// An instance's task is named `REVIEW-TASK-ID`, and any other `REVIEW-TASK`.
    pub fn instance(&self) -> Option<&str> {
        self.task.rsplit('-').next().filter(|last| last.parse::<Task>().is_err())
    }

    pub fn reply(&self, folder: &Path, calls: &Path) -> Result<Reply> {
        let answer = match self.instance() {
            Some(_) if self.is_valid => Answer::Text(submitted(&folder.join("verifier/answer.jsonl"), calls)?),
            Some(_) => Answer::Missing,
            None => self.of_review(folder)?,
        };
        let id = self.instance().unwrap_or(&self.task).to_owned();
        Ok(Reply { id, attempt: Some(self.id.clone()), answer, tokens: self.tokens })
    }

    /// Grades the agent's file as the task's own verifier does.
    fn of_review(&self, trial: &Path) -> Result<Answer> {
        let (review, task) = self.task.rsplit_once('-').unwrap_or_default();
        let task: Task = task.parse().map_err(|why| unreadable(trial, &why))?;
        let score = || -> Result<f64> {
            let read = |name: &str| {
                let marked = store::read_if_present(&self.folder.join("tests/gold").join(name))?;
                Ok(marked.map(|it| it.splitn(2, |byte| *byte == b'\n').nth(1).unwrap_or_default().to_vec()))
            };
            let script = store::read(&self.folder.join("tests/test.sh"))
                .map_err(|error: Finding| error.fix("run this where `harbor run` ran, with the export in its place"))?;
            let sums = read("SHA256SUMS")?.unwrap_or_default();
            let gold = Released::new(Released::listed(&String::from_utf8_lossy(&sums)).collect(), read);
            let file = trial.join("artifacts/app").join(goldtrace_grade::answer_file(task));
            let answer = if file.is_symlink() { None } else { store::read_if_present(&file)? }.unwrap_or_default();
            let is_grounded = String::from_utf8_lossy(&script).contains("--grounded");
            Ok(verifier::receipt(&gold, task, review, is_grounded, &answer)?.score.score)
        };
        Ok(Answer::OfReview { task, review: review.to_owned(), score: self.is_valid.then(score).transpose()? })
    }
}

/// The reply, with the tools' log if it is a whole review and that is at hand.
fn submitted(path: &Path, calls: &Path) -> Result<String> {
    let Graded { answer, run } = parse(path, &store::read(path)?)?;
    if let Value::String(text) = answer {
        return Ok(text);
    }
    let mut submission: Submission = serde_json::from_value(answer).map_err(|error| unreadable(path, &error))?;
    if let Some(log) =
        check_name(&run).ok().map(|()| store::read_if_present(&Call::log(calls, &run))).transpose()?.flatten()
    {
        submission.calls =
            Some(serde_json::Deserializer::from_slice(&log).into_iter().map_while(|it| it.ok()).collect());
    }
    serde_json::to_string(&submission).map_err(|error| unreadable(path, &error))
}
