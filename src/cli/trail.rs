//! A fact's trail as text.

use crate::ops::explain::Explained;
use goldtrace_gold::{AnyFact, Trail, analysis::arms};
use goldtrace_model::{AnalysisFact, ArmFact, Decimal, DecisionFact, Grounding, RobFact, Task, Value};
use goldtrace_sources::workspace::Upstream;
use std::collections::HashMap;
use std::fmt::{Display, Write};

fn field(text: &mut String, name: &str, value: impl Display) {
    let _ = writeln!(text, "  {name:<11}{value}");
}

pub fn explained(explained: &Explained) -> String {
    let mut text = String::new();
    for trail in &explained.facts {
        let _ = writeln!(text, "{}", trail.id);
        field(
            &mut text,
            "status",
            trail
                .reason
                .as_ref()
                .map_or_else(|| trail.status.to_string(), |reason| format!("{} ({reason})", trail.status)),
        );
        match &trail.fact {
            Some(AnyFact::Arm(fact)) => arm(&mut text, fact),
            Some(AnyFact::Rob(fact)) => rob(&mut text, fact),
            Some(AnyFact::Analysis(fact)) => analysis(&mut text, fact, explained),
            Some(AnyFact::Decision(fact)) => decision(&mut text, fact),
            None => field(&mut text, "values", "none: the finding shows the cells"),
        }
        trail.grounding.iter().for_each(|it| grounding(&mut text, it, &trail.snippets));
        wording(&mut text, trail);
        text.push('\n');
    }
    for study in &explained.studies {
        let report = study.doi.as_ref().map(|doi| format!("https://doi.org/{doi}"));
        let _ = writeln!(text, "{}: {}", study.label, report.as_deref().unwrap_or("no DOI is settled"));
    }
    if let Some(pin) = &explained.pin {
        let _ = match &pin.source {
            Upstream::Git { repo, commit, tag, .. } => {
                writeln!(text, "Source: {repo}, tag {}, commit {commit}", tag.as_deref().unwrap_or("none"))
            }
            Upstream::Kept if pin.files.len() > 2 => {
                writeln!(text, "Source: {} files, by their SHA-256", pin.files.len())
            }
            Upstream::Kept => {
                pin.files.iter().try_for_each(|(file, digest)| writeln!(text, "Source: {file}, SHA-256 {digest}"))
            }
        };
    }
    text
}

fn arm(text: &mut String, fact: &ArmFact) {
    let direction = fact.better.map(|better| format!(" ({better} is better)")).unwrap_or_default();
    let labels = [
        ("study", &fact.study),
        ("arm", &fact.arm),
        ("outcome", &format!("{}{direction}", fact.outcome)),
        ("time", &fact.time),
    ];
    labels.into_iter().filter(|(_, label)| !label.is_empty()).for_each(|(name, label)| field(text, name, label));
    field(text, "kind", fact.kind);
    fact.relabelled.iter().for_each(|reason| field(text, "relabelled", reason));
    fact.headings.iter().for_each(|cell| field(text, "under", cell));
    fact.comparisons
        .iter()
        .for_each(|comparison| field(text, "compared", format_args!("as {} in {}", comparison.role, comparison.id)));
    fact.values.iter().for_each(|(name, own)| value(text, name, own, 2));
    for other in &fact.alternatives {
        let values: Vec<_> = other.values.iter().map(|(name, number)| format!("{name} = {number}")).collect();
        let _ =
            writeln!(text, "  alternative: {}\n      accepted by {}: {}", values.join(", "), other.by, other.reason);
    }
}

fn value(text: &mut String, name: &str, own: &Value, indent: usize) {
    let _ = writeln!(text, "{:indent$}{name} = {}", "", own.number());
    let indent = indent + 4;
    if let Some(reason) = own.correction() {
        let _ = writeln!(text, "{:indent$}corrected: {reason}", "");
    }
    own.cells().iter().for_each(|cell| _ = writeln!(text, "{:indent$}{cell}", ""));
    if let Some(calc) = own.calc() {
        let level = calc.level.map(|level| format!(", at level {level}")).unwrap_or_default();
        let _ = writeln!(text, "{:indent$}calculated by {} version {}{level}, from", "", calc.formula, calc.version);
        calc.inputs.iter().for_each(|(name, input)| value(text, name, input, indent));
    }
}

fn grounding(text: &mut String, grounding: &Grounding, snippets: &[Option<String>]) {
    let why = grounding.why.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
    field(text, "paper", format_args!("{}{why}", grounding.verdict));
    if grounding.verdict == goldtrace_model::Verdict::Unconfirmed {
        text.push_str("      fix: if the paper has other words for a label, list them under [papers.names], and run `papers ground`\n");
    }
    grounding.time.iter().for_each(|time| _ = writeln!(text, "      its time, which is asked for: {time}"));
    for (at, printed) in grounding.printed.iter().enumerate() {
        let _ = writeln!(text, "      {} {} at {}", printed.name, printed.value, printed.at);
        snippets.get(at).into_iter().flatten().for_each(|snippet| _ = writeln!(text, "          {snippet}"));
    }
    for it in &grounding.proposals {
        let level = it.level.map(|level| format!(" at level {level}")).unwrap_or_default();
        let _ = writeln!(text, "      {} = {} by {}({}){level}", it.value, it.gives, it.formula, it.inputs.join(", "));
    }
    for other in &grounding.other_n {
        let _ = writeln!(text, "      another n ({}): {} at {}", other.name, other.value, other.at);
    }
}

