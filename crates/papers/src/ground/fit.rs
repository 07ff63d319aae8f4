//! Whether the numbers of one place are a claim's, or give them.

use super::figures::{Spread, Token};
use super::numbers::{denoised, half_unit};
use super::{Claim, index::Entry};
use goldtrace_model::{Decimal, Proposal, Reported, stats::formula::Formula};

const LEVEL: f64 = 0.95;
/// Reviewers turn a scale round, or change its unit by a power of ten.
const CONVERSIONS: [f64; 7] = [-1.0, 10.0, 100.0, 1000.0, 0.1, 0.01, 0.001];

/// A place's numbers, set against a claim's values other than n.
#[derive(Clone, Default)]
pub struct Fit<'a> {
    pub printed: Vec<(&'static str, Token<'a>)>,
    pub proposals: Vec<Proposal>,
    /// The values for which the place prints another number.
    pub differs: Vec<&'static str>,
    /// What gold has multiplied the printed numbers by. It counts only if it holds for both arms.
    pub conversion: Option<f64>,
    /// Why numbers that agree may not be what the claim takes them for.
    pub doubt: Option<&'static str>,
    /// Whether a printed percentage or a derived SD bears out the claim's n.
    pub confirms_n: bool,
    /// A count, and the percentage that is printed with it or that it comes from.
    share: Option<(f64, Decimal)>,
}

fn reported(claim: &Claim) -> Option<Reported> {
    Reported::of_any_kind(|name| claim.values.get(name).copied().map(denoised))
}

fn is_share(count: f64, n: Decimal, percent: Decimal) -> bool {
    // Authors cut digits off as well as round them.
    (100.0 * count / n.to_f64() - percent.to_f64()).abs() < 2.0 * half_unit(percent)
}

impl<'a> Fit<'a> {
    /// `None` if the place does not print this kind of result.
    pub fn new(claim: &Claim, entry: &Entry<'a>) -> Option<Self> {
        match reported(claim)? {
            Reported::Counts { events, n } => counts(events, n, entry),
            Reported::Scores { mean, sd, n } | Reported::Change { mean, sd, n } => scores(mean, sd, n, entry),
            Reported::Contrast { .. } | Reported::LogRank { .. } => None,
        }
    }

