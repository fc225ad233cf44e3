//! How each bound is written: as a constraint on its parameter, or as a further parameter for a policy.
//!
//! A C# type implements an interface at all its arguments or at none, and a delegate implements none. An impl that
//! is conditional, or is for a function type, is therefore a *policy*: an empty struct with the trait's methods, which
//! is passed as a type argument, as the `TComparer` of a sort is. Any other impl is *native*.
//!
//! Invariant: a bound takes a policy only if some policy can reach it, or if it hands a reference on to one that takes
//! a policy. So code that never meets one is plain C#.

use monobox_lang::deep;
use monobox_lang::reach::{self, Use};
use monobox_lang::tree::{AdtKind, AdtOrigin, ExprKind, FnId, ImplId, Instance, TraitId, TraitRef, TypeParam};
use monobox_lang::types::{Head, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Context;
use crate::limits::at_most;
use crate::{Reason, Refusal};

/// A policy for a generic impl names those of its arguments, whose number can double with each level.
const POLICY_PARTS: usize = 4096;

/// Something that has type parameters with bounds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Function(FnId),
    Impl(ImplId),
    /// Its own parameters follow its trait's.
    Method(TraitId, u32),
}

/// How a bound is written. Each admits all that the one before it does.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// `where T : struct, Trait`
    #[default]
    Struct,
    /// `where T : Trait`
    Interface,
    Policy,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Bound {
    item: Item,
    param: usize,
    of: TraitId,
}

impl Bound {
    /// The members of an impl share its bounds, and those of the trait's method. A closure shares its function's.
    fn new(cx: &Context, item: Item, param: usize, of: TraitId) -> Bound {
        match item {
            Item::Function(id) => match cx.implemented(id).zip(cx.program.functions[id].owner) {
                Some((_, owner)) if param < cx.inherited_params(id) => Bound::new(cx, Item::Impl(owner), param, of),
                Some(((method_of, index), _)) => {
                    let param = param - cx.inherited_params(id) + cx.program.traits[method_of].generics.len();
                    Bound { item: Item::Method(method_of, index), param, of }
                }
                None => Bound { item, param, of },
            },
            Item::Impl(id) => match enclosing_function(cx, cx.program.impls[id].self_ty) {
                Some(function) => Bound::new(cx, Item::Function(function), param, of),
                None => Bound { item, param, of },
            },
            Item::Method(..) => Bound { item, param, of },
        }
    }
}

/// The function in which a closure of this type stands.
fn enclosing_function(cx: &Context, ty: Ty) -> Option<FnId> {
    let Head::Adt(id) = cx.head(ty) else { return None };
    if let AdtOrigin::Closure { function, .. } = cx.program.adts[id].origin { Some(function) } else { None }
}

/// Each bound of the parameters from `first` on, with its parameter's position, in an order that all who share them agree on.
pub fn bounds_from(generics: &[TypeParam], first: usize) -> Vec<(usize, &TraitRef)> {
    let params = generics.iter().enumerate().skip(first);
    let mut all: Vec<_> = params.flat_map(|(at, param)| param.bounds.iter().map(move |bound| (at, bound))).collect();
    all.sort_by_key(|&(param, bound)| (param, bound.id));
    all
}

pub struct Bounds {
    policies: FxHashSet<ImplId>,
    kinds: FxHashMap<Bound, Kind>,
}

impl Bounds {
    pub fn new(cx: &Context) -> Result<Bounds, Refusal> {
        let policies = cx.subset.trait_impls.iter().copied().filter(|&id| !can_be_native(cx, id)).collect();
        let mut flow =
            Flow { cx, policies: &policies, edges: Default::default(), raised: vec![], met: Default::default() };
        for &id in &cx.subset.defined {
            flow.body(id).map_err(|reason| cx.refuse(cx.program.functions[id].span, reason))?;
        }
        let kinds = flow.kinds();
        Ok(Bounds { policies, kinds })
    }

    pub fn is_native(&self, id: ImplId) -> bool {
        !self.policies.contains(&id)
    }

    pub fn kind(&self, cx: &Context, item: Item, param: usize, of: TraitId) -> Kind {
        self.kinds.get(&Bound::new(cx, item, param, of)).copied().unwrap_or_default()
    }

    /// Whether any impl of a trait is a policy.
    pub fn has_policy(&self, cx: &Context, of: TraitId) -> bool {
        cx.program.traits[of].impls.values().any(|&id| !self.is_native(id))
    }
}

/// Whether a `dyn` looks up all that is kept of a trait.
pub fn is_all_in_object(cx: &Context, of: TraitId) -> bool {
    cx.subset.methods_of(of).all(|index| cx.method(of, index).in_object)
}

fn can_be_native(cx: &Context, id: ImplId) -> bool {
    let owner = &cx.program.impls[id];
    let of = owner.of_trait.as_ref().expect("it is an impl of a trait").id;
    match cx.head(owner.self_ty) {
        Head::Fn => false,
        Head::Dyn(_) => is_all_in_object(cx, of),
        // Its type stands only where the bounds of its function hold, so it can have them as constraints.
        _ if cx.is_closure(owner.self_ty) => true,
        head => {
            let implied =
                cx.program.traits[of].generics[0].bounds.iter().filter_map(|it| cx.program.impl_of(it.id, head));
            let mut args = implied.flat_map(|id| &cx.program.impls[id].of_trait).flat_map(|bound| bound.args.iter());
            owner.generics.iter().all(|param| param.bounds.is_empty()) && !args.any(|&ty| nests_a_parameter(cx, ty))
        }
    }
}

