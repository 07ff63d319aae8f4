//! `papers ground`, its gate, and `rebuild --deep`.

use crate::support::trial::{ALDER, CONFIG, TABLE};
use crate::support::{Workspace, real};
use serde_json::Value;

const MANIFEST: &str = "ocr-cache/trial.json";
const WAITLIST: &str = "trial/alder-2019/wl/phq-9/post";

/// An invented report of the trial "Alder, 2019", with the waitlist's cell after treatment as given.
fn report(waitlist: &str) -> String {
    format!(
        "<article><front><article-meta><title-group><article-title>An invented trial</article-title></title-group>\
        </article-meta></front><body><sec><title>Results</title><p>Quillworts were not harmed.</p><table-wrap>\
        <label>Table 2</label><caption><p>PHQ-9 scores, mean (SD)</p></caption><table>\
        <thead><tr><th/><th>CBT (n = 38)</th><th>Waitlist (n = 42)</th></tr></thead><tbody>\
        <tr><td>PHQ-9 baseline</td><td>15.1 (4.75)</td><td>12.3 (5.9)</td></tr>\
        <tr><td>PHQ-9 post-treatment</td><td>8.4 (5.25)</td><td>{waitlist}</td></tr>\
        </tbody></table></table-wrap></sec></body></article>"
    )
}

fn grounded(waitlist: &str) -> Workspace {
    let workspace = Workspace::trial();
    workspace.build("trial");
    workspace.write("../alder.xml", report(waitlist));
    workspace.run("papers add trial 'Alder, 2019' ../alder.xml").succeeds();
    workspace.run("papers ground trial").succeeds();
    workspace
}

fn verdict(workspace: &Workspace, id: &str) -> Value {
    workspace.json(&format!("explain {id}")).succeeds().json["facts"][0]["grounding"]["verdict"].clone()
}

#[test]
fn verdicts_reach_gold_and_the_accounting_without_the_papers_words() {
    let workspace = grounded("12.3 (6.4)");
    let manifest = workspace.read(MANIFEST);
    workspace.run("rebuild --deep").succeeds();
    assert_eq!(workspace.gold("trial", "grounding").ids(), [ALDER, WAITLIST]);
    assert!(workspace.read("reports/accounting.md").contains("| trial | 2 | 0 | 0 | 0 | 0 | 0 | 5 | 0 |"));
    workspace.run(&format!("explain {ALDER}")).says("mean 8.4 at table 1, row 3, column 2").says("«8.4» (5.25)");
    for text in [manifest.clone(), workspace.read("gold/trial/grounding.jsonl")] {
        assert!(!text.contains("post-treatment") && !text.contains("invented"), "{text}");
    }
    workspace.run("papers ground trial").succeeds();
    assert_eq!(workspace.read(MANIFEST), manifest);

    workspace.remove(".goldtrace");
    workspace.run("rebuild --check").succeeds();
    workspace.run(&format!("explain {ALDER}")).succeeds().says("mean 8.4 at table 1");
    workspace.json("rebuild --deep").exits(3).reports("error", "unreachable");
    workspace.json("papers ground trial").exits(3);
    assert_eq!(workspace.read(MANIFEST), manifest, "a missing paper must not cost its verdicts");
}

#[test]
fn a_conflict_fails_the_build_until_the_fact_is_corrected() {
    let workspace = grounded("11.7 (6.4)");
    let refused = workspace.refuses("rebuild", "contradicted-by-paper");
    refused.finding_at("contradicted-by-paper", 1, "mean_arm2");
    workspace.append(
        CONFIG,
        "[[correction]]\nwhere.study = 'Alder, 2019'\ncolumn = 'mean_arm2'\nwas = '12.3'\nvalue = '11.7'\nreason = 'Table 2'\n",
    );
    workspace.run("accept trial --changed --reason 'Table 2'").succeeds();
    workspace.run("rebuild").succeeds();
    assert_eq!(verdict(&workspace, WAITLIST), "not-checked");
    workspace.run("papers ground trial").succeeds();
    assert_eq!(verdict(&workspace, WAITLIST), "located");
}

#[test]
fn a_retired_conflict_stays_on_record_and_cannot_be_accepted_again() {
    let workspace = grounded("11.7 (6.4)");
    workspace.run(&format!("retire {WAITLIST} --reason 'the paper prints 11.7'")).succeeds();
    workspace.run("papers ground trial").succeeds();
    workspace.run("rebuild --deep").succeeds();
    assert!(workspace.read("reports/accounting.md").contains("| trial | 1 | 0 | 0 | 0 | 1 | 0 | 5 | 0 |"));
    assert!(workspace.read("reports/reviews/trial/index.html").contains("#review=trial&amp;verdict=conflicting\""));
    workspace.json(&format!("accept trial {WAITLIST} --reason again")).exits(1);
}

