//! The front page: what the benchmark is, what can be run, and every review.

use super::data::title;
use super::words::{glossary, task_name};
use super::{Ready, Summary, shell::Page};
use crate::benchmark::noun;
use goldtrace_grade::Subject;
use goldtrace_model::{Tally, Task, Verdict, links};
use goldtrace_page::parts::{count, scrolling};
use maud::{Markup, html};

/// The tasks in the order in which a review does them, with what a model is asked.
const ASKED: [(Task, &str); 5] = [
    (Task::Screening, "Does this title and abstract belong in the review?"),
    (Task::Fulltext, "Does this paper belong in it?"),
    (Task::Extraction, "What did the two arms score? One such question is a slot."),
    (Task::Rob, "How far can this trial be trusted?"),
    (Task::Analysis, "What do these trials show together? Each question is a draw from the accepted results."),
];

fn in_paper(tally: &Tally) -> usize {
    tally.grounding.iter().filter(|(verdict, _)| verdict.is_grounded()).map(|(_, count)| count).sum()
}

/// The accepted results that were looked for in a paper, found or not.
fn looked_for(tally: &Tally) -> usize {
    let is_counted =
        |verdict: &Verdict| !matches!(verdict, Verdict::NoDocument | Verdict::NotChecked | Verdict::Conflicting);
    tally.grounding.iter().filter(|(verdict, _)| is_counted(verdict)).map(|(_, count)| count).sum()
}

fn total(summaries: &[Summary], task: Task, of: fn(&Tally) -> usize) -> usize {
    summaries.iter().filter_map(|it| it.manifest.tasks.get(&task)).map(of).sum()
}

fn name(summary: &Summary) -> Markup {
    let (review, title) = (&summary.manifest.review, title(&summary.manifest));
    html! { th scope="row" { a href=(links::review(review)) { (title) } @if title != review { small { (review) } } } }
}

