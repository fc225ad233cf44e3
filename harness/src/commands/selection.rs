//! The arguments that say which workloads a run measures.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use monobox_reports::Workload;

use crate::exit;
use crate::session::plan;
use crate::source::IncludeArgs;

#[derive(clap::Args)]
pub struct Selection {
    /// Files, folders of them, or names of the suite's workloads [default: the suite, but for the group holdout]
    #[arg(value_name = "FILE|FOLDER|NAME", value_hint = clap::ValueHint::AnyPath)]
    pub workloads: Vec<PathBuf>,
    /// The argument of every bench function, instead of its own
    #[arg(short, allow_negative_numbers = true)]
    pub n: Option<i64>,
    /// Only the workloads of these groups
    #[arg(long, value_name = "G", value_delimiter = ',')]
    pub group: Vec<String>,
    #[command(flatten)]
    pub include: IncludeArgs,
}

impl Selection {
    pub fn workloads(&self) -> Result<Vec<Workload>> {
        let workloads = match &self.workloads[..] {
            [] if self.group.is_empty() => embedded(&monobox_suite::default_workloads(), self.n)?,
            [] => suite(self.n)?,
            named => named.iter().map(|path| plan::named_workload(path, &self.include, self.n)).try_collect()?,
        };
        check_groups(&self.group, &workloads)?;
        Ok(in_groups(&self.group, workloads))
    }
}

pub fn suite(n: Option<i64>) -> Result<Vec<Workload>> {
    embedded(&monobox_suite::workloads(), n)
}

fn embedded(workloads: &[monobox_suite::Workload], n: Option<i64>) -> Result<Vec<Workload>> {
    workloads.iter().map(|workload| plan::embedded_workload(workload, n)).collect()
}

pub fn check_groups(wanted: &[String], workloads: &[Workload]) -> Result<()> {
    let groups = workloads.iter().map(|workload| &workload.group).unique().collect_vec();
    let Some(unknown) = wanted.iter().find(|group| !groups.contains(group)) else { return Ok(()) };
    let groups = groups.iter().join(", ");
    Err(exit::usage(format_args!("no workload is in the group `{unknown}`; the groups are {groups}")))
}

pub fn in_groups(wanted: &[String], mut workloads: Vec<Workload>) -> Vec<Workload> {
    workloads.retain(|workload| wanted.is_empty() || wanted.contains(&workload.group));
    workloads
}
