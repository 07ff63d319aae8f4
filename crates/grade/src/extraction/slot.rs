//! What an extraction task asks for.

use goldtrace_model::{ArmFact, Kind, Role, id};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A comparison whose arms are both accepted. The labels are as gold spells them.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    /// The comparison's id.
    pub id: String,
    pub study: String,
    pub arm: String,
    pub comparator: String,
    pub outcome: String,
    pub time: String,
    pub kind: Kind,
    /// An arm is shared by its slots, and by their copies.
    pub experimental: Arc<ArmFact>,
    pub control: Arc<ArmFact>,
}

impl Slot {
    /// In the order of a row's labels.
    pub(super) fn label_slugs(&self) -> [String; 4] {
        [&self.outcome, &self.time, &self.arm, &self.comparator].map(|label| id::slug(label))
    }
}

/// The slots of a review's accepted facts, sorted by id.
pub fn slots(facts: &[ArmFact]) -> Vec<Slot> {
    let mut sides: BTreeMap<&str, [Option<Arc<ArmFact>>; 2]> = BTreeMap::new();
    for fact in facts {
        let shared = Arc::new(fact.clone());
        for comparison in &fact.comparisons {
            sides.entry(&comparison.id).or_default()[usize::from(comparison.role == Role::Control)] =
                Some(shared.clone());
        }
    }
    let slot = |(id, [experimental, control]): (&str, [Option<Arc<ArmFact>>; 2])| {
        let (experimental, control) = (experimental?, control?);
        Some(Slot {
            id: id.to_owned(),
            study: experimental.study.clone(),
            arm: experimental.arm.clone(),
            comparator: control.arm.clone(),
            outcome: experimental.outcome.clone(),
            time: experimental.time.clone(),
            kind: experimental.kind,
            experimental,
            control,
        })
    };
    sides.into_iter().filter_map(slot).collect()
}
