//! The results format: what was measured, and all that is needed to measure it again.
//!
//! Invariant: only raw samples and exact counts are stored, never a mean or a ratio. People publish
//! these files, so nothing here holds a user name, a host name or an absolute path.

mod cell;
mod decimal;
mod listings;
mod metric;
mod profile;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use cell::{Cell, GenericUse, Status};
pub(crate) use listings::gzipped;
pub use listings::{ListedBody, ListedFunction, Listings};
pub use metric::{Metric, Unit};
pub use profile::{Profile, ProfileRow};

/// The version of the format. A reader refuses a newer one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FormatVersion(#[schemars(range(min = 1, max = 1))] pub(crate) u32);

impl Default for FormatVersion {
    fn default() -> Self {
        Self(1)
    }
}

/// One measurement: the contents of `results.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Results {
    pub format_version: FormatVersion,
    pub provenance: Provenance,
    pub options: Options,
    /// What is compared. The first is the baseline.
    pub strategies: Vec<Strategy>,
    /// Every planned workload, also those not measured yet.
    pub workloads: Vec<Workload>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sweeps: Vec<Sweep>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rebuilds: Vec<Rebuild>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<Feature>,
    /// Present where the strategies are the points of the design space.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub contrasts: Vec<Contrast>,
    /// Runs with peers that were merged into this one. Each stays whole, since only its own cells are paired.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub peer_runs: Vec<Results>,
    /// The shards that were absent when these results were merged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_shards: Vec<u32>,
    /// Remarks on the run as a whole, such as a toolchain that was skipped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// When, where and with what the measurement was made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Provenance {
    /// The start, in RFC 3339 form and UTC.
    pub started: String,
    /// The command line, with each path cut to its last part.
    pub command: String,
    /// The version of monobox.
    pub version: String,
    /// The commit that monobox was built from, if it is known.
    pub commit: Option<String>,
    /// The code generator and its version.
    pub backend: String,
    /// A hash of the sources of all selected workloads, taken before sharding.
    pub suite_hash: String,
    pub machine: Machine,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Machine {
    pub cpu: String,
    pub cores: u32,
    pub memory_bytes: u64,
    /// The system, its kernel and the architecture.
    pub os: String,
    /// The CPU level that generated code targets.
    pub target: String,
    /// `x86_64` or `aarch64`. The earliest results, which are all of the first, lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub architecture: Option<String>,
}

impl Machine {
    /// Whether one compiler makes the same code on both. No two architectures have a level of one name.
    pub(crate) fn has_target_of(&self, other: &Machine) -> bool {
        self.target == other.target
    }
}

/// The options of the run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Options {
    /// Seeds the order of the workers and the layout of their code.
    pub seed: u64,
    /// Too few rounds to publish.
    pub quick: bool,
    /// The least number of rounds.
    pub rounds: u32,
    pub timeout_seconds: f64,
    /// The wanted half-width of an interval: 0.01 is 1%.
    pub precision: Option<f64>,
    /// With `precision`, how long one workload may be sampled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_limit_seconds: Option<f64>,
    pub shard: Option<Shard>,
    /// What `-n` put in place of the bench functions' own arguments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub n: Option<i64>,
    /// The groups that `--group` kept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    /// Whether `--forms` made all workloads forms of one task.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forms: bool,
    /// Whether `--costs` asked what else a builder pays for every workload, and not only for the applications.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub costs: bool,
    /// Whether samples are fewer, so that a whole `cargo bench` ends in minutes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub abridged: bool,
    /// Whether `--rounds` fixed their number.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fixed_rounds: bool,
    /// Whether only large programs have a compile timed on its own, and only one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub few_compiles: bool,
}

/// Part `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

/// A strategy, a variant of one, or a peer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Strategy {
    /// The canonical spelling, such as `erased:casts=off` or `g++`.
    pub name: String,
    /// One sentence on what it does.
    pub summary: String,
    /// Whether it compiles while the program runs, and so is not ahead-of-time.
    pub just_in_time: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peer: Option<Peer>,
}

/// An outside toolchain. This is a record only: nothing in it is ever run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Peer {
    pub version: String,
    /// Those for compiling and those for running.
    pub flags: String,
    /// Whole-process times in ns to compile an empty program.
    pub empty_compile_ns: Vec<f64>,
    /// The strategy that implements generics as it does. The earliest results lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub beside: Option<String>,
    /// The variant of that strategy that lacks the optimizations which this toolchain lacks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub modelled_by: Option<String>,
    /// The peer whose program it builds with every instance copied out in the source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expansion_of: Option<String>,
    /// The width that its vectors are held to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vector_bits: Option<u32>,
    /// Whether its optimizer is off.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unoptimized: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Workload {
    /// The stem of its file.
    pub name: String,
    /// Empty if it has none. The groups `controls`, `features`, `footprint` and `generated` stay out of the means.
    pub group: String,
    /// Workloads with one task are forms of it. They are measured in the same rounds, so their cells are paired too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    pub description: String,
    /// The argument of the bench function.
    pub n: i64,
    /// What the bench function returns, once that is known, in decimal.
    #[serde(default, with = "decimal")]
    #[schemars(with = "Option<String>")]
    pub checksum: Option<i64>,
    /// Its own file first, then what it imports.
    pub sources: Vec<Source>,
    /// At most one for each strategy. A strategy without a cell is missing.
    pub cells: Vec<Cell>,
    /// The way from one strategy to another, one factor at a time, measured in rounds of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waterfall: Vec<Step>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub listings: Option<Listings>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Source {
    /// The file's name, in a made-up folder if it is a standard unit or another unit has that name.
    pub path: String,
    pub text: String,
    /// The paths of the units that it imports.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub imports: Vec<String>,
}

/// One stage of a waterfall. The first is where it starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// What this stage adds to the one before, such as "boxed data".
    pub label: String,
    pub cell: Cell,
}

/// One program, measured at several values of one parameter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sweep {
    /// The sweep named `types` gives the report its costs for each added type.
    pub name: String,
    pub description: String,
    /// What one unit of the parameter is, in the singular: "type", "byte", "level".
    pub unit: String,
    pub points: Vec<SweepPoint>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SweepPoint {
    pub value: f64,
    /// The argument of the bench function.
    pub n: i64,
    /// What the bench function returns, once that is known, in decimal.
    #[serde(default, with = "decimal")]
    #[schemars(with = "Option<String>")]
    pub checksum: Option<i64>,
    /// The program's own file first, then what it imports.
    #[serde(default)]
    pub sources: Vec<Source>,
    /// An option that every strategy which knows it has at this point, such as `nursery=4MiB`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub option: Option<String>,
    /// A curve joins the cells of one name, so a name leaves out the option that is swept.
    pub cells: Vec<Cell>,
}

/// What building a project of many units costs under one strategy and instantiation mode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rebuild {
    /// The `-T` mode, where the strategy has any.
    pub mode: Option<String>,
    /// The number of units in the project.
    pub units: u32,
    pub cell: Cell,
}

/// One change of one coordinate of the design space.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Contrast {
    pub coordinate: String,
    pub from: String,
    pub to: String,
    /// The strategies before and after the change, for each setting of the other coordinates.
    pub pairs: Vec<[String; 2]>,
}

/// A language feature that some strategy refuses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Feature {
    pub name: String,
    pub accepted_by: Vec<String>,
    pub refused_by: Vec<String>,
}