/// The reviewers' words, and where the paper has those that they quote.
fn wording(text: &mut String, trail: &Trail) {
    let Some(cited) = trail.fact.as_ref().and_then(AnyFact::wording) else { return };
    let name = if trail.task == Task::Rob { "support" } else { "reason" };
    field(text, name, format_args!("{} {}", cited.at.path, cited.at.place()));
    trail.wording.iter().for_each(|words| _ = writeln!(text, "          {words}"));
    for (at, quotation) in trail.quotations.iter().enumerate() {
        field(text, "quoted", format_args!("from the paper at {}, SHA-256 {}", quotation.at, quotation.sha256.short()));
        trail.snippets.get(at).into_iter().flatten().for_each(|snippet| _ = writeln!(text, "          {snippet}"));
    }
}

fn rob(text: &mut String, fact: &RobFact) {
    field(text, "study", &fact.study);
    field(text, "outcome", &fact.outcome);
    fact.outside.iter().for_each(|it| field(text, "not asked", format_args!("its support cites {it}")));
    let _ =
        writeln!(text, "  {} {} = {}, on a scale of {} levels", fact.tool, fact.domain, fact.judgement, fact.levels);
    fact.correction.iter().for_each(|correction| _ = writeln!(text, "      corrected: {}", correction.reason));
    fact.cells.iter().for_each(|cell| _ = writeln!(text, "      {cell}"));
}

fn analysis(text: &mut String, fact: &AnalysisFact, explained: &Explained) {
    let (method, pooled) = (&fact.method, &fact.pooled);
    let shown = |number: Decimal| format!("{:.4}", method.measure.shown(number.to_f64()));
    field(text, "pools", &fact.description);
    field(
        text,
        "result",
        format_args!(
            "{} {} [{}, {}], k = {}",
            method.measure,
            shown(pooled.estimate),
            shown(pooled.ci_low),
            shown(pooled.ci_high),
            pooled.k
        ),
    );
    let options = [
        method.knha.then(|| "Knapp-Hartung".to_owned()),
        method.rho.map(|rho| format!("rho = {rho} within a cluster")),
        method.mean_variance.then(|| "mean variances".to_owned()),
        method.level.map(|_| format!("intervals at {}", method.percent())),
        fact.calc.inputs.iter().any(|it| it.non_events).then(|| "of non-events".to_owned()),
        fact.positive.map(|positive| format!("positive is {positive}")),
    ];
    let options: String = options.into_iter().flatten().map(|option| format!(", {option}")).collect();
    field(text, "method", format_args!("{}, {} formulas{options}", method.model, method.variant));
    if let Some(it) = &fact.published {
        field(text, "reproduces", format_args!("{} [{}, {}] of {}", it.estimate, it.ci_low, it.ci_high, it.source));
    }
    let known: HashMap<&str, &AnyFact> = explained
        .facts
        .iter()
        .chain(&explained.inputs)
        .filter_map(|trail| Some((trail.id.as_str(), trail.fact.as_ref()?)))
        .collect();
    for input in &fact.calc.inputs {
        let reversed = if input.reversed { ", reversed" } else { "" };
        let _ = writeln!(text, "  {}: {}: yi = {}, vi = {}{reversed}", input.study, input.label, input.yi, input.vi);
        input.stored.iter().for_each(|(name, own)| value(text, &format!("stored {name}"), own, 6));
        for cited in arms(input) {
            let _ = writeln!(text, "    {}", cited.id);
            if let Some(AnyFact::Arm(arm)) = known.get(cited.id.as_str()) {
                arm.values.iter().for_each(|(name, own)| value(text, name, own, 6));
            }
        }
    }
    for note in &fact.notes {
        let fate = if note.pooled { "is pooled, although" } else { "is not pooled:" };
        let _ = writeln!(text, "  row {} ({}) {fate} {}", note.row, note.study, note.reason);
    }
}

fn decision(text: &mut String, fact: &DecisionFact) {
    fact.pmid.iter().for_each(|pmid| field(text, "PMID", pmid));
    fact.doi.iter().for_each(|doi| field(text, "DOI", doi));
    fact.study.iter().for_each(|study| field(text, "study", study));
    if let Some(weight) = fact.weight {
        field(
            text,
            "sampled",
            format_args!("at the level {}, standing for {weight} records", fact.level.as_deref().unwrap_or("random")),
        );
    }
    let _ = writeln!(text, "  decision = {}, {} at the {} stage", fact.decision, fact.basis, fact.stage);
    fact.cells.iter().for_each(|cell| _ = writeln!(text, "      {cell}"));
    if let Some(pool) = fact.pool {
        let _ = writeln!(text, "      it is in the search's pool (SHA-256 {pool}) and not among the review's includes");
    }
}
