//! One review's gold as instances, and why the rest of it gives none.

use super::splits::{self, Claims};
use super::{Why, Withheld, names, whole};
use goldtrace_grade::Subject;
use goldtrace_grade::asked::reported;
use goldtrace_grade::extraction::{Slot, grounded, slots};
use goldtrace_grade::instance::{Document, Instance, Question, Rated, Screened, Slots, draw};
use goldtrace_model::{
    ArmFact, Basis, DecisionFact, Digest, GroundingLine, Held, Manifest, Papers, PrintedLine, Protocol, RecordLine,
    Released, Result, RobFact, STUDY_LEVEL, Split, Splitting, Stage, Task, id::slug,
};
use goldtrace_sources::workspace::config::Config;
use serde::de::DeserializeOwned;
use std::collections::{BTreeMap, HashMap, HashSet};

pub struct Source<'a> {
    pub gold: &'a Released<'a>,
    pub manifest: &'a Manifest,
    pub config: &'a Config,
    pub papers: &'a Papers,
    /// Each record's title and abstract in the source, by its key. `None` if that is not at hand.
    pub abstracts: Option<&'a HashMap<String, String>>,
    /// Reads the records that its replay labelled.
    pub records: &'a dyn Fn() -> Result<Vec<RecordLine>>,
}

/// What a review could ask, before it is set beside the others.
pub struct Offer {
    pub(super) review: String,
    pub(super) is_unpublished: bool,
    pub(super) protocol: Option<Protocol>,
    /// Each with the names of its trials or record.
    pub(super) candidates: Vec<(Instance, Vec<String>)>,
    pub(super) withheld: Withheld,
    pub(super) claims: Claims,
    /// The names of each study, by its slug.
    pub(super) trials: HashMap<String, Vec<String>>,
}

struct Builder<'a> {
    source: &'a Source<'a>,
    out: Offer,
}

pub fn offer(source: &Source<'_>) -> Result<Offer> {
    let Source { manifest, config, papers, .. } = source;
    let trials: HashMap<_, _> =
        manifest.studies.iter().map(|it| (slug(&it.label), splits::of_study(it, papers))).collect();
    let out = Offer {
        review: manifest.review.clone(),
        is_unpublished: config.is_unpublished(),
        protocol: manifest.protocol.clone(),
        candidates: Vec::new(),
        withheld: Withheld::new(),
        claims: trials.iter().map(|(study, names)| (names.clone(), config.split.of(study))).collect(),
        trials,
    };
    let mut builder = Builder { source, out };
    let all = slots(&builder.lines::<ArmFact>(Task::Extraction.files()[0])?);
    builder.extraction(&all)?;
    builder.whole_review(&all)?;
    builder.analyses(all);
    builder.judgements()?;
    builder.records(Task::Screening)?;
    builder.records(Task::Fulltext)?;
    Ok(builder.out)
}

/// How a paper was read says nothing of the paper.
pub(super) fn document(held: &Held) -> Document {
    Document::Paper(Held { reading: None, ..held.clone() }.into())
}

