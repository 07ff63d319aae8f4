//! `search serve`.

use crate::cli::{output::Show, session::Session};
use crate::ops::search::serve::{self, Options};
use goldtrace_model::{Date, DateField, Result};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Prints the base URL once it listens, and runs until it is stopped.")]
pub struct Args {
    /// A folder made by `search index`
    #[arg(long, value_name = "DIR")]
    index: PathBuf,
    /// Serve only records that PubMed had created by this day
    #[arg(long, value_name = "DATE")]
    until: Date,
    /// Also hold this date to --until: edat, mhda or pdat. crdt always counts
    #[arg(long, value_name = "FIELD", default_value = "crdt", value_parser = date_field)]
    date_field: DateField,
    /// Hide the PMIDs and DOIs that this file lists; may be repeated
    #[arg(long, value_name = "FILE")]
    block: Vec<PathBuf>,
    #[command(flatten)]
    address: Address,
}

#[derive(clap::Args)]
pub struct Address {
    /// The address to listen on
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = host)]
    host: IpAddr,
    /// The port; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
}

impl Address {
    pub fn socket(&self) -> SocketAddr {
        (self.host, self.port).into()
    }
}

fn date_field(text: &str) -> std::result::Result<DateField, &'static str> {
    serde_json::from_value(text.to_lowercase().into()).map_err(|_| "use crdt, edat, mhda or pdat")
}

/// No name is looked up, since that could reach the network.
fn host(text: &str) -> std::result::Result<IpAddr, &'static str> {
    if text.eq_ignore_ascii_case("localhost") {
        return Ok(Ipv4Addr::LOCALHOST.into());
    }
    text.trim_matches(['[', ']']).parse().map_err(|_| "use an IP address, such as 127.0.0.1")
}

pub fn run(args: &Args, session: &Session<'_>) -> Result<u8> {
    let (server, listening) = serve::open(&Options {
        index: session.resolve(&args.index),
        until: args.until,
        field: args.date_field,
        block: args.block.iter().map(|path| session.resolve(path)).collect(),
        address: args.address.socket(),
    })?;
    let status = session.output.finish(listening, Show::All, |listening| format!("{}\n", listening.url));
    if status == 0 {
        server.run()?;
    }
    Ok(status)
}
