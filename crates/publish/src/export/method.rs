//! An analysis's method in words, complete enough to compute its result. It follows `stats::pool`.

use goldtrace_model::{AnalysisFact, EffectInput, Kind, Measure, Method, Model, Positive, Reported, Variant};

const COHEN: &str = "d = (mean1 - mean2) / s, where s^2 = ((n1 - 1) sd1^2 + (n2 - 1) sd2^2) / (N - 2) and N = n1 + n2";
const CELLS: &str = "a = events1, b = n1 - events1, c = events2 and d = n2 - events2, with 0.5 added to all four if \
                     one of them is 0";

pub fn steps(fact: &AnalysisFact) -> Vec<String> {
    let method = &fact.method;
    let kind = |result| match result {
        Reported::Scores { .. } | Reported::Change { .. } => Kind::Continuous,
        Reported::Counts { .. } => Kind::Dichotomous,
        Reported::Contrast { .. } => Kind::Contrast,
        Reported::LogRank { .. } => Kind::LogRank,
    };
    let mut reversal = vec![match method.model {
        Model::Mh => "Swap the arms of each reversed effect.".to_owned(),
        _ => "Change the sign of y for each reversed effect.".to_owned(),
    }];
    reversal.extend(fact.positive.map(|positive| {
        let side = if positive == Positive::Benefit { "experimental" } else { "control" };
        let sign = if method.measure.is_ratio() { "ratio above 1" } else { "positive effect" };
        format!("After that, a {sign} favours the {side} arm.")
    }));
    let kinds: Vec<Kind> = fact.calc.inputs.iter().filter_map(EffectInput::reported).map(kind).collect();
    steps_for(method, &kinds, reversal).into_iter().chain(as_ratio(method)).collect()
}

/// For results of these kinds. `reversal` are the steps between computing the effects and pooling them.
pub fn steps_for(method: &Method, kinds: &[Kind], reversal: Vec<String>) -> Vec<String> {
    let (has, mut steps) = (|kind| kinds.contains(&kind), Vec::new());
    if has(Kind::LogRank) {
        steps.push(
            "From a stored o_minus_e, the log ratio is y = o_minus_e / variance, and v = 1 / variance.".to_owned(),
        );
    }
    if has(Kind::Contrast) {
        let scale = if method.measure.is_ratio() { ", already on the log scale" } else { "" };
        steps.push(format!("A stored estimate is the effect y{scale}. Its variance v is the square of se."));
    }
    steps.extend((has(Kind::Continuous) || has(Kind::Change)).then(|| from_scores(method)));
    let is_exact = method.model == Model::Mh && method.variant != Variant::Revman;
    if has(Kind::Dichotomous) && is_exact {
        steps.push(format!(
            "The measure is the {} of the experimental arm against the control.",
            match method.measure {
                Measure::Rr => "risk ratio",
                Measure::Or => "odds ratio",
                _ => "risk difference",
            }
        ));
    } else if has(Kind::Dichotomous) {
        steps.push(from_counts(method));
    }
    steps.extend(reversal);
    steps.extend(clusters(method));
    steps.push(model(method).to_owned());
    steps.push(interval(method).to_owned());
    steps.extend(method.level.map(|_| format!("Its level is {}, not 95%.", method.percent())));
    steps
}

/// The last step, where a result is asked for on the scale that people read.
pub fn as_ratio(method: &Method) -> Option<String> {
    method.measure.is_ratio().then(|| "Report the exponential of the pooled log ratio and of its limits.".to_owned())
}

fn from_scores(method: &Method) -> String {
    match (method.measure, method.variant) {
        (Measure::Smd, Variant::Metafor) => format!(
            "From means, take {COHEN}. The effect is Hedges' g, y = J d, with the exact J = gamma(m / 2) / \
             (sqrt(m / 2) gamma((m - 1) / 2)) and m = N - 2. Its variance is v = 1 / n1 + 1 / n2 + y^2 / (2 N)."
        ),
        (Measure::Smd, Variant::Metapsy) => format!(
            "From means, take {COHEN}. The effect is Hedges' g, y = d (1 - 3 / (4 N - 9)). Its variance is that of d, \
             v = N / (n1 n2) + d^2 / (2 N)."
        ),
        (Measure::Smd, Variant::Revman) => format!(
            "From means, take {COHEN}. The effect is Hedges' g, y = d (1 - 3 / (4 N - 9)), with variance \
             v = N / (n1 n2) + y^2 / (2 (N - 3.94))."
        ),
        _ => "From means, the effect is y = mean1 - mean2, with variance v = sd1^2 / n1 + sd2^2 / n2.".to_owned(),
    }
}

