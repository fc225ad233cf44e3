//! The C# types for structs, enums, classes, `str` and the primitives that have impls.

use itertools::Itertools;
use monobox_lang::tree::{AdtId, AdtKind, BinaryOp, FnId, TraitOrigin, UnaryOp};
use monobox_lang::types::{Head, Prim, Ty};

use super::functions::{self, Home, INLINE};
use super::generics::{CSharp, primitive};
use super::traits::{base_list, operator, operator_heads};
use crate::Refusal;
use crate::code::{Code, compares};
use crate::dialect::Dialect;
use crate::lines::{Line, paragraphs};

/// The type for a type constructor and the class of its extensions, if it has them.
pub fn definitions(cs: CSharp, head: Head) -> Result<Vec<Line>, Refusal> {
    let cx = cs.cx;
    let mut impls = cs.trait_impls(head);
    impls.retain(|&id| cs.bounds.is_native(id));
    let (cs, ty, keywords, data) = match head {
        Head::Prim(prim) if !impls.is_empty() => (cs, cx.leaf(head), "readonly struct", wrapper(cs, prim)),
        Head::Str => (cs, cx.leaf(head), "sealed class", record("Str", &[("byte[]".into(), "Bytes")], "readonly ")),
        Head::Adt(id) => {
            let ty = cx.adt_type(id);
            let is_generic_closure = cx.is_closure(ty) && !cx.args(ty).is_empty();
            let cs = if is_generic_closure { cs.in_impl(impls[0]) } else { cs.spelling(&cx.names.adts[&id].params) };
            match cx.program.adts[id].kind {
                AdtKind::Struct => (cs, ty, "readonly struct", fields(cs, id, "readonly ")),
                AdtKind::Class => (cs, ty, "sealed class", fields(cs, id, "")),
                AdtKind::Enum => (cs, ty, "struct", variants(cs, id)),
            }
        }
        _ => return Ok(Vec::new()),
    };
    let name = cs.implementor(ty);
    let interfaces = base_list(impls.iter().filter_map(|&id| {
        let bound = cx.program.impls[id].of_trait.as_ref()?;
        Some(cs.interface(bound.id, &cs.in_impl(id).trait_args(bound, &name)))
    }));
    if let Head::Adt(id) = head {
        impls.splice(0..0, cx.inherent_impls(id));
    }
    let is_operator = |&id: &FnId| cx.implemented(id).is_some_and(|(of, index)| operator(cx, of, index).is_some());
    let members = impls.iter().flat_map(|&id| cx.members(id)).filter(|id| !is_operator(id));
    let (own, extensions): (Vec<_>, Vec<_>) = members.partition(|&id| cs.home(id) == Home::Type);
    let define =
        |ids: Vec<FnId>| ids.into_iter().map(|id| functions::definition(cs, id)).collect::<Result<Vec<_>, _>>();

    let body = paragraphs([data].into_iter().chain(define(own)?));
    let mut items = vec![Line::block(format!("{keywords} {name}{interfaces}{}", cs.constraints(0)), body)];
    if !extensions.is_empty() {
        let head = format!("static class {}", cs.companions.extensions[&cx.adt(ty)]);
        items.push(Line::block(head, paragraphs(define(extensions)?)));
    }
    Ok(items)
}

impl CSharp<'_> {
    /// The type with which a field is declared in C#.
    fn stored(&self, id: AdtId, declared: Ty) -> Ty {
        self.stand_ins.get(&(id, declared)).copied().unwrap_or(declared)
    }

    /// The type of a field of `ty` and that of its stand-in, if it has one.
    fn stand_in(&self, ty: Ty, variant: u32, field: usize) -> Option<[String; 2]> {
        let declared = self.cx.fields(ty, variant)[field].ty;
        let stand_in = *self.stand_ins.get(&(self.cx.adt(ty), declared))?;
        Some([declared, stand_in].map(|it| self.plain(self.cx.substitute(it, &self.cx.args(ty)))))
    }

    /// A value on its way into a field of `ty`.
    pub fn entering_field(&self, value: &Code, ty: Ty, variant: u32, field: usize) -> Code {
        match self.stand_in(ty, variant, field) {
            Some([own, stand_in]) => Code::call(format!("Unsafe.BitCast<{own}, {stand_in}>"), [value]),
            None => value.clone(),
        }
    }

    pub fn leaving_field(&self, value: Code, ty: Ty, variant: u32, field: usize) -> Code {
        match self.stand_in(ty, variant, field) {
            Some([own, stand_in]) => Code::call(format!("Unsafe.BitCast<{stand_in}, {own}>"), [&value]),
            None => value,
        }
    }
}

