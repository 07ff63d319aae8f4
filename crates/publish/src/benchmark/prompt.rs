//! An instance's prompt. It is made from labels, field by field, and never from a whole fact.

use super::Benchmark;
use crate::export::{brief::protocol_text, fill, method};
use goldtrace_grade::extraction::slots;
use goldtrace_grade::instance::whole::{Planned, Whole};
use goldtrace_grade::instance::{Drawn, Instance, Question, Rated, Screened, Slots};
use goldtrace_model::{Kind, Measure, Positive, Role, Task, Tool};
use std::fmt::Write;

/// What each domain asks about.
const DOMAINS: [(&str, &str); 12] = [
    ("sequence-generation", "whether the sequence of allocations was truly random"),
    ("allocation-concealment", "whether those who enrolled participants could foresee the next allocation"),
    (
        "blinding-participants",
        "whether participants and staff knew the allocation, where that could change the outcome",
    ),
    ("blinding-assessors", "whether those who assessed outcomes knew the allocation, where that could sway them"),
    ("incomplete-data", "how many outcomes are missing, why, and how the analysis dealt with that"),
    ("selective-reporting", "whether all planned and expected outcomes are reported in full"),
    ("other", "any source of bias that the other domains leave out"),
    ("randomisation", "bias from the randomisation: its sequence, its concealment, and the balance at baseline"),
    (
        "deviations",
        "bias from deviations from the intended interventions, and from an analysis that ignores assignment",
    ),
    ("missing-data", "bias from missing outcome data"),
    ("measurement", "bias in the measurement of the outcome"),
    ("reported-result", "bias in the choice of the reported result among several measurements or analyses"),
];

const CHANGE: &str = "the mean change from baseline, its standard deviation and the number analysed";

const RECORD: &str = "\n\n## The record\n\n";
const TASK: &str = "\n\n## Your task\n\n";

/// The title and abstract that a screening prompt shows.
pub fn record_in(prompt: &str) -> Option<&str> {
    Some(prompt.split_once(RECORD)?.1.rsplit_once(TASK)?.0)
}

pub fn of(benchmark: &Benchmark, instance: &Instance) -> String {
    let protocol = benchmark.protocols.get(&instance.review);
    let criteria = || {
        protocol.map(|it| format!("Title: {}\n\n{}", it.title, protocol_text(it, Task::Screening))).unwrap_or_default()
    };
    let (task, form) = match &instance.question {
        Question::Record(it) => {
            let text = instance.abstract_sha256().and_then(|digest| benchmark.abstracts.get(&digest));
            record(it, instance.task == Task::Fulltext, &criteria(), text)
        }
        Question::Review(it) => return whole_review(it, &criteria()),
        Question::Judgements(all) => judgements(all, protocol.and_then(|it| it.rob_rubric.as_deref())),
        Question::Slots(it) => extraction(it),
        Question::Analysis(it) => analysis(it),
    };
    format!(
        "{task}\n\n## Your answer\n\nYou may reason first. End your reply with your answer in a fenced block, in this \
         form:\n\n```json\n{form}\n```\n"
    )
}

