//! Plans and measures `bench --rebuild`.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use itertools::Itertools;
use monobox_pipeline::separate::Mode;
use monobox_pipeline::{Strategy, Units};
use monobox_reports::{Rebuild, Results};
use monobox_suite::generate;

use super::plan;
use crate::measure::contestant::Contestant;
use crate::measure::effort::Effort;
use crate::measure::lab::{Lab, Lineup};
use crate::measure::sampler::Sampled;

/// How many units the project can have.
pub const UNITS: RangeInclusive<i64> = 7..=1000;

/// All that compile unit by unit.
pub fn default_strategies() -> Vec<&'static str> {
    Strategy::named().filter(|strategy| strategy.units() != Units::Together).map(|strategy| strategy.name()).collect()
}

/// Plans each strategy, in each of the `modes` if it makes instances.
pub fn add(plan: &mut Results, modes: &[Mode], units: u32) -> Result<()> {
    for name in plan.strategies.iter().map(|strategy| &strategy.name) {
        let modes = match plan::contestant(name)? {
            Contestant::Ours(strategy) if strategy.units() == Units::Instances => {
                modes.iter().map(|mode| Some(mode.name().to_owned())).unique().collect()
            }
            _ => vec![None],
        };
        plan.rebuilds.extend(modes.into_iter().map(|mode| Rebuild { mode, units, cell: plan::missing(name) }));
    }
    Ok(())
}

/// The `rebuilds` have one number of units, and are measured in the same rounds.
pub(super) fn measure(lab: &Lab, rebuilds: &[&Rebuild], seed: (u64, &str), effort: Effort) -> Result<Vec<Sampled>> {
    let units = rebuilds[0].units;
    ensure!(UNITS.contains(&units.into()), "a project has {} to {} units", UNITS.start(), UNITS.end());
    let project = generate::project(units as usize);
    let workload = plan::embedded_workload(&project.workload, None)?;
    let subject = lab.subject(&workload.sources, workload.n)?;
    let entrants: Vec<_> = rebuilds.iter().map(|rebuild| subject.rebuilder(&project, rebuild)).try_collect()?;
    let names = rebuilds.iter().map(|rebuild| rebuild.cell.strategy.as_str());
    lab.measure(&[Lineup { subject: &subject, entrants: names.zip(entrants).collect(), checksum: None }], seed, effort)
}
