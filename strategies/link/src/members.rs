//! The members of the generic types that some code uses, for `-T all`.

use indexmap::IndexSet;
use monobox_lang::deep;
use monobox_lang::tree::{Instance, Program, TraitId, TypeParam};
use monobox_lang::types::{Head, Ty, Types, Tys};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Those whose bounds hold and that have no parameters of their own, as `instantiate` has it for a type.
pub fn of_used_types<'a>(
    program: &Program,
    types: &mut Types,
    code: impl IntoIterator<Item = &'a Instance>,
) -> Vec<Instance> {
    let mut used = IndexSet::<Ty, FxBuildHasher>::default();
    for instance in code {
        let exprs = program.functions[instance.function].body.iter().flat_map(|body| &body.exprs);
        used.extend(exprs.map(|expr| types.substitute(expr.ty, &instance.args)));
    }
    let mut solver = Solver { program, types, known: FxHashMap::default() };
    let mut members = Vec::new();
    for ty in used {
        let Head::Adt(adt) = solver.types.head(ty) else { continue };
        for &id in program.adts[adt].impls.iter().filter(|&&id| !program.impls[id].generics.is_empty()) {
            let args = program.impl_args(solver.types, id, ty, &[]);
            for &function in &program.impls[id].functions {
                let generics = &program.functions[function].generics;
                if generics.len() == args.len() && solver.bounds_hold(generics, &args) {
                    members.push(Instance { function, args: args.clone() });
                }
            }
        }
    }
    members
}

struct Solver<'a> {
    program: &'a Program,
    types: &'a mut Types,
    /// The arguments at which a type implements a trait, if it does.
    known: FxHashMap<(TraitId, Ty), Option<Tys>>,
}

impl Solver<'_> {
    fn bounds_hold(&mut self, generics: &[TypeParam], arguments: &[Ty]) -> bool {
        generics.iter().zip(arguments).all(|(param, &argument)| {
            param.bounds.iter().all(|bound| {
                self.implemented(bound.id, argument) == Some(self.types.substitute_all(&bound.args, arguments))
            })
        })
    }

    fn implemented(&mut self, of: TraitId, ty: Ty) -> Option<Tys> {
        if let Some(known) = self.known.get(&(of, ty)) {
            return known.clone();
        }
        let program = self.program;
        let id = program.impl_of(of, self.types.head(ty))?;
        let (owner, arguments) = (&program.impls[id], program.impl_args(self.types, id, ty, &[]));
        // A bound that leads back to itself does not hold.
        self.known.insert((of, ty), None);
        let of_trait = owner.of_trait.as_ref().filter(|_| deep(|| self.bounds_hold(&owner.generics, &arguments)));
        let found = of_trait.map(|of_trait| self.types.substitute_all(&of_trait.args, &arguments));
        self.known.insert((of, ty), found.clone());
        found
    }
}
