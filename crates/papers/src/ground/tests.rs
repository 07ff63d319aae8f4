//! Every table and sentence here is invented.

use super::*;
use crate::{Anchor, Paragraph, Row, Table, TableCell};
use goldtrace_model::Verdict::{self, Ambiguous, Conflicting, Derived, Located, NotFound, Unconfirmed};
use goldtrace_model::{Aspect, Rect};

/// Cells are split at `|`. The first row is the head.
fn paper(rows: &[&str], prose: &str) -> Document {
    let cell = |(column, text): (usize, &str)| TableCell { column, columns: 1, rows: 1, text: text.into() };
    let row = |(at, row): (usize, &&str)| Row { head: at == 0, cells: row.split('|').enumerate().map(cell).collect() };
    Document {
        tables: vec![Table { rows: rows.iter().enumerate().map(row).collect(), ..Table::default() }],
        paragraphs: vec![Paragraph { text: prose.into(), ..Paragraph::default() }],
        ..Document::default()
    }
}

/// Grounds the values of `cbt` and of `wl`.
fn check(document: &Document, outcome: &str, values: [&str; 2]) -> Vec<Grounding> {
    check_as(document, [outcome, "post", "cbt", "wl"], values)
}

fn check_as(document: &Document, [outcome, time, one, two]: [&str; 4], values: [&str; 2]) -> Vec<Grounding> {
    let claim = |((arm, role), values): ((&str, Role), &str)| {
        let values: Vec<Decimal> = values.split(' ').map(|value| Decimal::parse(value).unwrap()).collect();
        let names: &[&str] = if values.len() == 2 { &["events", "n"] } else { &["mean", "sd", "n"] };
        let values = names.iter().map(|name| (*name).to_owned()).zip(values).collect();
        let (arm, outcome, time) = (vec![arm.into()], vec![outcome.into()], vec![time.into()]);
        Claim { arm, outcome, time, comparisons: vec![("c".into(), role)], values }
    };
    let arms = [(one, Role::Experimental), (two, Role::Control)];
    Reports::new(&[(Digest::of("x"), document.clone())])
        .ground(&arms.into_iter().zip(values).map(claim).collect::<Vec<_>>())
}

fn verdicts(document: &Document, outcome: &str, values: [&str; 2]) -> Vec<Verdict> {
    check(document, outcome, values).iter().map(|grounding| grounding.verdict).collect()
}

fn scores() -> Document {
    let head = "|CBT (n = 31)|Waiting list (n = 29)";
    paper(&[head, "PHQ-9", "Baseline|17.2 (3.1)|16.8 (3.4)", "Post-treatment|8.40 (4.15)|13.9 (5.25)"], "")
}

#[test]
fn values_are_located_in_their_cell_with_the_n_of_its_head() {
    let found = check(&scores(), "phq-9", ["8.4 4.15 31", "13.9 5.25 29"]);
    let spots: Vec<_> = found[1].printed.iter().map(|number| (number.at.row, number.at.column)).collect();
    assert_eq!((found[0].verdict, found[1].verdict), (Located, Located));
    assert_eq!(spots, [(Some(4), Some(3)), (Some(4), Some(3)), (Some(1), Some(3))]);
    assert_eq!(verdicts(&scores(), "phq-9", ["8.4 4.15 29", "13.9 5.25 29"]), [Conflicting, Located]);
    assert_eq!(verdicts(&scores(), "phq-9", ["-8.4 4.15 31", "13.9 5.25 29"]), [Conflicting, Located]);
    assert_eq!(verdicts(&scores(), "phq-9", ["1.5 2.5 31", "3.5 4.5 29"]), [NotFound, NotFound]);
}

