//! The front page: every review, by task.

use super::Summary;
use super::shell::{Page, badge, scrolling};
use crate::benchmark::{Counts, noun};
use goldtrace_model::{Tally, Task, links};
use maud::{Markup, html};

type Count = fn(&Tally) -> usize;

fn words(task: Task) -> (&'static str, &'static str) {
    match task {
        Task::Extraction => ("Extraction", "arm results"),
        Task::Rob => ("Risk of bias", "judgements"),
        Task::Analysis => ("Analyses", "pooled results"),
        Task::Screening => ("Screening", "screening decisions"),
        Task::Fulltext => ("Full-text screening", "full-text decisions"),
    }
}

pub fn task_name(task: Task) -> &'static str {
    words(task).0
}

fn grounded(tally: &Tally) -> usize {
    tally.grounding.iter().filter(|(verdict, _)| verdict.is_grounded()).map(|(_, count)| count).sum()
}

fn name(summary: &Summary) -> Markup {
    let review = &summary.manifest.review;
    html! { th scope="row" { a href=(links::review(review)) { (review) } } }
}

pub fn page(summaries: &[Summary], ready: Option<&Counts>, lacking: usize, local: bool) -> (String, Vec<u8>) {
    let having = |task| summaries.iter().filter_map(|it| Some((it, it.manifest.tasks.get(&task)?))).collect::<Vec<_>>();
    let tasks: Vec<_> = Task::ALL.iter().map(|task| (*task, having(*task))).filter(|it| !it.1.is_empty()).collect();
    let content = html! {
        @if let Some(ready) = ready.filter(|_| !summaries.is_empty()) {
            h2 #ready { "Ready to run" }
            p { "What a model can be asked with the documents on this machine. " code { "goldtrace tasks" } " says why the rest is not." }
            ul.tiles { @for (task, count) in ready { li { strong { (count.items) } (noun(*task)) } } }
            h2 #gold { "Gold" }
        }
        p {
            "Every accepted fact traces to a cell of a pinned source, or to a declared calculation. A grounded one was also \
            found in its paper. A quarantined one breaks a gate, and an excluded one is out of scope or retired."
        }
        @if summaries.is_empty() { p { "There is no public review yet. " code { "goldtrace add" } " makes one." } }
        @if lacking > 0 { p.notice { "Reviews that are missing here: " (lacking) ". A whole " code { "goldtrace rebuild" } " adds them." } }
        ul.tiles {
            @for (task, rows) in &tasks {
                li {
                    strong { (rows.iter().map(|(_, tally)| tally.accepted).sum::<usize>()) }
                    a href={ "#" (task) } { (words(*task).1) }
                }
            }
        }
        @for (task, rows) in &tasks {
            h2 id=(task) { (words(*task).0) }
            (scrolling(words(*task).0, &tallies(*task, rows)))
        }
        @if !summaries.is_empty() {
            h2 #gates { "Gates" }
            p { "No accepted fact breaks a gate, or there would be no report. These findings keep other candidates out." }
            (scrolling("Gates", &gates(summaries)))
            h2 #sources { "Sources, licences and credit" }
            (scrolling("Sources", &sources(summaries)))
        }
    };
    Page { path: links::OVERVIEW, title: "Reference answers and their sources", review: None, local }.render(&content)
}

fn tallies(task: Task, rows: &[(&Summary, &Tally)]) -> Markup {
    let mut columns: Vec<(&str, Count)> = vec![("Accepted", |it| it.accepted)];
    columns.extend((task == Task::Extraction).then_some(("Grounded", grounded as Count)));
    columns.push(("Pending", |it| it.pending));
    columns.push(("Quarantined", |it| it.quarantined));
    columns.push(("Excluded", |it| it.excluded));
    html! {
        table {
            thead { tr { th { "Review" } @for (head, _) in &columns { th.n { (head) } } th { "Selftest" } } }
            tbody {
                @for (summary, tally) in rows {
                    tr {
                        (name(summary))
                        @for (_, count) in &columns { td.n { (count(tally)) } }
                        td {
                            @match summary.selftest.iter().find(|it| it.task == task.name()).map(|it| &it.flaw) {
                                Some(None) => (badge("released")),
                                Some(Some(flaw)) => { (badge("not released")) " " (flaw) },
                                None => span.muted { "nothing to score" },
                            }
                        }
                    }
                }
            }
            @if rows.len() > 1 {
                tfoot { tr {
                    th scope="row" { "All" }
                    @for (_, count) in &columns { td.n { (rows.iter().map(|(_, tally)| count(tally)).sum::<usize>()) } }
                    td {}
                } }
            }
        }
    }
}

fn gates(summaries: &[Summary]) -> Markup {
    let listed = |summary: &Summary| {
        summary.gates.iter().map(|(code, count)| format!("{count} {code}")).collect::<Vec<_>>().join(", ")
    };
    let rows: Vec<_> = summaries.iter().filter(|it| it.warnings > 0 || !it.gates.is_empty()).collect();
    html! {
        @if rows.is_empty() { p { "There are none." } } @else {
            table {
                thead { tr { th { "Review" } th { "Findings that quarantine" } th.n { "Warnings" } } }
                tbody { @for summary in rows { tr { (name(summary)) td { (listed(summary)) } td.n { (summary.warnings) } } } }
            }
        }
    }
}

fn sources(summaries: &[Summary]) -> Markup {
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
