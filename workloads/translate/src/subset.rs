//! The items that a translation holds: what the entry points reach, and whatever that mentions.
//!
//! The search lists no instances, so it ends under polymorphic recursion too: a trait's method is taken to be
//! called on every type that is used as that trait. Where the instances are known, they narrow this down.

use std::collections::BTreeSet;

use monobox_lang::reach::{self, Use};
use monobox_lang::tree::{
    AdtId, Body, ExprKind, FnId, ImplId, Method, Program, StaticId, TraitId, TraitOrigin, TraitRef, TypeParam,
};
use monobox_lang::types::{Head, Prim, Ty, Types};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Subset {
    /// The functions whose bodies are translated.
    pub defined: BTreeSet<FnId>,
    /// Those, and the functions that never run but have to be declared.
    pub declared: BTreeSet<FnId>,
    pub heads: BTreeSet<Head>,
    /// The primitives that stand for a type parameter somewhere, `Self` included.
    pub boxed: BTreeSet<Prim>,
    pub function_arities: BTreeSet<usize>,
    pub traits: BTreeSet<TraitId>,
    pub methods: BTreeSet<(TraitId, u32)>,
    /// The methods that are called on a type parameter, or that a `dyn` looks up.
    pub dispatched: BTreeSet<(TraitId, u32)>,
    pub trait_impls: BTreeSet<ImplId>,
    /// The impls that such a call may find: they meet a bound, or their type becomes a `dyn`.
    pub dispatch_targets: BTreeSet<ImplId>,
    pub statics: BTreeSet<StaticId>,
}

impl Subset {
    /// `runs` says whether some instance of a function may run.
    pub fn new(program: &Program, runs: &dyn Fn(FnId) -> bool) -> Subset {
        // The support code has `str`, and a block without a value gives `()`.
        let found = Subset { heads: [Head::Str, Head::Unit].into(), ..Subset::default() };
        let pending = reach::entry_points(program).map(Item::Function).collect();
        let (seen_types, seen_bounds) = Default::default();
        let mut search =
            Search { program, types: program.types.clone(), runs, found, seen_types, seen_bounds, pending };
        while let Some(item) = search.pending.pop() {
            search.visit(item);
        }
        search.found
    }

    pub fn adts(&self) -> impl Iterator<Item = AdtId> {
        self.heads.iter().filter_map(|head| if let Head::Adt(id) = head { Some(*id) } else { None })
    }

    /// The traits whose `dyn` type is mentioned.
    pub fn objects(&self) -> impl Iterator<Item = TraitId> {
        self.heads.iter().filter_map(|head| if let Head::Dyn(id) = head { Some(*id) } else { None })
    }

    pub fn has_object(&self, id: TraitId) -> bool {
        self.heads.contains(&Head::Dyn(id))
    }

    pub fn methods_of(&self, id: TraitId) -> impl Iterator<Item = u32> {
        self.methods.range((id, 0)..=(id, u32::MAX)).map(|&(_, method)| method)
    }
}

enum Item {
    Function(FnId),
    Type(Ty),
    Meets(Meets),
    Method(TraitId, u32),
}

/// A trait that a type is used as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Meets {
    of: TraitId,
    ty: Ty,
    /// The item whose parameters the type names, if it names any.
    scope: Option<Generic>,
    is_dispatched: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Generic {
    Function(FnId),
    Impl(ImplId),
}

struct Search<'a> {
    program: &'a Program,
    /// The program's, and those that an impl's bounds fix.
    types: Types,
    runs: &'a dyn Fn(FnId) -> bool,
    found: Subset,
    seen_types: FxHashSet<Ty>,
    seen_bounds: FxHashSet<Meets>,
    pending: Vec<Item>,
}

