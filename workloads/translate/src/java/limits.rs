//! The limits of the class file format.

use monobox_lang::reach::{Use, plain};
use monobox_lang::tree::{AdtId, Builtin, Expr, ExprId, ExprKind, FnId, Method};
use monobox_lang::types::{Head, Prim, Ty, Tys};
use rustc_hash::{FxHashMap, FxHashSet};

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

/// Something that a class names, and so has in its pool of constants once.
#[derive(PartialEq, Eq, Hash)]
enum Constant {
    Item(Use),
    Field(Head, u32),
    Constructor(Head, u32),
    Literal(Ty, u64),
    Lambda(FnId, ExprId),
}

impl Constant {
    fn of(cx: &Context, function: FnId, id: ExprId) -> Option<Constant> {
        let body = cx.body(function);
        let Expr { kind, ty, .. } = &body[id];
        Some(match kind {
            ExprKind::Call(callee, _) => Constant::Item(Use::Function(plain(callee.function))),
            ExprKind::CallTrait(method, _) | ExprKind::CallDyn(method, _) => {
                Constant::Item(Use::Method(Method { args: [method.self_ty()].into(), ..**method }))
            }
            &ExprKind::Static(id, _) => Constant::Item(Use::Static(id, Tys::default())),
            &ExprKind::Field(object, index) => Constant::Field(cx.head(body[object].ty), index),
            &ExprKind::Construct { variant, .. } => Constant::Constructor(cx.head(*ty), variant),
            &ExprKind::Literal(bits) => Constant::Literal(*ty, bits),
            ExprKind::Closure(_) | ExprKind::Function(_) => Constant::Lambda(function, id),
            _ => return None,
        })
    }

    /// A member takes a reference, a pair of a name and a type, and those two, which others often share.
    fn entries(&self) -> usize {
        match self {
            Constant::Literal(..) => 2,
            Constant::Lambda(..) => 9,
            _ => 4,
        }
    }
}

/// A class names its own methods and what their bodies use, and `Main` also names every class.
pub fn check_constants(cx: &Context) -> Result<(), Refusal> {
    let mut pools = FxHashMap::<Option<Head>, FxHashSet<Constant>>::default();
    for &id in &cx.subset.defined {
        let pool = pools.entry(cx.owner(id).map(|owner| cx.head(owner.self_ty))).or_default();
        pool.insert(Constant::Item(Use::Function(plain(id))));
        pool.extend(cx.body(id).exprs.indices().filter_map(|expr| Constant::of(cx, id, expr)));
    }
    let variants = |id| if cx.is_enum(id) { cx.program.adts[id].variants.len() } else { 0 };
    let classes = cx.subset.traits.len() + cx.subset.adts().map(|id| 1 + variants(id)).sum::<usize>();
    let largest = pools.values().map(|pool| pool.iter().map(Constant::entries).sum()).max().unwrap_or(0);
    at_most(CONSTANTS, "constants in one class, by estimate", 3 * classes + largest)
        .map_err(|reason| cx.refuse_program(reason))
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
