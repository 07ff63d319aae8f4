//! `results`.

use super::{grade_instances::Keys, tools};
use crate::cli::{output::Show, session::Session, text};
use crate::ops::benchmark::results::{self, Compared, Request};
use goldtrace_grade::Subject;
use goldtrace_model::Result;
use goldtrace_publish::results::{Results, Standing, are_alike, figure, logs::Log};
use std::fmt::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Inspect's logs, Harbor's jobs, files of `id` and `answer`, or folders of them. NAME=PATH names the system
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
    #[command(flatten)]
    keys: Keys,
    /// What a million tokens of each model cost
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
    /// Write pages with plots and every failure's cases: a new folder, or earlier results to replace
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Leave out private and restricted reviews, and all words of papers, abstracts and replies
    #[arg(long)]
    public: bool,
    /// Write an audit sheet of the facts that most models answer alike, against gold
    #[arg(long)]
    audit: bool,
    /// For Harbor's whole reviews: the logs of `goldtrace tools` [default: .goldtrace/calls]
    #[arg(long, value_name = "DIR")]
    calls: Option<PathBuf>,
}

pub fn run(args: &Args, session: &Session<'_>) -> Result<u8> {
    let logs = Log::find_all(&Vec::from_iter(args.logs.iter().map(|given| session.named(given))))?;
    let [prices, out] = [&args.prices, &args.out].map(|path| path.as_ref().map(|it| session.resolve(it)));
    let request = Request {
        logs: &logs,
        prices: prices.as_deref(),
        calls: &tools::calls_folder(args.calls.as_deref(), session),
        out: out.as_deref(),
        public: args.public,
        audit: args.audit,
    };
    let origin = logs.iter().find_map(|log| log.origin.as_ref());
    let outcome = args.keys.with(session, &[], origin, |against| results::results(against, &request))?;
    Ok(session.output.finish(outcome, Show::All, |compared| words(compared, args.audit)))
}

fn words(Compared { results, page, sheet }: &Compared, wants_sheet: bool) -> String {
    let mut out: String = Subject::all().map(|task| of_task(results, task)).collect();
    let partial = if results.partial { ", in part" } else { "" };
    let _ = match &results.release {
        Some(release) => writeln!(out, "Release {release}{partial}."),
        None => writeln!(out, "These instances are of no release."),
    };
    out.push_str("An interval needs three reviews. Errors are the harness's, and are in no score.\n");
    let disputed = text::plural(results.disputed.len(), "fact");
    let _ = match sheet {
        Some(sheet) => {
            writeln!(out, "Most models dispute {disputed}. Fill in {sheet}, then run `goldtrace audit read`.")
        }
        None if wants_sheet => writeln!(out, "Most models dispute no fact of today's gold, so there is no sheet."),
        None if results.disputed.is_empty() => Ok(()),
        None => writeln!(out, "Most models dispute {disputed}: --audit writes them as a sheet."),
    };
    let _ = match page {
        Some(page) => writeln!(out, "The plots and cases are at {}", page.display()),
        None => writeln!(out, "For plots and each failure's cases, add --out DIR."),
    };
    out
}

fn of_task(results: &Results, task: Subject) -> String {
    let ranked = results.ranked(task);
    let Some(&(best, _)) = ranked.first() else { return String::new() };
    let row = |&(name, it): &(&String, &Standing)| {
        let behind = it.differences.get(best);
        vec![
            name.clone(),
            figure(it.score, it.interval),
            figure(behind.map(|it| it.mean), behind.and_then(|it| it.interval)),
            it.instances.to_string(),
            figure(it.repeat_sd, None),
            it.unreadable.to_string(),
            it.harness_errors.to_string(),
            it.tokens.map_or("-".to_owned(), |it| format!("{} + {}", it.input.saturating_add(it.cached), it.output)),
            figure(it.cost, None),
        ]
    };
    let header = [
        task.name(),
        "score (95%)",
        "against the first",
        "instances",
        "SD of runs",
        "unreadable",
        "errors",
        "tokens in + out",
        "cost",
    ];
    let mut out = text::table(
        &[header.map(str::to_owned).to_vec()].into_iter().chain(ranked.iter().map(row)).collect::<Vec<_>>(),
        3,
    );
    out.extend(results.floors.get(&task).map(|floor| format!("Without reading any document: {floor:.3}\n")));
    if !are_alike(&ranked) {
        out.push_str(
            "They answered different instances. Compare them by the difference, which uses only shared ones.\n",
        );
    }
    for (name, it) in ranked.iter().filter(|(_, it)| !it.failures.is_empty()) {
        let counts: Vec<String> = it.failures.iter().map(|(failure, count)| format!("{count} {failure}")).collect();
        let _ = writeln!(out, "Failures of {name}: {}", counts.join(", "));
    }
    for (name, it) in ranked.iter().filter(|(_, it)| it.unlogged > 0) {
        let reviews = text::plural(it.unlogged, "review");
        let _ = writeln!(
            out,
            "The tools' log is missing for {reviews} of {name}, so unread papers are not counted. See --calls."
        );
    }
    out + "\n"
}
