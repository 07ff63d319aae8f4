//! `experiment …`: gives experiments the workspace's screening gold, read-only, and a place for their results.

use super::{benchmark::abstracts, records::texts::Texts};
use goldtrace_gold::Progress;
use goldtrace_grade::population;
use goldtrace_lab::db::{Db, Run, Standing};
use goldtrace_lab::results::{self, Results};
use goldtrace_lab::runner::{self, Audience, Controls, Finished};
use goldtrace_lab::spool::{Span, Spool};
use goldtrace_lab::{
    Item, Outline, Set,
    keys::Keys,
    plan::Plan,
    serve::{Ending, Host},
    spec, upload,
};
use goldtrace_model::{
    Abstract, Code, Decision, DecisionFact, Digest, Finding, Outcome, Released, Result, Task, check_name,
};
use goldtrace_sources::workspace::{Workspace, document};
use goldtrace_sources::{net::Net, store};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

const FOLDER: &str = "experiments";
/// Holds abstracts and replies, so it is never committed.
const DATA: &str = "experiments/data";

/// All that experiments use of a workspace. It owns its parts, so that a server can keep it.
pub struct Lab {
    pub workspace: Workspace,
    pub mirror: Option<PathBuf>,
    pub offline: bool,
    /// A PostgreSQL address or a SQLite file.
    pub database: Option<String>,
    pub keys: Keys,
    pub github_token: Option<String>,
    /// Hears of each source that is fetched.
    pub progress: Box<dyn Progress + Send>,
}

#[derive(Serialize)]
pub struct Listed {
    pub id: String,
    #[serde(flatten)]
    pub standing: Standing,
}

#[derive(Serialize)]
pub struct Reported {
    pub report: PathBuf,
    #[serde(flatten)]
    pub results: Results,
}

impl Lab {
    fn data(&self) -> Result<PathBuf> {
        let folder = self.workspace.path(DATA);
        store::keep_out_of_git(&folder)?;
        Ok(folder)
    }

