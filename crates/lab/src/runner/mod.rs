//! Gets every result that a run lacks.

mod calls;
mod dialect;
mod pace;
mod remedy;

pub use remedy::Audience;

use super::db::{Db, Job, Run, Standing};
use super::{Answer, Backend, Said, classical, keys::Keys, plan::Plan};
use goldtrace_model::{Code, Finding, Result};
use goldtrace_sources::net::Net;
use pace::Pace;
use rayon::prelude::*;
use remedy::Remedy;
use serde::Serialize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How often progress is told, and the longest that a stop goes unnoticed.
const TICK: Duration = Duration::from_millis(250);

pub struct Controls<'a> {
    pub net: Net,
    pub keys: &'a Keys,
    /// Hears of the run's standing, a few times a second at most.
    pub progress: &'a (dyn Fn(Standing) + Sync),
    /// Once set, calls under way are finished and stored, and no more are made.
    pub stop: &'a AtomicBool,
    /// Once set as well, the calls under way are dropped.
    pub abandon: &'a AtomicBool,
    /// Hears of each fault that is being retried, and `None` once a call gets through.
    pub trouble: &'a (dyn Fn(Option<&str>) + Sync),
    pub retry_failed: bool,
    pub audience: Audience,
}

#[derive(Serialize)]
pub struct Finished {
    pub run: String,
    pub standing: Standing,
    /// The results that this worker got.
    pub new: u64,
}

/// The findings say why a run stopped short, and count the replies that gave no decision.
pub fn run(plan: &Plan, db: &mut Db, controls: &Controls<'_>) -> Result<(Finished, Vec<Finding>)> {
    let (arms, budget) = (&plan.experiment.arms, &plan.experiment.budget);
    // A key that the last arm lacks is said before the first arm's calls are paid for.
    for arm in arms {
        if let Backend::Chat(chat) = &arm.backend {
            calls::endpoint(chat, budget.timeout_seconds, controls)?;
        }
    }
    let mut worker = Worker::new(plan, db, controls)?;
    loop {
        for (index, arm) in (0..).zip(arms) {
            let standing = worker.db.standing(&worker.run, Some(index))?;
            match &arm.backend {
                _ if worker.stopping() || standing.done >= standing.total => {}
                Backend::Chat(chat) => {
                    worker.call(index, chat, &calls::endpoint(chat, budget.timeout_seconds, controls)?)?;
                }
                backend => worker.classify(index, backend)?,
            }
        }
        worker.count()?;
        // One that has given up on a job must leave, or two such would wait for each other's claims for ever.
        if worker.standing.done >= worker.standing.total || worker.stopping() || worker.given_up > 0 {
            break;
        }
        // Other workers hold the rest. If one of them dies, its jobs can be claimed.
        std::thread::sleep(TICK);
    }
    (controls.progress)(worker.standing);
    let findings = worker.findings()?;
    Ok((Finished { run: worker.run.id, standing: worker.standing, new: worker.new }, findings))
}

struct Worker<'a> {
    plan: &'a Plan,
    db: &'a mut Db,
    controls: &'a Controls<'a>,
    run: Run,
    /// As last counted in the database, plus what this worker has stored since.
    standing: Standing,
    next_count: Instant,
    next_progress: Instant,
    pace: Pace,
    new: u64,
    /// Why no more calls are made.
    halted: Option<Finding>,
    answered: bool,
    given_up: u64,
    given_up_in_a_row: u32,
    last_fault: String,
    refusal: Option<String>,
    /// What was left out of calls because a server refused it.
    left_out: Vec<Finding>,
    cut_off: u64,
    /// An estimate, for the replies that came without their usage.
    unreported_tokens: u64,
}

impl<'a> Worker<'a> {
    fn new(plan: &'a Plan, db: &'a mut Db, controls: &'a Controls<'a>) -> Result<Self> {
        let (run, now) = (db.register(plan)?, Instant::now());
        if controls.retry_failed {
            db.forget_failed(&run)?;
        }
        Ok(Self {
            standing: db.standing(&run, None)?,
            plan,
            db,
            controls,
            run,
            next_count: now,
            next_progress: now,
            pace: Pace::new(&plan.experiment.budget, now),
            new: 0,
            halted: None,
            answered: false,
            given_up: 0,
            given_up_in_a_row: 0,
            last_fault: String::new(),
            refusal: None,
            left_out: Vec::new(),
            cut_off: 0,
            unreported_tokens: 0,
        })
    }

    fn stopping(&self) -> bool {
        self.halted.is_some() || self.controls.stop.load(Ordering::Relaxed)
    }

