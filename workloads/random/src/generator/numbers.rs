//! Literals, arithmetic and conditions, with a taste for the edges of each type.

use super::Generator;
use super::topics::Topic;
use super::types::Kind;
use crate::ty::{BOOL, Head, I64, STR, Ty};

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

/// The least and the greatest value of an integer type.
pub fn limits(ty: &Ty) -> (i128, i128) {
    match ty.head {
        Head::Prim("u8") => (0, u8::MAX.into()),
        Head::Prim("i32") => (i32::MIN.into(), i32::MAX.into()),
        Head::Prim("u64") => (0, u64::MAX.into()),
        _ => (i64::MIN.into(), i64::MAX.into()),
    }
}

impl Generator<'_> {
    pub(super) fn literal(&self, ty: &Ty) -> String {
        if *ty == STR {
            return format!("{:?}", self.dice.pick(&["", "a", "ab", "é", "a longer piece of text"]));
        }
        if *ty == BOOL {
            return self.dice.percent(50).to_string();
        }
        if ty.is_float() {
            let values = ["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.1", "-2.5", "255.5", "3e9", "-1e19", "3e38", "1e-38"];
            return format!("{}{ty}", self.dice.pick(&values));
        }
        if *ty == Ty::prim("u8") && self.tries(Topic::Conveniences, 30) {
            return self.dice.pick(&["b'a'", "b'0'", "b'~'", "b'\\n'", "b'\\\\'"]).to_owned();
        }
        let (least, greatest) = limits(ty);
        let value = match self.dice.range(0..=9) {
            0..=4 => self.dice.range(-2..=9),
            5 => self.dice.pick(&[least, least + 1, greatest - 1, greatest]),
            6 => self.dice.pick(&[-129, -128, -1, 31, 32, 63, 64, 127, 128, 255, 256]),
            7 => self.dice.pick(&[1, -1]) * (1 << self.dice.range(0..=63)) - self.dice.range(0..=1),
            8 => self.dice.range(-1000..=1000),
            _ => self.dice.range(least..=greatest),
        };
        format!("{}{ty}", (value - least).rem_euclid(greatest - least + 1) + least)
    }

    /// An `i64` in this range, which the optimizer may or may not know.
    pub(super) fn small(&self, least: i64, greatest: i64) -> String {
        let value = self.dice.range(least..=greatest);
        if self.dice.percent(40) { format!("opaque({value}i64)") } else { format!("({value}i64)") }
    }

    pub(super) fn arithmetic(&mut self, ty: &Ty, depth: i32) -> String {
        match self.dice.range(0..=11) {
            0 | 1 => {
                let from = if ty.is_integer() && self.dice.percent(15) { BOOL } else { self.any_numeric() };
                format!("({} as {ty})", self.expression(&from, depth))
            }
            2 if ty.is_float() => {
                format!("{}.{}()", self.expression(ty, depth), self.dice.pick(&["sqrt", "abs", "floor"]))
            }
            2 => format!("(!{})", self.expression(ty, depth)),
            3 if limits(ty).0 < 0 => format!("(-{})", self.expression(ty, depth)),
            4 if *ty == I64 => match self.place_where(|place| place.ty.is_array() || place.ty == STR) {
                Some(place) => format!("{}.len()", place.text),
                None => self.expression(ty, depth),
            },
            5 if *ty == Ty::prim("u8") => {
                format!(
                    "({} + \"!?\")[{}]",
                    self.expression(&STR, depth),
                    self.small(0, if self.takes_hazard() { 3 } else { 1 })
                )
            }
            _ => {
                let (left, (operator, right)) = (self.expression(ty, depth), self.operation(ty, depth));
                format!("({left} {operator} {right})")
            }
        }
    }

    /// An operator on numbers and its right operand.
    pub(super) fn operation(&mut self, ty: &Ty, depth: i32) -> (&'static str, String) {
        let operators = ["+", "-", "*", "/", "+", "-", "%", "&", "|", "^", "<<", ">>"];
        let operator = self.dice.pick(if ty.is_float() { &operators[..4] } else { &operators });
        let ty = if matches!(operator, "<<" | ">>") { self.any_integer() } else { ty.clone() };
        let right =
            if self.dice.percent(35) { format!("({})", self.literal(&ty)) } else { self.expression(&ty, depth) };
        let is_other_constant =
            right.trim_start_matches(['(', '-']).starts_with(|c| ('1'..='9').contains(&c)) && !right.contains(' ');
        let may_panic = matches!(operator, "/" | "%") && ty.is_integer() && !is_other_constant;
        (operator, if may_panic && !self.takes_hazard() { format!("({right} | 1)") } else { right })
    }

    pub(super) fn condition(&mut self, depth: i32) -> String {
        let has_identity = |ty: &Ty| ty.is_array() || *ty == STR || self.kind(ty) == Some(Kind::Class);
        let (ty, operators): (Ty, &[&str]) = match self.dice.range(0..=9) {
            0 => return format!("(!{})", self.expression(&BOOL, depth)),
            1 | 2 => (BOOL, &["&&", "||", "&&", "||", "==", "!="]),
            3 | 4 => (self.place_where(|place| has_identity(&place.ty)).map_or(I64, |place| place.ty), &["==", "!="]),
            5 if self.has(Topic::Operators) => (self.plain_enum().unwrap_or(I64), &["==", "!="]),
            _ => return self.comparison(&self.any_numeric(), depth),
        };
        self.binary(&ty, operators, depth)
    }

    pub(super) fn comparison(&mut self, ty: &Ty, depth: i32) -> String {
        self.binary(ty, &COMPARISONS, depth)
    }

    fn binary(&mut self, ty: &Ty, operators: &[&str], depth: i32) -> String {
        format!("({} {} {})", self.expression(ty, depth), self.dice.pick(operators), self.expression(ty, depth))
    }
}
