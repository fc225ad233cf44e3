//! The `monobox` command, as a user meets it.

mod bench;
mod commands;
mod differential;
mod files;
mod interrupts;
mod report;
mod reproduce;
mod strategies_page;
mod support;
mod tutorial;
