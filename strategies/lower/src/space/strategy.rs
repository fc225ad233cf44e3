//! A strategy with its options, as it is written: `erased:casts=off+cache=off`.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use super::named::{Definition, STRATEGIES};
use super::options::{Choice, OPTIONS, Setting};
use super::point::{Boxing, Compile, Exact, Feature, LookupKind, Point, Share, Units};

/// It displays in its one canonical spelling: options in the order of their definition, without those that its row has.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Strategy {
    /// Its position in [`STRATEGIES`].
    row: usize,
    /// One for each of the [`OPTIONS`].
    settings: Vec<Setting>,
}

#[derive(Debug, thiserror::Error)]
pub enum UnknownStrategy {
    #[error("unknown strategy `{0}`; the strategies are {names}", names = STRATEGIES.iter().map(|s| s.name).join(", "))]
    Name(String),
    #[error("unknown variant `{option}` of `{strategy}`; its variants are {known}, and `+` joins several")]
    Variant { strategy: &'static str, option: String, known: String },
    #[error("the option `{0}` is given twice")]
    Repeated(&'static str),
    #[error(
        "`{0}` has lookup=header without boxes, and a value outside a box has no header in which to find its methods; \
         use box=on or box=tagged, or lookup=tables or lookup=dictionary"
    )]
    NoHeader(String),
    #[error("`{0}` has a budget, which only exact=hot can spend")]
    NoUseForBudget(String),
}

/// All that the engine reads of a strategy.
#[derive(Clone)]
pub struct Design {
    /// It is canonical.
    pub point: Point,
    /// Whether a box that is opened at a known type has its header checked.
    pub casts: bool,
    /// Whether small integers and `bool`s have ready-made boxes.
    pub cache: bool,
    /// Whether a call that few impls can reach tests for each, where the lookup can.
    pub guarded: bool,
    /// Whether a method that was looked up may be called directly, where inlining shows which it is.
    pub devirtualizes: bool,
    pub inline_scope: InlineScope,
}

/// Which calls the optimizer may inline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InlineScope {
    Program,
    /// Only `#[inline]` functions cross a unit.
    Unit,
    /// Only functions within Go's budget, `#[inline]` or not.
    Small,
    Nothing,
}

impl Strategy {
    /// The strategies that have names, without options.
    pub fn named() -> impl Iterator<Item = Strategy> {
        (0..STRATEGIES.len()).map(Strategy::of_row)
    }

    /// One for each [distinct point](Point::distinct), under its shortest name. The named strategies are among them.
    pub fn distinct() -> Vec<Strategy> {
        Point::distinct().iter().map(Strategy::at).collect()
    }

    /// The shortest way to write a canonical point. Casts go with headers here, as they do in every named strategy.
    pub fn at(point: &Point) -> Strategy {
        let exact = match point.names.is_empty() {
            true => Setting::Word(point.exact.word()),
            false => Setting::Names(point.names.clone()),
        };
        let words = [
            ("share", point.share.word()),
            ("box", point.boxing.word()),
            ("lookup", point.lookup.word()),
            ("compile", point.compile.word()),
            ("casts", if point.lookup == LookupKind::Header { "on" } else { "off" }),
        ];
        let mut settings = Strategy::of_row(0).settings;
        for (option, setting) in words.map(|(option, word)| (option, Setting::Word(word))) {
            settings[position(option)] = setting;
        }
        settings[position("exact")] = exact;
        Strategy { row: 0, settings }.shortest()
    }

    /// The same settings, as a variant of the named strategy that is nearest.
    pub(super) fn shortest(self) -> Strategy {
        let spellings = (0..STRATEGIES.len()).map(|row| Strategy { row, settings: self.settings.clone() });
        spellings.min_by_key(|strategy| strategy.changes().count()).expect("there are rows")
    }

    fn of_row(row: usize) -> Strategy {
        let defaults = Strategy { row, settings: OPTIONS.iter().map(|choice| choice.default.clone()).collect() };
        defaults.with(STRATEGIES[row].options).expect("a row has valid options")
    }

