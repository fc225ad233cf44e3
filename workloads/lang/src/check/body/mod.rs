//! One function's body: its locals, and the expressions made so far.

mod calls;
mod close;
mod closures;
mod control;
mod expressions;
pub mod loops;
mod methods;
mod numbers;
pub mod operators;
mod overloads;
pub mod paths;
mod rebuild;

use index_vec::{Idx, IndexVec};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use thin_vec::ThinVec;

use crate::check::patterns::Cover;
use crate::check::terms::{Class, Term, TermList};
use crate::check::{Checked, Checker};
use crate::syntax::Extent;
use crate::syntax::ast::{self, Number};
use crate::tree::{AdtId, ExprId, ExprKind, FnId, Instance, LabelId, LocalId};
use crate::types::{Head, Tys};
use closures::OwnClosure;
use loops::OpenLoop;
use operators::{Hint, Need};

/// As large as an [`Expr`](crate::tree::Expr), so that closing a body reuses the list.
pub struct OpenExpr {
    /// Its type arguments and the bits of a number are filled in at the end.
    pub kind: ExprKind,
    pub ty: Term,
    at: Extent,
}

pub struct OpenLocal<'s> {
    pub name: &'s str,
    pub ty: Term,
    pub mutable: bool,
    /// The position in `frames` of the function or closure that declares it.
    pub frame: usize,
}

/// The function, or a closure in it.
pub struct Frame {
    pub result: Term,
    pub captures: IndexSet<LocalId, FxBuildHasher>,
    /// Those around the point being checked, the innermost last.
    pub loops: Vec<OpenLoop>,
}

impl Frame {
    pub fn new(result: Term) -> Frame {
        Frame { result, captures: IndexSet::default(), loops: Vec::new() }
    }
}

#[derive(Default)]
pub struct BodyState<'s> {
    pub locals: IndexVec<LocalId, OpenLocal<'s>>,
    pub visible: FxHashMap<&'s str, LocalId>,
    /// Each name in `visible`, with the local that it hides.
    shadowed: Vec<(&'s str, Option<LocalId>)>,
    pub frames: Vec<Frame>,
    /// Whether the point being checked cannot be reached from the start of its block.
    pub diverges: bool,
    pub exprs: IndexVec<ExprId, OpenExpr>,
    /// Those of one expression stand in a row.
    type_args: Vec<(ExprId, Term)>,
    numbers: Vec<(ExprId, Number)>,
    /// What is asked of types that were still open.
    pub needs: Vec<(Term, Need, Extent)>,
    /// One for each operand that is being checked.
    pub hints: Vec<Hint>,
    pub covers: Vec<Cover>,
    pub own_closures: IndexMap<AdtId, OwnClosure, FxBuildHasher>,
    labels: usize,
    /// Whether `exprs` may hold one that is unused, used twice or ahead of its parts, so that the body is rebuilt.
    pub is_tangled: bool,
}

impl BodyState<'_> {
    /// Gives type arguments to the expression that is pushed next.
    pub fn next_has_args(&mut self, args: &[Term]) {
        self.has_args(self.exprs.next_idx(), args);
    }

    pub fn has_args(&mut self, id: ExprId, args: &[Term]) {
        self.type_args.extend(args.iter().map(|&arg| (id, arg)));
    }

    pub fn new_label(&mut self) -> LabelId {
        self.labels += 1;
        LabelId::new(self.labels - 1)
    }

    /// The instance that the expression which is pushed next names.
    pub fn next_names(&mut self, function: FnId, args: &[Term]) -> Box<Instance> {
        self.next_has_args(args);
        Box::new(Instance { function, args: Tys::default() })
    }

    pub fn next_is_number(&mut self, number: Number) {
        self.numbers.push((self.exprs.next_idx(), number));
    }
}

