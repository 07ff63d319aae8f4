//! The program inside an exported task. It takes the form of `goldtrace grade` that the task's `test.sh` uses, and
//! the one for exported instances, so either program can stand in for the other.

use crate::instance::scores::{self, KEYS, Keys};
use crate::{Options, VERSION, answer::MAX_BYTES, asked, compare::Score, receipt::Receipt};
use goldtrace_model::{Code, Digest, Finding, Outcome, Released, Result, Task};
use std::io::Read;
use std::{fs, path::Path, process::ExitCode};

const USAGE: &str = "-C DIR --offline --json grade TASK ANSWER --review REVIEW --grounded|--all-traced";

const INSTANCES: &str = "grade instances FILE --from EXPORT --json";

pub fn run(arguments: &[&str]) -> ExitCode {
    let graded = match *arguments {
        ["--version"] => Ok(format!("goldtrace-verifier {}", env!("CARGO_PKG_VERSION"))),
        [
            "-C",
            folder,
            "--offline",
            "--json",
            "grade",
            task,
            answer,
            "--review",
            review,
            scope @ ("--grounded" | "--all-traced"),
        ] => grade(&Path::new(folder).join("gold"), task, Path::new(answer), review, scope == "--grounded"),
        ["grade", "instances", answers, "--from", export, "--json"] => instances(answers, Path::new(export)),
        _ => Err(Finding::error(Code::Usage, format!("the arguments must be {USAGE}, or {INSTANCES}"))),
    };
    match graded {
        Ok(ref text) => println!("{text}"),
        Err(ref error) => eprintln!("error[{}]: {}", error.code, error.message),
    }
    if graded.is_ok() { ExitCode::SUCCESS } else { ExitCode::from(2) }
}

fn instances(answers: &str, export: &Path) -> Result<String> {
    let read = |path: &Path| fs::read(path).map_err(|error| Finding::io("read", path, &error));
    let keys = Keys::parse(KEYS, &read(&export.join(KEYS))?)?;
    let scores = scores::grade(keys, answers, &read(Path::new(answers))?)?;
    serde_json::to_string_pretty(&Outcome::from(scores)).map_err(|error| Finding::error(Code::Io, error.to_string()))
}

/// The receipt, as JSON.
fn grade(folder: &Path, task: &str, answer: &Path, review: &str, grounded: bool) -> Result<String> {
    let read = |path: &Path, limit: u64| {
        let mut bytes = Vec::new();
        let read = fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes));
        read.map(|_| bytes).map_err(|error| Finding::io("read", path, &error))
    };
    let file = |name: &str| folder.join(name).exists().then(|| read(&folder.join(name), u64::MAX)).transpose();
    let sums = read(&folder.join("SHA256SUMS"), u64::MAX)?;
    let gold = Released::new(Released::listed(&String::from_utf8_lossy(&sums)).collect(), file);
    let task = task.parse().map_err(|why| Finding::error(Code::Usage, why))?;
    let receipt = receipt(&gold, task, review, grounded, &read(answer, MAX_BYTES as u64 + 1)?)?;
    serde_json::to_string_pretty(&Outcome::from(receipt)).map_err(|error| Finding::error(Code::Io, error.to_string()))
}

/// For an answer to all of a review's task, or to its grounded slots.
pub fn receipt(gold: &Released<'_>, task: Task, review: &str, grounded: bool, answer: &[u8]) -> Result<Receipt> {
    gold.manifest(review)?;
    let asked = if grounded { asked::grounded(gold, review) } else { asked::all_traced(gold, review, task) };
    let asked = asked?.ok_or_else(|| Finding::error(Code::Usage, format!("{review} has no {task} gold")))?;
    let options = Options { grounded, ..Options::default() };
    let graded = asked.population.grade(answer, &options);
    let score = Score {
        grader_version: VERSION,
        task: task.to_string(),
        review: Some(review.to_owned()),
        basis: asked.population.basis().map(str::to_owned),
        gold_sha256: asked.digest,
        options,
        own_script: false,
        score: graded.score,
    };
    Ok(Receipt::new(score, (answer.len() <= MAX_BYTES).then(|| Digest::of(answer)), graded))
}
