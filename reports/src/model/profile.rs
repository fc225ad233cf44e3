//! Where a cell's time, counts and code go, by function.

use std::cmp::Reverse;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How many rows [`Profile::abridged`] keeps for their time, and how many for their size.
const HOTTEST: usize = 8;
const LARGEST: usize = 2;

/// The rows add up to all the samples, and to the cell's counts and machine code.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Profile {
    /// The hottest first, and the row `{other}` last.
    pub rows: Vec<ProfileRow>,
}

/// A function of the source with all its instances, closures and adapters, wherever they were inlined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ProfileRow {
    /// As in the listings. A name in braces is no function of the source: `{collector}`, a helper of the runtime such
    /// as `{runtime copy}`, or `{other}` for the rows that were left out.
    pub function: String,
    /// The function whose bodies hold most of its samples, if that is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inlined_into: Option<String>,
    /// How often a timer found the program in its own code, not in what it calls.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub samples: u64,
    /// This and the next three are of one call of the bench function.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub boxes: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub casts: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub lookups: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub indirect_calls: u64,
    /// Absent unless it is generic, and the program's instances can be listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instances: Option<u64>,
    /// Bytes of machine code.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub code_size: u64,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

impl Profile {
    /// Rows of one name become one.
    pub fn new(rows: impl IntoIterator<Item = ProfileRow>) -> Profile {
        let by_name = rows.into_iter().into_grouping_map_by(|row| row.function.clone());
        let rows = by_name.reduce(|sum, _, row| sum.plus(&row)).into_values();
        let rank = |row: &ProfileRow| (Reverse(row.samples), Reverse(row.code_size), row.function.clone());
        Profile { rows: rows.sorted_by_cached_key(rank).collect() }
    }

    pub fn row(&self, function: &str) -> Option<&ProfileRow> {
        self.rows.iter().find(|row| row.function == function)
    }

    /// The sum of the rows.
    pub fn total(&self) -> ProfileRow {
        ProfileRow::sum("{total}", &self.rows)
    }

    /// Each row with its share of the time, from 0 to 1. All are 0 if the timer never fired.
    pub fn time_shares(&self) -> impl Iterator<Item = (&ProfileRow, f64)> {
        let all = self.total().samples.max(1) as f64;
        self.rows.iter().map(move |row| (row, row.samples as f64 / all))
    }

    /// The hottest and the largest rows, and the sum of the others.
    pub fn abridged(&self) -> Profile {
        let hottest = self.rows.iter().filter(|row| row.samples > 0).take(HOTTEST);
        let largest = self.rows.iter().k_largest_by_key(LARGEST, |row| (row.code_size, &row.function));
        let kept = hottest.chain(largest).collect_vec();
        let (mut rows, others): (Vec<_>, Vec<_>) = self.rows.iter().cloned().partition(|row| kept.contains(&row));
        if !others.is_empty() {
            rows.push(ProfileRow::sum(ProfileRow::OTHER, &others));
        }
        Profile { rows }
    }
}

impl ProfileRow {
    pub const OTHER: &str = "{other}";

    /// It has no `instances`.
    pub fn sum<'a>(name: &str, rows: impl IntoIterator<Item = &'a ProfileRow>) -> ProfileRow {
        let sum = rows.into_iter().fold(ProfileRow::default(), ProfileRow::plus);
        ProfileRow { function: name.to_owned(), instances: None, ..sum }
    }

    fn plus(self, other: &ProfileRow) -> ProfileRow {
        ProfileRow {
            samples: self.samples.saturating_add(other.samples),
            boxes: self.boxes.saturating_add(other.boxes),
            casts: self.casts.saturating_add(other.casts),
            lookups: self.lookups.saturating_add(other.lookups),
            indirect_calls: self.indirect_calls.saturating_add(other.indirect_calls),
            instances: self.instances.or(other.instances),
            code_size: self.code_size.saturating_add(other.code_size),
            ..self
        }
    }
}
