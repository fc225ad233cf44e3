//! The formats. Each one writes the same sections, and escapes their text in its own way.

pub(crate) mod csv;
mod excerpt;
mod html;
mod latex;
pub(crate) mod markdown;
pub(crate) mod terminal;

use std::path::Path;

use itertools::Itertools;

use crate::analysis::Analysis;
use crate::chart::{Figure, WIDE};
use crate::document::{Block, Section, TITLE, Table};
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

/// How results are to be shown.
#[derive(Clone, Copy, Default)]
pub struct Presentation<'a> {
    /// What ratios are to, instead of the first strategy.
    pub baseline: Option<&'a str>,
    pub title: Option<&'a str>,
    /// Strategies, each with the text that replaces its name.
    pub labels: &'a [(String, String)],
    /// The names of the figures and tables to give, instead of the whole report.
    pub only: &'a [String],
    /// The run that the results are a subset of. Its calibration holds for them too.
    pub whole: Option<&'a Results>,
}

/// Results against one baseline, ready to be written in any format.
pub struct Report<'a> {
    analysis: Analysis<'a>,
    title: Option<&'a str>,
    only: &'a [String],
}

impl Report<'_> {
    /// The files of a format, the main one first. The same results always give the same bytes.
    pub fn export(&self, format: Format) -> Vec<File> {
        let analysis = &self.analysis;
        let svg = |folder: &str, it: &Figure| File::new(format!("{folder}{}.svg", it.name), it.svg(WIDE));
        match format {
            Format::Json => vec![File::new(RESULTS_FILE, analysis.results.json())],
            Format::Csv if self.only.is_empty() => {
                csv::files(analysis).into_iter().map(|(name, text)| File::new(name, text)).collect()
            }
            Format::Csv => {
                let file = |it: &Table| File::new(format!("{}.csv", it.name), csv::of_table(analysis, it));
                excerpt::tables(&self.blocks()).map(file).collect()
            }
            Format::Html => vec![File::new("index.html", html::render(self))],
            Format::Latex => {
                let text = latex::render(self.title(), &self.sections(), analysis.results.options.quick);
                vec![File::new("report.tex", text)]
            }
            Format::Svg => self.pictures().iter().map(|figure| svg("", figure)).collect(),
            Format::Png => self.pictures().iter().map(|it| File::new(format!("{}.png", it.name), it.png())).collect(),
            Format::Markdown => {
                let sections = self.sections();
                let text = File::new("report.md", markdown::render(self.title(), &sections));
                let figures = figures(sections.into_iter().flat_map(|section| section.blocks));
                [text].into_iter().chain(figures.map(|figure| svg(markdown::FIGURES, &figure))).collect()
            }
        }
    }

    /// The main tables, within 116 columns and a terminal's `width`.
    pub fn terminal(&self, width: Option<usize>) -> String {
        let tables = if self.only.is_empty() { sections::brief(&self.analysis) } else { self.blocks() };
        let title = self.title.map(|title| Block::Heading(title.into()));
        terminal::render_within(&title.into_iter().chain(tables).collect_vec(), width)
    }

    /// The same for the run times and the means alone.
    pub fn overview(&self, width: Option<usize>) -> String {
        terminal::render_within(&sections::overview(&self.analysis), width)
    }

    fn title(&self) -> &str {
        self.title.unwrap_or(TITLE)
    }

    fn sections(&self) -> Vec<Section> {
        match self.only {
            [] => sections::report(&self.analysis),
            names => vec![excerpt::section(&self.analysis, names, self.title)],
        }
    }

    fn blocks(&self) -> Vec<Block> {
        self.sections().into_iter().flat_map(|section| section.blocks).collect()
    }

    /// The figures. A table that is asked for by name is drawn too, unless a figure has that name.
    fn pictures(&self) -> Vec<Figure> {
        let blocks = self.blocks();
        if self.only.is_empty() {
            let titled = |it: Figure| Figure { title: self.title.into_iter().chain([&*it.title]).join(": "), ..it };
            return figures(blocks).map(titled).collect();
        }
        let title = self.title.filter(|_| self.only.iter().all_equal());
        let tables = excerpt::tables(&blocks).map(|table| excerpt::picture(&self.analysis, table, title)).collect_vec();
        figures(blocks).chain(tables).unique_by(|figure| figure.name.clone()).collect()
    }
}

impl Results {
    /// Ratios are to `baseline`, or else to the first strategy.
    pub fn report<'a>(&'a self, baseline: Option<&'a str>) -> Result<Report<'a>, Error> {
        self.present(Presentation { baseline, ..Presentation::default() })
    }

    pub fn present<'a>(&'a self, presentation: Presentation<'a>) -> Result<Report<'a>, Error> {
        let Presentation { baseline, title, labels, only, whole } = presentation;
        let mut analysis = Analysis::new(self).named(labels, whole.unwrap_or(self))?;
        if let Some(baseline) = baseline {
            analysis = analysis.against(baseline)?;
        }
        excerpt::check(&analysis, only)?;
        Ok(Report { analysis, title, only })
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
        Report { analysis: Analysis::new(self), title: None, only: &[] }.terminal(None)
    }
}

fn figures(blocks: impl IntoIterator<Item = Block>) -> impl Iterator<Item = Figure> {
    blocks.into_iter().filter_map(|block| if let Block::Figure(figure) = block { Some(figure) } else { None })
}
