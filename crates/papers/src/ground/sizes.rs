//! Whether a claim's n is the one that a result was computed on.

use super::index::{Entry, Index, Size, Stage};
use super::words::{Bag, is_filler};
use super::{arm::Sides, figures::Token, fit::Fit, names::Says};
use goldtrace_model::Decimal;
use std::collections::BTreeSet;

/// How a claim's n stands to a place.
#[derive(Clone)]
pub enum Sized<'a> {
    /// In the cell, its row or its heads.
    Here(Token<'a>),
    /// Given for the same arm in another place.
    Elsewhere(Token<'a>),
    /// The result has an n of its own, and it is another.
    Differs(Token<'a>),
    Unclear(&'static str),
}

/// A claim's n at one place.
pub struct Question<'q, 'a> {
    pub index: &'q Index<'a>,
    pub sides: Sides<'q>,
    pub entry: &'q Entry<'a>,
    pub partner: Option<&'q Entry<'a>>,
    pub fit: &'q Fit<'a>,
    pub n: Decimal,
    /// That of the arm that it is compared with.
    pub other_n: Option<Decimal>,
}

impl<'a> Question<'_, 'a> {
    pub fn answer(&self) -> Sized<'a> {
        let Self { entry, fit, n, .. } = *self;
        let own = entry.own_size.as_ref().or(entry.head_sizes.first());
        // A percentage that does not fit the head's n shows that some people are missing from the result.
        let overrides = entry.own_size.is_none() && own.is_some_and(|head| !fit.allows(head.number.value));
        match own {
            Some(token) if token.number.value != n && !overrides => Sized::Differs(token.clone()),
            _ if !fit.allows(n) && entry.own_size.is_none() => {
                Sized::Unclear("the printed percentage is not of this n")
            }
            Some(token) if token.number.value == n => Sized::Here(token.clone()),
            _ => self.elsewhere(),
        }
    }

    /// Whose a size is, going by gold's names or by the paper's own label of the result.
    pub fn owns(&self, size: &Size) -> Says {
        if size.each {
            return Says::This;
        }
        let by_label = self.partner.map(|partner| {
            let side = usize::from(self.entry.cell.zip(partner.cell).is_some_and(|(a, b)| a.0 == b.0));
            let (own, theirs) = (&self.entry.arm_labels[side], &partner.arm_labels[side]);
            let count = |one: &Bag, other: &Bag| {
                one.words
                    .difference(&other.words)
                    .filter(|word| size.whose.has(word) && *word != "#active" && !is_filler(word))
                    .count()
            };
            count(own, theirs).cmp(&count(theirs, own))
        });
        match (by_label, self.sides.tell(&size.whose, None)) {
            (Some(std::cmp::Ordering::Greater), _) => Says::This,
            (Some(std::cmp::Ordering::Less), _) => Says::Other,
            (_, says) => says,
        }
    }

    /// The paper's n, if the claim's cannot be a choice among the arm's sizes or a count of those who were left.
    pub fn slip(&self, size: &Sized<'a>) -> Option<Token<'a>> {
        let sizes = || self.index.sizes.iter();
        let may_be_own =
            |size: &Size| self.owns(size) == Says::This || size.is_firm() && self.owns(size) != Says::Other;
        if sizes().any(|size| size.token.number.value == self.n && may_be_own(size)) {
            return None;
        }
        if let Sized::Differs(token) = size {
            return Some(token.clone());
        }
        let own = sizes().filter(|size| size.is_firm() && self.owns(size) == Says::This).map(|size| &size.token);
        let largest = own.chain(&self.entry.head_sizes).max_by_key(|token| token.number.value)?;
        (largest.number.value < self.n).then(|| largest.clone())
    }

    /// With no n by the result, the paper must leave only one for the arm.
    fn elsewhere(&self) -> Sized<'a> {
        let Self { index, entry, fit, n, other_n, .. } = *self;
        let is_n = |size: &&Size| size.token.number.value == n;
        let is_equal = other_n == Some(n);
        let is_of_arm = |size: &&Size| self.owns(size) == Says::This || (index.crossover && is_equal);
        let is_labelled = index.sizes.iter().any(|size| size.is_firm() && self.owns(size) == Says::This);
        let is_own = |size: &&Size| {
            // A percentage may rule out the other arm's n, and arms of one size cannot be mixed up.
            let is_borne_out = fit.confirms_n && (is_equal || !other_n.is_some_and(|it| fit.allows(it)));
            let twice = || index.sizes.iter().filter(is_n).filter(|it| it.is_firm()).count() > 1;
            is_of_arm(size) || is_borne_out || (is_equal && !is_labelled && size.is_firm() && twice())
        };
        let own: Vec<&Size> = index.sizes.iter().filter(is_n).filter(is_own).collect();
        let Some(first) = own.iter().min_by_key(|size| (self.owns(size) != Says::This, !size.is_firm())) else {
            return Sized::Unclear("the paper does not give this n for the arm");
        };
        let is_rival = |size: &&Size| {
            let (theirs, ours) = (size.token.value(), n.to_f64());
            let other = other_n.map_or(ours, Decimal::to_f64);
            // Far fewer people are a subgroup, unless they are said to be those who were left.
            let least = if size.stage >= Stage::Tabled && ours < 1.6 * other { 0.75 } else { 0.4 };
            let is_near = theirs > least * ours && theirs < 1.7 * ours && !is_n(size);
            is_near && size.is_firm() && fit.allows(size.token.number.value) && is_of_arm(size)
        };
        let rivals: Vec<&Size> = index.sizes.iter().filter(is_rival).collect();
        let stages = |sizes: &[&Size]| sizes.iter().map(|size| size.stage).collect::<BTreeSet<_>>();
        let only_n_is = |stage: Stage| stages(&own).contains(&stage) && !stages(&rivals).contains(&stage);
        let is_of_all = entry.has("#itt") || entry.around.has("#itt");
        let is_of_completers = entry.has("#completers") || entry.around.has("#completers");
        let is_imputed = index.imputes && index.intends_to_treat && !is_of_completers;
        let may_have_shrunk = index.lost_some && !index.intends_to_treat && !is_of_all && !fit.confirms_n;
        let is_clear = match () {
            () if may_have_shrunk && stages(&own) == [Stage::Randomised].into() => false,
            () if is_of_all && stages(&own) == [Stage::Completed].into() => false,
            () if rivals.is_empty() => true,
            () if only_n_is(Stage::Analysed) => true,
            () if entry.around.has("#traits") && !entry.has("#post") && !entry.has("#follow") => {
                rivals.iter().all(|rival| rival.token.value() < n.to_f64())
            }
            () if is_imputed && !stages(&rivals).contains(&Stage::Tabled) => only_n_is(Stage::Randomised),
            () if is_of_all || entry.has("#baseline") => only_n_is(Stage::Randomised),
            // Without imputation, a result is of those who were left.
            () => {
                (!index.intends_to_treat || only_n_is(Stage::Tabled))
                    && rivals.iter().all(|rival| rival.token.value() > n.to_f64())
            }
        };
        if is_clear {
            Sized::Elsewhere(first.token.clone())
        } else {
            Sized::Unclear("the paper gives several sizes for the arm, and does not say which this result is of")
        }
    }
}
