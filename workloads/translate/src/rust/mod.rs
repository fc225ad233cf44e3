//! Rust 2021: generics and traits are Rust's own. A class object is a `&'static` reference into the arena, and its
//! fields are `Cell`s, since Gen lets many references change one object.

mod dialect;
mod types;

use itertools::Itertools;
use monobox_lang::tree::{FnId, Impl, Inline, Program, TraitId};
use monobox_lang::types::Ty;

use self::dialect::Rust;
use self::types::Phantoms;
use crate::code::angled;
use crate::context::Context;
use crate::dialect::{Dialect, Variable};
use crate::lines::{Line, paragraphs, render};
use crate::{Language, Refusal, body};

/// Gen reserves Rust's keywords itself.
const RESERVED: &str =
    "main rt std bool u8 i32 u32 i64 u64 i128 f32 f64 Array Cell Fn Infallible PhantomData Phantom Str Value phantom";

/// Without the prelude, none of its names can get in the way of the program's.
const PREAMBLE: &str = "#![no_implicit_prelude]
#![allow(warnings, bindings_with_variant_name)]
#![recursion_limit = \"512\"]

use ::std::{self, cell::Cell, convert::Infallible, marker::PhantomData, ops::Fn};

use rt::{Array, Str, Value};

";

pub const SUPPORT: &str = include_str!("support.rs.txt");
pub const LIBRARY_HEAD: &str = "pub use rt::*;\n";
pub const IMPORT_SUPPORT: &str = "\nuse ::rt;\n";

pub fn translate(program: &Program) -> Result<String, Refusal> {
    let cx = &Context::new(program, Language::Rust, RESERVED)?;
    let rust = Rust { cx, params: &[], phantoms: &Phantoms::new(cx) };
    let mut groups = cx.subset.traits.iter().map(|&id| vec![trait_definition(rust, id)]).collect_vec();
    for id in cx.subset.adts() {
        groups.push(types::definition(rust, id));
        for owner in cx.inherent_impls(id).filter(|owner| cx.members(owner).next().is_some()) {
            groups.push(vec![implementation(rust, owner)?]);
        }
    }
    for &id in &cx.subset.trait_impls {
        groups.push(vec![implementation(rust, &program.impls[id])?]);
    }
    groups.push(statics(rust));
    for id in cx.free_functions().filter(|id| cx.subset.defined.contains(id)) {
        groups.push(function(rust, id)?);
    }
    groups.push(vec![entry(cx)]);
    Ok(format!("{}{PREAMBLE}{}", cx.banner("//!"), render(&paragraphs(groups))))
}

fn entry(cx: &Context) -> Line {
    let address =
        |id: Option<FnId>| id.map_or("rt::None".into(), |id| format!("rt::Some({})", cx.names.functions[&id].name));
    let (main, bench) = (address(cx.program.main), address(cx.program.bench.map(|bench| bench.function)));
    let (n, expected) = cx.program.bench.map_or((0, None), |bench| (bench.n, bench.expect));
    let start = format!("rt::Entry {{ main: {main}, bench: {bench}, n: {n}, expected: rt::{expected:?} }}.start();");
    Line::block("fn main()", vec![start.into()])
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
    let methods = cx.subset.methods_of(id).map(|index| {
        let method = &cx.program.traits[id].methods[index as usize];
        let signature = signature(rust.inside(&names.params), Some("self"), &cx.method_params(method), method.result);
        format!("fn {}{signature};", names.methods[&index]).into()
    });
    let params = angled(names.params[1..].iter().map(|param| format!("{param}: Value")));
    Line::block(format!("trait {}{params}: Value", names.name), methods.collect())
}

fn implementation(rust: Rust, owner: &Impl) -> Result<Line, Refusal> {
    let rust = rust.inside(rust.cx.impl_params(owner));
    let subject = match &owner.of_trait {
        Some(bound) => format!("{} for {}", rust.bound(bound), rust.spell(owner.self_ty)),
        None => rust.declared(owner.self_ty, ""),
    };
    let members: Vec<_> = rust.cx.members(owner).map(|id| function(rust, id)).try_collect()?;
    Ok(Line::block(format!("impl{} {subject}", rust.generics(&owner.generics, 0)), paragraphs(members)))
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
    let head = format!("fn {}{}{signature}", names.name, rust.generics(&function.generics, cx.inherited_params(id)));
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
