//! Which factories each function takes. A factory is an object with those methods of an impl that Java cannot call on
//! a value, and a function takes one for a type parameter only if it, or something that it calls, uses it.
//!
//! A method goes through a factory if it has no `self`; if it means something else on a `dyn` than on the object; or if
//! it is called on a type parameter and some impl's uses a factory of that impl, which an interface could not pass.

use std::collections::BTreeSet;

use monobox_lang::reach::{self, Use};
use monobox_lang::tree::{ExprKind, FnId, ImplId, Instance, Method, TraitId};
use monobox_lang::types::{Head, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Context;
use crate::limits::at_most;
use crate::{Reason, Refusal};

/// A factory for a generic impl is made of its arguments' factories, whose number can double with each level.
const FACTORY_PARTS: usize = 4096;

/// The factory of a trait for a type parameter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Need {
    pub param: usize,
    pub of: TraitId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    /// Takes them after its parameters.
    Function(FnId),
    /// Has them as fields of its factory, or of its closure.
    Impl(ImplId),
    /// Takes all that any impl needs for the method's own type parameters.
    Method(TraitId, u32),
}

pub struct Factories {
    /// The traits whose methods some `dyn` has.
    pub in_objects: FxHashSet<TraitId>,
    methods: BTreeSet<(TraitId, u32)>,
    needs: FxHashMap<Holder, BTreeSet<Need>>,
}

impl Factories {
    pub fn new(cx: &Context) -> Result<Factories, Refusal> {
        let bounds = cx.subset.objects().flat_map(|id| &cx.program.traits[id].generics[0].bounds);
        let in_objects: FxHashSet<_> = bounds.map(|bound| bound.id).collect();
        let methods = cx.subset.methods.iter().copied().filter(|&(of, index)| {
            let method = cx.method(of, index);
            !method.has_self || !method.in_object && in_objects.contains(&of)
        });
        let mut factories = Factories { methods: methods.collect(), in_objects, needs: FxHashMap::default() };
        let mut known = 0;
        while known < factories.methods.len() {
            known = factories.methods.len();
            factories.find_needs(cx)?;
            factories.add_methods_that_need_their_impls(cx)?;
        }
        Ok(factories)
    }

    pub fn has_method(&self, of: TraitId, index: u32) -> bool {
        self.methods.contains(&(of, index))
    }

    pub fn methods_of(&self, of: TraitId) -> impl Iterator<Item = u32> {
        self.methods.range((of, 0)..=(of, u32::MAX)).map(|&(_, index)| index)
    }

    pub fn needs(&self, holder: Holder) -> impl Iterator<Item = Need> {
        self.needs.get(&holder).into_iter().flatten().copied()
    }

    pub fn count(&self, holder: Holder) -> usize {
        self.needs(holder).count()
    }

    /// Whether a member uses a factory for one of its impl's parameters, which its object does not hold.
    pub fn needs_its_impls(&self, cx: &Context, id: FnId) -> bool {
        cx.owner(id).is_some_and(|owner| !cx.is_closure(owner.self_ty))
            && self.needs(Holder::Function(id)).any(|need| need.param < cx.inherited_params(id))
    }

    fn add_methods_that_need_their_impls(&mut self, cx: &Context) -> Result<(), Refusal> {
        for &id in &cx.subset.defined {
            let function = &cx.program.functions[id];
            let Some((method, owner)) = cx.implemented(id).zip(function.owner) else { continue };
            let is_dispatched = cx.subset.dispatched.contains(&method) && cx.subset.dispatch_targets.contains(&owner);
            if is_dispatched
                && self.needs_its_impls(cx, id)
                && self.methods.insert(method)
                && self.in_objects.contains(&method.0)
            {
                return Err(cx.refuse(function.span, Reason::StaticEvidence));
            }
        }
        Ok(())
    }

