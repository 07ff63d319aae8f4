//! Screening experiments: prompts and classifiers, run over gold and compared. Nothing here writes gold.

mod classical;
pub mod db;
mod grid;
mod json_list;
pub mod keys;
mod many;
pub mod plan;
mod prompt;
pub mod reply;
pub mod results;
pub mod runner;
pub mod serve;
pub mod spec;
pub mod spool;
mod types;
pub mod upload;

pub use types::{Answer, Arm, Backend, Budget, Chat, Experiment, Item, Message, Outline, Said, Set};
