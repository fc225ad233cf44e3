//! The parser's state and what all of its rules share: taking tokens, lists, the limits, and errors.

use thin_vec::ThinVec;

use super::Extent;
use super::ast::{Node, NodeId, NodeKind, Unit};
use super::token::{Kind, Token, lex};
use crate::diagnostics::Diagnostics;
use crate::source::Source;

const MAX_NESTING: u32 = 256;
const MAX_LINKS: u32 = 4096;
const MAX_TUPLE: usize = 8;

/// A syntax error that has been reported.
pub struct Failed;

pub type Parsed<T> = Result<T, Failed>;

pub struct Parser<'a> {
    pub source: &'a Source,
    diagnostics: &'a mut Diagnostics,
    tokens: Vec<Token>,
    pub position: usize,
    depth: u32,
    open_links: u32,
    /// Before the block of an `if`, `while`, `for` or `match`, where `Name {` does not start a struct.
    pub in_head: bool,
    pub errors: usize,
    pub unit: Unit,
}

/// The unit's tree, and its tokens with their canonical spacing.
pub fn parse(source: &Source, diagnostics: &mut Diagnostics) -> (Unit, Vec<Token>) {
    let tokens = lex(&source.text);
    let mut unit = Unit::default();
    // Every node has a token that is neither a separator nor a closing bracket.
    let ends = [Kind::Semicolon, Kind::Comma, Kind::CloseParen, Kind::CloseBracket, Kind::CloseBrace];
    unit.nodes.reserve(tokens.iter().filter(|token| !ends.contains(&token.kind)).count());
    let mut parser =
        Parser { source, diagnostics, tokens, position: 0, depth: 0, open_links: 0, in_head: false, errors: 0, unit };
    parser.items();
    parser.unit.nodes.shrink_to_fit();
    (parser.unit, parser.tokens)
}

impl<'a> Parser<'a> {
    pub fn peek(&self) -> Kind {
        self.tokens[self.position].kind
    }

    pub fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    pub fn previous(&self) -> Token {
        self.tokens[self.position - 1]
    }

    /// Whether a line ends between the previous token and the next.
    pub fn starts_line(&self) -> bool {
        let start = self.previous().at.end;
        self.text(Extent { start, end: self.here().start.max(start) }).contains('\n')
    }

    /// Where the next token stands.
    pub fn here(&self) -> Extent {
        self.tokens[self.position].at
    }

