//! One function's body: its locals, the expressions made so far, and the step that closes their types at the end.

use index_vec::{Idx, IndexVec};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::operators::Need;
use super::terms::{Class, Term, TermList, Unresolved};
use super::{Checked, Checker};
use crate::syntax::Extent;
use crate::syntax::ast::{self, Number};
use crate::tree::{Body, Expr, ExprId, ExprKind, FnId, Instance, Local, LocalId};
use crate::types::{Head, Ty, Tys};

/// As large as an [`Expr`], so that closing a body reuses the list.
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
    /// Inside the body of a loop: whether a `break` leaves it.
    pub loop_breaks: Option<bool>,
}

impl Frame {
    pub fn new(result: Term) -> Frame {
        Frame { result, captures: IndexSet::default(), loop_breaks: None }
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
}

impl BodyState<'_> {
    /// Gives type arguments to the expression that is pushed next.
    pub fn next_has_args(&mut self, args: &[Term]) {
        self.type_args.extend(args.iter().map(|&arg| (self.exprs.next_idx(), arg)));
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
        let source = self.declarations[id].0;
        let Some(node) = source.body.filter(|_| !self.diagnostics.is_full()) else { return };
        self.enter_function(id);
        self.reserve_for(node);
        let errors = self.errors;
        let function = &self.program.functions[id];
        let params: TermList = function.params.iter().map(|&ty| self.terms.known(ty)).collect();
        let result = self.terms.known(function.result);
        let (_, root) = self.frame(&source.params, &params, result, node);
        self.body.frames.clear();

        self.settle_all();
        self.report_unmet_bounds();
        self.check_needs();
        self.read_numbers();
        // After any error an open type may be its consequence.
        if self.errors == errors {
            self.program.functions[id].body = self.close(root).ok();
        }
        let body = &mut self.body;
        body.locals.clear();
        body.exprs.clear();
        body.type_args.clear();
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
        self.declarations[id].1.iter().for_each(|name| _ = self.scope.push_param(name));
        let owner = self.program.functions[id].owner;
        self.scope.self_ty = owner.map(|owner| self.terms.known(self.program.impls[owner].self_ty));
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
            let params = params.iter().zip(types).map(|(param, &ty)| this.declare_local(param.name, ty, param.mutable));
            (params.collect(), this.check(body, result))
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
        let (name, body) = (self.text(name), &mut self.body);
        let id = body.locals.push(OpenLocal { name, ty, mutable, frame: body.frames.len() - 1 });
        body.shadowed.push((name, body.visible.insert(name, id)));
        id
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
        let fault = if is_infinite { "a type would hold itself" } else { "mismatched types" };
        self.error(at, format!("{fault}: expected {wanted}, found {given}"), format!("this is {given}"));
        self.terms.poison(found, Class::Diverging);
        self.terms.poison(expected, Class::Diverging);
        self.solve();
        Term::Error
    }

    /// The constructor of an expression's type, which must be known by now.
    pub fn known_head(&mut self, id: ExprId, role: &str) -> Checked<Head> {
        let term = self.body.exprs[id].ty;
        while self.terms.class(term) == Some(Class::Any) && self.settle_informative() {}
        self.settle(term);
        if self.terms.class(term).is_some() {
            self.unify(term, Term::Error);
            return Err(self.error(
                self.extent(id),
                format!("the type of {role} must be known here"),
                "write its type",
            ));
        }
        self.terms.head(term).ok_or_else(|| self.hidden_error())
    }

    fn settle_all(&mut self) {
        while self.settle_informative() {}
        for term in self.terms.open_terms() {
            self.settle(term);
        }
    }

    fn read_numbers(&mut self) {
        let mut numbers = std::mem::take(&mut self.body.numbers);
        for (id, number) in numbers.drain(..) {
            if let Some(Head::Prim(prim)) = self.terms.head(self.body.exprs[id].ty)
                && let Ok(bits) = self.number_bits(number, prim, self.extent(id))
            {
                self.body.exprs[id].kind = ExprKind::Literal(bits);
            }
        }
        self.body.numbers = numbers;
    }

    fn close(&mut self, root: ExprId) -> Checked<Body> {
        for id in self.body.exprs.indices() {
            self.body.exprs[id].ty = Term::Known(self.resolve(self.body.exprs[id].ty, id)?);
        }
        for args in std::mem::take(&mut self.body.type_args).chunk_by(|a, b| a.0 == b.0) {
            let id = args[0].0;
            let resolved =
                args.iter().map(|&(_, term)| self.resolve(term, id)).collect::<Checked<SmallVec<[Ty; 4]>>>()?;
            match &mut self.body.exprs[id].kind {
                ExprKind::Static(_, args) => *args = resolved[..].into(),
                ExprKind::Function(instance) | ExprKind::Call(instance, _) => instance.args = resolved[..].into(),
                ExprKind::CallTrait(method, _) => method.args = resolved[..].into(),
                other => unreachable!("{other:?} has no type arguments"),
            }
        }
        let mut locals = IndexVec::with_capacity(self.body.locals.len());
        for id in self.body.locals.indices() {
            let OpenLocal { name, ty, mutable, .. } = self.body.locals[id];
            locals.push(Local { name: name.into(), ty: self.resolve(ty, root)?, mutable });
        }
        let open = std::mem::take(&mut self.body.exprs).into_iter();
        let mut exprs: IndexVec<_, _> = open
            .map(|OpenExpr { kind, ty, at }| Expr { kind, ty: self.terms.closed(ty), span: self.span(at) })
            .collect();
        exprs.shrink_to_fit();
        Ok(Body { locals, exprs, root })
    }

    fn resolve(&mut self, term: Term, within: ExprId) -> Checked<Ty> {
        self.terms.resolve(term).map_err(|unresolved| {
            let at = self.extent(within);
            match unresolved {
                Unresolved::Infinite => self.error(at, "this type would hold itself", "an infinite type"),
                Unresolved::Open => {
                    let known = self.describe(self.body.exprs[within].ty);
                    self.error(
                        at,
                        "cannot infer a type here",
                        format!("this is {known}; write the type, or add `::<...>`"),
                    )
                }
            }
        })
    }
}
