//! Each function as Cranelift's IR, as assembly, and as a frame, for people to read.

use std::fmt::Write;

use cranelift_codegen::ir::{self, UserFuncName};
use monobox_ir::{FuncId, Function, Source, Symbol};
use rustc_hash::FxHashMap;

use crate::code::{Generator, Roots, Target};
use crate::module::{name_failure, reach};
use crate::x86_64::{self, Description};
use crate::{Error, Options};

pub struct Listing {
    pub function: FuncId,
    pub name: String,
    pub clif: String,
    pub assembly: String,
    pub frame: String,
    /// Before relocation.
    pub code: Vec<u8>,
}

/// All that the roots reach, callers first.
pub fn list(source: &mut dyn Source, roots: &[Symbol], options: &Options) -> Result<Vec<Listing>, Error> {
    let isa = x86_64::isa(options)?;
    let mut generator = Generator::new();
    let mut bodies = FxHashMap::default();
    let functions = reach(source, roots, |function, body| drop(bodies.insert(function, body))).functions;
    let name_of = |target| match target {
        Target::Symbol(symbol) => source.name(symbol),
        Target::Helper(helper) => helper.symbol().into(),
    };
    let listings = functions.into_iter().rev().map(|function| {
        let body = &bodies[&function];
        let generated = name_failure(generator.generate(body, &*isa, options), function, source)?;
        let name = source.name(Symbol::Func(function));
        let relocations = name_failure(generator.relocations(), function, source)?;
        let description = x86_64::describe(&generated, generator.compiled(), &relocations, &name_of);
        Ok(Listing {
            function,
            clif: clif(&mut generator.context.func, &name, &name_of),
            frame: frame(body, &generated.roots, &description),
            assembly: description.assembly,
            code: generated.code.bytes,
            name,
        })
    });
    listings.collect()
}

fn clif(function: &mut ir::Function, name: &str, name_of: &dyn Fn(Target) -> String) -> String {
    function.name = UserFuncName::testcase(name);
    function.srclocs.clear();
    let mut text = String::new();
    for (reference, name) in function.params.user_named_funcs() {
        let _ = writeln!(text, "; {name} ({reference}) is {}", name_of(Target::from_clif_name(name)));
    }
    text + &function.display().to_string()
}

fn frame(body: &Function, roots: &Roots, description: &Description) -> String {
    let (arguments, results) = x86_64::locations(&body.signature());
    let in_use = roots.safepoints.iter().fold(0, |homes, safepoint| homes | safepoint.homes);
    let homes = (0..u64::BITS).filter(|home| in_use >> home & 1 == 1);
    let homes = homes.map(|home| x86_64::frame_place(roots.first_home - home));
    let ranges = roots.ranges.iter().map(|range| format!("{} from {}", range.words, x86_64::frame_place(range.place)));
    let rows = [
        ("frame size", vec![format!("{} bytes", description.frame_bytes)]),
        ("saved registers", description.saved_registers.clone()),
        ("reference slots", homes.chain(ranges).collect()),
        ("arguments", arguments),
        ("results", results),
    ];
    let row = |(label, items): (_, Vec<String>)| {
        format!("{label}: {}\n", if items.is_empty() { "none".into() } else { items.join(", ") })
    };
    rows.map(row).concat()
}
