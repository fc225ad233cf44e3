//! The members of the generic types that some code uses, for `-T all`.

use indexmap::IndexSet;
use monobox_lang::deep;
use monobox_lang::tree::{ImplId, Instance, Program};
use monobox_lang::types::{Head, Ty, Types};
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
        let (Head::Adt(adt), args) = (solver.types.head(ty), solver.types.args(ty).clone()) else { continue };
        for &id in program.adts[adt].impls.iter().filter(|&&id| !args.is_empty() && solver.applies(id, ty)) {
            let functions = program.impls[id].functions.iter();
            let plain = functions.filter(|&&function| program.functions[function].generics.len() == args.len());
            members.extend(plain.map(|&function| Instance { function, args: args.clone() }));
        }
    }
    members
}

struct Solver<'a> {
    program: &'a Program,
    types: &'a mut Types,
    known: FxHashMap<(ImplId, Ty), bool>,
}

impl Solver<'_> {
    /// Whether an exact type meets the bounds of an impl for its constructor.
    fn applies(&mut self, id: ImplId, ty: Ty) -> bool {
        if let Some(&known) = self.known.get(&(id, ty)) {
            return known;
        }
        let (program, arguments) = (self.program, self.types.args(ty).clone());
        let applies = program.impls[id].generics.iter().zip(arguments.iter()).all(|(param, &argument)| {
            param.bounds.iter().all(|bound| {
                let Some(found) = program.impl_of(bound.id, self.types.head(argument)) else { return false };
                let (implemented, inner) = (&program.impls[found].of_trait, self.types.args(argument).clone());
                let given = implemented.as_ref().map(|of| self.types.substitute_all(&of.args, &inner));
                given == Some(self.types.substitute_all(&bound.args, &arguments))
                    && deep(|| self.applies(found, argument))
            })
        });
        self.known.insert((id, ty), applies);
        applies
    }
}
