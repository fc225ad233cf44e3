//! What `monobox profile` prints: one strategy's profile, or two set against each other.

use std::collections::HashMap;

use itertools::Itertools;

use crate::document::{Block, Entry, Table};
use crate::output::{csv, terminal};
use crate::stats::{Ratio, paired_ratio, typical};
use crate::text::counted;
use crate::{Metric, Profile, ProfileRow};

const COUNTS: [Metric; 4] = [Metric::Boxes, Metric::Casts, Metric::Lookups, Metric::IndirectCalls];
const CSV_HEAD: &str =
    "strategy,function,time_share,time,samples,boxes,casts,lookups,indirect_calls,instances,code_size,inlined_into";

const LEAST_RATIO: f64 = 1.02;
/// A shorter list for `exact=` is preferred unless a longer one wins back this much more of the difference.
const WORTH_MORE_NAMES: f64 = 0.05;
/// In a table, a longer list is cut.
const SHOWN_NAMES: usize = 4;

pub struct Profiled {
    pub strategy: String,
    pub profile: Profile,
}

/// A strategy that was timed beside others.
#[derive(Debug)]
pub struct Timed {
    pub strategy: String,
    /// The time of a call in each round, in ns.
    pub rounds: Vec<f64>,
    pub binary_size: Option<u64>,
}

pub enum Profiling {
    One(Profiled),
    Two {
        sides: Box<[(Profiled, Timed); 2]>,
        /// The side that `candidates` are variants of.
        slower: usize,
        /// Each has `exact=` with more names than the last.
        candidates: Vec<Timed>,
    },
}

#[derive(Clone, Copy)]
pub enum Rank {
    Time,
    Size,
}

impl Timed {
    pub fn call_ns(&self) -> f64 {
        typical(&self.rounds).unwrap_or_default()
    }

    /// By more than the luck of one layout, whatever the interval says.
    pub fn seems_slower_than(&self, other: &Timed) -> bool {
        self.call_ns() > LEAST_RATIO * other.call_ns()
    }

    fn over(&self, other: &Timed) -> Option<Ratio> {
        paired_ratio(&self.rounds, &other.rounds)
    }
}

struct Contest<'a> {
    fast: &'a Timed,
    slow: &'a Timed,
    /// Each with the share of the difference between those two that it wins back.
    candidates: Vec<(&'a Timed, f64)>,
}

/// One strategy's rows, in the order in which they are shown.
struct Column<'a> {
    strategy: &'a str,
    rows: Vec<ProfileRow>,
    all_samples: u64,
    call_ns: Option<f64>,
}

impl Column<'_> {
    fn share(&self, row: &ProfileRow) -> f64 {
        row.samples as f64 / self.all_samples.max(1) as f64
    }

    fn time(&self, row: &ProfileRow) -> f64 {
        self.share(row) * self.call_ns.unwrap_or(1.0)
    }

    /// The first rows, then any others as one, and last the total.
    fn shown(&self, top: usize) -> Vec<ProfileRow> {
        let (first, others) = self.rows.split_at(top.min(self.rows.len()));
        let others = (!others.is_empty()).then(|| ProfileRow::sum(&counted(others.len(), "other"), others));
        first.iter().cloned().chain(others).chain([ProfileRow::sum("total", &self.rows)]).collect()
    }
}

