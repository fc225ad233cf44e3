//! Checks the suite's Gen source and runs it under the reference interpreter.

mod answers;
mod generated;
mod members;
mod standard_library;
mod workloads;

use monobox_lang::interp::Interpreter;
use monobox_lang::tree::Program;
use monobox_lang::{MemoryLoader, Options, Source, check};
use monobox_suite::{Unit, Workload, standard_units};

#[track_caller]
fn checked(workload: &Workload) -> Program {
    let own = workload.units.iter().map(|unit| (unit.name.as_str(), unit.source.as_str()));
    let mut loader: MemoryLoader = standard_units().map(|unit| unit as (&str, &str)).chain(own).collect();
    let root = Source::new(format!("{}.gen", workload.name), workload.source.as_str());
    check(root, &mut loader, Options::default()).unwrap_or_else(|diagnostics| panic!("{diagnostics}"))
}

/// The bench function's result at each `n`, called in turn in one run of the program.
#[track_caller]
fn checksums<const N: usize>(workload: &Workload, sizes: [i64; N]) -> [i64; N] {
    let program = checked(workload);
    let mut interpreter = Interpreter::new(&program, std::io::sink());
    sizes.map(|n| interpreter.call_bench(n).unwrap_or_else(|stop| panic!("{} at n = {n}: {stop:?}", workload.name)))
}

/// What `source` prints. It may import the standard library and `units`.
#[track_caller]
fn output(source: &str, units: Vec<Unit>) -> String {
    let program = checked(&Workload::new("main", source, units));
    let mut printed = Vec::new();
    Interpreter::new(&program, &mut printed).run().unwrap();
    String::from_utf8(printed).unwrap()
}
