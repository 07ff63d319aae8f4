//! `explain`: a fact's whole trail, whether or not it is in gold.

use super::ledger::no_such_id;
use goldtrace_gold::pipeline::{
    Graph,
    cache::{Mode, Node},
};
use goldtrace_gold::{AnyFact, Compiled, Context, Trail, folder::Gold, gates::Status};
use goldtrace_model::{
    Code, FactId, Finding, Grounding, GroundingLine, Manifest, Outcome, Result, Severity, Study, Task, Verdict, id,
};
use goldtrace_papers::passages::Snippets;
use goldtrace_sources::workspace::Pin;
use serde::Serialize;
use std::collections::{BTreeSet, HashMap};

#[derive(Default, Serialize)]
pub struct Explained {
    pub pin: Option<Pin>,
    pub studies: Vec<Study>,
    pub facts: Vec<Trail>,
    /// The facts that the analyses among `facts` pool.
    pub inputs: Vec<Trail>,
}

impl Explained {
    /// Keeps what `wanted` selects.
    fn narrow(mut self, wanted: &str) -> Result<Self> {
        let known = || self.facts.iter().map(|trail| trail.id.as_str());
        let selected: BTreeSet<String> = id::select(wanted, known()).into_iter().map(str::to_owned).collect();
        if selected.is_empty() {
            let studies = self.studies.iter().map(|study| study.id.as_str());
            return Err(no_such_id(wanted, known().chain(studies)));
        }
        let others: Vec<Trail>;
        (self.facts, others) = self.facts.into_iter().partition(|trail| selected.contains(&*trail.id));
        let cited: BTreeSet<&str> = self
            .facts
            .iter()
            .filter_map(|trail| trail.fact.as_ref())
            .flat_map(AnyFact::claims)
            .map(|(id, _)| id)
            .collect();
        self.inputs = others.into_iter().filter(|trail| cited.contains(trail.id.as_str())).collect();
        self.studies.retain(|study| {
            selected.iter().any(|id| id.strip_prefix(&study.id).is_some_and(|rest| rest.starts_with('/')))
        });
        Ok(self)
    }
}

/// `target` is an id or a prefix of ids; with `study`, it is a review.
pub fn explain(context: &Context<'_>, target: &str, study: Option<&str>) -> Result<Outcome<Explained>> {
    let review = id::review_of(target);
    context.workspace.reviews(&[review.to_owned()])?;
    let wanted = study.map_or_else(|| target.to_owned(), |study| format!("{review}/{}", id::slug(study)));
    let Outcome { result, mut findings } = context.with_review(review, Task::ALL, Mode::Run, |graph| {
        let all = Explained {
            pin: Some(graph.facts.review.pin.clone()),
            studies: graph.facts.studies_with_dois()?,
            facts: trails(graph)?,
            inputs: Vec::new(),
        };
        let mut explained = all.narrow(&wanted)?;
        for trail in &mut explained.facts {
            if let Some(wording) = trail.fact.as_ref().and_then(AnyFact::wording) {
                trail.wording = graph.facts.table.get()?.text_at(&wording.at).map(id::tidy);
            }
        }
        // Reading every paper of a review would take long.
        if explained.studies.len() == 1 {
            let mut snippets = Snippets::new(context, graph.facts.review);
            for trail in &mut explained.facts {
                trail.snippets = match &trail.grounding {
                    Some(grounding) => snippets.of(grounding),
                    None => snippets.quoted(&trail.quotations),
                };
            }
        }
        let mut findings = graph.findings()?;
        findings.retain_mut(|finding| {
            finding.facts.retain(|id| explained.facts.iter().any(|trail| trail.id == *id));
            // Explaining a fact that fails the build is no failure.
            finding.severity = finding.severity.max(Severity::Quarantine);
            !finding.facts.is_empty()
        });
        Ok(Outcome { result: explained, findings })
    });
    if let [error] = &mut findings[..]
        && error.code == Code::Unreachable
        && let Some(explained) = from_gold(context, review)?
    {
        error.severity = Severity::Warning;
        error.notes.push("so this is what gold/ says, not checked against the source".to_owned());
        return Ok(Outcome { result: explained.narrow(&wanted)?, findings });
    }
    Ok(Outcome { result: result.unwrap_or_default(), findings })
}