#[test]
fn a_baseline_value_or_swapped_arms_conflict_unless_ocr_is_unsure() {
    let (mut document, values) = (scores(), ["8.4 4.15 31", "16.8 5.25 29"]);
    let found = &check(&document, "phq-9", values)[1];
    assert_eq!((found.verdict, found.printed[0].value.to_f64()), (Conflicting, 13.9));
    assert_eq!(found.conflicts, ["mean"]);
    assert_eq!(verdicts(&document, "phq-9", ["13.9 5.25 31", "8.4 4.15 29"]), [Conflicting, Conflicting]);
    let word = Anchor { range: 0..4, page: 1, rect: Rect::default(), confidence: Some(55) };
    document.tables[0].rows[3].cells[2].text.anchors.push(word);
    assert_eq!(verdicts(&document, "phq-9", values), [Located, Ambiguous]);
}

#[test]
fn arms_may_be_rows_with_a_column_for_each_statistic() {
    let document = paper(&["Sleep|n|Mean|SE", "CBT|25|6.52|0.30", "Waiting list|36|5.11|0.25"], "");
    let found = check(&document, "sleep", ["6.52 1.50 25", "5.11 0.25 36"]);
    assert_eq!((found[0].verdict, found[0].proposals[0].formula.as_str()), (Derived, "sd-from-se"));
    assert_eq!(found[1].verdict, Ambiguous);
}

#[test]
fn a_sentence_gives_counts_but_lone_numbers_prove_nothing() {
    let document = paper(&[], "Relapse was seen in 12/40 in the CBT group and 21/38 in the waiting list group.");
    assert_eq!(verdicts(&document, "relapse", ["12 40", "21 38"]), [Located, Located]);
    assert_eq!(verdicts(&document, "relapse", ["21 38", "12 40"]), [Conflicting, Conflicting]);
    let document = paper(&[], "We had 12 clinics. Relapse was studied for 40 days. Some 21 nurses made 38 calls.");
    assert_eq!(verdicts(&document, "relapse", ["12 40", "21 38"]), [NotFound, NotFound]);
}

#[test]
fn a_list_is_paired_with_the_arms_in_its_order() {
    let document = paper(
        &[],
        "Relapse after treatment was 20% (6/30) and 50% (15/30) with CBT and the waiting list, respectively.",
    );
    assert_eq!(verdicts(&document, "relapse", ["6 30", "15 30"]), [Located, Located]);
    assert_eq!(verdicts(&document, "relapse", ["15 30", "6 30"]), [Conflicting, Conflicting]);
}

const SLEEP: [&str; 2] = ["|CBT|Waiting list", "Sleep after treatment|6.52 (1.50)|5.11 (1.25)"];

#[test]
fn equal_groups_are_never_assumed() {
    let values = ["6.52 1.5 20", "5.11 1.25 20"];
    let found = check(&paper(&SLEEP, "Forty adults were randomly put in two groups."), "sleep", values);
    assert_eq!((found[0].verdict, &found[0].unconfirmed[..]), (Unconfirmed, &[Aspect::N][..]));
    assert_eq!(verdicts(&paper(&SLEEP, "Twenty adults joined a crossover trial."), "sleep", values), [Located; 2]);
}

#[test]
fn the_n_is_that_of_those_whom_the_result_is_of() {
    let prose = "We randomised adults to CBT (n = 30) or a waiting list (n = 32). \
        In all, 24 in the CBT group and 27 in the waiting list group completed the trial.";
    let (began, ended) = (["6.52 1.5 30", "5.11 1.25 32"], ["6.52 1.5 24", "5.11 1.25 27"]);
    let mut document = paper(&SLEEP, prose);
    assert_eq!([began, ended].map(|it| verdicts(&document, "sleep", it)), [[Unconfirmed; 2], [Located; 2]]);
    document.tables[0].caption = "Intention-to-treat analysis".into();
    assert_eq!([began, ended].map(|it| verdicts(&document, "sleep", it)), [[Located; 2], [Unconfirmed; 2]]);
    let headed = paper(&["|CBT (n = 26)|Waiting list (n = 28)", SLEEP[1]], prose);
    assert_eq!(verdicts(&headed, "sleep", ended), [Unconfirmed; 2]);
}

