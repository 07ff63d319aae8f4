//! A line of gold of any task.

use super::{gates::Status, trace::Traced};
use goldtrace_model::{
    AnalysisFact, ArmFact, DecisionFact, Fact, FactId, Finding, Grounding, Meaning, Quotation, RobFact, Task, Wording,
};
use goldtrace_sources::upstream::table::Table;
use serde::Serialize;

#[derive(Serialize)]
#[serde(untagged)]
pub enum AnyFact {
    Arm(ArmFact),
    Rob(RobFact),
    Analysis(Box<AnalysisFact>),
    Decision(DecisionFact),
}

/// A candidate with its standing, whether or not it is in gold.
#[derive(Serialize)]
pub struct Trail {
    pub id: FactId,
    pub task: Task,
    pub status: Status,
    pub reason: Option<String>,
    /// `None` where the cells give no single reading. The findings then show them.
    pub fact: Option<AnyFact>,
    /// For an arm's result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grounding: Option<Box<Grounding>>,
    /// For a judgement: where the paper has what the reviewers quote.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quotations: Vec<Quotation>,
    /// The reviewers' support, or their reason for an exclusion. Only `explain` fills it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wording: Option<String>,
    /// The paper's words around each printed number or quotation, where the paper is at hand.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub snippets: Vec<Option<String>>,
}

macro_rules! each {
    ($any:expr, $fact:ident => $body:expr) => {
        match $any {
            AnyFact::Arm($fact) => $body,
            AnyFact::Rob($fact) => $body,
            AnyFact::Analysis($fact) => $body,
            AnyFact::Decision($fact) => $body,
        }
    };
}

impl AnyFact {
    pub fn parse(task: Task, line: &[u8]) -> serde_json::Result<Self> {
        match task {
            Task::Extraction => serde_json::from_slice(line).map(Self::Arm),
            Task::Rob => serde_json::from_slice(line).map(Self::Rob),
            Task::Analysis => serde_json::from_slice(line).map(Self::Analysis),
            Task::Screening | Task::Fulltext => serde_json::from_slice(line).map(Self::Decision),
        }
    }

    /// Each line of a task's file.
    pub fn parse_all(task: Task, bytes: &[u8]) -> serde_json::Result<Vec<Self>> {
        bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).map(|line| Self::parse(task, line)).collect()
    }

    pub fn id(&self) -> &str {
        each!(self, fact => fact.id())
    }

    pub fn value_hash(&self) -> String {
        each!(self, fact => fact.value_hash())
    }

    pub fn meaning(&self) -> Meaning {
        each!(self, fact => fact.meaning())
    }

    /// What the reviewers wrote about it.
    pub fn wording(&self) -> Option<&Wording> {
        match self {
            Self::Rob(fact) => fact.support.as_ref(),
            Self::Decision(fact) => fact.reason.as_ref(),
            Self::Arm(_) | Self::Analysis(_) => None,
        }
    }

    pub fn broken_trail(&self, table: &Table) -> Option<Finding> {
        each!(self, fact => fact.broken_trail(table))
    }

    /// The ids and value hashes that the ledger must accept for this line to stand: its own, and those that it cites.
    pub fn claims(&self) -> Vec<(&str, String)> {
        let mut claims = vec![(self.id(), self.value_hash())];
        if let Self::Analysis(fact) = self {
            claims.extend(
                fact.calc.inputs.iter().flat_map(super::analysis::arms).map(|arm| (arm.id.as_str(), arm.value_hash())),
            );
        }
        claims
    }
}
