//! Parses items.

use thin_vec::{ThinVec, thin_vec};

use super::Extent;
use super::ast::{Adt, Bench, Binding, Directive, Function, Global, Impl, Path, Segment, Trait, TypeKind, Variant};
use super::parser::{Parsed, Parser};
use super::token::Kind;
use crate::tree::{AdtKind, DirectiveKind, Inline};

/// Where a function stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Unit,
    Impl,
    Trait,
}

impl Parser<'_> {
    pub fn items(&mut self) {
        while self.peek() != Kind::End {
            let start = self.position;
            if self.item().is_err() {
                self.unit.lacks_items = true;
                if self.recover(start, Self::starts_item).is_err() {
                    return;
                }
            }
        }
    }

    fn starts_item(&self) -> bool {
        use Kind::*;
        match self.peek() {
            Use | Struct | Enum | Trait | Impl | Const | Static | Hash => true,
            Fn => self.ahead(1).kind == Name,
            _ => self.text(self.here()) == "class" && self.ahead(1).kind == Name,
        }
    }

    /// `class`, `specialize` and the directives are keywords only here.
    fn item(&mut self) -> Parsed<()> {
        match self.text(self.here()) {
            "use" => {
                self.take();
                let name = self.name()?;
                self.unit.uses.push(name);
                self.semicolon()
            }
            "struct" => self.adt(AdtKind::Struct),
            "enum" => self.adt(AdtKind::Enum),
            "class" => self.adt(AdtKind::Class),
            "trait" => self.trait_item(),
            "impl" => self.impl_item(),
            "const" => self.global().map(|item| self.unit.consts.push(item)),
            "static" => self.global().map(|item| self.unit.statics.push(item)),
            "instantiate" => self.directive(DirectiveKind::Instantiate),
            "do_not_instantiate" => self.directive(DirectiveKind::DoNotInstantiate),
            "can_instantiate" => self.directive(DirectiveKind::CanInstantiate),
            "#" | "fn" | "specialize" => self.function(Place::Unit).map(|item| match *item.name.args {
                [] => self.unit.functions.push(item),
                _ => self.unit.specializations.push(item),
            }),
            _ => Err(self.unexpected("an item")),
        }
    }

    fn adt(&mut self, kind: AdtKind) -> Parsed<()> {
        self.take();
        let (name, params) = (self.name()?, self.unbounded_generics()?);
        let variants = if kind == AdtKind::Enum {
            self.list(Kind::OpenBrace, Self::variant)?
        } else {
            let fields = self.list(Kind::OpenBrace, |this| {
                let name = this.name()?;
                this.expect(Kind::Colon, "`:`")?;
                Ok((Some(name), this.ty()?))
            })?;
            thin_vec![Variant { name, has_parentheses: false, fields }]
        };
        self.unit.adts.push(Adt { kind, name, params, variants });
        Ok(())
    }

    fn variant(&mut self) -> Parsed<Variant> {
        let name = self.name()?;
        let has_parentheses = self.peek() == Kind::OpenParen;
        let fields = has_parentheses.then(|| self.list(Kind::OpenParen, |this| Ok((None, this.ty()?)))).transpose()?;
        Ok(Variant { name, has_parentheses, fields: fields.unwrap_or_default() })
    }

    fn trait_item(&mut self) -> Parsed<()> {
        self.take();
        let (name, params, mut methods) = (self.name()?, self.unbounded_generics()?, Vec::new());
        if self.peek() == Kind::Colon {
            return Err(self.error(self.here(), "a trait has no supertraits", "name both traits in each bound"));
        }
        self.members(|this| this.function(Place::Trait).map(|method| methods.push(method)))?;
        self.unit.traits.push(Trait { name, params, methods });
        Ok(())
    }

    fn impl_item(&mut self) -> Parsed<()> {
        let first = self.take();
        let (generics, mut self_ty, mut of_trait) = (self.generics()?, self.ty()?, None);
        if self.eat(Kind::For) {
            let TypeKind::Named(segment) = self_ty.kind else {
                return Err(self.error(self_ty.at, "expected a trait, found a type", "not a trait"));
            };
            (of_trait, self_ty) = (Some(segment), self.ty()?);
        }
        let (header, mut functions, mut statics) = (self.since(first), Vec::new(), Vec::new());
        self.members(|this| match this.peek() {
            Kind::Static => this.global().map(|member| statics.push(member)),
            _ => this.function(Place::Impl).map(|member| functions.push(member)),
        })?;
        self.unit.impls.push(Impl { header, generics, of_trait, self_ty, functions, statics });
        Ok(())
    }

    fn members(&mut self, mut member: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.bracketed(Kind::OpenBrace, |this| {
            while !matches!(this.peek(), Kind::CloseBrace | Kind::End) {
                member(this)?;
            }
            Ok(())
        })
    }

    fn global(&mut self) -> Parsed<Global> {
        self.take();
        let name = self.name()?;
        self.expect(Kind::Colon, "`:`")?;
        let ty = self.ty()?;
        self.expect(Kind::Equal, "`=`")?;
        let value = self.literal()?;
        self.semicolon()?;
        Ok(Global { name, ty, value })
    }

    fn directive(&mut self, kind: DirectiveKind) -> Parsed<()> {
        let first = self.take();
        let (path, of_trait) = if self.peek() == Kind::Less { self.trait_path()? } else { (self.path()?, None) };
        self.semicolon()?;
        let at = self.since(first);
        self.unit.directives.push(Directive { at, kind, path, of_trait });
        Ok(())
    }

    /// `<Type as Trait>::method`.
    fn trait_path(&mut self) -> Parsed<(Path, Option<Segment>)> {
        let (owner, of_trait) = self.bracketed(Kind::Less, |this| {
            let owner = this.type_segment()?;
            this.expect(Kind::As, "`as`")?;
            Ok((owner, this.type_segment()?))
        })?;
        self.expect(Kind::ColonColon, "`::`")?;
        let last = Segment::plain(self.name()?);
        Ok((Path { owner: Some(Box::new(owner)), last }, Some(of_trait)))
    }

    fn function(&mut self, place: Place) -> Parsed<Function> {
        let first = self.here();
        let (mut inline, mut bench) = (Inline::Auto, None);
        while place != Place::Trait && self.eat(Kind::Hash) {
            self.bracketed(Kind::OpenBracket, |this| this.attribute(&mut inline, &mut bench))?;
        }
        let specializes = place == Place::Unit && self.text(self.here()) == "specialize" && self.eat(Kind::Name);
        if let Some(bench) = bench.as_ref().filter(|_| specializes || place != Place::Unit) {
            return Err(self.error(
                bench.at,
                "`#[bench]` stands only on an ordinary free function",
                "not allowed here",
            ));
        }
        self.expect(Kind::Fn, "`fn`")?;
        let (name, generics) = if specializes {
            (self.specialized_instance()?, ThinVec::new())
        } else {
            (Segment::plain(self.name()?), self.generics()?)
        };
        let has_self = self.ahead(1 + usize::from(self.ahead(1).kind == Kind::Mut)).kind == Kind::SelfValue;
        let mut may_be_self = place != Place::Unit;
        let params = self.list(Kind::OpenParen, |this| this.parameter(std::mem::take(&mut may_be_self)))?;
        let result = self.result_type()?;

        let errors = self.errors;
        let body = match (place, self.peek()) {
            (Place::Trait, Kind::OpenBrace) => {
                return Err(self.error(self.here(), "a trait's method has no body", "write it in each impl"));
            }
            (Place::Trait, _) => self.semicolon().map(|()| None)?,
            (_, Kind::Semicolon) if self.source.is_interface => self.semicolon().map(|()| None)?,
            _ => Some(self.block()?).filter(|_| self.errors == errors),
        };
        Ok(Function { at: self.since(first), name, inline, bench, generics, has_self, params, result, body })
    }

    fn specialized_instance(&mut self) -> Parsed<Segment> {
        let instance = self.type_segment()?;
        if instance.args.is_empty() {
            return Err(self.error(
                instance.name,
                "`specialize` needs type arguments",
                "say which instance it replaces",
            ));
        }
        Ok(instance)
    }

    fn parameter(&mut self, may_be_self: bool) -> Parsed<Binding> {
        if self.ahead(usize::from(self.peek() == Kind::Mut)).kind == Kind::SelfValue {
            let (mutable, name) = (self.eat(Kind::Mut), self.take());
            if !may_be_self {
                return Err(self.error(name, "`self` can only be the first parameter of a method", "not allowed here"));
            }
            return Ok(Binding { name, mutable, ty: None });
        }
        let binding = self.binding()?;
        if binding.ty.is_none() {
            return Err(self.unexpected("`:` and a type"));
        }
        Ok(binding)
    }

    /// `mut name: Type`, where `mut` and the type may be missing.
    pub fn binding(&mut self) -> Parsed<Binding> {
        let mutable = self.eat(Kind::Mut);
        let name = if mutable { self.name()? } else { self.name_or_underscore()? };
        Ok(Binding { name, mutable, ty: self.eat(Kind::Colon).then(|| self.ty()).transpose()? })
    }

    pub fn name_or_underscore(&mut self) -> Parsed<Extent> {
        if self.peek() == Kind::Underscore { Ok(self.take()) } else { self.name() }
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
            (other, _) => {
                let label = "the attributes are `inline`, `noinline` and `bench`";
                return Err(self.error(name, &format!("unknown attribute `{other}`"), label));
            }
        }
        Ok(())
    }

    fn bench(&mut self, first: Extent) -> Parsed<Bench> {
        let settings = self.list(Kind::OpenParen, |this| {
            let key = this.name()?;
            this.expect(Kind::Equal, "`=`")?;
            Ok((this.text(key), this.literal()?))
        })?;
        let at = self.since(first);
        match settings[..] {
            [("n", n)] => Ok(Bench { at, n, expect: None }),
            [("n", n), ("expect", sum)] | [("expect", sum), ("n", n)] => Ok(Bench { at, n, expect: Some(sum) }),
            _ => Err(self.error(at, "`#[bench]` takes `n` and perhaps `expect`", "write `bench(n = N, expect = SUM)`")),
        }
    }
}