/// .NET does not load a type whose interfaces lead to ever larger instances of it, as `S<T> : I<S<S<T>>>` does.
fn nests_a_parameter(cx: &Context, ty: Ty) -> bool {
    cx.args(ty).iter().any(|&arg| cx.has_params(arg) && !cx.is_param(arg))
}

/// Finds which impls, and which other bounds, each bound is met by.
struct Flow<'a> {
    cx: &'a Context<'a>,
    policies: &'a FxHashSet<ImplId>,
    /// From a bound of a parameter to those that the parameter is passed to.
    edges: FxHashMap<Bound, Vec<Bound>>,
    /// The bounds that an impl meets, with the kind that it needs.
    raised: Vec<(Bound, Kind)>,
    /// For a policy at a type in a function: how many policies it takes to write it, at most.
    met: FxHashMap<(FnId, Ty, ImplId), usize>,
}

impl Flow<'_> {
    fn body(&mut self, id: FnId) -> Result<(), Reason> {
        let (cx, function) = (self.cx, &self.cx.program.functions[id]);
        for used in reach::uses(cx.program, id) {
            match used {
                Use::Function(callee) => self.call(id, &callee)?,
                Use::Method(method) => match cx.callee(&method, &function.generics) {
                    Some(callee) => self.call(id, &callee)?,
                    None => {
                        let of_trait = &cx.program.traits[method.of].generics;
                        let generics = [&of_trait[..], &cx.method(method.of, method.index).generics].concat();
                        let item = Item::Method(method.of, method.index);
                        self.pass(id, item, &bounds_from(&generics, of_trait.len()), &method.args)?;
                    }
                },
                Use::Static(..) => {}
            }
        }
        // A `dyn` names the policies of all its traits, even of those that have no method.
        let body = function.body.as_ref().expect("a whole program has every body");
        for expr in &body.exprs {
            let ExprKind::ToDyn(value) = expr.kind else { continue };
            let ty = body[value].ty;
            let implied = &cx.program.traits[cx.object_trait(expr.ty)].generics[0].bounds;
            for owner in implied.iter().filter_map(|bound| cx.program.impl_of(bound.id, cx.head(ty))) {
                self.meet(id, ty, owner)?;
            }
        }
        Ok(())
    }

    fn call(&mut self, caller: FnId, callee: &Instance) -> Result<(), Reason> {
        let bounds = bounds_from(&self.cx.program.functions[callee.function].generics, 0);
        self.pass(caller, Item::Function(callee.function), &bounds, &callee.args).map(drop)
    }

    /// Notes that `args`, which stand in `caller`, meet the bounds of `item`. This and `meet` count the policies.
    fn pass(&mut self, caller: FnId, item: Item, bounds: &[(usize, &TraitRef)], args: &[Ty]) -> Result<usize, Reason> {
        let (cx, mut parts) = (self.cx, 0);
        for &(param, &TraitRef { id: of, .. }) in bounds {
            let (bound, ty) = (Bound::new(cx, item, param, of), args[param]);
            if let Head::Param(own) = cx.head(ty) {
                self.edges.entry(Bound::new(cx, Item::Function(caller), own as usize, of)).or_default().push(bound);
                continue;
            }
            let owner = cx.program.traits[of].impls[&cx.head(ty)];
            self.raised.push((bound, self.kind_for(owner)));
            parts += self.meet(caller, ty, owner)?;
            at_most(POLICY_PARTS, "policies in one call", parts)?;
        }
        Ok(parts)
    }

    fn meet(&mut self, caller: FnId, ty: Ty, owner: ImplId) -> Result<usize, Reason> {
        if !self.policies.contains(&owner) {
            return Ok(0);
        }
        if let Some(&parts) = self.met.get(&(caller, ty, owner)) {
            return Ok(parts);
        }
        let args = self.cx.impl_args(owner, ty, &self.cx.program.functions[caller].generics);
        let bounds = bounds_from(&self.cx.program.impls[owner].generics, 0);
        let parts = 1 + deep(|| self.pass(caller, Item::Impl(owner), &bounds, &args))?;
        self.met.insert((caller, ty, owner), parts);
        Ok(parts)
    }

    fn kind_for(&self, owner: ImplId) -> Kind {
        match self.cx.head(self.cx.program.impls[owner].self_ty) {
            _ if self.policies.contains(&owner) => Kind::Policy,
            Head::Prim(_) => Kind::Struct,
            Head::Adt(id) if self.cx.program.adts[id].kind != AdtKind::Class => Kind::Struct,
            _ => Kind::Interface,
        }
    }

    fn kinds(mut self) -> FxHashMap<Bound, Kind> {
        let mut sources = FxHashMap::<Bound, Vec<Bound>>::default();
        for (&from, targets) in &self.edges {
            targets.iter().for_each(|&to| sources.entry(to).or_default().push(from));
        }
        let mut kinds = FxHashMap::<Bound, Kind>::default();
        while let Some((bound, kind)) = self.raised.pop() {
            if kinds.get(&bound).copied().unwrap_or_default() >= kind {
                continue;
            }
            kinds.insert(bound, kind);
            let targets = self.edges.get(&bound).into_iter().flatten();
            self.raised.extend(targets.clone().map(|&target| (target, kind)));
            // No reference goes through an adapter: .NET would share that, and call it through a dictionary.
            if kind == Kind::Policy {
                let shared =
                    sources.get(&bound).into_iter().flatten().filter(|it| kinds.get(it) == Some(&Kind::Interface));
                self.raised.extend(shared.map(|&source| (source, Kind::Policy)));
            } else if targets.into_iter().any(|target| kinds.get(target) == Some(&Kind::Policy)) {
                self.raised.push((bound, Kind::Policy));
            }
        }
        kinds
    }
}
