//! `search serve`.

use goldtrace_model::{Code, Date, DateField, Finding, Outcome, Result};
use goldtrace_search::index::Index;
use goldtrace_search::serve::{BlockList, Fence, Service};
use goldtrace_sources::net::Listener;
use serde::Serialize;
use std::io::Read;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

const MAX_BLOCK_BYTES: u64 = 16 << 20;

pub struct Options {
    pub index: PathBuf,
    pub until: Date,
    pub field: DateField,
    pub block: Vec<PathBuf>,
    pub address: SocketAddr,
}

#[derive(Serialize)]
pub struct Listening {
    pub url: String,
    pub until: Date,
    pub date_field: DateField,
    pub partial: bool,
}

/// It listens already, and answers once it is run.
pub struct Server {
    listener: Listener,
    service: Service,
}

pub fn open(options: &Options) -> Result<(Server, Outcome<Listening>)> {
    let lists: Vec<BlockList> = options.block.iter().map(|path| read_list(path)).collect::<Result<_>>()?;
    let index = Index::open(&options.index)?;
    let (partial, mut findings) = (index.snapshot().partial, Vec::new());
    if !index.snapshot().sound_dates {
        let message = "an older goldtrace built the index and filled in missing creation dates, so searches are slower, \
                       and every record whose date may be filled in is hidden";
        findings.push(Finding::warning(Code::BadInput, message).fix("build it again with `goldtrace search index`"));
    }
    let mut fence = Fence::new(index, options.until, options.field);
    for (path, list) in options.block.iter().zip(&lists) {
        let unmatched = fence.block(list)?;
        findings.extend(
            unmatched
                .iter()
                .map(|(line, id)| BlockList::hides_nothing(id).in_file(path.display().to_string(), Some(*line))),
        );
    }
    let listener = listen(options.address, &mut findings)?;
    let url = format!("http://{}/entrez/eutils/", listener.address);
    let result = Listening { url, until: options.until, date_field: options.field, partial };
    Ok((Server { listener, service: Service::new(fence) }, Outcome { result, findings }))
}

pub fn listen(address: SocketAddr, findings: &mut Vec<Finding>) -> Result<Listener> {
    if !address.ip().to_canonical().is_loopback() {
        let message = format!("{} is not loopback: whoever can reach it may search, with no password", address.ip());
        findings.push(Finding::warning(Code::Usage, message).fix("leave out --host, unless the network is private"));
    }
    Listener::bind(address).map_err(|error| {
        Finding::error(Code::Io, format!("cannot listen on {address}: {error}"))
            .fix("give another --port, or 0 for any free one, and a --host of this machine")
    })
}

fn read_list(path: &Path) -> Result<BlockList> {
    let (name, mut bytes) = (path.display().to_string(), Vec::new());
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_BLOCK_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Finding::io("read", path, &error))? as u64 > MAX_BLOCK_BYTES {
        let message = format!("the block list is larger than the limit of {} MiB", MAX_BLOCK_BYTES >> 20);
        return Err(Finding::error(Code::BadInput, message).in_file(name, None).fix("split it, and repeat --block"));
    }
    BlockList::parse(&name, &bytes)
}

impl Server {
    /// Answers until the process is ended.
    pub fn run(self) -> Result<()> {
        let Self { listener, service } = self;
        let served = listener.serve(move |request| service.answer(request));
        served.map_err(|error| Finding::error(Code::Io, format!("the server stopped: {error}")))
    }
}
