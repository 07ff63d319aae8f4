//! `results`, on plain files. `tests/python/` has Inspect's real logs and Harbor's trials.

use super::grade;
use crate::support::Workspace;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

#[test]
fn systems_are_graded_as_grade_does_and_compared_on_what_both_answered() {
    let workspace = Workspace::built_demos();
    workspace.run("export jsonl --out ../out").succeeds();
    let graded = grade(&workspace, "", |answer, at| if at % 2 == 0 { answer.into() } else { "Hm.".into() });
    let compared = workspace.json("results ../replies.jsonl oracle=../out/answers oracle=../out/answers").succeeds();
    let (half, oracle) = (&compared.json["systems"]["replies"], &compared.json["systems"]["oracle"]);
    for task in super::TASKS {
        let [own, graded, behind] =
            [&half[task]["score"], &graded.json["tasks"][task]["score"], &half[task]["differences"]["oracle"]["mean"]]
                .map(|it| it.as_f64().unwrap());
        assert!((own - graded).abs() < 1e-12 && (behind - (own - 1.0)).abs() < 1e-12, "{task}");
        assert!(oracle[task]["repeats"] == 2 && oracle[task]["repeat_sd"] == 0.0 && oracle[task]["cost"].is_null());
    }
    workspace.write("../few.jsonl", workspace.read("../out/answers/rob.jsonl").lines().next().unwrap());
    workspace.run("results ../few.jsonl ../replies.jsonl").succeeds().says("answered different instances");
    workspace.write("../twice.jsonl", format!("{0}\n{0}", workspace.read("../few.jsonl")));
    workspace.run("results ../twice.jsonl").exits(2).says("has a second answer");
    let partly = workspace.json("results it=../out/answers/rob.jsonl it=../few.jsonl").succeeds().json;
    assert_eq!(partly["systems"]["it"]["rob"]["repeat_sd"], 0.0, "a run that lacks some replies is still a repeat");
    workspace.write("../broken.eval", "PK");
    workspace.run("results ../broken.eval").exits(2).says("no log of goldtrace's");
}