#[test]
fn a_row_label_may_give_each_arms_n() {
    let rows = ["|CBT (n = 31)|Waiting list (n = 29)", "Sleep (n = 25/27)|6.52 (1.50)|5.11 (1.25)"];
    assert_eq!(verdicts(&paper(&rows, ""), "sleep", ["6.52 1.5 25", "5.11 1.25 27"]), [Located; 2]);
    assert_eq!(verdicts(&paper(&rows, ""), "sleep", ["6.52 1.5 31", "5.11 1.25 29"]), [Unconfirmed; 2]);
}

#[test]
fn a_row_belongs_to_the_outcome_that_it_names_by_the_papers_own_definitions() {
    let head = "|CBT (n = 31)|Waiting list (n = 29)";
    let rows = [head, "WS|8.40 (4.15)|13.9 (5.25)", "NFI|9.15 (4.35)|12.7 (5.05)", "Falls|0|0", "Rash|0|2"];
    let document = paper(&rows, "We used the Worry Scale (WS) and the Night Fear Index (NFI).");
    assert_eq!(verdicts(&document, "worry", ["8.4 4.15 31", "13.9 5.25 29"]), [Located; 2]);
    assert_eq!(verdicts(&document, "worry", ["9.15 4.35 31", "12.7 5.05 29"]), [Conflicting; 2]);
    assert_eq!(check(&document, "joy", ["9.15 4.35 31", "12.7 5.05 29"])[0].unconfirmed, [Aspect::Outcome]);
    assert_eq!(verdicts(&document, "falls", ["0 31", "0 29"]), [Located; 2]);
    assert_eq!(verdicts(&document, "deaths", ["0 31", "0 29"]), [NotFound; 2]);
}

#[test]
fn without_a_time_in_gold_the_papers_is_recorded_and_the_baseline_conflicts() {
    let head = "|CBT (n = 31)|Waiting list (n = 29)";
    let rows = [
        head,
        "Worry",
        "Week 0|17.2 (3.1)|16.8 (3.4)",
        "Week 6|8.40 (4.15)|13.9 (5.25)",
        "Month 9|9.1 (4.3)|12.7 (5.1)",
    ];
    let found = |values| check_as(&paper(&rows, ""), ["worry", "", "cbt", "wl"], values).remove(0);
    let later = found(["8.4 4.15 31", "13.9 5.25 29"]);
    assert_eq!((later.verdict, later.time.as_deref()), (Located, Some("6 weeks")));
    assert_eq!(found(["17.2 3.1 31", "16.8 3.4 29"]).verdict, Conflicting);
}

#[test]
fn without_names_the_paper_must_show_which_arm_is_the_control() {
    let rows = ["|Group A (n = 31)|Group B (n = 29)", SLEEP[1]];
    let (right, exchanged) = (["5.11 1.25 29", "6.52 1.5 31"], ["6.52 1.5 31", "5.11 1.25 29"]);
    let found =
        |prose, values| check_as(&paper(&rows, prose), ["sleep", "", "experimental", "control"], values).remove(0);
    assert_eq!(found("", right).unconfirmed, [Aspect::Arm]);
    let prose = "Group A received a placebo. Group B received tea.";
    assert_eq!([right, exchanged].map(|values| found(prose, values).verdict), [Located, Conflicting]);
}

#[test]
fn a_sign_or_unit_that_gold_changed_for_both_arms_is_derived_and_not_asked() {
    for values in [["-8.4 4.15 31", "-13.9 5.25 29"], ["84 41.5 31", "139 52.5 29"]] {
        let found = check(&scores(), "phq-9", values).remove(0);
        assert_eq!((found.verdict, found.can_be_asked()), (Derived, false));
    }
}

