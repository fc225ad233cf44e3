//! Whether a bench call can leave one of its objects in the input that the set-up made.
//!
//! C++ and Rust reset their arena after each call, which is safe only if nothing older points into it. Statics hold
//! numbers, so the input is all that outlives a call. Where the types allow such a store, the support code looks for one.

use monobox_lang::tree::{Bench, ExprKind, Instance};
use monobox_lang::types::{Head, Ty};
use rustc_hash::FxHashSet;

use crate::context::Context;

/// A type may refer to ever larger ones, so a search of them needs an end.
const MOST_TYPES: usize = 4096;

pub fn may_keep_objects(cx: &Context, bench: Bench) -> bool {
    let Some(setup) = bench.setup else { return false };
    let in_input = types_within(cx, cx.program.functions[setup].result, |_| true);
    cx.instances([bench.function].into_iter()).any(|Instance { function, args }| {
        let body = cx.program.functions[function].body.as_ref().expect("a whole program has every body");
        body.exprs.iter().any(|expr| {
            let ExprKind::Assign { place, .. } = expr.kind else { return false };
            let (ExprKind::Field(holder, _) | ExprKind::Index(holder, _)) = body[place].kind else { return false };
            let [holder, stored] = [holder, place].map(|id| cx.substitute(body[id].ty, &args));
            in_input.as_ref().is_none_or(|types| types.contains(&holder)) && holds_reference(cx, stored)
        })
    })
}

fn is_reference(cx: &Context, ty: Ty) -> bool {
    cx.is_class(ty) || !matches!(cx.head(ty), Head::Prim(_) | Head::Unit | Head::Adt(_))
}

fn holds_reference(cx: &Context, ty: Ty) -> bool {
    let parts = types_within(cx, ty, |part| !is_reference(cx, part));
    parts.is_none_or(|parts| parts.into_iter().any(|part| is_reference(cx, part)))
}

/// `root`, and the types of the fields and elements of each type that it `enters`. `None` if they could be any.
fn types_within(cx: &Context, root: Ty, enters: impl Fn(Ty) -> bool) -> Option<FxHashSet<Ty>> {
    let (mut found, mut pending) = (FxHashSet::default(), vec![root]);
    while let Some(ty) = pending.pop() {
        if !found.insert(ty) || !enters(ty) {
            continue;
        }
        let args = cx.args(ty);
        match cx.head(ty) {
            _ if found.len() > MOST_TYPES => return None,
            Head::Fn | Head::Dyn(_) => return None,
            Head::Adt(id) => {
                let fields = cx.program.adts[id].variants.iter().flat_map(|variant| &variant.fields);
                pending.extend(fields.map(|field| cx.substitute(field.ty, &args)));
            }
            _ => pending.extend(args.iter()),
        }
    }
    Some(found)
}
