//! How each run last ended, so that its page can say so after a restart.

use super::Host;
use crate::db::Standing;
use goldtrace_model::{Code, Finding, Result, links::file_name};
use goldtrace_sources::store;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Default, Serialize, Deserialize)]
pub struct Ending {
    /// The name of the experiment's file.
    pub file: Option<String>,
    pub findings: Vec<Finding>,
    /// The run that took its place, when the model or path of an arm with no reply was mended.
    #[serde(default)]
    pub successor: Option<String>,
    /// The results that it had then.
    pub done: u64,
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

    pub fn store(&self, host: &dyn Host, id: &str) -> Result<()> {
        let json = serde_json::to_vec(self).map_err(|error| Finding::error(Code::Io, error.to_string()))?;
        store::write_atomic(&Self::path(host, id)?, &json).map(drop)
    }
}
