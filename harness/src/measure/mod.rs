//! Measuring one program.
//!
//! The [`sampler`] holds the method and starts no process: it works through the [`entrant`] traits. The [`lab`]
//! makes real entrants, of our strategies (whose processes run [`worker`]) and of peers.

mod checksum;
pub mod contestant;
pub mod effort;
pub mod entrant;
pub mod guard;
pub mod lab;
mod lane;
mod listings;
mod ours;
mod peer;
pub mod process;
mod rebuild;
pub mod sampler;
pub mod self_test;
#[cfg(test)]
mod tests;
pub mod toolchain;
mod warm_up;
mod warning;
pub mod worker;