/// Writes a system's answer for Maple, whose paper has 6.2 (2.1) of 31 against 8.9 (2.6) of 30, and a baseline.
fn answer_for_maple(workspace: &Workspace, system: &str, numbers: [f64; 6]) {
    let answers = workspace.read("../out/answers/extraction.jsonl");
    let maple = answers.lines().find(|line| line.contains(r#"mean\": 6.2,"#)).unwrap();
    let names = ["experimental", "control"].map(|arm| ["mean", "sd", "n"].map(|name| format!("{arm}_{name}")));
    let slot = Value::from_iter(names.concat().into_iter().zip(numbers));
    let line = json!({"id": maple.parse::<Value>().unwrap()["id"], "answer": format!("A private thought. {}", json!({"1": slot}))});
    workspace.write(&format!("../runs/{system}.jsonl"), line.to_string());
}

#[test]
fn each_kind_of_wrong_numbers_is_counted_and_its_case_shows_the_papers_row() {
    let workspace = Workspace::built_demos();
    workspace.run("export jsonl --out ../out").succeeds();
    let kinds = [
        ("exchanged-arms", [8.9, 2.6, 30.0, 6.2, 2.1, 31.0]),
        ("another-n", [6.2, 2.1, 35.0, 8.9, 2.6, 30.0]),
        ("another-time", [10.5, 2.5, 31.0, 10.3, 2.9, 30.0]),
        ("invented-numbers", [7.7, 2.1, 31.0, 8.9, 2.6, 30.0]),
        ("other-wrong-numbers", [6.2, 2.6, 31.0, 8.9, 2.1, 30.0]),
    ];
    kinds.iter().for_each(|(kind, numbers)| answer_for_maple(&workspace, kind, *numbers));
    for source in ["", "--from ../out"] {
        let compared = workspace.json(&format!("results ../runs --out ../pages {source}")).succeeds().json;
        for (kind, _) in kinds {
            assert_eq!(compared["systems"][kind]["extraction"]["failures"], json!({kind: 1}));
        }
        assert_eq!(compared["disputed"], json!([]));
        assert!(workspace.read("../pages/index.html").contains("href=\"extraction-1-another-n-1.html\""));
        let case = workspace.read("../pages/extraction-1-another-n-1.html");
        for part in ["mean 6.2, sd 2.1, n 35", "n 31", "table 1, row 3, column 2", "«6.2» (2.1)", "A private thought"]
        {
            assert!(case.contains(part), "{part}");
        }
    }
    workspace.run("results ../runs --out ../pages --public").succeeds();
    let case = workspace.read("../pages/extraction-1-another-n-1.html");
    assert!(case.contains("table 1, row 3") && !["«", "private thought", "file:"].iter().any(|it| case.contains(it)));
    workspace.write("../pages/mine.txt", "Mine.");
    workspace.run("results ../runs --out ../pages").exits(2).says("mine.txt");

    workspace
        .write("pipelines/demo-tea.toml", format!("private = true\n{}", workspace.read("pipelines/demo-tea.toml")));
    workspace.run("results ../runs --public").exits(2).says("no answer for a public review");
}

#[test]
fn what_most_models_answer_alike_against_gold_becomes_an_audit_sheet() {
    let workspace = Workspace::built_demos();
    workspace.run("export jsonl --out ../out").succeeds();
    for (system, n) in [("one", 35.0), ("two", 35.0), ("three", 31.0)] {
        answer_for_maple(&workspace, system, [6.2, 2.1, n, 8.9, 2.6, 30.0]);
    }
    workspace.run("results same=../runs/one.jsonl same=../runs/two.jsonl --audit").succeeds().says("no sheet");
    let sheet = workspace.json("results ../runs --audit").succeeds().json["sheet"].as_str().unwrap().to_owned();
    let rows = std::fs::read_to_string(&sheet).unwrap();
    assert!(rows.lines().count() == 3 && rows.contains("demo-tea/maple-2012/moon-tea/"), "{rows}");
    std::fs::write(&sheet, rows.replace(",,,,,\n", ",a test,model,correct,,\n")).unwrap();
    workspace.run(&format!("audit read '{sheet}'")).succeeds();
    workspace.run("audit report").succeeds().says("say nothing of the rest of gold");
}

#[test]
fn a_whole_review_leaves_out_what_has_no_open_text_and_shows_an_agent_no_paper() {
    let workspace = Workspace::built_demos();
    workspace.run("release 1.0").succeeds();
    workspace.run("export jsonl --out ../out --release 1.0 --task review").succeeds();
    let asked: Value = workspace.read("../out/review.jsonl").parse().unwrap();
    assert!(asked["documents"] == json!([]) && !workspace.path("../out/documents").exists());
    assert!(!["Aspen", "991000", "overview"].iter().any(|it| asked["prompt"].as_str().unwrap().contains(it)));
    let keys: Value = workspace.read("../out/answers/keys.json").parse().unwrap();
    let whole = &keys["instances"][0]["question"]["review"];
    assert_eq!(
        (&whole["unscored"], &whole["blocked"]),
        (&json!(["Linden, 2019"]), &json!(["10.5555/invented.overview"]))
    );
    let graded = workspace.json("grade instances ../out/answers/review.jsonl --release 1.0").succeeds().json;
    assert_eq!(graded["tasks"]["review"]["score"], 1.0);
    workspace.run("tools --from ../out").exits(2).says("partial index");

    // With only the included studies' papers, asking for a text would tell the decision.
    let mut papers: Value = workspace.read("ocr-cache/demo-moss.json").parse().unwrap();
    papers["fulltexts"] = json!([]);
    workspace.write("ocr-cache/demo-moss.json", papers.to_string());
    workspace.run("tools").exits(2).says("would give them away");
}

#[test]
fn files_of_one_name_in_two_folders_are_two_systems() {
    let workspace = Workspace::built_demos();
    workspace.run("export jsonl --out ../out").succeeds();
    let right = workspace.read("../out/answers/rob.jsonl");
    for path in ["good/rob", "bad/rob", "good/mine", "bad/mine"] {
        workspace.write(&format!("../runs/{path}.jsonl"), &right);
    }
    let systems = workspace.json("results ../runs").succeeds().json["systems"].clone();
    assert_eq!(Vec::from_iter(systems.as_object().unwrap().keys()), ["bad", "bad/mine", "good", "good/mine"]);
}

/// The score and the failures of the right answer to the demo's whole review, once `edit` has changed its files.
fn edited_review(workspace: &Workspace, edit: impl Fn(&str, &str) -> String) -> (f64, Vec<String>) {
    let line: serde_json::Value = serde_json::from_str(&workspace.read("../out/answers/review.jsonl")).unwrap();
    let mut reply: serde_json::Value = serde_json::from_str(line["answer"].as_str().unwrap()).unwrap();
    for (name, text) in reply["files"].as_object_mut().unwrap() {
        *text = edit(name, text.as_str().unwrap()).into();
    }
    workspace.write("../edited.jsonl", serde_json::json!({"id": line["id"], "answer": reply.to_string()}).to_string());
    let own = workspace.json("results ../edited.jsonl").succeeds().json["systems"]["edited"]["review"].clone();
    (own["score"].as_f64().unwrap(), own["failures"].as_object().unwrap().keys().cloned().collect())
}

#[test]
fn a_whole_review_is_charged_with_a_wrong_effect_and_never_with_its_own_labels() {
    let workspace = Workspace::built_demos();
    workspace.run("export jsonl --out ../out").succeeds();
    let (score, failures) = edited_review(&workspace, |name, text| match name {
        "effects.csv" => text.replacen(",-0.", ",9.", 1).replacen(",0.", ",9.", 1),
        _ => text.to_owned(),
    });
    assert!(score < 1.0 && failures == ["wrong-effect"], "{score} {failures:?}");
    // Its own label for one study happens to be gold's for another.
    let (score, failures) = edited_review(&workspace, |name, text| match name {
        "screening.csv" => {
            let study = |line: &str| {
                [("991000001", "beech-2009"), ("991000002", "other")].into_iter().find(|it| line.contains(it.0))
            };
            let lines = text.lines().skip(1).map(|line| format!("{line},{}\n", study(line).map_or("", |it| it.1)));
            format!("record,decision,study\n{}", String::from_iter(lines))
        }
        _ => text.replace("beech-2009", "other").replace("aspen-2008", "beech-2009"),
    });
    assert!(score > 0.999_999 && failures.is_empty(), "{score} {failures:?}");
}

#[test]
fn a_study_that_no_record_reports_is_charged_and_so_is_the_significance_that_it_changes() {
    let workspace = Workspace::built_demos();
    workspace.run("export jsonl --out ../out").succeeds();
    let (_, failures) = edited_review(&workspace, |name, text| match name {
        "effects.csv" => format!("{text}fidget-8-weeks,ghost,ghost,0.6,1\n"),
        _ => text.to_owned(),
    });
    assert_eq!(failures, ["stray-study"]);
    // Linden has no open text, so the analysis is pooled again without it, but with the wrongly included Medlar.
    let (_, failures) = edited_review(&workspace, |name, text| match name {
        "search.csv" => format!("{}\n991000012\n991000013\n", text.trim_end()),
        "screening.csv" => {
            let rows = text.lines().skip(1).filter(|line| !line.contains("991000013")).map(|line| format!("{line},\n"));
            format!(
                "record,decision,study\n{}991000012,include,linden\n991000013,include,medlar\n",
                String::from_iter(rows)
            )
        }
        "effects.csv" => format!("{text}fidget-8-weeks,linden,linden,0.6,0.3\nfidget-8-weeks,medlar,medlar,-6,0.2\n"),
        _ => "analysis,estimate,se\nfidget-8-weeks,0.08,0.5\n".to_owned(),
    });
    assert_eq!(failures, ["wrongly-included", "significance-differs"]);
}

#[test]
fn a_further_report_that_the_search_did_not_find_is_given_to_no_agent() {
    let workspace = Workspace::built_demos();
    let late = "<article><front><article-meta><article-id pub-id-type='doi'>10.5555/invented.late</article-id>\
        </article-meta></front><body><p>An invented follow-up, from long after the search.</p></body></article>";
    workspace.write("../late.xml", late);
    for line in ["papers add demo-moss 'Aspen, 2008' ../late.xml --further", "papers ground demo-moss", "rebuild"] {
        workspace.run(line).succeeds();
    }
    workspace.run("export jsonl --task review --out ../out").succeeds();
    let keys: serde_json::Value = serde_json::from_str(&workspace.read("../out/answers/keys.json")).unwrap();
    assert!(!keys.to_string().contains("invented.late"));
    assert!(keys.to_string().contains(r#""unscored":["Aspen, 2008""#), "{keys}");
}

#[test]
fn the_tools_of_a_release_take_later_blocks_from_the_config_and_warn_of_one_that_hides_nothing() {
    let workspace = Workspace::built_demos();
    workspace.run("release 1.0").succeeds();
    workspace.edit("pipelines/demo-moss.toml", "block = [", "block = ['PMID: 991000001', '10.5555/mistyped', ");
    let mut tools = workspace.command("tools --release 1.0");
    let mut server = tools.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    server.kill().unwrap();
    let said = String::from_utf8(server.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("10.5555/mistyped, so it hides nothing") && !said.contains("991000001"), "{said}");
}

#[test]
fn an_unreadable_reply_has_its_reason_but_not_in_the_public_form() {
    let workspace = Workspace::built_demos();
    workspace.run("export jsonl --out ../out").succeeds();
    let first: Value = workspace.read("../out/answers/extraction.jsonl").lines().next().unwrap().parse().unwrap();
    let answer = r#"{"1": {"control_n": "a dozen"}}"#;
    workspace.write("../vague.jsonl", json!({"id": first["id"], "answer": answer}).to_string());
    for (form, is_quoted) in [("", true), ("--public", false)] {
        workspace.run(&format!("results ../vague.jsonl --out ../pages {form}")).succeeds().says("1 unreadable");
        let case = workspace.read("../pages/extraction-1-unreadable-1.html");
        assert_eq!(case.contains("is not a finite number"), is_quoted, "{case}");
    }
}
