//! What the report says. Each file makes sections from an [`Analysis`], and none knows a format.

mod breakdown;
mod calibration;
mod costs;
mod exploration;
mod forms;
mod method;
mod overview;
mod peers;
mod problems;
mod ratios;
mod rebuilds;
mod spread;
mod summary;
mod sweeps;
mod waterfall;
pub(crate) mod workload;

pub(crate) use overview::overview;
pub(crate) use ratios::key;

use std::collections::HashSet;

use crate::analysis::Analysis;
use crate::chart::{Chart, Figure, Mark, Series};
use crate::document::{Block, Entry, Section};
use crate::stats::Ratio;
use crate::{Cell, Metric};

/// The sections that the results have something for.
pub(crate) fn report(analysis: &Analysis) -> Vec<Section> {
    let findings = match analysis.results.exploration() {
        // A column for each of a hundred strategies would tell nothing.
        Some(space) => vec![
            (
                "summary",
                "Summary",
                [problems::notices(analysis), exploration::front(analysis, space)].into_iter().flatten().collect(),
            ),
            ("effects", "Effects", exploration::effects(space)),
        ],
        None => vec![
            ("summary", "Summary", summary::blocks(analysis)),
            ("behind-the-means", "Behind the means", summary::behind(analysis)),
            ("run-time", "Run time", ratios::blocks(analysis, Metric::RunTime)),
            ("compile-time", "Compile time", breakdown::compile_time(analysis)),
            ("size", "Size", breakdown::size(analysis)),
            ("counts", "Counts", breakdown::counts(analysis)),
            ("costs", "What else a builder pays", costs::blocks(analysis)),
            ("forms", "Forms", forms::blocks(analysis)),
            ("waterfall", "Waterfall", waterfall::blocks(analysis)),
            ("sweeps", "Sweeps", sweeps::blocks(analysis)),
            ("rebuilds", "Rebuilds", rebuilds::blocks(analysis)),
            ("calibration", "Calibration", calibration::blocks(analysis)),
            ("peers", "Against real toolchains", peers::blocks(analysis)),
            ("features", "Features", problems::features(analysis)),
        ],
    };
    let background = [
        ("problems", "Gaps and warnings", problems::blocks(analysis)),
        ("method", "Method", method::method(analysis)),
        ("reproduction", "This run", method::this_run(analysis)),
    ];
    let filled = findings.into_iter().chain(background).filter(|(.., blocks)| !blocks.is_empty());
    filled.map(|(id, title, blocks)| Section { id, title, blocks: with_names(id, blocks) }).collect()
}

/// A table without a name of its own gets its section's, and a number.
fn with_names(section: &str, mut blocks: Vec<Block>) -> Vec<Block> {
    let mut taken = HashSet::from([String::new()]);
    let tables = blocks.iter_mut().filter_map(|block| match block {
        Block::Table(table) | Block::Detail(table) => (!taken.insert(table.name.clone())).then_some(table),
        _ => None,
    });
    (1..).zip(tables).for_each(|(number, table)| table.name = format!("{section}-table-{number}"));
    blocks
}

/// The main tables, for a terminal.
pub(crate) fn brief(analysis: &Analysis) -> Vec<Block> {
    if let Some(space) = analysis.results.exploration() {
        let findings = [exploration::effects(space), exploration::front(analysis, space)];
        return [problems::blocks(analysis)]
            .into_iter()
            .chain(findings)
            .flatten()
            .chain(problems::notices(analysis))
            .collect();
    }
    let mut main = ratios::brief(analysis);
    main.extend(summary::brief(analysis));
    let is_suite = analysis.results.workloads.len() > 1;
    let mut details = waterfall::blocks(analysis);
    if !details.is_empty() && !is_suite {
        details.extend(breakdown::generics(analysis).map(Block::Table));
    }
    details.extend(costs::brief(analysis));
    details.extend(sweeps::brief(analysis));
    details.extend(rebuilds::blocks(analysis));
    details.extend(peers::blocks(analysis));
    details.extend(calibration::brief(analysis));
    details.extend(problems::blocks(analysis));
    // A terminal shows what comes last, and for a suite that should be its means.
    let forms = forms::brief(analysis);
    let parts = match is_suite {
        true if analysis.results.measured_together().len() == 1 => [details, main, forms],
        true => [forms, details, main],
        false => [main, details, forms],
    };
    parts.into_iter().flatten().chain(problems::notices(analysis)).collect()
}

/// The short form of a run that was made for its calibration.
pub(crate) fn brief_calibration(analysis: &Analysis) -> Vec<Block> {
    let has_rivals = analysis.results.rival_peers().count() > analysis.results.calibrations().len();
    let peers = if has_rivals { peers::blocks(analysis) } else { Vec::new() };
    [problems::blocks(analysis), peers, calibration::brief(analysis), problems::notices(analysis)]
        .into_iter()
        .flatten()
        .collect()
}

impl Analysis<'_> {
    fn series(&self, strategy: &str) -> Series {
        let index = self.all_strategies.get_index_of(strategy);
        let name = self.name_with_language(strategy);
        Series { strategy: Some(strategy.into()), name, index, just_in_time: self.is_just_in_time(strategy) }
    }

    fn figure(&self, name: &str, title: String, subtitle: String, chart: Chart) -> Block {
        let named_baseline = Some(self.baseline).filter(|it| title.ends_with(&self.name_with_language(it)));
        Block::Figure(Figure {
            name: name.replace('_', "-"),
            title,
            subtitle,
            footnote: self.checks(chart.strategies().into_iter().chain(named_baseline)),
            quick: self.results.options.quick,
            chart,
        })
    }

    /// What the headline's means, of the given kind, are over.
    fn scope(&self, kind: &str) -> String {
        match self.tiers.first() {
            Some(tier) if tier.workloads.len() > 1 => format!("{kind} means over {}", tier.counted()),
            Some(tier) => format!("the {} {}", tier.noun, tier.described()),
            None => "no workload".into(),
        }
    }

    /// Whether any workload has the metric under this strategy.
    fn has(&self, strategy: &str, metric: Metric) -> bool {
        self.results.workloads.iter().flat_map(|workload| workload.cell(strategy)).any(|it| it.value(metric).is_some())
    }
}

/// A ratio for a logarithmic axis, or else what a table would say in its place.
fn mark(cell: Option<&Cell>, ratio: Option<Ratio>) -> Mark {
    ratio.filter(|ratio| ratio.value > 0.0).ok_or_else(|| Entry::absent(cell).text)
}
