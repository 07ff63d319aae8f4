//! Harbor's task folders. The agent gets `instruction.md` and `environment/`, and never `tests/` or `solution/`.

use super::{CANARY, File, Files, Runnable};
use goldtrace_model::{Code, Finding, Result};

/// Harbor hands some agents the instruction as one argument, which Linux limits to 128 KiB.
const MAX_LISTED_BYTES: usize = 64 << 10;

pub(super) const OFFLINE: &str = "network_mode = \"no-network\"";

pub fn files(tasks: &[Runnable]) -> Result<Files> {
    let mut files = Files::new();
    for task in tasks {
        let name = task.name();
        let metadata = toml::to_string(&std::collections::BTreeMap::from([("metadata", &task.metadata)]))
            .map_err(|error| Finding::error(Code::Io, format!("cannot write {name}/task.toml: {error}")))?;
        let items = format!("{{\"canary\": \"{CANARY}\", \"items\": [\n{}\n]}}\n", task.brief.items.join(",\n"));
        let solution = task.fill(include_str!("templates/solve.sh"), &[("ORACLE", &task.oracle)]);
        let settings = [("NAME", &*name), ("SERVERS", ""), ("NETWORK", OFFLINE), ("METADATA", &metadata)];
        let own = [
            ("instruction.md", instruction(task).into()),
            ("task.toml", task.fill(include_str!("templates/task.toml"), &settings).into()),
            ("environment/Dockerfile", task.fill(include_str!("templates/Dockerfile"), &[]).into()),
            ("environment/input/items.json", items.into()),
            ("solution/solve.sh", File::Script(solution)),
            ("tests/bin/goldtrace", File::Grader),
        ];
        files.extend(own.map(|(path, file)| (format!("{name}/{path}"), file)));
        task.add_papers(&format!("{name}/environment/input"), &mut files);
        task.add_verifier(&format!("{name}/tests"), &mut files);
    }
    Ok(files)
}

fn instruction(task: &Runnable) -> String {
    let listed = task.brief.listed();
    let mut list = "The list is in `/app/input/items.json`, under `items`.".to_owned();
    if !task.brief.papers.is_empty() {
        list.push_str(" The paths under `documents` start at `/app/input/`.");
    }
    if listed.len() <= MAX_LISTED_BYTES {
        list = format!("{listed}\n\n{list}");
    }
    let delivery = format!("Write your answer to `/app/{}`. The network is off.", task.answer_file());
    format!("<!-- {CANARY} -->\n\n{}", task.brief.instruction(&list, &delivery))
}
