//! Grades extracted results. The scored unit is a slot: a comparison with both arms accepted.

mod answers;
pub(crate) mod blame;
mod key;
mod mark;
mod part;
mod row;
mod slot;
#[cfg(test)]
mod tests;
mod tolerance;

pub use mark::Fault;
pub use part::grounded;
pub use slot::{Slot, slots};

use super::answer::{self, Read};
use super::{Graded, Options, Policy, Population, Probe, Rng};
use goldtrace_model::{ArmFact, ContextLine, GroundingLine, PrintedLine, Task};
use key::{Key, Source};
use part::Part;
use row::Row;

pub struct Extraction {
    slots: Vec<Slot>,
    context: Vec<ContextLine>,
    key: Key,
    /// The grounded slots, then the merely traced ones. A reference does not tell them apart.
    parts: Option<[Part; 2]>,
    only_grounded: bool,
}

impl Extraction {
    pub fn new(facts: &[ArmFact], context: Vec<ContextLine>) -> Self {
        let slots = slots(facts);
        Self {
            key: Key::new(&slots, Source { facts, context: &context, printed: &[] }),
            slots,
            context,
            parts: None,
            only_grounded: false,
        }
    }

    /// Gold, with the verdicts on its facts. `only_grounded` leaves the merely traced slots unscored.
    pub fn of_gold(
        facts: &[ArmFact],
        context: Vec<ContextLine>,
        verdicts: &[GroundingLine],
        printed: &[PrintedLine],
        only_grounded: bool,
    ) -> Self {
        let (slots, source) = (slots(facts), Source { facts, context: &context, printed });
        let (grounded, traced) = slots.iter().cloned().partition(grounded(verdicts));
        let parts = Some([grounded, traced].map(|part| Part::new(part, slots.len(), source)));
        Self { key: Key::new(&slots, source), slots, context, parts, only_grounded }
    }

    /// Each row of a file in the answer's format is a slot.
    pub fn of_reference(bytes: &[u8]) -> Read<Self> {
        Ok(Self::new(&row::facts(&row::read(bytes)?)?, Vec::new()))
    }

    /// The part that is scored, unless every slot is.
    fn asked(&self) -> Option<&Part> {
        self.parts.as_ref().filter(|_| self.only_grounded).map(|[grounded, _]| grounded)
    }

    fn scored_slots(&self) -> &[Slot] {
        self.asked().map_or(&self.slots, |part| &part.slots)
    }

    fn mark(&self, rows: &[Row], policy: Policy) -> (Graded, Vec<Fault>) {
        match self.asked() {
            Some(part) => part.mark(&self.key, rows, policy),
            None => mark::mark(&self.key, rows, policy, &|_| false),
        }
    }

    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// Marks rows that each come with their slot's place, and so need no labels.
    pub(crate) fn grade_by_place(&self, given: &[(usize, answer::Row)]) -> Read<Graded> {
        row::require_numbers(given.iter().map(|(_, row)| row))?;
        let rows = given.iter().map(|(place, row)| row::for_slot(&self.slots[*place], row));
        Ok(self.grade_rows(&rows.collect::<Read<Vec<_>>>()?, Policy::F1))
    }

    /// The rows that count against an answer.
    pub fn faults(&self, answer: &[u8]) -> Vec<Fault> {
        row::read(answer).map(|rows| self.mark(&rows, Policy::F1).1).unwrap_or_default()
    }

    fn grade_rows(&self, rows: &[Row], policy: Policy) -> Graded {
        let (mut graded, _) = self.mark(rows, policy);
        for (name, part) in ["grounded", "traced"].into_iter().zip(self.parts.iter().flatten()) {
            let score = match part.slots.len() {
                0 => None,
                all if all == self.slots.len() => Some(graded.score),
                _ => Some(part.mark(&self.key, rows, policy).0.score),
            };
            graded.metrics.insert(format!("{name}_slots"), Some(part.slots.len() as f64));
            graded.metrics.insert(format!("{name}_score"), score);
        }
        graded
    }
}

impl Population for Extraction {
    fn task(&self) -> Task {
        Task::Extraction
    }

    fn size(&self) -> usize {
        self.scored_slots().len()
    }

    fn grade(&self, answer: &[u8], options: &Options) -> Graded {
        row::read(answer).map_or_else(Graded::refused, |rows| self.grade_rows(&rows, options.policy))
    }

    fn oracle(&self) -> Vec<u8> {
        answers::oracle(self.scored_slots())
    }

    /// A shortcut may draw on the whole source, whichever slots are scored.
    fn probes(&self) -> Vec<Probe> {
        answers::probes(&self.slots, &self.context)
    }

    fn random(&self, rng: &mut Rng) -> Vec<u8> {
        answers::random(&self.slots, rng)
    }
}
