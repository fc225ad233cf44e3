//! A declared type for each instance of one, and a trait for each `dyn` type.

use monobox_lang::deep;
use monobox_lang::reach::MAX_INSTANCES;
use monobox_lang::tree::{
    Adt, AdtId, AdtOrigin, Impl, ImplId, Instance, Method, ParamKind, Span, Trait, TraitId, TraitMethod, TraitRef,
    TypeParam,
};
use monobox_lang::types::{Head, Ty, Tys};

use super::{Expander, Failure, Pending};
use crate::Reason;
use crate::limits::at_most;

/// Types can grow without end where functions do not, as `Nest<T>` does if it refers to a `Nest<(T, T)>`.
/// One that is this deep is taken to do so.
const ENDLESS_DEPTH: u32 = 1000;

impl Expander<'_> {
    /// The copy of a type that names no parameter.
    pub(super) fn ty(&mut self, ty: Ty) -> Ty {
        if let Some(&copy) = self.copied_types.get(&ty) {
            return copy;
        }
        let args = self.types.args(ty).clone();
        let copy = match self.types.head(ty) {
            Head::Adt(id) => self.declare_adt(id, ty),
            Head::Dyn(id) => {
                let id = self.trait_id(&TraitRef { id, args });
                self.out.types.leaf(Head::Dyn(id))
            }
            head => {
                let args: Tys = deep(|| args.iter().map(|&arg| self.ty(arg)).collect());
                self.out.types.intern(head, args)
            }
        };
        self.copied_types.insert(ty, copy);
        copy
    }

    /// The copy of a type that stands in an item whose parameters are `args`.
    pub(super) fn ty_at(&mut self, ty: Ty, args: &[Ty]) -> Ty {
        let ty = self.types.substitute(ty, args);
        self.ty(ty)
    }

    /// The impl that holds the members of a struct, enum or class. No other type has one.
    pub(super) fn inherent_impl(&mut self, ty: Ty) -> Option<ImplId> {
        let copy = self.ty(ty);
        let Head::Adt(id) = self.out.types.head(copy) else { return None };
        Some(self.out.adts[id].impls[0])
    }

    fn declare_adt(&mut self, id: AdtId, ty: Ty) -> Ty {
        let adt = &self.source.adts[id];
        let copy = self.out.adts.push(Adt {
            name: self.name_at(&adt.name, self.types.args(ty)),
            origin: AdtOrigin::Written,
            params: Vec::new(),
            variants: adt.variants.clone(),
            impls: Vec::new(),
            ..*adt
        });
        let self_ty = self.out.types.leaf(Head::Adt(copy));
        self.add_impl(self_ty, None, adt.span);
        self.pending.push(Pending::Adt(copy, ty));
        self_ty
    }

    pub(super) fn fill_adt(&mut self, id: AdtId, ty: Ty) -> Result<(), Failure> {
        let Head::Adt(general) = self.types.head(ty) else { unreachable!("only a declared type is pending") };
        let (general, args) = (&self.source.adts[general], self.types.args(ty).clone());
        self.check_growth(&args, general.span)?;
        let mut variants = std::mem::take(&mut self.out.adts[id].variants);
        for field in variants.iter_mut().flat_map(|variant| &mut variant.fields) {
            field.ty = self.ty_at(field.ty, &args);
        }
        self.out.adts[id].variants = variants;
        if let AdtOrigin::Closure { function, index } = general.origin {
            let function = self.function(Instance { function, args });
            self.out.adts[id].origin = AdtOrigin::Closure { function, index };
        }
        Ok(())
    }

    fn check_growth(&self, args: &[Ty], span: Span) -> Result<(), Failure> {
        if args.iter().any(|&arg| self.types.depth(arg) > ENDLESS_DEPTH) {
            return Err((span, Reason::PolymorphicRecursion));
        }
        at_most(MAX_INSTANCES, "types", self.out.adts.len() + self.out.traits.len()).map_err(|reason| (span, reason))
    }

    fn add_impl(&mut self, self_ty: Ty, of: Option<TraitId>, span: Span) -> ImplId {
        let id = self.out.impls.push(Impl {
            span,
            generics: Vec::new(),
            self_ty,
            of_trait: of.map(without_args),
            functions: Vec::new(),
            statics: Vec::new(),
        });
        let head = self.out.types.head(self_ty);
        if let Head::Adt(adt) = head {
            self.out.adts[adt].impls.push(id);
        }
        if let Some(of) = of {
            self.out.traits[of].impls.insert(head, id);
        }
        id
    }

    fn trait_id(&mut self, of: &TraitRef) -> TraitId {
        if let Some(&id) = self.traits.get(of) {
            return id;
        }
        let general = &self.source.traits[of.id];
        let id = self.out.traits.push(Trait {
            name: self.name_at(&general.name, &of.args),
            generics: Vec::new(),
            methods: Vec::new(),
            impls: Default::default(),
            ..*general
        });
        self.traits.insert(of.clone(), id);
        self.pending.push(Pending::Trait(id, of.clone()));
        id
    }

    /// An argument for each of a trait's generics. Nothing that a `dyn` keeps of a trait names `Self` but a receiver.
    fn trait_args(&mut self, of: &TraitRef) -> Vec<Ty> {
        [self.types.leaf(Head::Param(0))].into_iter().chain(of.args.iter().copied()).collect()
    }

    /// A trait, and then its supertraits.
    fn implied(&mut self, of: &TraitRef) -> Vec<TraitRef> {
        let (args, bounds) = (self.trait_args(of), &self.source.traits[of.id].generics[0].bounds);
        bounds.iter().map(|it| TraitRef { id: it.id, args: self.types.substitute_all(&it.args, &args) }).collect()
    }

    pub(super) fn fill_trait(&mut self, id: TraitId, of: &TraitRef) -> Result<(), Failure> {
        let (general, args) = (&self.source.traits[of.id], self.trait_args(of));
        self.check_growth(&of.args, general.span)?;
        let bounds = self.implied(of).iter().map(|bound| without_args(self.trait_id(bound))).collect();
        self.out.traits[id].generics = vec![TypeParam { name: "Self".into(), kind: ParamKind::Named, bounds }];
        for method in general.methods.iter().filter(|method| method.in_object) {
            let mut copy = TraitMethod { result: self.ty_at(method.result, &args), ..method.clone() };
            copy.params[0].1 = self.out.types.leaf(Head::Param(0));
            for (_, ty) in &mut copy.params[1..] {
                *ty = self.ty_at(*ty, &args);
            }
            self.out.traits[id].methods.push(copy);
        }
        Ok(())
    }

    /// Declares the impls that let a `value` become an `object`.
    pub(super) fn implement_object(&mut self, value: Ty, object: Ty) {
        let Head::Dyn(id) = self.types.head(object) else { unreachable!("a `ToDyn` makes a `dyn`") };
        for of in self.implied(&TraitRef { id, args: self.types.args(object).clone() }) {
            if self.object_impls.contains_key(&(value, of.id)) {
                continue;
            }
            let general = self.source.impl_of(of.id, self.types.head(value)).expect("every bound holds");
            let (self_ty, copy) = (self.ty(value), self.trait_id(&of));
            let id = self.add_impl(self_ty, Some(copy), self.source.impls[general].span);
            self.object_impls.insert((value, of.id), id);
            self.pending.push(Pending::Impl(id, value, of));
        }
    }

    pub(super) fn fill_impl(&mut self, id: ImplId, ty: Ty, of: &TraitRef) {
        let args: Tys = [ty].into_iter().chain(of.args.iter().copied()).collect();
        let methods = (0..).zip(&self.source.traits[of.id].methods).filter(|(_, method)| method.in_object);
        for (index, _) in methods {
            let instance = self.resolve(&Method { of: of.id, index, args: args.clone() });
            let function = self.function(instance);
            self.out.impls[id].functions.push(function);
        }
    }

    /// The copy of a method that a `dyn` looks up.
    pub(super) fn object_method(&mut self, method: &Method) -> Box<Method> {
        let earlier = &self.source.traits[method.of].methods[..method.index as usize];
        Box::new(Method {
            of: self.trait_id(&TraitRef { id: method.of, args: self.source.trait_args_of(method).into() }),
            index: earlier.iter().filter(|method| method.in_object).count() as u32,
            args: [self.ty(method.self_ty())].into(),
        })
    }
}

fn without_args(id: TraitId) -> TraitRef {
    TraitRef { id, args: Tys::default() }
}
