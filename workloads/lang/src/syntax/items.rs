//! Parses items.

use thin_vec::{ThinVec, thin_vec};

use super::Extent;
use super::ast::{Adt, Alias, Bound, Directive, Global, Impl, Trait, Type, TypeKind, Variant};
use super::functions::Place;
use super::parser::{Parsed, Parser};
use super::token::Kind;
use crate::tree::{AdtKind, DirectiveKind};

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
            Use | Struct | Enum | Trait | Const | Static | Hash => true,
            // These also stand within a signature.
            Impl | Type => self.starts_line() || matches!(self.previous().kind, CloseBrace | Semicolon),
            Fn => self.ahead(1).kind == Name,
            _ => match self.text(self.here()) {
                "class" => self.ahead(1).kind == Name,
                "specialize" => matches!(self.ahead(1).kind, Fn | Static),
                "pub" | "mod" | "macro_rules" => self.starts_line(),
                _ => false,
            },
        }
    }

    /// `class`, `specialize` and the directives are keywords only here.
    fn item(&mut self) -> Parsed<()> {
        match self.text(self.here()) {
            "use" => {
                self.take();
                let name = self.name()?;
                if self.peek() == Kind::ColonColon {
                    let label = format!("`use {};` brings every item of that unit into scope", self.text(name));
                    return Err(self.error(self.here(), "`use` takes the name of a unit, not a path", &label));
                }
                self.unit.uses.push(name);
                self.semicolon()
            }
            "struct" => self.adt(AdtKind::Struct),
            "enum" => self.adt(AdtKind::Enum),
            "class" => self.adt(AdtKind::Class),
            "type" => self.alias().map(|item| self.unit.aliases.push(item)),
            "trait" => self.trait_item(),
            "impl" => self.impl_item(),
            "const" => self.global().map(|item| self.unit.consts.push(item)),
            "static" => self.global().map(|item| self.unit.statics.push(item)),
            "instantiate" => self.directive(DirectiveKind::Instantiate),
            "do_not_instantiate" => self.directive(DirectiveKind::DoNotInstantiate),
            "can_instantiate" => self.directive(DirectiveKind::CanInstantiate),
            "specialize" if self.ahead(1).kind == Kind::Static => self.static_specialization(),
            "#" | "fn" | "specialize" => self.function(Place::Unit).map(|item| match item.replaces {
                None => self.unit.functions.push(item),
                Some(_) => self.unit.specializations.push(item),
            }),
            _ if self.starts_macro() => Err(self.refuse_macro()),
            _ => Err(self.unexpected("an item")),
        }
    }

    fn adt(&mut self, kind: AdtKind) -> Parsed<()> {
        self.take();
        let (name, params) = (self.name()?, self.unbounded_generics()?);
        if self.peek() == Kind::Where {
            return Err(self.refuse_bounds());
        }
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

    fn alias(&mut self) -> Parsed<Alias> {
        self.take();
        let (name, params) = (self.name()?, self.unbounded_generics()?);
        self.expect(Kind::Equal, "`=`")?;
        let ty = self.ty()?;
        self.semicolon().map(|()| Alias { name, params, ty })
    }

    fn trait_item(&mut self) -> Parsed<()> {
        self.take();
        let (name, params, supertraits) = (self.name()?, self.unbounded_generics()?, self.optional_bounds()?);
        let (predicates, mut associated, mut methods) = (self.where_clause()?, Vec::new(), Vec::new());
        self.members(|this| {
            if !this.eat(Kind::Type) {
                return this.function(Place::Trait).map(|method| methods.push(method));
            }
            associated.push(this.type_param()?);
            this.semicolon()
        })?;
        self.unit.traits.push(Trait { name, params, supertraits, predicates, associated, methods });
        Ok(())
    }

    fn impl_item(&mut self) -> Parsed<()> {
        let (first, generics) = (self.take(), self.generics()?);
        if self.ahead(1).kind == Kind::OpenParen && self.text(self.here()) == "Fn" {
            return Err(self.error(self.here(), "a program cannot implement `Fn`", "write a closure"));
        }
        let (mut self_ty, mut of_trait) = (self.ty()?, None);
        if self.eat(Kind::For) {
            let Type { kind: TypeKind::Named(of), .. } = self_ty else {
                return Err(self.error(self_ty.at, "expected a trait, found a type", "not a trait"));
            };
            (of_trait, self_ty) = (Some(Bound { of, bindings: ThinVec::new(), has_parentheses: false }), self.ty()?);
        }
        let (header, predicates) = (self.since(first), self.where_clause()?);
        let (mut associated, mut functions, mut statics) = (Vec::new(), Vec::new(), Vec::new());
        self.members(|this| match this.peek() {
            Kind::Type => this.alias().map(|member| associated.push(member)),
            Kind::Static => this.global().map(|member| statics.push(member)),
            _ => this.function(Place::Impl).map(|member| functions.push(member)),
        })?;
        self.unit.impls.push(Impl { header, generics, predicates, of_trait, self_ty, associated, functions, statics });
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
        self.global_named(name)
    }

    fn static_specialization(&mut self) -> Parsed<()> {
        self.position += 2;
        let path = self.item_path()?;
        let item = self.global_named(path.last.name)?;
        self.unit.static_specializations.push((path, item));
        Ok(())
    }

    fn global_named(&mut self, name: Extent) -> Parsed<Global> {
        self.expect(Kind::Colon, "`:`")?;
        let ty = self.ty()?;
        self.expect(Kind::Equal, "`=`")?;
        let value = self.literal()?;
        self.semicolon()?;
        Ok(Global { name, ty, value })
    }

    fn directive(&mut self, kind: DirectiveKind) -> Parsed<()> {
        let (first, path) = (self.take(), self.path()?);
        self.semicolon()?;
        let at = self.since(first);
        self.unit.directives.push(Directive { at, kind, path });
        Ok(())
    }
}
