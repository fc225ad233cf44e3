//! Rust 2021: generics and traits are Rust's own. A class object is a `&'static` reference into the arena, and its
//! fields are `Cell`s, since Gen lets many references change one object.

mod dialect;
mod objects;
mod types;

use itertools::Itertools;
use monobox_lang::tree::{Bench, FnId, ImplId, Inline, TraitId};
use monobox_lang::types::Ty;

use self::dialect::Rust;
use self::types::Phantoms;
use crate::context::Context;
use crate::dialect::{Dialect, Variable};
use crate::lines::{Line, paragraphs, render};
use crate::target::{Generics, Target};
use crate::{Refusal, body, input};

/// Gen reserves Rust's keywords itself, but `self` and `Self` name parameters of the functions that the checker makes.
const RESERVED: &str = "self Self main rt std bool u8 i32 u32 i64 u64 i128 f32 f64 Array Cell Fn Infallible PhantomData
    Phantom Str Value phantom to_dyn BENCH_INPUT bench_n";

/// Without the prelude, none of its names can get in the way of the program's.
const PREAMBLE: &str = "#![no_implicit_prelude]
#![allow(warnings, bindings_with_variant_name)]
#![recursion_limit = \"512\"]

use ::std::{self, cell::Cell, convert::Infallible, marker::PhantomData, ops::Fn};

use rt::{Array, Str, Value};

";

pub static TARGET: Target = Target {
    name: "Rust",
    file_name: "main.rs",
    reserved: RESERVED,
    generics: Generics::Instantiated,
    has_specialize: false,
    has_generic_statics: false,
    longest_chain: usize::MAX,
    translate,
    support: include_str!("support.rs.txt"),
    import_support: "\nuse ::rt;\n",
    library_head: "pub use rt::*;\n",
};

fn translate(cx: Context) -> Result<String, Refusal> {
    let cx = &cx;
    let rust = Rust { cx, params: &[], phantoms: &Phantoms::new(cx) };
    let mut groups = cx.subset.traits.iter().map(|&id| vec![trait_definition(rust, id)]).collect_vec();
    groups.extend(cx.subset.objects().map(|id| vec![objects::definition(rust, id)]));
    for id in cx.subset.adts().filter(|&id| !cx.is_tuple(cx.adt_type(id))) {
        groups.push(types::definition(rust, id));
        for owner in cx.inherent_impls(id).filter(|&owner| cx.members(owner).next().is_some()) {
            groups.push(vec![implementation(rust, owner)?]);
        }
    }
    for &id in &cx.subset.trait_impls {
        groups.extend([vec![implementation(rust, id)?], objects::implementation(rust, id).into_iter().collect()]);
    }
    groups.push(statics(rust));
    for id in cx.free_functions().filter(|id| cx.subset.defined.contains(id)) {
        groups.push(function(rust, id)?);
    }
    groups.push(vec![entry(rust)]);
    Ok(format!("{}{PREAMBLE}{}", cx.banner("//!"), render(&paragraphs(groups))))
}

fn entry(rust: Rust) -> Line {
    let (cx, name) = (rust.cx, |id| rust.cx.names.functions[&id].name.clone());
    let mut body = Vec::new();
    let (set_up, bench) = match cx.program.bench {
        Some(Bench { function, setup: Some(setup), .. }) => {
            let input = rust.spell(cx.program.functions[setup].result);
            body.push(
                format!("static BENCH_INPUT: rt::Global<rt::Option<{input}>> = rt::Global::new(rt::None);").into(),
            );
            let set_up = format!("|bench_n| BENCH_INPUT.set(rt::Some({}(bench_n)))", name(setup));
            (Some(set_up), Some(format!("|_| {}(BENCH_INPUT.value())", name(function))))
        }
        bench => (None, bench.map(|bench| name(bench.function))),
    };
    let [main, set_up, bench] = [cx.program.main.map(name), set_up, bench]
        .map(|function| function.map_or("rt::None".into(), |function| format!("rt::Some({function})")));
    let (n, expected) = cx.program.bench.map_or((0, None), |bench| (bench.n, bench.expect));
    let may_keep = cx.program.bench.is_some_and(|bench| input::may_keep_objects(cx, bench));
    let fields = [
        format!("main: {main},"),
        format!("set_up: {set_up},"),
        format!("bench: {bench},"),
        format!("n: {n},"),
        format!("expected: rt::{expected:?},"),
        format!("input_may_keep_objects: {may_keep},"),
    ];
    body.push(Line::Block { head: "rt::Entry".into(), body: fields.map(Line::from).into(), after: ".start();" });
    Line::block("fn main()", body)
}

fn statics(rust: Rust) -> Vec<Line> {
    let items = rust.cx.subset.statics.iter().map(|&id| {
        let (item, name) = (&rust.cx.program.statics[id], &rust.cx.names.statics[&id]);
        format!(
            "static {name}: rt::Global<{}> = rt::Global::new({});",
            item.ty.name(),
            rust.literal(item.ty, item.bits)
        )
        .into()
    });
    items.collect()
}

