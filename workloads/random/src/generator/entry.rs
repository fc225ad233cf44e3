//! Declares `main`, or a bench function with its set-up.

use super::Generator;
use super::scope::Access;
use super::topics::Topic;
use crate::ty::I64;

impl Generator<'_> {
    /// Calls what was declared last, which calls the rest, and ends on code that may panic.
    pub(super) fn declare_entry(&mut self) {
        let mut calls = String::new();
        for index in (0..self.callables.len()).rev().take(self.dice.range(2..=3)) {
            self.enter(Vec::new());
            let mut body = self.statements(self.dice.range(0..=1), 2);
            body.extend((0..self.dice.range(1..=2)).map(|_| self.try_out(index)));
            body += &self.statements(self.dice.range(0..=1), 2);
            calls += &self.declare_part(body);
        }
        for _ in 0..self.dice.pick(&[0, 1, 2, 2]) {
            calls += &self.declare_guarded_loop();
        }
        if self.dice.percent(30) {
            calls += &self.declare_flat_loop();
        }
        if self.dice.percent(10) {
            calls += &self.declare_large_frames();
        }
        calls += "print(trace);\n";
        if let Some(finale) = self.dice.recent(&self.finales) {
            calls += finale;
        } else if self.dice.percent(45) {
            self.enter(Vec::new());
            self.scope.hazard = 50;
            let body = self.statements(self.dice.range(0..=1), 1) + &self.array_statement(2);
            calls += &self.declare_part(body);
        }
        if self.has(Topic::Setup) {
            self.declare_bench(&calls);
        } else {
            self.emit(&format!("fn main() {{\n{calls}}}"));
        }
    }

    fn declare_bench(&mut self, calls: &str) {
        self.enter(Vec::new());
        let ty = self.any_type(2);
        let input = self.nested(|this| {
            this.declare("size", &I64, Access::Read);
            this.expression(&ty, 2)
        });
        self.emit(&format!("fn prepare(size: i64) -> {ty} {{\n{input}\n}}"));
        let observation = self.observation("input", &ty);
        let heading = format!("#[bench(n = 3, setup = prepare)]\nfn bench(input: {ty}) -> i64");
        self.emit(&format!("{heading} {{\n{observation}{calls}{observation}trace\n}}"));
    }

    /// Returns the statements that run it.
    fn declare_part(&mut self, body: String) -> String {
        let (name, observations) = (self.fresh("part"), self.observe_some(0));
        self.emit(&format!("{}fn {name}() {{\n{body}{observations}}}", self.attribute()));
        format!("{name}();\nprint(trace);\n")
    }
}
