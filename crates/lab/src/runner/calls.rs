//! Makes one arm's calls. This thread claims, paces and stores; the endpoint's own thread does the talking.

use super::pace::{back_off, seconds};
use super::{TICK, Worker, dialect::Dialect, remedy::Remedy};
use crate::{Answer, Chat, Message, Said, db::Job, plan::estimate_tokens, reply};
use goldtrace_model::{Code, Finding, Result};
use goldtrace_sources::net::{ChatFault, Completion, Endpoint, Parameter, Unusable};
use std::collections::VecDeque;
use std::sync::{atomic::Ordering, mpsc};
use std::time::{Duration, Instant};

const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(600);
/// Tries of a server that has never answered: its address is probably wrong.
const FIRST_CONTACT_TRIES: u32 = 3;
/// After so many calls in a row have run out of retries, the server is taken to be down.
const MOST_GIVEN_UP_IN_A_ROW: u32 = 16;
/// An arm that has met so many refusals and no answer is taken to be set up wrongly.
const MOST_REFUSED_AT_FIRST: u64 = 8;
/// A worker claims about a second's work, so that a slow run is shared evenly and a fast one claims seldom.
const CLAIM_EVERY: Duration = Duration::from_secs(1);
const LARGEST_CLAIM: usize = 1024;

pub fn endpoint(chat: &Chat, timeout: f64, controls: &super::Controls<'_>) -> Result<Endpoint> {
    let key = chat.key_env.as_ref().map(|variable| controls.keys.to_send(variable, &chat.url));
    let opened = controls.net.chat(&chat.url, key.transpose()?.as_deref(), seconds(timeout));
    opened.map_err(|unusable| match unusable {
        Unusable::Offline(why) => {
            Finding::error(Code::Unreachable, format!("{}: {why}", chat.url)).fix("run it without --offline")
        }
        Unusable::Settings(why) => {
            Finding::error(Code::BadConfig, format!("cannot call {}: {why}", chat.model)).in_config("backend")
        }
    })
}

struct Call {
    job: Job,
    messages: Vec<Message>,
    /// How it was last sent.
    dialect: Dialect,
    /// The prompt's estimate and the longest reply.
    tokens: u64,
    tries: u32,
    due: Instant,
}

type Ended = (Call, std::result::Result<Completion, ChatFault>, Duration);

