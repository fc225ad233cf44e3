//! Measuring one program.
//!
//! The [`sampler`] holds the method and starts no process: it works through the [`entrant`] traits. The [`lab`]
//! makes real entrants, of our strategies (whose processes run [`worker`]) and of peers.

mod build_time;
mod checksum;
mod clock;
mod collector;
pub mod contestant;
mod costs;
mod drift;
mod edits;
pub mod effort;
pub mod entrant;
mod fingerprint;
pub mod guard;
pub mod lab;
mod lane;
mod lead_in;
mod listings;
mod ours;
mod peer;
pub mod process;
pub mod profile;
mod rebuild;
pub mod same_code;
pub mod sampler;
pub mod scratch;
pub mod self_test;
pub mod survey;
#[cfg(test)]
mod tests;
pub mod toolchain;
mod warm_up;
mod warning;
pub mod worker;
