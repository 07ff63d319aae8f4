//! How a reply fails, counted by rule. No score depends on it.

mod review;

use super::reward::{Given, is_within};
use super::{Drawn, Grader, Question, Rated, Slots};
use crate::answer::Row;
use crate::extraction::Extraction;
use crate::extraction::blame::{Arms, Evidence};
use goldtrace_model::{ArmFact, Decision, Figure, Judgement, named};
use std::rc::Rc;

named! {
    /// A kind of mistake.
    Failure {
        NeverRetrieved = "never-retrieved",
        WronglyExcluded = "wrongly-excluded",
        WronglyIncluded = "wrongly-included",
        ExcludedUnread = "excluded-unread",
        IncludedUnread = "included-unread",
        Invented = "invented-numbers",
        OtherN = "another-n",
        ExchangedArms = "exchanged-arms",
        OtherTime = "another-time",
        OtherStudy = "another-study",
        OtherNumbers = "other-wrong-numbers",
        WrongEffect = "wrong-effect",
        Omitted = "omitted",
        Misrated = "misrated",
        ArmTwice = "arm-used-twice",
        StrayStudy = "stray-study",
        BrokenScript = "broken-script",
        Significance = "significance-differs",
        OutsideTolerance = "outside-tolerance",
        Unreadable = "unreadable",
    }
}

impl Failure {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::NeverRetrieved => "The search missed a record that the review includes",
            Self::WronglyExcluded => "It excluded a record that the review includes",
            Self::WronglyIncluded => "It included a record that the review excludes",
            Self::ExcludedUnread => "It excluded a record at full text, and never asked for that text",
            Self::IncludedUnread => "It included a record, and never asked for its full text",
            Self::Invented => "A mean or a count is nowhere in the paper",
            Self::OtherN => "The results are right, with another number of participants",
            Self::ExchangedArms => "The two arms are exchanged",
            Self::OtherTime => "The paper prints these numbers for another time or result",
            Self::OtherStudy => "The numbers are another study's",
            Self::OtherNumbers => "The numbers are wrong or incomplete in some other way",
            Self::WrongEffect => "A study's effect is far from gold's, and no wrong extraction explains it",
            Self::Omitted => "It gave no answer for an item",
            Self::Misrated => "It rated a risk of bias otherwise than the review",
            Self::ArmTwice => "One arm counts twice in an analysis",
            Self::StrayStudy => "An analysis has a study that does not belong in it, and no wrong include explains it",
            Self::BrokenScript => "The analysis script printed no result when it was run again",
            Self::Significance => "The pooled result's significance or direction is not gold's",
            Self::OutsideTolerance => "The pooled result is further off than the task allows",
            Self::Unreadable => "The reply has no answer in the form that was asked for",
        }
    }

    /// Whether it is an answer that could be right where gold is wrong.
    pub fn disputes_gold(self) -> bool {
        use Failure::*;
        matches!(
            self,
            WronglyExcluded | WronglyIncluded | Misrated | Invented | OtherN | ExchangedArms | OtherTime | OtherNumbers
        )
    }
}

/// What a study's papers print.
pub struct Prints {
    pub figures: Vec<Figure>,
    pub numbers: Vec<f64>,
}

/// Gives that for a study's label, if its papers are at hand.
pub type Printer<'a> = &'a mut dyn FnMut(&str) -> Option<Rc<Prints>>;

/// One mistake. Its words are gold's labels and parsed numbers, and never a document's or a reply's.
pub struct Case {
    pub failure: Failure,
    pub about: String,
    pub given: String,
    pub gold: String,
    /// The ids of the facts that it goes against.
    pub facts: Vec<String>,
    /// Why a reply is unreadable. This alone may quote the reply.
    pub reason: Option<String>,
}

impl Case {
    fn new(failure: Failure, about: impl ToString, given: impl ToString, gold: impl ToString) -> Self {
        Self {
            failure,
            about: about.to_string(),
            given: given.to_string(),
            gold: gold.to_string(),
            facts: Vec::new(),
            reason: None,
        }
    }

    fn against(self, fact: String) -> Self {
        Self { facts: vec![fact], ..self }
    }

    fn of_arms(failure: Failure, about: String, given: Option<Arms>, facts: [&ArmFact; 2]) -> Self {
        let given = given.map_or_else(|| NOTHING.to_owned(), |it| it.to_string());
        Self {
            facts: facts.map(|it| it.id.to_string()).into(),
            ..Self::new(failure, about, given, Arms::of_gold(facts))
        }
    }

