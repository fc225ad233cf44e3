//! Parses blocks, their statements, and the expressions that end in a block.

use thin_vec::ThinVec;

use super::ast::{Arm, Let, Loop, LoopKind, NodeId, NodeKind, Statement};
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
            let otherwise = self.eat(Kind::Else).then(|| self.block()).transpose()?;
            statements.push(Statement::Let(Box::new(Let { at: self.since(first), binding, value, otherwise })));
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

    /// As in Rust, a statement or arm that starts block-like ends with that block, unless a `.` or `?` follows.
    fn statement_expression(&mut self) -> Parsed<(NodeId, bool)> {
        let first = self.here();
        match self.block_like()? {
            None => Ok((self.expression()?, false)),
            Some(node) if matches!(self.peek(), Kind::Dot | Kind::Question) => {
                Ok((self.continue_expression(first, node)?, false))
            }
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
            Kind::Label if self.ahead(1).kind == Kind::Colon => Self::loop_expression,
            _ => return Ok(None),
        };
        if self.in_head { self.linked(rule) } else { rule(self) }.map(Some)
    }

    fn head(&mut self) -> Parsed<NodeId> {
        self.with_head(true, Self::expression)
    }

    fn condition(&mut self) -> Parsed<NodeId> {
        let first = self.here();
        if !self.eat(Kind::Let) {
            return self.head();
        }
        let pattern = self.pattern()?;
        self.expect(Kind::Equal, "`=`")?;
        let subject = self.with_head(true, Self::comparison)?;
        if matches!(self.peek(), Kind::AndAnd | Kind::BarBar) {
            return Err(self.error(self.here(), "a `let` is the whole of its condition", "nest another `if`"));
        }
        Ok(self.node(first, NodeKind::Test(Box::new(pattern), subject)))
    }

    fn if_chain(&mut self) -> Parsed<NodeId> {
        let (mut branches, mut links) = (Vec::new(), 0);
        let last = loop {
            branches.push((self.take(), self.condition()?, self.block()?));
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
        let first = self.here();
        let label = (self.eat(Kind::Label) && self.eat(Kind::Colon)).then_some(first);
        let kind = if self.eat(Kind::While) {
            LoopKind::While(self.condition()?)
        } else if self.eat(Kind::For) {
            self.for_head()?
        } else {
            self.expect(Kind::Loop, "a loop").map(|_| LoopKind::Endless)?
        };
        let body = self.block()?;
        Ok(self.node(first, NodeKind::Loop(Box::new(Loop { label, kind, body }))))
    }

    fn for_head(&mut self) -> Parsed<LoopKind> {
        let pattern = self.pattern()?;
        self.expect(Kind::In, "`in`")?;
        let start = self.head()?;
        let is_inclusive = self.eat(Kind::DotDotEqual);
        if is_inclusive || self.eat(Kind::DotDot) {
            return Ok(LoopKind::Range { counter: pattern, start, end: self.head()?, is_inclusive });
        }
        Ok(LoopKind::Each(pattern, start))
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
        let pattern = self.pattern()?;
        let guard = self.eat(Kind::If).then(|| self.expression()).transpose()?;
        self.expect(Kind::FatArrow, "`=>`")?;
        let (body, is_block_like) = self.statement_expression()?;
        if !self.eat(Kind::Comma) && !is_block_like && self.peek() != Kind::CloseBrace {
            return Err(self.unexpected("`,` or `}`"));
        }
        Ok(Arm { pattern, guard, body })
    }
}
