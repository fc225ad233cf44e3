//! Parses operators, by Rust's precedence, and their operands.

use thin_vec::ThinVec;

use super::Extent;
use super::ast::{Applied, Closure, Infix, LiteralKind, NodeId, NodeKind};
use super::parser::{Parsed, Parser};
use super::token::Kind;
use crate::tree::{BinaryOp, UnaryOp};

/// Precedences that are named below. A larger one binds tighter.
const ASSIGNMENT: u8 = 0;
const AND: u8 = 2;
const COMPARISON: u8 = 3;

fn precedence(operator: Infix) -> u8 {
    use BinaryOp::*;
    match operator {
        Infix::Assign(_) => ASSIGNMENT,
        Infix::Or => 1,
        Infix::And => AND,
        Infix::Binary(Eq | Ne | Lt | Le | Gt | Ge) => COMPARISON,
        Infix::Binary(BitOr) => 4,
        Infix::Binary(BitXor) => 5,
        Infix::Binary(BitAnd) => 6,
        Infix::Binary(Shl | Shr) => 7,
        Infix::Binary(Add | Sub) => 8,
        Infix::Binary(Mul | Div | Rem) => 9,
    }
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<NodeId> {
        let (first, left) = (self.here(), self.unary()?);
        self.assignments(first, left)
    }

    /// The expression whose leftmost operand, from `first` on, has been parsed.
    pub fn continue_expression(&mut self, first: Extent, operand: NodeId) -> Parsed<NodeId> {
        let left = self.postfixes(first, operand)?;
        self.assignments(first, left)
    }

    /// Assignments group to the right.
    fn assignments(&mut self, mut first: Extent, left: NodeId) -> Parsed<NodeId> {
        let (mut targets, mut links) = (Vec::new(), 0);
        let mut value = self.operators(first, left, ASSIGNMENT)?;
        while let Some((operator, tokens)) = self.infix() {
            self.link(&mut links)?;
            targets.push((first, value, operator, self.take_operator(tokens)));
            first = self.here();
            value = self.operand_above(ASSIGNMENT)?;
        }
        Ok(targets.into_iter().rfold(value, |right, (first, left, operator, operator_at)| {
            self.node(first, infix_node(operator, operator_at, left, right))
        }))
    }

    /// An expression without `&&`, `||` or an assignment at its top.
    pub fn comparison(&mut self) -> Parsed<NodeId> {
        self.operand_above(AND)
    }

    fn operand_above(&mut self, floor: u8) -> Parsed<NodeId> {
        let (first, left) = (self.here(), self.unary()?);
        self.operators(first, left, floor)
    }

    /// Extends `left` by casts, and by the operators whose precedence is above `floor`.
    fn operators(&mut self, first: Extent, mut left: NodeId, floor: u8) -> Parsed<NodeId> {
        let (mut links, mut has_compared) = (0, false);
        while self.peek() == Kind::As {
            self.link(&mut links)?;
            self.take();
            let ty = self.cast_type()?;
            left = self.node(first, NodeKind::Cast(left, Box::new(ty)));
        }
        links = 0;
        while let Some((operator, tokens)) = self.infix().filter(|&(operator, _)| precedence(operator) > floor) {
            self.link(&mut links)?;
            let (operator_at, level) = (self.take_operator(tokens), precedence(operator));
            if std::mem::replace(&mut has_compared, level == COMPARISON) && has_compared {
                let label = "use parentheses, or `::<` before type arguments";
                return Err(self.error(operator_at, "comparisons cannot be chained", label));
            }
            let right = self.operand_above(level)?;
            left = self.node(first, infix_node(operator, operator_at, left, right));
        }
        Ok(left)
    }

    /// The operator that stands here, and how many tokens it has.
    fn infix(&self) -> Option<(Infix, usize)> {
        use BinaryOp::*;
        use Infix::{Assign, Binary};
        let operator = match self.peek() {
            Kind::Plus => Binary(Add),
            Kind::Minus => Binary(Sub),
            Kind::Star => Binary(Mul),
            Kind::Slash => Binary(Div),
            Kind::Percent => Binary(Rem),
            Kind::And => Binary(BitAnd),
            Kind::Bar => Binary(BitOr),
            Kind::Caret => Binary(BitXor),
            Kind::LessLess => Binary(Shl),
            Kind::EqualEqual => Binary(Eq),
            Kind::BangEqual => Binary(Ne),
            Kind::Less => Binary(Lt),
            Kind::LessEqual => Binary(Le),
            Kind::AndAnd => Infix::And,
            Kind::BarBar => Infix::Or,
            Kind::Equal => Assign(None),
            Kind::PlusEqual => Assign(Some(Add)),
            Kind::MinusEqual => Assign(Some(Sub)),
            Kind::StarEqual => Assign(Some(Mul)),
            Kind::SlashEqual => Assign(Some(Div)),
            Kind::PercentEqual => Assign(Some(Rem)),
            Kind::AndEqual => Assign(Some(BitAnd)),
            Kind::BarEqual => Assign(Some(BitOr)),
            Kind::CaretEqual => Assign(Some(BitXor)),
            Kind::LessLessEqual => Assign(Some(Shl)),
            Kind::Greater => {
                let joined = |distance: usize| {
                    let token = self.ahead(distance);
                    (token.at.start == self.here().start + distance as u32).then_some(token.kind)
                };
                return Some(match (joined(1), joined(2)) {
                    (Some(Kind::Greater), Some(Kind::Equal)) => (Assign(Some(Shr)), 3),
                    (Some(Kind::Greater), _) => (Binary(Shr), 2),
                    (Some(Kind::Equal), _) => (Binary(Ge), 2),
                    _ => (Binary(Gt), 1),
                });
            }
            _ => return None,
        };
        Some((operator, 1))
    }

    fn take_operator(&mut self, tokens: usize) -> Extent {
        let first = self.here();
        for _ in 1..tokens {
            self.take_tight();
        }
        self.take();
        self.since(first)
    }

    fn unary(&mut self) -> Parsed<NodeId> {
        let first = self.here();
        let op = match self.peek() {
            Kind::Minus => UnaryOp::Neg,
            Kind::Bang => UnaryOp::Not,
            _ => return self.primary().and_then(|operand| self.postfixes(first, operand)),
        };
        let operand = self.nested(|this| {
            this.take_tight();
            this.unary()
        })?;
        let (at, node) = (self.since(first), &mut self.unit.nodes[operand]);
        // A minus before a number is part of it, so that the smallest integers can be written.
        if let NodeKind::Literal(LiteralKind::Number(number)) = &mut node.kind
            && op == UnaryOp::Neg
            && !number.is_negative
        {
            (number.is_negative, node.at) = (true, at);
            return Ok(operand);
        }
        Ok(self.node(first, NodeKind::Unary(op, operand)))
    }

    fn postfixes(&mut self, first: Extent, mut operand: NodeId) -> Parsed<NodeId> {
        let (mut method_calls, mut other_links) = (0, 0);
        while matches!(self.peek(), Kind::Dot | Kind::OpenParen | Kind::OpenBracket | Kind::Question) {
            let is_method = (self.peek(), self.ahead(1).kind) == (Kind::Dot, Kind::Name)
                && matches!(self.ahead(2).kind, Kind::OpenParen | Kind::ColonColon);
            self.link(if is_method { &mut method_calls } else { &mut other_links })?;
            self.tight_before();
            let kind = match self.peek() {
                Kind::OpenParen => NodeKind::Call(operand, self.arguments()?),
                Kind::OpenBracket => NodeKind::Index(operand, self.bracketed(Kind::OpenBracket, Self::expression)?),
                Kind::Question => {
                    self.take();
                    NodeKind::Try(operand)
                }
                _ => {
                    self.take_tight();
                    let kind = if self.peek() == Kind::Number { Kind::Number } else { Kind::Name };
                    let name = self.expect(kind, "a field or method")?;
                    if is_method {
                        NodeKind::MethodCall(
                            operand,
                            Box::new(Applied { name: self.segment(name)?, list: self.arguments()? }),
                        )
                    } else {
                        NodeKind::Field(operand, name)
                    }
                }
            };
            operand = self.node(first, kind);
        }
        Ok(operand)
    }

    fn arguments(&mut self) -> Parsed<ThinVec<NodeId>> {
        self.list(Kind::OpenParen, Self::expression)
    }

    fn primary(&mut self) -> Parsed<NodeId> {
        let first = self.here();
        let kind = match self.peek() {
            Kind::Number | Kind::Byte | Kind::String | Kind::True | Kind::False => {
                NodeKind::Literal(self.literal()?.kind)
            }
            Kind::Name if self.starts_macro() => return Err(self.refuse_macro()),
            Kind::Name | Kind::SelfType | Kind::Less | Kind::LessLess => self.path_or_record()?,
            Kind::SelfValue => {
                self.take();
                NodeKind::Name
            }
            Kind::OpenParen => {
                let fields = self.parenthesized(Self::expression)?;
                match fields[..] {
                    [] => NodeKind::Unit,
                    [only] => return Ok(only),
                    _ => NodeKind::Tuple(fields),
                }
            }
            Kind::OpenBracket => self.bracketed(Kind::OpenBracket, |this| {
                let element = this.expression()?;
                this.expect(Kind::Semicolon, "`;` and a length")?;
                Ok(NodeKind::Repeat(element, this.expression()?))
            })?,
            Kind::Bar | Kind::BarBar => self.nested(Self::closure)?,
            Kind::Break | Kind::Continue | Kind::Return => self.jump()?,
            _ => return self.block_like()?.ok_or_else(|| self.unexpected("an expression")),
        };
        Ok(self.node(first, kind))
    }

    fn path_or_record(&mut self) -> Parsed<NodeKind> {
        let path = self.path()?;
        if self.peek() != Kind::OpenBrace || self.in_head || path.owner.is_some() {
            let is_name = path.owner.is_none() && path.last.name.end == self.previous().at.end;
            return Ok(if is_name { NodeKind::Name } else { NodeKind::Path(Box::new(path)) });
        }
        let fields = self.list(Kind::OpenBrace, |this| {
            let name = this.expect(Kind::Name, "a field")?;
            Ok((name, if this.eat(Kind::Colon) { this.expression()? } else { this.node(name, NodeKind::Name) }))
        })?;
        Ok(NodeKind::Record(Box::new(Applied { name: path.last, list: fields })))
    }

    fn closure(&mut self) -> Parsed<NodeKind> {
        let mut params = ThinVec::new();
        if !self.eat(Kind::BarBar) {
            self.take_tight();
            // In `|a||b| x` one token ends this list and starts the next.
            let mut is_shared = false;
            params = self.separated(Kind::Bar, |this| this.binding().inspect(|_| is_shared = this.split_bars()))?;
            self.tight_before();
            if !is_shared {
                self.take();
            }
        }
        let result = self.result_type()?;
        let body = if result.is_some() { self.block()? } else { self.expression()? };
        Ok(NodeKind::Closure(Box::new(Closure { params, result, body })))
    }

    fn jump(&mut self) -> Parsed<NodeKind> {
        use Kind::*;
        let keyword = self.peek();
        self.take();
        let label = (keyword != Return && self.peek() == Label).then(|| self.take());
        Ok(match (keyword, self.peek()) {
            (Break, _) => NodeKind::Break(label),
            (Continue, _) => NodeKind::Continue(label),
            (_, Semicolon | Comma | CloseBrace | CloseParen | CloseBracket) => NodeKind::Return(None),
            _ => NodeKind::Return(Some(self.linked(Self::expression)?)),
        })
    }
}

fn infix_node(operator: Infix, at: Extent, left: NodeId, right: NodeId) -> NodeKind {
    NodeKind::Infix { operator, operator_start: at.start, operator_len: (at.end - at.start) as u8, left, right }
}
