//! Numbers and names as people read them.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::Unit;
use crate::stats::Ratio;

/// The label of every output of a quick run.
pub(crate) const QUICK: &str = "quick run, not for publication";
pub(crate) const NOT_AHEAD_OF_TIME: &str = "not ahead-of-time";

/// Text on one line, without the characters that would steer a terminal or break XML.
pub(crate) fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// The parts of a text, each with whether it stands between backticks. A backtick without a partner is text.
pub(crate) fn spans(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let paired = text.matches('`').count() / 2 * 2;
    text.splitn(paired + 1, '`').zip([false, true].into_iter().cycle())
}

/// Three significant digits, or more where the whole part has them.
fn significant(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    match rounded.abs() {
        0.0 => "0".into(),
        size if !(1e-4..1e15).contains(&size) => format!("{value:.1e}"),
        size if size >= 1000.0 => grouped(value),
        size => format!("{value:.*}", (2.0 - size.log10().floor()) as usize),
    }
}

fn grouped(value: f64) -> String {
    let digits = format!("{:.0}", value.abs());
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",");
    if value < 0.0 { format!("-{groups}") } else { groups }
}

/// A number without trailing zeros, as on an axis.
pub(crate) fn number(value: f64) -> String {
    let text = significant(value);
    if text.contains('.') && !text.contains('e') {
        text.trim_end_matches('0').trim_end_matches('.').into()
    } else {
        text
    }
}

impl Unit {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Nanoseconds => "ns",
            Self::Bytes => "bytes",
            Self::Count => "count",
        }
    }

    /// Those of its multiples, each a thousand times the last.
    fn symbols(self) -> &'static [&'static str] {
        match self {
            Self::Nanoseconds => &[" ns", " µs", " ms", " s"],
            Self::Bytes => &[" B", " kB", " MB", " GB"],
            Self::Count => &[""],
        }
    }

    /// The value in the largest multiple of the unit that it fills, and that multiple's symbol.
    fn scaled(self, value: f64) -> (f64, &'static str) {
        let symbols = self.symbols();
        let fills = |power: &usize| value.abs() >= 0.9995 * 1000f64.powi(*power as i32);
        let power = (0..symbols.len()).rfind(fills).unwrap_or(0);
        (value / 1000f64.powi(power as i32), symbols[power])
    }

    /// A measured value, such as `2.50 ms`.
    pub fn show(self, value: f64) -> String {
        let (scaled, symbol) = self.scaled(value);
        let is_whole = scaled == value && value.fract() == 0.0;
        (if is_whole { grouped(value) } else { significant(scaled) }) + symbol
    }

    /// A round value, such as `2.5 ms`.
    pub(crate) fn show_round(self, value: f64) -> String {
        let (scaled, symbol) = self.scaled(value);
        if value == 0.0 { "0".into() } else { number(scaled) + symbol }
    }
}

/// A ratio without its sign. Around 1 it has two decimals, so that columns line up.
pub(crate) fn factor(value: f64) -> String {
    if (0.1..1.0).contains(&value) { format!("{value:.2}") } else { significant(value) }
}

pub(crate) fn times(value: f64) -> String {
    factor(value) + "×"
}

/// The decimals that show an interval not to hold 1, where the usual digits would round an end of it to 1.
fn telling_decimals(ratio: &Ratio) -> Option<usize> {
    let (low, high) = ratio.interval.filter(|_| ratio.differs())?;
    let nearest = if low > 1.0 { low } else { high };
    let decimals = (2..=17).find(|&decimals| format!("{nearest:.decimals$}").parse() != Ok(1.0))?;
    (decimals > 2).then_some(decimals)
}

/// A number of the ratio. It gets those decimals only if it would otherwise read as 1.
fn telling(ratio: &Ratio, value: f64) -> String {
    match telling_decimals(ratio) {
        Some(decimals) if factor(value) == factor(1.0) => format!("{value:.decimals$}"),
        _ => factor(value),
    }
}

pub(crate) fn ratio_value(ratio: &Ratio) -> String {
    telling(ratio, ratio.value) + "×"
}

/// As it is printed, it holds 1 only if it does.
pub(crate) fn interval(ratio: &Ratio) -> Option<String> {
    ratio.interval.map(|(low, high)| format!("{}–{}", telling(ratio, low), telling(ratio, high)))
}

/// The words of a text, between which a line may break. A number and its unit are one.
pub(crate) fn words(text: &str) -> impl Iterator<Item = String> {
    let symbols = [Unit::Nanoseconds, Unit::Bytes].map(Unit::symbols).concat();
    let is_unit = move |word: &str| symbols.iter().any(|it| it.trim() == word.trim_end_matches([',', '.', ';', ')']));
    let words = text.split(' ').filter(|word| !word.is_empty()).map(String::from);
    words.coalesce(move |a, b| if is_number(&a) && is_unit(&b) { Ok(format!("{a} {b}")) } else { Err((a, b)) })
}

/// Whether a word is a number, perhaps with signs, a unit or a second number. One too long for that is a name.
pub(crate) fn is_number(word: &str) -> bool {
    const WIDEST: usize = 32;
    word.trim_start_matches(['(', '≈', '-', '+', '±']).starts_with(|c: char| c.is_ascii_digit())
        && word.width() <= WIDEST
}

/// `1 workload`, `2 workloads`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as f64), if count == 1 { "" } else { "s" })
}

/// `a, b and c`. A long list is cut, and says by how much.
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    const MOST: usize = 20;
    let mut items = items.into_iter().map(|item| item.to_string()).collect_vec();
    if items.len() > MOST {
        let rest = items.split_off(MOST - 1);
        items.push(format!("{} more", rest.len()));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

pub(crate) fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// Ends with one full stop, unless it is empty.
pub(crate) fn sentence(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{}.", text.trim_end_matches('.')) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_keep_three_digits_across_a_change_of_unit() {
        let shown =
            [0.0, 0.5, 12.0, 999.4, 999.6, 2500.0, 9996e3, -1500.0, 7.2e12].map(|ns| Unit::Nanoseconds.show(ns));
        assert_eq!(
            shown,
            ["0 ns", "0.500 ns", "12 ns", "999 ns", "1.00 µs", "2.50 µs", "10.0 ms", "-1.50 µs", "7,200 s"]
        );
        assert_eq!(Unit::Count.show(1234567.0), "1,234,567");
        assert_eq!([0.0123, 0.5, 0.999, 1.0, 12.34].map(times), ["0.0123×", "0.50×", "1.00×", "1.00×", "12.3×"]);
        assert_eq!([0.25, 10.0, 100.0, 1e-10].map(number), ["0.25", "10", "100", "1.0e-10"]);
    }
}