impl<'s> Checker<'s> {
    pub fn check_body(&mut self, id: FnId) {
        let Some(source) = self.source(id) else { return };
        let Some(node) = source.body.filter(|_| !self.diagnostics.is_full()) else { return };
        self.enter_function(id);
        self.reserve_for(node);
        let errors = self.errors;
        let function = &self.program.functions[id];
        let params: TermList = function.params.iter().map(|&ty| self.terms.known(ty)).collect();
        let result = self.terms.known(function.result);
        let (_, root) = self.frame(&source.params, &params, result, node);
        self.body.frames.clear();

        self.finish_body(id, root, errors);
        let body = &mut self.body;
        body.locals.clear();
        body.exprs.clear();
        body.type_args.clear();
        (body.own_closures, body.labels, body.is_tangled) = Default::default();
    }

    /// A body may fill its unit, and lists of that length that grew by doubling would take three times their size.
    fn reserve_for(&mut self, root: ast::NodeId) {
        let nodes = &self.scope.unit.ast.nodes.raw[..=root.index()];
        let start = nodes[root.index()].at.start;
        let count = nodes.iter().rev().take_while(|node| node.at.start >= start).count();
        self.body.exprs.reserve(count);
    }

    fn enter_function(&mut self, id: FnId) {
        self.enter_unit(self.program.functions[id].span.unit);
        self.terms.forget_open_terms();
        let header = self.declarations[id].as_mut().map(|(_, header)| std::mem::take(header));
        self.scope.replace_header(header.unwrap_or_default());
        self.scope.function = Some(id);
    }

    /// Checks the body of a function or closure, and leaves its frame on the stack.
    pub fn frame(
        &mut self,
        params: &[ast::Binding],
        types: &[Term],
        result: Term,
        body: ast::NodeId,
    ) -> (Vec<LocalId>, ExprId) {
        self.body.frames.push(Frame::new(result));
        let diverges = self.body.diverges;
        let checked = self.scoped(|this| {
            let locals: Vec<_> =
                params.iter().zip(types).map(|(param, &ty)| this.local_for(&param.pattern, ty)).collect();
            let mut statements = ThinVec::new();
            params
                .iter()
                .zip(&locals)
                .for_each(|(param, &local)| this.take_apart(&param.pattern, local, &mut statements));
            let body = this.check(body, result);
            (locals, this.after(statements, body))
        });
        self.body.diverges = diverges;
        checked
    }

