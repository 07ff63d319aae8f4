//! Each failure's case: the answer beside the gold, and its place in the paper.

use super::logs::Log;
use goldtrace_grade::Subject;
use goldtrace_grade::instance::failure::{Case, Prints};
use goldtrace_grade::instance::{Grader, Instance, Question};
use goldtrace_model::{ArmFact, Digest, Held, Task};
use goldtrace_papers::ground::{Claim, Reports, numbers};
use goldtrace_papers::{Document, Ocr};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

/// So many bytes of a reply's end, and of a record's start, are shown.
const SHOWN: usize = 600;

/// The documents that are at hand.
pub trait Shelf {
    fn paper(&self, held: &Held) -> Option<Vec<u8>>;

    /// A screening instance's title and abstract.
    fn record(&self, instance: &Instance) -> Option<&str>;
}

pub struct Filed {
    pub system: String,
    pub model: String,
    pub task: Subject,
    pub instance: String,
    pub review: String,
    pub case: Case,
    /// Where the paper prints gold's numbers.
    pub places: Vec<Place>,
    /// These two are empty in a public form.
    pub record: String,
    pub reply: String,
}

#[derive(Clone)]
pub struct Place {
    pub at: String,
    /// `None` in a public form.
    pub words: Option<String>,
}

impl Filed {
    /// The kind of gold that its facts are.
    pub fn gold_task(&self) -> Task {
        match self.task {
            Subject::Task(task) => task,
            Subject::Review if self.case.about.starts_with("record ") => Task::Screening,
            Subject::Review => Task::Extraction,
        }
    }
}

/// Reads a study's papers once, and only when a reply needs them.
pub(super) struct Papers<'a> {
    shelf: &'a dyn Shelf,
    with_words: bool,
    /// By instance and study.
    prints: HashMap<(String, String), Option<Rc<Prints>>>,
    /// By fact.
    places: HashMap<String, Place>,
}

impl<'a> Papers<'a> {
    pub fn new(shelf: &'a dyn Shelf, with_words: bool) -> Self {
        Self { shelf, with_words, prints: HashMap::new(), places: HashMap::new() }
    }

    pub fn examine(&mut self, grader: &Grader, log: &Log, reply: &str) -> (f64, Vec<Filed>) {
        let instance = &grader.instance;
        let (reward, cases) = grader.examine(reply, &mut |study| {
            let key = (instance.id.clone(), study.to_owned());
            let prints = self.prints.get(&key).cloned().unwrap_or_else(|| self.read(instance, study).map(Rc::new));
            self.prints.insert(key, prints.clone());
            prints
        });
        let record = self.shelf.record(instance).filter(|_| self.with_words).unwrap_or_default();
        let reply = if self.with_words && instance.whole().is_none() { reply } else { "" };
        let filed = |case: Case| Filed {
            system: log.system.clone(),
            model: log.model.clone(),
            task: instance.task,
            instance: instance.id.clone(),
            review: instance.review.clone(),
            places: case.facts.iter().filter_map(|fact| self.places.get(fact).cloned()).collect(),
            record: record[..record.floor_char_boundary(SHOWN)].to_owned(),
            reply: reply[reply.ceil_char_boundary(reply.len().saturating_sub(SHOWN))..].to_owned(),
            case,
        };
        (reward, cases.into_iter().map(filed).collect())
    }

    /// `None` unless all of the study's text can be read, since a number is only missing from a whole paper.
    fn read(&mut self, instance: &Instance, study: &str) -> Option<Prints> {
        let options = goldtrace_papers::Options { ocr: Ocr::Never, ..Default::default() };
        let read = |held: &Held| Some((held.sha256, goldtrace_papers::read(&self.shelf.paper(held)?, &options).ok()?));
        let own = instance.papers().filter(|held| held.study == study && held.is_searched());
        let documents: Vec<(Digest, Document)> = own.map(read).collect::<Option<_>>()?;
        let arms: &[ArmFact] = match &instance.question {
            Question::Slots(it) => &it.arms,
            Question::Review(it) => &it.arms,
            Question::Record(_) | Question::Judgements(_) | Question::Analysis(_) => &[],
        };
        let (arms, reports) = (Vec::from_iter(arms.iter().filter(|arm| arm.study == study)), Reports::new(&documents));
        let claims: Vec<Claim> = arms.iter().map(|arm| Claim::of(arm, &BTreeMap::new())).collect();
        for (arm, grounding) in arms.iter().zip(reports.ground(&claims)) {
            let Some(first) = grounding.printed.first().filter(|_| grounding.conflicts.is_empty()) else { continue };
            let document = documents.iter().find(|(digest, _)| *digest == first.document).filter(|_| self.with_words);
            let words = document.and_then(|(_, document)| document.snippet(&first.at));
            self.places.insert(arm.id.to_string(), Place { at: format!("{}: {}", arm.arm, first.at), words });
        }
        let is_whole =
            |(_, it): &(Digest, Document)| it.pages.iter().all(|page| page.source != goldtrace_papers::Source::Unread);
        let texts = documents.iter().map(|(_, document)| document.markdown());
        let numbers = texts.flat_map(|text| numbers::scan(&text)).flat_map(|it| [Some(it.value), it.or]).flatten();
        (!documents.is_empty() && documents.iter().all(is_whole))
            .then(|| Prints { figures: reports.figures(), numbers: numbers.map(|it| it.to_f64()).collect() })
    }
}

/// `models` are those that answered each instance. Settings and repeats of one model are one voice.
pub(super) fn disputed(cases: &[Filed], models: &BTreeMap<&str, BTreeSet<&str>>) -> BTreeSet<(Task, String)> {
    let mut voices = HashMap::<_, BTreeSet<&str>>::new();
    for it in cases.iter().filter(|it| it.case.failure.disputes_gold()) {
        voices.entry((&*it.instance, it.gold_task(), &it.case.facts, &it.case.given)).or_default().insert(&it.model);
    }
    voices.retain(|(instance, ..), own| own.len() >= 2 && 2 * own.len() > models[instance].len());
    voices.into_keys().flat_map(|(_, task, facts, _)| facts.iter().map(move |fact| (task, fact.clone()))).collect()
}
