//! Where runs are stored: SQLite, or PostgreSQL.

mod claims;
mod postgres;
mod sql;
mod sqlite;
#[cfg(test)]
mod tests;

use super::{Answer, Arm, Item, Said, plan::Plan};
use goldtrace_model::{Code, Digest, Finding, Result};
use goldtrace_sources::net::Net;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use sql::{Param, Row, Sql, bytes, damaged, int};
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, RandomState};

const VERSION: i64 = 1;
const ITEMS_AT_ONCE: usize = 256;

/// One result to get. The numbers are indexes into the run's arms, its sets and that set's items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Job {
    pub arm: u32,
    pub set: u32,
    pub repeat: u32,
    pub item: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SetInfo {
    pub review: String,
    pub digest: Digest,
    pub records: u32,
    pub shots: u32,
    /// By arm: the hash of its prompts, if it has any.
    #[serde(default)]
    pub prompts: Vec<Option<Digest>>,
    /// What the templates were told of the review, such as its criteria, by name.
    #[serde(default)]
    pub told: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub id: String,
    pub name: String,
    pub seed: u64,
    pub repeats: u32,
    pub fn_weight: f64,
    pub arms: Vec<Arm>,
    pub sets: Vec<SetInfo>,
    /// When it was first started. Early versions did not record that.
    #[serde(default)]
    pub started: Option<jiff::Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Standing {
    pub total: u64,
    pub done: u64,
    pub unparseable: u64,
    pub failed: u64,
    pub tokens: u64,
}

impl Run {
    pub fn date(&self) -> String {
        self.started.map_or_else(|| "not recorded".to_owned(), |it| it.strftime("%Y-%m-%d %H:%M UTC").to_string())
    }

    /// The models or other back ends of its arms.
    pub fn models(&self) -> String {
        let names: IndexSet<&str> = self.arms.iter().map(|arm| arm.backend.name()).collect();
        Vec::from_iter(names).join(", ")
    }

    fn jobs_per_arm(&self) -> u64 {
        self.sets.iter().map(|set| u64::from(set.records)).sum::<u64>() * u64::from(self.repeats)
    }

    fn has(&self, job: Job) -> bool {
        let has_item = self.sets.get(job.set as usize).is_some_and(|set| job.item < set.records);
        has_item && (job.arm as usize) < self.arms.len() && job.repeat < self.repeats
    }
}

/// What `tally` reads of the results that a statement added or removed.
const CHANGED: &str = "RETURNING arm, said, coalesce(prompt_tokens, 0) + coalesce(completion_tokens, 0)";

fn tally(sql: &mut dyn Sql, run: i64, changed: &[Row], sign: i64) -> Result<()> {
    let mut arms = BTreeMap::<i64, [i64; 4]>::new();
    for row in changed {
        let ([done, unparseable, failed, tokens], said) = (arms.entry(row.int(0)?).or_default(), row.text(1)?);
        *done += 1;
        *unparseable += i64::from(said == Said::Unparseable.name());
        *failed += i64::from(said == Said::Failed.name());
        *tokens += row.int::<i64>(2)?;
    }
    let add = "UPDATE goldtrace_tallies SET done = done + $1, unparseable = unparseable + $2, failed = failed + $3,
        tokens = tokens + $4 WHERE run = $5 AND arm = $6";
    for (arm, sums) in arms {
        let [done, unparseable, failed, tokens] = sums.map(|sum| int(sum * sign));
        sql.query(add, &[done, unparseable, failed, tokens, int(run), int(arm)])?;
    }
    Ok(())
}

/// One connection. It is `Send`, and its methods block, so they must not be called on an async runtime's thread.
pub struct Db {
    sql: Box<dyn Sql>,
    /// What this connection's claims are signed with, from the first on.
    worker: Option<i64>,
    /// Each run's key in the tables, by its id.
    numbers: HashMap<String, i64>,
    /// Where the search for free jobs goes on, by run and arm.
    cursors: HashMap<(i64, u32), Job>,
}

impl Db {
    /// A `postgres://` or `postgresql://` address, or else the path of a SQLite file, which is made if need be.
    pub fn open(place: &str, net: Net) -> Result<Self> {
        let mut sql: Box<dyn Sql> = if place.starts_with("postgres://") || place.starts_with("postgresql://") {
            Box::new(postgres::open(place, net)?)
        } else if place.is_empty() || ["://", "password=", "dbname="].iter().any(|sign| place.contains(sign)) {
            // It is not repeated, since it may hold a password.
            return Err(Finding::error(Code::Usage, "the database is neither a file nor a PostgreSQL address")
                .fix("give the path of a SQLite file, or postgres://USER:PASSWORD@HOST:PORT/DATABASE"));
        } else {
            Box::new(sqlite::Sqlite::open(place.as_ref())?)
        };
        if !sql.has_schema()? {
            sql.write(|sql| if sql.has_schema()? { Ok(()) } else { sql.batch(include_str!("schema.sql")) })?;
        }
        match sql.query("SELECT version FROM goldtrace_schema", &[])?.first().map(|row| row.int(0)).transpose()? {
            Some(VERSION) => Ok(Self { sql, worker: None, numbers: HashMap::new(), cursors: HashMap::new() }),
            Some(newer) if newer > VERSION => Err(Finding::error(
                Code::BadInput,
                format!("the database has schema version {newer}, and this goldtrace reads up to {VERSION}"),
            )
            .fix("upgrade goldtrace, or name another database with --database")),
            _ => Err(damaged("it has no schema version")),
        }
    }

    fn number(&mut self, run: &Run) -> Result<i64> {
        if !self.numbers.contains_key(&run.id) {
            let found = self.sql.query("SELECT run FROM goldtrace_runs WHERE id = $1", &[Param::Text(&run.id)])?.pop();
            let found = found.ok_or_else(|| Finding::error(Code::Usage, format!("there is no run {:?}", run.id)))?;
            self.numbers.insert(run.id.clone(), found.int(0)?);
        }
        Ok(self.numbers[&run.id])
    }

    /// Stores the run and its records, unless they are there.
    pub fn register(&mut self, plan: &Plan) -> Result<Run> {
        let sets = plan.sets.iter().map(|planned| SetInfo {
            prompts: planned.prompts.clone(),
            told: plan.told(&planned.set),
            review: planned.set.review.clone(),
            digest: planned.set.digest,
            records: planned.set.items.len() as u32,
            shots: planned.shots.len() as u32,
        });
        let known = self.runs()?.into_iter().find(|run| run.id == plan.id);
        let run = Run {
            started: known.map_or_else(|| Some(jiff::Timestamp::now()), |run| run.started),
            id: plan.id.clone(),
            name: plan.experiment.name.clone(),
            seed: plan.experiment.seed,
            repeats: plan.experiment.repeats,
            fn_weight: plan.experiment.fn_weight,
            arms: plan.experiment.arms.clone(),
            sets: sets.collect(),
        };
        self.store(&run, (0..plan.sets.len()).map(|set| plan.items(set)))?;
        Ok(run)
    }

    fn store(&mut self, run: &Run, sets: impl Iterator<Item = impl Iterator<Item = Result<Item>>>) -> Result<()> {
        let about = serde_json::to_string(run).map_err(damaged)?;
        self.sql.write(|sql| {
            // What only the report uses, such as a weight, may have changed under the same id.
            let params = [Param::Text(&run.id), Param::Text(&about)];
            if !sql.query("UPDATE goldtrace_runs SET about = $2 WHERE id = $1 RETURNING run", &params)?.is_empty() {
                return Ok(());
            }
            let add = "INSERT INTO goldtrace_runs
                VALUES ((SELECT coalesce(max(run), 0) + 1 FROM goldtrace_runs), $1, $2) RETURNING run";
            let number: i64 = sql.query(add, &params)?.pop().ok_or_else(|| damaged("it takes no run"))?.int(0)?;
            let arms = (0..run.arms.len() as u32).map(|arm| [int(number), int(arm)]);
            sql.insert("goldtrace_tallies (run, arm)", arms, "")?;
            for (set, items) in (0u32..).zip(sets) {
                let mut items = (0u32..).zip(items).map(|(at, item)| Ok((at, item?))).peekable();
                while items.peek().is_some() {
                    let some: Vec<(u32, Item)> = items.by_ref().take(ITEMS_AT_ONCE).collect::<Result<_>>()?;
                    let rows = some.iter().map(|(at, item)| {
                        let [key, title, summary] = [&item.key, &item.title, &item.r#abstract].map(|text| bytes(text));
                        let (gold, weight) = (Param::Text(item.gold.name()), Param::Real(Some(item.weight)));
                        [int(number), int(set), int(*at), key, title, summary, gold, weight]
                    });
                    sql.insert("goldtrace_items", rows, "")?;
                }
            }
            Ok(())
        })
    }

    /// Up to `most` jobs of an arm that have no result, and that no living connection has claimed. A claim ends with
    /// its connection. For a whole set and repeat at once, as a classifier needs, just `put` the results.
    pub fn claim(&mut self, run: &Run, arm: u32, most: usize) -> Result<Vec<Job>> {
        let number = self.number(run)?;
        let worker = match self.worker {
            Some(worker) => worker,
            None => {
                let worker = (RandomState::new().hash_one(std::process::id()) >> 1) as i64;
                self.sql.write(|sql| sql.enlist(worker))?;
                *self.worker.insert(worker)
            }
        };
        let next = self.cursors.entry((number, arm)).or_insert(Job { arm, set: 0, repeat: 0, item: 0 });
        self.sql.write(|sql| claims::take(sql, (number, run), worker, next, most))
    }

    /// Stores results in one transaction. A job that has one keeps its first.
    pub fn put(&mut self, run: &Run, results: &[(Job, Answer)]) -> Result<()> {
        if let Some((job, _)) = results.iter().find(|(job, _)| !run.has(*job)) {
            return Err(Finding::error(Code::Usage, format!("the run {} has no {job:?}", run.id)));
        }
        let number = self.number(run)?;
        let rows = results.iter().map(|(job, answer)| {
            let [arm, set, repeat, item] = [job.arm, job.set, job.repeat, job.item].map(int);
            let counts = [answer.prompt_tokens, answer.completion_tokens, answer.latency_ms];
            let [prompt, completion, latency] = counts.map(|count| Param::Int(count.map(i64::from)));
            let (said, score) = (Param::Text(answer.said.name()), Param::Real(answer.score));
            let reply = Param::Bytes(answer.reply.as_deref().map(str::as_bytes));
            [int(number), arm, set, repeat, item, said, score, reply, prompt, completion, latency]
        });
        self.sql.write(|sql| {
            let added = sql.insert("goldtrace_results", rows, &format!("ON CONFLICT DO NOTHING {CHANGED}"))?;
            tally(sql, number, &added, 1)
        })
    }

    /// Forgets the failed calls, so that they are made again.
    pub fn forget_failed(&mut self, run: &Run) -> Result<u64> {
        let number = self.number(run)?;
        self.sql.write(|sql| {
            claims::tidy(sql, number, self.worker)?;
            let forget = format!("DELETE FROM goldtrace_results WHERE run = $1 AND said = $2 {CHANGED}");
            let removed = sql.query(&forget, &[int(number), Param::Text(Said::Failed.name())])?;
            tally(sql, number, &removed, -1)?;
            Ok(removed.len() as u64)
        })
    }

    /// Of one arm, or of all.
    pub fn standing(&mut self, run: &Run, arm: Option<u32>) -> Result<Standing> {
        let params = [int(self.number(run)?), int(arm.unwrap_or(0)), int(arm.unwrap_or(u32::MAX))];
        let sql = "SELECT done, unparseable, failed, tokens FROM goldtrace_tallies
            WHERE run = $1 AND arm >= $2 AND arm <= $3";
        let mut standing = Standing::default();
        for row in self.sql.query(sql, &params)? {
            standing.total += run.jobs_per_arm();
            standing.done += row.int::<u64>(0)?;
            standing.unparseable += row.int::<u64>(1)?;
            standing.failed += row.int::<u64>(2)?;
            standing.tokens += row.int::<u64>(3)?;
        }
        Ok(standing)
    }

    /// The newest first.
    pub fn runs(&mut self) -> Result<Vec<Run>> {
        let rows = self.sql.query("SELECT about FROM goldtrace_runs ORDER BY run DESC", &[])?;
        rows.iter().map(|row| serde_json::from_str(&row.text(0)?).map_err(damaged)).collect()
    }

    pub fn items(&mut self, run: &Run, set: u32) -> Result<Vec<Item>> {
        let params = [int(self.number(run)?), int(set)];
        let sql = "SELECT record, title, abstract, gold, weight FROM goldtrace_items
            WHERE run = $1 AND item_set = $2 ORDER BY item";
        let rows = self.sql.query(sql, &params)?;
        if rows.len() != run.sets.get(set as usize).map_or(0, |set| set.records as usize) {
            return Err(damaged(format!("the run {} has lost or gained records", run.id)));
        }
        let item = |row: Row| {
            let (gold, weight) = (row.text(3)?.parse().map_err(damaged)?, row.real(4)?);
            Ok(Item { key: row.text(0)?, title: row.text(1)?, r#abstract: row.text(2)?, gold, weight })
        };
        rows.into_iter().map(item).collect()
    }

    /// One arm's results on one set, in the order of their jobs.
    pub fn results(&mut self, run: &Run, arm: u32, set: u32) -> Result<Vec<(Job, Answer)>> {
        let params = [int(self.number(run)?), int(arm), int(set)];
        let sql = "SELECT repeat, item, said, score, reply, prompt_tokens, completion_tokens, latency_ms
            FROM goldtrace_results WHERE run = $1 AND arm = $2 AND item_set = $3 ORDER BY repeat, item";
        let result = |row: Row| {
            let job = Job { arm, set, repeat: row.int(0)?, item: row.int(1)? };
            let answer = Answer {
                said: row.text(2)?.parse().map_err(damaged)?,
                score: row.maybe(3, Row::real)?,
                reply: row.maybe(4, Row::text)?,
                prompt_tokens: row.maybe(5, Row::int)?,
                completion_tokens: row.maybe(6, Row::int)?,
                latency_ms: row.maybe(7, Row::int)?,
            };
            if run.has(job) { Ok((job, answer)) } else { Err(damaged("a result belongs to no record")) }
        };
        self.sql.query(sql, &params)?.into_iter().map(result).collect()
    }
}
