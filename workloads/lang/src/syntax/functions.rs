//! Parses functions and their attributes.

use thin_vec::ThinVec;

use super::Extent;
use super::ast::{Bench, Binding, Function, NodeId, Pattern, PatternKind};
use super::parser::{Parsed, Parser};
use super::token::Kind;
use crate::tree::Inline;

/// Where a function stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Unit,
    Impl,
    Trait,
}

impl Parser<'_> {
    pub fn function(&mut self, place: Place) -> Parsed<Function> {
        let first = self.here();
        let (mut inline, mut bench) = (Inline::Auto, None);
        while self.eat(Kind::Hash) {
            self.bracketed(Kind::OpenBracket, |this| this.attribute(&mut inline, &mut bench))?;
        }
        let specializes = place == Place::Unit && self.text(self.here()) == "specialize" && self.eat(Kind::Name);
        if let Some(bench) = bench.as_ref().filter(|_| specializes || place != Place::Unit) {
            let message = "`#[bench]` stands only on an ordinary free function";
            return Err(self.error(bench.at, message, "not allowed here"));
        }
        self.expect(Kind::Fn, "`fn`")?;
        let replaces = specializes.then(|| self.item_path().map(Box::new)).transpose()?;
        let (name, generics) = match &replaces {
            Some(path) => (path.last.name, ThinVec::new()),
            None => (self.name()?, self.generics()?),
        };
        let has_self = self.ahead(1 + usize::from(self.ahead(1).kind == Kind::Mut)).kind == Kind::SelfValue;
        let mut may_be_self = place != Place::Unit || replaces.as_ref().is_some_and(|path| path.owner.is_some());
        let params = self.list(Kind::OpenParen, |this| this.parameter(std::mem::take(&mut may_be_self)))?;
        let (result, predicates) = (self.result_type()?, self.where_clause()?);
        let is_provided = place == Place::Trait && self.peek() == Kind::OpenBrace;
        let body = if place == Place::Trait && !is_provided { self.semicolon().map(|()| None)? } else { self.body()? };
        let at = self.since(first);
        Ok(Function {
            at,
            name,
            replaces,
            inline,
            bench,
            generics,
            predicates,
            has_self,
            params,
            result,
            is_provided,
            body,
        })
    }

    /// An interface leaves a body out with `;`, or with `{ .. }` where a `;` would say that there is none.
    fn body(&mut self) -> Parsed<Option<NodeId>> {
        if self.source.is_interface && self.eat(Kind::Semicolon) {
            return Ok(None);
        }
        if self.source.is_interface && self.ahead(1).kind == Kind::DotDot {
            return self.bracketed(Kind::OpenBrace, |this| Ok(this.take())).map(|_| None);
        }
        let errors = self.errors;
        Ok(Some(self.block()?).filter(|_| self.errors == errors))
    }

    fn parameter(&mut self, may_be_self: bool) -> Parsed<Binding> {
        if self.ahead(usize::from(self.peek() == Kind::Mut)).kind == Kind::SelfValue {
            let (mutable, at) = (self.eat(Kind::Mut), self.take());
            if !may_be_self {
                return Err(self.error(at, "`self` can only be the first parameter of a method", "not allowed here"));
            }
            return Ok(Binding { pattern: Pattern { at, kind: PatternKind::Name { mutable } }, ty: None });
        }
        let binding = self.binding()?;
        if binding.ty.is_none() {
            return Err(self.unexpected("`:` and a type"));
        }
        Ok(binding)
    }

    fn attribute(&mut self, inline: &mut Inline, bench: &mut Option<Bench>) -> Parsed<()> {
        let name = self.name()?;
        match (self.text(name), *inline) {
            ("inline", Inline::Auto | Inline::Always) => *inline = Inline::Always,
            ("noinline", Inline::Auto | Inline::Never) => *inline = Inline::Never,
            ("bench", _) if bench.is_none() => *bench = Some(self.bench(name)?),
            ("inline" | "noinline" | "bench", _) => {
                return Err(self.error(name, "this attribute conflicts with an earlier one", "remove one of them"));
            }
            ("derive", _) => {
                let label = "write the impls; a value is copied without any";
                return Err(self.error(name, "Gen has no `derive`", label));
            }
            (other, _) => {
                let label = "the attributes are `inline`, `noinline` and `bench`";
                return Err(self.error(name, &format!("unknown attribute `{other}`"), label));
            }
        }
        Ok(())
    }

    fn bench(&mut self, first: Extent) -> Parsed<Bench> {
        let (mut n, mut setup, mut expect) = (None, None, None);
        let are_wrong = self.list(Kind::OpenParen, |this| {
            let key = this.name()?;
            this.expect(Kind::Equal, "`=`")?;
            Ok(match this.text(key) {
                "n" => n.replace(this.literal()?).is_some(),
                "expect" => expect.replace(this.literal()?).is_some(),
                "setup" => setup.replace(this.expect(Kind::Name, "the name of a function")?).is_some(),
                _ => this.literal().map(|_| true)?,
            })
        })?;
        let at = self.since(first);
        match n {
            Some(n) if !are_wrong.contains(&true) => Ok(Bench { at, n, setup, expect }),
            _ => {
                let label = "write `bench(n = N, setup = FUNCTION, expect = SUM)`";
                Err(self.error(at, "`#[bench]` takes `n`, and perhaps `setup` and `expect`", label))
            }
        }
    }
}
