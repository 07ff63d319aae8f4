//! Instances as JSON Lines. All that an agent must not see is under `answers/`.

use super::{CANARY, File, Files};
use crate::benchmark::{Benchmark, prompt};
use goldtrace_grade::Subject;
use goldtrace_grade::instance::scores::{KEYS, Keys};
use goldtrace_grade::instance::{Grader, Instance};
use goldtrace_model::{Digest, Held, id::slug};
use serde_json::json;
use std::collections::HashMap;
use std::sync::Arc;

/// A paper's file, and its text if it can be read.
pub type Papers = HashMap<Digest, (Arc<[u8]>, Option<String>)>;

/// Where a paper's file is in an export, or under its `answers/`.
pub fn path(held: &Held) -> String {
    format!("documents/{}.{}", held.sha256.short(), slug(&held.extension))
}

/// What comes with the prompt: the papers as text, and then their files.
pub fn documents(instance: &Instance, papers: &Papers) -> Vec<(String, File)> {
    let own = || instance.papers().filter(|_| instance.whole().is_none());
    let text = |held: &Held| {
        Some((format!("documents/{}-text.md", held.sha256.short()), papers[&held.sha256].1.clone()?.into()))
    };
    own().filter_map(text).chain(own().map(|held| (path(held), File::Paper(papers[&held.sha256].0.clone())))).collect()
}

pub fn files(benchmark: &Benchmark, papers: &Papers) -> Files {
    let mut files = Files::new();
    for task in Subject::all().filter(|task| benchmark.of(*task).next().is_some()) {
        let (mut questions, mut answers) = (String::new(), String::new());
        for instance in benchmark.of(task) {
            let documents = documents(instance, papers);
            let names: Vec<String> = documents.iter().map(|(name, _)| name.clone()).collect();
            files.extend(documents);
            // Which records have a paper would tell an agent what a whole review includes.
            for held in instance.papers().filter(|_| instance.whole().is_some()) {
                files.insert(format!("answers/{}", path(held)), File::Paper(papers[&held.sha256].0.clone()));
            }
            let line = json!({
                "id": instance.id, "task": task, "review": instance.review, "split": instance.split,
                "prompt": prompt::of(benchmark, instance), "documents": names, "canary": CANARY,
            });
            questions.push_str(&format!("{line}\n"));
            answers.push_str(&format!(
                "{}\n",
                json!({"id": instance.id, "answer": Grader::new(instance.clone()).oracle()})
            ));
        }
        files.insert(format!("{task}.jsonl"), questions.into());
        files.insert(format!("answers/{task}.jsonl"), answers.into());
    }
    let keys = Keys {
        release: benchmark.release.clone(),
        partial: benchmark.is_partial(),
        instances: benchmark.instances.clone(),
    };
    files.insert(KEYS.to_owned(), of_keys(&keys));
    files
}

pub fn of_keys(keys: &Keys) -> File {
    File::Data(serde_json::to_vec(keys).expect("text and numbers are valid JSON"))
}