    /// Looks at each body again whenever the needs of something that it uses have grown.
    fn find_needs(&mut self, cx: &Context) -> Result<(), Refusal> {
        let mut readers = FxHashMap::<Holder, BTreeSet<FnId>>::default();
        let mut pending = cx.subset.defined.clone();
        while let Some(id) = pending.pop_first() {
            let mut search = Search { cx, factories: self, function: id, found: BTreeSet::new(), read: Vec::new() };
            search.body().map_err(|reason| cx.refuse(cx.program.functions[id].span, reason))?;
            let Search { found, read, .. } = search;
            read.into_iter().for_each(|holder| _ = readers.entry(holder).or_default().insert(id));
            for need in found {
                for (holder, need) in [(Holder::Function(id), need)].into_iter().chain(self.supplier(cx, id, need)) {
                    if self.needs.entry(holder).or_default().insert(need) {
                        pending.extend(readers.get(&holder).into_iter().flatten());
                    }
                }
            }
        }
        Ok(())
    }

    /// Where a member of a trait impl gets a factory from when its caller does not know the impl.
    fn supplier(&self, cx: &Context, id: FnId, need: Need) -> Option<(Holder, Need)> {
        let ((of, index), owner) = cx.implemented(id).zip(cx.program.functions[id].owner)?;
        if let Some(own) = need.param.checked_sub(cx.inherited_params(id)) {
            return Some((
                Holder::Method(of, index),
                Need { param: cx.program.traits[of].generics.len() + own, ..need },
            ));
        }
        (self.has_method(of, index) || cx.is_closure(cx.program.impls[owner].self_ty))
            .then_some((Holder::Impl(owner), need))
    }
}

/// The impl of `Fn` for a closure's own type.
pub fn closure_impl(cx: &Context, ty: Ty) -> Option<ImplId> {
    cx.is_closure(ty).then(|| cx.program.adts[cx.adt(ty)].impls[0])
}

/// Finds what one body needs, given what is known of the others.
struct Search<'a> {
    cx: &'a Context<'a>,
    factories: &'a Factories,
    function: FnId,
    found: BTreeSet<Need>,
    read: Vec<Holder>,
}

impl Search<'_> {
    fn body(&mut self) -> Result<(), Reason> {
        let cx = self.cx;
        for used in reach::uses(cx.program, self.function) {
            match used {
                Use::Function(Instance { function, args }) => self.supply(Holder::Function(function), &args)?,
                Use::Method(method) => self.method(&method)?,
                Use::Static(..) => 0,
            };
        }
        for expr in cx.program.functions[self.function].body.iter().flat_map(|body| &body.exprs) {
            if let (ExprKind::Construct { .. }, Some(id)) = (&expr.kind, closure_impl(cx, expr.ty)) {
                self.supply(Holder::Impl(id), &cx.args(expr.ty))?;
            }
        }
        Ok(())
    }

    /// This and the next two give the number of factories that it takes to write the arguments.
    fn method(&mut self, method: &Method) -> Result<usize, Reason> {
        if let Some(callee) = self.cx.callee(method, &self.cx.program.functions[self.function].generics) {
            return self.supply(Holder::Function(callee.function), &callee.args);
        }
        if self.factories.has_method(method.of, method.index) {
            self.factory(method.self_ty(), method.of)?;
        }
        self.supply(Holder::Method(method.of, method.index), &method.args)
    }

    fn supply(&mut self, holder: Holder, args: &[Ty]) -> Result<usize, Reason> {
        self.read.push(holder);
        let mut parts = 0;
        for need in self.factories.needs(holder) {
            parts += self.factory(args[need.param], need.of)?;
            at_most(FACTORY_PARTS, "factories in one call", parts)?;
        }
        Ok(parts)
    }

    fn factory(&mut self, ty: Ty, of: TraitId) -> Result<usize, Reason> {
        let cx = self.cx;
        if let Head::Param(param) = cx.head(ty) {
            self.found.insert(Need { param: param as usize, of });
            return Ok(1);
        }
        let id = cx.program.traits[of].impls[&cx.head(ty)];
        Ok(1 + self.supply(Holder::Impl(id), &cx.impl_args(id, ty, &cx.program.functions[self.function].generics))?)
    }
}
