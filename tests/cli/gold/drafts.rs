//! A draft never narrows a column's meaning or a cell's, and names what it leaves out. Every table is invented.

use crate::support::{Workspace, list};
use rust_xlsxwriter::{Format, FormatScript, Workbook};

fn added(file: &str, table: impl AsRef<[u8]>) -> (Workspace, serde_json::Value) {
    let workspace = Workspace::new();
    workspace.write(file, table);
    let json = workspace.json(&format!("add trial --table {file}")).succeeds().json;
    (workspace, json)
}

#[test]
fn domains_are_known_by_their_names_as_r_writes_them() {
    let header = "Study,Random.sequence.generation,Allocation.concealment,Selective.reporting,Other.sources.of.bias";
    let (workspace, _) =
        added("rob.csv", format!("{header}\nElm 2001,Low,High,Unclear,Low\nFir 2002,High,Low,Low,Low\n"));
    assert_eq!(workspace.build("trial").tally("trial", "rob"), [8, 0, 0, 0]);
}

#[test]
fn a_rating_of_some_outcomes_is_not_filed_as_the_studys() {
    let blinding = ["Objective", "Subjective"].map(|it| format!("Blinding of outcome assessment: {it} outcomes"));
    let header = format!("Study,Random sequence generation,Allocation concealment,{},Funder", blinding.join(","));
    let (workspace, json) = added("rob.csv", format!("{header}\nElm 2001,Low,High,Low,High,none\n"));
    assert_eq!(list(&json["unmapped"]), [&*blinding[0], &*blinding[1], "Funder"]);
    assert!(workspace.read("pipelines/trial.toml").contains("Subjective outcomes"));
    assert_eq!(workspace.build("trial").tally("trial", "rob"), [2, 0, 0, 0]);
}

#[test]
fn a_footnote_mark_and_an_uncalculated_formula_give_no_wrong_number() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, "study,mean_arm1,sd_arm1,n_arm1,mean_arm2,sd_arm2,n_arm2".split(',')).unwrap();
    for (row, study) in [(1, "Elm 2001"), (2, "Fir 2002")] {
        sheet
            .write(row, 0, study)
            .unwrap()
            .write_row(row, 1, [2.5 + f64::from(row), 1.5, 17.0, 4.5, 1.25, 19.0])
            .unwrap();
    }
    let raised = Format::new().set_font_script(FormatScript::Superscript);
    sheet.write_rich_string(1, 3, &[(&Format::new(), "17"), (&raised, "2")]).unwrap();
    sheet.write_formula(2, 1, "=7-1.5").unwrap();
    let (workspace, _) = added("trials.xlsx", book.save_to_buffer().unwrap());
    workspace.build("trial");
    let gold = workspace.gold("trial", "extraction");
    assert_eq!(gold.stated().into_values().collect::<Vec<_>>(), ["4.5 1.25 19"; 2]);
}

#[test]
fn a_config_without_a_task_says_so() {
    let workspace = Workspace::new();
    workspace.write("trials.csv", "study,year\nHazel,2019\n");
    workspace.run("add mine --table trials.csv").succeeds();
    for line in ["check", "accept mine --all"] {
        workspace.run(line).succeeds().says("declares no task");
    }
}
