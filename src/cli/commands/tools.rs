//! `tools`.

use super::{benchmark::Sources, grade_instances::Keys, search::serve::Address};
use crate::cli::{output::Show, session::Session};
use crate::ops::tools::{self, Options, Serving};
use goldtrace_model::Result;
use goldtrace_sources::net::Net;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Prints each review's address once it listens, and runs until it is stopped. An agent adds \
    a name for its run to the address, and its calls are logged under that name.")]
pub struct Args {
    /// The reviews [default: every ready whole review]
    reviews: Vec<String>,
    #[command(flatten)]
    keys: Keys,
    /// Search this offline index [default: the one that the search was replayed on, or else PubMed]
    #[arg(long, value_name = "DIR")]
    index: Option<PathBuf>,
    /// The folder for each run's log [default: .goldtrace/calls]
    #[arg(long, value_name = "DIR")]
    calls: Option<PathBuf>,
    #[command(flatten)]
    address: Address,
    #[command(flatten)]
    sources: Sources,
}

pub fn calls_folder(given: Option<&Path>, session: &Session<'_>) -> PathBuf {
    let root = || session.workspace().map_or_else(|_| session.folder.clone(), |it| it.root().to_owned());
    given.map_or_else(|| root().join(".goldtrace/calls"), |folder| session.resolve(folder))
}

pub fn run(args: &Args, session: &Session<'_>) -> Result<u8> {
    let (papers, pubmed) = args.sources.settings()?;
    let options = Options {
        index: args.index.as_deref().map(|folder| session.resolve(folder)),
        calls: calls_folder(args.calls.as_deref(), session),
        address: args.address.socket(),
        net: Net::new(session.offline()),
        papers,
        pubmed,
    };
    let (server, serving) = args.keys.with(session, &args.reviews, None, |against| tools::open(against, &options))?;
    let words = |it: &Serving| it.reviews.iter().map(|(review, url)| format!("{review} {url}/RUN\n")).collect();
    let status = session.output.finish(serving, Show::All, words);
    if status == 0 {
        server.run()?;
    }
    Ok(status)
}
