//! `dyn` in C++: a pointer to an abstract class with virtual functions.
//!
//! An adapter template overrides those for any type, by calling the type's impls. A class derives from its adapter,
//! so its objects need no wrapper; any other value is copied into one (`rt::to_dyn`).

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use monobox_lang::reach;
use monobox_lang::tree::{AdtId, ExprKind, Instance, TraitId};
use monobox_lang::types::Head;

use super::dialect::Cpp;
use super::{parameter_list, template};
use crate::code::angled;
use crate::context::{Context, ObjectMethod};
use crate::dialect::Dialect;
use crate::lines::Line;

/// For a class, the traits whose adapters it derives from.
pub type Bases = BTreeMap<AdtId, BTreeSet<TraitId>>;

pub fn bases(cx: &Context) -> Bases {
    let mut bases = Bases::new();
    if cx.subset.objects().next().is_none() {
        return bases;
    }
    for Instance { function, args } in cx.instances(reach::entry_points(cx.program)) {
        let body = cx.program.functions[function].body.as_ref().expect("a whole program has every body");
        for expr in &body.exprs {
            let ExprKind::ToDyn(value) = expr.kind else { continue };
            let (ty, of) = (cx.substitute(body[value].ty, &args), cx.object_trait(expr.ty));
            if cx.is_class(ty) && always_implements(cx, cx.head(ty), of) {
                bases.entry(cx.adt(ty)).or_default().insert(of);
            }
        }
    }
    bases
}

/// Virtual functions are compiled for every instance of a class, so they must exist at any arguments.
fn always_implements(cx: &Context, head: Head, of: TraitId) -> bool {
    let mut impls = cx.program.traits[of].generics[0].bounds.iter().filter_map(|it| cx.program.impl_of(it.id, head));
    impls.all(|id| cx.program.impls[id].generics.iter().all(|param| param.bounds.is_empty()))
}

/// ` : Adapter<...>`, or nothing.
pub fn base_clause(cpp: Cpp, id: AdtId) -> String {
    let Some(traits) = cpp.bases.get(&id) else { return String::new() };
    let adapters = traits.iter().map(|&of| {
        let owner = &cpp.cx.program.impls[cpp.cx.program.traits[of].impls[&Head::Adt(id)]];
        cpp.adapter_class(of, owner.self_ty, &owner.of_trait.as_ref().expect("it is an impl of a trait").args)
    });
    format!(" : {}", adapters.format(", "))
}

fn object_head(cx: &Context, id: TraitId) -> String {
    let names = &cx.names.traits[&id];
    format!("{}struct {}", template(&names.params[1..]), names.object)
}

pub fn declarations(cx: &Context) -> Vec<Line> {
    cx.subset.objects().map(|id| format!("{};", object_head(cx, id)).into()).collect()
}

/// `RESULT OWNERname(PARAMETERS)`.
fn signature(cpp: Cpp, owner: &str, method: &ObjectMethod) -> String {
    let result = if method.is_void { "void".into() } else { cpp.spell(method.result) };
    format!("{result} {owner}{}({})", method.name, parameter_list(cpp, &method.params))
}

/// The abstract class and its adapter. They come before the declared types, which may derive from them.
pub fn classes(cpp: Cpp, id: TraitId) -> Vec<Line> {
    let (cx, names) = (cpp.cx, &cpp.cx.names.traits[&id]);
    let signatures =
        cx.object_methods(id).map(|method| signature(cpp.inside(&names.params), "", &method)).collect_vec();
    let class = |head, before: &str, after: &str| Line::Block {
        head,
        body: signatures.iter().map(|it| format!("{before}{it} {after};").into()).collect(),
        after: ";",
    };
    let adapter =
        format!("{}struct {} : {}{}", template(&names.params), names.adapter, names.object, angled(&names.params[1..]));
    vec![class(object_head(cx, id), "virtual ", "= 0"), class(adapter, "", "override")]
}

pub fn overrides(cpp: Cpp, id: TraitId) -> Vec<Line> {
    let (cx, names) = (cpp.cx, &cpp.cx.names.traits[&id]);
    let owner = format!("{}{}::", names.adapter, angled(&names.params));
    let definitions = cx.object_methods(id).map(|method| {
        let head = template(&names.params) + &signature(cpp.inside(&names.params), &owner, &method);
        let args: String = method.params.iter().map(|param| format!(", {}", param.name)).collect();
        let call =
            format!("{}<Self>::{}(rt::adapted<Self>(this){args})", cx.names.traits[&method.of].name, method.name);
        Line::block(head, vec![format!("return {call};").into()])
    });
    definitions.collect()
}
