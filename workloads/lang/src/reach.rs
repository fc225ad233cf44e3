//! What a program's entry points reach, instance by instance.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::tree::{Body, ExprKind, FnId, Instance, Program, StaticId, TraitId};
use crate::types::{Ty, Types, Tys};

/// The most instances of generics that a program may have.
pub const MAX_INSTANCES: usize = 100_000;
/// A function that recurs this often on one chain of calls, at ever deeper types, is taken to do so for ever.
const MAX_GROWTH: u32 = 64;

/// An item that a body names, at types that may mention the body's parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Use {
    /// Called, or taken as a value.
    Function(Instance),
    Method {
        of: TraitId,
        method: u32,
        receiver: Ty,
    },
    Static(StaticId, Tys),
}

impl Use {
    /// The use that an expression itself makes, not counting its parts.
    pub fn of(kind: &ExprKind, body: &Body) -> Option<Use> {
        match kind {
            ExprKind::Call(instance, _) | ExprKind::Function(instance) => {
                Some(Use::Function(Instance::clone(instance)))
            }
            ExprKind::CallTrait(bound, method, args) => {
                Some(Use::Method { of: bound.id, method: *method, receiver: body.exprs[args[0]].ty })
            }
            ExprKind::Static(id, args) => Some(Use::Static(*id, args.clone())),
            _ => None,
        }
    }

    /// The types that choose its instance.
    pub fn types(&self) -> &[Ty] {
        match self {
            Use::Function(Instance { args, .. }) | Use::Static(_, args) => args,
            Use::Method { receiver, .. } => std::slice::from_ref(receiver),
        }
    }

    pub fn substitute(&self, types: &mut Types, args: &[Ty]) -> Use {
        match self {
            Use::Function(callee) => {
                Use::Function(Instance { function: callee.function, args: types.substitute_all(&callee.args, args) })
            }
            &Use::Method { of, method, receiver } => {
                Use::Method { of, method, receiver: types.substitute(receiver, args) }
            }
            Use::Static(id, own) => Use::Static(*id, types.substitute_all(own, args)),
        }
    }

    /// The instance that it calls, or the `specialize` item that replaces that instance.
    /// `None` for a static, and for a method of a type whose constructor is not known.
    pub fn callee(&self, program: &Program, types: &Types) -> Option<Instance> {
        match self {
            Use::Function(instance) => Some(program.specialization(instance).map_or_else(|| instance.clone(), plain)),
            &Use::Method { of, method, receiver } => program.resolve(types, of, method, receiver),
            Use::Static(..) => None,
        }
    }
}

/// The one instance of a function that has no generics.
pub fn plain(function: FnId) -> Instance {
    Instance { function, args: Tys::default() }
}

/// A function's distinct uses, those of its closures included, in a fixed order.
pub fn uses(program: &Program, function: FnId) -> IndexSet<Use, FxBuildHasher> {
    let body = program.functions[function].body.iter();
    body.flat_map(|body| body.exprs.iter().filter_map(|expr| Use::of(&expr.kind, body))).collect()
}

/// `main` and the bench function.
pub fn entry_points(program: &Program) -> impl Iterator<Item = FnId> {
    program.main.into_iter().chain(program.bench.map(|bench| bench.function))
}

/// Why the instances cannot be listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unbounded {
    PolymorphicRecursion(FnId),
    TooManyInstances,
}

/// How a function's types have grown along the current chain of calls.
#[derive(Clone, Copy, Default)]
struct Growth {
    depth: u32,
    times: u32,
}

struct Frame {
    instance: Instance,
    next_use: usize,
    outer_growth: Growth,
}

/// Every instance that `roots` reach, depth first. The types that they need are added to `types`.
pub fn instances(
    program: &Program,
    types: &mut Types,
    roots: impl IntoIterator<Item = Instance>,
) -> Result<IndexSet<Instance, FxBuildHasher>, Unbounded> {
    instances_where(program, types, roots, &mut |_, _| true)
}

/// As [`instances`], but one that `enters` rejects is left out, with all that only it reaches.
pub fn instances_where(
    program: &Program,
    types: &mut Types,
    roots: impl IntoIterator<Item = Instance>,
    enters: &mut dyn FnMut(&mut Types, &Instance) -> bool,
) -> Result<IndexSet<Instance, FxBuildHasher>, Unbounded> {
    let mut found = IndexSet::default();
    let mut generic = 0;
    let mut known_uses = FxHashMap::default();
    let mut growth = FxHashMap::<FnId, Growth>::default();
    let mut chain: Vec<Frame> = Vec::new();
    let mut roots = roots.into_iter();
    loop {
        let next = if let Some(frame) = chain.last_mut() {
            let function = frame.instance.function;
            let uses = known_uses.entry(function).or_insert_with(|| uses(program, function));
            let Some(used) = uses.get_index(frame.next_use) else {
                growth.insert(function, frame.outer_growth);
                chain.pop();
                continue;
            };
            frame.next_use += 1;
            used.substitute(types, &frame.instance.args).callee(program, types)
        } else {
            let Some(root) = roots.next() else { return Ok(found) };
            Some(root)
        };
        let Some(instance) = next.filter(|next| !found.contains(next) && enters(types, next)) else { continue };
        found.insert(instance.clone());

        generic += usize::from(!instance.args.is_empty());
        if generic > MAX_INSTANCES {
            return Err(Unbounded::TooManyInstances);
        }
        let depth = instance.args.iter().map(|&arg| types.depth(arg)).max().unwrap_or(0);
        let grown = growth.entry(instance.function).or_default();
        let outer_growth = *grown;
        if depth > grown.depth {
            *grown = Growth { depth, times: grown.times + 1 };
        }
        if grown.times > MAX_GROWTH {
            return Err(Unbounded::PolymorphicRecursion(instance.function));
        }
        chain.push(Frame { instance, next_use: 0, outer_growth });
    }
}
