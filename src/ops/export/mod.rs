//! `export`: released gold as tasks or tables, in a folder that says what it was made from.

mod dataset;
pub(super) mod documents;
pub(super) mod folder;
mod instances;
mod tasks;

use super::benchmark::{self, Selection};
use super::in_order;
use goldtrace_gold::{
    Context,
    private::{is_private, is_restricted},
};
use goldtrace_grade::{Subject, asked::Asks};
use goldtrace_model::{
    Code, Digest, Doi, Finding, GroundingLine, Held, Manifest, Outcome, Part, Released, Result, Split, Task, named,
};
use goldtrace_publish::benchmark::{Benchmark, Counts};
use goldtrace_publish::export::{
    CANARY, File, Files, Format, ReviewGold,
    dataset::{Details, Standard},
    documents::Coverage,
    harbor, inspect,
    tables::{self, Encoding},
};
use goldtrace_sources::store;

use folder::Folder;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub struct Request<'a> {
    pub format: Format,
    pub out: &'a Path,
    /// All, if none is named.
    pub reviews: &'a [String],
    pub tasks: &'a [Subject],
    /// Whether it holds instances, and not each review's gold as a whole.
    pub instances: bool,
    /// Where Harbor's containers reach the tools.
    pub tools: &'a url::Url,
    /// For instances, as is `release`.
    pub split: Option<Split>,
    pub release: Option<&'a str>,
    /// Ask for every slot and judgement, whatever the papers at hand show.
    pub all_traced: bool,
    /// The program that verifiers run.
    pub grader: &'a Path,
    pub include_private: bool,
    /// For Croissant and RO-Crate.
    pub details: &'a Details,
}

named! {
    /// What became of a review's task. Only a ready one is exported, unless `--all-traced` is given.
    State {
        Ready = "ready",
        NoDocuments = "no-documents",
        NoProtocol = "no-protocol",
        NoCriteria = "no-criteria",
        Degenerate = "degenerate",
        NotGrounded = "not-grounded",
    }
}

#[derive(Serialize)]
pub struct Listed {
    pub review: String,
    pub task: Task,
    pub state: State,
    /// The task's folder or sample id, if it was exported.
    pub name: Option<String>,
    pub asks: Option<Asks>,
    pub items: Option<usize>,
    pub documents: Option<Coverage>,
    /// Why it was skipped, or how much of its gold it asks for.
    pub reason: Option<String>,
}

/// A paper that the export holds.
#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Carried {
    review: String,
    study: String,
    part: Part,
    sha256: Digest,
    licence: Option<String>,
    route: String,
    doi: Option<Doi>,
}

impl Carried {
    fn of(review: &str, held: &Held) -> Self {
        let Held { study, part, sha256, licence, route, doi, .. } = held.clone();
        Self { review: review.to_owned(), study, part, sha256, licence, route, doi }
    }
}

/// `export.json`.
#[derive(Serialize)]
pub struct Exported {
    pub format: u32,
    pub export: Format,
    canary: &'static str,
    /// The release that it holds, and whether it lacks the instances of revised abstracts.
    pub release: Option<String>,
    partial: bool,
    /// What `goldtrace tasks` counts for the same reviews and tasks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready: Option<Counts>,
    /// The files of `gold/` that it was made from. It is stale once one of them has another hash.
    gold: BTreeMap<String, Digest>,
    /// The hash of the grader that it ships.
    grader: Option<Digest>,
    pub tasks: Vec<Listed>,
    documents: Vec<Carried>,
    /// Each table's number of rows.
    pub tables: BTreeMap<String, usize>,
    /// The private reviews that it holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    private: Vec<String>,
    /// The restricted reviews whose tasks it holds, for its maker's own use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    restricted: Vec<String>,
    /// How many private or restricted reviews it leaves out. The export itself does not tell.
    #[serde(skip)]
    pub left_out: usize,
    #[serde(skip)]
    pub instances: bool,
}

impl Exported {
    const FORMAT: u32 = 1;
    const FILE: &'static str = "export.json";

    fn new(export: Format) -> Self {
        Self {
            format: Self::FORMAT,
            export,
            canary: CANARY,
            release: None,
            partial: false,
            ready: None,
            gold: BTreeMap::new(),
            grader: None,
            tasks: Vec::new(),
            documents: Vec::new(),
            tables: BTreeMap::new(),
            private: Vec::new(),
            restricted: Vec::new(),
            left_out: 0,
            instances: false,
        }
    }

    fn count(&mut self, ready: &Benchmark) {
        (self.release, self.partial, self.ready) = (ready.release.clone(), ready.is_partial(), Some(ready.counts()));
    }
}

