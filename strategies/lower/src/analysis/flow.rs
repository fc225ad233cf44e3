//! What a program reaches, found without listing instances: which type constructors each parameter can have.
//!
//! All uses of an impl share one set for each of its parameters, so the answer is finite, also under polymorphic
//! recursion, and errs only towards reaching more.

use indexmap::{IndexMap, IndexSet};
use monobox_lang::deep;
use monobox_lang::reach::{self, Use};
use monobox_lang::tree::{FnId, ImplId, Method, Program, StaticId, TraitId, TypeParam};
use monobox_lang::types::{Head, Prim, Ty, Types};
use rustc_hash::{FxBuildHasher, FxHashSet};

type Set<T> = IndexSet<T, FxBuildHasher>;

/// A trait's method.
pub type Selector = (TraitId, u32);

/// What has type parameters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Function(FnId),
    Impl(ImplId),
    /// Only its own parameters count.
    Method(Selector),
}

/// A type parameter, by its position.
type Node = (Item, u32);

#[derive(Default)]
struct Constraints {
    heads: Set<Head>,
    flows_to: Set<Node>,
    /// The methods that are called on it.
    selectors: Set<Selector>,
}

pub struct Flow<'p> {
    program: &'p Program,
    nodes: IndexMap<Node, Constraints, FxBuildHasher>,
    pub functions: Set<FnId>,
    pub statics: Set<StaticId>,
    /// The methods of impls that a call on a type parameter may run.
    pub dispatched: Set<FnId>,
    pending: Vec<(Node, Head)>,
    met_bounds: FxHashSet<(FnId, TraitId, Ty)>,
}

impl<'p> Flow<'p> {
    pub fn new(program: &'p Program, types: &mut Types) -> Self {
        let (nodes, statics, dispatched, pending, met_bounds) = Default::default();
        let functions = reach::entry_points(program).collect();
        let mut flow = Flow { program, nodes, functions, statics, dispatched, pending, met_bounds };
        let mut scanned = 0;
        loop {
            if let Some((node, head)) = flow.pending.pop() {
                flow.add_head(node, head);
            } else if let Some(&function) = flow.functions.get_index(scanned) {
                scanned += 1;
                flow.scan(types, function);
            } else {
                return flow;
            }
        }
    }

    /// The constructors that a function's parameter can have, among those that implement the trait.
    pub fn receivers(&self, function: FnId, param: u32, of: TraitId) -> impl Iterator<Item = Head> {
        self.nodes.get(&(Item::Function(function), param)).into_iter().flat_map(move |node| self.implementors(node, of))
    }

    /// For each method that is called on a parameter, the constructors that the parameter can have.
    pub fn dispatches(&self) -> impl Iterator<Item = (Selector, Vec<Head>)> {
        self.nodes.values().flat_map(move |node| {
            node.selectors.iter().map(move |&selector| (selector, self.implementors(node, selector.0).collect()))
        })
    }

    /// The primitives that reached code has as a type argument, at any depth.
    pub fn primitive_arguments(&self) -> Vec<Prim> {
        let types = &self.program.types;
        let bodies = self.functions.iter().filter_map(|&function| self.program.functions[function].body.as_ref());
        let mut seen: Set<Ty> = bodies.flat_map(|body| body.exprs.iter().map(|expr| expr.ty)).collect();
        let mut heads: FxHashSet<Head> = self.nodes.values().flat_map(|node| node.heads.iter().copied()).collect();
        let mut next = 0;
        while let Some(&ty) = seen.get_index(next) {
            next += 1;
            seen.extend(types.args(ty).iter().copied());
            heads.extend(types.args(ty).iter().map(|&argument| types.head(argument)));
        }
        Prim::ALL.into_iter().filter(|&prim| heads.contains(&Head::Prim(prim))).collect()
    }

    fn implementors(&self, node: &Constraints, of: TraitId) -> impl Iterator<Item = Head> {
        node.heads.iter().copied().filter(move |&head| self.program.impl_of(of, head).is_some())
    }

