//! Go's types for Gen's. Only a type of the package can have methods, so each primitive has one.

use monobox_lang::tree::{AdtId, AdtKind, BinaryOp, ExprKind};
use monobox_lang::types::{Head, Prim, Ty};
use rustc_hash::FxHashSet;

use super::generics::{Go, unconstrained};
use crate::context::Context;
use crate::dialect::Dialect;
use crate::lines::Line;

pub fn primitive(prim: Prim) -> &'static str {
    match prim {
        Prim::U8 => "U8",
        Prim::I32 => "I32",
        Prim::I64 => "I64",
        Prim::U64 => "U64",
        Prim::F32 => "F32",
        Prim::F64 => "F64",
        Prim::Bool => "Bool",
    }
}

pub const BASIC_TYPES: &str = "type (
\tU8   uint8
\tI32  int32
\tI64  int64
\tU64  uint64
\tF32  float32
\tF64  float64
\tBool bool
\tStr  string
\tUnit struct{}
)
";

/// The constructors of the types that `==` compares. Go gives all objects of no size one address, and Gen does not.
pub fn compared(cx: &Context) -> FxHashSet<Head> {
    let operands = cx.subset.defined.iter().map(|&id| cx.body(id)).flat_map(|body| {
        body.exprs.iter().filter_map(|expr| match expr.kind {
            ExprKind::Binary(BinaryOp::Eq | BinaryOp::Ne, left, _) => Some(body[left].ty),
            _ => None,
        })
    });
    operands.map(|ty| cx.head(ty)).collect()
}

impl Go<'_> {
    /// A struct, an enum, or the struct behind a class's pointers.
    pub fn declared(&self, ty: Ty) -> String {
        self.instantiate(&self.cx.names.adts[&self.cx.adt(ty)].name, &self.cx.args(ty))
    }

    pub fn slot(&self, ty: Ty, variant: u32, field: usize) -> String {
        format!("_{}", self.facts.slots[&self.cx.adt(ty)].of_fields[variant as usize][field])
    }
}

pub fn definition(go: Go, id: AdtId) -> Vec<Line> {
    let (cx, adt, names) = (go.cx, &go.cx.program.adts[id], &go.cx.names.adts[&id]);
    let go = go.in_type(&names.name, &names.params, adt.span);
    let head = format!("type {}{} struct", names.name, unconstrained(&names.params));
    if adt.kind != AdtKind::Enum {
        let fields = &adt.variants[0].fields;
        let is_sized = |ty| cx.is_class(ty) || !matches!(cx.head(ty), Head::Unit | Head::Param(_) | Head::Adt(_));
        let is_padded = go.facts.compared.contains(&Head::Adt(id)) && !fields.iter().any(|field| is_sized(field.ty));
        let fields = fields.iter().zip(&names.parts).map(|(field, name)| format!("{name} {}", go.spell(field.ty)));
        return vec![Line::block(head, fields.chain(is_padded.then(|| "_ uint8".into())).map(Line::from).collect())];
    }
    let slots = go.facts.slots[&id].types(adt).into_iter().enumerate();
    let slots = slots.map(|(slot, ty)| format!("_{slot} {}", go.spell(ty)));
    let tag = format!("tag {}", if adt.variants.len() > 256 { "uint32" } else { "uint8" });
    let mut lines = vec![Line::block(head, slots.chain([tag]).map(Line::from).collect())];
    if let Some((first, others)) = go.facts.names.tags[&id].split_first() {
        lines.extend([Line::blank(), "const (".into(), format!("\t{first} = iota").into()]);
        lines.extend(others.iter().map(|name| format!("\t{name}").into()));
        lines.push(")".into());
    }
    lines
}
