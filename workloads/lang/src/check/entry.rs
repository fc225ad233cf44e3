//! Finds the root unit's entry points.

use super::Checker;
use super::names::Item;
use super::terms::Term;
use crate::syntax::{Extent, ast};
use crate::tree::{Bench, FnId};
use crate::types::{Head, Prim};

impl Checker<'_> {
    pub fn find_entry_points(&mut self) {
        let root = self.program.root;
        self.enter_unit(root);
        if let Some(Item::Function(main)) = self.own_item("main") {
            self.expect_signature(main, &[self.terms.unit], "`main` is `fn main()`");
            self.program.main = Some(main);
        }
        for id in self.program.functions.indices() {
            let source = self.declarations[id].0;
            if let Some(bench) = source.bench.as_ref().filter(|_| self.program.functions[id].span.unit == root) {
                self.declare_bench(id, bench);
            }
        }
        if self.program.main.is_none() && self.program.bench.is_none() {
            self.error(Extent::default(), "the program has no entry point", "add `fn main()` or a `#[bench]` function");
        }
    }

    fn declare_bench(&mut self, function: FnId, bench: &ast::Bench) {
        if self.program.bench.is_some() {
            self.error(bench.at, "a program has only one `#[bench]` function", "this is another");
        }
        self.expect_signature(
            function,
            &[self.terms.prim(Prim::I64); 2],
            "a `#[bench]` function is a `fn(i64) -> i64`",
        );
        let mut value = |literal| self.constant(literal, Prim::I64).unwrap_or_default() as i64;
        let (n, expect) = (value(bench.n), bench.expect.map(value));
        self.program.bench = Some(Bench { function, setup: None, n, expect });
    }

    fn expect_signature(&mut self, function: FnId, wanted: &[Term], message: &str) {
        let source = self.declarations[function].0;
        if !source.generics.is_empty() {
            self.error(source.name.name, message, "this one has type parameters");
            return;
        }
        let found = self.function_signature(function, &[]);
        let (found, wanted) = (self.terms.apply(Head::Fn, &found), self.terms.apply(Head::Fn, wanted));
        if !self.terms.unify(found, wanted) {
            self.error(source.name.name, message, format!("this one is a {}", self.describe(found)));
        }
    }
}