    /// `options` have `+` between them.
    fn with(mut self, options: &str) -> Result<Strategy, UnknownStrategy> {
        let mut given = Vec::new();
        for option in options.split('+') {
            let found = option.split_once('=').and_then(|(key, value)| {
                let index = OPTIONS.iter().position(|choice| choice.name == key)?;
                Some((index, OPTIONS[index].parse(value)?))
            });
            let (index, setting) = found.ok_or_else(|| UnknownStrategy::Variant {
                strategy: self.name(),
                option: option.into(),
                known: OPTIONS.iter().map(|choice| format!("{}={}", choice.name, choice.values)).join(", "),
            })?;
            if given.contains(&index) {
                return Err(UnknownStrategy::Repeated(OPTIONS[index].name));
            }
            given.push(index);
            self.settings[index] = setting;
        }
        Ok(self)
    }

    /// `option` must be one of the [`OPTIONS`], and `setting` one of its values.
    pub fn with_setting(&self, option: &str, setting: Setting) -> Result<Strategy, UnknownStrategy> {
        let mut changed = self.clone();
        changed.settings[position(option)] = setting;
        changed.valid()
    }

    fn valid(self) -> Result<Strategy, UnknownStrategy> {
        if !self.written_point().exists() {
            return Err(UnknownStrategy::NoHeader(self.to_string()));
        }
        if !self.is("budget", "off") && !self.is("exact", "hot") {
            return Err(UnknownStrategy::NoUseForBudget(self.to_string()));
        }
        Ok(self)
    }

    pub fn definition(&self) -> &'static Definition {
        &STRATEGIES[self.row]
    }

    pub fn name(&self) -> &'static str {
        self.definition().name
    }

    /// Each option in which it differs from its row, with its own setting and the row's.
    pub fn changes(&self) -> impl Iterator<Item = (&'static Choice, &Setting, Setting)> {
        let all = itertools::izip!(OPTIONS, &self.settings, Strategy::of_row(self.row).settings);
        all.filter(|(_, own, usual)| *own != usual)
    }

    /// `option` must be one of the [`OPTIONS`].
    pub fn setting(&self, option: &str) -> &Setting {
        &self.settings[position(option)]
    }

    pub fn is(&self, option: &str, word: &'static str) -> bool {
        *self.setting(option) == Setting::Word(word)
    }

    /// The canonical one.
    pub fn point(&self) -> Point {
        self.written_point().canonical()
    }

    fn written_point(&self) -> Point {
        fn read<T>(setting: &Setting, named: fn(&str) -> Option<T>) -> T {
            named(&setting.to_string()).expect("a coordinate is one of its words")
        }
        let (exact, names) = match self.setting("exact") {
            Setting::Names(names) => (Exact::None, names.clone()),
            word => (read(word, Exact::named), Vec::new()),
        };
        Point {
            share: read(self.setting("share"), Share::named),
            boxing: read(self.setting("box"), Boxing::named),
            lookup: read(self.setting("lookup"), LookupKind::named),
            compile: read(self.setting("compile"), Compile::named),
            exact,
            names,
        }
    }

    pub fn is_ahead_of_time(&self) -> bool {
        self.point().compile == Compile::Ahead
    }

    pub fn refuses(&self, feature: Feature) -> bool {
        self.point().refuses(feature)
    }

    pub fn units(&self) -> Units {
        self.point().units()
    }

    pub(crate) fn design(&self) -> Design {
        let point = self.point();
        let has_boxes = point.boxing != Boxing::Off;
        Design {
            casts: has_boxes && self.is("casts", "on"),
            // A tagged word holds all that the cache would.
            cache: point.boxing == Boxing::On && self.is("cache", "on"),
            guarded: self.is("dispatch", "guarded"),
            devirtualizes: self.is("devirtualize", "on"),
            inline_scope: match self.setting("inline") {
                Setting::Word("off") => InlineScope::Nothing,
                Setting::Word("unit") => InlineScope::Unit,
                Setting::Word("small") => InlineScope::Small,
                _ => InlineScope::Program,
            },
            point,
        }
    }
}

fn position(option: &str) -> usize {
    OPTIONS.iter().position(|choice| choice.name == option).expect("the option exists")
}

impl FromStr for Strategy {
    type Err = UnknownStrategy;

    fn from_str(text: &str) -> Result<Strategy, UnknownStrategy> {
        let (name, options) = text.split_once(':').map_or((text, None), |(name, options)| (name, Some(options)));
        let row = STRATEGIES.iter().position(|s| s.name == name).ok_or_else(|| UnknownStrategy::Name(name.into()))?;
        options.into_iter().try_fold(Strategy::of_row(row), Strategy::with)?.valid()
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())?;
        for (index, (choice, setting, _)) in self.changes().enumerate() {
            write!(f, "{}{}={setting}", if index == 0 { ':' } else { '+' }, choice.name)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
