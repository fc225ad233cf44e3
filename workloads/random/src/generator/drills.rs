//! Many statements about a few values. Among all that is in scope, two statements seldom meet on one value.

use itertools::Itertools;

use super::Generator;
use super::numbers::limits;
use super::scope::Access;
use super::types::Kind;
use crate::ty::{Head, Ty, UNIT};

impl Generator<'_> {
    /// A block that sees only what it declares, and the values of type parameters that it may need.
    pub(super) fn drill(&mut self) -> String {
        self.nested(|this| {
            this.scope.places.retain(|place| !place.ty.is_concrete() || place.text == "fuel");
            let outer = this.scope.places.len();
            let drills = [Self::integer_drill, Self::alias_drill, Self::value_drill, Self::garbage_drill];
            let text = this.dice.pick(&drills)(this).unwrap_or_default();
            format!("{{\n{text}{}}}\n", this.observe_some(outer))
        })
    }

    /// Tests within tests, which run for values on both sides of their constants.
    fn integer_drill(&mut self) -> Option<String> {
        let ty = self.any_integer();
        let ((least, greatest), prims) = (limits(&ty), std::mem::replace(&mut self.prims, vec![ty.clone()]));
        let text = self.nested(|this| {
            let (mut opening, mut closing) = (String::new(), "}\n".repeat(2));
            for _ in 0..2 {
                let (name, first) = (this.variable(&ty, Access::Read), this.dice.pick(&[0, 0, least, greatest]));
                let start = this.dice.pick(&[format!("{first}{ty}"), format!("opaque({first}{ty})")]);
                opening += &format!("for k in 0{ty}..12 {{\nlet {name} = {start} + k - 3;\n");
            }
            for _ in 0..this.dice.range(1..=3) {
                let test = if this.dice.percent(60) { this.bounding(&ty) } else { this.comparison(&ty, 0) };
                opening += &format!("if {test} {{\n{}", this.let_of(&ty, 1).1);
                closing += "}\n";
            }
            for _ in 0..4 {
                let (operand, (operator, right)) = (this.expression(&ty, 0), this.operation(&ty, 0));
                let value = this.dice.pick(&[format!("{operand} {operator} {right}"), format!("{operand} + 2")]);
                let (name, statement) = this.bind(&ty, &value);
                let tests = [this.bounding(&ty), format!("{name} < {operand}"), format!("{name} < 1")];
                let sum =
                    tests.iter().fold(format!("{name} as i64"), |sum, test| format!("({sum}) * 2 + ({test}) as i64"));
                opening += &format!("{statement}note({sum});\n");
            }
            opening + &closing
        });
        self.prims = prims;
        Some(text)
    }

    /// A test of a variable against a small constant, from which an optimizer learns its range.
    fn bounding(&self, ty: &Ty) -> String {
        let variable = self.place_where(|place| place.ty == *ty).expect("the drill has declared one");
        format!("{} {} {}", variable.text, self.dice.pick(&[">", ">=", ">=", "<", "<=", "!="]), self.dice.range(0..=4))
    }

    /// Loads and stores through references that may be one, also from a closure and in a loop.
    fn alias_drill(&mut self) -> Option<String> {
        let ty = self.mutable_type()?;
        let (first, mut text) = self.let_of(&ty, 1);
        let (second, statement) = self.let_of(&ty, 1);
        let either = format!("if opaque({}) {{ {first} }} else {{ {second} }}", self.dice.percent(50));
        let (third, choice) = self.bind(&ty, &either);
        text += &(statement + &choice);
        // One part is read before and after a store to it by another name.
        if let Some(part) = self.dice.recent(self.parts("", &ty)) {
            for name in [first, second] {
                let read = format!("{name}{}", part.text);
                text += &self.bind(&part.ty, &read).1;
                let value =
                    if self.can_build(&part.ty) { self.build(&part.ty, 0) } else { self.expression(&part.ty, 0) };
                text += &format!("{third}{} = {value};\n", part.text);
                let (after, statement) = self.bind(&part.ty, &read);
                text += &(statement + &self.observation(&after, &part.ty));
            }
        }
        if self.dice.percent(50) {
            let (change, name) = (self.effect(), self.variable(&Ty::of(Head::Fn, UNIT), Access::Read));
            text += &format!("let {name} = {}({change});\n", self.dice.pick(&["", "opaque"]));
        }
        let steps = |this: &mut Self| (0..this.dice.range(1..=4)).map(|_| this.alias_step()).join("");
        text += &steps(self);
        text += &self.nested(|this| format!("for k in 0..{} {{\n{}}}\n", this.small(0, 3), steps(this)));
        Some(text + &steps(self))
    }

    /// A closure that changes what it has captured.
    fn effect(&mut self) -> String {
        self.nested(|this| {
            this.enter_closure(&UNIT);
            format!("|| {{\n{}}}", this.assignment(0).unwrap_or_default())
        })
    }

    fn alias_step(&mut self) -> String {
        let place = self.place_where(|place| place.access == Access::Shared);
        let step = match self.dice.range(0..=9) {
            0..=3 => self.assignment(1),
            4..=6 => place.map(|place| self.observation(&place.text, &place.ty)),
            7 => self.assignment(1).map(|assignment| format!("if {} {{\n{assignment}}}\n", self.condition(0))),
            _ => self.indirect_call(None, 1).or_else(|| self.any_call(None, 1)).map(|(call, _)| call + ";\n"),
        };
        step.unwrap_or_default()
    }

    /// Copies of a value that lies in memory, which must not change when their originals do.
    fn value_drill(&mut self) -> Option<String> {
        let ty = (0..8).map(|_| self.makeable_type(2)).max_by_key(|ty| self.weight(ty))?;
        let (array, mut text) = self.let_of(&Ty::of(Head::Array, ty.clone()), 0);
        let value = if self.can_build(&ty) { self.build(&ty, 1) } else { self.expression(&ty, 1) };
        text += &format!("let mut {} = {value};\n", self.variable(&ty, Access::Local));
        let step = |this: &mut Self| {
            let target = this.place_where(|place| place.ty == ty && place.access != Access::Read)?.text;
            let source = this.expression(&ty, this.dice.pick(&[-1, -1, 1]));
            Some(match this.dice.range(0..=3) {
                0 => this.bind(&ty, &target).1 + &format!("{target} = {source};\n"),
                1 => this.bind(&ty, &format!("Array::filled(1, {target})[{{ {target} = {source}; 0 }}]")).1,
                _ => format!("{target} = {source};\n"),
            })
        };
        let steps = |this: &mut Self| (0..this.dice.range(1..=3)).filter_map(|_| step(this)).join("");
        text += &steps(self);
        text += &self.nested(|this| {
            let outer = this.scope.places.len();
            for element in ["k", "3 - k"] {
                this.declare(&format!("{array}[{element}]"), &ty, Access::Shared);
            }
            format!("for k in 0..{} {{\n{}{}}}\n", this.small(1, 4), steps(this), this.observe_some(outer))
        });
        Some(text + &self.observation(&array, &Ty::of(Head::Array, ty)))
    }

    /// Stores new objects into an old one while others die, and then reads them.
    fn garbage_drill(&mut self) -> Option<String> {
        let ty = if self.dice.percent(50) { self.mutable_type()? } else { Ty::of(Head::Array, self.makeable_type(2)) };
        let (name, mut text) = self.let_of(&ty, 1);
        // Only code that runs once can afford to fill the nursery.
        let is_once = self.scope.loops == 0 && self.scope.result.is_none() && self.dice.percent(20);
        let collect = if is_once { "churn();\n" } else { "opaque([0u8; 9]);\n" };
        text += &format!("opaque({name});\n{collect}");
        for part in self.parts(&name, &ty).into_iter().take(3) {
            if self.can_build(&part.ty) {
                text += &format!("{} = {};\n", part.text, self.build(&part.ty, 1));
            }
        }
        if ty.head == Head::Array && self.can_build(&ty.args[0]) {
            text += &format!("put({name}, {name}.len() - 1, {});\n", self.build(&ty.args[0], 1));
        }
        text += &format!("{collect}for k in 0..3 {{\nopaque(k.to_str());\n}}\n");
        Some(text + &self.observation(&name, &ty))
    }

    fn mutable_type(&self) -> Option<Ty> {
        let is_mutable = |ty: &Ty| ty.is_array() || self.kind(ty) == Some(Kind::Class);
        (0..12).map(|_| self.makeable_type(2)).find(is_mutable)
    }
}
