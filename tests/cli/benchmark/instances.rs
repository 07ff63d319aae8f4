//! What is ready, and its rewards.

use super::{TASKS, grade, lines};
use crate::support::{Workspace, list, real::in_crate, text};
use serde_json::Value;
use std::collections::BTreeSet;

fn exported() -> Workspace {
    let workspace = Workspace::built_demos();
    workspace.run("export jsonl --out ../out").succeeds();
    workspace
}

fn score(output: &crate::support::Output, task: &str) -> f64 {
    output.json["tasks"][task]["score"].as_f64().unwrap()
}

#[test]
fn every_command_and_the_site_count_the_same_and_the_demo_has_every_task() {
    let workspace = exported();
    let ready = workspace.json("tasks").succeeds().json["tasks"].clone();
    assert_eq!(TASKS.map(|task| ready[task]["items"].as_u64().unwrap()), [31, 12, 6, 60, 8]);
    for line in ["rebuild", "report", "export jsonl --out ../out", "export inspect --out ../inspect"] {
        assert_eq!(workspace.json(line).succeeds().json["ready"], ready, "{line}");
    }
    assert!(workspace.read("reports/index.html").contains("<strong>12</strong> risk-of-bias judgements"));
    assert_eq!(lines(&workspace, "../out").len(), 16 + 4 + 6 + 60 + 8);
    workspace.run("papers remove demo-tea 'Maple, 2012'").succeeds();
    assert_eq!(workspace.json("rebuild").succeeds().json["ready"]["extraction"]["items"], 30);
}

#[test]
fn a_right_reply_earns_1_and_an_unreadable_one_never_beats_a_wrong_one() {
    let workspace = exported();
    let right = grade(&workspace, "", |answer, _| format!("It could be ```json\n{{}}\n``` but no.\n\n{answer}\nDone."));
    assert_eq!(TASKS.map(|task| score(&right, task)), [1.0; 5]);
    assert_eq!(
        right.json["rewards"],
        grade(&workspace, "--from ../out", |answer, _| answer.to_owned()).json["rewards"]
    );
    let spoil = |answer: &str| {
        answer
            .replace("include", "x")
            .replace("exclude", "include")
            .replace("\"x\"", "\"exclude\"")
            .replace("\": ", "\": -")
            .replace("-\"", "\"")
            .replace("-{", "{")
            .replace("--", "")
    };
    let (wrong, unreadable) =
        (grade(&workspace, "", |answer, _| spoil(answer)), grade(&workspace, "", |_, _| "Hm.".into()));
    assert!(score(&wrong, "screening") < 0.0 && score(&wrong, "analysis") == 0.0 && score(&wrong, "extraction") == 0.0);
    for (id, reward) in unreadable.json["rewards"].as_object().unwrap() {
        assert!(reward.as_f64() <= wrong.json["rewards"][id].as_f64(), "{id}");
    }
}

#[test]
fn replies_that_cannot_be_matched_to_an_instance_are_refused_with_their_line() {
    let workspace = exported();
    let line = format!("{}\n", lines(&workspace, "../out/answers")[0]);
    for (content, words) in [
        (line.repeat(2), "a second answer"),
        (line.replace("\"i", "\"x"), "write one"),
        (line.replace(":\"i", ":\"x"), "is no instance"),
    ] {
        workspace.write("../bad.jsonl", content);
        workspace.run("grade instances ../bad.jsonl").exits(2).says(words).says("bad.jsonl:");
    }
}

#[test]
fn a_shared_trial_is_ready_in_one_split_and_a_released_review_keeps_its_own() {
    let workspace = Workspace::built_demos();
    let twin = |name: &str, split: &str| {
        workspace.run(&format!("add {name} --table upstream-pins/demo/trials.csv")).succeeds();
        let config =
            workspace.read("pipelines/demo.toml").replace("format = 1", &format!("format = 1\nsplit = \"{split}\""));
        workspace.write(&format!("pipelines/{name}.toml"), config.split("# The search.").next().unwrap());
        workspace.build(name);
    };
    let before = workspace.json("tasks demo").json;
    workspace.run("release 1").succeeds();
    twin("twin", "test");
    assert_eq!(workspace.json("tasks demo").json, before);
    let own = workspace.json("tasks twin").json;
    assert!(
        own["tasks"]["analysis"]["items"] == 0 && list(&own["not_ready"]).iter().any(|it| it["why"] == "other-split")
    );
    workspace.remove("releases");
    assert_eq!(workspace.json("tasks demo").json["tasks"]["analysis"]["items"], 0);
}

