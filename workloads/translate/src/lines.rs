//! Statements and declarations as a tree of lines. Every language groups them with braces.

use std::fmt::Write;

use monobox_lang::deep;

pub enum Line {
    Text(String),
    /// `head {`, the body indented, and `}` followed by `after`.
    Block {
        head: String,
        body: Vec<Line>,
        after: &'static str,
    },
    If {
        head: String,
        then: Vec<Line>,
        otherwise: Vec<Line>,
    },
    /// `head` a level further out, and the body without braces.
    Label {
        head: String,
        body: Vec<Line>,
    },
}

impl Line {
    pub fn block(head: impl Into<String>, body: Vec<Line>) -> Line {
        Line::Block { head: head.into(), body, after: "" }
    }

    pub fn blank() -> Line {
        Line::Text(String::new())
    }

    /// Its own text, without that of the lines within it.
    pub fn head(&self) -> &str {
        let (Line::Text(head) | Line::Block { head, .. } | Line::If { head, .. } | Line::Label { head, .. }) = self;
        head
    }

    pub fn bodies(&mut self) -> Vec<&mut Vec<Line>> {
        match self {
            Line::Text(_) => Vec::new(),
            Line::Block { body, .. } | Line::Label { body, .. } => vec![body],
            Line::If { then, otherwise, .. } => vec![then, otherwise],
        }
    }
}

/// A chain of `else if` may have a link for each variant of an enum.
impl Drop for Line {
    fn drop(&mut self) {
        if let Line::If { otherwise, .. } = self {
            deep(|| otherwise.clear());
        }
    }
}

impl<T: Into<String>> From<T> for Line {
    fn from(text: T) -> Line {
        Line::Text(text.into())
    }
}

/// Puts a blank line between the groups that are not empty.
pub fn paragraphs(groups: impl IntoIterator<Item = Vec<Line>>) -> Vec<Line> {
    let mut all = Vec::new();
    for group in groups.into_iter().filter(|group| !group.is_empty()) {
        if !all.is_empty() {
            all.push(Line::blank());
        }
        all.extend(group);
    }
    all
}

/// The measures of a tree that compilers limit.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    /// Of braces.
    pub nesting: usize,
    /// As a parser sees it, for which each `else if` is a level too.
    pub recursion: usize,
}

pub fn extent(lines: &[Line]) -> Extent {
    let inside = |lines: &[Line], braces: usize| {
        let inner = deep(|| extent(lines));
        Extent { nesting: inner.nesting + braces, recursion: inner.recursion + 1 }
    };
    let larger =
        |a: Extent, b: Extent| Extent { nesting: a.nesting.max(b.nesting), recursion: a.recursion.max(b.recursion) };
    let of_line = |line: &Line| match line {
        Line::Text(_) => Extent::default(),
        Line::Block { body, .. } | Line::Label { body, .. } => inside(body, 1),
        Line::If { then, otherwise, .. } => {
            larger(inside(then, 1), inside(otherwise, usize::from(!matches!(otherwise[..], [Line::If { .. }]))))
        }
    };
    lines.iter().map(of_line).fold(Extent::default(), larger)
}

pub fn render(lines: &[Line]) -> String {
    render_indented(lines, "    ")
}

/// `step` is one level of indentation.
pub fn render_indented(lines: &[Line], step: &str) -> String {
    let mut text = String::new();
    write_lines(&mut text, lines, step, 0).expect("a string takes any text");
    text
}

fn write_lines(out: &mut String, lines: &[Line], step: &str, level: usize) -> std::fmt::Result {
    let indent = step.repeat(level);
    let inner = |out: &mut String, body: &[Line]| deep(|| write_lines(out, body, step, level + 1));
    for line in lines {
        match line {
            Line::Text(text) if text.is_empty() => out.push('\n'),
            Line::Text(text) => writeln!(out, "{indent}{text}")?,
            Line::Block { head, body, after } if body.is_empty() => writeln!(out, "{indent}{head} {{}}{after}")?,
            Line::Block { head, body, after } => {
                writeln!(out, "{indent}{head}{}{{", if head.is_empty() { "" } else { " " })?;
                inner(out, body)?;
                writeln!(out, "{indent}}}{after}")?;
            }
            Line::Label { head, body } => {
                writeln!(out, "{}{head}", step.repeat(level - 1))?;
                deep(|| write_lines(out, body, step, level))?;
            }
            Line::If { .. } => {
                let (mut rest, mut joint) = (std::slice::from_ref(line), "");
                while let [Line::If { head, then, otherwise }] = rest {
                    writeln!(out, "{indent}{joint}{head} {{")?;
                    inner(out, then)?;
                    (rest, joint) = (otherwise, "} else ");
                }
                if !rest.is_empty() {
                    writeln!(out, "{indent}}} else {{")?;
                    inner(out, rest)?;
                }
                writeln!(out, "{indent}}}")?;
            }
        }
    }
    Ok(())
}
