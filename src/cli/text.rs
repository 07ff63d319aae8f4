//! Results as people read them.

use crate::ops::{
    add::Added,
    check::{ReviewSummary, Reviews},
    init::Initialised,
    ledger::{Accepted, Retired},
    rebuild::Rebuilt,
};
use goldtrace_publish::benchmark::{Counts, noun};
use goldtrace_sources::workspace::Upstream;
use std::fmt::Write;

const NO_REVIEWS: &str = "This workspace has no reviews. Make one with `goldtrace add`.\n";

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Columns padded to their widest cell. The first `left` are aligned left, the rest right.
pub fn table(rows: &[Vec<String>], left: usize) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let pad = |(at, (cell, &width)): (usize, (&String, &usize))| {
        if at < left { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
    };
    rows.iter()
        .map(|row| {
            row.iter().zip(&widths).enumerate().map(pad).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
        })
        .collect()
}

pub fn tallies(reviews: &[ReviewSummary]) -> String {
    if reviews.is_empty() {
        return NO_REVIEWS.to_owned();
    }
    let mut rows = vec![
        ["review", "task", "candidates", "accepted", "pending", "quarantined", "excluded"].map(str::to_owned).to_vec(),
    ];
    for (review, task, tally) in
        reviews.iter().flat_map(|it| it.tasks.iter().map(move |(task, tally)| (&it.review, task, tally)))
    {
        let counts = [tally.candidates, tally.accepted, tally.pending, tally.quarantined, tally.excluded]
            .map(|count| count.to_string());
        rows.push([review.clone(), task.to_string()].into_iter().chain(counts).collect());
    }
    table(&rows, 2)
}

pub fn checked(done: &Reviews) -> String {
    let shared = done.shared_trials.iter().map(|it| {
        format!("Where two reviews hold the same trial, they agree on {} of {} arms' results.\n", it.agree, it.arms)
    });
    [tallies(&done.reviews)].into_iter().chain(shared).collect()
}

pub fn initialised(done: &Initialised) -> String {
    let next = if done.demo {
        "It holds the reviews `demo`, `demo-tea` and `demo-moss`, whose data are invented. Next: goldtrace rebuild"
    } else {
        "Next: goldtrace add REVIEW --table FILE, or --repo URL --tag TAG"
    };
    format!("Made a workspace in {}\n{next}\n", done.workspace)
}

pub fn added(done: &Added) -> String {
    let Added { review, pin, config, drafted, unmapped, reviews, restricted, lacks_protocol, lacks_extraction } = done;
    let what = match &pin.source {
        Upstream::Git { tag: Some(tag), commit, .. } => format!("{tag} at commit {commit}"),
        Upstream::Git { commit, .. } => format!("{} at commit {commit}", plural(pin.files.len(), "file")),
        Upstream::Kept if pin.files.len() > 2 => format!("{} by their SHA-256", plural(pin.files.len(), "file")),
        Upstream::Kept => pin
            .files
            .iter()
            .map(|(file, digest)| format!("{file} with SHA-256 {digest}"))
            .collect::<Vec<_>>()
            .join(" and "),
    };
    let (verb, tallies) =
        (if *drafted { "Drafted" } else { "Kept" }, if reviews.is_empty() { String::new() } else { tallies(reviews) });
    let tallies = if reviews.iter().any(|it| it.tasks.is_empty()) {
        "It declares no task yet: say in it which columns hold the results.\n".to_owned()
    } else {
        tallies
    };
    let unmapped = match unmapped.len() {
        0 => String::new(),
        count => format!("It leaves {} unmapped: {}\n", plural(count, "column"), goldtrace_model::quote_all(unmapped)),
    };
    let has_tasks = reviews.iter().any(|it| !it.tasks.is_empty());
    let remarks = [
        (
            *lacks_extraction && has_tasks,
            "It has no extraction: no result was found in the columns that the config maps.\n",
        ),
        (*restricted, "It is restricted: git gets only its config, its pin and the checksums of its gold.\n"),
        (
            *lacks_protocol,
            "It has no protocol, which screening and whole-review tasks need: write one under [protocol], in your own words.\n",
        ),
    ];
    let remarks: String = remarks.into_iter().filter(|(holds, _)| *holds).map(|(_, remark)| remark).collect();
    format!(
        "Pinned {what}\n{verb} {config}\n{unmapped}{tallies}{remarks}Next: read the config, then `goldtrace accept {review} --all` and `goldtrace rebuild`\n"
    )
}

pub fn accepted(done: &Accepted) -> String {
    let mut text = format!("Accepted {}.\n", plural(done.accepted.len(), "fact"));
    if done.quarantined > 0 {
        let _ = writeln!(text, "Left {} in quarantine: `goldtrace check` says why.", done.quarantined);
    }
    if done.changed > 0 {
        let _ = writeln!(text, "Left {} that have changed: they need --changed and a --reason.", done.changed);
    }
    text
}

pub fn retired(done: &Retired) -> String {
    done.retired
        .iter()
        .map(|id| format!("{id}\n"))
        .chain([format!("Retired {}.\n", plural(done.retired.len(), "fact"))])
        .collect()
}

pub fn ready(counts: &Counts) -> String {
    let each: Vec<String> =
        counts.iter().map(|(task, count)| format!("{} {}", count.items, noun(*task, count.items))).collect();
    format!("Ready to run: {}.\n", each.join(", "))
}

pub fn rebuilt(done: &Rebuilt, check: bool) -> String {
    let ending = match (check, done.changed.len()) {
        (true, _) => "gold/ and the accounting are what the sources give.".to_owned(),
        (false, 0) => "gold/ is up to date. The accounting is in reports/accounting.md.".to_owned(),
        (false, count) => {
            format!("Updated {}. The gold is in gold/, the accounting in reports/accounting.md.", plural(count, "file"))
        }
    };
    let report = done.report.as_ref().map(|page| format!("The report is {}\n", page.display())).unwrap_or_default();
    format!("{}{}{ending}\n{report}", tallies(&done.reviews), done.ready.as_ref().map(ready).unwrap_or_default())
}

pub fn status(reviews: &[ReviewSummary]) -> String {
    let rows = reviews.iter().flat_map(|review| {
        let stale = review.stages.iter().filter(|stage| stage.runs);
        let rows: Vec<_> =
            stale.map(|stage| vec![review.review.clone(), stage.stage.to_owned(), stage.why.clone()]).collect();
        if rows.is_empty() { vec![vec![review.review.clone(), "up to date".to_owned()]] } else { rows }
    });
    if reviews.is_empty() { NO_REVIEWS.to_owned() } else { table(&rows.collect::<Vec<_>>(), 3) }
}
