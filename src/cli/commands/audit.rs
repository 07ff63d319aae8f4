//! `audit`.

use crate::cli::{output::Show, session::Session, text};
use goldtrace_gold::audit::{
    draw::{self, Drawn, Request},
    fix::{self, Fixes},
    read::{self, Defaults, Read},
    record::{Check, Kind, Stratum},
    report::{self, Audit, Rate, Report},
};
use goldtrace_model::{Result, Task, stats::survey::Proportion};
use std::fmt::Write;
use std::path::PathBuf;

const SIZE: u32 = 100;
const SEED: u64 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// [default: `report`, or `draw` if there is no audit yet]
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a sample of the accepted facts as a sheet to fill in
    Draw {
        /// The reviews to draw from [default: all that are not private or restricted]
        #[arg(value_name = "REVIEW")]
        reviews: Vec<String>,
        /// How many facts, over all tasks
        #[arg(long, default_value_t = SIZE, value_parser = clap::value_parser!(u32).range(1..=10_000))]
        size: u32,
        /// The same seed and gold give the same sample
        #[arg(long, default_value_t = SEED)]
        seed: u64,
        /// Only this task: extraction, rob, analysis, screening or fulltext. Can be repeated
        #[arg(long = "task", value_name = "TASK")]
        tasks: Vec<Task>,
        /// A new .csv or .tsv file [default: audits/AUDIT.csv]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Record the verdicts of filled sheets: CSV, TSV or xlsx
    Read {
        /// Sheets that `audit draw` wrote
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// Who checked the rows that name nobody
        #[arg(long, value_name = "NAME")]
        checker: Option<String>,
        /// person or model, for the rows that do not say
        #[arg(long)]
        kind: Option<Kind>,
    },
    /// Print each task's error rate with its interval, and the facts in doubt
    Report {
        /// The audits, by name [default: all]
        #[arg(value_name = "AUDIT")]
        audits: Vec<String>,
    },
    /// Print the corrections and alternatives that people's verdicts call for
    Fix {
        /// The audits, by name [default: all]
        #[arg(value_name = "AUDIT")]
        audits: Vec<String>,
        /// Append them to the configs
        #[arg(long)]
        apply: bool,
    },
}

pub fn run(args: &Args, session: &Session<'_>) -> Result<u8> {
    let (workspace, output) = (session.workspace()?, session.output);
    let context = session.context(&workspace)?;
    let draw = |request| Ok(output.finish(draw::run(&context, &request)?, Show::All, drawn));
    match &args.command {
        Some(Command::Draw { reviews, size, seed, tasks, out }) => {
            draw(Request { reviews, tasks, size: *size as usize, seed: *seed, out: out.clone() })
        }
        Some(Command::Read { files, checker, kind }) => {
            let files: Vec<PathBuf> = files.iter().map(|file| session.resolve(file)).collect();
            let defaults = Defaults { checker: checker.as_deref(), kind: *kind };
            Ok(output.finish(read::run(&context, &files, &defaults)?, Show::All, was_read))
        }
        Some(Command::Report { audits }) => Ok(output.finish(report::run(&workspace, audits)?, Show::All, reported)),
        Some(Command::Fix { audits, apply }) => {
            Ok(output.finish(fix::run(&context, audits, *apply)?, Show::All, fixed))
        }
        None => match report::run(&workspace, &[])? {
            none if none.result.audits.is_empty() => {
                draw(Request { reviews: &[], tasks: &[], size: SIZE as usize, seed: SEED, out: None })
            }
            some => Ok(output.finish(some, Show::All, reported)),
        },
    }
}

fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let header = header.iter().map(ToString::to_string).collect();
    text::table(&[header].into_iter().chain(rows).collect::<Vec<_>>(), 2)
}

fn drawn(Drawn { sheet, record, seed, size, strata, private, .. }: &Drawn) -> String {
    let row = |it: &Stratum| {
        let counts = [it.facts.len(), it.size(), it.drawn].map(|count| count.to_string());
        [it.task.to_string(), it.basis.to_string()].into_iter().chain(counts).collect()
    };
    let mut text = table(&["task", "stratum", "reviews", "facts", "drawn"], strata.iter().map(row));
    if *private > 0 {
        let _ = writeln!(
            text,
            "Left out {}. Name one to draw from it.",
            text::plural(*private, "private or restricted review")
        );
    }
    format!(
        "{text}Drew {} with seed {seed} into {sheet}. Commit {record}, which records the design.\n\
         Check each row against its paper, and fill in:\n  \
         checker       your name\n  \
         checker_kind  person or model\n  \
         verdict       correct, wrong, alternative or cannot tell\n  \
         right_value   for wrong and alternative, such as n=40\n  \
         note          the reason and the page, in your own words\n\
         Then run `goldtrace audit read {sheet}`.\n",
        text::plural(*size, "fact")
    )
}

