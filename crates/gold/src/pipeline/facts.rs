//! The gates' view of a review: it judges the stages' candidates, and renders the accepted ones.

use super::{cache::Node, searches::Searches, stages::Lazy};
use crate::extraction::{self, Extracted};
use crate::gates::{self, Judged, Status};
use crate::studies::{Doubt, Studies};
use crate::{Compiled, accounting, grounding::Grounded, strays, trace::Traced};
use goldtrace_model::{
    AnalysisFact, Code, Digest, Doi, Fact, FactId, Finding, Protocol, Result, RobFact, Study, Tally, Task, id,
};
use goldtrace_sources::upstream::table::Table;
use goldtrace_sources::workspace::{Ledger, Review, Workspace};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::BTreeMap;

/// File name to content.
pub type Files = BTreeMap<String, Vec<u8>>;

/// What a task's gates stage records: all that a build needs when `gold/` is up to date.
#[derive(Serialize, Deserialize)]
pub struct Gated {
    /// `None` for a task that the config does not declare.
    pub tally: Option<Tally>,
    pub findings: Vec<Finding>,
    pub files: BTreeMap<String, Digest>,
    /// The accounting's list of candidates that are not in gold.
    pub withheld: Option<String>,
}

/// The stages before the gates.
pub struct Facts<'a> {
    pub workspace: &'a Workspace,
    pub review: &'a Review,
    pub table: &'a Node<'a, Table>,
    pub studies: &'a Node<'a, Studies>,
    pub extraction: Option<&'a Node<'a, Extracted>>,
    /// `None` for a review without papers.
    pub grounding: Option<&'a Node<'a, Grounded>>,
    pub rob: Option<&'a Node<'a, Compiled<RobFact>>>,
    pub analyses: Option<&'a Node<'a, Compiled<AnalysisFact>>>,
    pub searches: &'a Searches<'a>,
    pub(super) ledger: &'a Lazy<'a>,
    /// Files that a gates stage has just rendered, kept for the build that is about to write them.
    pub(super) rendered: RefCell<BTreeMap<Task, Files>>,
}

pub(super) fn doubts_about_arms(
    studies: &Node<'_, Studies>,
    grounding: Option<&Node<'_, Grounded>>,
) -> Result<Vec<Doubt>> {
    let conflicts = grounding.map(Node::get).transpose()?.into_iter().flat_map(|grounded| &grounded.conflicts);
    Ok(studies.get()?.doubts.iter().chain(conflicts).cloned().collect())
}

