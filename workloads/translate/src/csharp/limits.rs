//! The limits of .NET, most of which it would report only once the program runs.

use monobox_lang::deep;
use monobox_lang::tree::{AdtKind, Instance};
use monobox_lang::types::{Head, Ty};
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::limits::at_most;
use crate::slots::Enums;
use crate::{Reason, Refusal};

/// Methods or fields of one type: a little under 65,536.
const MEMBERS: usize = 65_000;
/// An array cannot hold a larger value.
const VALUE_BYTES: usize = 65_535;
/// The most that a `Func` takes.
const DELEGATE_PARAMETERS: usize = 16;

pub fn check(cx: &Context, enums: &Enums) -> Result<(), Refusal> {
    let variants: usize = cx.subset.adts().map(|id| cx.program.adts[id].variants.len()).max().unwrap_or(0);
    let methods = cx.subset.declared.len() + variants;
    let arity = cx.subset.function_arities.last().copied().unwrap_or(0);
    at_most(MEMBERS, "members of one type, by estimate", methods.max(cx.subset.statics.len()))
        .and(at_most(DELEGATE_PARAMETERS, "parameters in a function type", arity))
        .map_err(|reason| cx.refuse_program(reason))?;

    let mut sizes = Sizes { cx, enums, bytes: FxHashMap::default() };
    for id in cx.subset.adts() {
        sizes.check(cx.adt_type(id)).map_err(|reason| cx.refuse(cx.program.adts[id].span, reason))?;
    }
    // Where the instances have no end, only a run can tell how large their values get.
    for Instance { function, args } in cx.all_instances().unwrap_or_default() {
        let function = &cx.program.functions[function];
        let mut exprs = function.body.iter().flat_map(|body| &body.exprs);
        let fits = exprs.try_for_each(|expr| sizes.check(cx.substitute(expr.ty, &args)));
        fits.map_err(|reason| cx.refuse(function.span, reason))?;
    }
    Ok(())
}

pub fn check_texts(cx: &Context, count: usize) -> Result<(), Refusal> {
    at_most(MEMBERS, "`str` literals", count).map_err(|reason| cx.refuse_program(reason))
}

struct Sizes<'a> {
    cx: &'a Context<'a>,
    enums: &'a Enums,
    bytes: FxHashMap<Ty, usize>,
}

impl Sizes<'_> {
    fn check(&mut self, ty: Ty) -> Result<(), Reason> {
        let element = if self.cx.head(ty) == Head::Array { self.cx.args(ty)[0] } else { ty };
        at_most(VALUE_BYTES, "bytes in one value", self.bytes(element))
    }

    /// With a word for each primitive, reference and tag, so that padding is covered.
    fn bytes(&mut self, ty: Ty) -> usize {
        let cx = self.cx;
        let Head::Adt(id) = cx.head(ty) else { return 8 };
        if let Some(&known) = self.bytes.get(&ty) {
            return known;
        }
        let (tag, fields) = match cx.program.adts[id].kind {
            AdtKind::Class => return 8,
            AdtKind::Struct => (0, cx.fields(ty, 0).iter().map(|field| field.ty).collect()),
            AdtKind::Enum => (8, self.enums[&id].types(&cx.program.adts[id])),
        };
        let args = cx.args(ty);
        let sizes = fields.into_iter().map(|field| deep(|| self.bytes(cx.substitute(field, &args))));
        let bytes = sizes.fold(tag, usize::saturating_add).max(8);
        self.bytes.insert(ty, bytes);
        bytes
    }
}
