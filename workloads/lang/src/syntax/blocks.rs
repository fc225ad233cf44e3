//! Parses blocks, their statements, and the expressions that end in a block.

use thin_vec::ThinVec;

use super::ast::{Arm, For, NodeId, NodeKind, Statement};
use super::parser::{Parsed, Parser};
use super::token::Kind;

impl Parser<'_> {
    pub fn block(&mut self) -> Parsed<NodeId> {
        let first = self.here();
        let mut statements = ThinVec::new();
        let tail = self.bracketed(Kind::OpenBrace, |this| {
            while !matches!(this.peek(), Kind::CloseBrace | Kind::End) {
                let start = this.position;
                match this.statement(&mut statements) {
                    Ok(None) => {}
                    Ok(tail) => return Ok(tail),
                    Err(_) => this.recover(start, Self::is_between_statements)?,
                }
            }
            Ok(None)
        })?;
        Ok(self.node(first, NodeKind::Block(statements, tail)))
    }

    fn is_between_statements(&self) -> bool {
        use Kind::*;
        match self.peek() {
            Let | CloseBrace => true,
            Else | Dot | Comma | CloseParen | CloseBracket => false,
            _ => matches!(self.previous().kind, Semicolon | CloseBrace) && self.starts_line(),
        }
    }

    /// Adds a statement, or returns the block's tail.
    fn statement(&mut self, statements: &mut ThinVec<Statement>) -> Parsed<Option<NodeId>> {
        let first = self.here();
        if self.eat(Kind::Semicolon) {
            return Ok(None);
        }
        if self.eat(Kind::Let) {
            let binding = self.binding()?;
            self.expect(Kind::Equal, "`=` and a value")?;
            let value = self.expression()?;
            statements.push(Statement::Discarded(self.node(first, NodeKind::Let(Box::new(binding), value))));
            return self.semicolon().map(|()| None);
        }
        let (node, is_block_like) = self.statement_expression()?;
        match self.peek() {
            Kind::CloseBrace => return Ok(Some(node)),
            next if is_block_like && next != Kind::Semicolon => statements.push(Statement::BlockLike(node)),
            _ => self.semicolon().map(|()| statements.push(Statement::Discarded(node)))?,
        }
        Ok(None)
    }

    /// As in Rust, a statement or arm that starts block-like ends with that block, unless a `.` follows.
    fn statement_expression(&mut self) -> Parsed<(NodeId, bool)> {
        let first = self.here();
        match self.block_like()? {
            None => Ok((self.expression()?, false)),
            Some(node) if self.peek() == Kind::Dot => Ok((self.continue_expression(first, node)?, false)),
            Some(node) => Ok((node, true)),
        }
    }

    /// A block, `if`, `match` or loop, if one starts here.
    pub fn block_like(&mut self) -> Parsed<Option<NodeId>> {
        let rule = match self.peek() {
            Kind::OpenBrace => return self.block().map(Some),
            Kind::If => Self::if_chain,
            Kind::Match => Self::match_expression,
            Kind::While | Kind::Loop | Kind::For => Self::loop_expression,
            _ => return Ok(None),
        };
        if self.in_head { self.linked(rule) } else { rule(self) }.map(Some)
    }

    fn head(&mut self) -> Parsed<NodeId> {
        self.with_head(true, Self::expression)
    }

    fn if_chain(&mut self) -> Parsed<NodeId> {
        let (mut branches, mut links) = (Vec::new(), 0);
        let last = loop {
            branches.push((self.take(), self.head()?, self.block()?));
            if !self.eat(Kind::Else) {
                break None;
            }
            if self.peek() != Kind::If {
                break Some(self.block()?);
            }
            self.link(&mut links)?;
        };
        let whole = branches.into_iter().rfold(last, |otherwise, (first, condition, then)| {
            Some(self.node(first, NodeKind::If { condition, then, otherwise }))
        });
        Ok(whole.expect("there is a first branch"))
    }

    fn loop_expression(&mut self) -> Parsed<NodeId> {
        let (keyword, first) = (self.peek(), self.take());
        let kind = match keyword {
            Kind::Loop => NodeKind::Loop(self.block()?),
            Kind::While => NodeKind::While { condition: self.head()?, body: self.block()? },
            _ => {
                let counter = self.name_or_underscore()?;
                self.expect(Kind::In, "`in`")?;
                let start = self.head()?;
                self.expect(Kind::DotDot, "`..`")?;
                NodeKind::For(Box::new(For { counter, start, end: self.head()?, body: self.block()? }))
            }
        };
        Ok(self.node(first, kind))
    }

    fn match_expression(&mut self) -> Parsed<NodeId> {
        let (first, subject) = (self.take(), self.head()?);
        let arms = self.bracketed(Kind::OpenBrace, |this| {
            let mut arms = ThinVec::new();
            while this.peek() != Kind::CloseBrace {
                arms.push(this.arm()?);
            }
            Ok(arms)
        })?;
        Ok(self.node(first, NodeKind::Match(subject, arms)))
    }

    fn arm(&mut self) -> Parsed<Arm> {
        let variant = match self.peek() {
            Kind::Name | Kind::SelfType => Some(self.path()?),
            _ => self.expect(Kind::Underscore, "a variant or `_`").map(|_| None)?,
        };
        let has_fields = variant.is_some() && self.peek() == Kind::OpenParen;
        let bindings = has_fields.then(|| self.list(Kind::OpenParen, Self::name_or_underscore)).transpose()?;
        self.expect(Kind::FatArrow, "`=>`")?;
        let (body, is_block_like) = self.statement_expression()?;
        if !self.eat(Kind::Comma) && !is_block_like && self.peek() != Kind::CloseBrace {
            return Err(self.unexpected("`,` or `}`"));
        }
        Ok(Arm { variant, bindings, body })
    }
}
