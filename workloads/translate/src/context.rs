//! A program made ready for one language: its reached items, their names, and the questions that all languages ask.

use std::cell::RefCell;

use monobox_lang::reach;
use monobox_lang::tree::{
    AdtId, AdtKind, AdtOrigin, Body, Field, FnId, Impl, ImplId, Instance, Method, Program, Span, TraitId, TraitMethod,
    TypeParam,
};
use monobox_lang::types::{Head, Prim, Ty, Types, Tys};
use rustc_hash::FxHashMap;

use crate::dialect::Variable;
use crate::names::{Names, Scope};
use crate::subset::Subset;
use crate::{Form, Language, Reason, Refusal, limits};

pub struct Context<'a> {
    /// The program as it was written.
    pub source: &'a Program,
    pub program: &'a Program,
    pub language: Language,
    /// If it is expanded, `program` is the expansion.
    pub form: Form,
    /// Whether the support code follows in the same file.
    pub has_support: bool,
    pub subset: Subset,
    pub names: Names,
    /// The trait's method that each member of a trait impl implements.
    implemented: FxHashMap<FnId, (TraitId, u32)>,
    /// The program's types, and those that substitution adds.
    types: RefCell<Types>,
}

/// An enum with one empty variant and one that holds one value, which a null reference can stand for.
#[derive(Clone, Copy)]
pub struct Optional {
    pub some: u32,
    pub payload: Ty,
}

/// A method that a `dyn` looks up, at the parameters of the `dyn`'s trait.
pub struct ObjectMethod<'a> {
    /// That trait, or a supertrait.
    pub of: TraitId,
    pub name: &'a str,
    /// Without `self`.
    pub params: Vec<Variable>,
    pub result: Ty,
    pub is_void: bool,
}

