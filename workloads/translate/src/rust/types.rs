//! Structs, enums and classes in Rust, which wants a marker for each type parameter that no field uses.

use itertools::Itertools;
use monobox_lang::tree::{AdtId, AdtKind};
use monobox_lang::types::Head;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dialect::Rust;
use crate::code::angled;
use crate::context::Context;
use crate::dialect::Dialect;
use crate::lines::Line;

/// Which parameters need a marker. Handing one on to a type that does not use it either is no use.
pub struct Phantoms {
    used: FxHashSet<(AdtId, u32)>,
}

impl Phantoms {
    pub fn new(cx: &Context) -> Phantoms {
        let fields = |id: AdtId| cx.program.adts[id].variants.iter().flat_map(|variant| &variant.fields);
        let mut pending = cx.subset.adts().flat_map(|id| fields(id).map(move |field| (id, field.ty))).collect_vec();
        let mut used = FxHashSet::default();
        // For a parameter that is not yet known to be used: the arguments that it is given, with their owners.
        let mut waiting = FxHashMap::<_, Vec<_>>::default();
        while let Some((owner, ty)) = pending.pop() {
            let head = cx.head(ty);
            if let Head::Param(index) = head {
                used.insert((owner, index));
                pending.extend(waiting.remove(&(owner, index)).unwrap_or_default());
            }
            for (index, &arg) in (0..).zip(cx.args(ty).iter()) {
                match head {
                    Head::Adt(id) if !used.contains(&(id, index)) => waiting.entry((id, index)).or_default(),
                    _ => &mut pending,
                }
                .push((owner, arg));
            }
        }
        Phantoms { used }
    }

    /// The type of a declared type's marker, if it needs one.
    pub fn marker(&self, cx: &Context, id: AdtId) -> Option<String> {
        let unused = (0..).zip(&cx.names.adts[&id].params).filter(|&(index, _)| !self.used.contains(&(id, index)));
        let list: String = unused.map(|(_, name)| format!("{name},")).collect();
        (!list.is_empty()).then(|| format!("PhantomData<({list})>"))
    }
}

pub fn definition(rust: Rust, id: AdtId) -> Vec<Line> {
    let (adt, names) = (&rust.cx.program.adts[id], &rust.cx.names.adts[&id]);
    let (rust, marker) = (rust.inside(&names.params), rust.phantoms.marker(rust.cx, id));
    let parts = if adt.kind == AdtKind::Enum {
        let variants = adt.variants.iter().zip(&names.parts).map(|(variant, name)| match &variant.fields[..] {
            [] => name.clone(),
            fields => format!("{name}({})", fields.iter().map(|field| rust.spell(field.ty)).format(", ")),
        });
        variants.chain(marker.map(|marker| format!("Phantom(Infallible, {marker})"))).collect_vec()
    } else {
        let fields = adt.variants[0].fields.iter().zip(&names.parts).map(|(field, name)| match adt.kind {
            AdtKind::Class => format!("{name}: Cell<{}>", rust.spell(field.ty)),
            _ => format!("{name}: {}", rust.spell(field.ty)),
        });
        fields.chain(marker.map(|marker| format!("phantom: {marker}"))).collect_vec()
    };
    let keyword = if adt.kind == AdtKind::Enum { "enum" } else { "struct" };
    let head =
        format!("{keyword} {}{}", names.name, angled(names.params.iter().map(|param| format!("{param}: 'static"))));
    let derive = (adt.kind != AdtKind::Class).then(|| Line::from("#[derive(Clone, Copy)]"));
    derive.into_iter().chain([Line::block(head, parts.into_iter().map(|part| (part + ",").into()).collect())]).collect()
}
