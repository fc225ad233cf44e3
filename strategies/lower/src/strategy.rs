//! A strategy with its options, as it is written: `erased:casts=off+cache=off`.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use itertools::Itertools;
use monobox_runtime::HeapOptions;

use crate::engine::InlineScope;
use crate::strategies::{Definition, STRATEGIES};

/// An option: one factor that a variant changes.
#[derive(Debug)]
pub struct Choice {
    pub name: &'static str,
    pub values: Values,
    pub default: Setting,
    pub summary: &'static str,
}

#[derive(Debug)]
pub enum Values {
    Words(&'static [&'static str]),
    /// A size in this range of KiB.
    Size(u64, u64),
    /// A whole percentage, or `off`.
    Percent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    Word(&'static str),
    Kib(u64),
    Percent(u64),
}

impl Choice {
    pub const fn words(name: &'static str, words: &'static [&'static str], summary: &'static str) -> Choice {
        Choice { name, values: Values::Words(words), default: Setting::Word(words[0]), summary }
    }

    fn parse(&self, text: &str) -> Option<Setting> {
        match self.values {
            Values::Words(words) => words.iter().find(|&&word| word == text).map(|word| Setting::Word(word)),
            Values::Size(low, high) => {
                let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
                let &(_, scale) = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
                digits
                    .parse::<u64>()
                    .ok()?
                    .checked_mul(scale)
                    .filter(|kib| (low..=high).contains(kib))
                    .map(Setting::Kib)
            }
            Values::Percent if text == "off" => Some(Setting::Word("off")),
            Values::Percent => text.strip_suffix('%')?.parse().ok().filter(|&share| share <= 100).map(Setting::Percent),
        }
    }
}

/// In KiB, largest first.
const UNITS: [(&str, u64); 3] = [("GiB", 1 << 20), ("MiB", 1 << 10), ("KiB", 1)];

/// The options of every strategy.
pub const COMMON_OPTIONS: &[Choice] = &[
    Choice::words("inline", &["on", "unit", "off"], "where calls are inlined; under `unit` only #[inline] crosses one"),
    Choice::words("opt", &["on", "off"], "the optimizer on the flat IR"),
    Choice {
        name: "nursery",
        values: Values::Size(*HeapOptions::NURSERY_RANGE.start() >> 10, *HeapOptions::NURSERY_RANGE.end() >> 10),
        default: Setting::Kib(HeapOptions::DEFAULT_NURSERY >> 10),
        summary: "the size of the collector's young generation",
    },
    Choice::words("cpu", &["baseline", "native"], "the instructions used: one fixed level, or all of this machine's"),
    Choice::words(
        "rewrite",
        &["on", "off", "no-prologues", "no-encodings", "no-traps", "no-short-jumps"],
        "the last pass, which shortens Cranelift's machine code",
    ),
];

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Setting::Word(word) => f.write_str(word),
            Setting::Percent(share) => write!(f, "{share}%"),
            Setting::Kib(kib) => {
                let (unit, scale) = UNITS.iter().find(|(_, scale)| kib % scale == 0).expect("1 divides all");
                write!(f, "{}{unit}", kib / scale)
            }
        }
    }
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Values::Words(words) => f.write_str(&words.join("|")),
            Values::Size(low, high) => write!(f, "{}..{}", Setting::Kib(low), Setting::Kib(high)),
            Values::Percent => f.write_str("off|0%..100%"),
        }
    }
}

/// It displays in its one canonical spelling: options in the order of their definition, defaults left out.
#[derive(Clone)]
pub struct Strategy {
    definition: &'static Definition,
    /// One for each of [`Definition::choices`].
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
}

impl Strategy {
    pub fn definition(&self) -> &'static Definition {
        self.definition
    }

    pub fn name(&self) -> &'static str {
        self.definition.name
    }

    pub fn is_ahead_of_time(&self) -> bool {
        self.definition.ahead_of_time
    }

    /// `None` if this strategy has no such option.
    pub fn setting(&self, option: &str) -> Option<Setting> {
        self.definition.choices().position(|choice| choice.name == option).map(|index| self.settings[index])
    }

    pub fn is(&self, option: &str, word: &'static str) -> bool {
        self.setting(option) == Some(Setting::Word(word))
    }

    pub(crate) fn inline_scope(&self) -> InlineScope {
        match self.setting("inline") {
            Some(Setting::Word("off")) => InlineScope::Nothing,
            Some(Setting::Word("unit")) => InlineScope::Unit,
            _ => InlineScope::Program,
        }
    }
}

impl FromStr for Strategy {
    type Err = UnknownStrategy;

    fn from_str(text: &str) -> Result<Strategy, UnknownStrategy> {
        let (name, options) = text.split_once(':').map_or((text, None), |(name, options)| (name, Some(options)));
        let &definition =
            STRATEGIES.iter().find(|s| s.name == name).ok_or_else(|| UnknownStrategy::Name(name.into()))?;
        let mut given = vec![None; definition.choices().count()];
        for option in options.into_iter().flat_map(|options| options.split('+')) {
            let found = option.split_once('=').and_then(|(key, value)| {
                let (index, choice) = definition.choices().find_position(|choice| choice.name == key)?;
                Some((index, choice, choice.parse(value)?))
            });
            let (index, choice, setting) = found.ok_or_else(|| UnknownStrategy::Variant {
                strategy: definition.name,
                option: option.into(),
                known: definition.choices().map(|choice| format!("{}={}", choice.name, choice.values)).join(", "),
            })?;
            if given[index].replace(setting).is_some() {
                return Err(UnknownStrategy::Repeated(choice.name));
            }
        }
        let settings = definition.choices().zip(given).map(|(choice, given)| given.unwrap_or(choice.default));
        Ok(Strategy { definition, settings: settings.collect() })
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())?;
        let changed =
            self.definition.choices().zip(&self.settings).filter(|(choice, setting)| choice.default != **setting);
        for (index, (choice, setting)) in changed.enumerate() {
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

impl PartialEq for Strategy {
    fn eq(&self, other: &Strategy) -> bool {
        (self.name(), &self.settings) == (other.name(), &other.settings)
    }
}

impl Eq for Strategy {}

impl Hash for Strategy {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.name(), &self.settings).hash(state);
    }
}
