//! Java's classes: for declared types, boxes and factories.

use itertools::Itertools;
use monobox_lang::tree::{AdtId, AdtKind, ImplId};
use monobox_lang::types::{Head, Prim};

use super::factories::{Holder, closure_impl};
use super::types::{Java, primitive};
use super::{limits, methods};
use crate::Refusal;
use crate::c_family::{SWITCH_ARMS, box_class};
use crate::code::angled;
use crate::lines::{Line, paragraphs};

/// The class for a type constructor, if it has one.
pub fn class(java: Java, head: Head) -> Result<Option<Line>, Refusal> {
    let cx = java.cx;
    let (java, ty, data) = match head {
        Head::Prim(prim) if is_boxed(java, prim) => (java, cx.leaf(head), primitive_box(prim)),
        Head::Str => (java, cx.leaf(head), record("Str", &[("byte[]".into(), "value".into())], "final ", None)),
        Head::Unit => (java, cx.leaf(head), shareable_record("Unit", &[], None)),
        Head::Adt(id) => {
            limits::check_type(cx, id)?;
            let java = java.inside(&cx.names.adts[&id].params, &[]);
            (java, cx.adt_type(id), declared(java, id))
        }
        _ => return Ok(None),
    };
    let of_traits = match head {
        Head::Adt(id) => cx.program.adts[id].impls.clone(),
        _ => cx.subset.traits.iter().filter_map(|&id| cx.program.impl_of(id, head)).collect(),
    };
    let of_trait = |&id: &ImplId| cx.program.impls[id].of_trait.as_ref();
    let mut impls = of_traits.into_iter().filter(|id| cx.subset.trait_impls.contains(id)).collect_vec();
    impls.sort_by_key(|id| of_trait(id).map(|bound| bound.id));
    let mut modifier = "final";
    if let Head::Adt(id) = head {
        impls.splice(0..0, cx.inherent_impls(id));
        if cx.is_enum(id) && java.nullable(id).is_none() {
            modifier = "abstract";
        }
    }
    let name = java.reference(ty);
    let interfaces = impls.iter().filter_map(|id| {
        let bound = of_trait(id).filter(|bound| java.has_interface(bound.id))?;
        Some(java.inside(&cx.names.impls[id].params, &[]).interface(bound, &name))
    });
    let interfaces = interfaces.collect_vec().join(", ");
    let implements = if interfaces.is_empty() { interfaces } else { format!(" implements {interfaces}") };
    let members = impls.iter().flat_map(|&owner| cx.members(owner)).map(|id| methods::definition(java, id));
    let groups: Vec<_> = [Ok(data)].into_iter().chain(members).try_collect()?;
    Ok(Some(Line::block(format!("static {modifier} class {name}{implements}"), paragraphs(groups))))
}

fn is_boxed(java: Java, prim: Prim) -> bool {
    let cx = java.cx;
    if java.is_expanded() {
        // Only a `dyn` of it needs a box there.
        return cx.subset.traits.iter().any(|&id| cx.program.impl_of(id, Head::Prim(prim)).is_some());
    }
    cx.subset.boxed.contains(&prim)
}

/// The class of an impl's factory, if its trait has methods of factories.
pub fn factory(java: Java, id: ImplId) -> Option<Line> {
    let (owner, names) = (&java.cx.program.impls[id], &java.cx.names.impls[&id]);
    let (java, bound) = (java.inside(&names.params, &owner.generics), owner.of_trait.as_ref()?);
    java.factories.methods_of(bound.id).next()?;
    let mut body = shareable_record(&names.factory, &java.factory_variables(Holder::Impl(id)).collect_vec(), None);
    body.extend(
        java.factories.methods_of(bound.id).map(|index| methods::bridge(java, owner.functions[index as usize])),
    );
    let (params, interface) =
        (angled(java.bounded_params(0)), java.factory_interface(bound, &java.reference(owner.self_ty)));
    Some(Line::block(format!("static final class {}{params} implements {interface}", names.factory), body))
}

