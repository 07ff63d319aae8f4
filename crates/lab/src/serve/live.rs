//! The runs that this server has started. Each has a thread of its own, and how it ends outlasts the server.

use super::{App, Host, lock};
use crate::db::Standing;
use crate::plan::Plan;
use crate::runner::{self, Audience, Controls};
use goldtrace_model::{Code, Finding, Result, links::file_name};
use goldtrace_sources::store;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

/// By the run's id.
#[derive(Default)]
pub struct Live(Mutex<HashMap<String, Started>>);

type Started = (Arc<Worker>, JoinHandle<()>);

#[derive(Default)]
pub struct Worker {
    stop: AtomicBool,
    abandon: AtomicBool,
    pub standing: Mutex<Standing>,
    /// The fault that its calls are meeting just now.
    pub trouble: Mutex<Option<String>>,
}

/// How a run last ended.
#[derive(Default, Serialize, Deserialize)]
pub struct Ending {
    /// The name of the experiment's file.
    pub file: Option<String>,
    pub findings: Vec<Finding>,
    /// The run that took its place, when its model or path was mended before any reply came.
    #[serde(default)]
    pub successor: Option<String>,
    /// The results that it had then.
    done: u64,
}

impl Ending {
    fn path(host: &dyn Host, id: &str) -> Result<PathBuf> {
        Ok(host.endings()?.join(format!("{}.json", file_name(id))))
    }

    /// Its findings no longer hold once a command has taken the run further.
    pub fn of(host: &dyn Host, id: &str, standing: Standing) -> Result<Self> {
        let stored = store::read_if_present(&Self::path(host, id)?)?;
        let ending: Self = stored.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        Ok(if ending.done == standing.done { ending } else { Self { findings: Vec::new(), ..ending } })
    }

    pub fn replace(host: &dyn Host, id: &str, successor: &str) -> Result<()> {
        Self { successor: Some(successor.to_owned()), ..Self::default() }.store(host, id)
    }

    fn store(&self, host: &dyn Host, id: &str) -> Result<()> {
        let json = serde_json::to_vec(self).map_err(|error| Finding::error(Code::Io, error.to_string()))?;
        store::write_atomic(&Self::path(host, id)?, &json).map(drop)
    }
}

impl Live {
    /// A worker that has been stopped may still be storing the replies that were under way, but it makes no call.
    pub fn running(&self, id: &str) -> Option<Arc<Worker>> {
        let all = lock(&self.0);
        let (worker, thread) = all.get(id)?;
        (!thread.is_finished() && !worker.stop.load(Ordering::Relaxed)).then(|| worker.clone())
    }

    pub fn stop(&self, id: &str) {
        self.running(id).inspect(|worker| worker.stop.store(true, Ordering::Relaxed));
    }

    pub fn state(&self, id: &str, standing: Standing, ending: &Ending) -> &'static str {
        let Standing { total, done, failed, .. } = standing;
        match self.running(id) {
            Some(worker) if lock(&worker.trouble).is_some() => "Retrying",
            Some(_) => "Running",
            None if ending.successor.is_some() => "Replaced",
            None if done > 0 && failed == done => "Failed",
            None if done < total && ending.findings.iter().any(Finding::is_error) => "Stopped by an error",
            None if done < total => "Stopped",
            None if failed > 0 => "Finished, with failures",
            None => "Finished",
        }
    }

    /// Ends a stopped worker at once, so that its claims are free.
    pub fn dismiss(&self, id: &str) {
        let removed = lock(&self.0).remove(id);
        if let Some((worker, thread)) = removed {
            worker.abandon.store(true, Ordering::Relaxed);
            _ = thread.join();
        }
    }
}

/// Starts the plan's run, unless this server is running it. `file` is the name of its experiment file.
pub fn start(app: &App, file: &str, plan: Plan, retry_failed: bool) -> Result<()> {
    let (id, file) = (plan.id.clone(), Some(file.to_owned()));
    if app.live.running(&id).is_some() {
        return Ok(());
    }
    app.live.dismiss(&id);
    let (host, mut db) = (app.host.clone(), app.host.db()?);
    let run = db.register(&plan)?;
    let worker = Arc::new(Worker { standing: Mutex::new(db.standing(&run, None)?), ..Worker::default() });
    Ending { file: file.clone(), ..Ending::default() }.store(&*host, &id)?;
    let own = worker.clone();
    let work = move || {
        let controls = Controls {
            net: host.net(),
            keys: host.keys(),
            progress: &|now| *lock(&own.standing) = now,
            trouble: &|why| *lock(&own.trouble) = why.map(str::to_owned),
            stop: &own.stop,
            abandon: &own.abandon,
            retry_failed,
            audience: Audience::Form,
        };
        let findings = match catch_unwind(AssertUnwindSafe(|| runner::run(&plan, &mut db, &controls))) {
            Ok(Ok((_, findings))) => findings,
            Ok(Err(finding)) => vec![super::draft::in_form_words(finding)],
            Err(_) => vec![Finding::error(Code::Io, "the run broke off").fix("see what the server printed")],
        };
        let done = db.standing(&run, None).map_or(0, |standing| standing.done);
        // With no room for this, the run's page still has its figures.
        _ = Ending { file, findings: [plan.warnings, findings].concat(), successor: None, done }.store(&*host, &run.id);
    };
    let spawned = std::thread::Builder::new().stack_size(8 << 20).spawn(work);
    let thread = spawned.map_err(|error| Finding::error(Code::Io, format!("cannot start the run: {error}")))?;
    lock(&app.live.0).insert(id, (worker, thread));
    Ok(())
}
