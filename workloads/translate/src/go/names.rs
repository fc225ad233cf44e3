//! The names of what only Go declares. They do not depend on the plan, which may be made more than once.

use indexmap::IndexMap;
use monobox_lang::tree::{AdtId, FnId};
use monobox_lang::types::{Head, Ty};
use rustc_hash::FxHashMap;

use super::needs::{Ability, Holder, Need, Needs, Provider};
use super::types::primitive;
use crate::context::Context;
use crate::names::Scope;

#[derive(Default)]
pub struct GoNames {
    /// Of a member, if it is a function of the package.
    pub members: FxHashMap<FnId, String>,
    pub tags: FxHashMap<AdtId, Vec<String>>,
    pub ops_interfaces: FxHashMap<Ability, String>,
    /// The type of one is `Head::Opaque` of its position.
    pub ops_types: IndexMap<Provider, String>,
    pub ops_params: FxHashMap<(Holder, Need), String>,
    pub adapters: FxHashMap<Provider, String>,
}

impl GoNames {
    /// Claims them in `global`, so that no local hides one.
    pub fn new(cx: &Context, needs: &Needs, global: &mut Scope) -> GoNames {
        let mut claim = |wanted: String| global.claim(&wanted, &Scope::default());
        let mut names = GoNames::default();
        for &id in &cx.subset.declared {
            if let Some(owner) = cx.owner(id) {
                let name = format!("{}_{}", type_name(cx, owner.self_ty), cx.names.functions[&id].name);
                names.members.insert(id, claim(name));
            }
        }
        for id in cx.subset.adts().filter(|&id| cx.is_enum(id)) {
            let adt = &cx.names.adts[&id];
            names.tags.insert(id, adt.parts.iter().map(|variant| claim(format!("{}_{variant}", adt.name))).collect());
        }
        for &ability in &needs.abilities {
            names.ops_interfaces.insert(ability, claim(format!("{}Ops", ability_name(cx, ability))));
        }
        let subject = |provider: Provider| type_name(cx, cx.program.impls[provider.by].self_ty);
        for &provider in &needs.supplied {
            names.ops_types.insert(provider, claim(subject(provider) + &ability_name(cx, provider.ability)));
        }
        for &provider in &needs.objects {
            let of_trait = &cx.names.traits[&provider.ability.of_trait()].name;
            names.adapters.insert(provider, claim(format!("{}As{of_trait}", subject(provider))));
        }
        // Holders share the names of their parameters, but one holder may want a name several times.
        let mut shared = FxHashMap::<(String, usize), String>::default();
        for holder in needs.holders() {
            let mut counts = FxHashMap::<String, usize>::default();
            for need in needs.of(holder) {
                let Head::Param(index) = cx.head(need.args[0]) else { unreachable!("only parameters have needs") };
                let wanted = format!("{}_{}", holder.param_names(cx)[index as usize], ability_name(cx, need.ability));
                let count = counts.entry(wanted.clone()).or_default();
                *count += 1;
                let name = shared.entry((wanted.clone(), *count)).or_insert_with(|| claim(wanted));
                names.ops_params.insert((holder, need.clone()), name.clone());
            }
        }
        names
    }
}

fn type_name(cx: &Context, ty: Ty) -> String {
    match cx.head(ty) {
        Head::Adt(id) => cx.names.adts[&id].name.clone(),
        Head::Dyn(id) => cx.names.traits[&id].object.clone(),
        Head::Prim(prim) => primitive(prim).into(),
        Head::Fn => "Func".into(),
        _ => "Str".into(),
    }
}

fn ability_name(cx: &Context, ability: Ability) -> String {
    let names = &cx.names.traits[&ability.of_trait()];
    match ability {
        Ability::Methods(_) => names.name.clone(),
        Ability::Generic(_, index) => format!("{}_{}", names.name, names.methods[&index].name),
        Ability::Object(_) => names.object.clone(),
    }
}