impl<'a> Context<'a> {
    pub fn new(
        source: &'a Program,
        program: &'a Program,
        language: Language,
        form: Form,
        has_support: bool,
    ) -> Result<Context<'a>, Refusal> {
        let subset = limits::admit(program, language)?;
        let names = Names::new(program, &subset, language.target().reserved);
        let implemented = program.traits.iter_enumerated().flat_map(|(of, it)| {
            let members = it.impls.values().flat_map(|&id| program.impls[id].functions.iter().zip(0..));
            members.map(move |(&member, index)| (member, (of, index)))
        });
        let implemented = implemented.collect();
        Ok(Context {
            source,
            program,
            language,
            form,
            has_support,
            subset,
            names,
            implemented,
            types: RefCell::new(program.types.clone()),
        })
    }

    /// What a method runs, where the constructor of its `Self` is known.
    pub fn callee(&self, method: &Method, scope: &[TypeParam]) -> Option<Instance> {
        self.program.resolve(&mut self.types.borrow_mut(), method, scope)
    }

    pub fn impl_args(&self, id: ImplId, self_ty: Ty, scope: &[TypeParam]) -> Tys {
        self.program.impl_args(&mut self.types.borrow_mut(), id, self_ty, scope)
    }

    /// The instances that `roots` reach, in a language that has admitted them all.
    pub fn instances(&self, roots: impl Iterator<Item = FnId>) -> impl Iterator<Item = Instance> {
        let found = reach::instances(self.program, &mut self.types.borrow_mut(), roots.map(reach::plain));
        found.expect("they have been listed before").into_iter()
    }

    /// Those that the entry points reach, in any language. `None` if they cannot be listed.
    pub fn all_instances(&self) -> Option<Vec<Instance>> {
        limits::instances(self.program, &mut self.types.borrow_mut()).ok()
    }

    pub fn refuse(&self, span: Span, reason: Reason) -> Refusal {
        Refusal::new(self.program, self.language, span, reason)
    }

    /// For a limit that no one item passes.
    pub fn refuse_program(&self, reason: Reason) -> Refusal {
        let entry = reach::entry_points(self.program).next().expect("a program has an entry point");
        self.refuse(self.program.functions[entry].span, reason)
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

    pub fn apply(&self, head: Head, args: &[Ty]) -> Ty {
        self.types.borrow_mut().apply(head, args)
    }

    /// The positions of the parameters that `ty` names.
    pub fn params_in(&self, ty: Ty) -> Vec<u32> {
        self.types.borrow().params_in(ty).collect()
    }

    /// An item's first `count` parameters, as types.
    pub fn param_types(&self, count: usize) -> Tys {
        (0..count as u32).map(|index| self.leaf(Head::Param(index))).collect()
    }

    /// Whether `ty` names a parameter whose position `is_wanted`.
    pub fn mentions(&self, ty: Ty, is_wanted: &impl Fn(usize) -> bool) -> bool {
        match self.head(ty) {
            Head::Param(index) => is_wanted(index as usize),
            _ => self.has_params(ty) && self.args(ty).iter().any(|&arg| self.mentions(arg, is_wanted)),
        }
    }

    /// A struct, enum or class applied to its own parameters.
    pub fn adt_type(&self, id: AdtId) -> Ty {
        let params = self.param_types(self.program.adts[id].params.len());
        self.types.borrow_mut().intern(Head::Adt(id), params)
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

    pub fn is_tuple(&self, ty: Ty) -> bool {
        matches!(self.head(ty), Head::Adt(id) if self.program.adts[id].origin == AdtOrigin::Tuple)
    }

    /// Whether it is a closure's own type.
    pub fn is_closure(&self, ty: Ty) -> bool {
        matches!(self.head(ty), Head::Adt(id) if matches!(self.program.adts[id].origin, AdtOrigin::Closure { .. }))
    }

    pub fn object_trait(&self, ty: Ty) -> TraitId {
        let Head::Dyn(id) = self.head(ty) else { unreachable!("the checker allows only a `dyn` here") };
        id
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

    pub fn body(&self, id: FnId) -> &'a Body {
        self.program.functions[id].body.as_ref().expect("a whole program has every body")
    }

    pub fn owner(&self, id: FnId) -> Option<&'a Impl> {
        self.program.functions[id].owner.map(|owner| &self.program.impls[owner])
    }

    /// How many of a function's type parameters are those of its impl.
    pub fn inherited_params(&self, id: FnId) -> usize {
        self.owner(id).map_or(0, |owner| owner.generics.len())
    }

    pub fn free_functions(&self) -> impl Iterator<Item = FnId> {
        self.subset.declared.iter().copied().filter(|&id| self.owner(id).is_none())
    }

    pub fn members(&self, id: ImplId) -> impl Iterator<Item = FnId> {
        self.program.impls[id].functions.iter().copied().filter(|id| self.subset.declared.contains(id))
    }

    pub fn inherent_impls(&self, id: AdtId) -> impl Iterator<Item = ImplId> {
        self.program.adts[id].impls.iter().copied().filter(|&id| self.program.impls[id].of_trait.is_none())
    }

    /// The function that a `specialize` item replaces an instance of; any other is itself.
    pub fn general(&self, id: FnId) -> FnId {
        self.program.functions[id].specializes.as_ref().map_or(id, |instance| instance.function)
    }

    /// The trait and the position of the method that a member of a trait impl implements.
    pub fn implemented(&self, id: FnId) -> Option<(TraitId, u32)> {
        self.implemented.get(&id).copied()
    }

    pub fn method(&self, of: TraitId, index: u32) -> &'a TraitMethod {
        &self.program.traits[of].methods[index as usize]
    }

    pub fn method_name(&self, method: &Method) -> &str {
        &self.names.traits[&method.of].methods[&method.index].name
    }

    /// The parameters and the result as generic callers see them: those of the trait's method that a function
    /// implements, or of the generic function that it specializes.
    pub fn promised_signature(&self, id: FnId) -> (Vec<Ty>, Ty) {
        let general = self.general(id);
        if let Some(method) = self.implemented(general).map(|(of, index)| self.method(of, index)) {
            return (method.params.iter().map(|&(_, ty)| ty).collect(), method.result);
        }
        let general = &self.program.functions[general];
        (general.params.clone(), general.result)
    }

    /// The parameters of a trait's method, with `self` where there is one.
    pub fn method_params(&self, method: &TraitMethod) -> Vec<Variable> {
        let mut scope = Scope::default();
        let params = method.params.iter();
        params
            .map(|(name, ty)| Variable { name: scope.claim(name, &self.names.global), ty: *ty, mutable: false })
            .collect()
    }

    /// Those of a `dyn`'s methods that are kept.
    pub fn object_methods(&self, of: TraitId) -> impl Iterator<Item = ObjectMethod<'_>> {
        let methods = self.program.object_methods(of);
        methods.filter(|&(bound, index)| self.subset.methods.contains(&(bound.id, index))).map(|(bound, index)| {
            let method = self.method(bound.id, index);
            let args: Vec<Ty> = [self.leaf(Head::Param(0))].into_iter().chain(bound.args.iter().copied()).collect();
            let params = self.method_params(method).into_iter().skip(1);
            ObjectMethod {
                of: bound.id,
                name: &self.names.traits[&bound.id].methods[&index].name,
                params: params.map(|param| Variable { ty: self.substitute(param.ty, &args), ..param }).collect(),
                result: self.substitute(method.result, &args),
                is_void: self.is_unit(method.result),
            }
        })
    }

    /// Whether a function returns nothing. One whose result only happens to be `()` returns that as a value.
    pub fn is_void(&self, id: FnId) -> bool {
        self.is_unit(self.promised_signature(id).1)
    }

    /// Whether a function's `self` can be the language's own `this`, which cannot be assigned to.
    pub fn has_constant_self(&self, id: FnId) -> bool {
        let function = &self.program.functions[id];
        let keeps_self = |&id: &FnId| self.program.functions[id].body.as_ref().is_some_and(|it| !it.locals[0].mutable);
        function.has_self && [id].iter().chain(&function.specializations).all(keeps_self)
    }

    /// The lines that open a translation, each behind `marker`.
    pub fn banner(&self, marker: &str) -> String {
        // Java reads `\u` as an escape even in a comment, and in C++ a final backslash joins two lines.
        let unit =
            self.program.units[self.program.root].name.replace(|c: char| c == '\\' || !c.is_ascii_graphic(), "_");
        let command = if self.form == Form::Expanded { "monobox translate --expand" } else { "monobox translate" };
        format!("{marker} The Gen program `{unit}` in {}, written by `{command}`.\n\n", self.language)
    }
}
