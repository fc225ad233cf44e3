//! What writing a task in another way costs, under each strategy.

use itertools::Itertools;

use super::mark;
use crate::analysis::{Analysis, MAIN_METRICS};
use crate::chart::{Chart, Panel};
use crate::document::{Block, Entry, Table};
use crate::forms::Form;
use crate::text::listed;
use crate::{Cell, Metric, Status};

const TITLE: &str = "Run time of one form of a task over another";
const PAIRED: &str = "The forms of a task do the same work, written in different ways, such as with a generic and with a vtable. \
    Each ratio is of one form over another under the same strategy. The forms ran in the same rounds, so their \
    times are paired, with 95% intervals.";

pub(super) fn blocks(analysis: &Analysis) -> Vec<Block> {
    around(analysis, |forms| {
        let (times, all) = (run_times(analysis, forms), table(analysis, forms).named("forms-all-costs"));
        vec![figure(analysis, forms), Block::Table(times), Block::Detail(all)]
    })
}

pub(super) fn brief(analysis: &Analysis) -> Vec<Block> {
    around(analysis, |forms| vec![Block::Table(table(analysis, forms))])
}

/// What must be said before and after the numbers.
fn around(analysis: &Analysis, numbers: impl Fn(&[Form]) -> Vec<Block>) -> Vec<Block> {
    let forms = analysis.results.forms();
    if forms.is_empty() {
        return Vec::new();
    }
    let mut blocks = vec![Block::Text(PAIRED.into())];
    blocks.extend(numbers(&forms));
    let unequal = forms.iter().filter(|form| may_differ_in_work(form)).map(Form::label).collect_vec();
    if !unequal.is_empty() {
        let text = format!("These differ in n or checksum, and so may not do the same work: {}.", listed(unequal));
        blocks.push(Block::Notice(text));
    }
    blocks
}

fn may_differ_in_work(Form { workload, reference }: &Form) -> bool {
    workload.n != reference.n || workload.checksum.zip(reference.checksum).is_some_and(|(ours, theirs)| ours != theirs)
}

/// The cell that says why there is no ratio, if there is none.
fn weaker_cell<'a>(form: &Form<'a>, strategy: &str) -> Option<&'a Cell> {
    let cell = form.workload.cell(strategy);
    if Status::of(cell) == Status::Ok { form.reference.cell(strategy) } else { cell }
}

fn table(analysis: &Analysis, forms: &[Form]) -> Table {
    let mut table =
        Table::new("One form of a task over another", &["forms", "strategy"], MAIN_METRICS.map(Metric::label));
    for (form, strategy) in forms.iter().cartesian_product(analysis.strategies()) {
        let entry = |metric| Entry::ratio_of(weaker_cell(form, strategy), form.ratio(strategy, metric));
        table.push(&[&form.label(), &analysis.starred(strategy)], MAIN_METRICS.map(entry));
    }
    table
}

fn run_times(analysis: &Analysis, forms: &[Form]) -> Table {
    let strategies = analysis.strategies();
    let mut table = Table::new(TITLE, &["forms"], strategies.iter().map(|strategy| analysis.starred(strategy)));
    for form in forms {
        let entry =
            |strategy: &&str| Entry::ratio_of(weaker_cell(form, strategy), form.ratio(strategy, Metric::RunTime));
        table.push(&[&form.label()], strategies.iter().map(entry));
    }
    table.named("forms")
}

fn figure(analysis: &Analysis, forms: &[Form]) -> Block {
    let panel = |strategy: &str| {
        let marks = forms.iter().map(|form| mark(weaker_cell(form, strategy), form.ratio(strategy, Metric::RunTime)));
        Panel { series: analysis.series(strategy), marks: marks.collect() }
    };
    let (labels, panels) =
        (forms.iter().map(Form::label).collect(), analysis.strategies().into_iter().map(panel).collect());
    let subtitle = "Logarithmic scale; left of 1×, the form that is named first is faster. A whisker is a 95% interval, \
                    drawn where it is wider than its mark.";
    let chart = Chart::Ratios { labels, panels, means: 0 };
    analysis.figure("forms", TITLE.into(), subtitle.into(), chart)
}