    fn scan(&mut self, types: &mut Types, function: FnId) {
        let program = self.program;
        self.functions.extend(&program.functions[function].specializations);
        for used in reach::uses(program, function) {
            let callee = match used {
                Use::Static(id, _) => {
                    self.statics.insert(id);
                    continue;
                }
                Use::Function(callee) => callee,
                Use::Method(method) => match program.resolve(types, &method, &program.functions[function].generics) {
                    Some(callee) => callee,
                    None => {
                        self.call_on_parameter(types, function, &method);
                        continue;
                    }
                },
            };
            self.functions.insert(callee.function);
            let generics = &program.functions[callee.function].generics;
            self.pass(types, function, Item::Function(callee.function), generics, &callee.args);
        }
    }

    fn call_on_parameter(&mut self, types: &mut Types, within: FnId, method: &Method) {
        let (program, selector) = (self.program, (method.of, method.index));
        let Head::Param(index) = types.head(method.self_ty()) else { unreachable!("the checker found the impl") };
        self.add_selector((Item::Function(within), index), selector);
        let generics = &program.traits[method.of].methods[method.index as usize].generics;
        self.pass(types, within, Item::Method(selector), generics, program.own_args_of(method));
    }

    /// The function `within` gives these arguments to an item's parameters.
    fn pass(&mut self, types: &mut Types, within: FnId, to: Item, generics: &[TypeParam], arguments: &[Ty]) {
        for (index, (param, &argument)) in (0..).zip(generics.iter().zip(arguments)) {
            match types.head(argument) {
                Head::Param(own) => self.add_edge((Item::Function(within), own), (to, index)),
                head => {
                    self.pending.push(((to, index), head));
                    param.bounds.iter().for_each(|bound| self.meet_bound(types, within, bound.id, argument));
                }
            }
        }
    }

    /// An impl gets its arguments where it meets a bound.
    fn meet_bound(&mut self, types: &mut Types, within: FnId, of: TraitId, ty: Ty) {
        let program = self.program;
        if self.met_bounds.insert((within, of, ty)) {
            let owner = program.impl_of(of, types.head(ty)).expect("the checker found the impl");
            let arguments = program.impl_args(types, owner, ty, &program.functions[within].generics);
            deep(|| self.pass(types, within, Item::Impl(owner), &program.impls[owner].generics, &arguments));
        }
    }

    fn add_edge(&mut self, from: Node, to: Node) {
        let from = self.nodes.entry(from).or_default();
        if from.flows_to.insert(to) {
            self.pending.extend(from.heads.iter().map(|&head| (to, head)));
        }
    }

    fn add_selector(&mut self, node: Node, selector: Selector) {
        let node = self.nodes.entry(node).or_default();
        if node.selectors.insert(selector) {
            for head in node.heads.clone() {
                self.dispatch(selector, head);
            }
        }
    }

    fn add_head(&mut self, node: Node, head: Head) {
        let node = self.nodes.entry(node).or_default();
        if node.heads.insert(head) {
            self.pending.extend(node.flows_to.iter().map(|&to| (to, head)));
            for selector in node.selectors.clone() {
                self.dispatch(selector, head);
            }
        }
    }

    fn dispatch(&mut self, selector: Selector, head: Head) {
        let program = self.program;
        let Some(owner) = program.impl_of(selector.0, head) else { return };
        let callee = program.impls[owner].functions[selector.1 as usize];
        self.functions.insert(callee);
        if !self.dispatched.insert(callee) {
            return;
        }
        let outer = program.impls[owner].generics.len() as u32;
        for index in 0..program.functions[callee].generics.len() as u32 {
            let from = index.checked_sub(outer).map_or((Item::Impl(owner), index), |own| (Item::Method(selector), own));
            self.add_edge(from, (Item::Function(callee), index));
        }
    }
}
