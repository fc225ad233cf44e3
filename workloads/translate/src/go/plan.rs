//! Which members are methods, and so which bounds can be plain constraints such as `T Ord[T]`.
//!
//! A Go method exists for every instance of its type, and has no type parameters of its own. If one impl that meets a
//! bound cannot be written so, the bound is instead a further type parameter: an empty struct that has the operations.

use monobox_lang::tree::{FnId, FnOrigin};
use monobox_lang::types::Head;
use rustc_hash::{FxHashMap, FxHashSet};

use super::needs::{Ability, Holder, Need, Needs, Provider};
use crate::context::Context;

/// Where a function is declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Package,
    /// It is a method of its type.
    Type,
    /// It is a method of this operations type, which saves a call that only forwards.
    Ops(Provider),
}

pub struct Plan<'a> {
    pub needs: &'a Needs,
    /// Those that take an operations type.
    by_ops: FxHashSet<Ability>,
    /// Those whose members are all methods.
    by_methods: FxHashSet<Provider>,
    pub homes: FxHashMap<FnId, Home>,
}

impl<'a> Plan<'a> {
    /// None of `detached` becomes a method.
    pub fn new(cx: &Context, needs: &'a Needs, detached: &FxHashSet<FnId>) -> Plan<'a> {
        let can_be_method = |id: FnId| !detached.contains(&id) && fits_its_type(cx, needs, id);
        let members = |provider: Provider| needs.members(cx, provider).into_iter().map(|member| member.function);
        let providers = || needs.supplied.union(&needs.objects).copied();
        let by_methods: FxHashSet<_> = providers().filter(|&it| members(it).all(can_be_method)).collect();
        let lacking = needs.supplied.iter().filter(|it| !by_methods.contains(it)).map(|it| it.ability);
        let generic = needs.abilities.iter().copied().filter(|it| it.is_generic());
        let by_ops: FxHashSet<_> = lacking.chain(generic).collect();

        // Each step overrides the one before.
        let mut homes = FxHashMap::default();
        for id in cx.subset.defined.iter().copied().chain(providers().flat_map(members)) {
            let is_method = cx.program.functions[id].has_self && can_be_method(id);
            if !is_operator(cx, id) {
                homes.insert(id, if is_method { Home::Type } else { Home::Package });
            }
        }
        let is_object = |provider: Provider| matches!(provider.ability, Ability::Object(_));
        for provider in providers().filter(|&it| by_ops.contains(&it.ability) && !is_object(it)) {
            // Whoever calls a member must have all that its operations type needs.
            let count = |holder| needs.of(holder).count();
            let fits =
                |id: &FnId| !detached.contains(id) && count(Holder::Function(*id)) == count(Holder::Provider(provider));
            homes.extend(members(provider).filter(fits).map(|id| (id, Home::Ops(provider))));
        }
        for provider in providers().filter(|it| by_methods.contains(it)) {
            if is_object(provider) || !by_ops.contains(&provider.ability) {
                homes.extend(members(provider).map(|id| (id, Home::Type)));
            }
        }
        Plan { needs, by_ops, by_methods, homes }
    }

    pub fn takes_ops(&self, ability: Ability) -> bool {
        self.by_ops.contains(&ability)
    }

    pub fn has_methods(&self, provider: Provider) -> bool {
        self.by_methods.contains(&provider)
    }

    /// The needs for which a holder has a type parameter, after those of the source.
    pub fn ops_needs(&self, holder: Holder) -> impl Iterator<Item = &'a Need> {
        self.needs.of(holder).filter(|need| self.takes_ops(need.ability))
    }
}

fn fits_its_type(cx: &Context, needs: &Needs, id: FnId) -> bool {
    let Some(owner) = cx.owner(id) else { return false };
    match cx.head(owner.self_ty) {
        Head::Fn => false,
        // The interface has these, and can be given no others.
        Head::Dyn(_) => cx.implemented(id).is_some_and(|(of, index)| cx.method(of, index).in_object),
        _ => {
            cx.program.functions[id].generics.len() == cx.args(owner.self_ty).len()
                && needs.of(Holder::Function(id)).next().is_none()
        }
    }
}

/// Whether it is part of `Number`, for which Go has operators and conversions.
fn is_operator(cx: &Context, id: FnId) -> bool {
    cx.program.functions[id].origin == FnOrigin::Conversion
        || cx.implemented(id).is_some_and(|(of, _)| Ability::Methods(of).is_number(cx))
}
