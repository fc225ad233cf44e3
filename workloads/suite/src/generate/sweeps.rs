//! The families of programs that `monobox sweep` measures, each with the values that it takes.

use std::ops::RangeInclusive;

use super::library;
use crate::Workload;

/// A family of programs that differ in one number.
#[derive(Debug)]
pub struct Sweep {
    pub name: &'static str,
    pub description: &'static str,
    /// What the number counts, in the singular.
    pub unit: &'static str,
    pub range: RangeInclusive<u64>,
    /// The default values.
    pub values: &'static [u64],
    /// Fewer and cheaper values, for a run of the whole suite.
    pub short_values: &'static [u64],
    /// Every value is a multiple of this.
    step: u64,
    generate: fn(usize) -> Workload,
}

/// A value for which a sweep has no program.
#[derive(Debug, thiserror::Error)]
#[error("the sweep `{}` takes {}, not {value}", sweep.name, sweep.accepted_values())]
pub struct OutOfRange {
    sweep: &'static Sweep,
    value: u64,
}

/// Every sweep over generated source.
pub static SWEEPS: [Sweep; 4] = [
    Sweep {
        name: "types",
        description: "one generic library at ever more types, with the same work in all",
        unit: "type",
        range: 1..=1000,
        values: &[1, 4, 12, 32, 100, 300, 1000],
        short_values: &[1, 12, 32, 100],
        step: 1,
        generate: library::types,
    },
    Sweep {
        name: "layouts",
        description: "32 types of one size, with ever more layouts among them",
        unit: "layout",
        range: 1..=library::MOST_LAYOUTS as u64,
        values: &[1, 2, 4, 8, 16, 32],
        short_values: &[1, 8, 32],
        step: 1,
        generate: library::layouts,
    },
    Sweep {
        name: "value-size",
        description: "ever larger structs as type arguments",
        unit: "byte",
        range: 8..=1024,
        values: &[8, 16, 32, 64, 128, 256, 512, 1024],
        short_values: &[8, 64, 256, 1024],
        step: 8,
        generate: library::value_size,
    },
    Sweep {
        name: "depth",
        description: "type arguments inside ever more generic wrappers",
        unit: "level",
        range: 1..=48,
        values: &[1, 2, 4, 8, 16, 32],
        short_values: &[1, 4, 8],
        step: 1,
        generate: library::depth,
    },
];

/// The sweep of this name.
pub fn sweep(name: &str) -> Option<&'static Sweep> {
    SWEEPS.iter().find(|sweep| sweep.name == name)
}

impl Sweep {
    /// The sweep's program at one value. Its name holds the value, and is fit for a file.
    pub fn workload(&'static self, value: u64) -> Result<Workload, OutOfRange> {
        if !self.range.contains(&value) || !value.is_multiple_of(self.step) {
            return Err(OutOfRange { sweep: self, value });
        }
        Ok((self.generate)(value as usize))
    }

    fn accepted_values(&self) -> String {
        let kind = if self.step == 1 { "values".to_owned() } else { format!("multiples of {}", self.step) };
        format!("{kind} from {} to {}", self.range.start(), self.range.end())
    }
}
