//! `monobox list`.

use std::process::ExitCode;

use clap::ValueEnum;
use itertools::Itertools;
use monobox_pipeline::{Choice, OPTIONS, STRATEGIES};
use tabled::builder::Builder;

use crate::session::{plan, sweeps};
use crate::{Outcome, peers, terminal};

const EXAMPLES: &str = "\
Examples:
  monobox list
  monobox list options";

/// List the workloads, the strategies with their options and features, the sweeps and the peers
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// [default: all]
    topics: Vec<Topic>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Topic {
    Workloads,
    Strategies,
    Options,
    Features,
    Sweeps,
    Peers,
}

pub fn run(Args { topics }: Args) -> Outcome {
    let topics = if topics.is_empty() { Topic::value_variants() } else { &topics };
    terminal::print(format_args!("{}\n", topics.iter().map(|topic| topic.table()).format("\n\n")))?;
    Ok(ExitCode::SUCCESS)
}

impl Topic {
    fn table(self) -> String {
        let mut rows = Builder::new();
        match self {
            Topic::Workloads => {
                rows.push_record(["workload", "group", "what it shows"]);
                for workload in monobox_suite::workloads() {
                    rows.push_record([workload.name, workload.group, workload.description]);
                }
            }
            Topic::Strategies => {
                rows.push_record(["strategy", "after", "options", "what it does"]);
                for strategy in STRATEGIES {
                    rows.push_record([strategy.name, strategy.after, strategy.options, strategy.summary]);
                }
            }
            Topic::Options => {
                rows.push_record(["option", "values", "default", "what it does"]);
                for Choice { name, values, default, summary } in OPTIONS {
                    rows.push_record([name, &values.to_string(), &default.to_string(), summary] as [&str; 4]);
                }
            }
            Topic::Features => {
                rows.push_record(["feature"].into_iter().chain(STRATEGIES.iter().map(|strategy| strategy.name)));
                for feature in plan::features() {
                    let accepts = |name| feature.accepted_by.iter().any(|accepter| accepter == name);
                    let marks =
                        STRATEGIES.iter().map(|strategy| if accepts(strategy.name) { "yes" } else { "refused" });
                    rows.push_record([feature.name.as_str()].into_iter().chain(marks));
                }
            }
            Topic::Sweeps => {
                rows.push_record(["sweep", "what it varies"]);
                sweeps::kinds().iter().for_each(|kind| rows.push_record([kind.name, kind.description]));
            }
            Topic::Peers => {
                rows.push_record(["peer", "on this machine"]);
                for peer in peers::all() {
                    rows.push_record([
                        peer.name(),
                        &peer.describe().map_or_else(|remedy| remedy, |found| found.version),
                    ]);
                }
            }
        }
        terminal::table(rows)
    }
}
