//! One reply's reward.

use super::whole::{Rerun, Submission};
use super::{Drawn, Instance, Question, Rated, reply};
use crate::answer::{self, DECISION, Json, Read, Row};
use crate::extraction::{Extraction, slots};
use crate::review::Review;
use crate::rob::{names, ratings::RATING};
use crate::{Graded, analysis};
use goldtrace_model::{Decision, Judgement, Role, id::slug};
use serde_json::{Value, json};

/// An instance, ready to mark many replies.
pub struct Grader {
    pub instance: Instance,
    pub(super) extraction: Option<Extraction>,
    review: Option<Review>,
}

/// What a reply says.
pub enum Given {
    Decision(Decision),
    /// On each judgement's own scale.
    Ratings(Vec<Option<Judgement>>),
    /// With each slot's row, by the slot's place.
    Slots(Graded, Vec<(usize, Row)>),
    Review(Graded, Submission),
    Numbers([Option<f64>; 3]),
}

impl Grader {
    pub fn new(instance: Instance) -> Self {
        let extraction = match &instance.question {
            Question::Slots(it) => Some(Extraction::of_gold(&it.arms, Vec::new(), &[], &it.printed, false)),
            Question::Record(_) | Question::Judgements(_) | Question::Analysis(_) | Question::Review(_) => None,
        };
        Self { review: instance.whole().and_then(|whole| Review::of_whole(whole).ok()), instance, extraction }
    }

    /// From the instance's `worst` to 1.
    pub fn reward(&self, reply: &str) -> f64 {
        self.reward_of(self.read(reply).ok().as_ref())
    }

    /// The runs of its own script that a whole review's reply needs, whether or not it has had them.
    pub fn reruns(&self, reply: &str) -> Vec<Rerun> {
        let submitted = self.review.as_ref().and_then(|review| Some((review, Submission::parse(reply).ok()?)));
        submitted.map(|(review, submission)| submission.grade(review).1).unwrap_or_default()
    }

    pub(super) fn reward_of(&self, given: Option<&Given>) -> f64 {
        match (&self.instance.question, given) {
            (Question::Record(it), Some(Given::Decision(decision))) if *decision == it.decision => 1.0,
            (Question::Judgements(all), Some(Given::Ratings(ratings))) => {
                let each = all
                    .iter()
                    .zip(ratings)
                    .map(|(it, rating)| if *rating == Some(it.judgement) { 1.0 } else { it.wrong });
                each.sum::<f64>() / all.len() as f64
            }
            (_, Some(Given::Slots(graded, _) | Given::Review(graded, _))) => graded.score,
            (Question::Analysis(drawn), Some(Given::Numbers(numbers))) => f64::from(is_within(drawn, numbers)),
            _ => self.instance.worst(),
        }
    }

    /// `Err` says why it is unreadable.
    pub(super) fn read(&self, reply: &str) -> Read<Given> {
        if self.instance.whole().is_some() {
            return self.read_one(reply);
        }
        let mut reason = None;
        for text in reply::candidates(reply) {
            match self.read_one(text) {
                Ok(given) => return Ok(given),
                Err(why) => reason = reason.or(text.starts_with(['{', '[']).then_some(why)),
            }
        }
        Err(reason.unwrap_or_else(|| "it gives no answer in the form that is asked for".to_owned()))
    }

    fn read_one(&self, text: &str) -> Read<Given> {
        match &self.instance.question {
            Question::Record(_) => decision(text).map(Given::Decision).ok_or_else(|| "it gives no decision".to_owned()),
            Question::Judgements(all) => ratings(all, reply::json(text)?).map(Given::Ratings),
            Question::Slots(_) => self.slots(reply::json(text)?),
            Question::Review(_) => {
                let submission = Submission::parse(text)?;
                let (graded, _) = submission.grade(self.review.as_ref().ok_or("its gold is unsound")?);
                graded.reason.clone().map_or(Ok(Given::Review(graded, submission)), Err)
            }
            Question::Analysis(_) => match analysis::numbers(&Row::of_json(reply::json(text)?, 1)?)? {
                [None, None, None] => Err("it gives no estimate".to_owned()),
                numbers => Ok(Given::Numbers(numbers)),
            },
        }
    }

