//! The command line.

use super::commands;
use clap::builder::FalseyValueParser;
use clap::{Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;

const GLOBAL: &str = "Options of every command";

/// Rebuilds the reference answers of an evidence-synthesis benchmark and proves where each came from.
#[derive(Parser)]
#[command(
    name = "goldtrace",
    version,
    after_help = "Exit status: 0 done, 1 a gate or check failed, 2 bad usage or input, 3 a source could not be reached.\n\
        `goldtrace help COMMAND` has examples, and `goldtrace help codes` lists the codes of findings."
)]
pub struct Cli {
    /// The workspace [default: the nearest folder with pipelines/]
    #[arg(short = 'C', value_name = "DIR", global = true, help_heading = GLOBAL)]
    pub directory: Option<PathBuf>,
    /// A folder of sources to try before the network
    #[arg(long, value_name = "DIR", global = true, help_heading = GLOBAL, env = "GOLDTRACE_MIRROR")]
    pub mirror: Option<OsString>,
    /// Open no connection
    #[arg(long, global = true, help_heading = GLOBAL, env = "GOLDTRACE_OFFLINE", value_parser = FalseyValueParser::new())]
    pub offline: bool,
    /// Print one JSON document
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub json: bool,
    /// Print only the result and errors: no progress, warnings or quarantines
    #[arg(short, long, global = true, help_heading = GLOBAL)]
    pub quiet: bool,
    /// Also print findings as annotations for GitHub Actions
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub github: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Build(commands::build::Command),
    #[command(flatten)]
    Benchmark(commands::benchmark::Command),
    /// Show what another release would change
    Diff(commands::diff::Args),
    /// Move a review's pin to another release
    Update(commands::update::Args),
    /// Write the report site, or a page for a score receipt
    Report(commands::report::Args),
    /// Draw facts for a person to check, and read their verdicts back
    Audit(commands::audit::Args),
    /// Look for text, keys and answers that must not be published
    Leaks(commands::leaks::Args),
    /// Replay, translate, index, query and serve PubMed searches
    #[command(subcommand)]
    Search(commands::search::Command),
    /// Convert, deduplicate and import bibliographic records
    #[command(subcommand)]
    Records(commands::records::Command),
    /// Fetch and read trial reports, and find facts in them
    #[command(subcommand)]
    Papers(commands::papers::Command),
    /// Show the heavy work of OCR and indexing, or write it as a workflow for a cluster
    Plan(commands::plan::Args),
    /// Run and compare screening experiments
    #[cfg(feature = "experiment")]
    Experiment(commands::experiment::Args),
    /// Meta-analyse a table
    Pool(commands::pool::Args),
    /// Score answers against gold
    Grade(commands::grade::Args),
    /// Compare systems from their logs or answers
    Results(commands::results::Args),
    /// Serve a whole review's tools to agents, over MCP
    Tools(Box<commands::tools::Args>),
    /// Check that the oracle scores 1 and every shortcut 0
    Selftest(commands::selftest::Args),
    /// Write gold as runnable tasks or tidy tables
    Export(commands::export::Args),
    #[command(flatten)]
    Upkeep(commands::upkeep::Command),
    #[command(flatten)]
    Manual(commands::manual::Command),
}
