//! A run in about one screen: its run times and its means.

use itertools::Itertools;

use super::{brief, costs, forms, problems, ratios, summary};
use crate::analysis::Analysis;
use crate::document::Block;
use crate::{Metric, Status};

/// More rows of cells without a number are cut to those that failed. The run times show the others.
const MOST_GAPS: usize = 6;
/// A table of so many workloads fills a screen, and one more column than these would make it go on in a second table.
const MANY_WORKLOADS: usize = 20;
const MOST_RIVALS: usize = 7;

pub(crate) fn overview(analysis: &Analysis) -> Vec<Block> {
    let results = analysis.results;
    if results.workloads.is_empty() || results.exploration().is_some() {
        return brief(analysis);
    }
    let rivals = summary::ours_and_peers(analysis).0.into_iter().filter(|&it| it != analysis.baseline).collect_vec();
    let has_means = summary::has_means(analysis);
    let mut blocks = problems(analysis);
    match rivals[..] {
        [] => blocks.extend(ratios::brief(analysis)),
        [rival] if results.workloads.len() == 1 => blocks.push(Block::Table(ratios::head_to_head(analysis, rival))),
        _ if results.workloads.len() == 1 && has_means => {}
        _ => {
            let shown =
                if results.workloads.len() > MANY_WORKLOADS { rivals.len().min(MOST_RIVALS) } else { rivals.len() };
            let mut times = ratios::table_of(analysis, Metric::RunTime, &rivals[..shown]);
            times.foot.clear();
            let has_room_for_intervals = rivals.len() <= 3;
            blocks.push(Block::Table(if has_room_for_intervals { times } else { times.without_notes() }));
        }
    }
    if results.options.costs {
        blocks.extend(costs::brief(analysis));
    }
    if results.measured_together().len() == 1 {
        blocks.extend(forms::brief(analysis));
    }
    match (&results.workloads[..], has_means) {
        ([_], true) if rivals.len() > 1 => blocks.push(Block::Table(summary::means(analysis, &analysis.strategies()))),
        ([_], _) | (_, false) => blocks.extend(summary::answer(analysis)),
        (_, true) => blocks.push(Block::Table(summary::means(analysis, &analysis.rivals()))),
    }
    blocks.extend(ratios::key(analysis).map(Block::Text));
    blocks.extend(problems::notices(analysis));
    blocks
}

fn problems(analysis: &Analysis) -> Vec<Block> {
    let mut blocks = problems::blocks(analysis);
    if let Some(Block::Table(gaps)) =
        blocks.first_mut().filter(|it| matches!(it, Block::Table(it) if it.rows.len() > MOST_GAPS))
    {
        gaps.rows.retain(|row| row[2].text == Status::Failed.name());
        gaps.caption = "Cells that failed".into();
    }
    blocks
}
