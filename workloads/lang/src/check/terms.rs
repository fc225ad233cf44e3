//! Types that may still be open, and their unification.
//!
//! Invariant: two terms are linked once they are unified, so every walk costs in proportion to distinct parts.
//! The occurs check looks only a short way, or a body's cost would be quadratic; [`Terms::resolve`] finds the rest.

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use thin_vec::ThinVec;

use crate::types::{Head, Prim, Ty, Types, Tys};

define_index_type! { pub struct OpenId = u32; }
define_index_type! { pub struct ObligationId = u32; }

/// The constructor of `[P]` in a term, with `P` for its argument, since `P` may be open.
pub const PRIM_ARRAY: Head = Head::Opaque(0);
/// Stands in a signature for a type that has an error.
const ERROR: Head = Head::Opaque(1);
/// How far the walks go that need not be complete, and how deep unification goes before it guards against cycles.
const NEAR: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Term {
    Known(Ty),
    Open(OpenId),
    Error,
}

pub type TermList = SmallVec<[Term; 4]>;

/// What a variable may become, and what it is if nothing fixes it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Any,
    Diverging,
    Integer,
    Float,
}

impl Class {
    pub fn admits(self, head: Head) -> bool {
        match self {
            Class::Any | Class::Diverging => true,
            Class::Integer => matches!(head, Head::Prim(prim) if prim.is_integer()),
            Class::Float => matches!(head, Head::Prim(prim) if prim.is_float()),
        }
    }
}

enum Node {
    /// With the obligations that wait for its constructor.
    Variable(Class, ThinVec<ObligationId>),
    Applied(Head, ThinVec<Term>),
    Link(Term),
    Resolving,
}

pub enum Unresolved {
    Open,
    Infinite,
}

pub struct Terms {
    pub types: Types,
    nodes: IndexVec<OpenId, Node>,
    /// Obligations that are ready to be tried.
    pub woken: Vec<ObligationId>,
    prims: [Term; Prim::ALL.len()],
    pub unit: Term,
    pub str: Term,
}

impl Terms {
    pub fn new() -> Terms {
        let mut types = Types::default();
        let mut leaf = |head| Term::Known(types.leaf(head));
        let (prims, unit, str) = (Prim::ALL.map(|prim| leaf(Head::Prim(prim))), leaf(Head::Unit), leaf(Head::Str));
        Terms { types, nodes: IndexVec::new(), woken: Vec::new(), prims, unit, str }
    }

    pub fn forget_open_terms(&mut self) {
        self.nodes.clear();
    }

    pub fn prim(&self, prim: Prim) -> Term {
        self.prims[prim as usize]
    }

    pub fn variable(&mut self, class: Class) -> Term {
        Term::Open(self.nodes.push(Node::Variable(class, ThinVec::new())))
    }

    pub fn fresh(&mut self) -> Term {
        self.variable(Class::Any)
    }

    pub fn known(&self, ty: Ty) -> Term {
        if self.types.has_opaque(ty) { Term::Error } else { Term::Known(ty) }
    }

    pub fn fresh_list(&mut self, count: usize) -> TermList {
        (0..count).map(|_| self.fresh()).collect()
    }

    /// The inverse of [`Terms::known`], for a term that is open only after an error.
    pub fn closed(&mut self, term: Term) -> Ty {
        self.resolve(term).unwrap_or_else(|_| self.types.leaf(ERROR))
    }

    pub fn closed_all(&mut self, terms: &[Term]) -> Tys {
        terms.iter().map(|&term| self.closed(term)).collect()
    }

    /// The same type without variables or links, so that it outlasts the open terms.
    pub fn lasting(&mut self, term: Term) -> Term {
        let ty = self.closed(term);
        self.known(ty)
    }

    pub fn apply(&mut self, head: Head, args: &[Term]) -> Term {
        let args: TermList = args.iter().map(|&arg| self.find(arg)).collect();
        if args.contains(&Term::Error) {
            return Term::Error;
        }
        let known = args.iter().map(|&arg| if let Term::Known(ty) = arg { Some(ty) } else { None });
        match known.collect::<Option<SmallVec<[Ty; 4]>>>() {
            Some(known) => self.intern(head, &known).map_or(Term::Error, Term::Known),
            None => Term::Open(self.nodes.push(Node::Applied(head, args[..].into()))),
        }
    }

    fn intern(&mut self, head: Head, args: &[Ty]) -> Option<Ty> {
        match head {
            PRIM_ARRAY => self.types.as_prim(args[0]).map(|prim| self.types.leaf(Head::PrimArray(prim))),
            _ => Some(self.types.apply(head, args)),
        }
    }

