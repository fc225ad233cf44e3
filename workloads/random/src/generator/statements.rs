//! Statements. Each ends its line, so that the shrinker can take it out.

use super::Generator;
use super::scope::Access;
use super::topics::Topic;
use crate::ty::{BOOL, STR, Ty};

impl Generator<'_> {
    pub(super) fn statements(&mut self, count: u32, depth: i32) -> String {
        (0..count).map(|_| self.statement(depth).unwrap_or_else(|| self.any_let(depth))).collect()
    }

    /// Statements in braces, after those that `opening` writes.
    pub(super) fn block(&mut self, depth: i32, opening: impl FnOnce(&mut Self) -> String) -> String {
        self.nested(|this| {
            let outer = this.scope.places.len();
            let text = opening(this) + &this.statements(this.dice.range(1..=2), depth - 1);
            format!("{{\n{text}{}}}", this.observe_some(outer))
        })
    }

    pub(super) fn plain_block(&mut self, depth: i32) -> String {
        self.block(depth, |_| String::new())
    }

    fn statement(&mut self, depth: i32) -> Option<String> {
        if depth > 0 && self.dice.percent(self.loopiness) {
            return Some(self.array_statement(depth));
        }
        if depth > 1 && self.dice.percent(14) {
            return Some(self.drill());
        }
        if depth > 0 && self.tries(Topic::Patterns, 15) {
            return self.pattern_statement(depth);
        }
        if depth > 1 && self.tries(Topic::Iterators, 30) {
            return Some(self.iterator_statement(depth));
        }
        if !self.scope.labels.is_empty() && self.dice.percent(15) {
            let (condition, jump) = (self.condition(0), self.jump()?);
            return Some(format!("for k in 0..2 {{\nif k == 1 && {condition} {{\n{jump};\n}}\nnote(k);\n}}\n"));
        }
        Some(match self.dice.range(0..=if depth > 0 { 21 } else { 13 }) {
            0 | 1 => return None,
            2..=8 => self.assignment(depth)?,
            9 | 10 => {
                let (call, ty) = self.any_call(None, depth).or_else(|| self.indirect_call(None, depth))?;
                self.bind(&ty, &call).1
            }
            11 => {
                let place = self.place_where(|_| true)?;
                self.observation(&place.text, &place.ty)
            }
            12 => format!("if {} {{\n{};\n}}\n", self.condition(0), self.jump()?),
            13 => self.let_of(&self.function_type()?, 0).1,
            14 => format!("if {} {}\n", self.condition(depth - 1), self.plain_block(depth)),
            15 | 16 => {
                let condition = self.expression(&BOOL, depth);
                format!("if {condition} {} else {}\n", self.plain_block(depth), self.plain_block(depth))
            }
            17 | 18 => self.matching(depth - 1, |this| this.plain_block(depth))? + "\n",
            _ => self.counted_loop(depth),
        })
    }

    fn any_let(&mut self, depth: i32) -> String {
        self.let_of(&self.makeable_type(2), depth).1
    }

    /// A new variable of this type, and the statement that declares it.
    pub(super) fn let_of(&mut self, ty: &Ty, depth: i32) -> (String, String) {
        let value = self.expression(ty, depth);
        self.bind(ty, &value)
    }

    pub(super) fn bind(&mut self, ty: &Ty, value: &str) -> (String, String) {
        let (keyword, access) = self.dice.pick(&[("let", Access::Read), ("let mut", Access::Local)]);
        let name = self.variable(ty, access);
        let annotation = if self.dice.percent(30) { format!(": {}", self.type_text(ty)) } else { String::new() };
        (name.clone(), format!("{keyword} {name}{annotation} = {value};\n"))
    }

    pub(super) fn assignment(&mut self, depth: i32) -> Option<String> {
        let place = self.place_where(|place| place.access != Access::Read)?;
        Some(self.assign(&place.text, &place.ty, depth))
    }

    pub(super) fn assign(&mut self, target: &str, ty: &Ty, depth: i32) -> String {
        let (operator, value) = if ty.is_number() && self.dice.percent(60) {
            self.operation(ty, depth)
        } else {
            ("", self.expression(ty, depth.max(1)))
        };
        format!("{target} {operator}= {value};\n")
    }

    /// An expression that leaves the loop, the function or the program.
    pub(super) fn jump(&mut self) -> Option<String> {
        if self.takes_hazard() && self.dice.percent(30) {
            return Some(format!("panic({})", self.literal(&STR)));
        }
        if self.scope.loops > 0 && self.dice.percent(75) {
            let label = self.dice.recent(self.scope.labels.iter().rev()).filter(|_| self.dice.percent(75));
            return Some(
                self.dice.pick(&["break", "continue"]).to_owned() + &label.map_or(String::new(), |it| format!(" {it}")),
            );
        }
        let result = self.scope.result.clone()?;
        Some(format!("return {}", self.expression(&result, 0)))
    }
}
