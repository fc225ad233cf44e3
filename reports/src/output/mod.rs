//! The formats. Each one writes the same sections, and escapes their text in its own way.

mod csv;
mod html;
mod latex;
mod markdown;
pub(crate) mod terminal;

use std::path::Path;

use crate::analysis::Analysis;
use crate::chart::{Figure, WIDE};
use crate::document::{Block, Section};
use crate::store::RESULTS_FILE;
use crate::{Error, Results, sections, write_atomically};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Html,
    Markdown,
    Csv,
    Json,
    Latex,
    Svg,
    Png,
}

impl Format {
    /// What a measurement leaves in its folder.
    pub const STANDARD: [Format; 3] = [Format::Json, Format::Csv, Format::Html];
}

/// One file of an export.
#[derive(Debug, PartialEq)]
pub struct File {
    /// Relative to the output folder. It never holds a name from the results.
    pub path: String,
    pub bytes: Vec<u8>,
}

impl File {
    fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), bytes: bytes.into() }
    }

    pub fn write_into(&self, folder: &Path) -> Result<(), Error> {
        write_atomically(&folder.join(&self.path), &self.bytes)
    }
}

impl Results {
    /// The files of a format, the main one first. The same results always give the same bytes.
    ///
    /// Ratios are to `baseline`, or else to the first strategy.
    pub fn export(&self, format: Format, baseline: Option<&str>) -> Result<Vec<File>, Error> {
        let analysis = Analysis::new(self);
        let analysis = if let Some(baseline) = baseline { analysis.against(baseline)? } else { analysis };
        let report = || sections::report(&analysis);
        let svg = |folder: &str, it: &Figure| File::new(format!("{folder}{}.svg", it.name), it.svg(WIDE));
        Ok(match format {
            Format::Json => vec![File::new(RESULTS_FILE, self.json())],
            Format::Csv => csv::files(&analysis).into_iter().map(|(name, text)| File::new(name, text)).collect(),
            Format::Html => vec![File::new("index.html", html::render(&analysis, &report()))],
            Format::Latex => vec![File::new("report.tex", latex::render(&report(), self.options.quick))],
            Format::Svg => figures(&report()).map(|figure| svg("", figure)).collect(),
            Format::Png => figures(&report()).map(|it| File::new(format!("{}.png", it.name), it.png())).collect(),
            Format::Markdown => {
                let report = report();
                let figures = figures(&report).map(|figure| svg(markdown::FIGURES, figure));
                [File::new("report.md", markdown::render(&report))].into_iter().chain(figures).collect()
            }
        })
    }

    /// Writes `results.json`, the CSV files and `index.html`.
    pub fn write_report(&self, folder: &Path) -> Result<(), Error> {
        for format in Format::STANDARD {
            self.export(format, None)?.iter().try_for_each(|file| file.write_into(folder))?;
        }
        Ok(())
    }

    /// The main tables, within 100 columns.
    pub fn terminal(&self) -> String {
        terminal::render(&sections::brief(&Analysis::new(self)))
    }
}

fn figures(sections: &[Section]) -> impl Iterator<Item = &Figure> {
    let blocks = sections.iter().flat_map(|section| &section.blocks);
    blocks.filter_map(|block| if let Block::Figure(figure) = block { Some(figure) } else { None })
}
