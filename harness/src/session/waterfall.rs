//! Plans a waterfall: the strategies on the way from one to another, each with a label for what it changes.

use anyhow::Result;
use monobox_pipeline::{self as pipeline, Strategy};
use monobox_reports::{Step, Workload};

use super::plan::{DEFAULT_STRATEGIES, missing};
use crate::bundle;

/// A setting that is not here is its own label.
const LABELS: &[(&str, &str)] = &[
    ("share=none", "a body for each instance"),
    ("share=refs", "one body for all references"),
    ("share=layout", "one body for each layout"),
    ("share=all", "one shared body, with its lost inlining"),
    ("box=off", "data without boxes"),
    ("box=on", "boxed data"),
    ("box=tagged", "data in tagged words"),
    ("lookup=header", "methods found in the object"),
    ("lookup=tables", "methods found in tables"),
    ("lookup=dictionary", "methods found in a dictionary"),
    ("compile=ahead", "compiled ahead of time"),
    ("compile=late", "compiled at the first call"),
    ("exact=none", "no exact bodies beside the shared"),
    ("exact=primitives", "exact bodies for primitives"),
    ("exact=visible", "exact bodies for visible instances"),
    ("exact=hot", "exact bodies for hot instances"),
    ("casts=on", "checked casts"),
    ("casts=off", "no checked casts"),
];

/// From the first strategy to the second. With one it starts at `mono`, and with no other than that it ends at `erased`.
pub fn between(strategies: &[Strategy], workload: &Workload) -> Result<Vec<Step>> {
    let [mono, erased] = DEFAULT_STRATEGIES.map(|name| name.parse::<Strategy>().expect("it has a name"));
    let (start, end) = match strategies {
        [start, end, ..] => (start, end),
        [end] if *end != mono => (&mono, end),
        _ => (&mono, &erased),
    };
    let program = bundle::check(&workload.sources)?;
    let step =
        |label: &str, strategy: &Strategy| Step { label: label.to_owned(), cell: missing(&strategy.to_string()) };
    let mut steps = vec![step(if *start == mono { "exact bodies and data" } else { "the start" }, start)];
    for pipeline::Step { option, reached } in start.way_to(end, &|strategy| pipeline::accepts(&program, strategy)) {
        let setting = format!("{}={}", option.name, reached.setting(option.name));
        steps.push(step(LABELS.iter().find(|it| it.0 == setting).map_or(&setting, |it| it.1), &reached));
    }
    Ok(steps)
}