pub fn export(context: &Context<'_>, request: &Request<'_>) -> Result<Outcome<Exported>> {
    let (workspace, &Request { reviews, tasks, split, release, include_private, .. }) = (context.workspace, request);
    let selection = Selection { reviews, tasks, split, release, include_private };
    let gold = goldtrace_gold::released(workspace)?;
    let folder = Folder::claim(request.out, Exported::FILE, Some(workspace))?;
    // Nothing of today's gold may show in a release.
    if release.is_some() {
        let (ready, mut exported) = (benchmark::ready(context, &selection)?, Exported::new(request.format));
        let secret = goldtrace_gold::private::reviews(workspace)?.into_keys();
        exported.private = secret.filter(|review| ready.instances.iter().any(|it| it.review == *review)).collect();
        if let Some(review) = exported.private.first().filter(|_| !include_private) {
            return Err(Finding::error(
                Code::Usage,
                format!("the release holds {review}, which has since been made private or restricted"),
            )
            .fix("name the others with --review, or pass --include-private"));
        }
        let files = instances::files(context, request, &ready, &mut exported)?;
        let findings = benchmark::partial(&ready).into_iter().collect();
        return publish(context, request, &folder, files, Outcome { result: exported, findings });
    }
    let tasks: Vec<Task> = Task::ALL
        .iter()
        .copied()
        .filter(|task| request.tasks.is_empty() || request.tasks.contains(&(*task).into()))
        .collect();
    let mut names: Vec<&str> = request.reviews.iter().map(String::as_str).collect();
    if names.is_empty() {
        names = gold.reviews();
    }
    names.sort_unstable();
    names.dedup();
    // Tasks are for running, and tables and data sets for passing on.
    let is_for_running = matches!(request.format, Format::Harbor | Format::Inspect | Format::Jsonl);
    let (mut private, mut restricted) = (Vec::new(), Vec::new());
    for name in &names {
        let manifest = gold.manifest(name)?;
        if is_private(workspace, &manifest)? || !is_for_running && is_restricted(workspace, &manifest) {
            private.push((*name).to_owned());
        } else if is_restricted(workspace, &manifest) {
            restricted.push((*name).to_owned());
        }
    }
    let mut left_out = 0;
    if !request.include_private {
        names.retain(|name| !private.iter().any(|it| it == name));
        if let Some(name) = private.first().filter(|_| names.is_empty() || !request.reviews.is_empty()) {
            let key = if is_private(workspace, &gold.manifest(name)?)? { "private" } else { "restricted" };
            return Err(Finding::error(Code::Usage, format!("{name} is {key}, so it is left out of this export")).fix(
                format!("pass --include-private; or take `{key}` out of its config, and run `goldtrace rebuild`"),
            ));
        }
        left_out = std::mem::take(&mut private).len();
    }
    let mut reviews = in_order(if request.instances { &[] } else { &names }, |name| read(&gold, name, &tasks))?;
    reviews.iter_mut().for_each(|it| it.manifest.private = private.contains(&it.manifest.review));
    let warn = |kind: &str, reviews: &[String]| {
        let message = format!("the export holds {kind} reviews: {}", reviews.join(", "));
        (!reviews.is_empty()).then(|| Finding::warning(Code::Curation, message).fix("do not publish it"))
    };
    let warnings = [warn("private", &private), warn("restricted", &restricted)];
    let mut outcome = Outcome::from(Exported { private, restricted, left_out, ..Exported::new(request.format) });
    outcome.findings.extend(warnings.into_iter().flatten());
    let exported = &mut outcome.result;
    let used: Vec<&str> = tasks.iter().flat_map(|task| task.files()).chain(&[Manifest::FILE]).copied().collect();
    for name in &names {
        for file in &used {
            exported.gold.extend(gold.digest(name, file).map(|digest| (format!("{name}/{file}"), digest)));
        }
    }
    let files = match request.format {
        Format::Parquet => tabulate(&reviews, &tasks, Encoding::Parquet, exported)?,
        Format::Csv => tabulate(&reviews, &tasks, Encoding::Csv, exported)?,
        Format::Croissant | Format::RoCrate => {
            require_facts(&reviews)?;
            let standard = if request.format == Format::Croissant { Standard::Croissant } else { Standard::RoCrate };
            let sources = reviews.iter().map(|review| dataset::source(workspace, &gold, review, &used));
            let sources = sources.collect::<Result<Vec<_>>>()?;
            let files;
            (files, exported.tables) =
                goldtrace_publish::export::dataset::files(standard, request.details, &reviews, &sources, &tasks)?;
            outcome.findings.extend(dataset::missing(standard, request.details));
            files
        }
        Format::Jsonl => instances::files(context, request, &benchmark::ready(context, &selection)?, exported)?,
        Format::Harbor if request.instances => {
            instances::files(context, request, &benchmark::ready(context, &selection)?, exported)?
        }
        Format::Harbor | Format::Inspect => {
            let runnable = tasks::runnable(context, &gold, &reviews, &tasks, request, exported)?;
            exported.count(&benchmark::ready(context, &selection)?);
            if request.format == Format::Harbor { harbor::files(&runnable)? } else { inspect::files(&runnable) }
        }
    };
    publish(context, request, &folder, files, outcome)
}