pub fn page(summaries: &[Summary], ready: Option<&Ready>, lacking: usize, local: bool) -> (String, Vec<u8>) {
    let mut summaries_by_title = Vec::from_iter(summaries);
    summaries_by_title.sort_by_cached_key(|it| title(&it.manifest).to_lowercase());
    let content = html! {
        p.lead {
            "It tests how well an AI model does the steps of a systematic review. The right answers come from reviews and \
            data sets that people made, and you can follow each to its source."
        }
        @if summaries.is_empty() { p { "There is no public review yet. " code { "goldtrace add" } " makes one." } } @else {
            (verdicts(summaries, ready, lacking))
            h2 #ready { "From the sources to what a model can be asked" }
            (way(summaries, ready))
            (glossary(["Candidates", "Accepted", "Ready"]))
            p.muted { "The striped part of a bar was kept out. " code { "goldtrace tasks" } " says why an accepted answer is not ready." }
            h2 #reviews { "Reviews" }
            (glossary(["In the paper", "Pending", "Quarantined", "Warnings"]))
            (scrolling("Reviews", &reviews(&summaries_by_title, ready)))
            details #sources { summary { "Sources, licences and credit" } (scrolling("Sources", &sources(&summaries_by_title))) }
            script src="assets/sort.js" {}
        }
        @if lacking > 0 { p.caution #lacking { "Reviews that are missing here: " (lacking) ". A whole " code { "goldtrace rebuild" } " adds them." } }
    };
    Page { path: links::OVERVIEW, title: "A benchmark of evidence synthesis", review: None, local }.render(content)
}

/// What can be run, how much was checked against papers, and whether the build is sound.
fn verdicts(summaries: &[Summary], ready: Option<&Ready>, lacking: usize) -> Markup {
    let (found, results) =
        (total(summaries, Task::Extraction, in_paper), total(summaries, Task::Extraction, |it| it.accepted));
    html! {
        ul.tiles.verdicts {
            @if let Some(ready) = ready { li {
                strong { (count(ready.reviews.values().sum())) } " " a href="#ready" { "items are ready to run" }
                small { "An item is one decision, result, judgement or analysis. From " (ready.reviews.len()) " of the " (summaries.len()) " reviews, with the documents at hand." }
            } }
            @if results > 0 { li {
                strong { (count(found)) " of " (count(results)) } " " a href={ (links::SEARCH) "#verdict=grounded&status=accepted" } { "trial results were found in their paper" }
                small {
                    (count(total(summaries, Task::Extraction, looked_for))) " were looked for there. The rest have only \
                    their source's table behind them. A model is asked to extract only those that were found."
                }
            } }
            li {
                @if lacking > 0 {
                    strong { "Incomplete" } " " a href="#lacking" { "some reviews are missing" }
                } @else {
                    strong { "Sound" } " every accepted answer passed every check"
                }
                small { "What fails a check is kept out. " a href=(links::FINDINGS) { "See the sources' likely errors" } "." }
            }
        }
    }
}

fn way(summaries: &[Summary], ready: Option<&Ready>) -> Markup {
    let askable = |subject: Subject| {
        let items = ready.map(|ready| ready.tasks.get(&subject).map_or(0, |it| it.items));
        html! { td.next.ready { @match items { Some(items) => { strong { (count(items)) } " " (noun(subject, items)) " ready" } None => "not counted" } } }
    };
    html! {
        table.way {
            thead { tr { th { "Task" } th { "Read from the sources" } th { "Checked and accepted" } th { "A model can be asked" } } }
            tbody {
                @for (task, asked) in ASKED {
                    @let (all, accepted) = (total(summaries, task, |it| it.candidates), total(summaries, task, |it| it.accepted));
                    @let pending = total(summaries, task, |it| it.pending);
                    @let list = format!("{}#task={task}", links::SEARCH);
                    @if all > 0 { tr id=(task) {
                        th scope="row" { (task_name(task)) small { (asked) } }
                        td { a href=(list) { (count(all)) " candidates" } }
                        td.next {
                            a href={ (list) "&status=accepted" } { (count(accepted)) " accepted" }
                            div.bar aria-hidden="true" {
                                @for (class, share) in [("accepted", accepted), ("pending", pending), ("kept-out", all.saturating_sub(accepted + pending))] {
                                    span class=(class) style={ "flex:" (share) } {}
                                }
                            }
                        }
                        (askable(task.into()))
                    } }
                }
                tr {
                    th scope="row" { "Whole reviews" small { "Search, screen, extract and pool, with tools." } }
                    td colspan="2" { "made of the steps above" }
                    (askable(Subject::Review))
                }
            }
        }
    }
}

fn reviews(summaries: &[&Summary], ready: Option<&Ready>) -> Markup {
    let row = |summary: &Summary| {
        let review = &summary.manifest.review;
        let sum = |of: fn(&Tally) -> usize| summary.manifest.tasks.values().map(of).sum::<usize>();
        let (page, search) = (links::review(review), format!("{}#review={review}", links::SEARCH));
        let counts = [
            (sum(|it| it.accepted), format!("{search}&status=accepted")),
            (sum(in_paper), format!("{search}&status=accepted&verdict=grounded")),
            (sum(|it| it.pending), format!("{search}&status=pending")),
            (sum(|it| it.quarantined), format!("{page}#kept-out")),
            (summary.warnings, format!("{page}#warnings")),
        ];
        html! {
            tr {
                (name(summary))
                td.n { @if let Some(ready) = ready { (count(ready.reviews.get(review).copied().unwrap_or(0))) } }
                @for (number, list) in counts { td.n { @if number > 0 { a href=(list) { (count(number)) } } @else { "0" } } }
            }
        }
    };
    html! {
        table.sortable {
            thead { tr {
                th aria-sort="ascending" { "Review" }
                @for head in ["Ready", "Accepted", "In the paper", "Pending", "Quarantined", "Warnings"] { th.n { (head) } }
            } }
            tbody { @for summary in summaries { (row(summary)) } }
        }
    }
}

fn sources(summaries: &[&Summary]) -> Markup {
    html! {
        table {
            thead { tr { th { "Review" } th { "Pin" } th { "Licence" } th { "Credit" } } }
            tbody {
                @for summary @ Summary { manifest, repo, .. } in summaries {
                    tr {
                        (name(summary))
                        td {
                            @if let Some(commit) = &manifest.commit {
                                @let release = manifest.tag.as_deref().unwrap_or("commit");
                                @match repo.as_deref().and_then(links::external) {
                                    Some(repo) => a href=(repo) { (release) },
                                    None => (release),
                                }
                                " " code { (commit.get(..10).unwrap_or(commit)) }
                            } @else {
                                @for (file, digest) in &manifest.sources { div { (file) " " code { (digest.short()) } } }
                            }
                        }
                        td { (manifest.licence.as_deref().unwrap_or("not stated")) }
                        td { (manifest.credit.as_deref().unwrap_or_default()) }
                    }
                }
            }
        }
    }
}