    /// A type from a signature, with `args` for its parameters.
    pub fn instantiate(&mut self, ty: Ty, args: &[Term]) -> Term {
        self.instantiate_shared(ty, args, &mut FxHashMap::default())
    }

    pub fn instantiate_all(&mut self, tys: &[Ty], args: &[Term]) -> TermList {
        tys.iter().map(|&ty| self.instantiate(ty, args)).collect()
    }

    fn instantiate_shared(&mut self, ty: Ty, args: &[Term], done: &mut FxHashMap<Ty, Term>) -> Term {
        if !self.types.has_params(ty) {
            return self.known(ty);
        }
        let head = self.types.head(ty);
        if let Head::Param(index) = head {
            return args[index as usize];
        }
        if let Some(&term) = done.get(&ty) {
            return term;
        }
        let parts = self.types.args(ty).clone();
        let parts: TermList = crate::deep(|| parts.iter().map(|&it| self.instantiate_shared(it, args, done)).collect());
        let term = self.apply(head, &parts);
        // An alias lets a signature repeat a part many times over. A shallow one is cheaper to walk again.
        if self.types.depth(ty) > 2 {
            done.insert(ty, term);
        }
        term
    }

    fn root(&self, mut term: Term) -> Term {
        while let Term::Open(id) = term
            && let Node::Link(next) = self.nodes[id]
        {
            term = next;
        }
        term
    }

    /// The term that stands for all that have been unified with `term`.
    pub fn find(&mut self, mut term: Term) -> Term {
        let root = self.root(term);
        while let Term::Open(id) = term
            && let Node::Link(next) = &mut self.nodes[id]
        {
            term = std::mem::replace(next, root);
        }
        root
    }

    fn node(&self, term: Term) -> Option<&Node> {
        if let Term::Open(id) = term { Some(&self.nodes[id]) } else { None }
    }

    /// `None` for a variable or an error.
    pub fn head(&self, term: Term) -> Option<Head> {
        let root = self.root(term);
        match (root, self.node(root)) {
            (Term::Known(ty), _) => match self.types.head(ty) {
                Head::PrimArray(_) => Some(PRIM_ARRAY),
                head => Some(head),
            },
            (_, Some(&Node::Applied(head, _))) => Some(head),
            _ => None,
        }
    }

    pub fn args(&self, term: Term) -> TermList {
        let root = self.root(term);
        match (root, self.node(root)) {
            (Term::Known(ty), _) => match self.types.head(ty) {
                Head::PrimArray(prim) => smallvec![self.prim(prim)],
                _ => self.types.args(ty).iter().map(|&arg| Term::Known(arg)).collect(),
            },
            (_, Some(Node::Applied(_, args))) => TermList::from_slice(args),
            _ => TermList::new(),
        }
    }

    /// `None` unless `term` is a variable.
    pub fn class(&self, term: Term) -> Option<Class> {
        if let Some(&Node::Variable(class, _)) = self.node(self.root(term)) { Some(class) } else { None }
    }

    /// Wakes `obligation` once `term`, if it is a variable, is no longer one.
    pub fn wait_for(&mut self, term: Term, obligation: ObligationId) {
        if let Term::Open(id) = self.find(term)
            && let Node::Variable(_, waiting) = &mut self.nodes[id]
        {
            waiting.push(obligation);
        }
    }

    /// Whether `term` is a variable for which an obligation waits.
    pub fn is_awaited(&self, term: Term) -> bool {
        matches!(self.node(self.root(term)), Some(Node::Variable(_, waiting)) if !waiting.is_empty())
    }

    /// Makes two terms equal if it can. What it did before it failed stays done, so a failure is final.
    pub fn unify(&mut self, a: Term, b: Term) -> bool {
        self.unify_at(a, b, 0)
    }

    fn unify_at(&mut self, a: Term, b: Term, depth: u32) -> bool {
        match (self.find(a), self.find(b)) {
            (a, b) if a == b => true,
            (Term::Known(_), Term::Known(_)) => false,
            (Term::Error, other) | (other, Term::Error) => {
                self.poison(other, Class::Float);
                true
            }
            (Term::Open(id), other) | (other, Term::Open(id)) if matches!(self.nodes[id], Node::Variable(..)) => {
                self.bind(id, other)
            }
            (a, b) => {
                let (a_args, b_args) = (self.args(a), self.args(b));
                if self.head(a) != self.head(b) || a_args.len() != b_args.len() {
                    return false;
                }
                // Linking first ends a cycle, but a message would then show one type twice.
                if depth > NEAR {
                    self.link(a, b);
                }
                let fits = crate::deep(|| a_args.iter().zip(&b_args).all(|(&a, &b)| self.unify_at(a, b, depth + 1)));
                if fits {
                    self.link(a, b);
                }
                fits
            }
        }
    }

