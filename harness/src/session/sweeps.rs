//! Plans sweeps: over a family of generated programs, over an option, or over `n`.

use anyhow::{Context, Result};
use itertools::Itertools;
use monobox_reports::{Results, Sweep, SweepPoint, Workload};
use monobox_suite::generate;

use super::plan;
use crate::exit;

/// Allocates under every strategy, and keeps some of it.
const USUAL_WORKLOAD: &str = "ordered_map";
/// The types of the library that the budget is swept on, and of a short sweep's.
const HOT_AND_COLD_TYPES: (usize, usize) = (100, 24);

/// A sweep over an option of the strategies.
struct OptionSweep {
    name: &'static str,
    description: &'static str,
    unit: &'static str,
    /// Follows the number, in the option's value.
    suffix: &'static str,
    values: &'static [u64],
    short_values: &'static [u64],
}

static NURSERY: OptionSweep = OptionSweep {
    name: "nursery",
    description: "the size of the collector's nursery",
    unit: "KiB",
    suffix: "KiB",
    values: &[64, 256, 1024, 4096, 16384, 65536],
    short_values: &[256, 4096, 16384],
};

static BUDGET: OptionSweep = OptionSweep {
    name: "budget",
    description: "the share of the bytes that mono adds over witness, which guided may spend",
    unit: "percentage point",
    suffix: "%",
    values: &[0, 1, 2, 5, 10, 25, 50, 100],
    short_values: &[0, 5, 25],
};

#[derive(Clone, Copy)]
enum Family {
    Generated(&'static generate::Sweep),
    Option(&'static OptionSweep),
    N,
}

/// One of the sweeps that there are.
#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    pub description: &'static str,
    family: Family,
}

pub enum Values {
    Default,
    /// Few and cheap, for a run of the whole suite.
    Short,
    Given(Vec<u64>),
}

pub fn kinds() -> Vec<Kind> {
    let kind = |name, description, family| Kind { name, description, family };
    let generated = generate::SWEEPS.iter().map(|it| kind(it.name, it.description, Family::Generated(it)));
    let options = [&NURSERY, &BUDGET].map(|it| kind(it.name, it.description, Family::Option(it)));
    generated.chain(options).chain([kind("n", "the argument of the bench function", Family::N)]).collect()
}

impl Kind {
    /// Those to compare unless others are asked for.
    pub fn default_strategies(&self) -> &'static [&'static str] {
        if self.name == BUDGET.name { &["mono", "witness", "guided"] } else { &plan::DEFAULT_STRATEGIES }
    }

    /// Whether its programs are generated, so that it takes no workload.
    pub fn is_generated(&self) -> bool {
        matches!(self.family, Family::Generated(_))
    }

    /// Reads a value as people write it: `4MiB` for the nursery, `25%` for the budget.
    pub fn parse_value(&self, text: &str) -> Result<u64> {
        let (text, units): (_, &[_]) = match self.name {
            name if name == NURSERY.name => (text.trim(), &[("KiB", 1), ("MiB", 1 << 10), ("GiB", 1 << 20)]),
            name if name == BUDGET.name => (text.trim(), &[("%", 1), ("", 1)]),
            _ => (text.trim(), &[("", 1)]),
        };
        let read =
            |&(suffix, factor): &(&str, u64)| text.strip_suffix(suffix)?.parse::<u64>().ok()?.checked_mul(factor);
        units.iter().find_map(read).filter(|&value| value <= i64::MAX as u64).ok_or_else(|| {
            let (name, example) = (self.name, units[0].0);
            exit::usage(format_args!("`{text}` is not a value of the sweep `{name}`, such as 64{example}"))
        })
    }