    /// The locals that `check` declares end with it.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.body.shadowed.len();
        let result = check(self);
        for (name, hidden) in self.body.shadowed.drain(outer..).rev() {
            match hidden {
                Some(local) => self.body.visible.insert(name, local),
                None => self.body.visible.remove(name),
            };
        }
        result
    }

    pub fn declare_local(&mut self, name: Extent, ty: Term, mutable: bool) -> LocalId {
        let id = self.hidden_local(self.text(name), ty, mutable);
        self.reveal(id);
        id
    }

    /// A local that the source cannot name, or not yet.
    pub fn hidden_local(&mut self, name: &'s str, ty: Term, mutable: bool) -> LocalId {
        self.body.locals.push(OpenLocal { name, ty, mutable, frame: self.body.frames.len().saturating_sub(1) })
    }

    pub fn reveal(&mut self, id: LocalId) {
        let (name, body) = (self.body.locals[id].name, &mut self.body);
        body.shadowed.push((name, body.visible.insert(name, id)));
    }

    /// For a local of the frame at hand.
    pub fn read_local(&mut self, id: LocalId, at: Extent) -> ExprId {
        self.push(ExprKind::Local(id), self.body.locals[id].ty, at)
    }

    pub fn push_let(&mut self, local: LocalId, value: ExprId) -> ExprId {
        self.push(ExprKind::Let(local, value), self.terms.unit, self.extent(value))
    }

    /// An expression that may be used many times, and gives what `value` gave where `statements` end.
    pub fn pinned(&mut self, name: &'s str, value: ExprId, statements: &mut ThinVec<ExprId>) -> ExprId {
        self.body.is_tangled = true;
        if matches!(self.body.exprs[value].kind, ExprKind::Local(id) if !self.body.locals[id].mutable) {
            return value;
        }
        let local = self.hidden_local(name, self.type_of(value), false);
        statements.push(self.push_let(local, value));
        self.read_local(local, self.extent(value))
    }

    /// `tail`, after some statements.
    pub fn after(&mut self, statements: ThinVec<ExprId>, tail: ExprId) -> ExprId {
        if statements.is_empty() {
            return tail;
        }
        self.push(ExprKind::Block { statements, tail: Some(tail) }, self.type_of(tail), self.extent(tail))
    }

    /// The local's type. Each closure between here and its declaration copies it.
    pub fn use_local(&mut self, id: LocalId) -> Term {
        let local = &self.body.locals[id];
        for frame in self.body.frames[local.frame + 1..].iter_mut().rev() {
            if !frame.captures.insert(id) {
                break;
            }
        }
        local.ty
    }

    pub fn current_frame(&mut self) -> &mut Frame {
        self.body.frames.last_mut().expect("a body has a frame")
    }

    pub fn push(&mut self, kind: ExprKind, ty: Term, at: Extent) -> ExprId {
        self.body.exprs.push(OpenExpr { kind, ty, at })
    }

    pub fn type_of(&self, id: ExprId) -> Term {
        self.body.exprs[id].ty
    }

    pub fn extent(&self, id: ExprId) -> Extent {
        self.body.exprs[id].at
    }

    /// Unifies, and gives the type that the expression at `at` has from now on.
    pub fn fit(&mut self, found: Term, expected: Term, at: Extent) -> Term {
        if found == expected || self.unify(found, expected) {
            return found;
        }
        let (wanted, given) = (self.describe(expected), self.describe(found));
        // Only the occurs check keeps such a variable from fitting.
        let is_infinite =
            [found, expected].iter().any(|&it| matches!(self.terms.class(it), Some(Class::Any | Class::Diverging)));
        let is_literal = matches!(self.terms.class(found), Some(Class::Integer | Class::Float));
        let label = match (self.terms.head(found), self.terms.head(expected)) {
            (_, Some(head)) if is_literal && self.is_number_param(head) => {
                format!("a literal is never a {wanted}; cast it with `as`")
            }
            (Some(head), Some(Head::Fn)) if self.fn_bound_of(head).is_some() => "wrap it, as in `|x| f(x)`".to_owned(),
            (Some(Head::Adt(a)), Some(Head::Adt(b)))
                if [a, b].iter().all(|it| self.body.own_closures.contains_key(it)) =>
            {
                "each closure has a type of its own; one that a `let` names first is a `fn` value".to_owned()
            }
            (Some(head), Some(Head::Dyn(_))) if !matches!(head, Head::Dyn(_)) => {
                format!("this is {given}; cast it with `as`")
            }
            _ => format!("this is {given}"),
        };
        let fault = if is_infinite { "a type would hold itself" } else { "mismatched types" };
        self.error(at, format!("{fault}: expected {wanted}, found {given}"), label);
        self.terms.poison(found, Class::Diverging);
        self.terms.poison(expected, Class::Diverging);
        self.solve();
        Term::Error
    }

    /// The constructor of an expression's type, which must be known by now.
    pub fn known_head(&mut self, id: ExprId, role: &str) -> Checked<Head> {
        self.head_by_now(self.type_of(id), self.extent(id), role)
    }

    pub fn head_by_now(&mut self, term: Term, at: Extent, role: &str) -> Checked<Head> {
        if self.terms.class(term).is_some() {
            self.take_hints(term);
        }
        while self.terms.class(term) == Some(Class::Any) && self.settle_informative() {}
        self.settle(term);
        if self.terms.class(term).is_some() {
            self.unify(term, Term::Error);
            return Err(self.error(at, format!("the type of {role} must be known here"), "write its type"));
        }
        self.terms.head(term).ok_or_else(|| self.hidden_error())
    }
}