fn record(it: &Screened, is_fulltext: bool, criteria: &str, text: Option<&String>) -> (String, String) {
    let meaning = match (is_fulltext, it.is_final) {
        (true, _) => "Read the attached paper. Answer `include` if it meets all of the review's criteria",
        (_, true) => "Answer `include` if the record reports a study that will end up in the review",
        (_, false) => {
            "Answer `include` if the record may meet the review's criteria, so that its full text should be read"
        }
    };
    let record = text.map(|text| format!("{RECORD}{text}")).unwrap_or_default();
    let task = format!(
        "You are screening for a systematic review.\n\n## The review\n\n{criteria}{record}{TASK}\
         {meaning}, and `exclude` otherwise. A mistake costs more the rarer the right decision is."
    );
    (task, r#"{"decision": "DECISION"}"#.to_owned())
}

fn judgements(all: &[Rated], rubric: Option<&str>) -> (String, String) {
    let mut task =
        "You are judging the risk of bias of a trial for a systematic review. Its report is attached.\n".to_owned();
    rubric.iter().for_each(|rubric| _ = write!(task, "\n## The review's rubric\n\n{}\n", rubric.trim()));
    task.push_str(
        "\n## Your task\n\nRate each of these `low`, `unclear` or `high`, from the report alone. In RoB 2, `unclear` stands \
         for \"some concerns\". A mistake costs more the rarer the right rating is.\n",
    );
    for it in all {
        let about = DOMAINS.iter().find(|(domain, _)| *domain == it.domain && it.tool.domains().contains(domain));
        let about = about.map_or_else(
            || format!("the review's own domain, \"{}\"", it.domain.replace('-', " ")),
            |it| it.1.to_owned(),
        );
        let outcome = it.outcome.as_ref().map(|outcome| format!(" Judge it for: {outcome}.")).unwrap_or_default();
        let levels =
            if it.levels == 2 { " Answer `low` if the report shows that it is met, and otherwise `high`." } else { "" };
        let tool = if it.tool == Tool::Rob1 { "Cochrane's first tool" } else { "RoB 2" };
        let _ = write!(task, "\n- `{}` ({tool}): {about}.{outcome}{levels}", it.name());
    }
    let entries: Vec<String> = all.iter().map(|it| format!("\"{}\": \"RATING\"", it.name())).collect();
    (task, format!("{{{}}}", entries.join(", ")))
}

fn extraction(it: &Slots) -> (String, String) {
    let mut task = "You are extracting a trial's results for a systematic review. Its report is attached.\n\n## Your task\n\n\
        Give both arms' numbers for each slot below. The report may word a name differently. Keep every digit that it \
        prints. If it gives a standard error or a confidence interval, derive the standard deviation. Answer `null` for a \
        slot that you cannot find: wrong numbers cost more than none.\n"
        .to_owned();
    let mut entries = Vec::new();
    for ((slot, [arm, comparator, outcome, time]), at) in slots(&it.arms).iter().zip(&it.names).zip(1..) {
        let wanted = match slot.kind {
            Kind::Continuous if time.split(", ").any(|part| part == "change") => CHANGE,
            Kind::Change => CHANGE,
            Kind::Dichotomous => "the number of participants with the event, and the number analysed",
            Kind::Continuous | Kind::Contrast | Kind::LogRank => {
                "the mean, its standard deviation and the number analysed"
            }
        };
        let time = if time.is_empty() { "the only one that is not the baseline" } else { time };
        let _ = write!(
            task,
            "\n{at}. Outcome: {outcome}\n   Time: {time}\n   Experimental arm: {arm}\n   Control arm: {comparator}\n   \
             Wanted: {wanted}\n"
        );
        let fields = fields(slot.kind).map(|name| format!("\"{name}\": NUMBER"));
        entries.push(format!("\"{at}\": {{{}}}", fields.collect::<Vec<_>>().join(", ")));
    }
    (task.trim_end().to_owned(), format!("{{{}}}", entries.join(",\n ")))
}

fn fields(kind: Kind) -> impl Iterator<Item = String> {
    Role::BOTH.into_iter().flat_map(move |role| kind.value_names().iter().map(move |name| format!("{role}_{name}")))
}

fn analysis(it: &Drawn) -> (String, String) {
    let mut task = format!(
        "Compute a meta-analysis of these trials. It is an exercise in calculation, and no published review has it.\n\n\
         ```csv\nstudy,{}\n",
        fields(it.kind).collect::<Vec<_>>().join(",")
    );
    for trial in &it.trials {
        let _ = writeln!(
            task,
            "{},{}",
            trial.study(),
            trial.values.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
        );
    }
    task.push_str("```\n\n## The method\n\nIn a formula, 1 is the experimental arm and 2 the control.\n");
    let steps = method::steps_for(&it.method, &[it.kind], Vec::new());
    steps.iter().chain(&method::as_ratio(&it.method)).for_each(|step| _ = write!(task, "\n- {step}"));
    let _ = write!(
        task,
        "\n\nGive the pooled estimate and its 95% confidence limits. Each must be right to within {}.",
        it.tolerance
    );
    (task, r#"{"estimate": NUMBER, "ci_low": NUMBER, "ci_high": NUMBER}"#.to_owned())
}

fn whole_review(it: &Whole, criteria: &str) -> String {
    let plan = |Planned { name, scope, method, positive, .. }: &Planned| {
        let has_counts = it.arms.iter().any(|arm| arm.kind.is_counted());
        let kinds: &[Kind] = match method.measure {
            Measure::Smd if has_counts => &[Kind::Continuous, Kind::Dichotomous],
            Measure::Md | Measure::Smd => &[Kind::Continuous],
            Measure::Rr | Measure::Or | Measure::Rd => &[Kind::Dichotomous],
            Measure::Hr | Measure::Irr | Measure::Ratio | Measure::Diff => &[],
        };
        let sign = positive.map(|positive| {
            let side = if positive == Positive::Benefit { "experimental" } else { "control" };
            format!("Change the sign of y where that is needed for a positive y to favour the {side} arm.")
        });
        let steps: String =
            method::steps_for(method, kinds, Vec::from_iter(sign)).iter().map(|it| format!("\n- {it}")).collect();
        format!("### `{name}`\n\n{scope} The measure is {}, and the model {}.\n{steps}", method.measure, method.model)
    };
    let plans = it.analyses.iter().map(plan).collect::<Vec<_>>().join("\n\n");
    fill(
        include_str!("review.md"),
        &[("CRITERIA", criteria), ("UNTIL", &it.window.until.to_string()), ("PLAN", &plans)],
    )
}
