//! What each function needs of its type parameters: those of its bounds that it, or something that it calls, uses.
//!
//! Go has no generic methods, so each use of one, with its type arguments, is a need of its own. It travels up to the
//! caller that knows the type, as any other need does.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use monobox_lang::tree::{ExprKind, FnId, ImplId, Instance, Method, Span, TraitId, TraitOrigin, TypeParam};
use monobox_lang::types::{Head, Ty, Tys};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Context;
use crate::limits::at_most;
use crate::{Reason, Refusal};

/// Generic methods that call one another can need ever more.
const MOST_NEEDS: usize = 1024;

/// Something that generic code does with a type. Each is an interface in Go.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ability {
    /// Calls those methods of a trait that have no type parameters.
    Methods(TraitId),
    /// Calls one method that has some.
    Generic(TraitId, u32),
    /// Makes a `dyn`.
    Object(TraitId),
}

impl Ability {
    pub fn of_trait(self) -> TraitId {
        let (Ability::Methods(of) | Ability::Generic(of, _) | Ability::Object(of)) = self;
        of
    }

    pub fn is_generic(self) -> bool {
        matches!(self, Ability::Generic(..))
    }

    pub fn is_number(self, cx: &Context) -> bool {
        cx.program.traits[self.of_trait()].origin == TraitOrigin::Number
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Need {
    pub ability: Ability,
    /// `Self`, the trait's other arguments, and a generic method's own.
    pub args: Tys,
}

impl Need {
    pub fn to_call(cx: &Context, method: &Method) -> Need {
        let is_generic = !cx.method(method.of, method.index).generics.is_empty();
        let ability = if is_generic { Ability::Generic(method.of, method.index) } else { Ability::Methods(method.of) };
        Need { ability, args: method.args.clone() }
    }

    pub fn to_make(cx: &Context, value: Ty, object: Ty) -> Need {
        Need {
            ability: Ability::Object(cx.object_trait(object)),
            args: [&[value], &cx.args(object)[..]].concat().into(),
        }
    }

    pub fn at(&self, cx: &Context, args: &[Ty]) -> Need {
        Need { ability: self.ability, args: self.args.iter().map(|&ty| cx.substitute(ty, args)).collect() }
    }

    /// What meets it, with that one's type arguments. `None` if its `Self` is a parameter.
    pub fn provider(&self, cx: &Context, scope: &[TypeParam]) -> Option<(Provider, Tys)> {
        let of = self.ability.of_trait();
        let id = cx.program.impl_of(of, cx.head(self.args[0]))?;
        let own = &self.args[cx.program.traits[of].generics.len()..];
        let args = [&cx.impl_args(id, self.args[0], scope)[..], own].concat();
        Some((Provider { ability: self.ability, by: id }, args.into()))
    }
}

/// An impl, as far as it gives its type one ability.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Provider {
    pub ability: Ability,
    pub by: ImplId,
}

impl Provider {
    /// The member whose type parameters it shares, if they are more than its impl's.
    pub fn generic_member(self, cx: &Context) -> Option<FnId> {
        let Ability::Generic(_, index) = self.ability else { return None };
        Some(cx.program.impls[self.by].functions[index as usize])
    }

    /// `Self` and the trait's arguments.
    pub fn trait_args(self, cx: &Context) -> Vec<Ty> {
        let owner = &cx.program.impls[self.by];
        [&[owner.self_ty], &owner.of_trait.as_ref().expect("it is an impl of a trait").args[..]].concat()
    }
}

/// An item that has type parameters, and needs of them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holder {
    Function(FnId),
    Provider(Provider),
}

impl Holder {
    pub fn generics<'a>(self, cx: &Context<'a>) -> &'a [TypeParam] {
        match self {
            Holder::Function(id) => &cx.program.functions[id].generics,
            Holder::Provider(provider) => match provider.generic_member(cx) {
                Some(id) => &cx.program.functions[id].generics,
                None => &cx.program.impls[provider.by].generics,
            },
        }
    }

    pub fn param_names<'a>(self, cx: &'a Context) -> &'a [String] {
        match self {
            Holder::Function(id) => &cx.names.functions[&id].params,
            Holder::Provider(provider) => match provider.generic_member(cx) {
                Some(id) => &cx.names.functions[&id].params,
                None => &cx.names.impls[&provider.by].params,
            },
        }
    }

    pub fn span(self, cx: &Context) -> Span {
        match self {
            Holder::Function(id) => cx.program.functions[id].span,
            Holder::Provider(provider) => cx.program.impls[provider.by].span,
        }
    }
}

#[derive(Default)]
pub struct Needs {
    /// The `Self` of each is a parameter of its holder.
    held: FxHashMap<Holder, IndexSet<Need>>,
    /// The methods that are called on a type parameter.
    called: BTreeSet<(TraitId, u32)>,
    pub abilities: BTreeSet<Ability>,
    /// The providers that meet a need of generic code.
    pub supplied: BTreeSet<Provider>,
    /// Those of the types that become a `dyn`, in generic code or not.
    pub objects: BTreeSet<Provider>,
}

/// What a holder does, in terms of its own parameters.
#[derive(Default)]
struct Demands {
    callees: Vec<(Holder, Tys)>,
    needs: Vec<Need>,
}

