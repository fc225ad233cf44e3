//! What a program's entry points reach, instance by instance.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::tree::{ExprKind, FnId, Instance, Method, Program, StaticId, TypeParam};
use crate::types::{Head, Ty, Types, Tys};

/// The most instances of generics that a program may have.
pub const MAX_INSTANCES: usize = 100_000;
/// A function that recurs this often on one chain of calls, at ever deeper types, is taken to do so for ever.
const MAX_GROWTH: u32 = 64;

/// An item that a body names, at types that may mention the body's parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Use {
    /// Called, or taken as a value.
    Function(Instance),
    Method(Method),
    Static(StaticId, Tys),
}

impl Use {
    /// The use that an expression itself makes, not counting its parts or the methods that a `ToDyn` needs.
    pub fn of(kind: &ExprKind) -> Option<Use> {
        match kind {
            ExprKind::Call(instance, _) | ExprKind::Function(instance) => {
                Some(Use::Function(Instance::clone(instance)))
            }
            ExprKind::CallTrait(method, _) => Some(Use::Method(Method::clone(method))),
            ExprKind::Static(id, args) => Some(Use::Static(*id, args.clone())),
            _ => None,
        }
    }

    /// Its type arguments.
    pub fn types(&self) -> &[Ty] {
        match self {
            Use::Function(Instance { args, .. }) | Use::Method(Method { args, .. }) | Use::Static(_, args) => args,
        }
    }

    pub fn substitute(&self, types: &mut Types, args: &[Ty]) -> Use {
        let args = types.substitute_all(self.types(), args);
        match *self {
            Use::Function(Instance { function, .. }) => Use::Function(Instance { function, args }),
            Use::Method(Method { of, index, .. }) => Use::Method(Method { of, index, args }),
            Use::Static(id, _) => Use::Static(id, args),
        }
    }

    /// The instance that it calls, or the `specialize` item that replaces that instance. `scope` has the parameters
    /// that its types name. `None` for a static, and for a method of a type whose constructor is not known.
    pub fn callee(&self, program: &Program, types: &mut Types, scope: &[TypeParam]) -> Option<Instance> {
        let instance = match self {
            Use::Function(instance) => instance.clone(),
            Use::Method(method) => program.resolve(types, method, scope)?,
            Use::Static(..) => return None,
        };
        Some(program.specialization(&instance).map_or(instance, plain))
    }
}

/// The one instance of a function that has no generics.
pub fn plain(function: FnId) -> Instance {
    Instance { function, args: Tys::default() }
}

/// A function's distinct uses, those of its closures included, in a fixed order. Making a `dyn` uses each of the
/// methods that it looks up.
pub fn uses(program: &Program, function: FnId) -> IndexSet<Use, FxBuildHasher> {
    let mut uses = IndexSet::default();
    let Some(body) = &program.functions[function].body else { return uses };
    for expr in &body.exprs {
        match expr.kind {
            ExprKind::ToDyn(value) => uses.extend(dyn_methods(program, body[value].ty, expr.ty).map(Use::Method)),
            ref kind => uses.extend(Use::of(kind)),
        }
    }
    uses
}

/// [`Program::object_methods`] for a `ToDyn` in the program that makes an `object` of a `value`.
pub fn dyn_methods(program: &Program, value: Ty, object: Ty) -> impl Iterator<Item = Method> {
    let types = &program.types;
    let Head::Dyn(of) = types.head(object) else { unreachable!("a `ToDyn` makes a `dyn`") };
    let outer: Vec<Ty> = [object].iter().chain(types.args(object).iter()).copied().collect();
    program.object_methods(of).map(move |(bound, index)| {
        let args = bound.args.iter().map(|&arg| types.substituted(arg, &outer));
        Method { of: bound.id, index, args: [value].into_iter().chain(args).collect() }
    })
}

/// `main`, the bench function and its set-up.
pub fn entry_points(program: &Program) -> impl Iterator<Item = FnId> {
    let bench = program.bench.into_iter().flat_map(|bench| [bench.function].into_iter().chain(bench.setup));
    program.main.into_iter().chain(bench)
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
            used.substitute(types, &frame.instance.args).callee(program, types, &[])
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
