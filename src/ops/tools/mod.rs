//! `tools`: what an agent has for a whole review. One server serves all agents, so that PubMed's rate holds among them.

mod desk;
mod texts;

use super::benchmark::against::Against;
use super::search::{indexed, serve::listen};
use desk::Desk;
use goldtrace_grade::instance::{Instance, whole::Whole};
use goldtrace_model::{Code, Finding, Outcome, Result, check_name};
use goldtrace_search::eutils::{self, Connection};
use goldtrace_search::index::Index;
use goldtrace_search::serve::{BlockList, Fence, Library};
use goldtrace_sources::net::{Listener, Net, Reply, Request, mcp};
use goldtrace_sources::workspace::config_path;
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use texts::{OpenAccess, Texts};

pub struct Options<'a> {
    pub index: Option<PathBuf>,
    pub calls: PathBuf,
    pub address: SocketAddr,
    pub net: Net,
    pub papers: super::papers::fetch::Options<'a>,
    pub pubmed: eutils::Settings,
}

#[derive(Serialize)]
pub struct Serving {
    /// Each review's address, without the run's name.
    pub reviews: BTreeMap<String, String>,
    pub calls: PathBuf,
}

/// It listens already, and answers once it is run.
pub struct Server {
    listener: Listener,
    /// By the review's key.
    desks: HashMap<String, Desk>,
}

pub fn open(against: &Against<'_>, options: &Options<'_>) -> Result<(Server, Outcome<Serving>)> {
    let (instances, open_access) = (against.open()?.keys.instances, OpenAccess::open(options.net, &options.papers));
    let (mut desks, mut keys, mut pubmed, mut findings) = (HashMap::new(), BTreeMap::new(), None, Vec::new());
    for (instance, whole) in instances.iter().filter_map(|it| Some((it, it.whole()?))) {
        let desk = Desk {
            library: library(against, instance, whole, options, &mut pubmed, &mut findings)?,
            texts: Texts::new(against, instance, whole, open_access.clone())?,
            calls: options.calls.clone(),
        };
        keys.insert(instance.review.clone(), whole.key());
        desks.insert(whole.key(), desk);
    }
    if desks.is_empty() {
        return Err(Finding::error(Code::Usage, "no whole review is ready").fix("run `goldtrace tasks` to see why"));
    }
    std::fs::create_dir_all(&options.calls).map_err(|error| Finding::io("create", &options.calls, &error))?;
    let listener = listen(options.address, &mut findings)?;
    let reviews =
        keys.into_iter().map(|(review, key)| (review, format!("http://{}/{key}", listener.address))).collect();
    Ok((Server { listener, desks }, Outcome { result: Serving { reviews, calls: options.calls.clone() }, findings }))
}

/// `pubmed` is opened by the first review that needs it.
fn library(
    against: &Against<'_>,
    Instance { review, .. }: &Instance,
    whole: &Whole,
    options: &Options<'_>,
    pubmed: &mut Option<Arc<Connection>>,
    findings: &mut Vec<Finding>,
) -> Result<Library> {
    // A release has frozen its list, and the config may have learnt of more since.
    let config = against.context().map(|context| context.workspace.config(review)).transpose()?.flatten();
    let listed = config.iter().flat_map(|config| &config.tools.block).map(|entry| entry.0.clone());
    let blocked = BlockList::of_config(review, whole.blocked.iter().cloned().chain(listed))?;
    let replayed_on = || {
        let Some(workspace) = against.context().map(|context| context.workspace) else { return Ok(None) };
        let snapshot = whole.partial_index.or(workspace.recorded(review)?.and_then(|it| it.search?.snapshot));
        snapshot.map_or(Ok(None), |snapshot| indexed::open(workspace, snapshot))
    };
    let index = options.index.as_deref().map_or_else(replayed_on, |folder| Index::open(folder).map(Some))?;
    let is_elsewhere =
        options.pubmed.base_url != eutils::NCBI && options.index.is_none() && options.net.permit().is_ok();
    match index.filter(|_| !is_elsewhere) {
        Some(index) if !index.snapshot().partial || whole.partial_index == Some(index.snapshot().digest) => {
            let mut fence = Fence::new(index, whole.window.until, whole.window.field);
            let unmatched = fence.block(&blocked)?.into_iter();
            findings.extend(unmatched.map(|(_, id)| BlockList::hides_nothing(&id).in_file(config_path(review), None)));
            Ok(Library::Indexed(fence.into()))
        }
        Some(_) => {
            Err(Finding::error(Code::Usage, format!("the index is partial, and {review} was not replayed on it"))
                .fix("name an index of all PubMed or the one of the replay, or leave out --index"))
        }
        None if whole.partial_index.is_some() && !is_elsewhere => Err(Finding::error(
            Code::Usage,
            format!("{review} was replayed on a partial index, which its tools need too"),
        )
        .fix("name that index with --index; the demo's is .goldtrace/demo-moss/index")),
        None => {
            let connection =
                pubmed.take().map_or_else(|| Connection::open(options.net, &options.pubmed).map(Arc::new), Ok)?;
            Ok(Library::live(pubmed.insert(connection).clone(), whole.window, blocked))
        }
    }
}

impl Server {
    /// Answers until the process is ended.
    pub fn run(self) -> Result<()> {
        let Self { listener, desks } = self;
        let answer = move |request: Request| {
            let named = request.path.trim_matches('/').split_once('/').filter(|(_, run)| check_name(run).is_ok());
            match named.and_then(|(key, run)| Some((desks.get(key)?, run))) {
                Some((desk, run)) => {
                    let reply = mcp::answer(&request, &desk::TOOLS, &|tool, arguments| desk.call(run, tool, arguments));
                    // An agent that connects and calls nothing has an empty log, which is not the same as none.
                    let _ = (reply.status == 200).then(|| desk.open_log(run));
                    reply
                }
                None => {
                    Reply::text(404, "Use a review's address, and then / and a run's name of letters and digits.\n")
                }
            }
        };
        listener.serve(answer).map_err(|error| Finding::error(Code::Io, format!("the server stopped: {error}")))
    }
}
