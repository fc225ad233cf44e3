//! A program made ready for one language: its reached items, their names, and the questions that all languages ask.

use std::cell::RefCell;

use monobox_lang::tree::{AdtId, AdtKind, Field, FnId, Impl, Instance, Method, Program, Span, TraitMethod};
use monobox_lang::types::{Head, Prim, Ty, Types, Tys};
use rustc_hash::FxHashMap;

use crate::dialect::Variable;
use crate::names::{Names, Scope};
use crate::subset::Subset;
use crate::{Language, Reason, Refusal, limits};

pub struct Context<'a> {
    pub program: &'a Program,
    pub language: Language,
    pub subset: Subset,
    pub names: Names,
    /// The trait's method that each member of a trait impl implements.
    implemented: FxHashMap<FnId, &'a TraitMethod>,
    /// The program's types, and those that substitution adds.
    types: RefCell<Types>,
}

/// An enum with one empty variant and one that holds one value, which a null reference can stand for.
#[derive(Clone, Copy)]
pub struct Optional {
    pub some: u32,
    pub payload: Ty,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program, language: Language, reserved: &str) -> Result<Context<'a>, Refusal> {
        let subset = limits::admit(program, language)?;
        let names = Names::new(program, &subset, reserved);
        let implemented = program.traits.iter().flat_map(|it| {
            it.impls.values().flat_map(|&id| program.impls[id].functions.iter().copied().zip(&it.methods))
        });
        let implemented = implemented.collect();
        Ok(Context { program, language, subset, names, implemented, types: RefCell::new(program.types.clone()) })
    }

    /// What a method runs, where the constructor of its `Self` is known.
    pub fn callee(&self, method: &Method) -> Option<Instance> {
        self.program.resolve(&mut self.types.borrow_mut(), method, &[])
    }

    pub fn refuse(&self, span: Span, reason: Reason) -> Refusal {
        Refusal { language: self.language, location: self.program.location(span), reason }
    }

    pub fn head(&self, ty: Ty) -> Head {
        self.types.borrow().head(ty)
    }

    pub fn args(&self, ty: Ty) -> Tys {
        self.types.borrow().args(ty).clone()
    }

    pub fn has_params(&self, ty: Ty) -> bool {
        self.types.borrow().has_params(ty)
    }

    pub fn substitute(&self, ty: Ty, args: &[Ty]) -> Ty {
        self.types.borrow_mut().substitute(ty, args)
    }

    pub fn leaf(&self, head: Head) -> Ty {
        self.types.borrow_mut().leaf(head)
    }

    /// A struct, enum or class applied to its own parameters.
    pub fn adt_type(&self, id: AdtId) -> Ty {
        let mut types = self.types.borrow_mut();
        let params: Tys = (0..).zip(&self.program.adts[id].params).map(|(i, _)| types.leaf(Head::Param(i))).collect();
        types.intern(Head::Adt(id), params)
    }

    pub fn prim(&self, ty: Ty) -> Prim {
        self.types.borrow().as_prim(ty).expect("the checker allows only a primitive here")
    }

    pub fn adt(&self, ty: Ty) -> AdtId {
        let Head::Adt(id) = self.head(ty) else { unreachable!("the checker allows only a declared type here") };
        id
    }

    pub fn is_unit(&self, ty: Ty) -> bool {
        self.head(ty) == Head::Unit
    }

    pub fn is_param(&self, ty: Ty) -> bool {
        matches!(self.head(ty), Head::Param(_))
    }

    pub fn is_enum(&self, id: AdtId) -> bool {
        self.program.adts[id].kind == AdtKind::Enum
    }

    pub fn is_class(&self, ty: Ty) -> bool {
        matches!(self.head(ty), Head::Adt(id) if self.program.adts[id].kind == AdtKind::Class)
    }

    /// The name of a struct's or class's field, or of an enum's variant.
    pub fn part(&self, ty: Ty, index: u32) -> &str {
        &self.names.adts[&self.adt(ty)].parts[index as usize]
    }

    /// A variant's fields as they are declared.
    pub fn fields(&self, ty: Ty, variant: u32) -> &'a [Field] {
        &self.program.adts[self.adt(ty)].variants[variant as usize].fields
    }

    pub fn optional(&self, id: AdtId) -> Option<Optional> {
        let [first, second] = &self.program.adts[id].variants[..] else { return None };
        match (&first.fields[..], &second.fields[..]) {
            ([], [field]) => Some(Optional { some: 1, payload: field.ty }),
            ([field], []) => Some(Optional { some: 0, payload: field.ty }),
            _ => None,
        }
    }

    pub fn owner(&self, id: FnId) -> Option<&'a Impl> {
        self.program.functions[id].owner.map(|owner| &self.program.impls[owner])
    }

    /// How many of a function's type parameters are those of its impl.
    pub fn inherited_params(&self, id: FnId) -> usize {
        self.owner(id).map_or(0, |owner| owner.generics.len())
    }

    /// What an impl calls its parameters: what its type calls them.
    pub fn impl_params(&self, implementation: &Impl) -> &[String] {
        match self.head(implementation.self_ty) {
            Head::Adt(id) => &self.names.adts[&id].params,
            _ => &[],
        }
    }

    pub fn free_functions(&self) -> impl Iterator<Item = FnId> {
        self.subset.declared.iter().copied().filter(|&id| self.owner(id).is_none())
    }

    pub fn members(&self, implementation: &Impl) -> impl Iterator<Item = FnId> {
        implementation.functions.iter().copied().filter(|id| self.subset.declared.contains(id))
    }

    pub fn inherent_impls(&self, id: AdtId) -> impl Iterator<Item = &'a Impl> {
        let impls = self.program.adts[id].impls.iter().map(|&id| &self.program.impls[id]);
        impls.filter(|implementation| implementation.of_trait.is_none())
    }

    /// The parameters and the result as generic callers see them: those of the trait's method that a function
    /// implements, or of the generic function that it specializes.
    pub fn promised_signature(&self, id: FnId) -> (Vec<Ty>, Ty) {
        if let Some(method) = self.implemented.get(&id) {
            return (method.params.iter().map(|&(_, ty)| ty).collect(), method.result);
        }
        let general = self.program.functions[id].specializes.as_ref().map_or(id, |instance| instance.function);
        let general = &self.program.functions[general];
        (general.params.clone(), general.result)
    }

    /// The parameters of a trait's method, without `self`.
    pub fn method_params(&self, method: &TraitMethod) -> Vec<Variable> {
        let mut scope = Scope::default();
        let params = method.params[1..].iter();
        params
            .map(|(name, ty)| Variable { name: scope.claim(name, &self.names.global), ty: *ty, mutable: false })
            .collect()
    }

    /// Whether a function returns nothing. One whose result only happens to be `()` returns that as a value.
    pub fn is_void(&self, id: FnId) -> bool {
        self.is_unit(self.promised_signature(id).1)
    }

    /// Whether a function's `self` can be the language's own `this`, which cannot be assigned to.
    pub fn has_constant_self(&self, id: FnId) -> bool {
        let function = &self.program.functions[id];
        function.has_self && function.body.as_ref().is_some_and(|body| !body.locals[0].mutable)
    }

    /// The lines that open a translation, each behind `marker`.
    pub fn banner(&self, marker: &str) -> String {
        // Java reads `\u` as an escape even in a comment, and in C++ a final backslash joins two lines.
        let unit =
            self.program.units[self.program.root].name.replace(|c: char| c == '\\' || !c.is_ascii_graphic(), "_");
        format!("{marker} The Gen program `{unit}` in {}, written by `monobox translate`.\n\n", self.language)
    }
}
