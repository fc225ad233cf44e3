//! Which outer locals each expression assigns: those that need a block parameter where its paths join.

use std::rc::Rc;

use index_vec::IndexVec;
use monobox_lang::tree::{Body, ExprId, ExprKind, LocalId};

pub struct Assigned(IndexVec<ExprId, Option<Rc<[LocalId]>>>);

impl Assigned {
    pub fn new(body: &Body) -> Assigned {
        let mut sets = Assigned(IndexVec::with_capacity(body.exprs.len()));
        let mut locals = Vec::new();
        for expr in &body.exprs {
            expr.kind.for_each_child(|part| locals.extend(sets.by(part)));
            match &expr.kind {
                ExprKind::Assign { place, .. } => {
                    if let ExprKind::Local(local) = body.exprs[*place].kind {
                        locals.push(local);
                    }
                }
                ExprKind::Closure(_) => locals.clear(),
                _ => {}
            }
            locals.sort_unstable();
            locals.dedup();
            sets.0.push((!locals.is_empty()).then(|| locals.drain(..).collect()));
        }
        sets
    }

    /// May also name locals that the expression itself declares.
    pub fn by(&self, expr: ExprId) -> &[LocalId] {
        self.0[expr].as_deref().unwrap_or_default()
    }
}
