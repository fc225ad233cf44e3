//! A comparison for a terminal, and as Markdown for a comment on a pull request.

use std::fmt;

use itertools::Itertools;

use super::{Claim, Comparison, Verdict};
use crate::document::{Block, Entry, Table};
use crate::output::{markdown, terminal};
use crate::text::{counted, number};

/// GitHub refuses a comment of more than 65,536 characters.
const MARKDOWN_BYTES: usize = 60_000;
const FAILED: &str = "What failed";
const ALL: &str = "Claims; a row without a verdict is only reported";

impl Comparison {
    /// The verdict and what failed, and the rest folded away. Long tables are cut to fit a comment, and say so.
    pub fn markdown(&self) -> String {
        let mut most_rows = self.claims.len();
        loop {
            let text = self.blocks_of(most_rows).iter().map(markdown::block).join("\n\n") + "\n";
            if text.len() <= MARKDOWN_BYTES || most_rows == 0 {
                return text;
            }
            most_rows = most_rows * 3 / 4;
        }
    }

    fn blocks_of(&self, most_rows: usize) -> Vec<Block> {
        let table = |caption: &str, claims: Vec<&Claim>| {
            let caption = match claims.len().saturating_sub(most_rows) {
                0 => caption.to_owned(),
                cut => format!("{caption} ({} left out for lack of room)", counted(cut, "row")),
            };
            (!claims.is_empty()).then(|| claim_table(&caption, claims.into_iter().take(most_rows)))
        };
        let times = self.claims.iter().filter(|claim| claim.change.is_some() && claim.verdict != Verdict::Shown);
        let heading = format!("monobox compare: {}", if self.passed() { "passed" } else { "failed" });
        let mut blocks = vec![Block::Heading(heading), Block::Text(self.verdict_line())];
        blocks.extend(table(FAILED, self.failed().collect()).map(Block::Table));
        blocks.extend(self.ranking.clone().map(Block::Detail));
        blocks.extend(table("Time ratios", times.collect()).map(Block::Detail));
        blocks.extend(table(ALL, self.claims.iter().collect()).map(Block::Detail));
        blocks.push(self.remarks());
        blocks
    }

    fn failed(&self) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(|claim| claim.verdict == Verdict::Failed)
    }

    fn remarks(&self) -> Block {
        let rule = format!(
            "A time ratio holds when its 95% interval of new over old lies inside {}%, and fails when it lies outside \
             after Holm's correction. The intervals above are not corrected.",
            number(self.rules.tolerance * 100.0)
        );
        Block::List([self.notes.clone(), vec![rule]].concat())
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let tables = [claim_table(ALL, self.claims.iter()), claim_table(FAILED, self.failed())];
        let tables = tables.into_iter().chain(self.ranking.clone()).map(Block::Table);
        out.write_str(&terminal::render(
            &tables.chain([self.remarks(), Block::Text(self.verdict_line())]).collect_vec(),
        ))
    }
}

fn claim_table<'a>(caption: &str, claims: impl Iterator<Item = &'a Claim>) -> Table {
    let head = ["verdict", "workload", "strategy", "claim", "old", "new", "new/old"];
    let mut table = Table::of_words(caption, &head);
    for claim in claims {
        let verdict = match claim.verdict {
            Verdict::Held => "held",
            Verdict::Failed => "FAILED",
            Verdict::Inconclusive => "inconclusive",
            Verdict::NotCompared => "not compared",
            Verdict::Shown => "",
        };
        let change = claim.change.map_or_else(Entry::default, Entry::ratio);
        table.push(&[verdict, &claim.program, &claim.strategy, &claim.subject, &claim.old, &claim.new], [change]);
    }
    table
}