pub(super) fn trails(graph: &Graph<'_>) -> Result<Vec<Trail>> {
    fn of<F: Clone>(
        graph: &Graph<'_>,
        task: Task,
        compiled: &Compiled<F>,
        wrap: fn(F) -> AnyFact,
    ) -> Result<Vec<Trail>> {
        let (ledger, grounded) = (graph.facts.ledger()?, graph.facts.grounding.map(Node::get).transpose()?);
        let pairs = graph.facts.judge(task)?.verdicts.into_iter().zip(&compiled.candidates);
        let trail = |(verdict, candidate): (goldtrace_gold::gates::Verdict, &goldtrace_gold::Candidate<F>)| {
            let recorded = || ledger.entries.get(&*verdict.id).and_then(|entry| entry.reason.clone());
            let reason = if verdict.reason.is_empty() { recorded() } else { Some(verdict.reason.clone()) };
            let fact = candidate.fact.clone().map(wrap);
            let grounding = matches!(fact, Some(AnyFact::Arm(_))).then(|| {
                Box::new(
                    grounded.and_then(|it| it.by_id.get(&verdict.id)).cloned().unwrap_or(Verdict::NoDocument.into()),
                )
            });
            Trail {
                id: verdict.id,
                task,
                status: verdict.status,
                reason,
                fact,
                grounding,
                quotations: Vec::new(),
                wording: None,
                snippets: Vec::new(),
            }
        };
        Ok(pairs.map(trail).collect())
    }
    let mut trails = Vec::new();
    if let Some(node) = graph.facts.extraction {
        trails.extend(of(graph, Task::Extraction, &node.get()?.compiled, AnyFact::Arm)?);
    }
    if let Some(node) = graph.facts.rob {
        let (mut judgements, facts) = (of(graph, Task::Rob, node.get()?, AnyFact::Rob)?, &node.get()?.candidates);
        if facts.iter().any(|it| it.fact.as_ref().is_some_and(|fact| fact.support.is_some())) {
            let papers = graph.facts.workspace.papers(&graph.facts.review.name)?;
            for (trail, candidate) in judgements.iter_mut().zip(facts) {
                trail.quotations = candidate.fact.iter().flat_map(|fact| papers.quotations(fact)).cloned().collect();
            }
        }
        trails.extend(judgements);
    }
    if let Some(node) = graph.facts.analyses {
        trails.extend(of(graph, Task::Analysis, node.get()?, |fact| AnyFact::Analysis(Box::new(fact)))?);
    }
    for task in [Task::Screening, Task::Fulltext] {
        if let Some(node) = graph.facts.searches.decisions(task) {
            trails.extend(of(graph, task, node.get()?, AnyFact::Decision)?);
        }
    }
    Ok(trails)
}

/// The committed trails, for an auditor who cannot reach the source.
fn from_gold(context: &Context<'_>, review: &str) -> Result<Option<Explained>> {
    let (gold, path) = (Gold::new(context.workspace), Manifest::path(review));
    let Some(manifest) = gold.read(&path)? else { return Ok(None) };
    let (studies, pin) = (Manifest::parse(&path, &manifest)?.studies, Some(context.workspace.load(review)?.pin));
    let lines = gold.read(&format!("{review}/{}", GroundingLine::FILE))?.unwrap_or_default();
    let lines = serde_json::Deserializer::from_slice(&lines).into_iter::<GroundingLine>().map_while(|line| line.ok());
    let grounded: HashMap<FactId, Grounding> = lines.map(|line| (line.id, line.grounding)).collect();
    let mut facts = Vec::new();
    for &task in Task::ALL {
        let path = format!("{review}/{}", task.files()[0]);
        let broken = |error| {
            Finding::error(Code::BadInput, format!("gold/{path} is damaged: {error}"))
                .fix("restore it from version control")
        };
        let trail = |fact: AnyFact| Trail {
            id: FactId::new(fact.id()),
            task,
            status: Status::Accepted,
            reason: None,
            grounding: (task == Task::Extraction)
                .then(|| Box::new(grounded.get(fact.id()).cloned().unwrap_or(Verdict::NoDocument.into()))),
            snippets: Vec::new(),
            quotations: Vec::new(),
            wording: None,
            fact: Some(fact),
        };
        facts.extend(
            AnyFact::parse_all(task, &gold.read(&path)?.unwrap_or_default()).map_err(broken)?.into_iter().map(trail),
        );
    }
    Ok(Some(Explained { pin, studies, facts, inputs: Vec::new() }))
}
