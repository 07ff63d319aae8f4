//! A review's page in the report, and those of its analyses.

use crate::support::Workspace;
use crate::support::trial::{CONFIG, TABLE};
use regex::Regex;

const PAGE: &str = "reports/reviews/trial/index.html";
const ANALYSIS: &str = "reports/reviews/trial/analysis-post.html";
const MEANS: &str = "measure = \"MD\"\nmodel = \"FE\"\nwhere = { condition_arm1 = \"cbt\" }";

fn analysed(table: &str, more: &str) -> Workspace {
    let workspace = Workspace::trial_of(table);
    workspace.append(CONFIG, &format!("[[analysis]]\nname = \"post\"\ndescription = \"Invented\"\n{more}\n"));
    workspace.build("trial");
    workspace
}

fn all<'a>(pattern: &str, page: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(page).map(|it| it.get(1).unwrap().as_str()).collect()
}

fn holds(page: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(page.contains(part), "{part} is not in {page}"));
}

#[test]
fn a_forest_plot_has_the_model_s_weights_and_leads_to_each_arm() {
    let workspace = analysed(TABLE, MEANS);
    let page = workspace.read(PAGE);
    // The variances are 5.25²/38 + 6.4²/42 = 1.7006 and 4.1²/20 + 4.9²/21 = 1.9838.
    assert_eq!(all(r#"class="n">([\d.]+%)<"#, &page), ["53.8%", "46.2%", "100%"]);
    holds(&page, &["−3.90 [−6.46, −1.34]", "href=\"study-alder-2019.html#alder-2019/wl/phq-9/post\">12.3 (6.4), n 42"]);
    assert!(!page.contains("favours"), "no direction is declared");
    holds(
        &workspace.read(ANALYSIS),
        &["id=\"analysis/post\"", "y = 8.4 − 12.3", "v = 5.25²/38 + 6.4²/42", "Rows left out", "Cedar, 2021"],
    );
}

#[test]
fn the_sides_are_named_by_the_outcome_s_direction() {
    for (positive, left, effect) in
        [("", "experimental", "y = 8.4 − 12.3"), ("positive = \"benefit\"", "control", "y = −(8.4 − 12.3)")]
    {
        let workspace = analysed(TABLE, &format!("{MEANS}\n{positive}\n[[extraction.direction]]\nbetter = \"lower\""));
        holds(&workspace.read(ANALYSIS), &[&format!("← favours {left}"), effect]);
    }
}

#[test]
fn ratios_are_shown_as_ratios() {
    let page = analysed(TABLE, "measure = \"RR\"\nmodel = \"MH\"").read(ANALYSIS);
    holds(&page, &["RR 2.48 [0.99, 6.19]", "ln((12/30) / (5/31))", "logarithmic"]);
    assert_eq!(all(r#"y="20">([^<]+)<"#, &page), ["0.5", "1", "2", "4", "8"]);
}

#[test]
fn a_study_s_name_stays_text() {
    let table = TABLE.replace("Alder, 2019", "<script>alert(1)</script>").replace("Björk, 2020", "../x");
    let workspace = analysed(&table, MEANS);
    for page in [PAGE, ANALYSIS].map(|path| workspace.read(path)) {
        holds(&page, &["&lt;script&gt;alert(1)&lt;/script&gt;", ">../x<"]);
        assert!(!page.contains("<script") && !page.contains("href=\"../x"));
    }
}

#[test]
fn two_levels_are_not_passed_off_as_three_and_what_is_kept_out_says_why() {
    let workspace = Workspace::trial_of(&TABLE.replace("Some concerns", "Low"));
    workspace
        .append(CONFIG, "levels = 2\n[[exclude]]\nwhere = { study = \"Cedar, 2021\" }\nreason = \"Not a trial\"\n");
    workspace.build("trial");
    let page = workspace.read(PAGE);
    assert_eq!(all(r#"aria-label="([a-z ]+)">.</a>"#, &page), ["low", "not low", "low", "low", "excluded", "excluded"]);
    holds(&page, &["two levels", "Extraction: excluded", "Not a trial (2)", "#cedar-2021/tau/hdrs/post"]);
    holds(&page, &["3 studies in the pinned table; less 1 with no accepted", "rob-gates after rob"]);
    assert!(!page.contains("records identified") && !page.contains("analysis-gates"), "it has no search or analysis");
}

#[test]
fn the_demo_s_page_has_its_search_and_no_broken_link_within_the_review() {
    let workspace = Workspace::empty();
    workspace.init_demo();
    workspace.run("rebuild").succeeds();
    let read = |name: &str| workspace.read(&format!("reports/reviews/demo/{name}"));
    holds(
        &read("index.html"),
        &["Until 2023-01-01", "records identified", ": quarantined", "analyses after grounding"],
    );
    for name in ["index.html", "analysis-gloom-post.html"] {
        for link in all(r#"href="([^":.][^":]*)""#, &read(name)) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = read(if file.is_empty() { name } else { file });
            assert!(anchor.is_empty() || target.contains(&format!("id=\"{anchor}\"")), "{link} in {name}");
        }
    }
}

#[test]
fn the_page_of_a_study_that_gives_nothing_names_its_rows() {
    let workspace = Workspace::new();
    let head = "Study,Outcome,Intervention mean,Intervention SD,Intervention N,Control mean,Control SD,Control N";
    workspace.write("trials.csv", format!("{head}\nHazel 2019,pain,3.1,1.4,42,4.0,1.6,40\nIvy 2020,pain,,,,,,\n"));
    workspace.run("add mine --table trials.csv").succeeds();
    workspace.build("mine").succeeds();
    holds(&workspace.read("reports/reviews/mine/study-ivy-2020.html"), &["uses this study", "after the header: 2."]);
}
