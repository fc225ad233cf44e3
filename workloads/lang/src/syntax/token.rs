//! The lexer. It reports nothing itself: what is wrong becomes a token that no rule of the parser accepts.

use logos::{Lexer, Logos};
use unicode_ident::{is_xid_continue, is_xid_start};

use super::Extent;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub at: Extent,
    /// Set by the parser where only it knows that canonical text has no space, as around the `<` of a type.
    pub tight_before: bool,
    pub tight_after: bool,
}

/// `>` is always a token of its own, since it may close a type; the parser joins `>>`, `>=` and `>>=`.
#[rustfmt::skip]
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[token(":")] Colon,
    #[token("::")] ColonColon,
    #[token(".")] Dot,
    #[token("..")] DotDot,
    #[token("..=")] DotDotEqual,
    #[token("?")] Question,
    #[token("#")] Hash,
    #[token("->")] Arrow,
    #[token("=>")] FatArrow,
    #[token("=")] Equal,
    #[token("==")] EqualEqual,
    #[token("!")] Bang,
    #[token("!=")] BangEqual,
    #[token("<")] Less,
    #[token("<=")] LessEqual,
    #[token(">")] Greater,
    #[token("&&")] AndAnd,
    #[token("||")] BarBar,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("%")] Percent,
    #[token("&")] And,
    #[token("|")] Bar,
    #[token("^")] Caret,
    #[token("<<")] LessLess,
    #[token("+=")] PlusEqual,
    #[token("-=")] MinusEqual,
    #[token("*=")] StarEqual,
    #[token("/=")] SlashEqual,
    #[token("%=")] PercentEqual,
    #[token("&=")] AndEqual,
    #[token("|=")] BarEqual,
    #[token("^=")] CaretEqual,
    #[token("<<=")] LessLessEqual,

    #[regex(r"[a-zA-Z_]|[^\x00-\x7f]", word)] Name,
    #[regex("[0-9]", number)] Number,
    #[token("\"", string)] String,
    #[token("b'", byte)] Byte,
    /// A label, or a lifetime.
    #[token("'", quote)] Label,

    As, Break, Const, Continue, Dyn, Else, Enum, False, Fn, For, If, Impl, In, Let, Loop, Match, Mut, Return,
    SelfValue, SelfType, Static, Struct, Trait, True, Type, Underscore, Use, Where, While,
    /// A keyword of Rust that Gen has no use for.
    Reserved,

    /// White space or a comment. Logos could skip it, but recurs once for each in a row.
    #[regex(r"[ \t\n\r\x0b\x0c]+")]
    #[regex(r"//[^\n]*")]
    #[token("/*", block_comment)] Blank,

    UnclosedComment,
    UnclosedString,
    /// A character literal of Rust.
    Character,
    Stray,
    End,
}

/// The tokens of `text`, and then [`Kind::End`].
pub fn lex(text: &str) -> Vec<Token> {
    let token = |kind, at| Token { kind, at, tight_before: false, tight_after: false };
    // Room that is never touched costs less than growing.
    let mut tokens = Vec::with_capacity(text.len() + 1);
    for (kind, range) in Kind::lexer(text).spanned().filter(|&(kind, _)| kind != Ok(Kind::Blank)) {
        tokens.push(token(kind.unwrap_or(Kind::Stray), Extent { start: range.start as u32, end: range.end as u32 }));
    }
    // An error at the end is shown at the last token, not on a blank line below it.
    tokens.push(token(Kind::End, tokens.last().map(|last: &Token| last.at).unwrap_or_default()));
    tokens
}

fn take_while(lexer: &mut Lexer<Kind>, accepts: impl Fn(char) -> bool) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(|c| !accepts(c)).unwrap_or(rest.len()));
}

fn starts_name(c: char) -> bool {
    c == '_' || is_xid_start(c)
}

