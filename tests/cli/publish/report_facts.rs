//! The pages of facts, findings and receipts.

use crate::support::Workspace;
use crate::support::trial::{ALDER, CONFIG, TABLE};

const STUDY: &str = "reports/reviews/trial/study-alder-2019.html";

#[test]
fn a_fact_shows_its_keys_and_cited_cells_and_no_other_column() {
    let workspace = Workspace::trial_of(&TABLE.replace("invented", "an-abstract").replace("Cedar", "<script>"));
    workspace.build("trial");
    let page = workspace.read(STUDY);
    for part in ["id=\"alder-2019/cbt/phq-9/post\"", "<mark>5.25</mark>", "<td>PHQ-9</td>", "Its control arm"] {
        assert!(page.contains(part), "{part}: {page}");
    }
    for (path, bytes) in workspace.files("reports") {
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains("an-abstract"), "{path}");
        assert!(!(path.ends_with(".html") && text.contains("<script>,")), "{path}");
    }
}

#[test]
fn the_maintainers_list_is_ranked_and_safe_in_a_spreadsheet() {
    let table = TABLE.replace("5.25", "-5.25").replace("10.5", "=cmd(1)");
    let workspace = Workspace::trial_of(&table);
    let correction = "[[correction]]\nwhere = { study = \"Cedar, 2021\" }\ncolumn = \"event_arm1\"\nwas = \"12\"\n";
    workspace.append(CONFIG, &format!("{correction}value = \"13\"\nreason = \"An invented slip.\"\n"));
    workspace.build("trial");
    let list = workspace.read("reports/findings.csv");
    let lines: Vec<&str> = list.lines().skip(1).collect();
    assert!(lines[1].contains(",4,event_arm1,12,") && lines[1].contains("An invented slip.,13,"), "{list}");
    assert!(lines[0].contains(",1,sd_arm1,-5.25,") && lines[2].contains(",2,mean_arm1,'=cmd(1),"), "{list}");
    assert!(workspace.read("reports/findings.html").contains("study-alder-2019.html#alder-2019/cbt/phq-9/post"));
}

fn receipt_page(workspace: &Workspace, arguments: &str) -> String {
    let said = workspace.run(&format!("report --receipt {arguments}")).succeeds().to_string();
    let pages = workspace.files("reports/receipts");
    let page = pages.into_iter().find(|(name, _)| said.contains(name.as_str())).unwrap();
    String::from_utf8(page.1).unwrap()
}

#[test]
fn receipts_show_misses_suspect_gold_and_staleness() {
    let workspace = Workspace::trial();
    workspace.build("trial");
    for (name, mean) in [("a", "9.9"), ("b", "9.90"), ("c", "8.4")] {
        let row = format!(
            r#"[{{"study_id":"Alder, 2019","outcome":"PHQ-9","time":"post","experimental_mean":{mean},"experimental_sd":5.25,"experimental_n":38,"control_mean":12.3,"control_sd":6.4,"control_n":42}}]"#
        );
        workspace.write("answer.json", row);
        workspace.run(&format!("grade extraction answer.json --review trial --receipt {name}.json")).succeeds();
    }
    let page = receipt_page(&workspace, "a.json b.json");
    for part in ["mean 9.9, sd 5.25, n 38", "<mark>8.4</mark>", "the same other value", "so suspect: 1."] {
        assert!(page.contains(part), "{part}: {page}");
    }
    assert!(receipt_page(&workspace, "a.json c.json").contains("so suspect: 0."));
    assert!(!receipt_page(&workspace, "a.json a.json").contains("suspect") && !page.contains("Stale"));
    workspace.run(&format!("retire {ALDER} --reason doubt")).succeeds();
    workspace.run("rebuild").succeeds();
    assert_eq!(workspace.files("reports/receipts").len(), 3);
    assert!(receipt_page(&workspace, "a.json").contains("Stale"));
    workspace.json("report --receipt answer.json").exits(2).reports("error", "bad-input");
    workspace.edit(CONFIG, "format = 1", "format = 1\nprivate = true");
    workspace.run("rebuild").succeeds();
    workspace.json("report --receipt a.json").exits(2).reports("error", "usage");
    assert!(workspace.files("reports/receipts").is_empty());
    workspace.run("report --with-documents --receipt a.json").succeeds().says(".goldtrace/report/receipts/");
}

#[test]
fn a_finding_about_several_studies_shows_each_only_its_own_rows() {
    let workspace = Workspace::trial_of(&TABLE.replace("Low,High", "Odd,High").replace("High,Low", "Odd,Low"));
    workspace.build("trial");
    for (study, own, other) in [("alder-2019", 1, 4), ("cedar-2021", 4, 1)] {
        let page = workspace.read(&format!("reports/reviews/trial/study-{study}.html"));
        let (_, source) = page.split_once("Source rows of these judgements").unwrap();
        assert!(source.contains("<mark>Odd</mark>") && source.contains(&format!("<th>row {own}</th>")), "{source}");
        assert!(!source.contains(&format!("<th>row {other}</th>")), "{source}");
    }
}
