//! Splits the text form into lines of tokens, and reads the small pieces that items and instructions share.

use logos::Logos;

use super::spelling::{Table, meaning};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, ParseError>;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\u{feff}]+|;[^\n]*")]
pub enum Token {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex(r"(f32#|f64#|-)?[0-9]([0-9A-Za-z.]|e-)*")]
    Number,
    #[regex(r#"@([A-Za-z0-9_.]+|"([^"\\]|\\.)*")"#)]
    Symbol,
    #[regex(r"->|[(){}\[\],:=+*]")]
    Mark,
}

/// What is left to read of one line.
#[derive(Clone)]
pub struct Line<'a> {
    number: usize,
    reversed: Vec<(Token, &'a str)>,
}

/// The lines that hold any token.
pub fn lines(text: &str) -> Result<Vec<Line<'_>>> {
    let mut lines = Vec::new();
    for (index, text) in text.lines().enumerate() {
        let mut line = Line { number: index + 1, reversed: Vec::new() };
        for (token, span) in Token::lexer(text).spanned() {
            let Ok(token) = token else { return line.fail(format!("cannot read `{}`", text.trim())) };
            line.reversed.push((token, &text[span]));
        }
        line.reversed.reverse();
        lines.extend((!line.is_done()).then_some(line));
    }
    Ok(lines)
}

/// Decimal or hexadecimal.
pub fn integer(text: &str) -> Option<i128> {
    match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

impl<'a> Line<'a> {
    pub fn error(&self, message: String) -> ParseError {
        ParseError { line: self.number, message }
    }

    pub fn fail<T>(&self, message: String) -> Result<T> {
        Err(self.error(message))
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let found = self.peek().map_or("the end of the line".to_string(), |(_, text)| format!("`{text}`"));
        self.fail(format!("expected {what}, found {found}"))
    }

    pub fn is_done(&self) -> bool {
        self.reversed.is_empty()
    }

    pub fn end(&self) -> Result<()> {
        if self.is_done() { Ok(()) } else { self.expected("the end of the line") }
    }

    pub fn peek(&self) -> Option<(Token, &'a str)> {
        self.reversed.last().copied()
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.peek().is_some_and(|(_, next)| next == text)
    }

    /// Whether this is the token after the next.
    pub fn second_is(&self, text: &str) -> bool {
        self.reversed.iter().rev().nth(1).is_some_and(|(_, second)| *second == text)
    }

    pub fn ends_with(&self, text: &str) -> bool {
        self.reversed.first().is_some_and(|(_, last)| *last == text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.is_at(text) && self.reversed.pop().is_some()
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    /// Takes the next token, if it is of the kind and `read` accepts it.
    pub fn take<T>(&mut self, kind: Token, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        let item = self.peek().filter(|(token, _)| *token == kind).and_then(|(_, text)| read(text));
        let Some(item) = item else { return self.expected(what) };
        self.reversed.pop();
        Ok(item)
    }

    pub fn word(&mut self) -> Result<&'a str> {
        self.take(Token::Word, "a name", Some)
    }

    pub fn one_of<T: Clone>(&mut self, table: Table<T>, what: &str) -> Result<T> {
        self.take(Token::Word, what, |word| meaning(table, word))
    }

    pub fn number<T: TryFrom<i128>>(&mut self) -> Result<T> {
        self.take(Token::Number, "an integer in range", |text| integer(text)?.try_into().ok())
    }

    /// A number after the given word.
    pub fn named_number<T: TryFrom<i128>>(&mut self, word: &str) -> Result<T> {
        self.expect(word)?;
        self.number()
    }

    pub fn symbol_name(&mut self) -> Result<String> {
        let text = &self.take(Token::Symbol, "a symbol", Some)?[1..];
        let mut chars = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text).chars();
        let unescaped = std::iter::from_fn(|| match chars.next()? {
            '\\' => chars.next().map(|c| if c == 'n' { '\n' } else { c }),
            c => Some(c),
        });
        Ok(unescaped.collect())
    }

    /// Items with commas between, or none if a closing bracket, a brace or the end comes first.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut more = !self.is_done() && ![")", "]", "{"].iter().any(|end| self.is_at(end));
        while more {
            items.push(item(self)?);
            more = self.eat(",");
        }
        Ok(items)
    }

    pub fn between<T>(&mut self, [open, close]: [&str; 2], inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(open)?;
        let item = inner(self)?;
        self.expect(close)?;
        Ok(item)
    }
}

pub const PARENS: [&str; 2] = ["(", ")"];
pub const BRACKETS: [&str; 2] = ["[", "]"];
pub const BRACES: [&str; 2] = ["{", "}"];
