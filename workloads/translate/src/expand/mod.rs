//! Expansion: a program with each instance copied out, as if its author had had no generics.
//!
//! Invariant: no type parameter is left but each trait's `Self`, and every body keeps its locals and expressions, in
//! their order. Only what they name changes. So the two forms of a program differ in their generics and nothing else.
//!
//! A trait remains only where a `dyn` needs it. Any other method becomes a member of its type, or a free function.

mod bodies;
mod functions;
mod types;

use monobox_lang::reach;
use monobox_lang::tree::{AdtId, Bench, ExprKind, FnId, ImplId, Instance, Program, Span, StaticId, TraitId, TraitRef};
use monobox_lang::types::{Ty, Types, Tys};
use rustc_hash::FxHashMap;

use crate::Reason;
use crate::limits::{self, at_most};

/// Each instance is a copy of a body, so a small program can make very many.
const EXPRESSIONS: usize = 4_000_000;

/// Why a program has no expansion, and where.
type Failure = (Span, Reason);

/// What the entry points of `source` reach, as a program that does the same without generics.
pub fn expand(source: &Program) -> Result<Program, Failure> {
    let mut types = source.types.clone();
    let instances = limits::instances(source, &mut types)?;
    let mut expander = Expander::new(source, types);
    // Whether a method belongs to a trait's impl must be known before any call of it is copied.
    let mut expressions = 0;
    for Instance { function, args } in &instances {
        let function = &source.functions[*function];
        let body = function.body.as_ref().expect("a whole program has every body");
        expressions += body.exprs.len();
        at_most(EXPRESSIONS, "expressions in all instances", expressions).map_err(|reason| (function.span, reason))?;
        for expr in &body.exprs {
            if let ExprKind::ToDyn(value) = expr.kind {
                let [value, object] = [body[value].ty, expr.ty].map(|ty| expander.types.substitute(ty, args));
                expander.implement_object(value, object);
            }
        }
    }
    expander.out.main = source.main.map(|id| expander.function(reach::plain(id)));
    expander.out.bench = source.bench.map(|bench| Bench {
        function: expander.function(reach::plain(bench.function)),
        setup: bench.setup.map(|id| expander.function(reach::plain(id))),
        ..bench
    });
    expander.finish()
}

/// The keys of its maps are in terms of `source` and `types`, and their values in terms of `out`.
struct Expander<'a> {
    source: &'a Program,
    /// The source's, and those that substitution adds.
    types: Types,
    out: Program,
    copied_types: FxHashMap<Ty, Ty>,
    traits: FxHashMap<TraitRef, TraitId>,
    /// The impls that a `dyn` may find, by their type and trait.
    object_impls: FxHashMap<(Ty, TraitId), ImplId>,
    functions: FxHashMap<Instance, FnId>,
    statics: FxHashMap<(StaticId, Tys), StaticId>,
    /// The items that have an id, but not yet their contents.
    pending: Vec<Pending>,
}

enum Pending {
    Adt(AdtId, Ty),
    Trait(TraitId, TraitRef),
    /// With its type, and its trait.
    Impl(ImplId, Ty, TraitRef),
    Function(FnId, Instance),
}

impl<'a> Expander<'a> {
    fn new(source: &'a Program, types: Types) -> Expander<'a> {
        let out = Program {
            units: source.units.clone(),
            root: source.root,
            types: Types::default(),
            adts: Default::default(),
            traits: Default::default(),
            impls: Default::default(),
            functions: Default::default(),
            statics: Default::default(),
            directives: Vec::new(),
            main: None,
            bench: None,
        };
        Expander {
            source,
            types,
            out,
            copied_types: FxHashMap::default(),
            traits: FxHashMap::default(),
            object_impls: FxHashMap::default(),
            functions: FxHashMap::default(),
            statics: FxHashMap::default(),
            pending: Vec::new(),
        }
    }

    /// Takes the newest item first, so that a type which refers to ever larger ones soon shows itself.
    fn finish(mut self) -> Result<Program, Failure> {
        while let Some(item) = self.pending.pop() {
            match item {
                Pending::Adt(id, ty) => self.fill_adt(id, ty)?,
                Pending::Trait(id, of) => self.fill_trait(id, &of)?,
                Pending::Impl(id, ty, of) => self.fill_impl(id, ty, &of),
                Pending::Function(id, instance) => self.fill_function(id, &instance),
            }
        }
        Ok(self.out)
    }

    /// `Pair<i64, str>`. It is for people, and need not be unique.
    fn name_at(&self, name: &str, args: &[Ty]) -> String {
        let no_params: &[&str] = &[];
        let args = args.iter().map(|&ty| self.source.type_name(&self.types, ty, no_params));
        format!("{name}{}", crate::code::angled(args))
    }
}