impl Search<'_> {
    fn visit(&mut self, item: Item) {
        let program = self.program;
        match item {
            Item::Function(id) if self.found.declared.insert(id) => self.function(id),
            Item::Type(ty) if self.seen_types.insert(ty) => self.ty(ty),
            Item::Meets(meets) if self.seen_bounds.insert(meets) => self.find_impl(meets),
            Item::Method(id, method) if self.found.methods.insert((id, method)) => {
                let signature = &program.traits[id].methods[method as usize];
                self.generics(&signature.generics);
                self.mention(signature.params.iter().map(|&(_, ty)| ty).chain([signature.result]));
                let impls = program.traits[id].impls.values().filter(|id| self.found.trait_impls.contains(id));
                self.pending.extend(impls.map(|&id| Item::Function(program.impls[id].functions[method as usize])));
            }
            _ => {}
        }
    }

    fn ty(&mut self, ty: Ty) {
        let (program, head, args) = (self.program, self.types.head(ty), self.types.args(ty).clone());
        self.mention_arguments(&args);
        match (head, self.found.heads.insert(head)) {
            (Head::Fn, _) => self.found.function_arities.extend([args.len() - 1]),
            (Head::Adt(id), true) => {
                self.mention(program.adts[id].variants.iter().flat_map(|v| &v.fields).map(|field| field.ty));
            }
            (Head::Dyn(id), true) => self.generics(&program.traits[id].generics[..1]),
            _ => {}
        }
    }

    fn find_impl(&mut self, Meets { of, ty, scope, is_dispatched }: Meets) {
        let program = self.program;
        let Some(id) = program.impl_of(of, self.types.head(ty)) else { return };
        let generics = match scope {
            Some(Generic::Function(id)) => &program.functions[id].generics[..],
            Some(Generic::Impl(id)) => &program.impls[id].generics,
            None => &[],
        };
        let args = program.impl_args(&mut self.types, id, ty, generics);
        self.mention_arguments(&args);
        self.require(&program.impls[id].generics, &args, scope);
        self.found.dispatch_targets.extend(is_dispatched.then_some(id));
        self.trait_impl(id);
    }

    fn trait_impl(&mut self, id: ImplId) {
        let implementation = &self.program.impls[id];
        if let (Some(of_trait), true) = (&implementation.of_trait, self.found.trait_impls.insert(id)) {
            self.bound(of_trait);
            self.generics(&implementation.generics);
            self.mention_arguments(&[implementation.self_ty]);
            let functions = self.found.methods_of(of_trait.id).map(|method| implementation.functions[method as usize]);
            self.pending.extend(functions.map(Item::Function));
            // The interface behind a `dyn` has the supertraits' methods too.
            for supertrait in self.program.traits[of_trait.id].supertraits() {
                self.meets(supertrait.id, implementation.self_ty, Some(Generic::Impl(id)), false);
            }
        }
    }

    fn function(&mut self, id: FnId) {
        let program = self.program;
        let (function, scope) = (&program.functions[id], Some(Generic::Function(id)));
        self.generics(&function.generics);
        self.mention(function.params.iter().copied().chain([function.result]));
        self.mention(function.owner.map(|owner| program.impls[owner].self_ty));
        self.mention(function.specializes.iter().flat_map(|instance| instance.args.iter().copied()));
        let specializations = function.specializations.iter().filter(|&&id| (self.runs)(id));
        self.pending.extend(specializations.map(|&id| Item::Function(id)));
        let Some(body) = function.body.as_ref().filter(|_| (self.runs)(id)) else { return };
        self.found.defined.insert(id);
        self.mention(body.locals.iter().map(|local| local.ty).chain(body.exprs.iter().map(|expr| expr.ty)));
        self.objects(body, scope);
        for used in reach::uses(program, id) {
            self.mention_arguments(used.types());
            match used {
                Use::Function(callee) => {
                    self.require(&program.functions[callee.function].generics, &callee.args, scope);
                    self.pending.push(Item::Function(callee.function));
                }
                Use::Method(method) => self.method(&method, scope),
                Use::Static(id, _) if self.found.statics.insert(id) => {
                    let specializations = program.statics[id].specializations.iter();
                    self.mention(specializations.flat_map(|special| special.args.iter().copied()));
                }
                Use::Static(..) => {}
            }
        }
    }

    fn method(&mut self, method: &Method, scope: Option<Generic>) {
        let program = self.program;
        self.meets(method.of, method.self_ty(), scope, false);
        self.require(
            &program.traits[method.of].methods[method.index as usize].generics,
            program.own_args_of(method),
            scope,
        );
        self.pending.push(Item::Method(method.of, method.index));
        if matches!(self.types.head(method.self_ty()), Head::Param(_)) {
            self.found.dispatched.insert((method.of, method.index));
        }
    }

    /// What a body needs to make a `dyn`, and to call one.
    fn objects(&mut self, body: &Body, scope: Option<Generic>) {
        let program = self.program;
        for expr in &body.exprs {
            match (&expr.kind, self.types.head(expr.ty)) {
                (&ExprKind::ToDyn(value), Head::Dyn(id)) => {
                    self.require(&program.traits[id].generics[..1], &[body[value].ty], scope);
                    self.found.dispatched.extend(program.object_methods(id).map(|(bound, index)| (bound.id, index)));
                }
                (ExprKind::CallDyn(method, _), _) => self.pending.push(Item::Method(method.of, method.index)),
                _ => {}
            }
        }
    }

    /// Keeps the impls by which `args` meet the bounds of `generics`.
    fn require(&mut self, generics: &[TypeParam], args: &[Ty], scope: Option<Generic>) {
        for (param, &arg) in generics.iter().zip(args) {
            param.bounds.iter().for_each(|bound| self.meets(bound.id, arg, scope, true));
        }
    }

    fn meets(&mut self, of: TraitId, ty: Ty, scope: Option<Generic>, is_dispatched: bool) {
        let scope = scope.filter(|_| self.types.has_params(ty));
        self.pending.push(Item::Meets(Meets { of, ty, scope, is_dispatched }));
    }

    fn generics(&mut self, generics: &[TypeParam]) {
        generics.iter().flat_map(|param| &param.bounds).for_each(|bound| self.bound(bound));
    }

    fn bound(&mut self, bound: &TraitRef) {
        self.found.traits.insert(bound.id);
        if self.program.traits[bound.id].origin == TraitOrigin::Fn {
            // Java uses the function type's interface for it, which has the method even if nothing calls it.
            self.found.function_arities.insert(bound.args.len() - 1);
            self.pending.push(Item::Method(bound.id, 0));
        }
        self.mention_arguments(&bound.args);
    }

    fn mention_arguments(&mut self, types: &[Ty]) {
        self.found.boxed.extend(types.iter().filter_map(|&ty| self.types.as_prim(ty)));
        self.mention(types.iter().copied());
    }

    fn mention(&mut self, types: impl IntoIterator<Item = Ty>) {
        self.pending.extend(types.into_iter().filter(|ty| !self.seen_types.contains(ty)).map(Item::Type));
    }
}