    /// Every place whose numbers are the claim's, or give them.
    pub fn all<'p>(claim: &Claim, entries: &'p [Entry<'a>]) -> Vec<(&'p Entry<'a>, Self)> {
        let result = reported(claim);
        let fit = |entry: &Entry<'a>| match result? {
            Reported::Counts { events, n } => counts(events, n, entry),
            Reported::Scores { mean, sd, n } | Reported::Change { mean, sd, n } => {
                let (first, gold) = (&entry.figure.first, mean.to_f64());
                let readings = [Some(first.value()), first.number.or.map(Decimal::to_f64)];
                let is_close =
                    |by: &f64| readings.iter().flatten().any(|it| (it * by - gold).abs() <= 0.06 * gold.abs());
                let mut fits = [1.0]
                    .into_iter()
                    .chain(CONVERSIONS)
                    .filter(is_close)
                    .filter_map(|by| converted(by, [mean, sd, n], entry));
                fits.find(|fit| fit.differs.is_empty())
            }
            Reported::Contrast { .. } | Reported::LogRank { .. } => None,
        };
        entries.iter().filter_map(|entry| Some((entry, fit(entry).filter(|fit| fit.differs.is_empty())?))).collect()
    }

    /// Whether the result could be of so many people.
    pub fn allows(&self, n: Decimal) -> bool {
        self.share.is_none_or(|(count, percent)| is_share(count, n, percent))
    }

    /// Notes a printed value, in the reading that agrees if there is one.
    fn set(&mut self, name: &'static str, token: &Token<'a>, gold: Decimal) {
        let mut token = token.clone();
        match token.number.reading(gold) {
            Some(reading) => token.number.value = reading,
            None => self.differs.push(name),
        }
        self.printed.push((name, token));
    }

    /// Proposes a formula if it gives the value to within its last digit.
    fn derive(
        &mut self,
        name: &str,
        gold: Decimal,
        formula: &str,
        inputs: &[(&'static str, &Token<'a>)],
        n: Decimal,
        level: f64,
    ) -> bool {
        let Some(formula) = Formula::named(formula) else { return false };
        let numbers: Vec<f64> = inputs.iter().map(|(_, token)| token.value()).chain([n.to_f64()]).collect();
        let result = formula.evaluate(&numbers, level);
        // Databases cut digits off as well as round them, and take z as 1.96.
        let slack = half_unit(gold) * if gold.decimals() > 1 { 2.0 } else { 1.0 };
        let close =
            (result - gold.to_f64()).abs() < slack.max(3e-5 * result) && (name != "sd" || slack < 0.06 * result);
        let Some(gives) = Decimal::round(result, gold.decimals()).filter(|_| close) else { return false };
        let fresh = inputs.iter().filter(|(name, _)| *name != "mean");
        self.printed.extend(fresh.map(|(name, token)| (*name, (*token).clone())));
        self.proposals.push(Proposal {
            value: name.to_owned(),
            formula: formula.name.to_owned(),
            inputs: formula.inputs.iter().map(|input| (*input).to_owned()).collect(),
            level: formula.reads_interval().then_some(level),
            gives,
        });
        true
    }

    /// How many significant digits agree. Many of them are unlikely to be chance.
    pub fn digits(&self) -> usize {
        let agreeing = self.printed.iter().filter(|(name, _)| !self.differs.contains(name));
        let digits =
            |token: &Token| token.number.value.to_string().replace(['-', '.'], "").trim_start_matches('0').len();
        agreeing.map(|(_, token)| digits(token)).sum()
    }

    /// How a derived value comes about.
    pub fn note(&self) -> Option<&'static str> {
        Some(match self.proposals.last()?.formula.as_str() {
            Proposal::NEGATE => "the paper prints both arms' means with the other sign",
            Proposal::RESCALE => "the paper prints both arms' values in a unit that differs by a power of ten",
            "events-from-percent" => "the count follows from a printed percentage",
            "sd-from-se" => "the SD follows from a printed standard error",
            _ => "the SD follows from a printed confidence interval",
        })
    }
}

/// The fit of numbers that gold has multiplied `by` something.
fn converted<'a>(by: f64, [mean, sd, n]: [Decimal; 3], entry: &Entry<'a>) -> Option<Fit<'a>> {
    if by == 1.0 {
        return scores(mean, sd, n, entry);
    }
    let undone = |gold: Decimal, by: f64| {
        let decimals = i64::from(gold.decimals()) + by.abs().log10().round() as i64;
        Decimal::round(gold.to_f64() / by, decimals.try_into().unwrap_or(0))
    };
    let mut fit = scores(undone(mean, by)?, undone(sd, by.abs())?, n, entry)?;
    let formula = if by < 0.0 { Proposal::NEGATE } else { Proposal::RESCALE }.to_owned();
    fit.proposals.push(Proposal {
        value: "mean".into(),
        formula,
        inputs: vec!["mean".into()],
        level: None,
        gives: mean,
    });
    Some(Fit { conversion: Some(by), ..fit })
}

