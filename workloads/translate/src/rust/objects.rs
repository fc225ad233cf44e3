//! `dyn` in Rust: a reference to a trait object.
//!
//! A translated trait takes `self` by value, which Rust allows no trait object. So a second trait has the same methods
//! by reference. A class's struct implements it, and its reference coerces; any other value is copied to the arena.

use itertools::Itertools;
use monobox_lang::tree::{ImplId, TraitId, TraitRef};
use monobox_lang::types::{Head, Ty};

use super::dialect::Rust;
use super::signature;
use crate::code::angled;
use crate::context::ObjectMethod;
use crate::dialect::Dialect;
use crate::lines::Line;

fn method_head(rust: Rust, method: &ObjectMethod) -> String {
    format!("fn {}{}", method.name, signature(rust, Some("&'static self"), &method.params, method.result))
}

pub fn definition(rust: Rust, id: TraitId) -> Line {
    let names = &rust.cx.names.traits[&id];
    let methods =
        rust.cx.object_methods(id).map(|method| Line::from(method_head(rust.inside(&names.params), &method) + ";"));
    let params = angled(names.params[1..].iter().map(|name| format!("{name}: 'static")));
    Line::block(format!("trait {}{params}", names.object), methods.collect())
}

/// The method of a trait that makes its `dyn`, if it has one. Only an impl knows whether its type is a reference.
pub fn conversion_head(rust: Rust, of: TraitId, args: &[Ty]) -> Option<String> {
    rust.cx.subset.has_object(of).then(|| format!("fn to_dyn(self) -> &'static dyn {}", rust.object_trait(of, args)))
}

pub fn conversion(rust: Rust, bound: &TraitRef, self_ty: Ty) -> Option<Line> {
    let is_reference = rust.cx.is_class(self_ty) || rust.cx.head(self_ty) == Head::Dyn(bound.id);
    let value = if is_reference { "self" } else { "rt::share(self)" };
    Some(format!("#[inline] {} {{ {value} }}", conversion_head(rust, bound.id, &bound.args)?).into())
}

/// The second trait's impl that goes with an impl of the first.
pub fn implementation(rust: Rust, id: ImplId) -> Option<Line> {
    let (cx, owner) = (rust.cx, &rust.cx.program.impls[id]);
    let bound = owner.of_trait.as_ref()?;
    if !cx.subset.has_object(bound.id) || cx.head(owner.self_ty) == Head::Dyn(bound.id) {
        return None;
    }
    let rust = rust.inside(&cx.names.impls[&id].params);
    let (subject, receiver) = if cx.is_class(owner.self_ty) {
        (rust.declared(owner.self_ty, ""), "self")
    } else {
        (rust.spell(owner.self_ty), "*self")
    };
    let trait_args = [owner.self_ty].iter().chain(bound.args.iter()).map(|&ty| rust.spell(ty)).collect_vec();
    let methods = cx.object_methods(bound.id).map(|method| {
        let args: String = method.params.iter().map(|param| format!(", {}", param.name)).collect();
        let call = format!("{}::{}({receiver}{args})", cx.names.traits[&method.of].name, method.name);
        Line::from(format!("{} {{ {call} }}", method_head(rust.inside(&trait_args), &method)))
    });
    let head =
        format!("impl{} {} for {subject}", rust.generics(&owner.generics), rust.object_trait(bound.id, &bound.args));
    Some(Line::block(head, methods.collect()))
}
