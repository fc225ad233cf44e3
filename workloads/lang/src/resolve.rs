//! Finds the instance that a trait's method is at a type.
//!
//! An impl's parameters are its type's arguments, and then those that its bounds fix. Each of the latter is read off
//! the impl that meets such a bound, or off the bounds of a parameter in `scope`.

use rustc_hash::FxHashMap;

use crate::tree::{ImplId, Instance, Method, Program, TraitId, TypeParam};
use crate::types::{Head, Ty, Types, Tys};

impl Program {
    /// What a call of a method runs, leaving `specialize` aside; `None` if its `Self` has no impl, as a parameter has not.
    /// `scope` has the parameters that the method's arguments name.
    pub fn resolve(&self, types: &mut Types, method: &Method, scope: &[TypeParam]) -> Option<Instance> {
        let id = self.impl_of(method.of, types.head(method.self_ty()))?;
        let outer = self.impl_args(types, id, method.self_ty(), scope);
        let args = match self.own_args_of(method) {
            [] => outer,
            own => outer.iter().chain(own).copied().collect(),
        };
        Some(Instance { function: self.impls[id].functions[method.index as usize], args })
    }

    /// All of an impl's arguments where its type is `self_ty`. What the bound of an opaque type would fix is that type.
    pub fn impl_args(&self, types: &mut Types, id: ImplId, self_ty: Ty, scope: &[TypeParam]) -> Tys {
        Resolver { program: self, types, scope, known: FxHashMap::default() }.impl_args(id, self_ty)
    }
}

struct Resolver<'a> {
    program: &'a Program,
    types: &'a mut Types,
    scope: &'a [TypeParam],
    /// So that a type costs in proportion to its distinct parts.
    known: FxHashMap<(Ty, TraitId), Tys>,
}

impl Resolver<'_> {
    fn impl_args(&mut self, id: ImplId, self_ty: Ty) -> Tys {
        let (generics, given) = (&self.program.impls[id].generics, self.types.args(self_ty).clone());
        if generics.len() == given.len() {
            return given;
        }
        let mut args: Vec<Option<Ty>> = (0..generics.len()).map(|index| given.get(index).copied()).collect();
        let mut ready: Vec<usize> = (0..given.len()).collect();
        while let Some(index) = ready.pop().filter(|_| args.contains(&None)) {
            let subject = args[index].expect("a parameter is ready once it is fixed");
            for bound in generics[index].bounds.iter().filter(|bound| !bound.args.is_empty()) {
                let found = crate::deep(|| self.trait_args(subject, bound.id));
                for (&pattern, &ty) in bound.args.iter().zip(found.iter()) {
                    self.fix(pattern, ty, &mut args, &mut ready);
                }
            }
        }
        args.into_iter().map(|arg| arg.expect("the checker found that the bounds fix it")).collect()
    }

    /// The arguments at which `subject` implements a trait.
    fn trait_args(&mut self, subject: Ty, of: TraitId) -> Tys {
        if let Some(known) = self.known.get(&(subject, of)) {
            return known.clone();
        }
        let program = self.program;
        let found = match self.types.head(subject) {
            Head::Param(index) => {
                let bounds = self.scope.get(index as usize).map_or(&[][..], |param| &param.bounds);
                bounds.iter().find(|bound| bound.id == of).map(|bound| bound.args.clone())
            }
            head => program.impl_of(of, head).and_then(|id| {
                let args = self.impl_args(id, subject);
                Some(self.types.substitute_all(&program.impls[id].of_trait.as_ref()?.args, &args))
            }),
        };
        let found = found.unwrap_or_else(|| program.traits[of].generics[1..].iter().map(|_| subject).collect());
        self.known.insert((subject, of), found.clone());
        found
    }

    /// Gives each parameter in `pattern` that has no argument yet the part of `ty` that stands in its place.
    fn fix(&self, pattern: Ty, ty: Ty, args: &mut [Option<Ty>], ready: &mut Vec<usize>) {
        let mut pending = vec![(pattern, ty)];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some((pattern, ty)) = pending.pop() {
            match self.types.head(pattern) {
                Head::Param(index) if args[index as usize].is_none() => {
                    args[index as usize] = Some(ty);
                    ready.push(index as usize);
                }
                head if self.types.has_params(pattern) && seen.insert(pattern) => {
                    let parts = if self.types.head(ty) == head { &self.types.args(ty)[..] } else { &[] };
                    let patterns = self.types.args(pattern).iter().enumerate();
                    pending.extend(patterns.map(|(index, &part)| (part, parts.get(index).copied().unwrap_or(ty))));
                }
                _ => {}
            }
        }
    }
}
