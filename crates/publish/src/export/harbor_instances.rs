//! A Harbor task for each instance. Its verifier gives the instance's reward.

use super::jsonl::{self, Papers};
use super::{CANARY, File, Files, fill, harbor::OFFLINE};
use crate::benchmark::{Benchmark, prompt};
use goldtrace_grade::instance::scores::{KEYS, Keys};
use goldtrace_grade::instance::{Grader, Instance, whole::Whole};
use serde_json::json;
use url::Url;

/// `tools` is where a container reaches `goldtrace tools`.
pub fn files(benchmark: &Benchmark, papers: &Papers, tools: &Url) -> Files {
    let mut files = Files::new();
    for instance in &benchmark.instances {
        let name = format!("{}-{}-{}", instance.review, instance.task, instance.id);
        let own = task(benchmark, instance, &name, papers, tools);
        files.extend(own.into_iter().map(|(path, file)| (format!("{name}/{path}"), file)));
    }
    files
}

/// The lines of `task.toml` under `[environment]` and `[agent]` that give the agent its tools, and no other host.
fn access(whole: Option<&Whole>, tools: &Url) -> [String; 2] {
    let Some(whole) = whole else { return [String::new(), OFFLINE.to_owned()] };
    let address = format!("{}/{}", tools.as_str().trim_end_matches('/'), whole.key());
    let arguments = json!(["/app/input/tools.py", address, "/app/answer/run"]);
    [
        format!(
            "mcp_servers = [{{ name = \"pubmed\", transport = \"stdio\", command = \"python3\", args = {arguments} }}]\n"
        ),
        format!("network_mode = \"allowlist\"\nallowed_hosts = {}", json!([tools.host_str()])),
    ]
}

fn task(benchmark: &Benchmark, instance: &Instance, name: &str, papers: &Papers, tools: &Url) -> Vec<(String, File)> {
    let (documents, [servers, network]) = (jsonl::documents(instance, papers), access(instance.whole(), tools));
    let attached: String = documents.iter().map(|(path, _)| format!("Attached: `/app/input/{path}`\n")).collect();
    let delivery = match instance.whole() {
        Some(_) => "That folder is `/app/answer/`.",
        None => "Write your reply to `/app/answer/reply.md`. The network is off.",
    };
    let instruction = format!("<!-- {CANARY} -->\n\n{}\n{attached}{delivery}\n", prompt::of(benchmark, instance));
    let metadata = format!("[metadata]\nreview = {}\nsplit = \"{}\"\n", json!(instance.review), instance.split);
    let values = [
        ("NAME", name),
        ("REVIEW", &instance.review),
        ("TASK", instance.task.name()),
        ("ANSWER", "answer"),
        ("SERVERS", &servers),
        ("NETWORK", &network),
        ("METADATA", &metadata),
    ];
    let keys =
        Keys { release: benchmark.release.clone(), partial: benchmark.is_partial(), instances: vec![instance.clone()] };
    let oracle = json!({"canary": CANARY, "is_whole": instance.whole().is_some(), "reply": Grader::new(instance.clone()).oracle()});
    let script = |name: &str| File::Script(fill(include_str!("templates/run.sh"), &[("SCRIPT", name)]));
    let mut own = vec![
        ("instruction.md", instruction.into()),
        ("task.toml", fill(include_str!("templates/task.toml"), &values).into()),
        ("environment/Dockerfile", fill(include_str!("templates/Dockerfile"), &[]).into()),
        ("environment/input/README", format!("{CANARY}\n").into()),
        ("solution/solve.sh", script("solve.py")),
        ("solution/solve.py", include_str!("templates/solve.py").to_owned().into()),
        ("solution/oracle.json", oracle.to_string().into()),
        ("tests/test.sh", script("verify.py")),
        ("tests/verify.py", include_str!("templates/verify.py").to_owned().into()),
        ("tests/bin/goldtrace", File::Grader),
    ];
    own.extend(
        instance.whole().map(|_| ("environment/input/tools.py", include_str!("templates/tools.py").to_owned().into())),
    );
    let inputs = documents.into_iter().map(|(path, file)| (format!("environment/input/{path}"), file));
    let own = own.into_iter().map(|(path, file)| (path.to_owned(), file));
    own.chain(inputs).chain([(format!("tests/{KEYS}"), jsonl::of_keys(&keys))]).collect()
}
