//! A cell: everything measured of one program under one strategy.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Metric, Profile};

/// One program under one strategy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cell {
    pub strategy: String,
    pub status: Status,
    /// Why it was refused or failed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// The strategy that gives the same code, and whose cell this is a copy of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_code_as: Option<String>,
    /// One value for each round. The cells of a program are paired by position.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub samples: BTreeMap<Metric, Vec<f64>>,
    /// Sizes and counts, which are the same in every run.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub exact: BTreeMap<Metric, u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub generics: Vec<GenericUse>,
    /// From calls that are not timed. Only the cells of a workload have one, and a peer's never do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
    /// Each names a likely cause and a remedy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// No figure is reported from a cell that is not `ok`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    Refused,
    Failed,
    Missing,
}

/// What a strategy made of one generic function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GenericUse {
    pub name: String,
    /// Absent where the strategy never enumerates instances.
    pub instances: Option<u64>,
    pub bodies: u64,
    pub bytes: u64,
}

impl Cell {
    /// An `ok` cell with nothing in it yet.
    pub fn new(strategy: impl Into<String>) -> Self {
        Self::with_status(strategy, Status::Ok, "")
    }

    pub fn refused(strategy: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::with_status(strategy, Status::Refused, reason)
    }

    pub fn failed(strategy: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::with_status(strategy, Status::Failed, reason)
    }

    fn with_status(strategy: impl Into<String>, status: Status, reason: impl Into<String>) -> Self {
        Self {
            strategy: strategy.into(),
            status,
            reason: reason.into(),
            same_code_as: None,
            samples: BTreeMap::new(),
            exact: BTreeMap::new(),
            generics: Vec::new(),
            profile: None,
            warnings: Vec::new(),
        }
    }

    /// Adds the next round's value.
    pub fn push(&mut self, metric: Metric, value: f64) {
        self.samples.entry(metric).or_default().push(value);
    }
}
