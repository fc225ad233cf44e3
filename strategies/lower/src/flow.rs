//! What a program reaches, found without listing instances: which type constructors each parameter can have.
//!
//! All uses of a constructor share one set for each of its arguments, so the answer is finite, also under
//! polymorphic recursion, and errs only towards reaching more.

use indexmap::{IndexMap, IndexSet};
use monobox_lang::deep;
use monobox_lang::reach::{self, Use};
use monobox_lang::tree::{FnId, Program, StaticId, TraitId};
use monobox_lang::types::{Head, Prim, Ty};
use rustc_hash::{FxBuildHasher, FxHashSet};

type Set<T> = IndexSet<T, FxBuildHasher>;

/// A trait's method.
pub type Selector = (TraitId, u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Param(FnId, u32),
    Argument(Head, u32),
}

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
    pending: Vec<(Node, Head)>,
    seen_types: FxHashSet<(FnId, Ty)>,
}

impl<'p> Flow<'p> {
    pub fn new(program: &'p Program) -> Self {
        let (nodes, statics, pending, seen_types) = Default::default();
        let functions = reach::entry_points(program).collect();
        let mut flow = Flow { program, nodes, functions, statics, pending, seen_types };
        let mut scanned = 0;
        loop {
            if let Some((node, head)) = flow.pending.pop() {
                flow.add_head(node, head);
            } else if let Some(&function) = flow.functions.get_index(scanned) {
                scanned += 1;
                flow.scan(function);
            } else {
                return flow;
            }
        }
    }

    /// The constructors that a function's parameter can have, among those that implement the trait.
    pub fn receivers(&self, function: FnId, param: u32, of: TraitId) -> impl Iterator<Item = Head> {
        self.nodes.get(&Node::Param(function, param)).into_iter().flat_map(move |node| self.implementors(node, of))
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

    fn scan(&mut self, function: FnId) {
        let program = self.program;
        self.functions.extend(&program.functions[function].specializations);
        for used in reach::uses(program, function) {
            match used {
                Use::Static(id, _) => drop(self.statics.insert(id)),
                Use::Function(callee) => self.call(function, callee.function, &callee.args),
                Use::Method(method) => match program.types.head(method.self_ty()) {
                    Head::Param(index) => self.add_selector(Node::Param(function, index), (method.of, method.index)),
                    head => {
                        let owner = program.impl_of(method.of, head).expect("the checker found the impl");
                        let callee = program.impls[owner].functions[method.index as usize];
                        self.call(function, callee, program.types.args(method.self_ty()));
                    }
                },
            }
        }
    }

    fn call(&mut self, caller: FnId, callee: FnId, arguments: &[Ty]) {
        self.functions.insert(callee);
        for (index, &argument) in arguments.iter().enumerate() {
            self.add_type(Node::Param(callee, index as u32), caller, argument);
        }
    }

    fn add_type(&mut self, node: Node, within: FnId, ty: Ty) {
        let types = &self.program.types;
        let head = types.head(ty);
        if let Head::Param(index) = head {
            return self.add_edge(Node::Param(within, index), node);
        }
        self.pending.push((node, head));
        if self.seen_types.insert((within, ty)) {
            for (index, &argument) in types.args(ty).iter().enumerate() {
                deep(|| self.add_type(Node::Argument(head, index as u32), within, argument));
            }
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

    fn dispatch(&mut self, (of, method): Selector, head: Head) {
        let Some(owner) = self.program.impl_of(of, head) else { return };
        let owner = &self.program.impls[owner];
        let callee = owner.functions[method as usize];
        self.functions.insert(callee);
        for index in 0..owner.generics.len() as u32 {
            self.add_edge(Node::Argument(head, index), Node::Param(callee, index));
        }
    }
}
