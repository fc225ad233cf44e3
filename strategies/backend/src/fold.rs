//! Finds functions that are identical to others.

use monobox_ir::{FuncId, Symbol};
use rustc_hash::FxHashMap;

use crate::Module;
use crate::code::{Code, Referent, Relocation};

/// Each function that is left out, and the one that stands for it.
pub struct Folding(FxHashMap<FuncId, FuncId>);

impl Folding {
    /// Callees come first in a module, so callers of merged functions merge too. Mutual recursion does not.
    pub fn new(module: &Module, may_fold: impl Fn(FuncId) -> bool) -> Folding {
        let mut folding = Folding(FxHashMap::default());
        let mut firsts = FxHashMap::default();
        for (function, code) in module.functions.iter().filter(|(id, _)| module.options.fold && may_fold(*id)) {
            let Code { bytes, relocations, stack_map, .. } = code;
            let referents = relocations.iter().map(|&Relocation { offset, referent, .. }| match referent {
                Referent::Symbol(Symbol::Func(callee)) if callee == *function => (offset, None),
                Referent::Symbol(Symbol::Func(callee)) => {
                    (offset, Some(Referent::Symbol(Symbol::Func(folding.kept(callee)))))
                }
                _ => (offset, Some(referent)),
            });
            let first = *firsts.entry((bytes, stack_map, referents.collect::<Vec<_>>())).or_insert(*function);
            if first != *function {
                folding.0.insert(*function, first);
            }
        }
        folding
    }

    /// The function whose code this one uses.
    pub fn kept(&self, function: FuncId) -> FuncId {
        self.0.get(&function).copied().unwrap_or(function)
    }

    pub fn kept_functions<'a>(&self, module: &'a Module) -> Vec<&'a (FuncId, Code)> {
        module.functions.iter().filter(|(function, _)| !self.0.contains_key(function)).collect()
    }
}