impl Profiling {
    /// Two have the same functions in the same order, the greatest difference first.
    fn columns(&self, rank: Rank) -> Vec<Column<'_>> {
        let sides = match self {
            Profiling::One(side) => vec![(side, None)],
            Profiling::Two { sides, .. } => sides.iter().map(|(side, timed)| (side, Some(timed.call_ns()))).collect(),
        };
        let functions =
            sides.iter().flat_map(|(side, _)| &side.profile.rows).map(|row| &row.function).unique().collect_vec();
        let columns = sides.iter().map(|&(Profiled { strategy, profile }, call_ns)| {
            let by_name: HashMap<_, _> = profile.rows.iter().map(|row| (&row.function, row)).collect();
            let empty = |name: &String| ProfileRow { function: name.clone(), ..ProfileRow::default() };
            let rows = functions.iter().map(|name| by_name.get(name).map_or_else(|| empty(name), |&row| row.clone()));
            Column { strategy, rows: rows.collect(), all_samples: profile.total().samples, call_ns }
        });
        let mut columns = columns.collect_vec();
        let weight = |index: usize| {
            let amounts = columns.iter().map(|column| match rank {
                Rank::Time => column.time(&column.rows[index]),
                Rank::Size => column.rows[index].code_size as f64,
            });
            amounts.fold(0.0, |before, amount| amount - before).abs()
        };
        let order = (0..functions.len()).sorted_by(|&a, &b| weight(b).total_cmp(&weight(a))).collect_vec();
        for column in &mut columns {
            column.rows = order.iter().map(|&index| column.rows[index].clone()).collect();
        }
        columns
    }

    pub fn csv(&self, rank: Rank) -> String {
        let mut lines = Vec::new();
        for column in self.columns(rank) {
            for row in &column.rows {
                let mut fields = vec![csv::words(column.strategy), csv::words(&row.function)];
                fields.extend([Some(column.share(row)), column.call_ns.map(|_| column.time(row))].map(csv::optional));
                fields.extend([row.samples].iter().chain(&counts(row)).map(u64::to_string));
                fields.extend([row.instances, Some(row.code_size)].map(csv::optional));
                fields.push(csv::words(row.inlined_into.as_deref().unwrap_or_default()));
                lines.push(fields);
            }
        }
        csv::table(CSV_HEAD, lines)
    }

    /// With `top` rows, and one for all others.
    pub fn terminal(&self, rank: Rank, top: usize) -> String {
        let columns = self.columns(rank);
        let tables = match &columns[..] {
            [a, b] => vec![differences(a, b, top), count_differences(a, b, top), self.candidate_table()],
            one => vec![shares(&one[0], top)],
        };
        let samples =
            columns.iter().map(|it| format!("{} of {}", counted(it.all_samples as usize, "sample"), it.strategy));
        let method = format!(
            "Inlined code is charged to the function that it came from. Times are from {}; counts are of one call.",
            samples.format(" and ")
        );
        let mut blocks = tables.into_iter().map(Block::Table).collect_vec();
        blocks.insert(1, Block::Text(method));
        // Its last line is to be copied, so it is not wrapped.
        terminal::render(&blocks) + &self.advice().map(|advice| format!("\n{advice}\n")).unwrap_or_default()
    }

    fn contest(&self) -> Option<Contest<'_>> {
        let Profiling::Two { sides, slower, candidates } = self else { return None };
        let (fast, slow) = (&sides[1 - slower].1, &sides[*slower].1);
        let won = |candidate: &Timed| (slow.call_ns() - candidate.call_ns()) / (slow.call_ns() - fast.call_ns());
        Some(Contest {
            fast,
            slow,
            candidates: candidates.iter().map(|candidate| (candidate, won(candidate))).collect(),
        })
    }

    fn candidate_table(&self) -> Table {
        let Some(Contest { fast, slow, candidates }) = self.contest() else { return Table::default() };
        let head = ["run time".into(), format!("over {}", fast.strategy), "won back".into(), "binary size".into()];
        let mut table = Table::new("Measured side by side, with 95% intervals", &["strategy"], head);
        let is_slower = is_surely_slower(slow, fast);
        let rows =
            [(fast, None), (slow, None)].into_iter().chain(candidates.into_iter().map(|(it, won)| (it, Some(won))));
        for (timed, won) in rows {
            let ratio = timed.over(fast).filter(|_| !std::ptr::eq(timed, fast));
            let entries = [
                Entry::amount(Metric::RunTime, timed.call_ns()),
                ratio.map_or_else(Entry::default, Entry::ratio),
                won.filter(|_| is_slower)
                    .map_or_else(Entry::default, |won| Entry::words(format!("{:.0}%", 100.0 * won))),
                Entry::optional(Metric::BinarySize, timed.binary_size.map(|bytes| bytes as f64)),
            ];
            table.push(&[&abbreviated(&timed.strategy)], entries);
        }
        table
    }

    /// For two strategies: the variant of the slower one that wins most back, or why there is none.
    pub fn advice(&self) -> Option<String> {
        let Contest { fast, slow, candidates } = self.contest()?;
        let (fast_name, slow_name) = (&fast.strategy, &slow.strategy);
        if !is_surely_slower(slow, fast) {
            return Some(format!(
                "{slow_name} is not measurably slower than {fast_name}, so there is nothing to win back."
            ));
        }
        let helpful = candidates.into_iter().filter(|(candidate, _)| is_surely_slower(slow, candidate)).collect_vec();
        let most = helpful.iter().map(|&(_, won)| won).fold(0.0, f64::max);
        Some(match helpful.iter().find(|(_, won)| *won >= most.min(1.0) - WORTH_MORE_NAMES) {
            Some((best, won)) => {
                format!(
                    "This wins back {:.0}% of what {slow_name} loses to {fast_name}:\n-s {}",
                    100.0 * won,
                    best.strategy
                )
            }
            None => format!("No exact=... was found that makes {slow_name} measurably faster."),
        })
    }
}

