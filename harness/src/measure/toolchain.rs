//! What the sampler needs of a peer: a real toolchain that builds a translation of the workload.

use std::path::Path;
use std::process::Command;

use monobox_lang::tree::Program;

/// Why a contestant has no figures for a workload.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Rejection {
    /// It lacks a feature or meets a limit, which the text names.
    Refused(String),
    Failed(String),
}

pub struct Description {
    /// One line, without a path.
    pub version: String,
    /// Those of the compiler and of the virtual machine, if there is one.
    pub flags: Vec<String>,
}

/// Bytes in the program's own sections, and in the file that runs.
pub struct Built {
    pub code: u64,
    pub metadata: u64,
    pub data: u64,
    pub file: u64,
}

/// The steps are called in the order in which they stand, each with the same folder.
pub trait Toolchain: Sync {
    /// As `-s` names it.
    fn name(&self) -> &'static str;

    /// If the toolchain is not installed, one line that says how to get it.
    fn describe(&self) -> Result<Description, String>;

    /// Whether code is compiled and collected on other threads while it runs. Such a peer is warmed up for
    /// longer, and is credited with the lower of its CPU time and its wall time.
    fn is_managed(&self) -> bool;

    /// Writes the translation into an empty folder.
    fn prepare(&self, program: &Program, folder: &Path) -> Result<(), Rejection>;

    /// The process that compiles the translation, without linking. It is timed.
    fn compile(&self, folder: &Path) -> Command;

    /// Links what `compile` wrote, and reads its sizes.
    fn finish(&self, folder: &Path) -> Result<Built, String>;

    /// The process that acts as a built executable does; the sampler adds the arguments.
    fn executable(&self, folder: &Path) -> Command;
}