fn word(lexer: &mut Lexer<Kind>) -> Kind {
    if !lexer.slice().starts_with(starts_name) {
        let is_space = lexer.slice().starts_with(['\u{85}', '\u{200e}', '\u{200f}', '\u{2028}', '\u{2029}']);
        return if is_space { Kind::Blank } else { Kind::Stray };
    }
    take_while(lexer, is_xid_continue);
    match lexer.slice() {
        "as" => Kind::As,
        "break" => Kind::Break,
        "const" => Kind::Const,
        "continue" => Kind::Continue,
        "dyn" => Kind::Dyn,
        "else" => Kind::Else,
        "enum" => Kind::Enum,
        "false" => Kind::False,
        "fn" => Kind::Fn,
        "for" => Kind::For,
        "if" => Kind::If,
        "impl" => Kind::Impl,
        "in" => Kind::In,
        "let" => Kind::Let,
        "loop" => Kind::Loop,
        "match" => Kind::Match,
        "mut" => Kind::Mut,
        "return" => Kind::Return,
        "self" => Kind::SelfValue,
        "Self" => Kind::SelfType,
        "static" => Kind::Static,
        "struct" => Kind::Struct,
        "trait" => Kind::Trait,
        "true" => Kind::True,
        "type" => Kind::Type,
        "_" => Kind::Underscore,
        "use" => Kind::Use,
        "where" => Kind::Where,
        "while" => Kind::While,
        "abstract" | "async" | "await" | "become" | "box" | "crate" | "do" | "extern" | "final" | "macro" | "mod"
        | "move" | "override" | "priv" | "pub" | "ref" | "super" | "try" | "typeof" | "unsafe" | "unsized"
        | "virtual" | "yield" => Kind::Reserved,
        _ => Kind::Name,
    }
}

/// Finds where a number ends; the parser judges what it holds.
fn number(lexer: &mut Lexer<Kind>) {
    let is_digit = |c: char| c.is_ascii_digit() || c == '_';
    take_while(lexer, is_digit);
    // In `pair.0.1` the numbers name fields.
    let before = &lexer.source()[..lexer.span().start];
    if before.ends_with('.') && !before.ends_with("..") {
        return take_while(lexer, is_xid_continue);
    }
    // In `0..n` and `1.to_str()` the point is not the number's.
    if lexer.remainder().strip_prefix('.').is_some_and(|rest| !rest.starts_with(|c| c == '.' || starts_name(c))) {
        lexer.bump(1);
        take_while(lexer, is_digit);
    }
    if let [b'e' | b'E', b'+' | b'-', ..] = lexer.remainder().as_bytes() {
        lexer.bump(2);
    }
    take_while(lexer, is_xid_continue);
}

fn string(lexer: &mut Lexer<Kind>) -> Kind {
    let rest = lexer.remainder();
    let mut bytes = rest.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        if byte == b'"' {
            lexer.bump(offset + 1);
            return Kind::String;
        }
        if byte == b'\\' {
            bytes.next();
        }
    }
    lexer.bump(rest.len());
    Kind::UnclosedString
}

/// Takes up to the closing quote; the parser judges what stands between.
fn byte(lexer: &mut Lexer<Kind>) {
    if lexer.remainder().starts_with("\\'") || lexer.remainder().starts_with("\\\\") {
        lexer.bump(2);
    }
    take_while(lexer, |c| c != '\'' && c != '\n');
    lexer.bump(usize::from(lexer.remainder().starts_with('\'')));
}

fn quote(lexer: &mut Lexer<Kind>) -> Kind {
    let mut rest = lexer.remainder().chars();
    match (rest.next(), rest.next()) {
        (Some('\\'), _) | (Some(_), Some('\'')) => {
            byte(lexer);
            Kind::Character
        }
        (Some(first), _) if starts_name(first) => {
            take_while(lexer, is_xid_continue);
            Kind::Label
        }
        _ => Kind::Stray,
    }
}

fn block_comment(lexer: &mut Lexer<Kind>) -> Kind {
    let rest = lexer.remainder().as_bytes();
    let (mut depth, mut offset) = (1, 0);
    while depth > 0 && offset < rest.len() {
        (depth, offset) = match rest[offset..] {
            [b'/', b'*', ..] => (depth + 1, offset + 2),
            [b'*', b'/', ..] => (depth - 1, offset + 2),
            _ => (depth, offset + 1),
        };
    }
    lexer.bump(offset);
    if depth == 0 { Kind::Blank } else { Kind::UnclosedComment }
}
