//! A whole review as one instance. It holds only what the tools can give: studies without an open text are left out.

use crate::answer::{MAX_BYTES, Read};
use crate::review::{self, Effect, FILES, Folder, Normal, Review};
use crate::{Graded, to_json};
use goldtrace_model::{ArmFact, Decimal, Digest, FactId, Method, Positive, Window, id::slug};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// An analysis of fewer studies is not asked for.
pub const FEWEST_STUDIES: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Whole {
    /// The tools give no record from after its last day.
    pub window: Window,
    /// The PMIDs and DOIs that the tools hide.
    pub blocked: Vec<String>,
    /// The index that the search was replayed on, if that is not all of PubMed. The tools must then use it too.
    pub partial_index: Option<Digest>,
    /// The records of the review's own search that are judged.
    pub search: BTreeSet<String>,
    /// Each included record's study.
    pub included: BTreeMap<String, String>,
    /// The included studies that count neither for nor against an answer.
    pub unscored: BTreeSet<String>,
    pub analyses: Vec<Planned>,
    /// The facts behind the effects.
    pub arms: Vec<ArmFact>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planned {
    pub name: String,
    /// Which results it pools, in words.
    pub scope: String,
    pub method: Method,
    pub positive: Option<Positive>,
    pub effects: Vec<Counted>,
    /// The estimate, its standard error and its limits. Ratios are logs.
    pub pooled: [Decimal; 4],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counted {
    pub study: String,
    pub cluster: String,
    /// The experimental arm's fact and the control's. A stored effect has none.
    pub arms: Option<[FactId; 2]>,
    pub yi: Decimal,
    pub vi: Decimal,
}

impl Planned {
    pub(crate) fn effects(&self) -> Vec<Effect> {
        self.effects.iter().map(|it| Effect::of_gold(&it.study, &it.cluster, it.yi, it.vi)).collect()
    }

    /// `false` if too little is left of it.
    fn drop_studies(&mut self, dropped: &BTreeSet<String>) -> bool {
        let before = self.effects.len();
        self.effects.retain(|it| !dropped.contains(&it.study));
        let is_enough = self.effects.iter().map(|it| &it.study).collect::<BTreeSet<_>>().len() >= FEWEST_STUDIES;
        if self.effects.len() == before || !is_enough {
            return is_enough;
        }
        let fit = review::fit(&self.effects(), &self.method).ok();
        let rounded = |it: f64| Decimal::round(it, 6);
        let pooled = fit
            .and_then(|it| Some([rounded(it.estimate)?, rounded(it.se)?, rounded(it.ci_low)?, rounded(it.ci_high)?]));
        pooled.map(|pooled| self.pooled = pooled).is_some()
    }
}

impl Whole {
    /// Stops scoring these studies, and pools each analysis without them.
    pub fn leave_out(&mut self, studies: BTreeSet<String>) {
        self.unscored.extend(studies);
        let Self { search, included, unscored, analyses, arms, .. } = self;
        search.retain(|record| included.get(record).is_none_or(|study| !unscored.contains(study)));
        included.retain(|_, study| !unscored.contains(study));
        analyses.retain_mut(|it| it.drop_studies(unscored));
        let used: BTreeSet<_> =
            analyses.iter().flat_map(|it| &it.effects).flat_map(|it| it.arms.iter().flatten()).collect();
        arms.retain(|arm| used.contains(&arm.id));
    }

    /// The part of the tools' address that names this review. An agent cannot guess another's, whose fence may be later.
    pub fn key(&self) -> String {
        Digest::of(to_json(self)).short()
    }

    /// Whether the right answer earns 1, and every shortcut 0.
    pub fn is_sound(&self) -> bool {
        Review::of_whole(self).is_ok_and(|review| review.examine().is_ok())
    }

    pub(crate) fn label(&self, study: &str) -> Option<&String> {
        self.included.values().find(|label| slug(label) == study)
    }
}

/// The reply to a whole review, which a harness puts together.
#[derive(Default, Serialize, Deserialize)]
pub struct Submission {
    /// The text of each of the agent's files, by its name.
    pub files: BTreeMap<String, String>,
    /// By analysis, what the agent's script printed when it was run again. Without it, goldtrace pools.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub printed: Option<BTreeMap<String, String>>,
    /// The tools' log of the run, if it is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls: Option<Vec<Call>>,
}

/// What failures need of a line of the tools' log.
#[derive(Serialize, Deserialize)]
pub struct Call {
    pub tool: String,
    /// The PMIDs that it was asked for, or that a search gave.
    #[serde(default)]
    pub records: Vec<u32>,
}

impl Call {
    pub const READ: &str = "read_full_text";

    /// A run's file in the folder of the tools' logs.
    pub fn log(folder: &Path, run: &str) -> PathBuf {
        folder.join(format!("{run}.jsonl"))
    }
}

/// One run of the agent's script that its score depends on.
#[derive(Serialize)]
pub struct Rerun {
    pub analysis: String,
    pub model: &'static str,
    /// The agent's own effects, less those that gold cannot judge.
    pub input: String,
}

impl Submission {
    pub fn parse(reply: &str) -> Read<Self> {
        if reply.len() > FILES.len() * MAX_BYTES {
            return Err("it is larger than the limit of 128 MiB".to_owned());
        }
        serde_json::from_str(reply).map_err(|error| format!("it is no object with `files`: {error}"))
    }

    pub(super) fn of(folder: Folder) -> String {
        let files = FILES
            .into_iter()
            .zip(folder)
            .filter_map(|(name, bytes)| Some((name.to_owned(), String::from_utf8(bytes?).ok()?)));
        String::from_utf8_lossy(&to_json(&Self { files: files.collect(), ..Self::default() })).into_owned()
    }

    pub(super) fn folder(&self) -> Folder {
        FILES.map(|name| self.files.get(name).map(|text| text.clone().into_bytes()))
    }

    pub(super) fn grade(&self, review: &Review) -> (Graded, Vec<Rerun>) {
        let reruns = RefCell::new(Vec::new());
        let repool = |analysis: &str, effects: &[Effect], method: &Method| -> Read<Normal> {
            let input = review::effects_csv(effects.iter().map(|effect| (analysis, effect)));
            reruns.borrow_mut().push(Rerun { analysis: analysis.to_owned(), model: method.model.name(), input });
            let Some(printed) = &self.printed else { return review::engine(analysis, effects, method) };
            let printed = printed.get(analysis).map_or("", String::as_str);
            review::read_pooled(printed.as_bytes()).map_err(|why| format!("the script printed no result: {why}"))
        };
        (review.grade(&self.folder(), &repool), reruns.into_inner())
    }
}
