//! Finds the points of the design space that give a program the same code, so that each code is measured once.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Result};
use monobox_lang::tree::Program;
use monobox_pipeline::{self as pipeline, Action, Compile, Exact, Point, RunOptions, Strategy, Threads};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionFlags};
use rayon::prelude::*;

use super::contestant::Contestant;
use super::lab::Subject;
use super::survey::counts;
use super::worker::Task;

impl Subject<'_> {
    /// For each contestant, the position of the first that gives the same code.
    ///
    /// A point that trains, or that compiles late, takes another time to compile, and so matches only its like.
    pub fn first_with_same_code(&self, contestants: &[(String, Contestant)]) -> Vec<usize> {
        // One with further options may differ outside its code, as in its nursery.
        let plain_point = |(_, contestant): &(String, Contestant)| match contestant {
            Contestant::Ours(strategy) => Some(strategy.point()).filter(|point| Strategy::at(point) == *strategy),
            Contestant::Peer(_) => None,
        };
        let points: Vec<_> = contestants.iter().map(plain_point).collect();
        let ask = |point: &Point| {
            let (fingerprint, _) = self.ask(&Task::Fingerprint { strategy: Strategy::at(point).to_string() }).ok()?;
            Some((point.clone(), fingerprint))
        };
        let fingerprints: HashMap<Point, u64> = points.par_iter().with_max_len(1).flatten().filter_map(ask).collect();
        // Late code is never in an object. It is the same if it would be so ahead of time, and a call compiles and
        // counts the same.
        let identity = |point: &Point| {
            let ahead = fingerprints.get(&Point { compile: Compile::Ahead, ..point.clone() })?;
            Some((ahead, fingerprints.get(point)?, point.compile, point.exact == Exact::Hot))
        };
        let mut firsts = HashMap::new();
        let first = |(index, point): (usize, &Option<Point>)| match point.as_ref().and_then(identity) {
            Some(identity) => *firsts.entry(identity).or_insert(index),
            None => index,
        };
        points.iter().enumerate().map(first).collect()
    }
}

/// A hash of the object or, for a strategy that compiles late, of what one call compiles and counts.
pub fn fingerprint(program: &Program, strategy: &Strategy, n: i64) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    if strategy.is_ahead_of_time() {
        hash_object(&pipeline::compile(program, strategy, Threads::One)?.bytes, &mut hasher)?;
    } else {
        let options = RunOptions { count: true, ..RunOptions::default() };
        let outcome = pipeline::run(program, strategy, Action::Bench { n }, &options)?;
        (outcome.stats.late_compiled_bytes, counts(&outcome)).hash(&mut hasher);
    }
    Ok(hasher.finish())
}

/// Hashes what is loaded, and not what it is called: two points may give one body different names.
fn hash_object(bytes: &[u8], hasher: &mut impl Hasher) -> Result<()> {
    let file = object::File::parse(bytes)?;
    for section in file.sections() {
        let SectionFlags::Elf { sh_flags } = section.flags() else { continue };
        if sh_flags & u64::from(object::elf::SHF_ALLOC) == 0 {
            continue;
        }
        (section.size(), section.data()?).hash(hasher);
        for (offset, relocation) in section.relocations() {
            let RelocationTarget::Symbol(index) = relocation.target() else { continue };
            let target = file.symbol_by_index(index)?;
            let import =
                target.is_undefined().then(|| target.name_bytes()).transpose().context("a symbol is damaged")?;
            (offset, relocation.flags(), relocation.addend(), target.section_index(), target.address(), import)
                .hash(hasher);
        }
    }
    Ok(())
}