/// An immutable record, with the one object that it needs if it has no fields.
fn shareable_record(class: &str, fields: &[(String, String)], tag: Option<usize>) -> Vec<Line> {
    let shared = fields.is_empty().then(|| format!("static final {class} VALUE = new {class}();").into());
    shared.into_iter().chain(record(class, fields, "final ", tag)).collect()
}

/// Fields, given by type and name, and the constructor that sets them. `tag` goes to the superclass.
fn record(class: &str, fields: &[(String, String)], modifier: &str, tag: Option<usize>) -> Vec<Line> {
    let params = fields.iter().map(|(ty, name)| format!("{ty} {name}")).join(", ");
    let assignments = fields.iter().map(|(_, name)| format!("this.{name} = {name}; "));
    let body: String = tag.map(|tag| format!("super({tag}); ")).into_iter().chain(assignments).collect();
    let constructor = (!body.is_empty()).then(|| format!("{class}({params}) {{ {body}}}"));
    fields.iter().map(|(ty, name)| format!("{modifier}{ty} {name};")).chain(constructor).map(Line::from).collect()
}

/// Like `Long.valueOf`, `of` caches both booleans and the integers from -128 to 127.
fn primitive_box(prim: Prim) -> Vec<Line> {
    let (class, plain) = (box_class(prim), primitive(prim));
    let cache = |least: i32| {
        let fill =
            format!("for (int i = 0; i < CACHE.length; i++) CACHE[i] = new {class}(i - {least});").replace(" - 0", "");
        format!("private static final {class}[] CACHE = new {class}[{}];\nstatic {{ {fill} }}", least + 128)
    };
    let (cache, cached) = match prim {
        Prim::F32 | Prim::F64 => (String::new(), "new"),
        Prim::Bool => ("private static final Bool NO = new Bool(false), YES = new Bool(true);".into(), ""),
        Prim::U8 | Prim::U64 => (cache(0), "value >= 0 && value <= 127 ? CACHE[(int) value] : new"),
        Prim::I32 | Prim::I64 => (cache(128), "value >= -128 && value <= 127 ? CACHE[(int) value + 128] : new"),
    };
    let boxed = if prim == Prim::Bool { "value ? YES : NO".into() } else { format!("{cached} {class}(value)") };
    let mut lines = cache.lines().map(Line::from).collect_vec();
    lines.extend(record(&class, &[(plain.into(), "value".into())], "final ", None));
    lines.push(format!("static {class} of({plain} value) {{ return {boxed}; }}").into());
    lines
}

fn declared(java: Java, id: AdtId) -> Vec<Line> {
    let (adt, names) = (&java.cx.program.adts[id], &java.cx.names.adts[&id]);
    if let Some(optional) = java.nullable(id) {
        return record(&names.name, &[(java.reference(optional.payload), "value".into())], "final ", None);
    }
    if adt.kind != AdtKind::Enum {
        let fields = adt.variants[0].fields.iter().map(|field| java.plain(field.ty)).zip(names.parts.iter().cloned());
        let mut fields = fields.collect_vec();
        if let Some(id) = closure_impl(java.cx, java.cx.adt_type(id)) {
            fields.extend(
                java.inside(java.params, &java.cx.program.impls[id].generics).factory_variables(Holder::Impl(id)),
            );
            return shareable_record(&names.name, &fields, None);
        }
        return record(&names.name, &fields, if adt.kind == AdtKind::Class { "" } else { "final " }, None);
    }
    let (params, is_tagged) = (angled(&names.params), adt.variants.len() >= SWITCH_ARMS);
    let variants = adt.variants.iter().zip(&names.parts).enumerate().map(|(index, (variant, name))| {
        let fields =
            variant.fields.iter().map(|field| (java.plain(field.ty), format!("_{}", field.name))).collect_vec();
        let body = shareable_record(name, &fields, is_tagged.then_some(index));
        vec![Line::block(format!("static final class {name}{params} extends {}{params}", names.name), body)]
    });
    let tag = is_tagged.then(|| record(&names.name, &[("int".into(), "tag".into())], "final ", None));
    paragraphs(tag.into_iter().chain(variants))
}