    fn remedy(&self, remedy: Remedy) -> &'static str {
        remedy.words(self.controls.audience)
    }

    fn halt(&mut self, why: Finding) {
        self.halted.get_or_insert(why);
    }

    fn tokens_left(&self) -> Option<u64> {
        Some(self.plan.experiment.budget.total_tokens?.saturating_sub(self.standing.tokens + self.unreported_tokens))
    }

    fn check_tokens(&mut self) {
        if let (Some(0), Some(total)) = (self.tokens_left(), self.plan.experiment.budget.total_tokens) {
            self.halt(
                Finding::error(Code::Usage, format!("the budget of {total} tokens is used up"))
                    .fix(self.remedy(Remedy::Budget)),
            );
        }
    }

    /// Learns what other workers have stored. However large the run, that takes a twentieth of the time at most.
    fn count(&mut self) -> Result<()> {
        let started = Instant::now();
        self.standing = self.db.standing(&self.run, None)?;
        self.next_count = Instant::now() + TICK.max(started.elapsed() * 20);
        self.tell();
        Ok(())
    }

    fn tell(&mut self) {
        if Instant::now() >= self.next_progress {
            (self.controls.progress)(self.standing);
            self.next_progress = Instant::now() + TICK;
        }
    }

    fn store(&mut self, results: &[(Job, Answer)]) -> Result<()> {
        if !results.is_empty() {
            self.db.put(&self.run, results)?;
        }
        for (_, answer) in results {
            self.new += 1;
            self.standing.done = self.standing.total.min(self.standing.done + 1);
            self.standing.unparseable += u64::from(answer.said == Said::Unparseable);
            self.standing.failed += u64::from(answer.said == Said::Failed);
            self.standing.tokens +=
                [answer.prompt_tokens, answer.completion_tokens].into_iter().flatten().map(u64::from).sum::<u64>();
        }
        if Instant::now() >= self.next_count {
            self.count()?;
        }
        self.tell();
        Ok(())
    }

    /// Runs a back end that needs no server, on each set and repeat that lacks results.
    fn classify(&mut self, arm: u32, backend: &Backend) -> Result<()> {
        let plan @ Plan { sets, experiment, .. } = self.plan;
        let mut open = Vec::new();
        for (set, planned) in (0..).zip(sets) {
            let stored = self.db.results(&self.run, arm, set)?;
            let lacks =
                |repeat: &u32| stored.iter().filter(|it| it.0.repeat == *repeat).count() < planned.set.items.len();
            open.extend((0..experiment.repeats).filter(lacks).map(|repeat| (set, repeat)));
        }
        for some in open.chunks(2 * rayon::current_num_threads()) {
            if self.stopping() {
                break;
            }
            let answer = |&(set, repeat): &(u32, u32)| -> Result<Vec<_>> {
                let items = plan.items(set as usize).collect::<Result<Vec<_>>>()?;
                let answers = classical::answers(backend, &items, experiment.seed, repeat).map_err(|mut it| {
                    it.review.get_or_insert_with(|| sets[set as usize].set.review.clone());
                    it
                })?;
                Ok((0..).map(|item| Job { arm, set, repeat, item }).zip(answers).collect())
            };
            for results in some.par_iter().map(answer).collect::<Vec<_>>() {
                self.store(&results?)?;
            }
        }
        Ok(())
    }

    fn findings(&mut self) -> Result<Vec<Finding>> {
        let Standing { total, done, unparseable, failed, .. } = self.standing;
        let mut findings = Vec::new();
        if done < total {
            let left = format!("{} of {total} results are still open; those stored are kept", total - done);
            findings.extend(self.halted.take());
            if self.given_up > 0 {
                let message =
                    format!("{} calls ran out of retries; the last fault: {}", self.given_up, self.last_fault);
                findings.push(Finding::error(Code::Unreachable, message).fix(self.remedy(Remedy::Retries)));
            }
            if findings.is_empty() {
                findings.push(Finding::warning(Code::Usage, "the run was stopped").fix(self.remedy(Remedy::Stopped)));
            }
            findings[0].notes.push(left);
        }
        if unparseable > 0 {
            let mut finding =
                Finding::warning(Code::BadInput, format!("{unparseable} of {done} replies are unparseable"))
                    .fix(self.remedy(Remedy::Unparseable));
            finding
                .notes
                .extend((self.cut_off > 0).then(|| format!("the limit on tokens cut off {} new ones", self.cut_off)));
            findings.push(finding);
        }
        if failed > 0 {
            findings.extend(self.failures()?);
        }
        if self.unreported_tokens > 0 && self.tokens_left().is_some() {
            let message = "the server does not report tokens, so the budget counts estimates, and anew at each start";
            findings.push(Finding::warning(Code::BadInput, message));
        }
        findings.append(&mut self.left_out);
        Ok(findings)
    }

    /// A server's refusals and a classifier's failures have different causes, and are told apart.
    fn failures(&mut self) -> Result<Vec<Finding>> {
        let (mut findings, mut refused, mut wholly) = (Vec::new(), 0, false);
        let severity = |wholly: bool| if wholly { Finding::error } else { Finding::warning };
        for (index, arm) in (0..).zip(&self.plan.experiment.arms) {
            let Standing { done, failed, .. } = self.db.standing(&self.run, Some(index))?;
            if matches!(arm.backend, Backend::Chat(_)) {
                (refused, wholly) = (refused + failed, wholly || (failed > 0 && failed == done));
            } else if failed > 0 {
                let message = format!("{} could not classify {failed} of {done} records", arm.backend.name());
                let finding = severity(self.standing.failed == self.standing.done)(Code::BadInput, message);
                findings.push(finding.fix("give it sets with at least 2 includes and 2 excludes to learn from"));
            }
        }
        if refused > 0 {
            let message = format!("the server refused {refused} of {} calls", self.standing.done);
            let mut finding = severity(wholly)(Code::BadInput, message).fix(self.remedy(Remedy::Refusal));
            finding.notes.extend(self.refusal.take());
            findings.push(finding);
        }
        Ok(findings)
    }

    /// Whether an arm has at least so many results, and each is a refusal.
    fn is_all_refused(&mut self, arm: u32, at_least: u64) -> Result<bool> {
        let standing = self.db.standing(&self.run, Some(arm))?;
        Ok(standing.failed >= at_least && standing.failed == standing.done)
    }
}
