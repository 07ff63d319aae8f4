//! Which records each arm screens, and with what prompt.

use super::prompt::{self, Scene, Templates};
use super::spool::{Span, Spool};
use super::{Arm, Backend, Experiment, Item, Message, Set, types::setting_text};
use goldtrace_model::{Code, Decision, Digest, Finding, Result, quote_all};
use minijinja::Value;
use serde::Serialize;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

/// Each label, with the feature that counts its shots.
const SHOTS: [(Decision, &str); 2] = [(Decision::Include, "positive_shots"), (Decision::Exclude, "negative_shots")];

/// How many of a set's records show whether two arms have the same prompts.
const PROMPTS_COMPARED: usize = 8;

pub struct Planned {
    /// Its items are only those that are scored: the same in every arm, and never a shot.
    pub set: Set<Span>,
    /// Every record that some arm shows as an example.
    pub shots: Vec<Item>,
    /// By arm: the hash of its prompts for a spread of the records, if it has any.
    pub prompts: Vec<Option<Digest>>,
}

pub struct Plan {
    /// The name, and a hash of all that can change a result. The same plan resumes the same run.
    pub id: String,
    pub experiment: Experiment,
    pub sets: Vec<Planned>,
    pub warnings: Vec<Finding>,
    spool: Spool,
    templates: Templates,
    /// By arm and set.
    scenes: Vec<Vec<Scene>>,
}

#[derive(Serialize)]
pub struct DryRun {
    /// The arm, review and record that `prompt` is for.
    pub example: Option<String>,
    pub prompt: Vec<Message>,
    pub arms: Vec<String>,
    pub records: usize,
    /// Calls to chat endpoints.
    pub calls: usize,
    pub estimated_prompt_tokens: u64,
    pub most_completion_tokens: u64,
}

fn shots_of(arm: &Arm, feature: &str) -> usize {
    arm.features.get(feature).and_then(serde_json::Value::as_u64).unwrap_or(0) as usize
}

fn is_chat(arm: &Arm) -> bool {
    matches!(arm.backend, Backend::Chat(_))
}

impl Planned {
    fn new(experiment: &Experiment, mut set: Set<Span>, spool: &Spool, warnings: &mut Vec<Finding>) -> Result<Self> {
        let (review, before) = (&set.review, set.items.len());
        set.items.retain(Item::has_text);
        if set.items.is_empty() {
            return Err(Finding::error(Code::BadInput, format!("{review} has no record with a title or an abstract"))
                .fix("leave that set out"));
        } else if set.items.len() < before {
            let blank = before - set.items.len();
            let message = format!("{review}: {blank} of {before} records have no title or abstract, and are left out");
            warnings.push(Finding::warning(Code::NotCompared, message));
        }
        // A hash orders the records, so a draw does not depend on the other records, the arms or a generator's version.
        let order = |purpose: &str, item: &Item<Span>| {
            Digest::of(format!("{purpose} {} {review} {}", experiment.seed, item.key))
        };
        let includes = set.items.extract_if(.., |item| item.gold == Decision::Include).collect();
        let mut strata = [includes, std::mem::take(&mut set.items)];
        let mut shots = Vec::new();
        for ((label, feature), items) in SHOTS.into_iter().zip(&mut strata) {
            let most = experiment.arms.iter().map(|arm| shots_of(arm, feature)).max().unwrap_or(0);
            if most > 0 && most >= items.len() {
                let (has, needs) = (items.len(), most + 1);
                let message = format!(
                    "{review} has too few {label}s for {feature} = {most}: {has} with text, and it needs {needs} to score one"
                );
                return Err(Finding::error(Code::BadConfig, message)
                    .fix(format!("lower {feature}, or leave the set {review} out")));
            } else if most > 0 {
                items.sort_by_cached_key(|item| order("shot", item));
                for item in items.drain(..most) {
                    shots.push(spool.item(&item)?);
                }
            }
        }
        let [includes, excludes] = [strata[0].len(), strata[1].len()];
        if let Some(limit) = experiment.limit.filter(|&limit| limit < includes + excludes) {
            // In proportion, but with one of each label.
            let share = (limit * includes + (includes + excludes) / 2) / (includes + excludes);
            let share = share.max(includes.min(1)).min(limit.saturating_sub(excludes.min(1)));
            for (items, count) in strata.iter_mut().zip([share, limit - share]) {
                let weight = |items: &[Item<Span>]| items.iter().map(|item| item.weight).sum::<f64>();
                let whole = weight(items);
                items.sort_by_cached_key(|item| order("limit", item));
                items.truncate(count);
                let factor = whole / weight(items);
                items.iter_mut().for_each(|item| item.weight *= factor);
            }
        }
        // The excludes still have the room of all.
        let [includes, excludes] = strata;
        set.items = excludes;
        set.items.extend(includes);
        set.items.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        Ok(Self { set, shots, prompts: Vec::new() })
    }

