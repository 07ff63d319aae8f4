//! The only module that opens a connection, so `--offline` and time limits hold everywhere.

mod chat;
mod git;
mod http;
mod links;
mod listen;
pub mod mcp;
mod patience;
#[cfg(feature = "postgres")]
mod postgres;
mod web;

pub use chat::{ChatFault, Completion, Endpoint, Parameter, Unusable};
pub use git::{GitFault, History, References, is_github};
pub use http::{Fault, Http, back_off, is_loopback};
pub use links::Links;
pub use listen::{Listener, Reply, Request};
#[cfg(feature = "postgres")]
pub use postgres::{Postgres, PostgresFault};
pub use web::{Get, Miss, Web};

/// Leave to use the network.
#[derive(Clone, Copy, Debug)]
pub struct Net {
    offline: bool,
}

impl Net {
    pub fn new(offline: bool) -> Self {
        Self { offline }
    }

    /// `Err` holds the reason, worded to follow the name of a place that was tried.
    pub fn permit(self) -> Result<(), String> {
        if self.offline { Err("not tried, since goldtrace is offline".to_owned()) } else { Ok(()) }
    }
}
