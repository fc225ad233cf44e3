//! Parses literals, and reads their values.

use std::borrow::Cow;

use super::Extent;
use super::ast::{Literal, LiteralKind, Number};
use super::parser::{Parsed, Parser};
use super::token::Kind;
use crate::types::Prim;

impl Parser<'_> {
    /// A literal, with its minus if it has one.
    pub fn literal(&mut self) -> Parsed<Literal> {
        let first = self.here();
        let is_negative = self.peek() == Kind::Minus && self.ahead(1).kind == Kind::Number;
        if is_negative {
            self.take_tight();
        }
        let kind = match self.peek() {
            Kind::Number => LiteralKind::Number(Number { is_negative, ..self.number()? }),
            Kind::Byte => LiteralKind::Byte(self.byte()?),
            Kind::True => LiteralKind::Bool(true),
            Kind::False => LiteralKind::Bool(false),
            Kind::String => self.string()?,
            _ => return Err(self.unexpected("a literal")),
        };
        self.take();
        Ok(Literal { at: self.since(first), kind })
    }

    fn number(&mut self) -> Parsed<Number> {
        let at = self.here();
        let text = self.text(at);
        let (is_hex, unprefixed) = text.strip_prefix("0x").map_or((false, text), |rest| (true, rest));
        // `f32` at the end of a hexadecimal number is three more digits.
        let mut suffixes = Prim::ALL.into_iter().filter(|prim| prim.is_integer() || prim.is_float() && !is_hex);
        let suffix = suffixes.find(|prim| unprefixed.ends_with(prim.name()));
        let digits = &unprefixed[..unprefixed.len() - suffix.map_or(0, |prim| prim.name().len())];

        let plain = without_underscores(digits);
        let is_integer = !plain.is_empty() && plain.chars().all(|c| c.is_digit(if is_hex { 16 } else { 10 }));
        let is_float = suffix.map_or(!is_integer, Prim::is_float);
        if !(if is_float { !is_hex && plain.parse::<f64>().is_ok() } else { is_integer }) {
            let label = "numbers look like `1_000`, `0xff`, `7i32`, `2.5`, `1e-3` or `0.5f32`";
            return Err(self.error(at, &format!("`{text}` is not a number"), label));
        }
        let start = at.end - unprefixed.len() as u32;
        let digits = Extent { start, end: start + digits.len() as u32 };
        Ok(Number { digits, is_negative: false, is_hex, is_float, suffix })
    }

    fn byte(&mut self) -> Parsed<u8> {
        let value = match *self.text(self.here()).as_bytes() {
            [_, _, plain, b'\''] if plain != b'\\' => Some(plain),
            [_, _, b'\\', b'n', b'\''] => Some(b'\n'),
            [_, _, b'\\', b'r', b'\''] => Some(b'\r'),
            [_, _, b'\\', b't', b'\''] => Some(b'\t'),
            [_, _, b'\\', b'0', b'\''] => Some(0),
            [_, _, b'\\', escaped @ (b'\\' | b'\'' | b'"'), b'\''] => Some(escaped),
            [_, _, b'\\', b'x', high, low, b'\''] => {
                let digit = |byte: u8| char::from(byte).to_digit(16);
                digit(high).zip(digit(low)).map(|(high, low)| (high * 16 + low) as u8)
            }
            _ => None,
        };
        let label = r"bytes look like `b'a'`, `b'\n'` or `b'\xff'`";
        value.ok_or_else(|| self.error(self.here(), "a byte literal holds one ASCII character or one escape", label))
    }

    fn string(&mut self) -> Parsed<LiteralKind> {
        let at = self.here();
        let Err(escape) = unescape(self.text(at)) else { return Ok(LiteralKind::Str) };
        let escape = Extent { start: at.start + escape.start, end: at.start + escape.end };
        Err(self.error(escape, "unknown escape in a string", r#"the escapes are `\n`, `\t`, `\\` and `\"`"#))
    }
}

impl Literal {
    /// The value of a string literal that stands in `text`.
    pub fn string(&self, text: &str) -> String {
        unescape(self.at.of(text)).expect("the parser has checked the escapes")
    }
}

impl Number {
    /// The value of an integer in `text`; `None` if no type holds it.
    pub fn integer(&self, text: &str) -> Option<i128> {
        let magnitude = i128::from(Number { is_negative: false, ..*self }.bits(text, Prim::U64)?);
        Some(if self.is_negative { -magnitude } else { magnitude })
    }

    /// The bits of the number in `text` as a `prim`, zero-extended; `None` if it does not fit.
    pub fn bits(&self, text: &str, prim: Prim) -> Option<u64> {
        let digits = without_underscores(self.digits.of(text));
        let sign = u64::from(self.is_negative) << (prim.bits() - 1);
        match prim {
            Prim::F32 => digits.parse::<f32>().ok().filter(|x| x.is_finite()).map(|x| u64::from(x.to_bits()) | sign),
            Prim::F64 => digits.parse::<f64>().ok().filter(|x| x.is_finite()).map(|x| x.to_bits() | sign),
            _ => {
                let magnitude = u64::from_str_radix(&digits, if self.is_hex { 16 } else { 10 }).ok()?;
                let mask = u64::MAX >> (64 - prim.bits());
                match (self.is_negative, prim.is_signed_integer()) {
                    (false, false) => (magnitude <= mask).then_some(magnitude),
                    (false, true) => (magnitude <= mask >> 1).then_some(magnitude),
                    (true, true) => (magnitude <= sign).then_some(magnitude.wrapping_neg() & mask),
                    (true, false) => None,
                }
            }
        }
    }
}

fn without_underscores(digits: &str) -> Cow<'_, str> {
    if digits.contains('_') { digits.replace('_', "").into() } else { digits.into() }
}

/// The value of a string with its quotes, or where in it an unknown escape stands.
fn unescape(quoted: &str) -> Result<String, Extent> {
    let mut value = String::with_capacity(quoted.len());
    let mut characters = quoted[..quoted.len() - 1].char_indices().skip(1);
    while let Some((start, character)) = characters.next() {
        value.push(match (character == '\\').then(|| characters.next()).flatten() {
            None => character,
            Some((_, 'n')) => '\n',
            Some((_, 't')) => '\t',
            Some((_, escaped @ ('\\' | '"'))) => escaped,
            Some((offset, other)) => {
                return Err(Extent { start: start as u32, end: (offset + other.len_utf8()) as u32 });
            }
        });
    }
    Ok(value)
}
