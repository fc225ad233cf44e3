//! Parses patterns.

use thin_vec::thin_vec;

use super::Extent;
use super::ast::{Applied, Binding, Pattern, PatternKind, Segment};
use super::parser::{Parsed, Parser};
use super::token::Kind;

impl Parser<'_> {
    /// A pattern and its type, which may be missing. Alternatives stand in parentheses here.
    pub fn binding(&mut self) -> Parsed<Binding> {
        let pattern = self.alternative()?;
        Ok(Binding { pattern, ty: self.eat(Kind::Colon).then(|| self.ty()).transpose()? })
    }

    pub fn pattern(&mut self) -> Parsed<Pattern> {
        self.eat(Kind::Bar);
        let first = self.alternative()?;
        if self.peek() != Kind::Bar {
            return Ok(first);
        }
        let (start, mut alternatives, mut links) = (first.at, thin_vec![first], 0);
        while self.eat(Kind::Bar) {
            self.link(&mut links)?;
            alternatives.push(self.alternative()?);
        }
        Ok(Pattern { at: self.since(start), kind: PatternKind::Or(alternatives) })
    }

    fn alternative(&mut self) -> Parsed<Pattern> {
        let first = self.here();
        let kind = match self.peek() {
            Kind::Underscore => {
                self.take();
                PatternKind::Any
            }
            Kind::Mut => return self.name_pattern(),
            Kind::Name if !matches!(self.ahead(1).kind, Kind::OpenParen | Kind::OpenBrace | Kind::ColonColon) => {
                return self.name_pattern();
            }
            Kind::Name | Kind::SelfType => self.constructor_pattern()?,
            Kind::Number | Kind::Minus | Kind::Byte | Kind::String | Kind::True | Kind::False => {
                self.literal_pattern()?
            }
            Kind::OpenParen => {
                let mut fields = self.parenthesized(Self::field_pattern)?;
                if fields.len() == 1 && !matches!(fields[0].kind, PatternKind::Rest) {
                    return Ok(fields.remove(0));
                }
                PatternKind::Tuple(fields)
            }
            _ => return Err(self.unexpected("a pattern")),
        };
        Ok(Pattern { at: self.since(first), kind })
    }

    fn name_pattern(&mut self) -> Parsed<Pattern> {
        let mutable = self.eat(Kind::Mut);
        Ok(Pattern { at: self.name()?, kind: PatternKind::Name { mutable } })
    }

    fn field_pattern(&mut self) -> Parsed<Pattern> {
        if self.peek() == Kind::DotDot {
            Ok(Pattern { at: self.take(), kind: PatternKind::Rest })
        } else {
            self.pattern()
        }
    }

    fn literal_pattern(&mut self) -> Parsed<PatternKind> {
        let low = self.literal()?;
        if self.peek() == Kind::DotDot {
            return Err(self.error(self.here(), "a range in a pattern includes its end", "write `..=`"));
        }
        if !self.eat(Kind::DotDotEqual) {
            return Ok(PatternKind::Literal(low.kind));
        }
        Ok(PatternKind::Range(Box::new([low, self.literal()?])))
    }

    fn constructor_pattern(&mut self) -> Parsed<PatternKind> {
        let path = self.path()?;
        if self.peek() == Kind::OpenBrace && path.owner.is_none() {
            return self.record_pattern(path.last);
        }
        let has_fields = self.peek() == Kind::OpenParen;
        let fields = has_fields.then(|| self.list(Kind::OpenParen, Self::field_pattern)).transpose()?;
        Ok(PatternKind::Variant(Box::new(path), fields))
    }

    fn record_pattern(&mut self, name: Segment) -> Parsed<PatternKind> {
        let mut has_rest = false;
        let fields = self.list(Kind::OpenBrace, |this| {
            if !this.eat(Kind::DotDot) {
                return this.named_field_pattern().map(Some);
            }
            has_rest = true;
            if this.peek() == Kind::CloseBrace { Ok(None) } else { Err(this.unexpected("`}`")) }
        })?;
        let record = Box::new(Applied { name, list: fields.into_iter().flatten().collect() });
        Ok(PatternKind::Record { record, has_rest })
    }

    fn named_field_pattern(&mut self) -> Parsed<(Extent, Pattern)> {
        if self.ahead(1).kind != Kind::Colon {
            return self.name_pattern().map(|pattern| (pattern.at, pattern));
        }
        let name = self.expect(Kind::Name, "a field")?;
        self.take();
        Ok((name, self.pattern()?))
    }
}
