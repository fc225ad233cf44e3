//! Names for the items that only C# adds to a program.

use std::collections::BTreeMap;

use monobox_lang::tree::{AdtId, FnId, ImplId, TraitId};
use monobox_lang::types::Head;

use crate::c_family::box_class;
use crate::context::Context;
use crate::names::Scope;

#[derive(Default)]
pub struct Companions {
    /// The static class of those members of a type that have bounds of their own.
    pub extensions: BTreeMap<AdtId, String>,
    /// The interface of a trait's policies.
    pub policy_interfaces: BTreeMap<TraitId, String>,
    pub policies: BTreeMap<ImplId, String>,
    /// The class that makes a `dyn` of a value and its policies.
    pub boxes: BTreeMap<TraitId, String>,
    pub specializations: BTreeMap<FnId, String>,
}

impl Companions {
    pub fn new(cx: &mut Context) -> Companions {
        let (program, subset, names) = (cx.program, &cx.subset, &mut cx.names);
        // The members have their names already, and one would hide an item that took the same.
        let members = names.functions.values().map(|it| &it.name).chain(names.adts.values().flat_map(|it| &it.parts));
        let methods = names.traits.values().flat_map(|it| it.methods.values()).map(|it| &it.name);
        let members = Scope::of(members.chain(methods).map(String::as_str));
        let mut claim = |wanted: String| names.global.claim(&wanted, &members);

        let mut all = Companions::default();
        for id in subset.adts() {
            all.extensions.insert(id, claim(format!("{}Extensions", names.adts[&id].name)));
        }
        for &id in &subset.traits {
            all.policy_interfaces.insert(id, claim(format!("{}Policy", names.traits[&id].name)));
            all.boxes.insert(id, claim(format!("{}Box", names.traits[&id].name)));
        }
        for &id in &subset.trait_impls {
            let owner = &program.impls[id];
            let subject = match program.types.head(owner.self_ty) {
                Head::Adt(id) => &names.adts[&id].name,
                Head::Dyn(id) => &names.traits[&id].object,
                Head::Prim(prim) => &box_class(prim),
                Head::Fn => "Func",
                _ => "Str",
            };
            let of = owner.of_trait.as_ref().expect("it is an impl of a trait").id;
            all.policies.insert(id, claim(format!("{}For{subject}", names.traits[&of].name)));
        }
        for &id in subset.declared.iter().filter(|&&id| program.functions[id].specializes.is_some()) {
            all.specializations.insert(id, claim(format!("{}_specialized", names.functions[&id].name)));
        }
        all
    }
}
