//! The limits of the class file format.

use monobox_lang::tree::{AdtId, Builtin, ExprKind, FnId};
use monobox_lang::types::{Head, Prim, Ty};
use rustc_hash::FxHashSet;

use crate::context::Context;
use crate::limits::at_most;
use crate::{Reason, Refusal};

const METHOD_BYTES: usize = 65_535;
const CONSTANTS: usize = 65_535;
/// A `long` or a `double` takes two slots, and `this` one more.
const PARAMETER_SLOTS: usize = 254;
/// One method sets them all, with up to 16 bytes for each.
const TEXTS: usize = METHOD_BYTES / 16;

fn check_slots(cx: &Context, types: impl IntoIterator<Item = Ty>, factories: usize) -> Result<(), Reason> {
    let is_wide = |ty| matches!(cx.head(ty), Head::Prim(Prim::I64 | Prim::U64 | Prim::F64));
    let slots: usize = types.into_iter().map(|ty| 1 + usize::from(is_wide(ty))).sum();
    at_most(PARAMETER_SLOTS, "parameter slots in one method or constructor", slots + factories)
}

pub fn check_type(cx: &Context, id: AdtId) -> Result<(), Refusal> {
    let adt = &cx.program.adts[id];
    let fits =
        adt.variants.iter().try_for_each(|variant| check_slots(cx, variant.fields.iter().map(|field| field.ty), 0));
    fits.map_err(|reason| cx.refuse(adt.span, reason))
}

pub fn check_function(cx: &Context, id: FnId, factories: usize) -> Result<(), Refusal> {
    let function = &cx.program.functions[id];
    let bytes = function.body.iter().flat_map(|body| &body.exprs).map(|expr| bytecode(&expr.kind)).sum();
    check_slots(cx, function.params.iter().copied(), factories)
        .and(at_most(METHOD_BYTES, "bytes of code in one method, by estimate", bytes))
        .map_err(|reason| cx.refuse(function.span, reason))
}

pub fn check_texts(cx: &Context, count: usize) -> Result<(), Refusal> {
    at_most(TEXTS, "`str` literals", count).map_err(|reason| cx.refuse_program(reason))
}

/// `Main` names every class, and may name every method, field and literal. Each takes a few entries of its pool.
pub fn check_constants(cx: &Context) -> Result<(), Refusal> {
    let variants = cx.subset.adts().flat_map(|id| &cx.program.adts[id].variants);
    let of_types: usize = variants.map(|variant| 6 + 3 * variant.fields.len()).sum();
    let bodies = cx.subset.defined.iter().flat_map(|&id| &cx.program.functions[id].body);
    let (mut literals, mut lambdas) = (FxHashSet::default(), 0);
    for expr in bodies.flat_map(|body| &body.exprs) {
        match expr.kind {
            ExprKind::Literal(bits) => _ = literals.insert((expr.ty, bits)),
            ExprKind::Closure(_) | ExprKind::Function(_) => lambdas += 1,
            _ => {}
        }
    }
    let items = cx.subset.declared.len() + cx.subset.traits.len() + cx.subset.statics.len();
    let entries = of_types + 4 * items + 2 * literals.len() + 9 * lambdas;
    at_most(CONSTANTS, "constants in one class, by estimate", entries).map_err(|reason| cx.refuse_program(reason))
}

/// A generous estimate of the bytes that an expression takes, without its parts but with their boxing.
fn bytecode(kind: &ExprKind) -> usize {
    match kind {
        ExprKind::Block { .. } | ExprKind::Labeled(..) | ExprKind::Declare(_) => 0,
        ExprKind::Call(_, args)
        | ExprKind::CallTrait(_, args)
        | ExprKind::CallDyn(_, args)
        | ExprKind::CallValue(_, args) => 11 + 3 * args.len(),
        ExprKind::Construct { fields, .. } => 7 + 3 * fields.len(),
        ExprKind::Closure(closure) => 9 + 8 * closure.captures.len(),
        ExprKind::Match(_, arms) => arms.iter().map(|arm| 14 + 20 * arm.bindings.len()).sum(),
        ExprKind::Builtin(Builtin::Print | Builtin::Panic | Builtin::Len, _) => 6,
        ExprKind::Builtin(..) | ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Function(_) => 10,
        ExprKind::Binary(op, ..) if crate::code::compares(*op) => 12,
        ExprKind::For { .. } => 32,
        ExprKind::If { .. } | ExprKind::While { .. } => 8,
        _ => 4,
    }
}
