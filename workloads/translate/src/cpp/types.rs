//! Structs, enums and classes in C++, each defined after the types that it holds by value.

use itertools::Itertools;
use monobox_lang::deep;
use monobox_lang::tree::{AdtId, AdtKind};
use monobox_lang::types::{Head, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dialect::Cpp;
use super::{declaration, objects, template};
use crate::context::Context;
use crate::dialect::Dialect;
use crate::lines::{Line, paragraphs};

pub fn declarations(cx: &Context) -> Vec<Line> {
    cx.subset.adts().map(|id| format!("{};", head(cx, id)).into()).collect()
}

pub fn definitions(cpp: Cpp) -> Vec<Vec<Line>> {
    let cx = cpp.cx;
    let mut order = Order { cx, sorted: Vec::new(), held: FxHashMap::default() };
    cx.subset.adts().for_each(|id| order.place(id));
    order.sorted.into_iter().map(|id| vec![definition(cpp, id)]).collect()
}

fn head(cx: &Context, id: AdtId) -> String {
    let names = &cx.names.adts[&id];
    format!("{}struct {}", template(&names.params), names.name)
}

fn definition(cpp: Cpp, id: AdtId) -> Line {
    let cx = cpp.cx;
    let (adt, names) = (&cx.program.adts[id], &cx.names.adts[&id]);
    let cpp = cpp.inside(&names.params);
    let data = if let Some(optional) = cx.optional(id) {
        vec![format!("rt::Maybe<{}> as;", cpp.spell(optional.payload)).into()]
    } else if adt.kind == AdtKind::Enum {
        let width = if adt.variants.len() > 256 { "unsigned" } else { "unsigned char" };
        let tag = format!("enum Tag : {width} {{ {} }} tag;", names.parts.iter().format(", "));
        let variants = adt.variants.iter().zip(&names.parts).filter(|(variant, _)| !variant.fields.is_empty());
        let variants = variants.map(|(variant, name)| {
            let fields = variant.fields.iter().map(|field| format!("{} _{};", cpp.spell(field.ty), field.name));
            Line::from(format!("struct {{ {} }} {name};", fields.format(" ")))
        });
        let body = variants.collect_vec();
        let union = (!body.is_empty()).then(|| Line::Block { head: "union".into(), body, after: " as;" });
        [tag.into()].into_iter().chain(union).collect()
    } else {
        let fields = adt.variants[0].fields.iter().zip(&names.parts);
        let fields = fields.map(|(field, name)| format!("{} {name}", cpp.spell(field.ty))).collect_vec();
        // A class with virtual functions is no aggregate.
        let constructor = (cpp.bases.contains_key(&id) && !fields.is_empty()).then(|| {
            let initializers = names.parts.iter().map(|name| format!("{name}({name})")).join(", ");
            format!("{}({}) : {initializers} {{}}", names.name, fields.join(", "))
        });
        fields.iter().map(|field| format!("{field};")).chain(constructor).map(Line::from).collect()
    };
    let members = cx.inherent_impls(id).flat_map(|owner| cx.members(owner)).map(|id| declaration(cpp, id));
    Line::Block {
        head: head(cx, id) + &objects::base_clause(cpp, id),
        body: paragraphs([data, members.collect()]),
        after: ";",
    }
}

struct Order<'a> {
    cx: &'a Context<'a>,
    sorted: Vec<AdtId>,
    /// For each type that is placed, the parameters that it holds by value.
    held: FxHashMap<AdtId, FxHashSet<u32>>,
}

impl Order<'_> {
    fn place(&mut self, id: AdtId) {
        if !self.held.contains_key(&id) {
            let mut held = FxHashSet::default();
            for field in self.cx.program.adts[id].variants.iter().flat_map(|variant| &variant.fields) {
                deep(|| self.complete(field.ty, &mut held));
            }
            self.held.insert(id, held);
            self.sorted.push(id);
        }
    }

    /// Places what a field of type `ty` needs. No type holds itself by value, so this ends.
    fn complete(&mut self, ty: Ty, held: &mut FxHashSet<u32>) {
        match self.cx.head(ty) {
            Head::Param(index) => drop(held.insert(index)),
            Head::Adt(id) if !self.cx.is_class(ty) => {
                self.place(id);
                for (index, &arg) in (0..).zip(self.cx.args(ty).iter()) {
                    if self.held[&id].contains(&index) {
                        self.complete(arg, held);
                    }
                }
            }
            _ => {}
        }
    }
}
