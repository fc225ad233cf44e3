//! The items that a translation holds: what the entry points reach, and whatever that mentions.
//!
//! The search lists no instances, so it ends under polymorphic recursion too: a trait's method is taken to be
//! called on every type that is mentioned. Where the instances are known, they narrow this down.

use std::collections::BTreeSet;

use monobox_lang::reach::{self, Use};
use monobox_lang::tree::{AdtId, FnId, ImplId, Program, StaticId, TraitId, TraitRef, TypeParam};
use monobox_lang::types::{Head, Ty};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Subset {
    /// The functions whose bodies are translated.
    pub defined: BTreeSet<FnId>,
    /// Those, and the functions that never run but have to be declared.
    pub declared: BTreeSet<FnId>,
    pub heads: BTreeSet<Head>,
    pub function_arities: BTreeSet<usize>,
    pub traits: BTreeSet<TraitId>,
    pub methods: BTreeSet<(TraitId, u32)>,
    pub trait_impls: BTreeSet<ImplId>,
    pub statics: BTreeSet<StaticId>,
}

impl Subset {
    /// `runs` says whether some instance of a function may run.
    pub fn new(program: &Program, runs: &dyn Fn(FnId) -> bool) -> Subset {
        let pending = reach::entry_points(program).map(Item::Function).collect();
        let mut search = Search { program, runs, found: Subset::default(), seen_types: FxHashSet::default(), pending };
        // Types that only the support code may mention.
        search.pending.extend([Item::Head(Head::Str), Item::Head(Head::Unit)]);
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
    Head(Head),
    Trait(TraitId),
    Method(TraitId, u32),
    Impl(ImplId),
}

struct Search<'a> {
    program: &'a Program,
    runs: &'a dyn Fn(FnId) -> bool,
    found: Subset,
    seen_types: FxHashSet<Ty>,
    pending: Vec<Item>,
}

impl Search<'_> {
    fn visit(&mut self, item: Item) {
        let program = self.program;
        match item {
            Item::Function(id) if self.found.declared.insert(id) => self.function(id),
            Item::Type(ty) if self.seen_types.insert(ty) => {
                let (head, args) = (program.types.head(ty), program.types.args(ty));
                if head == Head::Fn {
                    self.found.function_arities.insert(args.len() - 1);
                }
                self.pending.push(Item::Head(head));
                self.mention(args.iter().copied());
            }
            Item::Head(head) if self.found.heads.insert(head) => {
                if let Head::Adt(id) = head {
                    self.mention(program.adts[id].variants.iter().flat_map(|v| &v.fields).map(|field| field.ty));
                }
                let impls = self.found.traits.iter().filter_map(|&id| program.impl_of(id, head));
                self.pending.extend(impls.map(Item::Impl));
            }
            Item::Trait(id) if self.found.traits.insert(id) => {
                let impls = program.traits[id].impls.iter().filter(|(head, _)| self.found.heads.contains(head));
                self.pending.extend(impls.map(|(_, &id)| Item::Impl(id)));
            }
            Item::Method(id, method) if self.found.methods.insert((id, method)) => {
                let signature = &program.traits[id].methods[method as usize];
                self.mention(signature.params.iter().map(|&(_, ty)| ty).chain([signature.result]));
                self.pending.push(Item::Trait(id));
                let impls = program.traits[id].impls.values().filter(|id| self.found.trait_impls.contains(id));
                self.pending.extend(impls.map(|&id| Item::Function(program.impls[id].functions[method as usize])));
            }
            Item::Impl(id) if self.found.trait_impls.insert(id) => {
                let implementation = &program.impls[id];
                let of_trait = implementation.of_trait.as_ref().expect("only a trait's impls are searched");
                self.bound(of_trait);
                self.generics(&implementation.generics);
                let functions = self.found.methods_of(of_trait.id).map(|m| implementation.functions[m as usize]);
                self.pending.extend(functions.map(Item::Function));
            }
            _ => {}
        }
    }

    fn function(&mut self, id: FnId) {
        let program = self.program;
        let function = &program.functions[id];
        self.generics(&function.generics);
        self.mention(function.params.iter().copied().chain([function.result]));
        self.mention(function.owner.map(|owner| program.impls[owner].self_ty));
        self.mention(function.specializes.iter().flat_map(|instance| instance.args.iter().copied()));
        self.pending
            .extend(function.specializations.iter().filter(|&&id| (self.runs)(id)).map(|&id| Item::Function(id)));
        let Some(body) = function.body.as_ref().filter(|_| (self.runs)(id)) else { return };
        self.found.defined.insert(id);
        self.mention(body.locals.iter().map(|local| local.ty).chain(body.exprs.iter().map(|expr| expr.ty)));
        for used in reach::uses(program, id) {
            self.mention(used.types().iter().copied());
            match used {
                Use::Function(instance) => self.pending.push(Item::Function(instance.function)),
                Use::Method { of, method, .. } => self.pending.push(Item::Method(of, method)),
                Use::Static(id, _) => drop(self.found.statics.insert(id)),
            }
        }
    }

    fn generics(&mut self, generics: &[TypeParam]) {
        generics.iter().flat_map(|param| &param.bounds).for_each(|bound| self.bound(bound));
    }

    fn bound(&mut self, bound: &TraitRef) {
        self.pending.push(Item::Trait(bound.id));
        self.mention(bound.args.iter().copied());
    }

    fn mention(&mut self, types: impl IntoIterator<Item = Ty>) {
        self.pending.extend(types.into_iter().filter(|ty| !self.seen_types.contains(ty)).map(Item::Type));
    }
}