#[test]
fn bare_counts_follow_the_order_in_which_a_sentence_names_the_arms() {
    let prose = "We analysed CBT (n = 51) and waiting list (n = 46) patients. \
        Relapse was rarer with CBT than with the waiting list (4 vs. 30).";
    assert_eq!(verdicts(&paper(&[], prose), "relapse", ["4 51", "30 46"]), [Located; 2]);
    assert!(!verdicts(&paper(&[], prose), "relapse", ["30 46", "4 51"])[0].is_grounded());
}

#[test]
fn a_follow_up_stored_as_the_end_of_treatment_conflicts() {
    let head = "|CBT (n = 31)|Waiting list (n = 29)";
    let rows = [head, "PHQ-9", "Post-treatment|8.40 (4.15)|13.9 (5.25)", "Follow-up|9.15 (4.35)|12.7 (5.05)"];
    assert_eq!(verdicts(&paper(&rows, ""), "phq-9", ["8.4 4.15 31", "12.7 5.05 29"]), [Located, Conflicting]);
}

const HEAD: &str = "|CBT (n = 31)|Waiting list (n = 29)";
const VALUES: [&str; 2] = ["8.4 4.1 31", "13.9 5.2 29"];

/// A table with `VALUES` in the row `label`.
fn captioned(caption: &str, label: &str) -> Document {
    let mut document = paper(&[HEAD, &format!("{label}|8.4 (4.1)|13.9 (5.2)")], "");
    document.tables[0].caption = caption.into();
    document
}

#[test]
fn a_span_in_an_outcomes_name_is_not_the_time_that_is_asked_for() {
    for label in ["6-minute walk", "24-hour urine", "Free T4", "Drinks in the past 7 days", "Impression of change"] {
        let found = check_as(&captioned("Outcomes at 12 weeks", label), [label, "", "cbt", "wl"], VALUES).remove(0);
        assert_eq!((found.verdict, found.time.as_deref()), (Located, Some("12 weeks")), "{label}");
    }
    assert!(!check(&captioned("Baseline characteristics", "24-hour urine"), "urine", VALUES)[0].verdict.is_grounded());
}

#[test]
fn a_word_like_before_in_an_outcomes_name_is_no_conflict() {
    for label in ["Basal insulin", "Insulin before discharge"] {
        assert_eq!(verdicts(&captioned("Outcomes", label), "insulin", VALUES), [Unconfirmed; 2], "{label}");
    }
}

#[test]
fn one_opposite_word_or_another_number_makes_another_outcome() {
    let pairs =
        [("Diastolic pressure", "systolic pressure"), ("HDL cholesterol", "LDL cholesterol"), ("PHQ-15", "PHQ-9")];
    for (label, outcome) in pairs {
        assert_eq!(verdicts(&captioned("Outcomes", label), label, VALUES), [Located; 2]);
        assert_eq!(check(&captioned("Outcomes", label), outcome, VALUES)[0].unconfirmed, [Aspect::Outcome]);
    }
}

#[test]
fn a_count_that_is_denied_narrowed_or_a_percentage_is_not_grounded() {
    let verdict = |label: &str| verdicts(&paper(&[HEAD, &format!("{label}|21|25")], ""), "pain", ["21 31", "25 29"])[0];
    let labels = ["Pain, n", "No. of patients with pain", "No pain", "Severe pain", "Pain, %"];
    assert_eq!(labels.map(verdict), [Located, Located, Unconfirmed, Unconfirmed, Ambiguous]);
    let prose = "We analysed CBT (n = 31) and waiting list (n = 29) patients. No data on mortality were collected.";
    assert_eq!(verdicts(&paper(&[], prose), "mortality", ["0 31", "0 29"]), [NotFound; 2]);
}

