//! The options, each of which applies to every strategy, and the values that they take.

use std::fmt;

use itertools::Itertools;
use monobox_runtime::HeapOptions;

use super::point::{Boxing, Compile, Exact, LookupKind, Share};

/// An option: one factor that a variant changes.
#[derive(Debug)]
pub struct Choice {
    pub name: &'static str,
    pub values: Values,
    /// Unless the strategy's row says otherwise.
    pub default: Setting,
    pub summary: &'static str,
}

#[derive(Debug)]
pub enum Values {
    Words(&'static [&'static str]),
    /// One of the words, or names of Gen items with `/` between them.
    WordsOrNames(&'static [&'static str]),
    /// A size in this range of KiB.
    Size(u64, u64),
    /// A whole percentage, or `off`.
    Percent,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    Word(&'static str),
    /// Sorted, and each once.
    Names(Vec<String>),
    Kib(u64),
    Percent(u64),
}

/// How many of the [`OPTIONS`], from the first, are the coordinates of the design space.
pub const COORDINATES: usize = 5;

pub static OPTIONS: &[Choice] = &[
    Choice::words("share", Share::WORDS, "which instances have one body"),
    Choice::words("box", Boxing::WORDS, "whether data holds a `T` as the value, in a box, or in a tagged word"),
    Choice::words("lookup", LookupKind::WORDS, "where shared code finds a bound's method"),
    Choice::words("compile", Compile::WORDS, "whether a body is compiled before the run or at its first call"),
    Choice {
        name: "exact",
        values: Values::WordsOrNames(Exact::WORDS),
        default: Setting::Word(Exact::WORDS[0]),
        summary: "which instances get a body of their own all the same",
    },
    Choice {
        name: "casts",
        values: Values::Words(&["on", "off"]),
        default: Setting::Word("off"),
        summary: "check the header of a box that leaves a `T`",
    },
    Choice::words("cache", &["on", "off"], "ready-made boxes for `bool` and integers in -128..=127"),
    Choice::words(
        "dispatch",
        &["guarded", "table"],
        "call directly where at most two impls can reach a call through a header or a lazy dictionary",
    ),
    Choice::words(
        "devirtualize",
        &["on", "off"],
        "call a bound's method directly where shared code is inlined at a known type",
    ),
    Choice {
        name: "budget",
        values: Values::Percent,
        default: Setting::Word("off"),
        summary: "under exact=hot, spend this share of the bytes that full specialization adds, instead of covering \
                  99% of the work",
    },
    Choice::words("fold", &["on", "off"], "merge functions whose machine code is identical"),
    Choice::words(
        "inline",
        &["on", "unit", "small", "off"],
        "where calls are inlined; under `unit` only #[inline] crosses one, and `small` has Go's budget",
    ),
    Choice::words("opt", &["on", "off"], "the optimizer on the flat IR"),
    Choice::words("hoist", &["on", "off"], "move invariant work, updated fields and products of indices out of loops"),
    Choice::words("vectorize", &["on", "off"], "unroll, version and vectorize innermost loops"),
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

/// In KiB, largest first.
const UNITS: [(&str, u64); 3] = [("GiB", 1 << 20), ("MiB", 1 << 10), ("KiB", 1)];

impl Choice {
    const fn words(name: &'static str, words: &'static [&'static str], summary: &'static str) -> Choice {
        Choice { name, values: Values::Words(words), default: Setting::Word(words[0]), summary }
    }

    pub(super) fn parse(&self, text: &str) -> Option<Setting> {
        let word_among = |words: &[&'static str]| words.iter().copied().find(|&word| word == text).map(Setting::Word);
        match self.values {
            Values::Words(words) => word_among(words),
            Values::WordsOrNames(words) => word_among(words).or_else(|| parse_names(text)),
            Values::Size(low, high) => parse_kib(text).filter(|kib| (low..=high).contains(kib)).map(Setting::Kib),
            Values::Percent if text == "off" => Some(Setting::Word("off")),
            Values::Percent => text.strip_suffix('%')?.parse().ok().filter(|&share| share <= 100).map(Setting::Percent),
        }
    }
}

/// Each is `name` or `Type::member`.
fn parse_names(text: &str) -> Option<Setting> {
    let is_identifier = |part: &str| !part.is_empty() && part.chars().all(|c| c == '_' || c.is_alphanumeric());
    let are_names = text.split('/').all(|name| name.splitn(2, "::").all(is_identifier));
    are_names.then(|| Setting::Names(text.split('/').sorted().dedup().map(str::to_owned).collect()))
}

fn parse_kib(text: &str) -> Option<u64> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let &(_, scale) = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    digits.parse::<u64>().ok()?.checked_mul(scale)
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Setting::Word(word) => f.write_str(word),
            // Alone, a function that is called `hot` would read as the word.
            Setting::Names(names) if names.len() == 1 && Exact::WORDS.contains(&names[0].as_str()) => {
                write!(f, "{0}/{0}", names[0])
            }
            Setting::Names(names) => f.write_str(&names.join("/")),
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
            Values::WordsOrNames(words) => write!(f, "{}|NAME/NAME", words.join("|")),
            Values::Size(low, high) => write!(f, "{}..{}", Setting::Kib(low), Setting::Kib(high)),
            Values::Percent => f.write_str("off|0%..100%"),
        }
    }
}