    fn link(&mut self, a: Term, b: Term) {
        match (self.find(a), self.find(b)) {
            (a, b) if a == b => {}
            (Term::Open(id), other) | (other, Term::Open(id)) => self.set(id, other),
            _ => {}
        }
    }

    fn set(&mut self, id: OpenId, value: Term) {
        if let Node::Variable(_, waiting) = std::mem::replace(&mut self.nodes[id], Node::Link(value)) {
            self.woken.extend(waiting);
        }
    }

    fn bind(&mut self, variable: OpenId, value: Term) -> bool {
        let Node::Variable(class, ref waiting) = self.nodes[variable] else { unreachable!("only a variable is bound") };
        if let Term::Open(other) = value
            && let Node::Variable(other_class, ref other_waiting) = self.nodes[other]
        {
            if (class.min(other_class), class.max(other_class)) == (Class::Integer, Class::Float) {
                return false;
            }
            // The shorter list of obligations is the one that moves, and else the newer variable, which fewer terms name.
            let (from, to) = if (waiting.len(), other) < (other_waiting.len(), variable) {
                (variable, other)
            } else {
                (other, variable)
            };
            self.narrow(Term::Open(to), class.max(other_class));
            self.set(from, Term::Open(to));
            return true;
        }
        let fits = self.head(value).is_some_and(|head| class.admits(head))
            && (matches!(value, Term::Known(_)) || !self.near_variables(value).contains(&variable));
        if fits {
            self.set(variable, value);
        }
        fits
    }

    /// If `term` is a variable, makes it one of `class` unless its own says more.
    pub fn narrow(&mut self, term: Term, class: Class) {
        if let Term::Open(id) = self.find(term)
            && let Node::Variable(own, _) = &mut self.nodes[id]
        {
            *own = class.max(*own);
        }
    }

    /// The variables among the first few parts of `term`.
    fn near_variables(&self, term: Term) -> SmallVec<[OpenId; 8]> {
        let (mut variables, mut parts) = (SmallVec::new(), SmallVec::<[Term; 8]>::from_slice(&[term]));
        for next in 0..NEAR as usize {
            let Some(&part) = parts.get(next) else { break };
            let Term::Open(id) = self.root(part) else { continue };
            match &self.nodes[id] {
                Node::Applied(_, args) => parts.extend(args.iter().copied().take(NEAR as usize)),
                _ => variables.push(id),
            }
        }
        variables
    }

    /// Turns the variables of `term`, up to the class `last`, into errors: what would have fixed them has failed.
    pub fn poison(&mut self, term: Term, last: Class) {
        for id in self.near_variables(term) {
            if matches!(self.nodes[id], Node::Variable(class, _) if class <= last) {
                self.set(id, Term::Error);
            }
        }
    }

    /// Gives `term` the type that its class has when nothing fixes it, if it is a variable and there is one.
    pub fn settle(&mut self, term: Term) {
        let root = self.find(term);
        let fallback = match self.class(root) {
            Some(Class::Integer) => self.prim(Prim::I64),
            Some(Class::Float) => self.prim(Prim::F64),
            Some(Class::Diverging) => self.unit,
            Some(Class::Any) | None => return,
        };
        self.link(root, fallback);
    }

    pub fn open_terms(&self) -> impl Iterator<Item = Term> + use<> {
        (0..self.nodes.len()).map(|index| Term::Open(OpenId::new(index)))
    }

    pub fn resolve(&mut self, term: Term) -> Result<Ty, Unresolved> {
        let id = match self.find(term) {
            Term::Open(id) => id,
            Term::Known(ty) => return Ok(ty),
            Term::Error => return Ok(self.types.leaf(ERROR)),
        };
        let node = std::mem::replace(&mut self.nodes[id], Node::Resolving);
        let resolved = match &node {
            Node::Applied(head, args) => crate::deep(|| {
                let args = args.iter().map(|&arg| self.resolve(arg)).collect::<Result<SmallVec<[Ty; 4]>, _>>()?;
                self.intern(*head, &args).ok_or(Unresolved::Open)
            }),
            Node::Resolving => Err(Unresolved::Infinite),
            _ => Err(Unresolved::Open),
        };
        self.nodes[id] = resolved.as_ref().map_or(node, |&ty| Node::Link(self.known(ty)));
        resolved
    }
}
