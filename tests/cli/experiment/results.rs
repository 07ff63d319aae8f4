//! `experiment report`, on an invented set.

use crate::support::{Workspace, list, text};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

const METRICS: [&str; 9] =
    ["balanced_accuracy", "mcc", "kappa", "recall", "specificity", "precision", "npv", "accuracy", "f1"];

/// 60 records, of which every fourth is included. Ten say "garbled", and five of those are includes.
fn workspace() -> Workspace {
    let (workspace, mut table) = (Workspace::new(), "id,title,abstract,screened\n".to_owned());
    for n in 1..=60 {
        let (topic, flaw) =
            (if n % 4 == 0 || n % 7 == 0 { "sleep" } else { "soil" }, ["", "garbled"][usize::from(n % 6 == 0)]);
        _ = writeln!(table, "r{n},=Invented <b>{n}</b>,Invented {topic} {flaw},{}", u8::from(n % 4 == 0));
    }
    workspace.write("set.csv", table);
    workspace.run("records import sleep --table set.csv --screened screened").succeeds();
    workspace.build("sleep").succeeds();
    workspace
}

fn run(workspace: &Workspace, name: &str, settings: &str) {
    workspace.write(&format!("experiments/{name}.toml"), format!("format = 1\nreviews = [\"sleep\"]\n{settings}\n"));
    workspace.run(&format!("experiment run {name}")).succeeds();
}

fn rows(workspace: &Workspace, table: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(workspace.path(&format!("out/{table}.csv")))
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

/// A chat endpoint that includes everything, but answers a garbled record with rubbish.
pub(super) fn endpoint() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let length =
                head.filter_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok()).max();
            let mut asked = String::new();
            _ = reader.take(length.unwrap_or(0)).read_to_string(&mut asked);
            let content = if asked.contains("garbled") { "=<script>hm</script>" } else { "include" };
            let body = json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}).to_string();
            _ = write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len());
        }
    });
    url
}

#[test]
fn an_arms_figures_are_the_graders_on_the_same_decisions() {
    let workspace = workspace();
    run(&workspace, "base", "fn_weight = 4.0\n[[backend]]\nkind = [\"random\", \"include-all\", \"naive-bayes\"]");
    let report = workspace.json("experiment report --out out").succeeds().json;
    let decisions = rows(&workspace, "decisions");
    assert_eq!((list(&report["arms"]).len(), decisions.len()), (3, 180));
    for arm in list(&report["arms"]) {
        let own = decisions.iter().filter(|row| row["arm"] == text(&arm["name"]));
        let answer: Value = own.map(|row| (row["record"].clone(), row["decision"].clone())).collect();
        workspace.write("answer.json", answer.to_string());
        let graded = workspace.json("grade screening answer.json --review sleep --fn-weight 4").succeeds().json;
        for metric in METRICS {
            for ours in [&arm["medians"][metric], &arm["reviews"][0]["metrics"][metric]] {
                let [ours, theirs] = [ours, &graded[metric]].map(Value::as_f64);
                // A receipt is rounded.
                let near = ours.zip(theirs).map_or(ours == theirs, |(a, b)| (a - b).abs() < 1e-6);
                assert!(near, "{metric} of {}: {ours:?} and {theirs:?}", arm["name"]);
            }
        }
    }
    assert_eq!(list(&report["effects"]).len(), 3);
    assert_eq!(workspace.json("experiment report --out out").json, report);
    // Negative figures stay numbers.
    assert!(!workspace.read("out/effects.csv").contains('\'') && !workspace.read("out/metrics.csv").contains('\''));
}

#[test]
fn rubbish_is_counted_apart_and_stays_text() {
    let workspace = workspace().on_loopback();
    run(&workspace, "chat", &format!("[[backend]]\nkind = \"chat\"\nurl = \"{}\"\nmodel = \"scripted\"", endpoint()));
    workspace.run("experiment report").succeeds().says("only 50 of 60 results (10 unparseable, 0 failed, 0 not run)");
    let arm = &workspace.json("experiment report --out out").succeeds().json["arms"][0];
    assert_eq!(
        (&arm["thin"], &arm["medians"]["precision"], &arm["medians"]["mcc"]),
        (&json!(true), &json!(0.2), &Value::Null)
    );

    let wrong = rows(&workspace, "misclassified");
    let rubbish: Vec<_> = wrong.iter().filter(|row| row["verdict"] == "unparseable").collect();
    assert_eq!((wrong.len(), rubbish.len()), (50, 10));
    assert!(rubbish.iter().all(|row| row["decision"].is_empty() && row["reply"] == "'=<script>hm</script>"));
    assert!(wrong.iter().all(|row| row["title"].starts_with("'=Invented")));
    let page = workspace.read("out/index.html");
    assert!(page.contains("&lt;script&gt;hm") && !page.contains("<script") && !page.contains("<b>"));
}

#[test]
fn runs_on_different_records_are_compared_with_a_caution() {
    let workspace = workspace();
    for (name, limit) in [("whole", ""), ("again", ""), ("part", "limit = 40")] {
        run(&workspace, name, &format!("{limit}\n[[backend]]\nkind = \"random\""));
    }
    let alike = workspace.json("experiment report whole again").succeeds().json;
    assert_eq!((list(&alike["arms"]).len(), &alike["cautions"]), (2, &json!([])));
    workspace.run("experiment report whole part").succeeds().says("scored different records");
}
