//! A LaTeX document whose tables, set with booktabs, can be copied one by one.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::document::{Block, Entry, Section, Table};
use crate::text::{QUICK, plain, spans};

/// The characters that fit on a line of a table, and those that the space between two columns takes.
const PAGE_WIDTH: usize = 108;
const COLUMN_GAP: usize = 2;

const PREAMBLE: &str = r"\documentclass{article}
\usepackage[a4paper,margin=18mm]{geometry}
\usepackage{array,booktabs,iftex,longtable}
\setlength{\tabcolsep}{4pt}
\setlength{\LTcapwidth}{\textwidth}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
";

/// pdfTeX stops at a character that it has no glyph for, so there each of those is set as its code point.
const FALLBACK: &str = r"\ifPDFTeX
\usepackage[T1]{fontenc}
\newcommand{\fallback}[2]{\ifcsname u8:\detokenize{#1}\endcsname\else\DeclareUnicodeCharacter{#2}{{[U+#2]}}\fi}
";

pub(super) fn render(title: &str, sections: &[Section], quick: bool) -> String {
    let mut paragraphs = vec![format!(r"{{\LARGE {}}}", escaped(title))];
    for section in sections {
        paragraphs.extend((!section.title.is_empty()).then(|| format!(r"\section*{{{}}}", section.title)));
        paragraphs.extend(section.blocks.iter().filter_map(|it| block(it, quick)));
    }
    let body = paragraphs.join("\n\n");
    let foreign: BTreeSet<char> = body.chars().filter(|character| !character.is_ascii()).collect();
    let fallbacks = foreign.iter().map(|&it| format!("\\fallback{{{it}}}{{{:04X}}}\n", u32::from(it))).join("");
    format!("{PREAMBLE}{FALLBACK}{fallbacks}\\fi\n\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n")
}

fn block(block: &Block, quick: bool) -> Option<String> {
    Some(match block {
        Block::Notice(text) => format!(r"\textbf{{{}}}", escaped(text)),
        Block::Heading(text) => format!(r"\subsection*{{{}}}", escaped(text)),
        Block::Text(text) => escaped(text),
        Block::List(items) => {
            let items = items.iter().map(|item| format!(r"\item {}", escaped(item))).join("\n");
            format!("\\begin{{itemize}}\n{items}\n\\end{{itemize}}")
        }
        Block::Table(table) | Block::Detail(table) => {
            let parts = table.fitted(PAGE_WIDTH, COLUMN_GAP);
            parts.iter().map(|(part, widths)| longtable(part, widths, quick)).join("\n\n")
        }
        Block::Commands(commands) => format!("\\begin{{verbatim}}\n{}\n\\end{{verbatim}}", commands.join("\n")),
        Block::Figure(_) => return None,
    })
}

fn longtable(table: &Table, widths: &[usize], quick: bool) -> String {
    let column = |(index, (&width, natural)): (usize, (&usize, usize))| {
        let is_words = index < table.word_columns;
        let (letter, ragged) = if is_words { ("l", "raggedright") } else { ("r", "raggedleft") };
        let wraps = width < natural || table.head[index].chars().count() > width;
        let ems = width as f64 * 0.52;
        if wraps { format!(r">{{\{ragged}\arraybackslash}}p{{{ems:.1}em}}") } else { letter.into() }
    };
    let columns = widths.iter().zip(table.widths()).enumerate().map(column).join("");
    let line = |fields: Vec<String>| fields.iter().map(|field| escaped(field)).join(" & ") + " \\\\\n";
    let lines = |rows: &[Vec<Entry>]| rows.iter().map(|row| line(row.iter().map(Entry::line).collect())).join("");
    let caption = escaped(&if quick { format!("{} ({QUICK})", table.caption) } else { table.caption.clone() });
    let head = format!("\\toprule\n{}\\midrule\n", line(table.head.clone()));
    let foot = if table.foot.is_empty() { String::new() } else { format!("\\midrule\n{}", lines(&table.foot)) };
    format!(
        "{{\\footnotesize\n\\begin{{longtable}}{{{columns}}}\n\\caption{{{caption}}} \\\\\n\
         {head}\\endfirsthead\n{head}\\endhead\n{}{foot}\\bottomrule\n\\end{{longtable}}}}",
        lines(&table.rows)
    )
}

fn escaped(text: &str) -> String {
    let span = |(text, is_code)| if is_code { format!(r"\texttt{{{}}}", literal(text)) } else { literal(text) };
    spans(text).map(span).collect()
}

fn literal(text: &str) -> String {
    let mut result = String::new();
    for character in plain(text).chars() {
        // TeX would join these to the character before, as it makes a dash of two hyphens.
        if matches!(character, '-' | ',' | '\'') && result.ends_with(character) {
            result += "{}";
        }
        match character {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => result.extend(['\\', character]),
            // After `\\` or `\item`, these would be read as an argument.
            '[' | ']' | '*' => result.extend(['{', character, '}']),
            '\\' => result += r"\textbackslash{}",
            '^' => result += r"\textasciicircum{}",
            '~' => result += r"\textasciitilde{}",
            '`' => result += r"\textasciigrave{}",
            '<' => result += r"\textless{}",
            '>' => result += r"\textgreater{}",
            '|' => result += r"\textbar{}",
            '×' => result += r"$\times$",
            '≈' => result += r"$\approx$",
            'µ' => result += r"$\mu$",
            '²' => result += "$^2$",
            '–' => result += "--",
            _ => result.push(character),
        }
    }
    result
}