impl Builder<'_> {
    fn lines<T: DeserializeOwned>(&self, file: &str) -> Result<Vec<T>> {
        self.source.gold.lines(&self.out.review, file)
    }

    fn withhold(&mut self, task: impl Into<Subject>, why: Why) {
        *self.out.withheld.entry((self.out.review.clone(), task.into(), why)).or_default() += 1;
    }

    fn about_study(&mut self, task: Task, study: &str, question: Question) {
        let (key, documents) = (slug(study), self.source.papers.of(study).map(document).collect());
        let instance =
            Instance::new(&self.out.review, task.into(), &key, self.source.config.split.of(&key), documents, question);
        self.out.candidates.push((instance, self.out.trials.get(&key).cloned().unwrap_or_default()));
    }

    fn extraction(&mut self, all: &[Slot]) -> Result<()> {
        let (verdicts, printed): (Vec<GroundingLine>, Vec<PrintedLine>) =
            (self.lines(GroundingLine::FILE)?, self.lines(PrintedLine::FILE)?);
        let (is_grounded, mut studies) = (grounded(&verdicts), BTreeMap::<&str, Vec<_>>::new());
        let times: HashMap<_, _> =
            verdicts.iter().filter_map(|it| Some((&it.id, it.grounding.time.as_ref()?))).collect();
        let documented: HashSet<&String> = self.source.papers.documents.iter().map(|held| &held.study).collect();
        for slot in all {
            if !documented.contains(&slot.study) {
                self.withhold(Task::Extraction, Why::NoDocument);
                continue;
            }
            // Where gold names no time, the paper's is asked for.
            let time = times.get(&slot.experimental.id).copied().unwrap_or(&slot.time);
            // Beside a number of weeks, "post" may be long after the end of treatment.
            let time = &time
                .strip_prefix("post / ")
                .map_or_else(|| time.clone(), |weeks| format!("after treatment / {weeks}"));
            let names = [&slot.arm, &slot.comparator, &slot.outcome, time]
                .map(|it| names::spelled(it, &self.source.config.names));
            match () {
                () if !is_grounded(slot) => self.withhold(Task::Extraction, Why::NotGrounded),
                () if names[..2].iter().any(|it| names::is_shorthand(it)) => {
                    self.withhold(Task::Extraction, Why::Shorthand)
                }
                () => studies.entry(&slot.study).or_default().push((slot, names)),
            }
        }
        for (study, asked) in studies {
            let both = asked.iter().flat_map(|(slot, _)| [&slot.experimental, &slot.control]);
            let mut arms: Vec<ArmFact> =
                BTreeMap::from_iter(both.map(|arm| (&arm.id, (**arm).clone()))).into_values().collect();
            for arm in &mut arms {
                arm.comparisons.retain(|it| asked.iter().any(|(slot, _)| slot.id == *it.id));
            }
            let sds = |line: &PrintedLine| PrintedLine { figures: Vec::new(), ..line.clone() };
            let printed = printed.iter().filter(|line| line.study == study).map(sds).collect();
            let names = asked.into_iter().map(|(_, names)| names).collect();
            self.about_study(Task::Extraction, study, Question::Slots(Slots { arms, names, printed }));
        }
        Ok(())
    }

    fn whole_review(&mut self, slots: &[Slot]) -> Result<()> {
        let Source { config, manifest, .. } = self.source;
        let has_analysis = manifest.tasks.get(&Task::Analysis).is_some_and(|tally| tally.accepted > 0);
        let (Splitting::Whole(split), Some(_), true) = (config.split, &config.search, has_analysis) else {
            return Ok(());
        };
        match whole::of(self.source, slots)? {
            Ok((whole, documents)) => {
                let question = Question::Review(whole.into());
                let instance = Instance::new(&self.out.review, Subject::Review, "", split, documents, question);
                self.out.candidates.push((instance, Vec::new()));
            }
            Err(why) => self.withhold(Subject::Review, why),
        }
        Ok(())
    }

    /// A collection's trials share no question, and so are not pooled.
    fn analyses(&mut self, all: Vec<Slot>) {
        let Splitting::Whole(split) = self.source.config.split else { return };
        let draws = draw::all(&self.out.review, &all);
        if draws.is_empty() && self.source.manifest.tasks.get(&Task::Analysis).is_some_and(|tally| tally.accepted > 0) {
            self.withhold(Task::Analysis, Why::FewTrials);
        }
        for drawn in draws {
            let units =
                drawn.trials.iter().filter_map(|trial| self.out.trials.get(trial.study())).flatten().cloned().collect();
            let (review, key) = (&self.out.review, drawn.key());
            let instance =
                Instance::new(review, Task::Analysis.into(), &key, split, Vec::new(), Question::Analysis(drawn));
            self.out.candidates.push((instance, units));
        }
    }

    fn judgements(&mut self) -> Result<()> {
        let (facts, papers) = (self.lines::<RobFact>(Task::Rob.files()[0])?, self.source.papers);
        let confirmed = reported(&facts, papers, self.source.manifest.second_hand);
        let documented: HashSet<&String> = papers.documents.iter().map(|held| &held.study).collect();
        let mut studies: BTreeMap<String, Vec<Rated>> = BTreeMap::new();
        for RobFact { id, study, outcome, tool, domain, judgement, levels, outside, .. } in facts {
            match () {
                () if domain == "overall" => {}
                () if !documented.contains(&study) => self.withhold(Task::Rob, Why::NoDocument),
                () if !confirmed.contains(study.as_str()) => self.withhold(Task::Rob, Why::Unconfirmed),
                () if outside.is_some() => self.withhold(Task::Rob, Why::Outside),
                () => {
                    let outcome = (outcome != STUDY_LEVEL).then(|| names::spelled(&outcome, &self.source.config.names));
                    studies.entry(study).or_default().push(Rated {
                        fact: id,
                        tool,
                        domain,
                        outcome,
                        levels,
                        judgement,
                        wrong: 0.0,
                    });
                }
            }
        }
        for (study, mut all) in studies {
            all.sort_by_key(|it| {
                (it.tool, it.tool.domains().iter().position(|own| *own == it.domain).unwrap_or(usize::MAX))
            });
            self.about_study(Task::Rob, &study, Question::Judgements(all));
        }
        Ok(())
    }

    fn records(&mut self, task: Task) -> Result<()> {
        let (facts, Source { config, papers, abstracts, .. }) =
            (self.lines::<DecisionFact>(task.files()[0])?, self.source);
        let has_criteria = self.out.protocol.as_ref().is_some_and(Protocol::has_criteria);
        // Only a record's own label could say that it alone is final.
        let is_final = facts.iter().any(|fact| fact.basis == Basis::Inferred || fact.stage == Stage::Final);
        let fulltexts: HashMap<&String, &Held> = papers.fulltexts.iter().map(|held| (&held.study, held)).collect();
        let fetched = papers.fetched_abstracts();
        for fact in facts {
            let shown = abstracts.and_then(|all| all.get(&fact.record));
            let digest = fetched.get(&fact.record).copied().or_else(|| shown.map(Digest::of));
            let (units, split): (_, Split) = (splits::of_record(&fact, shown), config.split.of(&fact.record));
            self.out.claims.push((units.clone(), split));
            let own = match (task, abstracts) {
                _ if !has_criteria => Err(Why::NoCriteria),
                (Task::Fulltext, _) => fulltexts.get(&fact.record).map(|held| document(held)).ok_or(Why::NoDocument),
                (_, Some(_)) => digest.map(Document::Abstract).ok_or(Why::NoDocument),
                (_, None) => Err(Why::NotAtHand),
            };
            match own {
                Ok(own) => {
                    let DecisionFact { record, decision, .. } = fact;
                    let question =
                        Question::Record(Screened { record: record.clone(), is_final, decision, wrong: 0.0 });
                    self.out.candidates.push((
                        Instance::new(&self.out.review, task.into(), &record, split, vec![own], question),
                        units,
                    ));
                }
                Err(why) => self.withhold(task, why),
            }
        }
        Ok(())
    }
}
