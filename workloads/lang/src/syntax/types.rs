//! Parses types, paths and generic parameters.

use thin_vec::ThinVec;

use super::Extent;
use super::ast::{Path, Segment, Type, TypeKind, TypeParam};
use super::parser::{Parsed, Parser};
use super::token::Kind;

impl Parser<'_> {
    pub fn ty(&mut self) -> Parsed<Type> {
        let first = self.here();
        let kind = match self.peek() {
            Kind::Name | Kind::SelfType => TypeKind::Named(self.type_segment()?),
            Kind::Underscore => {
                self.take();
                TypeKind::Inferred
            }
            Kind::OpenParen => self.bracketed(Kind::OpenParen, |this| match this.peek() {
                Kind::CloseParen => Ok(TypeKind::Unit),
                _ => Ok(this.ty()?.kind),
            })?,
            Kind::OpenBracket => TypeKind::PrimArray(Box::new(self.bracketed(Kind::OpenBracket, Self::ty)?)),
            Kind::Fn => {
                self.take();
                let params = self.list(Kind::OpenParen, Self::ty)?;
                TypeKind::Fn(params, self.linked(Self::result_type)?.map(Box::new))
            }
            _ => return Err(self.unexpected("a type")),
        };
        Ok(Type { at: self.since(first), kind })
    }

    /// The type after `as`. No type with arguments can stand there, so a `<` after a name compares.
    pub fn cast_type(&mut self) -> Parsed<Type> {
        if self.peek() != Kind::Name {
            return self.ty();
        }
        let name = self.take();
        Ok(Type { at: name, kind: TypeKind::Named(Segment::plain(name)) })
    }

    pub fn result_type(&mut self) -> Parsed<Option<Type>> {
        self.eat(Kind::Arrow).then(|| self.ty()).transpose()
    }

    /// `Name`, `Name<A, B>` or `Name::<A, B>`.
    pub fn type_segment(&mut self) -> Parsed<Segment> {
        let mut segment = self.first_segment()?;
        if segment.args.is_empty() && self.peek() == Kind::Less {
            segment.args = self.list(Kind::Less, Self::ty)?;
        }
        Ok(segment)
    }

    fn first_segment(&mut self) -> Parsed<Segment> {
        let name = if self.peek() == Kind::SelfType { self.take() } else { self.name()? };
        self.segment(name)
    }

    /// The `::<A, B>` that may follow `name`.
    pub fn segment(&mut self, name: Extent) -> Parsed<Segment> {
        let has_args = self.ahead(1).kind == Kind::Less && self.eat(Kind::ColonColon);
        let args = if has_args { self.list(Kind::Less, Self::ty)? } else { ThinVec::new() };
        Ok(Segment { name, args })
    }

    pub fn path(&mut self) -> Parsed<Path> {
        let first = self.first_segment()?;
        if !self.eat(Kind::ColonColon) {
            return Ok(Path { owner: None, last: first });
        }
        let name = self.name()?;
        Ok(Path { owner: Some(Box::new(first)), last: self.segment(name)? })
    }

    /// The parameters of a function or impl, if it has any.
    pub fn generics(&mut self) -> Parsed<ThinVec<TypeParam>> {
        self.parameters(|this| {
            let (name, mut bounds) = (this.name()?, Vec::new());
            let mut has_more = this.eat(Kind::Colon);
            while has_more && !matches!(this.peek(), Kind::Comma | Kind::Greater) {
                bounds.push(this.type_segment()?);
                has_more = this.eat(Kind::Plus);
            }
            Ok(TypeParam { name, bounds })
        })
    }

    /// The parameters of a type or trait, if it has any.
    pub fn unbounded_generics(&mut self) -> Parsed<ThinVec<Extent>> {
        self.parameters(|this| {
            let name = this.name()?;
            if this.peek() == Kind::Colon {
                let message = "the parameters of a type or trait have no bounds";
                return Err(this.error(this.here(), message, "put the bound on an impl or a function"));
            }
            Ok(name)
        })
    }

    fn parameters<T>(&mut self, parameter: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<ThinVec<T>> {
        if self.peek() == Kind::Less { self.list(Kind::Less, parameter) } else { Ok(ThinVec::new()) }
    }
}
