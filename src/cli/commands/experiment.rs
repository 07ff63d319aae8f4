//! `experiment …`.

use crate::cli::{output::Show, session::Session, text::table};
use crate::ops::experiment::Lab;
use goldtrace_lab::keys::{Allowed, Keys};
use goldtrace_lab::serve::{self, Host};
use goldtrace_lab::{db::Standing, plan::DryRun, runner::Finished};
use goldtrace_model::{Outcome, Result};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Args {
    /// A PostgreSQL address or a SQLite file [default: experiments/data/results.sqlite]
    #[arg(long, value_name = "URL_OR_FILE", global = true, env = "GOLDTRACE_DATABASE", hide_env_values = true)]
    database: Option<String>,
    /// An environment variable that may be sent as a key, to any host or to HOST alone. Repeatable
    #[arg(long, value_name = "NAME[=HOST]", global = true, env = "GOLDTRACE_ALLOW_KEY", value_delimiter = ',')]
    allow_key: Vec<Allowed>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the sets that have text to screen
    Sets,
    /// Write an experiment file and the prompt's templates into experiments/
    New {
        /// The experiment's name
        name: String,
        /// The sets to screen [default: all]
        reviews: Vec<String>,
    },
    /// Run an experiment, or resume it
    Run {
        /// The experiment's file, or its name in experiments/
        file: PathBuf,
        /// Show a prompt, the number of calls and a token estimate, and call nothing
        #[arg(long)]
        dry_run: bool,
        /// The arm whose prompt to show [default: the first]
        #[arg(long, requires = "dry_run")]
        arm: Option<String>,
        /// Make the calls again that the server refused
        #[arg(long, conflicts_with = "dry_run")]
        retry_failed: bool,
    },
    /// List the stored runs, newest first
    List,
    /// Score and compare runs, as text, a page and CSV
    Report {
        /// Runs' ids, or experiments' names for their newest runs [default: the newest run]
        runs: Vec<String>,
        /// The folder for the page and the tables [default: under experiments/data/reports/]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Add sets, start runs and compare them in a browser, on loopback
    Serve {
        /// 0 takes any free port
        #[arg(long, default_value_t = 8765)]
        port: u16,
    },
}

pub fn run(args: &Args, session: &Session<'_>) -> Result<u8> {
    let place = |given: &String| {
        if given.contains("://") { given.clone() } else { session.resolve(Path::new(given)).display().to_string() }
    };
    let lab = Lab {
        workspace: session.workspace()?,
        mirror: session.mirror()?,
        offline: session.offline(),
        database: args.database.as_ref().filter(|given| !given.is_empty()).map(place),
        keys: Keys(args.allow_key.clone()),
        github_token: session.github_token(),
        progress: Box::new(session.output.bars.lines_only()),
    };
    let output = session.output;
    let listing = |json, text: String| output.finish(Outcome::<serde_json::Value>::from(json), Show::All, |_| text);
    let grid = |head: &[&str], rows: Vec<Vec<String>>| {
        table(&[vec![head.iter().map(|it| (*it).to_owned()).collect()], rows].concat(), 1)
    };
    Ok(match &args.command {
        Command::Sets => {
            let sets = lab.list_sets()?;
            let entries: Vec<_> = sets
                .iter()
                .map(|it| json!({"review": it.name, "records": it.records, "includes": it.includes}))
                .collect();
            let rows =
                sets.into_iter().map(|it| vec![it.name, it.records.to_string(), it.includes.to_string()]).collect();
            listing(json!({"sets": entries}), grid(&["set", "records", "includes"], rows))
        }
        Command::New { name, reviews } => {
            let files: Vec<String> = lab.start(name, reviews)?.iter().map(|file| file.display().to_string()).collect();
            let text = format!("Wrote {}\nNext: goldtrace experiment run {name} --dry-run\n", files.join("\nWrote "));
            listing(json!({"files": files}), text)
        }
        Command::Run { file, dry_run: true, arm, .. } => {
            let plan = lab.plan_file(&session.resolve(file))?;
            output.finish(
                Outcome { result: plan.dry_run(arm.as_deref())?, findings: plan.warnings },
                Show::All,
                previewed,
            )
        }
        Command::Run { file, retry_failed, .. } => {
            let progress = |standing: Standing| output.bars.position(standing.done, standing.total);
            output.finish(
                lab.run(&lab.plan_file(&session.resolve(file))?, *retry_failed, &progress)?,
                Show::All,
                finished,
            )
        }
        Command::List => {
            let runs = lab.list_runs()?;
            let row = |id: &String, it: Standing| {
                [id.clone()]
                    .into_iter()
                    .chain([it.done, it.total, it.unparseable, it.failed, it.tokens].map(|n| n.to_string()))
                    .collect()
            };
            let rows = runs.iter().map(|run| row(&run.id, run.standing)).collect();
            listing(json!({"runs": runs}), grid(&["run", "done", "of", "unparseable", "failed", "tokens"], rows))
        }
        Command::Report { runs, out } => {
            let reported = lab.report(runs, out.as_ref().map(|out| session.resolve(out)))?;
            output.finish(reported.into(), Show::All, |it| {
                format!("{}\nThe report is {}\n", it.results.text(), it.report.display())
            })
        }
        Command::Serve { port } => {
            // A database that cannot be opened is said now, and not on each page.
            lab.db()?;
            let listening =
                |address| _ = listing(json!({"url": format!("http://{address}/")}), format!("http://{address}/\n"));
            serve::serve(Arc::new(lab), *port, &listening)?;
            0
        }
    })
}

fn previewed(run: &DryRun) -> String {
    let mut text = run.example.as_ref().map(|example| format!("The prompt for {example}:\n\n")).unwrap_or_default();
    text.extend(run.prompt.iter().map(|message| format!("[{}]\n{}\n\n", message.role, message.content)));
    text.extend(run.arms.iter().map(|arm| format!("arm: {arm}\n")));
    let DryRun { records, calls, estimated_prompt_tokens: asked, most_completion_tokens: answered, .. } = run;
    text + &format!("{records} records, {calls} calls, about {asked} prompt tokens and at most {answered} in reply.\n")
}

fn finished(Finished { run, standing, new }: &Finished) -> String {
    let Standing { total, done, unparseable, failed, tokens } = standing;
    format!(
        "{run}: {done} of {total} results, {new} of them new; {unparseable} unparseable, {failed} failed, {tokens} tokens.\n\
        Next: goldtrace experiment report {run}\n"
    )
}
