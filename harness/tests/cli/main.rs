//! The `monobox` command, as a user meets it.

mod applications;
mod bench;
mod census;
mod commands;
mod costs;
mod differential;
mod explore;
mod files;
mod guided;
mod images;
mod interrupts;
mod joins;
mod library;
mod limits;
mod pitfalls;
mod profile;
mod report;
mod reproduce;
mod resume;
mod separate;
mod slurm;
mod strategies_page;
mod support;
mod thresholds;
mod tools;
mod tutorial;