impl Needs {
    /// Looks at each holder again whenever the needs of one that it uses have grown.
    pub fn new(cx: &Context) -> Result<Needs, Refusal> {
        let mut needs = Needs::default();
        for expr in cx.subset.defined.iter().flat_map(|&id| &cx.body(id).exprs) {
            if let ExprKind::CallTrait(method, _) = &expr.kind
                && cx.is_param(method.self_ty())
            {
                needs.called.insert((method.of, method.index));
            }
        }
        let mut readers = FxHashMap::<Holder, BTreeSet<Holder>>::default();
        let mut pending: BTreeSet<_> = cx.subset.defined.iter().map(|&id| Holder::Function(id)).collect();
        while let Some(holder) = pending.pop_first() {
            let known = needs.of(holder).count();
            for read in needs.update(cx, holder).map_err(|reason| cx.refuse(holder.span(cx), reason))? {
                if matches!(read, Holder::Provider(_)) && !readers.contains_key(&read) {
                    pending.insert(read);
                }
                readers.entry(read).or_default().insert(holder);
            }
            if needs.of(holder).count() > known {
                pending.extend(readers.get(&holder).into_iter().flatten());
            }
        }
        Ok(needs)
    }

    pub fn of(&self, holder: Holder) -> impl Iterator<Item = &Need> {
        self.held.get(&holder).into_iter().flatten()
    }

    pub fn holders(&self) -> BTreeSet<Holder> {
        self.held.keys().copied().collect()
    }

    /// The positions of the methods in an ability's interface. That of `Object` has those of the `dyn` instead.
    pub fn methods(&self, cx: &Context, ability: Ability) -> Vec<u32> {
        match ability {
            Ability::Methods(of) => {
                let called = self.called.range((of, 0)..=(of, u32::MAX)).map(|&(_, index)| index);
                called.filter(|&index| cx.method(of, index).generics.is_empty()).collect()
            }
            Ability::Generic(_, index) => vec![index],
            Ability::Object(_) => Vec::new(),
        }
    }

    /// What a provider's methods run, in terms of its parameters.
    pub fn members(&self, cx: &Context, provider: Provider) -> Vec<Instance> {
        let scope = Holder::Provider(provider).generics(cx);
        let Ability::Object(of) = provider.ability else {
            let (functions, args) = (&cx.program.impls[provider.by].functions, cx.param_types(scope.len()));
            let methods = self.methods(cx, provider.ability).into_iter();
            return methods.map(|index| Instance { function: functions[index as usize], args: args.clone() }).collect();
        };
        let outer = provider.trait_args(cx);
        let kept =
            cx.program.object_methods(of).filter(|&(bound, index)| cx.subset.methods.contains(&(bound.id, index)));
        let members = kept.map(|(bound, index)| {
            let args = [outer[0]].into_iter().chain(bound.args.iter().map(|&ty| cx.substitute(ty, &outer))).collect();
            cx.callee(&Method { of: bound.id, index, args }, scope).expect("an impl has those of its supertraits")
        });
        members.collect()
    }

    /// Adds what `holder` needs, given what is known of the others, and returns those that it asked.
    fn update(&mut self, cx: &Context, holder: Holder) -> Result<Vec<Holder>, Reason> {
        let Demands { mut callees, mut needs } = self.demands(cx, holder);
        let (mut read, mut seen) = (Vec::new(), FxHashSet::default());
        while !callees.is_empty() || !needs.is_empty() {
            for (callee, args) in callees.drain(..) {
                needs.extend(self.of(callee).map(|need| need.at(cx, &args)));
                read.push(callee);
            }
            for need in needs.drain(..).filter(|need| seen.insert(need.clone())) {
                match need.provider(cx, holder.generics(cx)) {
                    Some(_) if need.ability.is_number(cx) => {}
                    Some((provider, args)) => {
                        self.supplied.insert(provider);
                        self.objects.extend(matches!(need.ability, Ability::Object(_)).then_some(provider));
                        callees.push((Holder::Provider(provider), args));
                    }
                    None => {
                        self.abilities.insert(need.ability);
                        self.held.entry(holder).or_default().insert(need);
                    }
                }
            }
            let is_generic = |need: &&Need| need.ability.is_generic();
            at_most(
                MOST_NEEDS,
                "instances of generic methods for one function",
                seen.iter().filter(is_generic).count(),
            )?;
        }
        Ok(read)
    }

    fn demands(&mut self, cx: &Context, holder: Holder) -> Demands {
        let calling = |Instance { function, args }| (Holder::Function(function), args);
        let id = match holder {
            Holder::Function(id) => id,
            Holder::Provider(provider) => {
                return Demands {
                    callees: self.members(cx, provider).into_iter().map(calling).collect(),
                    needs: vec![],
                };
            }
        };
        let (body, scope, mut demands) = (cx.body(id), holder.generics(cx), Demands::default());
        for expr in &body.exprs {
            match &expr.kind {
                ExprKind::Call(callee, _) | ExprKind::Function(callee) => {
                    demands.callees.push(calling(Instance::clone(callee)));
                }
                ExprKind::CallTrait(method, _) => match cx.callee(method, scope) {
                    Some(callee) => demands.callees.push(calling(callee)),
                    None => demands.needs.push(Need::to_call(cx, method)),
                },
                &ExprKind::ToDyn(value) if !matches!(cx.head(body[value].ty), Head::Dyn(_)) => {
                    let need = Need::to_make(cx, body[value].ty, expr.ty);
                    match need.provider(cx, scope) {
                        Some((provider, args)) => {
                            self.objects.insert(provider);
                            demands.callees.push((Holder::Provider(provider), args));
                        }
                        None => demands.needs.push(need),
                    }
                }
                _ => {}
            }
        }
        demands
    }
}
