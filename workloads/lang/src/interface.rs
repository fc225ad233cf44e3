//! A unit's interface: its source, less what an importer does not depend on.
//!
//! Invariant: the text follows from the tokens that are kept, so editing a comment, the layout, a directive or a body
//! that is not `#[inline]` does not change it.

use crate::diagnostics::Diagnostics;
use crate::source::Source;
use crate::syntax::token::{Kind, Token};
use crate::syntax::{self, Extent, ast};
use crate::tree::{Inline, Program, UnitId};

/// The unit as Gen source in which only `#[inline]` functions have bodies. To read it, set [`Source::is_interface`].
pub fn interface(program: &Program, unit: UnitId) -> String {
    let source = Source { is_interface: true, ..Source::new("", &program.units[unit].text) };
    let (ast, tokens) = syntax::parse(&source, &mut Diagnostics::default());
    let mut omissions = omissions(&ast).into_iter().peekable();
    let mut printer = Printer::default();
    for token in tokens.into_iter().filter(|token| token.kind != Kind::End) {
        match omissions.peek() {
            Some(&(omitted, stand_in)) if token.at.start >= omitted.start => {
                if omissions.next_if(|_| token.at.end == omitted.end).is_some() {
                    stand_in.iter().for_each(|&(kind, text)| printer.print(Token { kind, ..token }, text));
                }
            }
            _ => printer.print(token, token.at.of(&source.text)),
        }
    }
    printer.text + "\n"
}

type StandIn = &'static [(Kind, &'static str)];

const BODY: StandIn = &[(Kind::Semicolon, ";")];
/// A `;` would say that the trait gives its method no body.
const PROVIDED_BODY: StandIn = &[(Kind::OpenBrace, "{"), (Kind::DotDot, ".."), (Kind::CloseBrace, "}")];

/// What is left out, in source order, and what is printed for each.
fn omissions(unit: &ast::Unit) -> Vec<(Extent, StandIn)> {
    let members = unit.impls.iter().flat_map(|item| &item.functions);
    let methods = unit.traits.iter().flat_map(|item| &item.methods);
    let functions = unit.functions.iter().chain(&unit.specializations).chain(members).chain(methods);
    let bodies = functions.filter(|function| function.inline != Inline::Always).filter_map(|function| {
        Some((unit.nodes[function.body?].at, if function.is_provided { PROVIDED_BODY } else { BODY }))
    });
    let directives = unit.directives.iter().map(|directive| (directive.at, StandIn::default()));
    let mut omissions: Vec<_> = bodies.chain(directives).collect();
    omissions.sort_by_key(|(omitted, _)| omitted.start);
    omissions
}

/// Lays tokens out with each item and each member on a line of its own.
#[derive(Default)]
struct Printer {
    text: String,
    previous: Option<Token>,
    open_braces: usize,
    /// Whether the current item is a trait or impl.
    has_members: bool,
}

impl Printer {
    fn print(&mut self, token: Token, text: &str) {
        let starts_item = self.open_braces == 0
            && self.previous.is_none_or(|previous| matches!(previous.kind, Kind::Semicolon | Kind::CloseBrace));
        if let Some(previous) = self.previous.replace(token) {
            self.text += self.separator(previous, token);
        }
        self.text += text;
        match token.kind {
            Kind::OpenBrace => self.open_braces += 1,
            Kind::CloseBrace => self.open_braces -= 1,
            Kind::Trait | Kind::Impl if starts_item => self.has_members = true,
            _ => {}
        }
        self.has_members &= token.kind != Kind::CloseBrace || self.open_braces > 0;
    }

    fn separator(&self, previous: Token, next: Token) -> &'static str {
        use Kind::*;
        let among_members = self.has_members && self.open_braces == 1;
        match (previous.kind, next.kind) {
            (OpenBrace, CloseBrace) => "",
            (Semicolon | CloseBrace, _) if self.open_braces == 0 => "\n",
            (_, CloseBrace) if among_members => "\n",
            (Semicolon | OpenBrace | CloseBrace, _) if among_members => "\n    ",
            // The number `1.` must not run into another point.
            (Number, Dot) if self.text.ends_with('.') => " ",
            (Hash | ColonColon | DotDot, _) | (_, Comma | Semicolon | Colon | ColonColon | DotDot) => "",
            _ if previous.tight_after || next.tight_before => "",
            _ => " ",
        }
    }
}