    pub fn text(&self, at: Extent) -> &'a str {
        at.of(&self.source.text)
    }

    /// From the start of `first` to the end of the last token taken.
    pub fn since(&self, first: Extent) -> Extent {
        Extent { start: first.start, end: self.previous().at.end }
    }

    pub fn take(&mut self) -> Extent {
        self.position += 1;
        self.previous().at
    }

    pub fn eat(&mut self, kind: Kind) -> bool {
        let found = self.peek() == kind;
        // Not `+= usize::from(found)`: rustc 1.95 miscompiles that when it optimizes (rust-lang/rust#158206).
        if found {
            self.position += 1;
        }
        found
    }

    pub fn expect(&mut self, kind: Kind, what: &str) -> Parsed<Extent> {
        if self.peek() == kind { Ok(self.take()) } else { Err(self.unexpected(what)) }
    }

    pub fn name(&mut self) -> Parsed<Extent> {
        self.expect(Kind::Name, "a name")
    }

    /// A `;` that is missing from the end of a line is reported on that line.
    pub fn semicolon(&mut self) -> Parsed<()> {
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        if self.starts_line() && self.lexical_error().is_none() {
            return Err(self.error(self.previous().at, "expected `;`", "add it after this"));
        }
        Err(self.unexpected("`;`"))
    }

    /// Notes that canonical text has no space before the next token.
    pub fn tight_before(&mut self) {
        self.tokens[self.position].tight_before = true;
    }

    /// Takes a token that has no space after it in canonical text.
    pub fn take_tight(&mut self) -> Extent {
        self.tokens[self.position].tight_after = true;
        self.take()
    }

    pub fn node(&mut self, first: Extent, kind: NodeKind) -> NodeId {
        let at = self.since(first);
        self.unit.nodes.push(Node { at, kind })
    }

    /// Parses one level of nesting, which starts at the next token.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            let message = format!("nesting is deeper than the limit of {MAX_NESTING} levels");
            return Err(self.error(self.here(), &message, "move a part into a function or a `let`"));
        }
        self.depth += 1;
        let result = crate::deep(|| rule(self));
        self.depth -= 1;
        result
    }

    /// Counts one more link of a chain.
    pub fn link(&mut self, links: &mut u32) -> Parsed<()> {
        *links += 1;
        if *links > MAX_LINKS {
            let message = format!("this chain is longer than the limit of {MAX_LINKS} links");
            return Err(self.error(self.here(), &message, "split it before this"));
        }
        Ok(())
    }

    /// Parses what nests although no bracket is around it, such as `return return x` or `fn() -> fn() -> T`.
    pub fn linked<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let mut links = self.open_links;
        self.link(&mut links)?;
        self.open_links += 1;
        let result = crate::deep(|| rule(self));
        self.open_links -= 1;
        result
    }

    /// Whether a `<` is next, be it the first half of `<<`.
    pub fn opens_angle(&self, distance: usize) -> bool {
        matches!(self.ahead(distance).kind, Kind::Less | Kind::LessLess)
    }

    /// `(a)` or a tuple `(a, b)`; the `()` has no elements.
    pub fn parenthesized<T>(&mut self, element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<ThinVec<T>> {
        let first = self.here();
        let elements = self.bracketed(Kind::OpenParen, |this| this.separated(Kind::OpenParen, element))?;
        if elements.len() > MAX_TUPLE || elements.len() == 1 && self.tokens[self.position - 2].kind == Kind::Comma {
            let message = format!("a tuple has 2 to {MAX_TUPLE} fields");
            return Err(self.error(self.since(first), &message, &format!("this has {}", elements.len())));
        }
        Ok(elements)
    }

    /// If the next token is `||`, makes it a `|` and says so.
    pub fn split_bars(&mut self) -> bool {
        let is_double = self.peek() == Kind::BarBar;
        if is_double {
            self.tokens[self.position].kind = Kind::Bar;
        }
        is_double
    }

    pub fn with_head<T>(&mut self, in_head: bool, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_head, in_head);
        let result = rule(self);
        self.in_head = outer;
        result
    }

    /// Parses what stands between `open` and its closing bracket.
    pub fn bracketed<T>(&mut self, open: Kind, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let (opening, close, closing) = brackets(open);
        self.nested(|this| {
            if (open, this.peek()) == (Kind::Less, Kind::LessLess) {
                // In `Option<<I as Trait>::Item>` one token opens two brackets.
                this.tokens[this.position].kind = Kind::Less;
            } else if this.peek() == open {
                this.tokens[this.position].tight_after = open != Kind::OpenBrace;
                this.take();
            } else {
                return Err(this.unexpected(opening));
            }
            let inner = this.with_head(false, rule)?;
            this.tokens[this.position].tight_before = open != Kind::OpenBrace;
            this.expect(close, closing)?;
            Ok(inner)
        })
    }

    /// Elements between brackets, with commas between them and perhaps after the last.
    pub fn list<T>(&mut self, open: Kind, element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<ThinVec<T>> {
        if open != Kind::OpenBrace {
            self.tight_before();
        }
        self.bracketed(open, |this| this.separated(open, element))
    }

    /// The elements of a list whose `open` has been taken, up to its closing bracket.
    pub fn separated<T>(&mut self, open: Kind, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<ThinVec<T>> {
        let (_, close, closing) = brackets(open);
        let mut elements = ThinVec::new();
        while self.peek() != close {
            elements.push(element(self)?);
            if !self.eat(Kind::Comma) && self.peek() != close {
                return Err(self.unexpected(&format!("`,` or {closing}")));
            }
        }
        Ok(elements)
    }

    #[cold]
    pub fn error(&mut self, at: Extent, message: &str, label: &str) -> Failed {
        self.diagnostics.add(self.source, at, message, label);
        self.errors += 1;
        Failed
    }

    #[cold]
    pub fn unexpected(&mut self, expected: &str) -> Failed {
        if let Some((message, label)) = self.lexical_error() {
            return self.error(self.here(), &message, label);
        }
        if let Some((message, label)) = self.foreign_form() {
            return self.error(self.here(), message, label);
        }
        let text = self.text(self.here());
        let found = match self.peek() {
            Kind::End => "the end of the file".to_owned(),
            Kind::Reserved | Kind::Dyn | Kind::Type | Kind::Where => format!("the reserved word `{text}`"),
            Kind::String => "a string".to_owned(),
            _ => format!("`{text}`"),
        };
        self.error(self.here(), &format!("expected {expected}, found {found}"), &format!("expected {expected}"))
    }

    fn lexical_error(&self) -> Option<(String, &'static str)> {
        match self.peek() {
            Kind::UnclosedComment => Some(("this comment never ends".to_owned(), "no `*/` closes it")),
            Kind::UnclosedString => Some(("this string never ends".to_owned(), "no `\"` closes it")),
            Kind::Stray => {
                let stray = self.text(self.here()).chars().next()?;
                Some((format!("unexpected character {stray:?}"), "not part of Gen"))
            }
            _ => None,
        }
    }

    /// After an error in the item or statement that began at `start`: skips to a token outside all of its braces
    /// where `resumes` holds. Fails if none is left, or if no further error would be shown.
    pub fn recover(&mut self, start: usize, resumes: impl Fn(&Self) -> bool) -> Parsed<()> {
        let earliest = self.position.max(start + 1);
        let mut open_braces = 0u32;
        if self.peek() != Kind::End && !self.diagnostics.is_full() {
            self.position = start;
        } else {
            self.position = self.tokens.len() - 1;
        }
        while self.peek() != Kind::End {
            if open_braces == 0 && self.position >= earliest && resumes(self) {
                return Ok(());
            }
            match self.peek() {
                Kind::OpenBrace => open_braces += 1,
                Kind::CloseBrace => open_braces = open_braces.saturating_sub(1),
                _ => {}
            }
            self.position += 1;
        }
        Err(Failed)
    }
}

/// How an opening bracket is named, what closes it, and how that is named.
fn brackets(open: Kind) -> (&'static str, Kind, &'static str) {
    match open {
        Kind::OpenParen => ("`(`", Kind::CloseParen, "`)`"),
        Kind::OpenBracket => ("`[`", Kind::CloseBracket, "`]`"),
        Kind::OpenBrace => ("`{`", Kind::CloseBrace, "`}`"),
        Kind::Less => ("`<`", Kind::Greater, "`>`"),
        Kind::Bar => ("`|`", Kind::Bar, "`|`"),
        _ => unreachable!("{open:?} opens nothing"),
    }
}
