//! Loops around a read that is the same on every iteration, and that only something before it makes safe.
//!
//! Such a read is what an optimizer wants to move out of the loop. A function is put together from a [`Subject`], which
//! says what is read and when that is safe, and a guard, which keeps the read from running otherwise. It is then called
//! with arguments of both kinds.

use itertools::Itertools;

use super::Generator;
use super::bounds::SUM;
use super::scope::Access;
use crate::ty::{I64, Ty, angled};

/// A read that is safe only for some arguments.
#[derive(Default)]
pub struct Subject {
    pub params: Vec<(String, Ty)>,
    /// Statements before the loop.
    pub opening: String,
    /// Whether the read is safe, once the opening has passed.
    pub test: String,
    /// An `i64`.
    pub read: String,
    /// Statements that panic unless the test holds, without naming it. If there are any, one of them is the guard.
    pub implying: Vec<String>,
    /// Arguments, and whether the read is safe with them.
    pub cases: Vec<(Vec<String>, bool)>,
}

/// What happens where the read is not safe.
#[derive(PartialEq)]
enum Guard {
    /// The loop goes on, or is left.
    Passing,
    Panicking,
    /// The caller knows, and asks for no iterations.
    Count,
}

impl Generator<'_> {
    /// Returns statements that call the function. A call that must panic is left for the end of the program.
    pub(super) fn declare_guarded_loop(&mut self) -> String {
        let generics = vec![vec![SUM]; self.dice.pick(&[0, 0, 1])];
        self.enter(Vec::new());
        let args = (0..8).find_map(|_| self.solve(&generics, vec![None; generics.len()], 1));
        let args = args.unwrap_or_else(|| vec![I64; generics.len()]);
        let subject = if self.dice.percent(50) { self.variant_subject(&args) } else { self.element_subject(&args) };

        self.enter(generics);
        // The rows are shorter than other statements expect an array to be.
        for (name, ty) in subject.params.iter().filter(|(name, _)| name != "rows") {
            self.declare(name, ty, Access::Read);
        }
        let end = if !subject.implying.is_empty() && self.dice.percent(70) { "rows.len()" } else { "count" };
        let mut guard = Guard::Passing;
        let looping = self.loop_to(end, |this, k| {
            let step;
            (guard, step) = this.guarded_step(&subject);
            let [before, after] =
                [(); 2].map(|()| this.nested(|this| this.statements(this.dice.percent(12).into(), 0)));
            format!("{{\nlet k = {k};\n{before}{step}{after}}}")
        });
        let looping = if self.dice.percent(20) { format!("for outer in 0..2 {{\n{looping}}}\n") } else { looping };

        let (name, attribute) = (self.fresh("guarded"), if self.dice.percent(80) { "#[noinline]\n" } else { "" });
        let params = subject.params.iter().map(|(name, ty)| format!("{name}: {ty}, ")).join("");
        let heading =
            format!("fn {name}{}({params}count: i64, stop: i64) -> i64", if args.is_empty() { "" } else { "<T0: R0>" });
        self.emit(&format!("{attribute}{heading} {{\nlet mut total = 0;\n{}{looping}total\n}}", subject.opening));

        let mut calls = String::new();
        for (values, is_safe) in &subject.cases {
            let count = if !is_safe && guard == Guard::Count { 0 } else { self.dice.range(1..=3) };
            let stop = if *is_safe { self.dice.range(1..=4) } else { 0 };
            let values = values.iter().map(|value| format!("{value}, ")).join("");
            let call = format!("note({name}{}({values}opaque({count}), opaque({stop})));\n", angled("::", &args));
            match guard {
                Guard::Panicking if !is_safe => self.finales.push(call),
                _ => calls += &call,
            }
        }
        calls
    }

    /// The loop's step. It may use `k`, the counter, and `stop`, which is positive just when the read is safe.
    fn guarded_step(&mut self, subject: &Subject) -> (Guard, String) {
        let (read, test) = (format!("total = total * 3 + {};\n", subject.read), &subject.test);
        let test = if self.dice.percent(20) { self.dice.pick(&["(k < stop)", "(stop != 0)"]) } else { test };
        let leave = self.dice.pick(&["break", "continue", "return total - 1"]);
        let out = self
            .scope
            .labels
            .last()
            .map_or("return -1".to_owned(), |label| format!("{} {label}", self.dice.pick(&["break", "continue"])));
        let give_up = format!("tries += 1;\nif tries > 2 {{ {out}; }}\n");
        if !subject.implying.is_empty() {
            return (Guard::Panicking, self.dice.pick(&subject.implying) + &read);
        }
        let step = match self.dice.range(0..=11) {
            0 | 1 => format!("if !{test} {{ {leave}; }}\n{read}"),
            2 => format!("if k >= stop {{ {leave}; }}\n{read}"),
            3 => format!("if {test} {{\n{read}}}\n"),
            4 => format!("if !{test} || {} == 7 {{ {leave}; }}\ntotal += 1;\n", subject.read),
            5 => format!("let mut tries = 0;\nwhile !{test} {{\n{give_up}}}\n{read}"),
            6 => format!("let mut tries = 0;\nloop {{\nif {test} {{ break; }}\n{give_up}}}\n{read}"),
            7 => format!("for inner in 0..{} {{\nif !{test} {{ {out}; }}\n}}\n{read}", self.small(1, 2)),
            8 => format!("for inner in 0..({test} as i64) {{\n{read}}}\n"),
            9 => format!("let mut passed = false;\nif {test} {{ passed = true; }}\nif !passed {{ {leave}; }}\n{read}"),
            10 => return (Guard::Count, read),
            _ => {
                let check = [format!("require({});", subject.test), format!("total += 1 / ({} as i64);", subject.test)];
                return (Guard::Panicking, format!("{}\n{read}", self.dice.pick(&check)));
            }
        };
        (Guard::Passing, step)
    }
}
