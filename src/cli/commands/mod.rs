//! Each command declares its arguments, calls one operation and words its result.

pub mod audit;
pub mod benchmark;
pub mod build;
pub mod diff;
#[cfg(feature = "experiment")]
pub mod experiment;
pub mod export;
pub mod grade;
mod grade_instances;
pub mod leaks;
pub mod manual;
pub mod papers;
pub mod plan;
pub mod pool;
pub mod records;
pub mod report;
pub mod results;
pub mod search;
pub mod selftest;
pub mod tools;
pub mod update;
pub mod upkeep;

/// `None` for what is blank.
fn given(text: &Option<String>) -> Option<String> {
    text.as_deref().map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned)
}