    /// The arm's examples, includes and excludes by turns. `values` has one for each of `shots`.
    fn shown(&self, arm: &Arm, values: &[Value]) -> Value {
        let mut shown = Vec::new();
        for (label, feature) in SHOTS {
            let of_label = self.shots.iter().zip(values).filter(|(item, _)| item.gold == label);
            shown.extend(of_label.take(shots_of(arm, feature)).map(|(_, value)| value.clone()).enumerate());
        }
        shown.sort_by_key(|(turn, _)| *turn);
        Value::from(shown.into_iter().map(|(_, value)| value).collect::<Vec<_>>())
    }
}

fn identify(experiment: &Experiment, sets: &[Planned], spool: &Spool) -> Result<String> {
    let arm = |arm: &Arm| Arm { backend: arm.backend.identity(), ..arm.clone() };
    let item = |item: &Item| {
        let Item { key, title, r#abstract, gold, weight } = item;
        let lengths = [key.len(), title.len()];
        Digest::of(format!("{gold} {weight} {lengths:?} {key}{title}{abstract}"))
    };
    let set = |Planned { set, shots, .. }: &Planned| {
        let items = set.items.iter().map(|kept| Ok(item(&spool.item(kept)?))).collect::<Result<Vec<_>>>()?;
        let all = (&set.review, &set.protocol, set.digest, items, shots.iter().map(item).collect::<Vec<_>>());
        Digest::of_written(|out| Ok(serde_json::to_writer(out, &all)?))
            .map_err(|error| Finding::error(Code::Io, format!("cannot hash {}: {error}", set.review)))
    };
    let Experiment { name, task, seed, repeats, fn_weight, templates, about, .. } = experiment;
    let arms: Vec<_> = experiment.arms.iter().map(arm).collect();
    let words = arms.iter().any(is_chat).then_some((templates, about));
    let all = json!([task, seed, repeats, fn_weight, arms, words, sets.iter().map(set).collect::<Result<Vec<_>>>()?]);
    Ok(format!("{name}-{}", &Digest::of(all.to_string()).short()[..12]))
}

impl Plan {
    /// `spool` holds the words of `sets`.
    pub fn new(experiment: Experiment, mut sets: Vec<Set<Span>>, spool: Spool) -> Result<Self> {
        let mut warnings = Vec::new();
        sets.sort_by(|a, b| a.review.cmp(&b.review));
        let names = || sets.iter().map(|set| set.review.as_str());
        for name in experiment.about.keys().filter(|name| !names().any(|known| known == *name)) {
            let message = format!("[about.{name}] is not used, since the experiment has no such review");
            warnings.push(Finding::warning(Code::BadConfig, message).suggest(name, names()));
        }
        let sets = sets.into_iter().map(|set| Planned::new(&experiment, set, &spool, &mut warnings));
        let sets = sets.collect::<Result<Vec<_>>>()?;
        let given = |it: &Planned| {
            let shots: Vec<_> = it.shots.iter().map(prompt::shot).collect();
            (prompt::review(&it.set, experiment.about.get(&it.set.review)), shots)
        };
        let given: Vec<_> = sets.iter().map(given).collect();
        let scenes = |arm: &Arm| {
            let features = prompt::features(arm);
            let scene = |(planned, (review, shots)): (&Planned, &(Value, Vec<Value>))| Scene {
                features: features.clone(),
                review: review.clone(),
                shots: planned.shown(arm, shots),
            };
            sets.iter().zip(&given).map(scene).collect()
        };
        let scenes = experiment.arms.iter().map(scenes).collect();
        let templates = Templates::new(&experiment.templates, &experiment.template_files)?;
        let id = identify(&experiment, &sets, &spool)?;
        let mut plan = Self { id, experiment, sets, warnings, spool, templates, scenes };
        for set in 0..plan.sets.len() {
            let arms = plan.experiment.arms.iter().enumerate();
            let hashes = arms.map(|(at, arm)| is_chat(arm).then(|| plan.hash_prompts(at, set)).transpose());
            plan.sets[set].prompts = hashes.collect::<Result<_>>()?;
        }
        plan.check_prompts();
        Ok(plan)
    }

    fn chat_arms(&self) -> impl Iterator<Item = (usize, &Arm)> {
        self.experiment.arms.iter().enumerate().filter(|(_, arm)| is_chat(arm))
    }

    /// It renders them, so a template fails before any call.
    fn hash_prompts(&self, arm: usize, set: usize) -> Result<Digest> {
        let size = self.sets[set].set.items.len();
        let prompts = (0..size).step_by(size.div_ceil(PROMPTS_COMPARED)).map(|item| self.prompt(arm, set, item));
        Ok(Digest::of(json!(prompts.collect::<Result<Vec<_>>>()?).to_string()))
    }

    /// Warns of features that change no prompt, and of prompts that tell the model too little.
    fn check_prompts(&mut self) {
        let mut idle: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        let mut uninformed = Vec::new();
        for Planned { set, prompts, .. } in &self.sets {
            // The arms that differ only in a feature, with their prompts.
            let mut families: BTreeMap<_, Vec<Digest>> = BTreeMap::new();
            for (at, arm) in self.chat_arms() {
                for feature in arm.varied.keys().filter(|name| arm.features.contains_key(*name)) {
                    let others: Vec<_> = arm.varied.iter().filter(|(name, _)| *name != feature).collect();
                    families.entry((feature, others)).or_default().extend(prompts[at]);
                }
            }
            let mut matters: BTreeMap<&String, bool> = BTreeMap::new();
            for ((feature, _), prompts) in &families {
                *matters.entry(feature).or_default() |= prompts.iter().collect::<BTreeSet<_>>().len() == prompts.len();
            }
            for (feature, _) in matters.into_iter().filter(|(_, matters)| !matters) {
                idle.entry(feature.clone()).or_default().push(&set.review);
            }
            if set.protocol.is_none() && !self.experiment.about.contains_key(&set.review) {
                uninformed.push(&set.review);
            }
        }
        let fix = "give the review that text under [about.REVIEW], and check that a template uses it";
        for (feature, reviews) in idle {
            let message = format!("a change of {feature} changes no prompt for {}", quote_all(reviews));
            self.warnings.push(Finding::warning(Code::BadConfig, message).fix(fix));
        }
        if !uninformed.is_empty() && self.chat_arms().next().is_some() {
            let message = format!("there is no question or criterion to tell the model for {}", quote_all(uninformed));
            self.warnings.push(Finding::warning(Code::BadConfig, message).fix(fix));
        }
        if self.chat_arms().next().is_some() && self.templates.uses("record").is_empty() {
            let message = "no template uses record.title or record.abstract, so the model may not see the record";
            self.warnings.push(Finding::warning(Code::BadConfig, message));
        }
    }

    /// What the templates are told of a review, by name. A run without a language model is told nothing.
    pub fn told(&self, set: &Set<Span>) -> BTreeMap<String, String> {
        let of_protocol = set.protocol.iter().flat_map(|it| {
            let (include, exclude) = (it.include.join("; "), it.exclude.join("; "));
            [
                ("title", it.title.clone()),
                ("question", it.question.clone()),
                ("inclusion", include),
                ("exclusion", exclude),
            ]
        });
        let about = self.experiment.about.get(&set.review).into_iter().flatten();
        let about = about.map(|(name, value)| (&**name, setting_text(value)));
        let all = of_protocol.chain(about).map(|(name, text)| (name.to_owned(), text));
        all.filter(|_| self.chat_arms().next().is_some()).collect()
    }

    /// A set's scored records, each read as it is asked for.
    pub fn items(&self, set: usize) -> impl Iterator<Item = Result<Item>> {
        self.sets[set].set.items.iter().map(|kept| self.spool.item(kept))
    }

    /// The arguments are indexes into `experiment.arms`, `sets` and that set's items.
    pub fn prompt(&self, arm: usize, set: usize, item: usize) -> Result<Vec<Message>> {
        let (Set { review, items, .. }, name) = (&self.sets[set].set, &self.experiment.arms[arm].name);
        let rendered = self.templates.render(&self.scenes[arm][set], &self.spool.item(&items[item])?);
        rendered.map_err(|error| error.note(format!("for the arm {name} and {review}'s record {}", items[item].key)))
    }

    /// `arm` chooses the example by its name.
    pub fn dry_run(&self, arm: Option<&str>) -> Result<DryRun> {
        let arms: Vec<String> = self.experiment.arms.iter().map(|arm| arm.name.clone()).collect();
        if let Some(name) = arm.filter(|name| !arms.iter().any(|known| known == name)) {
            return Err(Finding::error(Code::Usage, format!("there is no arm called {name:?}"))
                .suggest(name, arms.iter().map(String::as_str))
                .fix("`--dry-run` without `--arm` lists them"));
        }
        let shown = self.chat_arms().find(|(_, it)| arm.is_none_or(|name| name == it.name)).zip(self.sets.first());
        let (records, repeats) =
            (self.sets.iter().map(|it| it.set.items.len()).sum(), self.experiment.repeats as usize);
        let mut run = DryRun {
            example: shown.map(|((_, arm), it)| format!("{}, {}, {}", arm.name, it.set.review, it.set.items[0].key)),
            prompt: shown.map_or(Ok(Vec::new()), |((arm, _), _)| self.prompt(arm, 0, 0))?,
            arms,
            records,
            calls: self.chat_arms().count() * records * repeats,
            estimated_prompt_tokens: 0,
            most_completion_tokens: 0,
        };
        // A large grid is estimated from evenly spaced records.
        let sample = (5000 / (self.chat_arms().count() * self.sets.len()).max(1)).max(5);
        for (index, arm) in self.chat_arms() {
            if let Backend::Chat(chat) = &arm.backend {
                run.most_completion_tokens += u64::from(chat.max_tokens) * (records * repeats) as u64;
            }
            for (set, planned) in self.sets.iter().enumerate() {
                let size = planned.set.items.len();
                let count = size.min(sample);
                let each = (0..count).map(|n| Ok(estimate_tokens(&self.prompt(index, set, n * size / count)?)));
                run.estimated_prompt_tokens += each.sum::<Result<u64>>()? * (size * repeats) as u64 / count as u64;
            }
        }
        Ok(run)
    }
}

/// Four bytes to a token, as is usual for English, and four tokens to frame each message.
pub fn estimate_tokens(messages: &[Message]) -> u64 {
    messages.iter().map(|message| message.content.len().div_ceil(4) as u64 + 4).sum()
}

#[cfg(test)]
mod tests;