#[test]
fn another_table_of_the_same_outcome_may_be_the_one_that_gold_means() {
    let with_both = |first: &str, second: &str, time: &str| {
        let mut document = captioned(first, "Worry");
        document.tables.extend(paper(&[HEAD, "Worry|10.1 (3.3)|14.4 (4.4)"], "").tables);
        document.tables[1].caption = second.into();
        check_as(&document, ["worry", time, "cbt", "wl"], VALUES)[0].verdict
    };
    assert_eq!(with_both("Outcomes at 3 months", "Outcomes at 6 months", "3 months"), Located);
    assert_eq!(with_both("Outcomes at 6 months", "Outcomes at 3 months", "3 months"), Unconfirmed);
    assert_eq!(with_both("Outcomes at follow-up", "Outcomes after treatment", "post"), Unconfirmed);
    assert_eq!(with_both("Outcomes", "Outcomes at 6 months", ""), Unconfirmed);
    assert_eq!(with_both("Women after treatment", "Outcomes after treatment", "post"), Unconfirmed);
}

#[test]
fn a_change_is_no_score_and_a_captions_median_no_mean() {
    let rows = [HEAD, "Worry", "Week 12|8.8 (4.4)|2.9 (5.5)", "Change at week 12|8.4 (4.1)|13.9 (5.2)"];
    let verdict = |time| check_as(&paper(&rows, ""), ["worry", time, "cbt", "wl"], VALUES)[0].verdict;
    assert_eq!(["12 weeks", "change at 12 weeks"].map(verdict), [Unconfirmed, Located]);
    assert_eq!(verdicts(&captioned("Outcomes as median (IQR)", "Worry"), "worry", VALUES), [Ambiguous; 2]);
}

#[test]
fn the_number_randomised_is_not_the_n_once_some_have_left() {
    let (prose, values) =
        ("We randomised adults to CBT (n = 30) or a waiting list (n = 32).", ["6.52 1.5 30", "5.11 1.25 32"]);
    assert_eq!(verdicts(&paper(&SLEEP, prose), "sleep", values), [Located; 2]);
    for loss in ["Several dropped out.", "One was excluded from the final analysis."] {
        assert_eq!(verdicts(&paper(&SLEEP, &format!("{prose} {loss}")), "sleep", values), [Unconfirmed; 2]);
    }
    let rows = [HEAD, "Sleep|6.52 (1.50) [25]|5.11 (1.25) [27]"];
    assert_eq!(verdicts(&paper(&rows, ""), "sleep", ["6.52 1.5 25", "5.11 1.25 27"]), [Located; 2]);
}

#[test]
fn imputed_results_are_of_all_who_were_randomised() {
    let prose = "We randomised adults to CBT (n = 30) or a waiting list (n = 32). \
        In all, 24 in the CBT group and 27 in the waiting list group completed the trial. \
        Missing data were imputed, by intention to treat.";
    let (began, ended) = (["6.52 1.5 30", "5.11 1.25 32"], ["6.52 1.5 24", "5.11 1.25 27"]);
    let found = [began, ended].map(|it| verdicts(&paper(&SLEEP, prose), "sleep", it));
    assert_eq!(found, [[Located; 2], [Unconfirmed; 2]]);
}

#[test]
fn an_n_above_every_size_of_the_arm_conflicts_and_a_smaller_one_may_be_those_who_were_left() {
    let document = paper(&SLEEP, "We analysed CBT (n = 30) and waiting list (n = 32) patients.");
    let verdict = |own| verdicts(&document, "sleep", [own, "5.11 1.25 32"])[0];
    assert_eq!(["6.52 1.5 80", "6.52 1.5 28"].map(verdict), [Conflicting, Unconfirmed]);
}

#[test]
fn the_row_with_just_the_outcomes_words_shows_that_a_longer_one_is_another() {
    let document = paper(&[HEAD, "Fat mass|9.15 (4.35)|12.7 (5.05)", "Fat-free mass|8.4 (4.1)|13.9 (5.2)"], "");
    assert_eq!(verdicts(&document, "fat mass", VALUES), [Conflicting; 2]);
    assert_eq!(verdicts(&document, "fat-free mass", VALUES), [Located; 2]);
}