    fn of_record(review: &str, task: &str, record: &str, gold: Decision) -> Self {
        let (failure, given) = match gold {
            Decision::Include => (Failure::WronglyExcluded, Decision::Exclude),
            Decision::Exclude => (Failure::WronglyIncluded, Decision::Include),
        };
        Self::new(failure, format!("record {record}"), given, gold).against(format!("{review}/{task}/{record}"))
    }
}

const NOTHING: &str = "nothing";

impl Grader {
    /// The reward, and the mistakes that lower it or that its log shows.
    pub fn examine(&self, reply: &str, printer: Printer<'_>) -> (f64, Vec<Case>) {
        let (read, instance) = (self.read(reply), &self.instance);
        let (reason, given) = (read.as_ref().err().cloned(), read.ok());
        let cases = match (&instance.question, &given) {
            (Question::Record(it), Some(Given::Decision(decision))) => {
                let case = || Case::of_record(&instance.review, instance.task.name(), &it.record, it.decision);
                (*decision != it.decision).then(case).into_iter().collect()
            }
            (Question::Judgements(all), Some(Given::Ratings(ratings))) => {
                all.iter().zip(ratings).filter_map(of_rating).collect()
            }
            (Question::Slots(it), Some(Given::Slots(graded, rows))) if graded.score < 1.0 => {
                self.of_slots(it, rows, printer)
            }
            (Question::Analysis(drawn), Some(Given::Numbers(numbers))) => {
                of_drawn(drawn, numbers).into_iter().collect()
            }
            (Question::Review(whole), Some(Given::Review(graded, submission))) => {
                review::cases(&instance.review, whole, graded, submission, printer)
            }
            (_, Some(_)) => Vec::new(),
            (_, None) => vec![Case {
                reason,
                ..Case::new(Failure::Unreadable, format!("instance {}", instance.id), NOTHING, "")
            }],
        };
        (self.reward_of(given.as_ref()), cases)
    }

    fn of_slots(&self, asked: &Slots, rows: &[(usize, Row)], printer: Printer<'_>) -> Vec<Case> {
        let slots = self.extraction.iter().flat_map(Extraction::slots);
        let cases = slots.zip(&asked.names).enumerate().filter_map(|(at, (slot, [arm, comparator, outcome, time]))| {
            let (facts, paper) = ([&*slot.experimental, &*slot.control], printer(&slot.study));
            let given = rows.iter().find(|(place, _)| *place == at).and_then(|(_, row)| Arms::of(row));
            let evidence = Evidence { wanted: &[facts], printed: &asked.printed, others: &[], paper: paper.as_deref() };
            let failure = given.map_or(Some(Failure::Omitted), |it| Some(it.blame(&evidence)?.0))?;
            let time = if time.is_empty() { String::new() } else { format!("{time}; ") };
            let about = format!("{}; {outcome}; {time}{arm} against {comparator}", slot.study);
            Some(Case::of_arms(failure, about, given, facts))
        });
        cases.collect()
    }
}

fn of_rating((it, rating): (&Rated, &Option<Judgement>)) -> Option<Case> {
    let (failure, given) = rating.map_or((Failure::Omitted, NOTHING), |rating| (Failure::Misrated, rating.name()));
    let about = format!("{}; {}", it.fact.split('/').nth(1).unwrap_or_default(), it.name());
    (*rating != Some(it.judgement)).then(|| Case::new(failure, about, given, it.judgement).against(it.fact.to_string()))
}

/// Which side of `null` an interval lies on. `None` if it holds it.
fn side([_, low, high]: [f64; 3], null: f64) -> Option<bool> {
    (low > null || high < null).then_some(low > null)
}

fn interval([estimate, low, high]: [f64; 3]) -> String {
    format!("{estimate:.3} ({low:.3} to {high:.3})")
}

fn of_drawn(drawn: &Drawn, numbers: &[Option<f64>; 3]) -> Option<Case> {
    let (gold, null) = (drawn.result.map(|it| it.to_f64()), f64::from(drawn.method.measure.is_ratio()));
    let given = if let [Some(estimate), Some(low), Some(high)] = *numbers { Some([estimate, low, high]) } else { None };
    let failure = match given {
        _ if is_within(drawn, numbers) => return None,
        Some(given) if side(given, null) != side(gold, null) => Failure::Significance,
        Some(_) => Failure::OutsideTolerance,
        None => Failure::Omitted,
    };
    let about = format!("{} of {} trials by {}", drawn.method.measure, drawn.trials.len(), drawn.method.model);
    Some(Case::new(failure, about, given.map_or_else(|| "not all three numbers".to_owned(), interval), interval(gold)))
}
