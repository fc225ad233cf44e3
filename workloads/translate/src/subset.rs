//! The items that a translation holds: what the entry points reach, and whatever that mentions.
//!
//! The search lists no instances, so it ends under polymorphic recursion too: a trait's method is taken to be
//! called on every type that is used as that trait. Where the instances are known, they narrow this down.

use std::collections::BTreeSet;

use monobox_lang::reach::{self, Use};
use monobox_lang::tree::{AdtId, FnId, ImplId, Program, StaticId, TraitId, TraitRef, TypeParam};
use monobox_lang::types::{Head, Prim, Ty};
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
    pub trait_impls: BTreeSet<ImplId>,
    pub statics: BTreeSet<StaticId>,
}

impl Subset {
    /// `runs` says whether some instance of a function may run.
    pub fn new(program: &Program, runs: &dyn Fn(FnId) -> bool) -> Subset {
        // The support code has `str`, and a block without a value gives `()`.
        let found = Subset { heads: [Head::Str, Head::Unit].into(), ..Subset::default() };
        let pending = reach::entry_points(program).map(Item::Function).collect();
        let (seen_types, seen_bounds) = Default::default();
        let mut search = Search { program, runs, found, seen_types, seen_bounds, pending };
        while let Some(item) = search.pending.pop() {
            search.visit(item);
        }
        search.found
    }

    pub fn adts(&self) -> impl Iterator<Item = AdtId> {
        self.heads.iter().filter_map(|head| if let Head::Adt(id) = head { Some(*id) } else { None })
    }

    pub fn methods_of(&self, id: TraitId) -> impl Iterator<Item = u32> {
        self.methods.range((id, 0)..=(id, u32::MAX)).map(|&(_, method)| method)
    }
}

enum Item {
    Function(FnId),
    Type(Ty),
    /// A trait that a type is used as.
    Meets(TraitId, Ty),
    Method(TraitId, u32),
}

struct Search<'a> {
    program: &'a Program,
    runs: &'a dyn Fn(FnId) -> bool,
    found: Subset,
    seen_types: FxHashSet<Ty>,
    seen_bounds: FxHashSet<(TraitId, Ty)>,
    pending: Vec<Item>,
}

impl Search<'_> {
    fn visit(&mut self, item: Item) {
        let (program, types) = (self.program, &self.program.types);
        match item {
            Item::Function(id) if self.found.declared.insert(id) => self.function(id),
            Item::Type(ty) if self.seen_types.insert(ty) => {
                let (head, args) = (types.head(ty), types.args(ty));
                self.mention_arguments(args);
                match (head, self.found.heads.insert(head)) {
                    (Head::Fn, _) => self.found.function_arities.extend([args.len() - 1]),
                    (Head::Adt(id), true) => {
                        self.mention(program.adts[id].variants.iter().flat_map(|v| &v.fields).map(|field| field.ty));
                    }
                    _ => {}
                }
            }
            Item::Meets(id, ty) if self.seen_bounds.insert((id, ty)) => {
                if let Some(id) = program.impl_of(id, types.head(ty)) {
                    self.require(&program.impls[id].generics, types.args(ty));
                    self.trait_impl(id);
                }
            }
            Item::Method(id, method) if self.found.methods.insert((id, method)) => {
                let signature = &program.traits[id].methods[method as usize];
                self.mention(signature.params.iter().map(|&(_, ty)| ty).chain([signature.result]));
                let impls = program.traits[id].impls.values().filter(|id| self.found.trait_impls.contains(id));
                self.pending.extend(impls.map(|&id| Item::Function(program.impls[id].functions[method as usize])));
            }
            _ => {}
        }
    }

    fn trait_impl(&mut self, id: ImplId) {
        let implementation = &self.program.impls[id];
        if let (Some(of_trait), true) = (&implementation.of_trait, self.found.trait_impls.insert(id)) {
            self.bound(of_trait);
            self.generics(&implementation.generics);
            self.mention_arguments(&[implementation.self_ty]);
            let functions = self.found.methods_of(of_trait.id).map(|method| implementation.functions[method as usize]);
            self.pending.extend(functions.map(Item::Function));
        }
    }

    fn function(&mut self, id: FnId) {
        let program = self.program;
        let function = &program.functions[id];
        self.generics(&function.generics);
        self.mention(function.params.iter().copied().chain([function.result]));
        self.mention(function.owner.map(|owner| program.impls[owner].self_ty));
        self.mention(function.specializes.iter().flat_map(|instance| instance.args.iter().copied()));
        let specializations = function.specializations.iter().filter(|&&id| (self.runs)(id));
        self.pending.extend(specializations.map(|&id| Item::Function(id)));
        let Some(body) = function.body.as_ref().filter(|_| (self.runs)(id)) else { return };
        self.found.defined.insert(id);
        self.mention(body.locals.iter().map(|local| local.ty).chain(body.exprs.iter().map(|expr| expr.ty)));
        for used in reach::uses(program, id) {
            self.mention_arguments(used.types());
            match used {
                Use::Function(callee) => {
                    self.require(&program.functions[callee.function].generics, &callee.args);
                    self.pending.push(Item::Function(callee.function));
                }
                Use::Method(method) => {
                    self.pending
                        .extend([Item::Meets(method.of, method.self_ty()), Item::Method(method.of, method.index)]);
                }
                Use::Static(id, _) => self.found.statics.extend([id]),
            }
        }
    }

    /// Keeps the impls by which `args` meet the bounds of `generics`.
    fn require(&mut self, generics: &[TypeParam], args: &[Ty]) {
        for (param, &arg) in generics.iter().zip(args) {
            self.pending.extend(param.bounds.iter().map(|bound| Item::Meets(bound.id, arg)));
        }
    }

    fn generics(&mut self, generics: &[TypeParam]) {
        generics.iter().flat_map(|param| &param.bounds).for_each(|bound| self.bound(bound));
    }

    fn bound(&mut self, bound: &TraitRef) {
        self.found.traits.insert(bound.id);
        self.mention_arguments(&bound.args);
    }

    fn mention_arguments(&mut self, types: &[Ty]) {
        self.found.boxed.extend(types.iter().filter_map(|&ty| self.program.types.as_prim(ty)));
        self.mention(types.iter().copied());
    }

    fn mention(&mut self, types: impl IntoIterator<Item = Ty>) {
        self.pending.extend(types.into_iter().filter(|ty| !self.seen_types.contains(ty)).map(Item::Type));
    }
}