    /// Plans the sweep under `strategies`, on `workload` or else on one that suits it.
    pub fn plan(&self, strategies: &[&str], workload: Option<Workload>, values: Values) -> Result<Sweep> {
        let pick = |usual: &[u64], short: &[u64]| {
            let values = match &values {
                Values::Default => usual,
                Values::Short => short,
                Values::Given(values) => values,
            };
            values.iter().copied().sorted().dedup().collect_vec()
        };
        let point = |value: u64, workload: &Workload| SweepPoint {
            value: value as f64,
            n: workload.n,
            sources: workload.sources.clone(),
            cells: strategies.iter().map(|name| plan::missing(name)).collect(),
            ..SweepPoint::default()
        };
        let (name, description) = (self.name.to_owned(), self.description.to_owned());
        if let Family::Generated(family) = self.family {
            let generated = |value| plan::embedded_workload(&family.workload(value).map_err(exit::usage)?, None);
            let points = pick(family.values, family.short_values).into_iter();
            let points = points.map(|value| generated(value).map(|workload| point(value, &workload))).try_collect()?;
            return Ok(Sweep { name, description, unit: family.unit.to_owned(), points });
        }
        let workload = workload.map_or_else(|| self.default_workload(&values), Ok)?;
        let (unit, points) = match self.family {
            Family::Option(family) => {
                let with_option = |value| {
                    let option = format!("{}={value}{}", family.name, family.suffix);
                    require_taker(strategies, &option)?;
                    anyhow::Ok(SweepPoint { option: Some(option), ..point(value, &workload) })
                };
                (family.unit, pick(family.values, family.short_values).into_iter().map(with_option).try_collect()?)
            }
            _ => {
                let sixteenths = |parts: u64| ((workload.n.max(1) as u64).saturating_mul(parts) / 16).max(1);
                let values = pick(&[1, 2, 4, 8, 16, 32].map(sixteenths), &[1, 4, 16].map(sixteenths));
                ("step of n", values.into_iter().map(|n| SweepPoint { n: n as i64, ..point(n, &workload) }).collect())
            }
        };
        Ok(Sweep { name, description: format!("{description}, in {}", workload.name), unit: unit.to_owned(), points })
    }

    fn default_workload(&self, values: &Values) -> Result<Workload> {
        let (usual, short) = HOT_AND_COLD_TYPES;
        let workload = match self.name == BUDGET.name {
            true => generate::hot_and_cold(if matches!(values, Values::Short) { short } else { usual }),
            false => monobox_suite::workload(USUAL_WORKLOAD).context("the suite lacks the sweeps' workload")?,
        };
        plan::embedded_workload(&workload, None)
    }
}

/// A sweep over an option that no strategy takes would draw flat lines.
fn require_taker(strategies: &[&str], option: &str) -> Result<()> {
    if strategies.iter().flat_map(|name| plan::contestant(name)).any(|it| it.with_option(option).is_some()) {
        return Ok(());
    }
    let names = strategies.join(", ");
    Err(exit::usage(format_args!(
        "none of {names} takes `{option}`; `monobox list` shows the options and their values"
    )))
}

/// Adds a short version of every sweep, each under the strategies that it tells most about.
pub fn add_short_versions(plan: &mut Results) -> Result<()> {
    let all = monobox_pipeline::STRATEGIES.iter().map(|strategy| strategy.name).collect_vec();
    for kind in kinds() {
        let strategies: &[&str] = match kind.name {
            "types" => &all,
            "layouts" => &["mono", "erased", "shape"],
            "value-size" | "depth" => &["mono", "erased", "witness"],
            _ => kind.default_strategies(),
        };
        plan.sweeps.push(kind.plan(strategies, None, Values::Short)?);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_run_has_a_short_version_of_every_sweep() {
        let mut plan = Results::default();
        add_short_versions(&mut plan).unwrap();
        let names = plan.sweeps.iter().map(|sweep| &sweep.name).join(" ");
        assert_eq!(names, "types layouts value-size depth nursery budget n");
        assert!(plan.sweeps.iter().all(|sweep| sweep.points.len() >= 3));
        assert_eq!(plan.sweeps[0].points.last().unwrap().value, 100.0);
        assert!(!plan.is_complete());
    }
}
