//! Numbers. Every transcendental function comes from `libm`, so results do not depend on the platform. No I/O.

mod cluster;
pub mod dist;
pub mod effect;
pub mod formula;
mod heterogeneity;
mod mantel;
pub mod pool;
#[cfg(test)]
mod properties;
pub mod revman;
mod solve;
pub mod spread;
pub mod subgroups;
pub mod summary;
pub mod survey;
pub mod weights;