#[test]
fn a_private_review_is_neither_counted_nor_exported_nor_released() {
    let workspace = Workspace::built_demos();
    workspace.edit("pipelines/demo-tea.toml", "format = 1", "format = 1\nprivate = true");
    assert_eq!(workspace.json("rebuild").succeeds().json["ready"]["fulltext"]["items"], 0);
    workspace.run("release 1").succeeds();
    workspace.run("export jsonl --out ../out").succeeds();
    for (name, bytes) in workspace.files("releases").into_iter().chain(workspace.files("../out")) {
        assert!(!String::from_utf8_lossy(&bytes).contains("demo-tea"), "{name}");
    }
    assert_eq!(workspace.json("tasks demo-tea").json["tasks"]["fulltext"]["items"], 8);
}

#[test]
fn on_the_shipped_release_reading_nothing_earns_nothing_and_no_prompt_holds_its_answer() {
    let workspace = Workspace::empty().with_mirror(&mirror!());
    for folder in ["pipelines", "upstream-pins", "searches", "ocr-cache", "gold", "releases"] {
        for (name, bytes) in crate::support::files_under(&in_crate(folder)) {
            workspace.write(&format!("{folder}/{name}"), bytes);
        }
    }
    workspace.run("export jsonl --out ../out --release 1.0").succeeds();
    let tasks = &TASKS[..4];
    let nine_in_ten =
        grade(&workspace, "--from ../out", |answer, at| if at % 10 == 9 { "Hm.".into() } else { answer.into() });
    assert!(tasks.iter().all(|task| score(&nine_in_ten, task) >= 0.5), "{}", nine_in_ten.json["tasks"]);
    let choice = regex::Regex::new(r#""(include|exclude|low|unclear|high)""#).unwrap();
    for constant in ["include", "exclude", "low", "unclear", "high"] {
        let graded = grade(&workspace, "--from ../out", |answer, _| {
            choice.replace_all(answer, format!("\"{constant}\"")).into()
        });
        assert!(score(&graded, "screening") < 0.001 && score(&graded, "rob") < 0.001, "{constant}");
    }
    let instances = lines(&workspace, "../out");
    let echo = grade(&workspace, "--from ../out", |_, at| text(&instances[at]["prompt"]).to_owned());
    assert!(echo.json["rewards"].as_object().unwrap().values().all(|reward| reward.as_f64() <= Some(0.0)));
    let studies = |it: &Value| -> BTreeSet<String> {
        let table = text(&it["prompt"]).split("```").nth(1).unwrap();
        table.lines().skip(2).map(|row| row.split(',').next().unwrap().to_owned()).collect()
    };
    let drawn: Vec<_> = instances.iter().filter(|it| it["task"] == "analysis").map(studies).collect();
    assert!(drawn.len() >= 1000);
    for (at, one) in drawn.iter().enumerate() {
        assert!(drawn[..at].iter().all(|other| 5 * one.intersection(other).count() <= 4 * one.len().min(other.len())));
    }
}

#[test]
fn answering_only_some_shows_in_the_score_of_all_and_a_receipt_replaces_nothing_else() {
    let workspace = exported();
    let first =
        &lines(&workspace, "../out/answers").into_iter().find(|it| text(&it["answer"]).contains("sequence")).unwrap();
    let message = serde_json::json!({"id": first["id"], "answer": [{"role": "assistant", "content": [{"text": first["answer"]}]}]});
    workspace.write("../one.jsonl", format!("\r\n\r\n{message}\r\n"));
    let rob = workspace.json("grade instances ../one.jsonl").succeeds().json["tasks"]["rob"].clone();
    assert!(rob["score"] == 1.0 && rob["unanswered"] == 3 && rob["score_of_all"].as_f64() < Some(0.3), "{rob}");
    workspace.run("grade instances ../one.jsonl --from ../out --review demo").exits(2).says("one.jsonl:3");
    workspace.run("grade instances ../one.jsonl --receipt ../one.jsonl").exits(2).says("would replace");
}