impl Facts<'_> {
    pub fn ledger(&self) -> Result<&Ledger> {
        self.ledger.get()
    }

    /// The studies, each with the DOI that `[papers.reports]` gives it in place of the source's.
    pub fn studies_with_dois(&self) -> Result<Vec<Study>> {
        let mut studies = self.studies.get()?.studies.clone();
        for (label, report) in &self.review.config.papers.reports {
            let study = studies.iter_mut().find(|study| id::slug(&study.label) == id::slug(label));
            if let Some((study, doi)) = study.zip(Doi::parse(report)) {
                study.doi = Some(doi);
            }
        }
        Ok(studies)
    }

    /// The entries of the source that lack a part, and so are no candidates.
    pub fn incomplete(&self, task: Task) -> Result<&[String]> {
        let entries = match task {
            Task::Extraction => self.extraction.map(Node::get).transpose()?.map(|it| &it.compiled.incomplete),
            Task::Rob => self.rob.map(Node::get).transpose()?.map(|it| &it.incomplete),
            Task::Analysis => None,
            Task::Screening | Task::Fulltext => {
                self.searches.decisions(task).map(Node::get).transpose()?.map(|it| &it.incomplete)
            }
        };
        Ok(entries.map_or(&[], Vec::as_slice))
    }

    /// A task that is not declared has no candidates, so whatever the ledger accepted of it is lost.
    pub fn judge(&self, task: Task) -> Result<Judged> {
        match task {
            Task::Extraction => {
                self.judge_compiled(task, self.extraction.map(Node::get).transpose()?.map(|it| &it.compiled))
            }
            Task::Rob => self.judge_compiled(task, self.rob.map(Node::get).transpose()?),
            Task::Analysis => self.judge_compiled(task, self.analyses.map(Node::get).transpose()?),
            Task::Screening | Task::Fulltext => {
                self.judge_compiled(task, self.searches.decisions(task).map(Node::get).transpose()?)
            }
        }
    }

    fn judge_compiled<F: Fact + Traced>(&self, task: Task, compiled: Option<&Compiled<F>>) -> Result<Judged> {
        let none = Compiled { candidates: Vec::new(), findings: Vec::new(), incomplete: Vec::new() };
        // Doubts are about the table's rows, which only these two tasks' candidates come from.
        let doubts = match task {
            Task::Extraction => doubts_about_arms(self.studies, self.grounding)?,
            Task::Rob => self.studies.get()?.doubts.clone(),
            _ => Vec::new(),
        };
        Ok(gates::judge(task, compiled.unwrap_or(&none), &doubts, self.ledger()?))
    }

    /// A task's facts as `accept --all` would give them before any paper is read. `None` if it has no candidates.
    pub fn traced(&self, task: Task) -> Result<Option<Vec<u8>>> {
        fn sound<F: Fact + Traced>(task: Task, compiled: &Compiled<F>, doubts: &[Doubt]) -> Result<Vec<u8>> {
            let verdicts = gates::judge(task, compiled, doubts, &Ledger::default()).verdicts;
            let pending = compiled.candidates.iter().zip(verdicts).filter(|(_, it)| it.status == Status::Pending);
            json_lines(pending.filter_map(|(candidate, _)| candidate.fact.as_ref()))
        }
        let doubts = &self.studies.get()?.doubts;
        match task {
            Task::Extraction => self.extraction.map(|node| sound(task, &node.get()?.compiled, doubts)),
            Task::Rob => self.rob.map(|node| sound(task, node.get()?, doubts)),
            Task::Analysis => self.analyses.map(|node| sound(task, node.get()?, &[])),
            Task::Screening | Task::Fulltext => self.searches.decisions(task).map(|node| sound(task, node.get()?, &[])),
        }
        .transpose()
    }

    /// The config's, or else the source's own.
    pub fn protocol(&self) -> Result<Option<Protocol>> {
        Ok(self.review.config.protocol.as_ref().or(self.studies.get()?.protocol.as_ref()).cloned())
    }

    /// The same as [`Self::judge`] with every other finding about the task.
    pub fn examine(&self, task: Task) -> Result<Judged> {
        let mut judged = self.judge(task)?;
        if let Some(node) = self.grounding.filter(|_| task == Task::Extraction) {
            let grounded = node.get()?;
            grounded.count(&judged.verdicts, &mut judged.tally);
            judged.findings.extend(grounded.findings.iter().cloned());
            let studies = &self.studies.get()?.studies;
            judged.findings.extend(strays::documents(&self.review.name, &grounded.documented, studies));
        }
        let config = &self.review.config;
        if task == if config.extraction.is_some() { Task::Extraction } else { Task::Rob } {
            judged.findings.extend(strays::reports(&config.papers, &self.studies.get()?.studies));
        }
        if let Some(node) = self.extraction.filter(|_| task == Task::Extraction) {
            judged.findings.extend(strays::names(&config.papers, &node.get()?.compiled));
        }
        Ok(judged)
    }

    pub(super) fn gate(&self, task: Task) -> Result<Gated> {
        let judged = self.examine(task)?;
        let files = self.render(task, &judged)?;
        let gated = Gated {
            tally: (!files.is_empty()).then_some(judged.tally),
            findings: judged.findings,
            files: files.iter().map(|(name, bytes)| (name.clone(), Digest::of(bytes))).collect(),
            withheld: accounting::list(&judged.verdicts),
        };
        self.rendered.borrow_mut().insert(task, files);
        Ok(gated)
    }

    /// A task's gold files.
    pub fn files(&self, task: Task) -> Result<Files> {
        let rendered = self.rendered.borrow_mut().remove(&task);
        rendered.map_or_else(|| self.render(task, &self.judge(task)?), Ok)
    }

    fn render(&self, task: Task, judged: &Judged) -> Result<Files> {
        let contents = match (task, self.extraction, self.rob, self.analyses) {
            (Task::Extraction, Some(node), ..) => {
                let extracted = node.get()?;
                let mut contents = vec![
                    self.accepted_lines(&extracted.compiled, judged)?,
                    json_lines(extraction::context(extracted, &judged.verdicts))?,
                ];
                if let Some(grounded) = self.grounding.map(Node::get).transpose()? {
                    let verdicts = json_lines(grounded.lines(&judged.verdicts))?;
                    let printed = json_lines(grounded.printed(&extracted.compiled, &judged.verdicts))?;
                    contents.extend([verdicts, printed].into_iter().take_while(|bytes| !bytes.is_empty()));
                }
                contents
            }
            (Task::Rob, _, Some(node), _) => vec![self.accepted_lines(node.get()?, judged)?],
            (Task::Analysis, .., Some(node)) => vec![self.accepted_lines(node.get()?, judged)?],
            _ => match self.searches.decisions(task) {
                Some(node) => vec![self.accepted_lines(node.get()?, judged)?, self.searches.pool()?],
                None => Vec::new(),
            },
        };
        Ok(task.files().iter().map(|name| (*name).to_owned()).zip(contents).collect())
    }

    /// No line is written before its trail has been followed back to the table.
    fn accepted_lines<F: Fact + Traced>(&self, compiled: &Compiled<F>, judged: &Judged) -> Result<Vec<u8>> {
        let accepted =
            compiled.candidates.iter().zip(&judged.verdicts).filter(|(_, verdict)| verdict.status == Status::Accepted);
        let facts: Vec<&F> = accepted.filter_map(|(candidate, _)| candidate.fact.as_ref()).collect();
        let table = self.table.get()?;
        match facts.iter().find_map(|fact| Some(fact.broken_trail(table)?.about([FactId::new(fact.id())]))) {
            Some(finding) => Err(finding),
            None => json_lines(facts),
        }
    }
}

fn json_lines<T: Serialize>(lines: impl IntoIterator<Item = T>) -> Result<Vec<u8>> {
    let lines = lines.into_iter();
    let mut bytes = Vec::with_capacity(lines.size_hint().0 * 1024);
    for line in lines {
        serde_json::to_writer(&mut bytes, &line)
            .map_err(|error| Finding::error(Code::Io, format!("cannot write gold: {error}")))?;
        bytes.push(b'\n');
    }
    Ok(bytes)
}
