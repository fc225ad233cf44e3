//! What separate compilation asks of the program that drives it.

use std::fmt;
use std::path::Path;

use monobox_lang::Source;

/// An error is one line that names the path.
pub trait Host: Sync {
    fn read_unit(&self, path: &Path) -> Result<Source, String>;

    fn standard_unit(&self, name: &str) -> Option<Source>;

    /// Writes the whole file or none of it.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), String>;

    fn report(&self, event: Event);
}

pub enum Event {
    /// `instances` are those that it holds, without the `#[inline]` ones.
    Compiled {
        unit: String,
        instances: usize,
    },
    /// The prelinker has made its choices, and recompiles units for this time in a row.
    Round(usize),
    Assigned {
        instance: String,
        unit: String,
    },
    /// Another unit holds the instance now.
    Released {
        instance: String,
        unit: String,
    },
    /// `instances` are the copies that the executable keeps.
    Linked {
        units: usize,
        instances: usize,
    },
    Warning(String),
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Event::Compiled { unit, .. } => write!(f, "compiled {unit}"),
            Event::Round(round) => write!(f, "prelinker: round {round}"),
            Event::Assigned { instance, unit } => write!(f, "prelinker: assigned {instance} to {unit}"),
            Event::Released { instance, unit } => write!(f, "prelinker: {unit} gives up {instance}"),
            Event::Linked { units, instances } => write!(f, "linked: units {units}, instances {instances}"),
            Event::Warning(text) => f.write_str(text),
        }
    }
}
