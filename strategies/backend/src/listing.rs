//! Each function as Cranelift's IR, as assembly, and as a frame, for people to read.

use std::fmt::Write;

use cranelift_codegen::ir::{self, UserFuncName};
use monobox_ir::{FuncId, Function, Source, Symbol};
use rustc_hash::FxHashMap;

use crate::code::{Generator, Referent, Roots, frame_size};
use crate::module::{name_failure, reach};
use crate::target::{self, Target};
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
    let isa = target::isa(options)?;
    let mut generator = Generator::new();
    let mut bodies = FxHashMap::default();
    let functions = reach(source, roots, |function, body| drop(bodies.insert(function, body))).functions;
    let name_of = |referent: Referent| referent.name(source);
    let listings = functions.into_iter().rev().map(|function| {
        let body = &bodies[&function];
        let mut generated =
            name_failure(generator.generate_unrewritten(function, body, &*isa, options), function, source)?;
        let name = source.name(Symbol::Func(function));
        let (target, compiled) = (options.target, generator.compiled());
        let description = target.rewrite_and_describe(&mut generated, compiled, options.rewriting, &name_of);
        Ok(Listing {
            function,
            frame: frame(body, &generated.roots, frame_size(compiled), description.saved_registers, target),
            clif: clif(&mut generator.context.func, &name, &name_of),
            assembly: description.assembly,
            code: generated.code.bytes,
            name,
        })
    });
    listings.collect()
}

fn clif(function: &mut ir::Function, name: &str, name_of: &dyn Fn(Referent) -> String) -> String {
    function.name = UserFuncName::testcase(name);
    function.srclocs.clear();
    let mut text = String::new();
    for (reference, name) in function.params.user_named_funcs() {
        let _ = writeln!(text, "; {name} ({reference}) is {}", name_of(Referent::from_clif_name(name)));
    }
    text + &function.display().to_string()
}

fn frame(body: &Function, roots: &Roots, size: u32, saved_registers: Vec<String>, target: &dyn Target) -> String {
    /// The caller's frame pointer and the return address.
    const FRAME_RECORD: u32 = 16;
    let [arguments, results] = target.locations(&body.signature());
    let place = |words_below: u32| target.frame_place(-8 * i64::from(words_below));
    let in_use = roots.safepoints.iter().fold(0, |homes, safepoint| homes | safepoint.homes);
    let homes = (0..u64::BITS).filter(|home| in_use >> home & 1 == 1);
    let homes = homes.map(|home| place(roots.first_home - home));
    let ranges = roots.ranges.iter().map(|range| format!("{} from {}", range.words, place(range.place)));
    let rows = [
        ("frame size", vec![format!("{} bytes", size + FRAME_RECORD)]),
        ("saved registers", saved_registers),
        ("reference slots", homes.chain(ranges).collect()),
        ("arguments", arguments),
        ("results", results),
    ];
    let row = |(label, items): (_, Vec<String>)| {
        format!("{label}: {}\n", if items.is_empty() { "none".into() } else { items.join(", ") })
    };
    rows.map(row).concat()
}
