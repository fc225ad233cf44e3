//! The end of a body: what had to wait for its types is checked, and those are closed.

use index_vec::IndexVec;
use smallvec::SmallVec;

use super::closures::OwnClosure;
use super::{OpenExpr, OpenLocal};
use crate::check::terms::{Term, Unresolved};
use crate::check::{Checked, Checker};
use crate::tree::{Body, Expr, ExprId, ExprKind, FnId, Local};
use crate::types::{Head, Ty};

impl Checker<'_> {
    /// `errors` is how many there were before the body.
    pub(super) fn finish_body(&mut self, id: FnId, root: ExprId, errors: usize) {
        self.settle_all();
        self.report_unmet_bounds();
        self.check_needs();
        self.read_numbers();
        self.check_covers();
        // After any error an open type may be its consequence.
        if self.errors == errors {
            self.call_number_methods();
            let closed = self.close(root).ok();
            self.program.functions[id].body = closed.map(|body| self.rebuild(id, body));
        }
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
            let ty = self.resolve(self.body.exprs[id].ty, id)?;
            self.body.exprs[id].ty = Term::Known(ty);
            if let ExprKind::ToDyn(_) = self.body.exprs[id].kind {
                self.intern_supertraits(ty);
            }
        }
        for args in std::mem::take(&mut self.body.type_args).chunk_by(|a, b| a.0 == b.0) {
            let id = args[0].0;
            let resolved =
                args.iter().map(|&(_, term)| self.resolve(term, id)).collect::<Checked<SmallVec<[Ty; 4]>>>()?;
            match &mut self.body.exprs[id].kind {
                ExprKind::Static(_, args) => *args = resolved[..].into(),
                ExprKind::Function(instance) | ExprKind::Call(instance, _) => instance.args = resolved[..].into(),
                ExprKind::CallTrait(method, args) => {
                    method.args = resolved[..].into();
                    let is_object = matches!(self.terms.types.head(method.self_ty()), Head::Dyn(_));
                    if is_object && self.program.traits[method.of].methods[method.index as usize].in_object {
                        self.body.exprs[id].kind = ExprKind::CallDyn(method.clone(), std::mem::take(args));
                    }
                }
                other => unreachable!("{other:?} has no type arguments"),
            }
        }
        for index in 0..self.body.own_closures.len() {
            let OwnClosure { signature, expr, .. } = self.body.own_closures[index].clone();
            signature.into_iter().try_for_each(|term| self.resolve(term, expr).map(drop))?;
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
