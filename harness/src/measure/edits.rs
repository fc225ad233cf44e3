//! Edits any program as a programmer would, and times the incremental builds that follow. It runs inside a worker.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use monobox_lang::reach::{self, plain};
use monobox_lang::tree::{FnId, Program, Span};
use monobox_pipeline::separate::{Compiler, Event, Mode, Settings};
use monobox_pipeline::{Strategy, Threads};
use monobox_reports::Metric;

use super::clock;
use super::entrant::Figures;
use crate::separate::{Disk, source_file};
use crate::source::IncludeArgs;
use crate::{bundle, files};

/// Changes a body's code, and neither its result nor any signature.
const STATEMENT: &str = " opaque(opaque(1) / opaque(1));";

/// Where [`STATEMENT`] goes, and the metrics of the rebuild's time and of the units that it compiles.
pub struct Edit {
    block: Span,
    pub time: Metric,
    units: Metric,
}

/// One edit of the program's own generic function that has most instances, and one of a plain function in a unit that
/// fewest import, the root only if there is no other. A program without such a function lacks that edit.
pub fn edits(program: &Program) -> Vec<Edit> {
    let instances = reach::instances(program, &mut program.types.clone(), reach::entry_points(program).map(plain));
    let counts = instances.into_iter().flatten().counts_by(|instance| instance.function);
    let reached = counts.keys().filter_map(|&id| Some((id, own_block(program, id)?)));
    let (plain, generic): (Vec<_>, Vec<_>) = reached.partition(|&(id, _)| program.functions[id].generics.is_empty());
    let generic = generic.into_iter().min_by_key(|&(id, _)| (Reverse(counts[&id]), id));
    let importers = program.units.iter().flat_map(|unit| &unit.imports).counts();
    let leaf =
        plain.into_iter().min_by_key(|&(id, Span { unit, .. })| (unit == program.root, importers.get(&unit), id));
    let generic =
        generic.map(|(_, block)| Edit { block, time: Metric::GenericEditTime, units: Metric::GenericEditUnits });
    let leaf = leaf.map(|(_, block)| Edit { block, time: Metric::LeafEditTime, units: Metric::LeafEditUnits });
    generic.into_iter().chain(leaf).collect()
}

/// The function's body, if it is written out in a unit that is not standard.
fn own_block(program: &Program, function: FnId) -> Option<Span> {
    let body = program.functions[function].body.as_ref()?;
    let block = body.exprs[body.root].span;
    (!bundle::is_standard(&program.units[block.unit].path) && program.source(block).starts_with('{')).then_some(block)
}

/// Each rebuild runs from the files to the executable, on one thread.
pub fn time_rebuilds(program: &Program, strategy: &Strategy, executable: &Path) -> Result<Figures> {
    let folder = files::scratch_folder()?;
    let (objects, file) = (folder.path().join("objects"), |name: &str| source_file(folder.path(), name));
    files::create_folder(&objects)?;
    let own = program.units.iter().filter(|unit| !bundle::is_standard(&unit.path));
    ensure!(own.clone().map(|unit| &unit.name).all_unique(), "two units have one name");
    own.into_iter().try_for_each(|unit| files::write(&file(&unit.name), &unit.text))?;

    let build = || {
        let compiled = Mutex::new(HashSet::new());
        let host = Disk(|event| {
            if let Event::Compiled { unit, .. } = event {
                compiled.lock().expect("no holder panics").insert(unit);
            }
        });
        let loaded = IncludeArgs::default().load(&file(&program.units[program.root].name), Default::default())?;
        let bytes = Compiler::new(&host, strategy, Threads::One)?.build(
            loaded.program,
            Settings::of(Mode::default()),
            &objects,
        )?;
        files::write_executable(executable, &bytes)?;
        anyhow::Ok(compiled.into_inner()?.len() as u64)
    };
    build().context("the clean build fails")?;

    let (mut figures, mut made) = (Figures::default(), Vec::new());
    for Edit { block, time, units } in edits(program) {
        made.push(block);
        let unit = &program.units[block.unit];
        let mut text = unit.text.clone();
        let starts = made.iter().filter(|it| it.unit == block.unit).map(|it| it.start as usize);
        starts.sorted().rev().for_each(|start| text.insert_str(start + 1, STATEMENT));
        files::write(&file(&unit.name), text)?;
        let (compiled, spent) = clock::time(build);
        let compiled = compiled?;
        ensure!(compiled > 0, "an edit had no unit compiled again");
        figures.add_time(time, spent);
        figures.exact.push((units, compiled));
    }
    Ok(figures)
}
