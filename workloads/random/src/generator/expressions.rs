//! Expressions of any type. Each can stand as an operand, so whatever is not a path or a call is in parentheses.
//!
//! `depth` is how many more levels may be interesting. Below zero an expression is the shortest that there is.

use itertools::Itertools;

use super::bounds::{MAKE, NUMBER};
use super::scope::Access;
use super::topics::Topic;
use super::types::Kind;
use super::{Generator, MIN_LENGTH};
use crate::ty::{BOOL, Head, STR, Ty};

impl Generator<'_> {
    pub(super) fn expressions(&mut self, types: &[Ty], depth: i32) -> Vec<String> {
        types.iter().map(|ty| self.expression(ty, depth)).collect()
    }

    /// The type must be one that can be made here.
    pub(super) fn expression(&mut self, ty: &Ty, depth: i32) -> String {
        if let Some(text) = (depth > 0).then(|| self.compound(ty, depth)).flatten() {
            return text;
        }
        let reuse = if depth < 0 && !ty.is_number() { 100 } else { 65 };
        match self.place_where(|place| place.ty == *ty && place.text != "trace") {
            Some(place) if self.dice.percent(reuse) || !self.can_build(ty) => place.text,
            _ => self.build(ty, depth),
        }
    }

    fn compound(&mut self, ty: &Ty, depth: i32) -> Option<String> {
        let inner = depth - 1;
        if let Some(operand) = self.propagated(ty).filter(|_| self.dice.percent(20)) {
            return Some(format!("({}?)", self.expression(&operand, inner)));
        }
        Some(match self.dice.range(0..=29) {
            0..=4 => self.any_call(Some(ty), depth)?.0,
            5..=7 => self.indirect_call(Some(ty), depth)?.0,
            8 | 9 => {
                let (condition, yes) = (self.expression(&BOOL, inner), self.expression(ty, inner));
                let jump = self.dice.percent(12).then(|| self.jump()).flatten();
                let no = jump.unwrap_or_else(|| self.expression(ty, inner));
                format!("(if {condition} {{ {yes} }} else {{ {no} }})")
            }
            10 | 11 => format!("({})", self.matching(inner, |this| this.expression(ty, inner))?),
            12 => self.nested(|this| format!("({{\n{}{}\n}})", this.statements(1, inner), this.expression(ty, inner))),
            13 => format!("opaque({})", self.expression(ty, inner)),
            14 | 15 => {
                let array = self.place_where(|place| place.ty.is_array() && place.ty.args[0] == *ty)?;
                self.element(&array.text, inner)
            }
            16 => {
                let whole = self.makeable_type(1);
                let part = self.dice.recent(self.parts("", &whole).into_iter().filter(|part| part.ty == *ty))?;
                self.expression(&whole, inner) + &part.text
            }
            17 | 18 if self.implements(ty, &MAKE) => self.made(ty),
            _ if ty.is_number() => self.arithmetic(ty, inner),
            _ if self.implements(ty, &NUMBER) => self.generic_arithmetic(ty, inner),
            _ if *ty == STR && self.tries(Topic::Conveniences, 50) => self.derived_text(inner),
            _ if *ty == BOOL => self.condition(inner),
            _ if *ty == STR && self.dice.percent(50) => {
                format!("({}).to_str()", self.expression(&self.any_integer(), inner))
            }
            _ if *ty == STR => format!("({} + {})", self.expression(ty, inner), self.literal(ty)),
            _ => return None,
        })
    }

    /// A slice, or the text of a float or a `bool`.
    fn derived_text(&mut self, depth: i32) -> String {
        let (from, to) = (self.small(0, 1), self.small(1, if self.takes_hazard() { 12 } else { 3 }));
        match self.dice.range(0..=2) {
            0 => format!("({} + \"xyz\").slice({from}, {to})", self.expression(&STR, depth)),
            1 => format!(
                "str::from_bytes({}, {from}, {to})",
                self.expression(&Ty::of(Head::Flat, Ty::prim("u8")), depth)
            ),
            _ => format!("({}).to_str()", self.expression(&self.any_prim(), depth)),
        }
    }

    /// A call of `R1`'s method without `self`, in one of its spellings.
    fn made(&mut self, ty: &Ty) -> String {
        let seed = self.place_where(|place| place.text == "seed").map_or_else(|| self.small(0, 9), |place| place.text);
        match self.dice.range(0..=4) {
            0..=2 if ty.has_path() => format!("{}::make({seed})", ty.path()),
            3 => format!("({{ let made: {ty} = R1::make({seed}); made }})"),
            4 => format!("(opaque(<{ty} as R1>::make))({seed})"),
            _ => format!("(<{ty} as R1>::make({seed}))"),
        }
    }

    /// A `match` on an enum in scope or a new one, whose arms `arm` writes.
    pub(super) fn matching(&mut self, depth: i32, mut arm: impl FnMut(&mut Self) -> String) -> Option<String> {
        if self.tries(Topic::Patterns, 60) {
            return Some(self.full_matching(depth, arm));
        }
        let known = self.place_where(|place| self.kind(&place.ty) == Some(Kind::Enum));
        let ty = known.map_or_else(|| self.makeable_type(2), |place| place.ty);
        (self.kind(&ty) == Some(Kind::Enum)).then_some(())?;
        let mut text = format!("match {} {{\n", self.expression(&ty, depth));
        let mut has_rest = false;
        for (index, fields) in self.variants(&ty).iter().enumerate() {
            if self.dice.percent(20) {
                has_rest = true;
                continue;
            }
            text += &self.nested(|this| {
                let names = fields.iter().map(|ty| this.variable(ty, Access::Read)).collect_vec();
                format!("{} => {},\n", this.variant(&ty, index, &names), arm(this))
            });
        }
        if has_rest {
            text += &format!("_ => {},\n", arm(self));
        }
        Some(text + "}")
    }

    /// A new value, from its parts.
    pub(super) fn build(&mut self, ty: &Ty, depth: i32) -> String {
        match ty.head {
            Head::Unit => "()".to_owned(),
            Head::Prim(_) if self.dice.percent(25) => format!("opaque({})", self.literal(ty)),
            Head::Prim(_) | Head::Str => format!("({})", self.literal(ty)),
            Head::Param(_) if self.implements(ty, &MAKE) => self.made(ty),
            Head::Param(_) => format!("({} as {ty})", self.literal(&self.any_number())),
            Head::Tuple(_) => format!("({})", self.expressions(&ty.args, depth - 1).join(", ")),
            Head::Dyn(_) => self.build_object(ty, depth),
            Head::Array | Head::Flat => self.build_array(ty, depth),
            Head::Fn => {
                let name = self.function_value(ty).filter(|_| self.dice.percent(75));
                name.unwrap_or_else(|| format!("({})", self.closure(ty, depth, true)))
            }
            Head::Named(_) => self.build_named(ty, depth),
        }
    }

    fn build_array(&mut self, ty: &Ty, depth: i32) -> String {
        let length = match self.dice.range(0..=99) {
            // Long arrays span several cards, and the longest are never copied.
            0 if ty.head == Head::Array => self.dice.pick(&["70", "300", "4500"]).to_owned(),
            _ if self.takes_hazard() && self.dice.percent(10) => self.small(-1, 2),
            _ => self.small(MIN_LENGTH, MIN_LENGTH + 5),
        };
        let element = self.expression(&ty.args[0], depth - 1);
        if ty.head == Head::Flat {
            format!("[{element}; {length}]")
        } else {
            format!("Array::filled({length}, {element})")
        }
    }

    fn build_named(&mut self, ty: &Ty, depth: i32) -> String {
        let mut variants = self.variants(ty).into_iter().enumerate().filter(|(_, fields)| self.can_make_all(fields));
        let chosen = if depth < -1 { variants.next() } else { self.dice.recent(variants) };
        let (index, fields) = chosen.expect("the type can be built");
        let values = self.expressions(&fields, if fields.len() > 3 { depth.min(0) - 1 } else { depth - 1 });
        if self.kind(ty) == Some(Kind::Enum) {
            return format!("{}::{}", ty.path(), self.variant(ty, index, &values));
        }
        let mut fields = values.iter().enumerate().map(|(index, value)| format!("f{index}: {value}")).collect_vec();
        if self.dice.percent(20) {
            fields.reverse();
        }
        format!("({} {{ {} }})", ty.path(), fields.join(", "))
    }

    /// Without parentheses. Its parameters need no types where a bound gives them.
    pub(super) fn closure(&mut self, ty: &Ty, depth: i32, is_annotated: bool) -> String {
        let (result, params) = ty.args.split_last().expect("a function has a result");
        self.nested(|this| {
            this.enter_closure(result);
            let mut params = params.iter().map(|ty| {
                let name = this.variable(ty, Access::Read);
                if is_annotated { format!("{name}: {ty}") } else { name }
            });
            let params = params.join(", ");
            let effects = this.statements(if depth > 0 && this.dice.percent(50) { 1 } else { 0 }, depth - 1);
            format!("|{params}| -> {result} {{\n{effects}{}\n}}", this.expression(result, depth - 1))
        })
    }
}