fn scores<'a>(mean: Decimal, sd: Decimal, n: Decimal, entry: &Entry<'a>) -> Option<Fit<'a>> {
    let figure = &entry.figure;
    let second = figure
        .second
        .as_ref()
        .filter(|second| !second.number.percent || figure.first.number.percent || figure.plus_minus);
    if figure.fraction || (second.is_none() && figure.interval.is_none()) {
        return None;
    }
    let mut fit = Fit::default();
    fit.set("mean", &figure.first, mean);
    if entry.is_median() {
        fit.doubt = Some("the paper gives these numbers as a median and its spread");
    }
    let spread = entry.spread();
    if let Some(second) = second.filter(|second| second.number.reading(sd).is_some()) {
        fit.set("sd", second, sd);
        if spread == Spread::Se {
            fit.doubt = Some("the paper calls the number that is stored as the SD a standard error");
        }
        return Some(fit);
    }
    if fit.differs.is_empty() {
        if second.is_some_and(|se| spread != Spread::Sd && fit.derive("sd", sd, "sd-from-se", &[("se", se)], n, LEVEL))
        {
            return Some(fit);
        }
        if let Some([lower, upper]) = &figure.interval {
            let (mean, lower, upper) = (("mean", &figure.first), ("lower", lower), ("upper", upper));
            let ways = [
                ("sd-from-ci", [lower, upper]),
                ("sd-from-ci-t", [lower, upper]),
                ("sd-from-ci-lower", [mean, lower]),
                ("sd-from-ci-upper", [mean, upper]),
            ];
            if ways
                .iter()
                .any(|(formula, inputs)| fit.derive("sd", sd, formula, inputs, n, figure.level.unwrap_or(LEVEL)))
            {
                if (entry.has("#range") || entry.around.has("#range")) && !entry.has("#ci") && !entry.around.has("#ci")
                {
                    fit.doubt = Some("the paper calls these limits a range, and no confidence interval");
                }
                return Some(fit);
            }
        }
    }
    match (second, &figure.interval) {
        (Some(second), _) if spread != Spread::Se => fit.printed.push(("sd", second.clone())),
        (Some(second), _) => fit.printed.push(("se", second.clone())),
        (None, interval) => fit.printed.extend(["lower", "upper"].into_iter().zip(interval.clone()?)),
    }
    fit.differs.push("sd");
    if second.is_none() || spread == Spread::Se {
        fit.doubt = Some("the paper prints a standard error or an interval here, and no formula gives the SD from it");
    }
    Some(fit)
}

fn counts<'a>(events: Decimal, n: Decimal, entry: &Entry<'a>) -> Option<Fit<'a>> {
    let (figure, mut fit) = (&entry.figure, Fit::default());
    if figure.plus_minus || figure.spread.is_some() {
        return None;
    }
    let share = |count: &Token, percent: &Token| is_share(count.value(), n, percent.number.value);
    let (first, second) = (&figure.first, figure.second.as_ref());
    // "41.7 (10)" has the percentage first.
    let (count, percent) = match second {
        Some(second) if second.is_count() && (!first.is_count() || (share(second, first) && !share(first, second))) => {
            (Some(second), Some(first))
        }
        _ if first.is_count() => (Some(first), second),
        _ => (None, Some(first)),
    };
    if let Some(count) = count {
        fit.set("events", count, events);
        fit.share = percent.map(|percent| (count.value(), percent.number.value));
        fit.confirms_n = count.value() > 0.0 && percent.is_some_and(|percent| share(count, percent));
        if entry.is_percentage && percent.is_none() && !figure.fraction && count.value() > 0.0 && n.to_f64() != 100.0 {
            fit.doubt = Some("the paper's label calls this number a percentage");
        }
        // A bare whole number under a head with a percent sign may be the percentage.
        if fit.differs.is_empty() || percent.is_some() || figure.fraction || !entry.percent || count.value() == 0.0 {
            return Some(fit);
        }
        fit = Fit::default();
    }
    let percent = percent.unwrap_or(first);
    let fits =
        |count: f64| (100.0 * count / n.to_f64() - percent.value()).abs() <= half_unit(percent.number.value) + 1e-9;
    if !(percent.number.percent || entry.percent) || !is_share(events.to_f64(), n, percent.number.value) {
        return None;
    }
    if !fits(events.to_f64()) || fits(events.to_f64() - 1.0) || fits(events.to_f64() + 1.0) {
        fit.doubt = Some("the paper gives only a percentage, which does not settle the count");
    }
    fit.derive("events", events, "events-from-percent", &[("percent", percent)], n, LEVEL).then_some(fit)
}