/// `(PARAMETERS) -> RESULT`, where `receiver` is how `self` is written if there is one.
fn signature(rust: Rust, receiver: Option<&str>, params: &[Variable], result: Ty) -> String {
    let params =
        receiver.map(String::from).into_iter().chain(params.iter().map(|param| rust.binding(param))).join(", ");
    if rust.cx.is_unit(result) { format!("({params})") } else { format!("({params}) -> {}", rust.spell(result)) }
}

fn trait_definition(rust: Rust, id: TraitId) -> Line {
    let (cx, names) = (rust.cx, &rust.cx.names.traits[&id]);
    let associated = names.params[1..].iter().map(|name| format!("Self::{name}"));
    let of_trait = ["Self".into()].into_iter().chain(associated).collect_vec();
    let methods = cx.subset.methods_of(id).map(|index| {
        let (method, names) = (cx.method(id, index), &names.methods[&index]);
        let params = [&of_trait, &names.params[of_trait.len()..]].concat();
        let (rust, values) = (rust.inside(&params), &cx.method_params(method)[usize::from(method.has_self)..]);
        let signature = signature(rust, method.has_self.then_some("self"), values, method.result);
        format!("fn {}{}{signature};", names.name, rust.generics(&method.generics))
    });
    let types = names.params[1..].iter().map(|name| format!("type {name}: Value;"));
    let to_dyn = objects::conversion_head(rust.inside(&of_trait), id, &cx.param_types(of_trait.len())[1..]);
    let members = types.chain(methods).chain(to_dyn.map(|head| head + ";"));
    Line::block(format!("trait {}: Value", names.name), members.map(Line::from).collect())
}

fn implementation(rust: Rust, id: ImplId) -> Result<Line, Refusal> {
    let (cx, owner) = (rust.cx, &rust.cx.program.impls[id]);
    let rust = rust.inside(&cx.names.impls[&id].params);
    let mut groups: Vec<_> = cx.members(id).map(|id| function(rust, id)).try_collect()?;
    let mut subject = rust.spell(owner.self_ty);
    if let Some(bound) = &owner.of_trait {
        let names = &cx.names.traits[&bound.id];
        let types = names.params[1..].iter().zip(bound.args.iter());
        groups.insert(0, types.map(|(name, &ty)| format!("type {name} = {};", rust.spell(ty)).into()).collect());
        groups.extend(objects::conversion(rust, bound, owner.self_ty).map(|function| vec![function]));
        subject = format!("{} for {subject}", names.name);
    } else if cx.is_class(owner.self_ty) {
        subject = rust.declared(owner.self_ty, "");
    }
    Ok(Line::block(format!("impl{} {subject}", rust.generics(&owner.generics)), paragraphs(groups)))
}

/// The bounds that a member adds to its impl's parameters.
fn where_clause(rust: Rust, id: FnId) -> String {
    let of_impl = rust.cx.owner(id).into_iter().flat_map(|owner| &owner.generics);
    let params = of_impl.zip(&rust.cx.program.functions[id].generics).zip(rust.params);
    let grown = params.filter(|((outer, inner), _)| outer.bounds != inner.bounds);
    let predicates = grown.map(|((_, inner), name)| rust.bounded(name, &inner.bounds)).join(", ");
    if predicates.is_empty() { predicates } else { format!(" where {predicates}") }
}

fn function(rust: Rust, id: FnId) -> Result<Vec<Line>, Refusal> {
    let (cx, names) = (rust.cx, &rust.cx.names.functions[&id]);
    let (rust, function) = (rust.inside(&names.params), &cx.program.functions[id]);
    let params = body::parameters(cx, id, function.has_self.then_some("self"));
    let is_reference = cx.owner(id).is_some_and(|owner| owner.of_trait.is_none() && cx.is_class(owner.self_ty));
    let receiver = function.has_self.then(|| match (is_reference, params[0].mutable) {
        (true, false) => "&'static self",
        (true, true) => "mut self: &'static Self",
        (false, false) => "self",
        (false, true) => "mut self",
    });
    let signature = signature(rust, receiver, &params[usize::from(function.has_self)..], function.result);
    let generics = rust.generics(&function.generics[cx.inherited_params(id)..]);
    let head = format!("fn {}{generics}{signature}{}", names.name, where_clause(rust, id));
    // An impl must have all its trait's methods, even one that is never called on its type.
    let body = if cx.subset.defined.contains(&id) {
        body::statements(cx, &rust, id, &params)?
    } else {
        vec![Rust::UNREACHABLE.into()]
    };
    let attribute = match function.inline {
        Inline::Auto => None,
        Inline::Always => Some("#[inline]"),
        Inline::Never => Some("#[inline(never)]"),
    };
    Ok(attribute.map(Line::from).into_iter().chain([Line::block(head, dialect::with_tail(body))]).collect())
}
