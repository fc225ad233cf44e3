//! Traits as Java interfaces: one that values implement, and one for factories where some method needs that.
//!
//! A class cannot say `Map<I, F> implements Iterator<B>` where only its impl's bounds fix `B`. The interface of such a
//! trait has no type parameters, and each method takes them instead. Erasure makes the same code of both.

use itertools::Itertools;
use monobox_lang::tree::{TraitId, TraitOrigin, TraitRef};
use monobox_lang::types::Head;
use rustc_hash::FxHashSet;

use super::factories::{Factories, Holder};
use super::methods;
use super::types::Java;
use crate::Refusal;
use crate::code::angled;
use crate::context::Context;
use crate::lines::{Line, paragraphs};

pub struct Interfaces {
    /// The traits that have `Self` as a parameter: some method of values has it beyond its receiver.
    with_self: FxHashSet<TraitId>,
    /// The traits whose methods take the type parameters.
    unchecked: FxHashSet<TraitId>,
}

impl Interfaces {
    pub fn new(cx: &Context, factories: &Factories) -> Interfaces {
        let with_self = cx.subset.methods.iter().filter(|&&(of, index)| {
            let method = cx.method(of, index);
            let of_bounds = method.generics.iter().flat_map(|param| &param.bounds).flat_map(|bound| bound.args.iter());
            let mut types = method.params.iter().skip(1).map(|(_, ty)| ty).chain([&method.result]).chain(of_bounds);
            !factories.has_method(of, index) && types.any(|&ty| cx.mentions(ty, &|param| param == 0))
        });
        let mut unchecked = FxHashSet::default();
        for owner in cx.subset.trait_impls.iter().map(|&id| &cx.program.impls[id]) {
            let (bound, given) =
                (owner.of_trait.as_ref().expect("it is an impl of a trait"), cx.args(owner.self_ty).len());
            if bound.args.iter().any(|&ty| cx.mentions(ty, &|param| param >= given)) {
                unchecked.insert(bound.id);
                // An interface without parameters has no arguments for those that it extends.
                unchecked.extend(extended(cx, bound.id).filter(|it| !it.args.is_empty()).map(|it| it.id));
            }
        }
        Interfaces { with_self: with_self.map(|&(of, _)| of).collect(), unchecked }
    }

    pub fn is_unchecked(&self, id: TraitId) -> bool {
        self.unchecked.contains(&id)
    }

    /// Those of `all`, which has one for each of the trait's generics, that go to the interface and to each method.
    pub fn split<'t, T>(&self, id: TraitId, all: &'t [T]) -> (&'t [T], &'t [T]) {
        let used = &all[usize::from(!self.with_self.contains(&id))..];
        used.split_at(if self.is_unchecked(id) { 0 } else { used.len() })
    }
}

/// Bounds list every supertrait, so only a `dyn` needs its interface to extend them.
fn extended<'a>(cx: &Context<'a>, id: TraitId) -> impl Iterator<Item = &'a TraitRef> {
    let supertraits = if cx.subset.has_object(id) { cx.program.traits[id].supertraits() } else { &[] };
    supertraits.iter()
}

impl Java<'_> {
    /// Whether values implement a trait. They need not if it has only methods of factories.
    pub fn has_interface(&self, id: TraitId) -> bool {
        let of_factories = self.factories.methods_of(id).count();
        of_factories == 0
            || of_factories < self.cx.subset.methods_of(id).count()
            || self.factories.in_objects.contains(&id)
    }

    /// The interface that the type spelled `implementor` has for `bound`.
    pub fn interface(&self, bound: &TraitRef, implementor: &str) -> String {
        let args = self.trait_args(bound, implementor);
        format!("{}{}", self.cx.names.traits[&bound.id].name, angled(self.interfaces.split(bound.id, &args).0))
    }

    pub fn factory_interface(&self, bound: &TraitRef, implementor: &str) -> String {
        format!("{}{}", self.cx.names.traits[&bound.id].factory, angled(self.trait_args(bound, implementor)))
    }

    /// A spelling for each of the trait's generics.
    pub fn trait_args(&self, bound: &TraitRef, implementor: &str) -> Vec<String> {
        [implementor.into()].into_iter().chain(bound.args.iter().map(|&ty| self.reference(ty))).collect()
    }
}