fn from_counts(method: &Method) -> String {
    let effect = match (method.measure, method.variant) {
        _ if method.model == Model::Peto => {
            return "From counts, take N = n1 + n2, m = events1 + events2 and Peto's V = n1 n2 m (N - m) / (N^2 (N - 1)). \
                    The effect is y = (events1 - n1 m / N) / V, with variance v = 1 / V."
                .to_owned();
        }
        (Measure::Rd, Variant::Revman) => {
            "y = events1 / n1 - events2 / n2, uncorrected, with variance v = a b / (a + b)^3 + c d / (c + d)^3"
        }
        (Measure::Rr, Variant::Metapsy) => {
            return "From counts, the effect is y = ln((events1 / n1) / (events2 / n2)), with variance v = 1 / events1 \
                    - 1 / n1 + 1 / events2 - 1 / n2. If either arm has no events, first add 0.5 to both event counts \
                    and 0.5 to both totals."
                .to_owned();
        }
        (Measure::Rr, Variant::Metafor | Variant::Revman) => {
            "y = ln((a / (a + b)) / (c / (c + d))), with variance v = 1 / a - 1 / (a + b) + 1 / c - 1 / (c + d)"
        }
        (Measure::Or, _) => "y = ln(a d / (b c)), with variance v = 1 / a + 1 / b + 1 / c + 1 / d",
        (Measure::Rd, _) => "y = a / (a + b) - c / (c + d), with variance v = a b / (a + b)^3 + c d / (c + d)^3",
        _ => {
            "y = -ln(a d / (b c)) (sqrt(3) / pi) (1 - 3 / (4 (a + b + c + d) - 9)), with variance v = (3 / pi^2) \
             (1 / a + 1 / b + 1 / c + 1 / d)"
        }
    };
    format!("From counts, take {CELLS}. The effect is {effect}.")
}

fn clusters(method: &Method) -> Vec<String> {
    let Some(rho) = method.rho else { return vec!["Treat all effects as independent.".to_owned()] };
    let mut steps = Vec::new();
    if method.mean_variance {
        steps.push("Replace each v by the mean of its cluster's.".to_owned());
    }
    steps.push(format!(
        "Within a cluster, the sampling covariance matrix V has each v on its diagonal and rho sqrt(v_i v_j) off it, \
         with rho = {rho}. Clusters are independent."
    ));
    if method.model != Model::Che {
        steps.push(
            "Make each cluster one effect by generalised least squares: v = 1 / (1' V^-1 1) and y = v 1' V^-1 y."
                .to_owned(),
        );
    }
    steps
}

fn model(method: &Method) -> &'static str {
    match (method.model, method.measure) {
        (Model::Fe | Model::Peto, _) => "Pool with a fixed-effect model and weights 1 / v.",
        (Model::Dl, _) => "Pool with weights 1 / (v + tau^2), and DerSimonian and Laird's tau^2, at least 0.",
        (Model::Pm, _) => "Pool with weights 1 / (v + tau^2), and Paule and Mandel's tau^2, at least 0.",
        (Model::Reml, _) => "Pool with weights 1 / (v + tau^2), and the REML estimate of tau^2, at least 0.",
        (Model::Che, _) => {
            "Fit a three-level model by REML: V, a random intercept for each cluster, and one for each effect within \
             its cluster."
        }
        (Model::MhDl, Measure::Rd) => {
            "Take Q = sum((y - M)^2 / v), where M is the mean of y with weights (a + b) (c + d) / (a + b + c + d). Pool \
             with weights 1 / (v + tau^2), and DerSimonian and Laird's tau^2 from that Q, at least 0."
        }
        (Model::MhDl, _) => {
            "Take Q = sum((y - M)^2 / v), where M is the log of Mantel and Haenszel's ratio from a, b, c and d. Pool \
             with weights 1 / (v + tau^2), and DerSimonian and Laird's tau^2 from that Q, at least 0."
        }
        (Model::Mh, Measure::Rd) if method.variant == Variant::Revman => {
            "Pool y with Mantel and Haenszel's weights w = (a + b) (c + d) / (a + b + c + d). The variance is \
             sum(w^2 v) / sum(w)^2."
        }
        (Model::Mh, _) if method.variant == Variant::Revman => {
            "Pool a, b, c and d, so corrected, by Mantel and Haenszel's method. The variance is Greenland and Robins's \
             for a risk ratio, and Robins, Breslow and Greenland's for an odds ratio."
        }
        (Model::Mh, Measure::Rr) => {
            "Pool the uncorrected counts by Mantel and Haenszel's method, with Greenland and Robins's variance."
        }
        (Model::Mh, Measure::Or) => {
            "Pool the uncorrected counts by Mantel and Haenszel's method, with Robins, Breslow and Greenland's variance."
        }
        (Model::Mh, _) => "Pool the uncorrected counts by Mantel and Haenszel's method, with Sato's variance.",
    }
}

fn interval(method: &Method) -> &'static str {
    if method.model == Model::Che {
        "The interval uses the model's standard error, not a robust one, and t with k - 1 degrees of freedom, for k \
         effects. With k = 1 it is normal."
    } else if method.knha {
        "The interval uses Knapp and Hartung's standard error, untruncated, and t with k - 1 degrees of freedom, for \
         the k effects that are pooled. With k = 1 it is unadjusted and normal."
    } else {
        "The interval is normal, with no Knapp-Hartung adjustment."
    }
}
