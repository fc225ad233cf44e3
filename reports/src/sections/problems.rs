//! What was refused, what failed, what is missing, and what was warned of.

use itertools::Itertools;

use crate::analysis::Analysis;
use crate::document::{Block, Table};
use crate::text::{QUICK, capitalized, counted, listed};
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
        let statuses = self.programs().into_iter().flat_map(|it| it.cells).map(|cell| cell.status).collect_vec();
        let count = |wanted| statuses.iter().filter(|&&status| status == wanted).count();
        let unmeasured: usize = self.workloads.iter().map(|workload| self.unmeasured(workload).len()).sum();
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
    let mut warnings = Table::of_words("Warnings", &["workload", "strategy", "warning"]);
    for program in results.programs() {
        for cell in program.cells.iter().filter(|cell| cell.status != Status::Ok) {
            gaps.push(&[&program.name, &cell.strategy, cell.status.name(), &cell.reason], []);
        }
        let remarks = program.cells.iter().flat_map(|cell| cell.warnings.iter().map(|it| (it, &cell.strategy)));
        for (warning, strategies) in remarks.into_group_map().into_iter().sorted() {
            warnings.push(&[&program.name, &strategies.iter().join(", "), warning], []);
        }
        let unmeasured = program.workload.map(|workload| results.unmeasured(workload)).unwrap_or_default();
        if !unmeasured.is_empty() {
            let which = if program.cells.is_empty() { "all".into() } else { unmeasured.join(", ") };
            gaps.push(&[&program.name, &which, Status::Missing.name(), "not measured"], []);
        }
    }
    let mut blocks =
        [gaps, warnings].into_iter().filter(|table| !table.rows.is_empty()).map(Block::Table).collect_vec();
    if !results.warnings.is_empty() {
        blocks.push(Block::List(results.warnings.clone()));
    }
    blocks
}

pub(super) fn features(analysis: &Analysis) -> Vec<Block> {
    let features = &analysis.results.features;
    let strategies = features.iter().flat_map(|it| it.accepted_by.iter().chain(&it.refused_by)).unique();
    let strategies =
        strategies.sorted_by_key(|it| analysis.all_strategies.get_index_of(it.as_str()).unwrap_or(usize::MAX));
    let head = ["strategy"].into_iter().chain(features.iter().map(|feature| &*feature.name)).collect_vec();
    let mut table = Table::of_words("What each strategy can compile", &head);
    for strategy in strategies {
        let answers =
            features.iter().map(|feature| if feature.refused_by.contains(strategy) { "refused" } else { "yes" });
        table.push(&[strategy.as_str()].into_iter().chain(answers).collect_vec(), []);
    }
    Vec::from_iter((!table.rows.is_empty()).then_some(Block::Table(table)))
}
