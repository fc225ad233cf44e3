//! Compile errors, and how they are shown.
//!
//! Invariant: their number and width are bounded, whatever the source holds.

use std::fmt;
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic as Rendered, Label};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::termcolor::Buffer;
use codespan_reporting::term::{self, Chars, Config};

use crate::query::line_and_column;
use crate::source::Source;
use crate::syntax::Extent;

const MAX_DIAGNOSTICS: usize = 50;
/// In characters: a message, and each of the three parts of an excerpt.
const MAX_MESSAGE: usize = 400;
const MAX_EXCERPT_PART: usize = 80;

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub path: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    pub message: String,
    /// What stands under the source line.
    pub label: String,
    /// The source line, cut down to the error's surroundings.
    excerpt: String,
    marked: Range<usize>,
}

/// The errors of one run, in the order of their places.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    has_more: bool,
}

impl Diagnostics {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Diagnostic> {
        self.list.iter()
    }

    /// Each error with its source line, with or without ANSI colours.
    pub fn render(&self, colour: bool) -> String {
        let mut out = if colour { Buffer::ansi() } else { Buffer::no_color() };
        let config = Config { chars: Chars::ascii(), ..Config::default() };
        for error in &self.list {
            let label = Label::primary((), error.marked.clone()).with_message(&error.label);
            let rendered = Rendered::error().with_message(&error.message).with_label(label);
            term::emit_to_write_style(&mut out, &config, &Excerpt(error), &rendered)
                .expect("an excerpt holds its mark");
        }
        let more = if self.has_more { format!("\n\nstopped after {MAX_DIAGNOSTICS} errors") } else { String::new() };
        format!("{}{more}\n", String::from_utf8_lossy(out.as_slice()).trim_end())
    }

    pub(crate) fn add(&mut self, source: &Source, at: Extent, message: &str, label: &str) {
        if self.list.len() == MAX_DIAGNOSTICS {
            self.has_more = true;
            return;
        }
        let (line, column) = line_and_column(&source.text, at.start as usize);
        let (excerpt, marked) = excerpt(&source.text, at);
        let (message, label) = (shorten(message, MAX_MESSAGE), shorten(label, MAX_MESSAGE));
        let path = source.path.clone();
        let place = self.list.partition_point(|it| (&it.path, it.line, it.column) <= (&path, line, column));
        self.list.insert(place, Diagnostic { path, line, column, message, label, excerpt, marked });
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Whether further errors would be dropped, so that there is no use in looking for them.
    pub(crate) fn is_full(&self) -> bool {
        self.has_more
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}

impl std::error::Error for Diagnostics {}

/// At most `limit` characters of `text`, with nothing in them that a terminal would obey.
fn shorten(text: &str, limit: usize) -> String {
    let mut characters = text.chars().map(|c| if c.is_control() && c != '\t' { '\u{fffd}' } else { c });
    let mut short: String = characters.by_ref().take(limit).collect();
    short.extend(characters.next().map(|_| '…'));
    short
}

/// The part of a line around `at`, and where `at` lies in it.
fn excerpt(text: &str, at: Extent) -> (String, Range<usize>) {
    let (before, rest) = text.split_at(at.start as usize);
    let before = before.rsplit('\n').next().unwrap_or_default();
    let rest = rest.split('\n').next().unwrap_or_default();
    let (marked, after) = rest.split_at(rest.len().min((at.end - at.start) as usize));

    let backwards: String = before.chars().rev().take(MAX_EXCERPT_PART + 1).collect();
    let mut excerpt: String = shorten(&backwards, MAX_EXCERPT_PART).chars().rev().collect();
    let start = excerpt.len();
    excerpt += &shorten(marked, MAX_EXCERPT_PART);
    let marked = start..excerpt.len();
    excerpt += &shorten(after, MAX_EXCERPT_PART);
    (excerpt, marked)
}

/// Presents an excerpt to the renderer as a file of one line, which has the place of the error in the real file.
struct Excerpt<'a>(&'a Diagnostic);

impl<'a> Files<'a> for Excerpt<'a> {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(&self.0.path)
    }

    fn source(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(&self.0.excerpt)
    }

    fn line_index(&'a self, (): (), _byte: usize) -> Result<usize, files::Error> {
        Ok(self.0.line - 1)
    }

    fn line_range(&'a self, (): (), _line: usize) -> Result<Range<usize>, files::Error> {
        Ok(0..self.0.excerpt.len())
    }

    fn column_number(&'a self, (): (), _line: usize, _byte: usize) -> Result<usize, files::Error> {
        Ok(self.0.column)
    }
}