/// A trait's method as its interface declares it. `java` spells the trait's generics and then the method's.
pub fn method_head(java: Java, of: TraitId, index: u32) -> String {
    let (cx, method, of_trait) = (java.cx, java.cx.method(of, index), &java.cx.program.traits[of].generics);
    let generics = [&of_trait[..], &method.generics].concat();
    let java = java.inside(java.params, &generics);
    let has_this = !java.factories.has_method(of, index);
    let unchecked = if has_this { java.interfaces.split(of, &java.params[..of_trait.len()]).1 } else { &[] };
    let type_params = spaced(angled(unchecked.iter().cloned().chain(java.bounded_params(of_trait.len()))));
    let result = if cx.is_unit(method.result) { "void".into() } else { java.plain(method.result) };
    let list = java.parameter_list(&cx.method_params(method)[usize::from(has_this)..], Holder::Method(of, index));
    format!("{type_params}{result} {}({list})", cx.names.traits[&of].methods[&index].name)
}

pub fn spaced(text: String) -> String {
    if text.is_empty() { text } else { text + " " }
}

pub fn definitions(java: Java) -> Result<Vec<Vec<Line>>, Refusal> {
    let cx = java.cx;
    let functions = cx.subset.function_arities.iter().filter(|_| !java.is_expanded()).map(|&arity| {
        let types = (0..arity).map(|i| format!("A{i}")).chain(["R".into()]);
        let params = (0..arity).map(|i| format!("A{i} a{i}")).join(", ");
        Line::from(format!("interface Of{arity}{} {{ R apply({params}); }}", angled(types)))
    });
    let functions = functions.collect_vec();
    let mut interfaces = Vec::from_iter((!functions.is_empty()).then(|| Line::block("interface Fn", functions)));
    for &id in cx.subset.traits.iter().filter(|&&id| cx.program.traits[id].origin != TraitOrigin::Fn) {
        let names = &cx.names.traits[&id];
        let declare = |index| Line::from(method_head(java.inside(&names.methods[&index].params, &[]), id, index) + ";");
        if java.has_interface(id) {
            let methods = cx.subset.methods_of(id).filter(|&index| !java.factories.has_method(id, index));
            interfaces.push(value_interface(java, id, methods.map(declare).collect())?);
        }
        let methods = java.factories.methods_of(id).map(declare).collect_vec();
        if !methods.is_empty() {
            interfaces.push(Line::block(format!("interface {}{}", names.factory, angled(&names.params)), methods));
        }
    }
    Ok(interfaces.into_iter().map(|interface| vec![interface]).collect())
}

/// It is the trait's `dyn` type too, and holds the members that a `dyn` does not look up.
fn value_interface(java: Java, id: TraitId, methods: Vec<Line>) -> Result<Line, Refusal> {
    let (cx, names) = (java.cx, &java.cx.names.traits[&id]);
    let java = java.inside(&names.params, &[]);
    let extended = extended(cx, id).map(|bound| java.interface(bound, "Self")).join(", ");
    let extends = if extended.is_empty() { extended } else { format!(" extends {extended}") };
    let impls =
        cx.program.traits[id].generics[0].bounds.iter().filter_map(|it| cx.program.impl_of(it.id, Head::Dyn(id)));
    let members = impls.flat_map(|id| cx.members(id)).filter(|&id| methods::is_in_factory(&java, id));
    let groups: Vec<_> =
        [Ok(methods)].into_iter().chain(members.map(|id| methods::definition(java, id))).try_collect()?;
    let params = angled(java.interfaces.split(id, &names.params).0);
    Ok(Line::block(format!("interface {}{params}{extends}", names.name), paragraphs(groups)))
}
