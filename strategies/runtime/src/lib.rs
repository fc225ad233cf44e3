//! The collector and run-time support of compiled Gen programs.
#![no_std]

pub mod descriptor;
pub mod layout;
pub mod metadata;
