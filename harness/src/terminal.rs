//! Standard output and standard error. Unlike `println!`, nothing here panics on a closed pipe or a full disk.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anyhow::Context;
use itertools::Itertools;
use tabled::builder::Builder;
use tabled::settings::formatting::{AlignmentStrategy, TrimStrategy};
use tabled::settings::object::Columns;
use tabled::settings::{Style, Width};

/// The last column of a table is wrapped at this width.
const TEXT_WIDTH: usize = 60;

/// Writes a result to standard output, as it is.
pub fn print(text: impl Display) -> anyhow::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    check_output(write!(out, "{text}").and_then(|()| out.flush()))
}

/// A reader that has gone away wants no more, which is no error.
pub fn check_output(written: io::Result<()>) -> anyhow::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        _ => written.context("cannot write to standard output"),
    }
}

/// Writes a line of progress or a diagnostic to standard error.
pub fn note(line: impl Display) {
    // There is nowhere left to report that this failed.
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub fn warn(line: impl Display) {
    note(format_args!("warning: {line}"));
}

/// Whether what goes to `stream` may be coloured.
pub fn has_colour(stream: impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// The columns of the terminal that standard output goes to, if it goes to one.
pub fn width() -> Option<usize> {
    terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into())
}

/// The first row is the headings.
pub fn table(rows: Builder) -> String {
    let mut table = rows.build();
    table.modify(Columns::last(), Width::wrap(TEXT_WIDTH).keep_words(true));
    table.with(Style::psql()).with(AlignmentStrategy::PerLine).with(TrimStrategy::Horizontal);
    table.to_string().lines().map(str::trim_end).join("\n")
}
