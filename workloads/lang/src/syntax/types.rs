//! Parses types, paths, bounds and generic parameters.

use thin_vec::ThinVec;

use super::Extent;
use super::ast::{Bound, Owner, Path, Predicate, Segment, Type, TypeKind, TypeParam};
use super::parser::{Failed, Parsed, Parser};
use super::token::Kind;
use crate::types::Prim;

const MAX_PATH: usize = 16;
/// How many tokens the arguments of a type after `as` may have without a `::` before them.
const MAX_LOOKAHEAD: usize = 128;

/// Whether a `<` after a name opens its arguments. In an expression it compares.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Angle {
    Opens,
    Compares,
}

impl Parser<'_> {
    pub fn ty(&mut self) -> Parsed<Type> {
        let first = self.here();
        let kind = match self.peek() {
            Kind::Name | Kind::SelfType | Kind::Less | Kind::LessLess => return self.named_type(Angle::Opens),
            Kind::Underscore => {
                self.take();
                TypeKind::Inferred
            }
            Kind::OpenParen => {
                let mut fields = self.parenthesized(Self::ty)?;
                match fields.len() {
                    0 => TypeKind::Unit,
                    1 => fields.remove(0).kind,
                    _ => TypeKind::Tuple(fields),
                }
            }
            Kind::OpenBracket => TypeKind::PrimArray(Box::new(self.bracketed(Kind::OpenBracket, Self::ty)?)),
            Kind::Fn => {
                self.take();
                let params = self.list(Kind::OpenParen, Self::ty)?;
                TypeKind::Fn(params, self.linked(Self::result_type)?.map(Box::new))
            }
            Kind::Dyn => {
                self.take();
                TypeKind::Dyn(Box::new(self.bound()?))
            }
            Kind::Impl => {
                self.take();
                TypeKind::Impl(self.bounds()?)
            }
            _ => return Err(self.unexpected("a type")),
        };
        Ok(Type { at: self.since(first), kind })
    }

    /// The type after `as`. A `<` after its name compares, as in `x as i64 < y`, unless it opens what can only be arguments.
    pub fn cast_type(&mut self) -> Parsed<Type> {
        let is_named = matches!(self.peek(), Kind::Name | Kind::SelfType);
        let is_primitive = Prim::ALL.iter().any(|prim| prim.name() == self.text(self.here()));
        if is_named && (is_primitive || !self.has_arguments()) { self.named_type(Angle::Compares) } else { self.ty() }
    }

    /// Whether the next name is followed by `<`, what types are made of, and a `>` that has no operand after it.
    fn has_arguments(&self) -> bool {
        use Kind::*;
        let mut open = 0;
        for distance in 1..MAX_LOOKAHEAD {
            match self.ahead(distance).kind {
                Less => open += 1,
                _ if open == 0 => return false,
                Greater if open == 1 => {
                    let next = self.ahead(distance + 1).kind;
                    return matches!(next, Semicolon | Comma | CloseParen | CloseBracket | CloseBrace | As | Else)
                        || self.in_head && next == OpenBrace;
                }
                Greater => open -= 1,
                Name | SelfType | Underscore | Comma | ColonColon | Equal | Fn | Arrow | Dyn | As => {}
                OpenParen | CloseParen | OpenBracket | CloseBracket => {}
                _ => return false,
            }
        }
        false
    }

    pub fn result_type(&mut self) -> Parsed<Option<Type>> {
        self.eat(Kind::Arrow).then(|| self.ty()).transpose()
    }

    fn named_type(&mut self, angle: Angle) -> Parsed<Type> {
        let first = self.here();
        let path = self.path_with(angle)?;
        self.path_as_type(first, path)
    }

    fn path_as_type(&mut self, first: Extent, Path { owner, last }: Path) -> Parsed<Type> {
        let kind = match owner {
            None => TypeKind::Named(last),
            Some(owner) if last.args.is_empty() => TypeKind::Associated(owner, last.name),
            Some(_) => {
                let label = "an associated type has no arguments, and an imported type needs no path";
                return Err(self.error(last.name, "this path is not a type", label));
            }
        };
        Ok(Type { at: self.since(first), kind })
    }

    /// The `::<A, B>` that may follow `name`.
    pub fn segment(&mut self, name: Extent) -> Parsed<Segment> {
        self.segment_with(name, Angle::Compares)
    }

    fn segment_with(&mut self, name: Extent, angle: Angle) -> Parsed<Segment> {
        let args = if self.starts_arguments(angle) { self.list(Kind::Less, Self::ty)? } else { ThinVec::new() };
        Ok(Segment { name, args })
    }

    /// Takes the `::` of `::<`.
    fn starts_arguments(&mut self, angle: Angle) -> bool {
        self.opens_angle(1) && self.eat(Kind::ColonColon) || angle == Angle::Opens && self.opens_angle(0)
    }

    pub fn path(&mut self) -> Parsed<Path> {
        self.path_with(Angle::Compares)
    }

    /// A path outside of any expression, in which `Name<A>` is `Name::<A>`.
    pub fn item_path(&mut self) -> Parsed<Path> {
        self.path_with(Angle::Opens)
    }

    fn path_with(&mut self, angle: Angle) -> Parsed<Path> {
        let (first, mut length) = (self.here(), 1);
        let mut path = if self.opens_angle(0) {
            let owner = self.bracketed(Kind::Less, |this| {
                Ok(Owner { ty: this.ty()?, as_trait: this.eat(Kind::As).then(|| this.bound()).transpose()? })
            })?;
            self.member_of(owner, angle)?
        } else {
            let name = if self.peek() == Kind::SelfType { self.take() } else { self.name()? };
            Path { owner: None, last: self.segment_with(name, angle)? }
        };
        while self.peek() == Kind::ColonColon {
            length += 1;
            if length > MAX_PATH {
                let message = format!("this path is longer than the limit of {MAX_PATH} names");
                return Err(self.error(self.here(), &message, "name a part of it by a type parameter"));
            }
            let ty = self.path_as_type(first, path)?;
            path = self.member_of(Owner { ty, as_trait: None }, angle)?;
        }
        Ok(path)
    }

    fn member_of(&mut self, owner: Owner, angle: Angle) -> Parsed<Path> {
        self.expect(Kind::ColonColon, "`::`")?;
        let name = self.name()?;
        Ok(Path { owner: Some(Box::new(owner)), last: self.segment_with(name, angle)? })
    }

    pub fn bound(&mut self) -> Parsed<Bound> {
        let (name, mut args, mut bindings) = (self.expect(Kind::Name, "a trait")?, ThinVec::new(), ThinVec::new());
        let has_parentheses = self.peek() == Kind::OpenParen;
        if has_parentheses {
            args = self.list(Kind::OpenParen, Self::ty)?;
            args.push(self.linked(Self::result_type)?.unwrap_or(Type { at: name, kind: TypeKind::Unit }));
        } else if self.starts_arguments(Angle::Opens) {
            self.list(Kind::Less, |this| {
                if (this.peek(), this.ahead(1).kind) != (Kind::Name, Kind::Equal) {
                    return this.ty().map(|arg| args.push(arg));
                }
                let (name, _) = (this.take(), this.take());
                this.ty().map(|ty| bindings.push((name, ty)))
            })?;
        }
        Ok(Bound { of: Segment { name, args }, bindings, has_parentheses })
    }

    /// Bounds with `+` between them, and perhaps after the last.
    fn bounds(&mut self) -> Parsed<ThinVec<Bound>> {
        use Kind::*;
        let mut bounds = ThinVec::new();
        while !matches!(self.peek(), Comma | Greater | OpenBrace | Semicolon | CloseParen | Where) {
            bounds.push(self.bound()?);
            if !self.eat(Plus) {
                break;
            }
        }
        Ok(bounds)
    }

    /// The bounds after a `:`, if one follows.
    pub fn optional_bounds(&mut self) -> Parsed<ThinVec<Bound>> {
        if self.eat(Kind::Colon) { self.bounds() } else { Ok(ThinVec::new()) }
    }

    pub fn type_param(&mut self) -> Parsed<TypeParam> {
        Ok(TypeParam { name: self.name()?, bounds: self.optional_bounds()? })
    }

    /// The parameters of a function or impl, if it has any.
    pub fn generics(&mut self) -> Parsed<ThinVec<TypeParam>> {
        self.parameters(Self::type_param)
    }

    pub fn where_clause(&mut self) -> Parsed<ThinVec<Predicate>> {
        let mut predicates = ThinVec::new();
        let mut has_more = self.eat(Kind::Where);
        while has_more && !matches!(self.peek(), Kind::OpenBrace | Kind::Semicolon) {
            let subject = self.ty()?;
            self.expect(Kind::Colon, "`:`")?;
            predicates.push(Predicate { subject, bounds: self.bounds()? });
            has_more = self.eat(Kind::Comma);
        }
        Ok(predicates)
    }

    /// The parameters of a type or trait, if it has any.
    pub fn unbounded_generics(&mut self) -> Parsed<ThinVec<Extent>> {
        self.parameters(|this| {
            let name = this.name()?;
            if this.peek() == Kind::Colon { Err(this.refuse_bounds()) } else { Ok(name) }
        })
    }

    pub fn refuse_bounds(&mut self) -> Failed {
        let message = "the parameters of a type or trait have no bounds";
        self.error(self.here(), message, "put the bound on an impl or a function")
    }

    fn parameters<T>(&mut self, parameter: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<ThinVec<T>> {
        if self.peek() == Kind::Less { self.list(Kind::Less, parameter) } else { Ok(ThinVec::new()) }
    }
}
