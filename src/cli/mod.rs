//! Arguments, printing and progress. No logic, and the only code that touches the terminal or the environment.

mod args;
mod changes;
mod commands;
mod examples;
mod findings;
mod github;
mod groups;
mod help;
mod output;
mod progress;
mod session;
mod text;
mod trail;

use args::{Cli, Command};
use clap::FromArgMatches;
use github::Annotator;
use goldtrace_model::Result;
use output::Output;
use session::Session;
use std::ffi::OsString;
use std::process::ExitCode;

/// Runs one command line, whose first item is the program's name.
///
/// The status is 0 when done, 1 when a gate or check failed, 2 for bad usage or unreadable input, and 3 when a source
/// could not be reached.
pub fn run<T: Into<OsString>>(args: impl IntoIterator<Item = T>) -> ExitCode {
    let args: Vec<OsString> = commands::papers::locate::signed(args.into_iter().map(Into::into).collect());
    let cli = match examples::command().try_get_matches_from(&args).and_then(|found| Cli::from_arg_matches(&found)) {
        Ok(cli) => cli,
        Err(error) => {
            let output = Output::new(args.iter().any(|arg| arg == "--json"), false, None);
            return ExitCode::from(help::topic(&error, &args, &output).unwrap_or_else(|| output.usage(&error)));
        }
    };
    let output = Output::new(cli.json, cli.quiet, cli.github.then(|| Annotator::new(cli.directory.as_deref())));
    ExitCode::from(dispatch(&cli, &output).unwrap_or_else(|error| output.failure(error)))
}

fn dispatch(cli: &Cli, output: &Output) -> Result<u8> {
    let session = &Session::new(cli, output)?;
    match &cli.command {
        Command::Build(command) => commands::build::run(command, session),
        Command::Benchmark(command) => commands::benchmark::run(command, session),
        Command::Search(command) => commands::search::run(command, session),
        Command::Records(command) => commands::records::run(command, session),
        Command::Papers(command) => commands::papers::run(command, session),
        Command::Plan(args) => commands::plan::run(args, session),
        Command::Diff(args) => commands::diff::run(args, session),
        Command::Update(args) => commands::update::run(args, session),
        Command::Report(args) => commands::report::run(args, session),
        Command::Audit(args) => commands::audit::run(args, session),
        Command::Leaks(args) => commands::leaks::run(args, session),
        #[cfg(feature = "experiment")]
        Command::Experiment(args) => commands::experiment::run(args, session),
        Command::Pool(args) => commands::pool::run(args, session),
        Command::Grade(args) => commands::grade::run(args, session),
        Command::Results(args) => commands::results::run(args, session),
        Command::Tools(args) => commands::tools::run(args, session),
        Command::Selftest(args) => commands::selftest::run(args, session),
        Command::Upkeep(command) => commands::upkeep::run(command, session),
        Command::Manual(command) => commands::manual::run(command, session),
        Command::Export(args) => commands::export::run(args, session),
    }
}
