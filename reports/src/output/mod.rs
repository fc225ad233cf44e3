//! The formats. Each one writes the same sections, and escapes their text in its own way.

mod csv;
mod html;
mod latex;
pub(crate) mod markdown;
pub(crate) mod terminal;

use std::path::Path;

use crate::analysis::Analysis;
use crate::chart::{Figure, WIDE};
use crate::document::{Block, Section};
use crate::store::{self, RESULTS_FILE};
use crate::{Error, Results, sections};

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
    pub const ALL: [Format; 7] = [Self::Html, Self::Markdown, Self::Csv, Self::Json, Self::Latex, Self::Svg, Self::Png];
    /// What a measurement leaves in its folder.
    pub const STANDARD: [Format; 3] = [Self::Json, Self::Csv, Self::Html];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Markdown => "md",
            Self::Csv => "csv",
            Self::Json => "json",
            Self::Latex => "latex",
            Self::Svg => "svg",
            Self::Png => "png",
        }
    }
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
        store::write(folder.join(&self.path), &self.bytes)
    }
}

/// Results against one baseline, ready to be written in any format.
pub struct Report<'a> {
    analysis: Analysis<'a>,
}

impl Report<'_> {
    /// The files of a format, the main one first. The same results always give the same bytes.
    pub fn export(&self, format: Format) -> Vec<File> {
        let analysis = &self.analysis;
        let sections = || sections::report(analysis);
        let svg = |folder: &str, it: &Figure| File::new(format!("{folder}{}.svg", it.name), it.svg(WIDE));
        match format {
            Format::Json => vec![File::new(RESULTS_FILE, analysis.results.json())],
            Format::Csv => csv::files(analysis).into_iter().map(|(name, text)| File::new(name, text)).collect(),
            Format::Html => vec![File::new("index.html", html::render(analysis, &sections()))],
            Format::Latex => vec![File::new("report.tex", latex::render(&sections(), analysis.results.options.quick))],
            Format::Svg => figures(&sections()).map(|figure| svg("", figure)).collect(),
            Format::Png => figures(&sections()).map(|it| File::new(format!("{}.png", it.name), it.png())).collect(),
            Format::Markdown => {
                let sections = sections();
                let figures = figures(&sections).map(|figure| svg(markdown::FIGURES, figure));
                [File::new("report.md", markdown::render(&sections))].into_iter().chain(figures).collect()
            }
        }
    }

    /// The main tables, within 116 columns.
    pub fn terminal(&self) -> String {
        terminal::render(&sections::brief(&self.analysis))
    }
}

impl Results {
    /// Ratios are to `baseline`, or else to the first strategy.
    pub fn report(&self, baseline: Option<&str>) -> Result<Report<'_>, Error> {
        let analysis = Analysis::new(self);
        Ok(Report { analysis: if let Some(baseline) = baseline { analysis.against(baseline)? } else { analysis } })
    }

    /// Writes `results.json`, the CSV files and `index.html`.
    pub fn write_report(&self, folder: &Path) -> Result<(), Error> {
        let report = self.report(None)?;
        Format::STANDARD.into_iter().flat_map(|format| report.export(format)).try_for_each(|it| it.write_into(folder))
    }

    /// The tables of `monobox calibrate`.
    pub fn calibration_terminal(&self) -> String {
        terminal::render(&sections::brief_calibration(&Analysis::new(self)))
    }

    /// The main tables against the first strategy.
    pub fn terminal(&self) -> String {
        Report { analysis: Analysis::new(self) }.terminal()
    }
}

fn figures(sections: &[Section]) -> impl Iterator<Item = &Figure> {
    let blocks = sections.iter().flat_map(|section| &section.blocks);
    blocks.filter_map(|block| if let Block::Figure(figure) = block { Some(figure) } else { None })
}