    /// `None` if the review has no such gold, or no text for it.
    fn gold_set(&self, gold: &Released<'_>, review: &str, task: Task, spool: &mut Spool) -> Result<Option<Set<Span>>> {
        let context = crate::ops::context(&self.workspace, self.mirror.as_deref(), self.offline, &*self.progress)
            .with_github_token(self.github_token.clone());
        let (manifest, file) = (gold.manifest(review)?, task.files()[0]);
        if gold.digest(review, file).is_none_or(|sum| sum == Digest::of("")) {
            return Ok(None);
        }
        let mut keep = |text: String| spool.keep(&text);
        let texts = Texts::read(&context, &manifest, &mut keep)?;
        let (fetched, mut items) = (self.workspace.papers(review)?.fetched_abstracts(), Vec::new());
        goldtrace_gold::folder::Gold::new(&self.workspace).each_line(gold, [review, file], |fact: DecisionFact| {
            let stored =
                fetched.get(&fact.record).map(|digest| abstracts::stored(&context, *digest)).transpose()?.flatten();
            let [title, summary] = match stored.as_deref().map(Abstract::parts) {
                Some([title, summary]) => [keep(title.to_owned())?, keep(summary.to_owned())?],
                None => texts.of(&fact, &mut keep)?.unwrap_or_default(),
            };
            let weight = fact.weight.map_or(1.0, |weight| weight.to_f64());
            items.push(Item { key: fact.record, title, r#abstract: summary, gold: fact.decision, weight });
            Ok(())
        })?;
        items.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        let (review, digest) = (review.to_owned(), population::digest(gold, review, task));
        Ok(items.iter().any(Item::has_text).then_some(Set { review, protocol: manifest.protocol, digest, items }))
    }

    /// The named sets, or every public one that has text.
    fn sets(&self, named: &[String], task: Task, spool: &mut Spool) -> Result<Vec<Set<Span>>> {
        let gold = goldtrace_gold::folder::Gold::new(&self.workspace).released()?;
        let (reviews, uploaded) = (gold.reviews(), upload::names(&self.uploads())?);
        let mut sets = Vec::new();
        for review in reviews.iter().filter(|_| named.is_empty()) {
            if !goldtrace_gold::private::is_private(&self.workspace, &gold.manifest(review)?)? {
                sets.extend(self.gold_set(&gold, review, task, spool)?);
            }
        }
        for name in if named.is_empty() { &uploaded } else { named } {
            let refuse = |message: String| Finding::error(Code::Usage, message);
            sets.push(match (reviews.contains(&name.as_str()), uploaded.contains(name)) {
                (true, true) => Err(refuse(format!("{name} is both a review and an uploaded set"))
                    .fix(format!("delete the uploaded one from {DATA}/sets/, and add it under another name"))),
                (true, false) => self.gold_set(&gold, name, task, spool)?.ok_or_else(|| {
                    refuse(format!("{name} has no {task} gold with titles or abstracts"))
                        .fix("`goldtrace experiment sets` lists those that have")
                }),
                (false, true) => upload::load(&self.uploads(), name, spool),
                (false, false) => Err(refuse(format!("there is no gold or uploaded set called {name:?}"))
                    .suggest(name, reviews.iter().copied().chain(uploaded.iter().map(String::as_str)))
                    .fix("add the set again if it was removed, or `goldtrace rebuild` a new review; `goldtrace experiment sets` lists them")),
            }?);
        }
        if sets.is_empty() {
            return Err(Finding::error(Code::Usage, format!("there is no {task} gold with titles or abstracts"))
                .fix("add a set with `records import` and rebuild, or upload one in `experiment serve`"));
        }
        Ok(sets)
    }

    pub fn list_sets(&self) -> Result<Vec<Outline>> {
        Ok(self.sets(&[], Task::Screening, &mut Spool::default())?.iter().map(Set::outline).collect())
    }

    fn plan_text(&self, path: &Path, text: &str) -> Result<Plan> {
        let template = |name: &str| {
            let file = path.parent().unwrap_or(Path::new("")).join(name);
            // A template's text is sent to the endpoint, so a file from elsewhere must not name just any file.
            let real = file.canonicalize().map_err(|error| Finding::io("read", &file, &error))?;
            let homes = [self.workspace.root(), path.parent().unwrap_or(path)].map(Path::canonicalize);
            let hidden = |inside: &Path| inside.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
            let places: Vec<_> = homes.iter().flatten().filter_map(|home| real.strip_prefix(home).ok()).collect();
            if !real.is_file() || places.iter().all(|inside| hidden(inside)) {
                let fault = if places.is_empty() { "is outside the workspace" } else { "is hidden, or is no file" };
                return Err(Finding::error(Code::BadConfig, format!("the template {name} {fault}"))
                    .in_file(path.display().to_string(), None)
                    .fix("copy it beside the experiment file"));
            }
            document::decode(name, &store::read(&real)?)
        };
        let experiment = spec::parse(&path.display().to_string(), text, &template)?;
        let mut spool = Spool::default();
        let sets = self.sets(&experiment.reviews, experiment.task, &mut spool)?;
        Plan::new(experiment, sets, spool)
    }

    /// `file` is a path, or the name of a file in `experiments/`.
    pub fn plan_file(&self, file: &Path) -> Result<Plan> {
        let named = file.file_name().map(|name| self.experiments().join(format!("{}.toml", name.display())));
        let path = named.filter(|named| !file.is_file() && named.is_file()).unwrap_or_else(|| file.to_owned());
        self.plan_text(&path, &document::decode(&path.display().to_string(), &store::read(&path)?)?)
    }

    /// Writes a file to start from, and any template that is not there yet.
    pub fn start(&self, name: &str, reviews: &[String]) -> Result<Vec<PathBuf>> {
        check_name(name)?;
        if self.experiments().join(format!("{name}.toml")).exists() {
            return Err(
                Finding::error(Code::Usage, format!("{FOLDER}/{name}.toml exists already")).fix("choose another name")
            );
        }
        let mut written = Vec::new();
        for (file, text) in spec::starter(name, reviews) {
            let path = self.experiments().join(file);
            if !path.exists() {
                store::write_atomic(&path, text.as_bytes())?;
                written.push(path);
            }
        }
        goldtrace_gold::private::hide(&self.workspace).map(|()| written)
    }

    pub fn run(
        &self,
        plan: &Plan,
        retry_failed: bool,
        progress: &(dyn Fn(Standing) + Sync),
    ) -> Result<Outcome<Finished>> {
        let (never, audience) = (&AtomicBool::new(false), Audience::Terminal);
        let (net, keys, trouble) = (self.net(), &self.keys, &|_: Option<&str>| {});
        let controls = Controls { net, keys, progress, stop: never, abandon: never, trouble, retry_failed, audience };
        let (result, findings) = runner::run(plan, &mut self.db()?, &controls)?;
        let findings = [plan.warnings.clone(), findings].concat();
        let before = Ending::of(self, &plan.id, result.standing)?;
        // With no room for this, the run's page still has its figures.
        _ = Ending { findings: findings.clone(), done: result.standing.done, ..before }.store(self, &plan.id);
        Ok(Outcome { result, findings })
    }

    pub fn list_runs(&self) -> Result<Vec<Listed>> {
        let mut db = self.db()?;
        db.runs()?.into_iter().map(|run| Ok(Listed { standing: db.standing(&run, None)?, id: run.id })).collect()
    }

    /// Each of `wanted` is a run's id, or an experiment's name or file for its newest run. None is the newest of all.
    pub fn report(&self, wanted: &[String], out: Option<PathBuf>) -> Result<Reported> {
        let mut db = self.db()?;
        let all = db.runs()?;
        let missing = |what: String| {
            Finding::error(Code::Usage, format!("there is no run{what}"))
                .fix("`goldtrace experiment list` lists the runs, and `experiment run FILE` makes one")
        };
        let find = |wanted: &String| {
            let stem = Path::new(wanted).file_stem().unwrap_or_default();
            let found = all.iter().find(|run| run.id == *wanted || run.name == *wanted || stem == run.name.as_str());
            found
                .cloned()
                .ok_or_else(|| missing(format!(" {wanted:?}")).suggest(wanted, all.iter().map(|run| run.name.as_str())))
        };
        let runs: Vec<Run> = match wanted {
            [] => vec![all.first().cloned().ok_or_else(|| missing(" yet".to_owned()))?],
            wanted => wanted.iter().map(find).collect::<Result<_>>()?,
        };
        let title = runs.iter().map(|run| run.id.as_str()).collect::<Vec<_>>().join(" and ");
        let folder = out.map_or_else(
            || Ok(self.data()?.join("reports").join(goldtrace_model::links::file_name(&title.replace(' ', "-")))),
            Ok::<_, Finding>,
        )?;
        let results = Results::load(&mut db, &runs)?;
        let report = folder.join("index.html");
        // The tables are goldtrace's only beside its page that links to them.
        let written = store::Stamp("As CSV: <a href=\"metrics.csv\"").is_at(&report)?;
        let tables = results::TABLES.iter().map(|table| (table, folder.join(format!("{table}.csv"))));
        let mut paths = tables.clone().map(|(_, path)| path).chain([report.clone()]);
        if let Some(path) = paths.find(|path| !written && path.exists()) {
            return Err(store::in_the_way(&path));
        }
        let downloads = maud::html! {
            p { "As CSV:" @for table in results::TABLES { " " a href={ (table) ".csv" } { (table) } } }
            (results.html())
        };
        store::write_scratch(&report, &[goldtrace_page::standalone(&title, results::CSS, &downloads).as_bytes()])?;
        for (table, path) in tables {
            store::write_scratch(&path, &[&results::csv(&mut db, &runs, &results, table)?])?;
        }
        Ok(Reported { report, results })
    }
}

impl Host for Lab {
    fn reviews(&self) -> Result<Vec<String>> {
        let gold = goldtrace_gold::folder::Gold::new(&self.workspace).released()?;
        let has_text = |review: &&str| {
            let config = self.workspace.config(review).ok().flatten();
            let labelled = config.map(|it| it.labels.map(|labels| labels.title.is_some() || labels.summary.is_some()));
            let is_fetched = || self.workspace.papers(review).is_ok_and(|it| !it.abstracts.is_empty());
            gold.digest(review, Task::Screening.files()[0]).is_some()
                && labelled.is_some_and(|text| text != Some(false) || is_fetched())
        };
        Ok(gold.reviews().into_iter().filter(has_text).map(str::to_owned).collect())
    }

    fn outlines(&self) -> Result<Vec<Outline>> {
        let (gold, mut outlines) = (goldtrace_gold::folder::Gold::new(&self.workspace).released()?, Vec::new());
        for review in self.reviews()? {
            let (manifest, mut includes, mut records) = (gold.manifest(&review)?, 0, 0);
            let count = |fact: DecisionFact| {
                (records, includes) = (records + 1, includes + usize::from(fact.decision == Decision::Include));
                Ok(())
            };
            goldtrace_gold::folder::Gold::new(&self.workspace).each_line(
                &gold,
                [&review, Task::Screening.files()[0]],
                count,
            )?;
            let has_criteria = manifest.protocol.is_some_and(|it| it.has_criteria());
            outlines.push(Outline { name: review, records, includes, has_criteria });
        }
        Ok(outlines)
    }

    fn is_review(&self, name: &str) -> Result<bool> {
        Ok(self.workspace.reviews(&[])?.iter().any(|review| review == name))
    }

    fn uploads(&self) -> PathBuf {
        self.workspace.path(DATA).join("sets")
    }

    fn endings(&self) -> Result<PathBuf> {
        Ok(self.data()?.join("endings"))
    }

    fn experiments(&self) -> PathBuf {
        self.workspace.path(FOLDER)
    }

    fn plan(&self, name: &str, text: &str) -> Result<Plan> {
        check_name(name)?;
        self.plan_text(&self.experiments().join(format!("{name}.toml")), text)
    }

    fn db(&self) -> Result<Db> {
        match &self.database {
            Some(named) => Db::open(named, self.net()),
            None => Db::open(&self.data()?.join("results.sqlite").display().to_string(), self.net()),
        }
    }

    fn net(&self) -> Net {
        Net::new(self.offline)
    }

    fn keys(&self) -> &Keys {
        &self.keys
    }
}
