//! How the numbers were made, how far they can be trusted, and how to make them again.

use crate::analysis::Analysis;
use crate::document::{Block, Entry, Table};
use crate::text::{NOT_AHEAD_OF_TIME, capitalized, number, plain, sentence};
use crate::vocabulary::TERMS;
use crate::{Metric, Provenance, Unit};

const DESIGN: &str = "Each workload is one program in the small language Gen. It goes through one front end, one \
    optimizer, one code generator and one garbage collector, and only the way that generics are implemented changes. \
    No time is reported for a run whose checksum is wrong.";

const MEASURING: [&str; 5] = [
    "A round starts a fresh process for each strategy, with the order and padding of its functions shuffled. After \
     warm-up they run one at a time on one core, in a seeded order and then in reverse.",
    "Run time is CPU time: the total over a round's iterations, divided by them. No collection is forced and no outlier \
     is dropped, so the collector's work is included. A process that collects too rarely for a round is charged \
     its mean share.",
    "A ratio is the geometric mean of the rounds' ratios, with a 95% t-interval on their logarithms. The intervals \
     are not corrected for their number, so about one in twenty misses.",
    "Compile time runs from source text to object bytes, on one thread and without linking. The front end is the same \
     for all, so the ratio is also given without it.",
    "Binary size is the program's own code, metadata and data. The runtime is left out, so that a constant does not \
     flatten the ratio.",
];

const THREATS: [&str; 5] = [
    "The kernels are small, and all workloads were written to use generics. A program that spends less of its time in them will \
     have ratios closer to 1.",
    "A workload's interval covers the noise of this machine during this run. A mean's is a t-interval on the logarithms \
     of the workloads' ratios, which takes them for a random sample, although they were chosen. Neither covers the \
     choice of their sizes or of the processor.",
    "The optimizer is the project's own, and Cranelift makes the machine code. Another compiler would remove other \
     boxes, inline other calls and vectorize loops.",
    "The cost of boxing depends on the collector and on the size of its nursery.",
    "Each strategy is a model of a production system and not that system. Only a run with real toolchains as peers \
     shows how close it comes.",
];

const DEPARTURES: [&str; 7] = [
    "All strategies share one garbage collector, although C++ and Rust have none and Swift counts references.",
    "Nothing is deoptimized, so no strategy speculates on a profile as HotSpot does.",
    "Under erased a struct stays a value until it goes into a type parameter, although Java has no value types.",
    "A generic is checked once, so mono lacks the checking of each instance that C++ pays for.",
    "Swift specializes wherever it sees a body, its library included, and makes the metadata of generic types lazily. \
     Under witness nothing is specialized unless exact=visible says so.",
    "Under reified no call is guarded by profile and no store into an array is checked, as both are on .NET.",
    "Under shape all types of one layout share a body, whereas Go also separates them by underlying type.",
];

/// What an abridged run leaves out, without and with `--quick`.
const ABRIDGED: [&str; 2] = [
    "one timed batch of iterations in a round and three samples of compile time; debug builds and rebuilds were timed side by side",
    "one worker for all rounds and one sample of compile time, taken side by side; no linking or listings",
];

