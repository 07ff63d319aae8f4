//! `grade instances`.

use super::against::{Against, Opened};
use goldtrace_grade::instance::scores::{self, Scores};
use goldtrace_model::{Code, Finding, Outcome, Result};
use goldtrace_sources::store;
use std::path::Path;

pub fn grade(against: &Against<'_>, answers: &Path, receipt: Option<&Path>) -> Result<Outcome<Scores>> {
    receipt.map(claim).transpose()?;
    let bytes = store::read(answers)?;
    let Opened { keys, notice, .. } = against.open()?;
    let scores = scores::grade(keys, &answers.display().to_string(), &bytes)?;
    if let Some(path) = receipt {
        let text = serde_json::to_string_pretty(&scores).map_err(|error| Finding::io("write", path, &error.into()))?;
        store::write_atomic(path, (text + "\n").as_bytes())?;
    }
    Ok(Outcome { result: scores, findings: notice.into_iter().collect() })
}

/// A receipt replaces only an earlier one.
fn claim(path: &Path) -> Result<()> {
    let there = store::read_if_present(path)?.unwrap_or_default();
    let json: serde_json::Value = serde_json::from_slice(&there).unwrap_or_default();
    if there.is_empty() || ["grader_version", "rewards"].iter().all(|key| json.get(key).is_some()) {
        return Ok(());
    }
    Err(Finding::error(Code::Usage, format!("the receipt would replace {}", path.display()))
        .fix("give --receipt a new file, or an earlier receipt of instances"))
}