fn is_surely_slower(slow: &Timed, fast: &Timed) -> bool {
    slow.over(fast).is_some_and(|ratio| ratio.differs()) && slow.seems_slower_than(fast)
}

fn abbreviated(strategy: &str) -> String {
    match strategy.split('/').count() {
        ..=SHOWN_NAMES => strategy.to_owned(),
        all => format!("{}/… ({all} names)", strategy.split('/').take(SHOWN_NAMES - 1).format("/")),
    }
}

/// As [`COUNTS`].
fn counts(row: &ProfileRow) -> [u64; 4] {
    [row.boxes, row.casts, row.lookups, row.indirect_calls]
}

fn amount(metric: Metric, value: f64) -> Entry {
    if value == 0.0 { Entry::default() } else { Entry::amount(metric, value) }
}

fn change(metric: Metric, before: f64, after: f64) -> Entry {
    let entry = amount(metric, after - before);
    if after > before { Entry::words(format!("+{}", entry.text)) } else { entry }
}

fn instances(row: &ProfileRow) -> Entry {
    amount(Metric::Bodies, row.instances.unwrap_or_default() as f64)
}

/// Makes the last row the foot.
fn with_total(mut table: Table) -> Table {
    table.foot.extend(table.rows.pop());
    table
}

fn shares(column: &Column, top: usize) -> Table {
    let head = ["time"].into_iter().chain(COUNTS.map(Metric::label)).chain(["instances", "code"]);
    let mut table = Table::new(format!("Profile under {}", column.strategy), &["function"], head);
    for row in column.shown(top) {
        let mut entries = vec![Entry::words(format!("{:.1}%", 100.0 * column.share(&row)))];
        entries.extend(COUNTS.into_iter().zip(counts(&row)).map(|(metric, count)| amount(metric, count as f64)));
        entries.extend([instances(&row), amount(Metric::CodeSize, row.code_size as f64)]);
        table.push(&[&row.function], entries);
    }
    with_total(table)
}

fn differences(a: &Column, b: &Column, top: usize) -> Table {
    let [first, second] = [a.strategy, b.strategy];
    let head = [format!("time, {first}"), format!("time, {second}"), "change".into()];
    let head = head.into_iter().chain([format!("code, {first}"), "change".into()]);
    let mut table =
        Table::new(format!("From {first} to {second}: a call's time, and machine code"), &["function"], head);
    for (old, new) in a.shown(top).iter().zip(&b.shown(top)) {
        let (before, after) = (a.time(old).round(), b.time(new).round());
        let entries = [
            amount(Metric::RunTime, before),
            amount(Metric::RunTime, after),
            change(Metric::RunTime, before, after),
            amount(Metric::CodeSize, old.code_size as f64),
            change(Metric::CodeSize, old.code_size as f64, new.code_size as f64),
        ];
        table.push(&[&old.function], entries);
    }
    with_total(table)
}

fn count_differences(a: &Column, b: &Column, top: usize) -> Table {
    let caption = format!("From {} to {}: the change in a call's counts", a.strategy, b.strategy);
    let mut table = Table::new(caption, &["function"], COUNTS.map(Metric::label).into_iter().chain(["instances"]));
    for (old, new) in a.shown(top).iter().zip(&b.shown(top)) {
        let changes = itertools::izip!(COUNTS, counts(old), counts(new));
        let changes = changes.map(|(metric, before, after)| change(metric, before as f64, after as f64));
        table.push(&[&old.function], changes.chain([instances(if old.instances.is_some() { old } else { new })]));
    }
    with_total(table)
}