/// Fields, given by type and name, and the constructor that sets them.
fn record(name: &str, fields: &[(String, &str)], modifier: &str) -> Vec<Line> {
    let params = fields.iter().map(|(ty, name)| format!("{ty} {name}")).join(", ");
    let assignments = fields.iter().map(|(_, name)| format!("this.{name} = {name};")).join(" ");
    let constructor = (!fields.is_empty()).then(|| format!("{INLINE} public {name}({params}) {{ {assignments} }}"));
    fields
        .iter()
        .map(|(ty, name)| format!("public {modifier}{ty} {name};"))
        .chain(constructor)
        .map(Line::from)
        .collect()
}

fn fields(cs: CSharp, id: AdtId, modifier: &str) -> Vec<Line> {
    let (fields, names) = (&cs.cx.program.adts[id].variants[0].fields, &cs.cx.names.adts[&id]);
    let fields =
        fields.iter().zip(&names.parts).map(|(field, name)| (cs.plain(cs.stored(id, field.ty)), name.as_str()));
    record(&names.name, &fields.collect_vec(), modifier)
}

fn wrapper(cs: CSharp, prim: Prim) -> Vec<Line> {
    let (program, head) = (cs.cx.program, Head::Prim(prim));
    let (ty, name) = (cs.cx.leaf(head), cs.implementor(cs.cx.leaf(head)));
    let mut members = record(&name, &[(primitive(prim).into(), "Value")], "readonly ");
    let mut traits = cs.trait_impls(head).into_iter().flat_map(|id| &program.impls[id].of_trait);
    if traits.any(|bound| program.traits[bound.id].origin == TraitOrigin::Number) {
        let [a, b] = ["a.Value", "b.Value"].map(Code::atom);
        members.extend(operator_heads(&name).map(|(operator, op): (_, Option<BinaryOp>)| {
            let value = match op {
                Some(op) if compares(op) => cs.binary(op, head, &a, &b),
                Some(op) => cs.wrap(&cs.binary(op, head, &a, &b), ty),
                None => cs.wrap(&cs.unary(UnaryOp::Neg, prim, &a), ty),
            };
            Line::from(format!("{INLINE} public static {operator} => {value};"))
        }));
    }
    members
}

/// A tag, the slots, and a method that makes each variant.
fn variants(cs: CSharp, id: AdtId) -> Vec<Line> {
    let (adt, slots, name) = (&cs.cx.program.adts[id], &cs.enums[&id], cs.plain(cs.cx.adt_type(id)));
    let types = slots.types(adt);
    let tag = format!("public {} tag;", if adt.variants.len() > 256 { "int" } else { "byte" });
    let fields = types.iter().enumerate().map(|(slot, &ty)| format!("public {} _{slot};", cs.plain(cs.stored(id, ty))));
    let makers = slots.of_fields.iter().zip(&cs.cx.names.adts[&id].parts).enumerate().map(|(tag, (own, variant))| {
        let params = own.iter().map(|&slot| format!("{} _{slot}", cs.plain(cs.stored(id, types[slot])))).join(", ");
        let values = own.iter().map(|slot| format!(", _{slot} = _{slot}")).join("");
        format!("{INLINE} public static {name} {variant}({params}) => new() {{ tag = {tag}{values} }};")
    });
    [tag].into_iter().chain(fields).chain(makers).map(Line::from).collect()
}
