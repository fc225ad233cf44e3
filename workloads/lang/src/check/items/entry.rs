//! Finds the root unit's entry points.

use crate::check::names::Item;
use crate::check::terms::Term;
use crate::check::{Checked, Checker};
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
            let bench = self.source(id).and_then(|source| source.bench.as_ref());
            if let Some(bench) = bench.filter(|_| self.program.functions[id].span.unit == root) {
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
        let integer = self.terms.prim(Prim::I64);
        let setup = bench.setup.map(|name| self.setup_function(name));
        let (input, message) = match setup {
            None => (integer, "a `#[bench]` function is a `fn(i64) -> i64`"),
            Some(setup) => {
                let input = setup.map_or(Term::Error, |setup| self.terms.known(self.program.functions[setup].result));
                (input, "a `#[bench]` function takes the result of its set-up, and returns `i64`")
            }
        };
        self.expect_signature(function, &[input, integer], message);
        let mut value = |literal| self.constant(literal, Prim::I64).unwrap_or_default() as i64;
        let (n, expect) = (value(bench.n), bench.expect.map(value));
        self.program.bench = Some(Bench { function, setup: setup.and_then(Result::ok), n, expect });
    }

    fn setup_function(&mut self, name: Extent) -> Checked<FnId> {
        let id = match self.item(name, "function")? {
            Item::Function(id) => id,
            other => return Err(self.wrong_kind(name, other.noun(), "a function")),
        };
        let function = &self.program.functions[id];
        let takes_n = matches!(function.params[..], [n] if self.terms.types.as_prim(n) == Some(Prim::I64));
        if !takes_n || !function.generics.is_empty() {
            return Err(self.error(name, "a set-up function is a `fn(i64) -> Input`", "this is not, or it is generic"));
        }
        Ok(id)
    }

    fn expect_signature(&mut self, function: FnId, wanted: &[Term], message: &str) {
        let source = self.source(function).expect("an entry point is written");
        if source.is_generic() {
            self.error(source.name, message, "this one has type parameters");
            return;
        }
        let found = self.function_signature(function, &[]);
        let (found, wanted) = (self.terms.apply(Head::Fn, &found), self.terms.apply(Head::Fn, wanted));
        if !self.terms.unify(found, wanted) {
            self.error(source.name, message, format!("this one is a {}", self.describe(found)));
        }
    }
}
