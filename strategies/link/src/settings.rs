//! The options with which a unit is compiled, beyond its strategy.

use serde::{Deserialize, Serialize};

/// Which instances a unit's object holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    #[default]
    Auto,
    LinkOnce,
    None,
    All,
    Local,
}

impl Mode {
    pub const ALL: [Mode; 5] = [Mode::Auto, Mode::LinkOnce, Mode::None, Mode::All, Mode::Local];

    pub fn named(name: &str) -> Option<Mode> {
        Mode::ALL.into_iter().find(|mode| mode.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Mode::Auto => "auto",
            Mode::LinkOnce => "linkonce",
            Mode::None => "none",
            Mode::All => "all",
            Mode::Local => "local",
        }
    }

    pub fn summary(self) -> &'static str {
        match self {
            Mode::Auto => "Those that the prelinker assigns to it",
            Mode::LinkOnce => "All that it uses; the linker keeps one copy",
            Mode::None => "Only those that `instantiate` names",
            Mode::All => "All that it uses, and all members of the types that it uses",
            Mode::Local => "A private copy of all that it uses",
        }
    }
}

/// Which instances `UNIT.etr` lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Requests {
    All,
    Assigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub mode: Mode,
    /// Whether the definitions of imported generics are read from their sources.
    pub implicit_include: bool,
    pub requests: Option<Requests>,
}

impl Settings {
    pub const fn of(mode: Mode) -> Settings {
        Settings { mode, implicit_include: true, requests: None }
    }

    /// A standard unit needs no prelinker and clashes with no other unit, whatever their modes.
    pub const STANDARD: Settings = Settings::of(Mode::LinkOnce);
}
