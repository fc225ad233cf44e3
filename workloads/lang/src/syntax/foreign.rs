//! The forms of Rust that Gen lacks: one error for each, which says what to write instead.

use super::parser::{Failed, Parser};
use super::token::Kind;

impl Parser<'_> {
    /// The message and its label, if the next token starts such a form where no rule of Gen takes it.
    pub fn foreign_form(&self) -> Option<(&'static str, &'static str)> {
        Some(match (self.peek(), self.text(self.here())) {
            (Kind::And | Kind::AndAnd, _) | (Kind::Reserved, "ref") => {
                ("Gen has no references", "pass the value itself; a `class` object or an array is shared")
            }
            (Kind::Star, _) if self.ahead(1).at.start == self.here().end => (
                "Gen has no references",
                "leave out the `*`; a field of a `class` object is assigned as `x.field = ...`",
            ),
            (Kind::DotDot | Kind::DotDotEqual, _) if self.position > 0 && self.previous().kind != Kind::Comma => {
                ("a range is not a value", "it stands only after the `in` of a `for`, or in a pattern")
            }
            (Kind::Label, _) => ("Gen has no lifetimes", "leave it out: the collector keeps what is in use"),
            (Kind::Character, _) => ("Gen has no `char`", "write a byte as `b'a'`, or a `str`"),
            (Kind::Reserved, "pub") => ("Gen has no `pub`", "leave it out: every item and field is public"),
            (Kind::Reserved, "mod") => {
                ("Gen has no `mod`", "put the items in a file `name.gen`, and write `use name;`")
            }
            (Kind::Reserved, "move") => ("Gen has no `move`", "leave it out: every closure copies what it uses"),
            _ => return None,
        })
    }

    /// Whether `name!(` or the like stands here.
    pub fn starts_macro(&self) -> bool {
        use Kind::*;
        self.peek() == Name
            && self.ahead(1).kind == Bang
            && (matches!(self.ahead(2).kind, OpenParen | OpenBracket | OpenBrace)
                || self.text(self.here()) == "macro_rules")
    }

    pub fn refuse_macro(&mut self) -> Failed {
        let label = match self.text(self.here()) {
            "print" | "println" | "eprintln" | "dbg" => "write `print(x)`",
            "format" | "write" | "writeln" => "join texts with `+` and `x.to_str()`",
            "panic" | "unreachable" | "todo" | "unimplemented" => "write `panic(\"...\")`",
            "assert" | "assert_eq" | "assert_ne" | "debug_assert" => "write `if !holds { panic(\"...\"); }`",
            "vec" => "write `Vec::new()` and `push`, or `Array::filled(n, x)`",
            "matches" => "write `if let` or `match`",
            _ => "write a function",
        };
        self.error(self.here(), "Gen has no macros", label)
    }
}
