//! The runs that this server has started. Each has a thread of its own.

use super::{App, Ending, lock};
use crate::db::Standing;
use crate::plan::Plan;
use crate::runner::{self, Audience, Controls};
use goldtrace_model::{Code, Finding, Result};
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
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

impl Live {
    /// A worker that has been stopped may still be storing the replies that were under way, but it makes no call.
    pub fn running(&self, id: &str) -> Option<Arc<Worker>> {
        let all = lock(&self.0);
        let (worker, thread) = all.get(id)?;
        (!thread.is_finished() && !worker.stop.load(Ordering::Relaxed)).then(|| worker.clone())
    }

    /// Whether a stopped worker still waits for replies.
    pub fn is_winding_up(&self, id: &str) -> bool {
        lock(&self.0)
            .get(id)
            .is_some_and(|(worker, thread)| !thread.is_finished() && worker.stop.load(Ordering::Relaxed))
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

    /// Ends a stopped worker at once, and drops the replies that it waits for.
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
    let (host, mut db) = (app.host.clone(), app.host.db()?);
    let run = db.register(&plan)?;
    let worker = Arc::new(Worker { standing: Mutex::new(db.standing(&run, None)?), ..Worker::default() });
    let (own, stopped) = (worker.clone(), lock(&app.live.0).remove(&id));
    let work = move || {
        // The replies that a stopped worker still waits for are paid for, so they are stored first.
        _ = stopped.map(|(_, thread)| thread.join());
        _ = Ending { file: file.clone(), ..Ending::default() }.store(&*host, &run.id);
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