impl Worker<'_> {
    /// Returns when the arm has nothing left to claim or the run must stop, with every reply stored.
    pub(super) fn call(&mut self, arm: u32, chat: &Chat, endpoint: &Endpoint) -> Result<()> {
        let budget = &self.plan.experiment.budget;
        let slots = budget.concurrency.max(1);
        let (sender, ended) = mpsc::channel::<Ended>();
        // A call keeps its slot while it waits for a retry, so a server in trouble gets fewer calls.
        let (mut claimed, mut waiting) = (VecDeque::new(), Vec::<Call>::new());
        let (mut flying, mut reserved, mut dialect) = (0, 0, Dialect::default());
        let (mut batch, mut claimed_at, mut more) = (slots, None::<Instant>, true);
        loop {
            while !self.stopping() && flying + waiting.len() < slots && (more || !claimed.is_empty()) {
                if let Some(job) = claimed.pop_front() {
                    // The calls under way are still stored.
                    match self.prepare(job, chat) {
                        Ok(call) => waiting.push(call),
                        Err(finding) => self.halt(finding),
                    }
                    continue;
                }
                let quick = claimed_at.replace(Instant::now()).is_some_and(|at| at.elapsed() < CLAIM_EVERY);
                batch = if quick { (batch * 2).min(LARGEST_CLAIM) } else { batch / 2 }.max(slots);
                claimed.extend(self.db.claim(&self.run, arm, batch)?);
                more = !claimed.is_empty();
            }
            if flying == 0 && !waiting.is_empty() {
                self.check_tokens();
            }
            let mut wait = TICK;
            while !self.stopping() && self.tokens_left().is_none_or(|left| left > reserved) {
                let Some(first) = (0..waiting.len()).min_by_key(|&at| waiting[at].due) else { break };
                let (now, due) = (Instant::now(), waiting[first].due.max(self.pace.next()));
                if due > now {
                    wait = wait.min(due - now);
                    break;
                }
                let (call, sender) = (Call { dialect, ..waiting.swap_remove(first) }, sender.clone());
                self.pace.start(now, call.tokens);
                (flying, reserved) = (flying + 1, reserved + call.tokens);
                // Every server that takes a seed takes a positive 32-bit one.
                let seed = self.plan.experiment.seed.wrapping_add(call.job.repeat.into()) % (1 << 31);
                endpoint.post(dialect.body(chat, &call.messages, seed), move |reply, took| {
                    _ = sender.send((call, reply, took))
                });
            }
            if self.controls.abandon.load(Ordering::Relaxed) || (flying == 0 && (waiting.is_empty() || self.stopping()))
            {
                return Ok(());
            }
            // All that arrived during the last commit goes into the next. A slot is free only once its reply is
            // stored, so a kill loses at most `concurrency` replies.
            let mut results = Vec::new();
            for (call, reply, took) in ended.recv_timeout(wait).into_iter().chain(ended.try_iter()) {
                (flying, reserved) = (flying - 1, reserved - call.tokens);
                let answer = match reply {
                    Ok(completion) => self.answer(&call, &completion, endpoint),
                    Err(ChatFault::Refused(_, named))
                        if call.dialect != dialect || self.adapt(&mut dialect, chat, &named) =>
                    {
                        waiting.push(call);
                        continue;
                    }
                    Err(ChatFault::Refused(why, named))
                        if chat.temperature_stated && named.first() == Some(&Parameter::Temperature) =>
                    {
                        let finding =
                            Finding::error(Code::BadConfig, format!("{} refuses the temperature: {why}", chat.model));
                        self.halt(finding.fix("remove `temperature` from its back end"));
                        continue;
                    }
                    Err(ChatFault::Refused(why, _)) => {
                        self.refusal = Some(why.clone());
                        let (score, prompt_tokens, completion_tokens, latency_ms) = Default::default();
                        Answer {
                            said: Said::Failed,
                            score,
                            reply: Some(why),
                            prompt_tokens,
                            completion_tokens,
                            latency_ms,
                        }
                    }
                    Err(fault) => {
                        waiting.extend(self.retry(call, fault, chat));
                        continue;
                    }
                };
                (self.answered, self.given_up_in_a_row) = (true, 0);
                (self.controls.trouble)(None);
                results.push((call.job, Answer { latency_ms: took.as_millis().try_into().ok(), ..answer }));
            }
            self.store(&results)?;
            if results.iter().any(|it| it.1.said == Said::Failed) && self.is_all_refused(arm, MOST_REFUSED_AT_FIRST)? {
                let finding = Finding::error(Code::BadConfig, format!("{} has refused every call so far", chat.model));
                self.halt(finding.fix(self.remedy(Remedy::Refusal)));
            }
        }
    }

    /// Whether the call can be made again in a way that the server may take.
    fn adapt(&mut self, dialect: &mut Dialect, chat: &Chat, refused: &[Parameter]) -> bool {
        let Some(parameter) = dialect.adapt(chat, refused) else { return false };
        let message =
            format!("{} refuses {parameter}, so its calls go without, and its replies may vary more", chat.model);
        if parameter != Parameter::MaxTokens && self.left_out.iter().all(|said| said.message != message) {
            self.left_out.push(Finding::warning(Code::NotCompared, message).fix("set `repeats` to measure how much"));
        }
        true
    }

    fn prepare(&self, job: Job, chat: &Chat) -> Result<Call> {
        let messages = self.plan.prompt(job.arm as usize, job.set as usize, job.item as usize)?;
        let tokens = estimate_tokens(&messages) + u64::from(chat.max_tokens);
        Ok(Call { job, messages, dialect: Dialect::default(), tokens, tries: 0, due: Instant::now() })
    }

    fn answer(&mut self, call: &Call, completion: &Completion, endpoint: &Endpoint) -> Answer {
        let &Completion { ref text, cut_off, prompt_tokens, completion_tokens } = completion;
        let arm = &self.plan.experiment.arms[call.job.arm as usize];
        // The decision ends a chain of thought, so one that is cut off has only thoughts.
        let unfinished = cut_off && arm.features.get("chain_of_thought").is_some_and(|asked| asked == true);
        let (said, score) = if unfinished { (Said::Unparseable, None) } else { reply::read(arm, text) };
        self.cut_off += u64::from(cut_off && said == Said::Unparseable);
        match prompt_tokens.zip(completion_tokens) {
            Some((asked, got)) => self.pace.charge((u64::from(asked) + u64::from(got)).saturating_sub(call.tokens)),
            None => self.unreported_tokens += call.tokens,
        }
        Answer { said, score, reply: Some(endpoint.scrub(text)), prompt_tokens, completion_tokens, latency_ms: None }
    }

    /// Whether a later job has a result. A resumed run meets its troublesome prompts first and in a row, and they
    /// must not bar the way to the rest.
    fn is_left_over(&mut self, job: Job) -> Result<bool> {
        for set in job.set..self.run.sets.len() as u32 {
            if self.db.results(&self.run, job.arm, set)?.last().is_some_and(|last| last.0 > job) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The call, if it is to be tried again. Otherwise its job stays open.
    fn retry(&mut self, mut call: Call, fault: ChatFault, chat: &Chat) -> Option<Call> {
        call.tries += 1;
        let (now, url) = (Instant::now(), &chat.url);
        let spent = call.tries > self.plan.experiment.budget.retries;
        let down = |message| Finding::error(Code::Unreachable, message);
        match fault {
            ChatFault::OutOfCredit(why) => {
                self.halt(down(format!("{url} answers {why}")).fix(self.remedy(Remedy::Credit)))
            }
            ChatFault::Denied(why) | ChatFault::Refused(why, _) => self.halt(
                Finding::error(Code::BadConfig, format!("{url} answers {why}")).fix(self.remedy(Remedy::Settings)),
            ),
            ChatFault::Absent(why) if spent || (!self.answered && call.tries >= FIRST_CONTACT_TRIES) => {
                self.halt(down(format!("cannot reach {url}: {why}")).fix(self.remedy(Remedy::Address)))
            }
            ChatFault::Absent(why) => (self.controls.trouble)(Some(&format!("cannot reach {url}: {why}"))),
            ChatFault::Passing(why, Some(wait)) if wait > LONGEST_RETRY_AFTER => self.halt(
                down(format!("{url} answers {why}, and asks for a wait of {} seconds", wait.as_secs()))
                    .fix(self.remedy(Remedy::Wait)),
            ),
            ChatFault::Passing(why, wait) => {
                (self.controls.trouble)(Some(&format!("{url} answers {why}")));
                self.pace.hold(now + wait.unwrap_or_default());
                if spent {
                    (self.given_up, self.given_up_in_a_row) = (self.given_up + 1, self.given_up_in_a_row + 1);
                    self.last_fault = why;
                    if self.given_up_in_a_row >= MOST_GIVEN_UP_IN_A_ROW {
                        match self.is_left_over(call.job) {
                            Ok(true) => self.given_up_in_a_row = 0,
                            Ok(false) => {
                                self.halt(down(format!("{url} has failed {MOST_GIVEN_UP_IN_A_ROW} calls in a row")))
                            }
                            Err(finding) => self.halt(finding),
                        }
                    }
                }
            }
        }
        call.due = now + back_off(call.tries, call.job.item);
        (!spent).then_some(call)
    }
}