    /// Marks each slot's numbers as a whole review's are.
    fn slots(&self, json: Json) -> Read<Given> {
        let population = self.extraction.as_ref().ok_or("it asks for no slots")?;
        let slots = population.slots();
        let number = |key: &str| key.trim_matches(|c: char| !c.is_ascii_digit()).parse::<usize>().unwrap_or(0);
        let entries: Vec<(usize, Json)> = match json {
            Json::Object(object) if object.keys().all(|key| number(key) == 0) => {
                match object.keys().any(|key| key.starts_with("control_")) && slots.len() == 1 {
                    true => vec![(1, Json::Object(object))],
                    false => return Err("it numbers no slot".to_owned()),
                }
            }
            Json::Object(object) => object.into_iter().map(|(key, json)| (number(&key), json)).collect(),
            Json::List(items) => (1..).zip(items).collect(),
            Json::Null | Json::Text(_) => return Err("it is no object".to_owned()),
        };
        let mut given = Vec::new();
        for (at, json) in entries.into_iter().filter(|(_, json)| matches!(json, Json::Object(_))) {
            let row = Row::of_json(json, at)?;
            let at = row.text(&["slot"])?.map_or(at, number);
            if (1..=slots.len()).contains(&at) {
                given.push((at - 1, row));
            }
        }
        Ok(Given::Slots(population.grade_by_place(&given)?, given))
    }

    /// A reply that earns 1.
    pub fn oracle(&self) -> String {
        let answer = match &self.instance.question {
            Question::Review(_) => return Submission::of(self.review.as_ref().map(Review::oracle).unwrap_or_default()),
            Question::Record(it) => json!({"decision": it.decision}).to_string(),
            Question::Judgements(all) => {
                Value::from_iter(all.iter().map(|it| (it.name(), it.judgement.name()))).to_string()
            }
            Question::Slots(it) => {
                let entries = slots(&it.arms).into_iter().zip(1..).map(|(slot, at)| {
                    let arms = Role::BOTH.into_iter().zip([&slot.experimental, &slot.control]);
                    let values = arms.flat_map(|(role, arm)| {
                        arm.values.iter().map(move |(name, value)| format!("\"{role}_{name}\": {}", value.number()))
                    });
                    format!("\"{at}\": {{{}}}", values.collect::<Vec<_>>().join(", "))
                });
                format!("{{{}}}", entries.collect::<Vec<_>>().join(",\n "))
            }
            Question::Analysis(Drawn { result: [estimate, low, high], .. }) => {
                format!("{{\"estimate\": {estimate}, \"ci_low\": {low}, \"ci_high\": {high}}}")
            }
        };
        format!("```json\n{answer}\n```")
    }
}

/// From JSON, or from a line such as `Decision: include`.
fn decision(text: &str) -> Option<Decision> {
    if text.starts_with('{') {
        return answer::decision(&reply::json(text).ok()?.word(DECISION)?);
    }
    let words = slug(text);
    let mut words = words.split('-').filter(|word| {
        !matches!(*word, "final" | "my" | "the" | "decision" | "answer" | "is" | "boxed" | "text" | "lt" | "gt")
    });
    answer::decision(words.next()?).filter(|_| words.next().is_none())
}

fn ratings(all: &[Rated], json: Json) -> Read<Vec<Option<Judgement>>> {
    let Json::Object(object) = json else { return Err("it is no object".to_owned()) };
    let named: Vec<(String, &String, &Json)> = object.iter().map(|(key, json)| (slug(key), key, json)).collect();
    let rating = |it: &Rated| {
        let own = slug(&it.name());
        let by_alias = || named.iter().find(|(_, key, _)| it.outcome.is_none() && names::domain(key) == it.domain);
        let (.., json) = named.iter().find(|(key, ..)| *key == own).or_else(by_alias)?;
        let rating = Judgement::from_words(&json.word(RATING)?)?;
        Some(if rating == Judgement::Unclear && it.levels == 2 { Judgement::High } else { rating })
    };
    let ratings: Vec<_> = all.iter().map(rating).collect();
    if ratings.iter().any(Option::is_some) { Ok(ratings) } else { Err("it rates none of the domains".to_owned()) }
}

pub(super) fn is_within(drawn: &Drawn, numbers: &[Option<f64>; 3]) -> bool {
    let mut pairs = drawn.result.iter().zip(numbers);
    pairs.all(|(gold, given)| given.is_some_and(|it| (it - gold.to_f64()).abs() <= drawn.tolerance + analysis::SLACK))
}