#[test]
fn an_overrule_holds_only_for_the_numbers_that_it_cites() {
    let workspace = grounded("11.7 (6.4)");
    workspace.append(
        CONFIG,
        &format!("[[papers.overrule]]\nid = '{WAITLIST}'\nprinted = 'mean=11.7'\nreason = 'an erratum'\n"),
    );
    workspace.run("rebuild --deep").succeeds();
    assert_eq!(verdict(&workspace, WAITLIST), "ambiguous");
    workspace.edit(CONFIG, "mean=11.7", "mean=11.8");
    workspace.refuses("rebuild", "stale-decision").reports("error", "contradicted-by-paper");
}

#[test]
fn a_changed_value_or_another_document_makes_a_verdict_stale() {
    let workspace = grounded("12.3 (6.4)");
    workspace.repin_trial(&TABLE.replace("8.4,", "8.5,"));
    assert_eq!([verdict(&workspace, ALDER), verdict(&workspace, WAITLIST)], ["not-checked", "located"]);
    workspace.write("../more.xml", report("not given"));
    workspace.run("papers add trial 'Alder, 2019' ../more.xml --supplement").succeeds();
    assert_eq!(verdict(&workspace, WAITLIST), "not-checked");
}

#[test]
fn deep_notices_a_moved_location_and_a_hidden_conflict() {
    let workspace = grounded("11.7 (6.4)");
    let manifest = workspace.read(MANIFEST);
    workspace.write(MANIFEST, manifest.replace("\"conflicting\"", "\"not-found\""));
    workspace.run("rebuild").succeeds();
    workspace.refuses("rebuild --deep", "contradicted-by-paper");

    workspace.write(MANIFEST, manifest.replace("\"row\":3", "\"row\":2"));
    workspace.run(&format!("retire {WAITLIST} --reason wrong")).succeeds();
    workspace.run("rebuild").succeeds();
    workspace.refuses("rebuild --deep", "untraceable");
}

#[test]
fn check_reports_an_entry_or_a_paper_that_names_nothing() {
    let workspace = grounded("12.3 (6.4)");
    let entries = "[papers.reports]\n'Alder, 2019' = '10.5555/a'\n[papers.names]\n'PHQ-9' = ['mood']\n";
    workspace.append(CONFIG, entries);
    assert_eq!(workspace.json("check").succeeds().findings("bad-config").count(), 0);
    workspace.edit(CONFIG, "'Alder, 2019' =", "'Adler, 2019' =");
    workspace.edit(CONFIG, "'PHQ-9' =", "'phq-9' =");
    workspace.run("check").succeeds().says("names \"Adler, 2019\"").says("did you mean \"PHQ-9\"");
    workspace.edit(MANIFEST, "Alder, 2019", "Alder 2019");
    workspace.run("check").succeeds().says("the papers of \"Alder 2019\" are not used");
}

#[test]
fn a_verdict_of_earlier_rules_is_not_checked() {
    let workspace = grounded("12.3 (6.4)");
    workspace.edit(MANIFEST, "\"rules\":2,", "\"rules\":1,");
    assert_eq!(verdict(&workspace, ALDER), "not-checked");
}

#[test]
fn a_further_report_is_searched_and_kept_and_a_protocol_is_not_searched() {
    for (option, expected) in [("--further", "located"), ("--protocol", "not-found")] {
        let workspace = Workspace::trial();
        workspace.write("../first.xml", "<article><body><p>An invented design.</p></body></article>");
        workspace.write("../second.xml", report("12.3 (6.4)"));
        workspace.run("papers add trial 'Alder, 2019' ../first.xml").succeeds();
        workspace.run(&format!("papers add trial 'Alder, 2019' ../second.xml {option}")).succeeds();
        workspace.write("../first.xml", "<article><body><p>Another invented design.</p></body></article>");
        workspace.run("papers add trial 'Alder, 2019' ../first.xml --replace").succeeds();
        workspace.run("papers ground trial").succeeds();
        assert_eq!((workspace.documents().len(), verdict(&workspace, ALDER)), (2, expected.into()));
    }
}