fn publish(
    context: &Context<'_>,
    request: &Request<'_>,
    folder: &Folder,
    mut files: Files,
    mut outcome: Outcome<Exported>,
) -> Result<Outcome<Exported>> {
    outcome.findings.extend(copyright(&outcome.result));
    let mut grader = Vec::new();
    if files.values().any(|file| matches!(file, File::Grader)) {
        grader = store::read(request.grader).map_err(|error| {
            error.fix("install goldtrace-verifier beside goldtrace, as `cargo install` does, or name it with --grader")
        })?;
        outcome.result.grader = Some(Digest::of(&grader));
        outcome.findings.extend(foreign_grader(&grader, request));
    }
    if !outcome.result.private.is_empty() || !outcome.result.restricted.is_empty() {
        files.insert(".gitignore".to_owned(), File::from("*\n".to_owned()));
    }
    let json = serde_json::to_string_pretty(&outcome.result)
        .map_err(|error| Finding::error(Code::Io, format!("cannot write {}: {error}", Exported::FILE)))?;
    files.insert(Exported::FILE.to_owned(), File::from(json + "\n"));
    folder.publish(&files, &grader)?;
    super::outputs::note(context.workspace, &request.out.join(Exported::FILE));
    Ok(outcome)
}

/// The private and restricted reviews that an export holds.
pub fn unpublished(folder: &Path) -> Result<BTreeSet<String>> {
    #[derive(Default, serde::Deserialize)]
    #[serde(default)]
    struct Listing {
        private: Vec<String>,
        restricted: Vec<String>,
    }
    let path = folder.join(Exported::FILE);
    let listing =
        serde_json::from_slice(&store::read(&path)?).map_err(|error| Finding::io("read", &path, &error.into()));
    listing.map(|Listing { private, restricted }| private.into_iter().chain(restricted).collect())
}

fn read(gold: &Released<'_>, review: &str, tasks: &[Task]) -> Result<ReviewGold> {
    fn lines<T: serde::de::DeserializeOwned>(gold: &Released<'_>, review: &str, task: Option<&Task>) -> Result<Vec<T>> {
        task.map_or(Ok(Vec::new()), |task| gold.lines(review, task.files()[0]))
    }
    let wanted = |task| tasks.iter().find(|it| **it == task);
    Ok(ReviewGold {
        manifest: Manifest { review: review.to_owned(), ..gold.manifest(review)? },
        arms: lines(gold, review, wanted(Task::Extraction))?,
        grounding: wanted(Task::Extraction).map_or(Ok(Vec::new()), |_| gold.lines(review, GroundingLine::FILE))?,
        rob: lines(gold, review, wanted(Task::Rob))?,
        analyses: lines(gold, review, wanted(Task::Analysis))?,
        screening: lines(gold, review, wanted(Task::Screening))?,
        fulltext: lines(gold, review, wanted(Task::Fulltext))?,
    })
}

fn nothing() -> Finding {
    Finding::error(Code::Usage, "there is nothing to export").fix(
        "name a review and task that have gold; a runnable task also needs a [protocol] in the review's config and a \
         population that `goldtrace selftest` releases",
    )
}

fn require_facts(reviews: &[ReviewGold]) -> Result<()> {
    if reviews
        .iter()
        .all(|it| it.arms.len() + it.rob.len() + it.analyses.len() + it.screening.len() + it.fulltext.len() == 0)
    {
        return Err(nothing());
    }
    Ok(())
}

fn tabulate(reviews: &[ReviewGold], tasks: &[Task], encoding: Encoding, exported: &mut Exported) -> Result<Files> {
    require_facts(reviews)?;
    let files;
    (files, exported.tables) = tables::files(reviews, tasks, encoding)?;
    Ok(files)
}

fn copyright(exported: &Exported) -> Option<Finding> {
    let screening = exported.tasks.iter().filter(|it| it.task == Task::Screening);
    let records: usize = screening.filter_map(|it| it.documents).map(|documents| documents.at_hand).sum();
    let instances = exported.ready.as_ref().filter(|_| exported.instances);
    let records = instances.map_or(records, |ready| ready[&Task::Screening.into()].documents);
    let papers = exported.documents.len();
    let unknown = exported.documents.iter().filter(|it| it.licence.is_none()).count();
    (papers + records > 0).then(|| {
        Finding::warning(Code::Curation, "the export holds papers or abstracts that may not be redistributable")
            .note(format!(
                "papers: {papers}, of which {unknown} with no known licence; titles and abstracts: {records}"
            ))
            .fix(format!("keep it private, or check each licence first; {} lists the papers'", Exported::FILE))
    })
}

fn foreign_grader(grader: &[u8], request: &Request<'_>) -> Option<Finding> {
    (request.format == Format::Harbor && !grader.starts_with(b"\x7fELF")).then(|| {
        let message = format!("{} is not a Linux program, so no container can run it", request.grader.display());
        Finding::warning(Code::Usage, message).fix("export again with --grader and a Linux build of goldtrace-verifier")
    })
}