#[test]
fn a_table_that_has_lost_its_cells_neither_grounds_nor_contradicts() {
    let rows = "Rest 1.5 (2.5) 3.5 (4.5) ".repeat(20);
    let document = paper(&[], &format!("CBT (n = 31) Waiting list (n = 29) {rows}Worry 8.4 (4.1) 13.9 (5.2)"));
    assert_eq!(verdicts(&document, "worry", VALUES), [Unconfirmed; 2]);
    assert!(!verdicts(&document, "worry", ["8.4 4.7 31", VALUES[1]]).contains(&Conflicting));
}

#[test]
fn a_sentences_first_time_is_not_that_of_its_later_results() {
    for later in ["on the first postoperative day", "on the next day"] {
        let prose = format!(
            "We analysed CBT (n = 31) and waiting list (n = 29) patients. Pain at 6 hours was 9.5 ± 1.3 with CBT and \
             15.1 ± 1.6 with the waiting list, and {later} pain was 8.4 ± 4.1 with CBT and 13.9 ± 5.2 with the waiting list."
        );
        let found = check_as(&paper(&[], &prose), ["pain", "", "cbt", "wl"], VALUES).remove(0);
        assert!(found.verdict != NotFound && found.time.as_deref() != Some("6 hours"), "{later}: {found:?}");
    }
}

#[test]
fn a_numbered_visit_is_what_the_paper_defines_it_as() {
    let rows = [HEAD, "Worry", "T1|17.2 (3.1)|16.8 (3.4)", "T2|8.4 (4.1)|13.9 (5.2)", "T3|9.15 (4.35)|12.7 (5.05)"];
    let visits = [["17.2 3.1 31", "16.8 3.4 29"], VALUES, ["9.15 4.35 31", "12.7 5.05 29"]];
    let as_post = |prose| visits.map(|values| verdicts(&paper(&rows, prose), "worry", values)[0]);
    assert_eq!(as_post(""), [Unconfirmed; 3]);
    for prose in [
        "We met at baseline (T1), at the end of treatment (T2) and 6 months after treatment (T3).",
        "We met at time 1 (pretest), time 2 (posttest) and time 3 (follow-up).",
    ] {
        assert_eq!(as_post(prose), [Conflicting, Located, Conflicting], "{prose}");
    }
    assert_eq!(as_post("We met after treatment (T2). The second study ended at follow-up (T2)."), [Unconfirmed; 3]);
}

#[test]
fn a_row_that_denies_the_outcome_is_neither_its_rival_nor_another_visit() {
    let document = paper(&[HEAD, "Pain|21|25", "No pain|10|4"], "");
    assert_eq!(verdicts(&document, "pain", ["21 31", "25 29"]), [Located; 2]);
    assert!(!verdicts(&document, "pain", ["10 31", "4 29"])[0].is_grounded());
}

#[test]
fn an_n_that_fits_neither_the_head_nor_the_percentage_conflicts() {
    let document = paper(&[HEAD, "Pain|21 (67.7%)|25 (86.2%)"], "");
    assert_eq!(verdicts(&document, "pain", ["21 37", "25 29"]), [Conflicting, Located]);
}

#[test]
fn a_time_that_fits_two_visits_confirms_neither_unless_one_is_called_a_follow_up() {
    let verdicts = |later: &str| {
        let rows = [HEAD, "Worry", "Post-treatment|8.4 (4.1)|13.9 (5.2)", &format!("{later}|9.15 (4.35)|12.7 (5.05)")];
        let visits = [VALUES, ["9.15 4.35 31", "12.7 5.05 29"]];
        visits.map(|values| check_as(&paper(&rows, ""), ["worry", "post / 12 weeks", "cbt", "wl"], values)[0].verdict)
    };
    assert_eq!(verdicts("3-month follow-up"), [Located, Unconfirmed]);
    assert_eq!(verdicts("3 months"), [Unconfirmed; 2]);
}