#[test]
fn where_gold_names_no_time_the_papers_is_asked_for() {
    let workspace = Workspace::trial();
    workspace.edit(CONFIG, "time = [\"time\"]\n", "");
    workspace.write("../alder.xml", report("12.3 (6.4)").replace("post-treatment", "at week 9"));
    workspace.run("papers add trial 'Alder, 2019' ../alder.xml").succeeds();
    workspace.run("papers ground trial").succeeds();
    workspace.build("trial");
    let answer = "study_id,outcome,data_type,arm,comparator,time,experimental_mean,experimental_sd,experimental_n,\
        control_mean,control_sd,control_n\n\"Alder, 2019\",PHQ-9,continuous,cbt,wl,9 weeks,8.4,5.25,38,12.3,6.4,42\n";
    workspace.write("../answer.csv", answer);
    assert_eq!(workspace.json("grade extraction ../answer.csv --review trial").succeeds().json["score"], 1.0);
    workspace.append(CONFIG, "[protocol]\ntitle = 'Invented'\nquestion = 'Invented?'\nsource = 'Invented.'\n");
    workspace.run("rebuild").succeeds();
    workspace.run("export harbor --task extraction --out ../tasks").succeeds();
    let files = workspace.files("../tasks");
    assert!(files.values().any(|bytes| bytes.len() < 9999 && String::from_utf8_lossy(bytes).contains("9 weeks")));
}

#[test]
fn a_damaged_or_newer_manifest_is_refused() {
    let workspace = grounded("12.3 (6.4)");
    let manifest = workspace.read(MANIFEST);
    workspace.write(MANIFEST, &manifest[..manifest.len() / 2]);
    workspace.run("rebuild").exits(2).says(MANIFEST);
    workspace.write(MANIFEST, manifest.replace("\"format\": 1", "\"format\": 2"));
    workspace.run("rebuild").exits(2).says("upgrade goldtrace");
    workspace.write(MANIFEST, format!("\u{feff}{}", manifest.replace('\n', "\r\n")));
    workspace.run("rebuild").succeeds();
}

#[cfg(feature = "ocr")]
#[test]
fn the_demos_scan_is_grounded_by_real_ocr_and_other_ocr_is_only_drift() {
    let workspace = Workspace::empty();
    workspace.init_demo();
    assert!(!workspace.path("ocr-cache/text").exists());
    workspace.run("rebuild --deep").succeeds();
    let run = workspace.json("papers ground demo").succeeds();
    assert_eq!(run.json["ocr_runs"], 0, "--deep left its OCR in the cache");
    let located = |fact: &&Value| fact["verdict"] == "located" && fact["grounding"]["printed"][0]["at"]["ocr"] == true;
    assert!(run.json["facts"].as_array().unwrap().iter().filter(located).count() >= 2, "{run}");

    let mut manifest: Value = serde_json::from_str(&workspace.read("ocr-cache/demo.json")).unwrap();
    let first =
        manifest["verdicts"].as_array_mut().unwrap().iter_mut().find(|it| it["grounding"]["verdict"] == "located");
    first.unwrap()["grounding"]["printed"][0]["at"]["boxes"][0][0] = 1.into();
    workspace.write("ocr-cache/demo.json", manifest.to_string());
    workspace.refuses("rebuild --deep", "untraceable");
    manifest["documents"][0]["reading"]["ocr_text"] = "0".repeat(64).into();
    workspace.write("ocr-cache/demo.json", manifest.to_string());
    workspace.json("rebuild --deep").succeeds().reports("warning", "ocr-drift");
}

#[test]
fn the_shipped_manifests_are_what_the_real_papers_give() {
    let mirror = mirror!();
    let workspace = Workspace::new().with_mirror(&mirror);
    let reviews = ["bodily-distress", "depression", "depression-selfguided"];
    for review in reviews {
        let files = ["pipelines/?.toml", "pipelines/?.ledger", "upstream-pins/?.toml", "ocr-cache/?.json"];
        for file in files.map(|file| file.replace('?', review)) {
            workspace.write(&file, std::fs::read(real::in_crate(&file)).unwrap());
        }
    }
    let deep = workspace.json("rebuild --deep --only extraction").succeeds();
    assert!(deep.findings("curation").all(|it| !it["message"].to_string().contains("was recorded")), "{deep}");

    let grounding = |id: &str| workspace.json(&format!("explain {id}")).json["facts"][0]["grounding"].clone();
    let alda = grounding("bodily-distress/alda-2011/tau/vas/post-10-weeks");
    assert_eq!((&alda["verdict"], &alda["conflicts"][0]), (&"conflicting".into(), &"mean".into()), "{alda}");
    assert_eq!(alda["printed"][0]["value"], 38.68);
    let furukawa = grounding("depression/furukawa-2012/cbt");
    assert_eq!(furukawa["verdict"], "derived", "{furukawa}");
    assert_eq!(furukawa["proposals"][0]["value"], "sd");
}
