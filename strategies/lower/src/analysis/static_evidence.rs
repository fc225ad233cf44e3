//! Under `lookup=header`, a method without `self` is found in a table that the caller passes. A method that is itself
//! reached through a header has no caller that could pass its impl's tables. This finds one that uses such a table.

use monobox_lang::reach::{self, Use};
use monobox_lang::tree::{AdtOrigin, ExprKind, FnId, Instance, Program, TraitId, TypeParam};
use monobox_lang::types::{Head, Ty, Types};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::repr::static_bounds;

/// A hidden argument: the table of one bound of a function's parameter.
type Table = (FnId, u32, TraitId);

/// The first of `methods` that would lack a table. Only the bodies of the functions in `known` are read, and any other
/// function is taken to use all its tables.
pub fn needs_static_evidence(
    program: &Program,
    types: &mut Types,
    known: &FxHashSet<FnId>,
    mut methods: impl Iterator<Item = FnId>,
) -> Option<FnId> {
    let mut graph = Graph { program, types, known, used: Vec::new(), made_from: FxHashMap::default() };
    for &function in known {
        if tables_of(program, function, &program.functions[function].generics).next().is_some() {
            graph.scan(function);
        }
    }
    let mut used = FxHashSet::default();
    while let Some(table) = graph.used.pop() {
        if used.insert(table) {
            graph.used.extend(graph.made_from.remove(&table).unwrap_or_default());
        }
    }
    methods.find(|&method| {
        let function = &program.functions[method];
        let owner = function.owner.map(|owner| &program.impls[owner]).filter(|owner| owner.of_trait.is_some());
        owner.is_some_and(|owner| {
            function.has_self
                && closure_call(program, owner.self_ty).is_none()
                && tables_of(program, method, &owner.generics).any(|table| used.contains(&table))
        })
    })
}

fn tables_of<'a>(program: &'a Program, function: FnId, generics: &'a [TypeParam]) -> impl Iterator<Item = Table> + 'a {
    (0..)
        .zip(generics)
        .flat_map(move |(index, param)| static_bounds(program, param).map(move |of| (function, index, of)))
}

/// The method of a closure's own type. Whoever makes the closure stores its tables in it.
fn closure_call(program: &Program, ty: Ty) -> Option<FnId> {
    let Head::Adt(adt) = program.types.head(ty) else { return None };
    let adt = &program.adts[adt];
    matches!(adt.origin, AdtOrigin::Closure { .. }).then(|| program.impls[adt.impls[0]].functions[0])
}

struct Graph<'a> {
    program: &'a Program,
    types: &'a mut Types,
    known: &'a FxHashSet<FnId>,
    used: Vec<Table>,
    /// For each table, those of the callers that go into it.
    made_from: FxHashMap<Table, Vec<Table>>,
}

impl Graph<'_> {
    fn scan(&mut self, function: FnId) {
        let program = self.program;
        for used in reach::uses(program, function) {
            match (used.callee(program, self.types, &program.functions[function].generics), used) {
                (Some(callee), _) => self.call(function, &callee),
                (None, Use::Method(method)) => {
                    let declared = &program.traits[method.of].methods[method.index as usize];
                    let mut passed: Vec<_> = tables_of(program, function, &declared.generics)
                        .map(|(_, index, of)| (of, program.own_args_of(&method)[index as usize]))
                        .collect();
                    passed.extend((!declared.has_self).then_some((method.of, method.self_ty())));
                    for (of, ty) in passed {
                        let sources = self.sources(function, of, ty);
                        self.used.extend(sources);
                    }
                }
                (None, _) => {}
            }
        }
        for expr in program.functions[function].body.iter().flat_map(|body| &body.exprs) {
            if let (ExprKind::Construct { .. }, Some(call)) = (&expr.kind, closure_call(program, expr.ty)) {
                self.call(function, &Instance { function: call, args: program.types.args(expr.ty).clone() });
            }
        }
    }

    fn call(&mut self, caller: FnId, callee: &Instance) {
        let program = self.program;
        for table @ (_, index, of) in tables_of(program, callee.function, &program.functions[callee.function].generics)
        {
            let sources = self.sources(caller, of, callee.args[index as usize]);
            match self.known.contains(&callee.function) {
                true => self.made_from.entry(table).or_default().extend(sources),
                false => self.used.extend(sources),
            }
        }
    }

    /// The tables of the function `within` from which the table for a type is made.
    fn sources(&mut self, within: FnId, of: TraitId, ty: Ty) -> Vec<Table> {
        let program = self.program;
        let (mut sources, mut pending, mut seen) = (Vec::new(), vec![(of, ty)], FxHashSet::default());
        while let Some((of, ty)) = pending.pop() {
            match self.types.head(ty) {
                Head::Param(index) => sources.push((within, index, of)),
                head if self.types.has_params(ty) && seen.insert((of, ty)) => {
                    let owner = program.impl_of(of, head).expect("the checker found the impl");
                    let arguments = program.impl_args(self.types, owner, ty, &program.functions[within].generics);
                    let parts = tables_of(program, within, &program.impls[owner].generics);
                    pending.extend(parts.map(|(_, index, of)| (of, arguments[index as usize])));
                }
                _ => {}
            }
        }
        sources
    }
}