fn was_read(Read { sheets }: &Read) -> String {
    let mut text = String::new();
    for it in sheets {
        let (verdicts, blank) = (text::plural(it.verdicts, "verdict"), text::plural(it.blank, "row"));
        let order = if it.reordered { " The rows are in another order, and were matched by id." } else { "" };
        let _ = writeln!(
            text,
            "{}: {verdicts} for {} ({} new, {} replaced), and {blank} without one.{order}",
            it.file, it.audit, it.new, it.replaced
        );
    }
    text + "`goldtrace audit report` gives the error rates.\n"
}

fn reported(Report { audits }: &Report) -> String {
    if audits.is_empty() {
        return "There is no audit yet. Draw one with `goldtrace audit draw`.\n".to_owned();
    }
    audits.iter().map(audit).collect::<Vec<_>>().join("\n")
}

fn percent(rate: Proportion) -> String {
    format!("{:.1}% ({:.1} to {:.1})", 100.0 * rate.estimate, 100.0 * rate.ci_low, 100.0 * rate.ci_high)
}

fn audit(Audit { audit, seed, chosen, checkers, rates, facts }: &Audit) -> String {
    let origin = match chosen {
        true => "facts that models dispute: its rates say nothing of the rest of gold".to_owned(),
        false => format!("seed {seed}"),
    };
    let who: Vec<_> = checkers.iter().map(|it| format!("{} ({}, {})", it.name, it.kind, it.verdicts)).collect();
    let who = if who.is_empty() {
        "nobody yet: fill in its sheet and run `goldtrace audit read`".to_owned()
    } else {
        who.join(", ")
    };
    let row = |Rate { task, checked_by, counts: it, error_rate, .. }: &Rate| {
        let counts = [it.drawn, it.correct, it.alternative, it.wrong, it.disputed, it.cannot_tell, it.unchecked];
        let rate = error_rate.map_or_else(|| "unknown".to_owned(), percent);
        [task.to_string(), checked_by.to_string()]
            .into_iter()
            .chain(counts.map(|it| it.to_string()))
            .chain([rate])
            .collect()
    };
    let header = [
        "task",
        "by",
        "drawn",
        "correct",
        "alternative",
        "wrong",
        "disputed",
        "cannot tell",
        "unchecked",
        "error rate (95% CI)",
    ];
    let mut text = format!("{audit}, {origin}. Checked by {who}.\n{}", table(&header, rates.iter().map(row)));
    for Rate { task, checked_by, population, covered, error_rate_without_disputed, .. } in rates {
        if (1..*population).contains(covered) {
            let _ = writeln!(
                text,
                "{task}, by {checked_by}: the rate is about {covered} of {population} facts, as a stratum has no verdict."
            );
        }
        if let Some(rate) = error_rate_without_disputed.map(percent) {
            let _ = writeln!(
                text,
                "{task}, by {checked_by}: disputed facts count as wrong. If they are right, it is {rate}."
            );
        }
    }
    for fact in facts {
        let marks = [(fact.disagreement, " [checkers disagree]"), (fact.stale, " [stale: gold has changed since]")];
        let marks: String = marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
        let _ = writeln!(text, "\n{}: {}{marks}", fact.id, fact.values);
        for Check { checker, kind, verdict, right, note, .. } in &fact.verdicts {
            let right = right.iter().map(|(name, value)| format!("{name}={value}"));
            let said: Vec<_> = [verdict.to_string()].into_iter().chain(right).chain([note.clone()]).collect();
            let _ = writeln!(text, "  {checker} ({kind}): {}", said.join("; ").trim_end_matches("; "));
        }
    }
    if facts.iter().any(|fact| fact.stale) {
        text.push_str(
            "\nThe rates are of gold as it was drawn, so stale verdicts count. Draw again for today's gold.\n",
        );
    }
    if facts.iter().any(|fact| !fact.stale) {
        text.push_str("\n`goldtrace audit fix` drafts the corrections and alternatives.\n");
    }
    text
}

fn fixed(Fixes { applied, entries, held }: &Fixes) -> String {
    let mut text = String::new();
    entries.iter().for_each(|it| _ = writeln!(text, "# {}, for {}\n{}", it.config, it.id, it.toml));
    held.iter().for_each(|it| _ = writeln!(text, "# No entry for {}: {}.", it.id, it.why));
    text + match (entries.is_empty(), applied) {
        (true, _) => "# There is nothing to add to a config.\n",
        (_, false) => "# `goldtrace audit fix --apply` appends these entries.\n",
        (_, true) => "# Appended. Now run `goldtrace check`, `accept REVIEW --changed --reason TEXT` and `rebuild`.\n",
    }
}