pub(super) fn method(analysis: &Analysis) -> Vec<Block> {
    let list = |items: &[&str]| Block::List(items.iter().map(|&item| item.into()).collect());
    let mut strategies = Table::of_words("The strategies", &["strategy", "what it does"]).named("strategies");
    for strategy in &analysis.results.strategies {
        let remark = match (strategy.just_in_time, &strategy.peer) {
            (false, _) => String::new(),
            (true, Some(_)) => {
                format!(
                    " It is {NOT_AHEAD_OF_TIME}: its size is that of bytecode. Its time is the lower of CPU and wall time."
                )
            }
            (true, None) => {
                format!(" It is {NOT_AHEAD_OF_TIME}: its compile time and size include what one iteration compiles.")
            }
        };
        let summary = capitalized(&sentence(&strategy.summary)) + &remark;
        strategies.push(&[&analysis.name(&strategy.name), summary.trim_start()], []);
    }
    let mut workloads =
        Table::new("The workloads", &["workload", "group", "what it shows"], ["n", "rounds"]).named("workloads");
    for workload in &analysis.results.workloads {
        let rounds = workload.cells.iter().map(|cell| cell.rounds(Metric::RunTime).len()).max().unwrap_or(0);
        let numbers = [workload.n as f64, rounds as f64].map(Entry::count);
        workloads.push(&[&workload.name, &workload.group, &workload.description], numbers);
    }
    let tables = [strategies, workloads].into_iter().filter(|table| !table.rows.is_empty());
    let mut blocks = vec![Block::Text(DESIGN.into()), list(&MEASURING)];
    blocks.extend([Block::Heading("Threats to validity".into()), list(&THREATS)]);
    blocks.extend([Block::Heading("Departures from the real systems".into()), list(&DEPARTURES)]);
    let mut terms = Table::of_words("The terms of this report", &["term", "meaning"]).named("terms");
    TERMS.iter().for_each(|(term, meaning)| terms.push(&[term, meaning], []));
    blocks.extend(tables.chain([terms]).map(Block::Detail));
    blocks
}

pub(super) fn this_run(analysis: &Analysis) -> Vec<Block> {
    let (provenance, options) = (&analysis.results.provenance, &analysis.results.options);
    let mut facts = vec![("Command", provenance.command.clone()), ("Started", provenance.started.clone())];
    facts.extend(provenance.facts());
    facts.extend([("Seed", options.seed.to_string()), ("Least rounds", options.rounds.to_string())]);
    facts.extend(options.abridged.then(|| ("Abridged", ABRIDGED[usize::from(options.quick)].into())));
    facts.extend(options.precision.map(|precision| ("Precision", number(precision * 100.0) + "%")));
    let mut table = Table::of_words("Versions, machine and options", &["what", "value"]).named("provenance");
    facts.iter().for_each(|(name, value)| table.push(&[name, value], []));
    let text = "The file results.json holds the sources, the options and every raw sample. From it alone, monobox \
                measures again and says which claims held, or makes any figure of this report. Install it from a \
                checkout of its repository:";
    // The commit comes from a file, and goes into a command.
    let commit = provenance.commit.as_ref().filter(|it| !it.is_empty() && it.chars().all(|c| c.is_ascii_hexdigit()));
    let commands = [
        "cargo install --locked --path harness",
        "monobox reproduce results.json",
        "monobox report results.json --format svg,png",
    ];
    let mut blocks =
        vec![Block::Table(table), Block::Text(text.into()), Block::Commands(commands.map(Into::into).into())];
    blocks
        .extend(commit.map(|it| Block::Text(format!("To check sizes and counts too, first run `git checkout {it}`."))));
    blocks
}

impl Provenance {
    /// The version of monobox and its commit, in a phrase.
    pub fn maker(&self) -> String {
        let commit = self.commit.as_ref().map_or("an unknown commit".into(), |commit| format!("commit {commit}"));
        plain(&format!("monobox {} at {commit}", self.version))
    }

    /// The versions and the machine, each with its name.
    pub(crate) fn facts(&self) -> [(&'static str, String); 9] {
        [
            ("Version of monobox", self.version.clone()),
            ("Commit", self.commit.clone().unwrap_or_else(|| "unknown".into())),
            ("Code generator", self.backend.clone()),
            ("Suite hash", self.suite_hash.clone()),
            ("CPU", self.machine.cpu.clone()),
            ("Number of cores", self.machine.cores.to_string()),
            ("Memory", Unit::Bytes.show(self.machine.memory_bytes as f64)),
            ("System", self.machine.os.clone()),
            ("Target", self.machine.target.clone()),
        ]
    }
}
