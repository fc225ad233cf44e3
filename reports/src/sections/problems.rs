//! What was refused, what failed, what is missing, and what was warned of.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::analysis::Analysis;
use crate::document::{Block, Table};
use crate::text::{QUICK, capitalized, counted, listed, sentence};
use crate::{Results, Status};

/// What must be known before any figure is quoted.
pub(super) fn notices(analysis: &Analysis) -> Vec<Block> {
    analysis.results.notices().into_iter().map(Block::Notice).collect()
}

impl Results {
    /// One sentence for each reason not to take the results as a whole run: quick, a shard, incomplete.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = Vec::new();
        if self.options.quick {
            notices.push(format!("{}: it has too few rounds.", capitalized(QUICK)));
        }
        if let Some(shard) = self.options.shard.filter(|shard| shard.count > 1) {
            let others = listed((1..=shard.count).filter(|&index| index != shard.index));
            notices.push(format!("This is only shard {} of {}. Missing shards: {others}.", shard.index, shard.count));
        }
        if !self.missing_shards.is_empty() {
            notices.push(format!("This run is incomplete. Missing shards: {}.", listed(&self.missing_shards)));
        }
        let programs = self.programs();
        let count = |status| programs.iter().flat_map(|it| &it.cells).filter(|cell| cell.status == status).count();
        let unmeasured: usize = programs.iter().map(|program| program.unmeasured.len()).sum();
        let gaps = [(count(Status::Failed), "failed cell"), (count(Status::Missing) + unmeasured, "missing cell")];
        let gaps = listed(gaps.into_iter().filter(|(count, _)| *count > 0).map(|(count, gap)| counted(count, gap)));
        if !gaps.is_empty() {
            notices.push(format!("This run is incomplete: it has {gaps}."));
        }
        notices
    }
}

pub(super) fn blocks(analysis: &Analysis) -> Vec<Block> {
    let results = analysis.results;
    let mut gaps = Table::of_words("Cells without a number", &["workload", "strategy", "status", "reason"]);
    let mut warned: IndexMap<&str, Vec<String>> = IndexMap::new();
    for program in results.programs() {
        let absent = program.cells.iter().filter(|cell| cell.status != Status::Ok);
        for cell in absent {
            gaps.push(&[&program.name, &analysis.name(&cell.strategy), cell.status.name(), &cell.reason], []);
        }
        if !program.unmeasured.is_empty() {
            let which = if program.cells.is_empty() { "all".into() } else { program.unmeasured.join(", ") };
            gaps.push(&[&program.name, &which, Status::Missing.name(), "not measured"], []);
        }
        for warning in program.cells.iter().flat_map(|cell| &cell.warnings).unique() {
            let cells = program.cells.iter().filter(|cell| cell.warnings.contains(warning));
            let strategies = cells.map(|cell| analysis.name(&cell.strategy)).collect_vec();
            let is_general = strategies.len() > 1 && strategies.len() == program.cells.len();
            let which = if is_general { "all".into() } else { cut_list(strategies) };
            warned.entry(warning).or_default().push(format!("{} ({which})", program.name));
        }
    }
    let of_cells = warned.iter().map(|(warning, cells)| format!("{} In {}.", sentence(warning), listed(cells)));
    let warnings = results.warnings.iter().map(|warning| sentence(warning)).chain(of_cells);
    let warnings = warnings.map(|warning| format!("Warning: {warning}")).collect_vec();
    let gaps = (!gaps.rows.is_empty()).then_some(Block::Table(gaps.named("gaps")));
    gaps.into_iter().chain((!warnings.is_empty()).then_some(Block::List(warnings))).collect()
}

/// An exploration has a hundred strategies.
fn cut_list(strategies: Vec<String>) -> String {
    const MOST: usize = 10;
    let rest = (strategies.len() > MOST).then(|| format!("{} more", strategies.len() - MOST));
    strategies.into_iter().take(MOST).chain(rest).join(", ")
}

pub(super) fn features(analysis: &Analysis) -> Vec<Block> {
    let features = &analysis.results.features;
    let strategies = features.iter().flat_map(|it| it.accepted_by.iter().chain(&it.refused_by)).unique();
    let strategies =
        strategies.sorted_by_key(|it| analysis.all_strategies.get_index_of(it.as_str()).unwrap_or(usize::MAX));
    let head = ["strategy"].into_iter().chain(features.iter().map(|feature| &*feature.name)).collect_vec();
    let mut table = Table::of_words("What each strategy can compile", &head).named("accepted-features");
    for strategy in strategies {
        let answers =
            features.iter().map(|feature| if feature.refused_by.contains(strategy) { "refused" } else { "yes" });
        table.push(&[&*analysis.name(strategy)].into_iter().chain(answers).collect_vec(), []);
    }
    Vec::from_iter((!table.rows.is_empty()).then_some(Block::Table(table)))
}
