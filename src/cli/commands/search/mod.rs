//! `search …`.

mod index;
mod merge;
mod query;
mod replay;
pub mod serve;
mod show;
mod translate;

use crate::cli::session::Session;
use goldtrace_model::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a review's search, and record its screening decisions
    Replay(replay::Args),
    /// Print a review's query, as it is run
    Show(show::Args),
    /// Turn an Ovid MEDLINE strategy into PubMed syntax
    Translate(translate::Args),
    /// Build an offline index from PubMed files
    Index(index::Args),
    /// Join the parts made by `search index --part` into an index
    Merge(merge::Args),
    /// Search an offline index
    Query(query::Args),
    /// Serve an index as E-utilities, fenced at a date
    Serve(serve::Args),
}

pub fn run(command: &Command, session: &Session<'_>) -> Result<u8> {
    match command {
        Command::Replay(args) => replay::run(args, session),
        Command::Show(args) => show::run(args, session),
        Command::Translate(args) => translate::run(args, session),
        Command::Index(args) => index::run(args, session),
        Command::Merge(args) => merge::run(args, session),
        Command::Query(args) => query::run(args, session),
        Command::Serve(args) => serve::run(args, session),
    }
}
