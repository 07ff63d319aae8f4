//! One task's scores: with their intervals, against cost, and against reasoning effort.

use super::{Standing, figure};
use goldtrace_page::plot::{
    self, BOTTOM, LEFT, RIGHT, TOP, Tick, across, marker, series, trace, up, words, x_axis, y_axis,
};
use maud::{Markup, html};
use std::collections::BTreeSet;

/// The settings of reasoning effort that providers have, from the least.
const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

pub struct Plots<'a> {
    /// Each with its name, and the number that it has on every plot.
    pub systems: Vec<(usize, &'a String, &'a Standing)>,
    /// Scores to set the systems against, each with its name.
    pub levels: Vec<(&'static str, f64)>,
}

impl Plots<'_> {
    /// The least score that the axis shows.
    fn low(&self) -> f64 {
        self.systems.iter().filter_map(|(.., it)| it.score).fold(0.0, f64::min).floor()
    }

    fn share(&self, score: f64) -> f64 {
        ((score - self.low()) / (1.0 - self.low())).clamp(0.0, 1.0)
    }

    pub fn all(&self) -> Markup {
        html! { .plots { (self.intervals()) @if let Some(it) = self.by_cost() { (it) } @if let Some(it) = self.by_effort() { (it) } } }
    }

    fn intervals(&self) -> Markup {
        let (bottom, x) = (TOP + 18.0 + 26.0 * self.systems.len() as f64, |score| across(self.share(score)));
        let drawing = html! {
            (x_axis("Score", bottom, &plot::steps(self.low())))
            @for (name, score) in &self.levels {
                line.level x1=(plot::px(x(*score))) x2=(plot::px(x(*score))) y1=(TOP) y2=(bottom) {}
                @let (shift, anchor) = if self.share(*score) < 0.7 { (4.0, "start") } else { (-4.0, "end") };
                (words((x(*score) + shift, TOP + 10.0), anchor, name))
            }
            @for (at, &(number, name, it)) in self.systems.iter().enumerate() {
                @let y = TOP + 18.0 + 26.0 * (at as f64 + 0.5);
                (words((LEFT - 12.0, y + 4.0), "end", &(number + 1).to_string()))
                (series(number, &html! {
                    @if let Some(ends) = it.interval { (trace(0, &ends.map(|end| Some((x(end), y))))) }
                    @if let Some(score) = it.score { (marker(number, (x(score), y), &format!("{name}: {}", figure(it.score, it.interval)))) }
                }))
            }
        };
        plot::plot("scores", bottom + 42.0, "Scores", "A line is a 95% interval, which needs three reviews.", &drawing)
    }

    /// `place` gives a system's share of the way along the axis.
    fn against(&self, name: &str, ticks: &[Tick], place: impl Fn(&Standing) -> Option<f64>) -> Markup {
        html! {
            (x_axis(name, BOTTOM, ticks)) (y_axis("Score", &plot::steps(self.low())))
            @for (name, score) in &self.levels {
                @let y = up(self.share(*score));
                line.level x1=(LEFT) x2=(RIGHT) y1=(plot::px(y)) y2=(plot::px(y)) {}
                (words((RIGHT - 3.0, y - 5.0), "end", name))
            }
            @for &(number, name, it) in &self.systems {
                @if let Some((x, score)) = place(it).zip(it.score) {
                    @let (x, y) = (across(x), up(self.share(score)));
                    (series(number, &marker(number, (x, y), &format!("{name}: {score:.3}"))))
                    (words((x + 7.0, y + 4.0), "start", &(number + 1).to_string()))
                }
            }
        }
    }

    fn by_cost(&self) -> Option<Markup> {
        let power = |it: &Standing| it.cost_per_reply.filter(|cost| *cost > 0.0 && cost.is_finite()).map(libm::log10);
        let powers = || self.systems.iter().filter_map(|(.., it)| power(it));
        let (least, most) = (powers().reduce(f64::min)?.floor(), powers().reduce(f64::max)?.floor() + 1.0);
        let share = |power: f64| (power - least) / (most - least);
        let tick = |power: i32| (share(power.into()), format!("{:.*}", (-power).max(0) as usize, 10f64.powi(power)));
        let ticks: Vec<Tick> =
            (least as i32..=most as i32).step_by(1 + (most - least) as usize / 5).map(tick).collect();
        let drawing = self.against("Cost of a reply", &ticks, |it| power(it).map(share));
        let note = "The scale of cost is logarithmic. A system without a price is left out.";
        Some(plot::plot("cost", BOTTOM + 42.0, "Score against cost", note, &drawing))
    }

    fn by_effort(&self) -> Option<Markup> {
        let rank = |effort: &str| EFFORTS.iter().position(|it| *it == effort).unwrap_or(EFFORTS.len());
        let efforts: BTreeSet<_> =
            self.systems.iter().filter_map(|(.., it)| it.effort.as_deref()).map(|it| (rank(it), it)).collect();
        let share = |at: usize| (at as f64 + 0.5) / efforts.len() as f64;
        let place =
            |it: &Standing| efforts.iter().position(|(_, effort)| it.effort.as_deref() == Some(effort)).map(share);
        let ticks: Vec<Tick> = efforts.iter().enumerate().map(|(at, (_, it))| (share(at), (*it).to_owned())).collect();
        let drawing = html! {
            @for model in self.systems.iter().map(|(.., it)| &it.model).collect::<BTreeSet<_>>() {
                @let own = self.systems.iter().filter(|(.., it)| it.model == *model);
                @let points = own.filter_map(|(.., it)| Some((across(place(it)?), up(self.share(it.score?)))));
                (series(5, &trace(0, &sorted(points.collect()))))
            }
            (self.against("Reasoning effort", &ticks, place))
        };
        let note = "A line joins one model's settings.";
        (!efforts.is_empty())
            .then(|| plot::plot("effort", BOTTOM + 42.0, "Score against reasoning effort", note, &drawing))
    }
}

fn sorted(mut points: Vec<plot::Point>) -> Vec<Option<plot::Point>> {
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points.into_iter().map(Some).collect()
}
