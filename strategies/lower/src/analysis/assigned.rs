//! Which outer locals each expression assigns: those that need a block parameter where its paths join.
//!
//! A join costs its locals times its paths. Where that outgrows the source, the function's mutable locals live in its
//! frame instead, and the optimizer takes back those that it can afford.

use std::rc::Rc;

use index_vec::IndexVec;
use monobox_ir::edge_argument_budget;
use monobox_lang::tree::{Body, ExprId, ExprKind, LocalId};

pub enum Assigned {
    InRegisters(IndexVec<ExprId, Option<Rc<[LocalId]>>>),
    InFrame,
}

impl Assigned {
    pub fn new(body: &Body) -> Assigned {
        let mut sets: IndexVec<ExprId, Option<Rc<[LocalId]>>> = IndexVec::with_capacity(body.exprs.len());
        let mut jumps: IndexVec<ExprId, u32> = IndexVec::with_capacity(body.exprs.len());
        let mut budget = edge_argument_budget(body.exprs.len());
        let mut locals = Vec::new();
        for expr in &body.exprs {
            let mut jumps_within =
                u32::from(matches!(expr.kind, ExprKind::Break | ExprKind::Continue | ExprKind::Leave(..)));
            expr.kind.for_each_child(|part| {
                locals.extend(sets[part].as_deref().unwrap_or_default());
                jumps_within += jumps[part];
            });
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
            let Some(rest) = budget.checked_sub(locals.len() * paths(&expr.kind, jumps_within)) else {
                return Assigned::InFrame;
            };
            budget = rest;
            sets.push((!locals.is_empty()).then(|| locals.drain(..).collect()));
            jumps.push(jumps_within);
        }
        Assigned::InRegisters(sets)
    }

    /// Of the locals in registers. May also name some that the expression itself declares.
    pub fn by(&self, expr: ExprId) -> &[LocalId] {
        match self {
            Assigned::InRegisters(sets) => sets[expr].as_deref().unwrap_or_default(),
            Assigned::InFrame => &[],
        }
    }
}

/// About how many paths join in the expression, given the `break`s and `continue`s within it.
fn paths(kind: &ExprKind, jumps: u32) -> usize {
    match kind {
        ExprKind::Match(_, arms) => arms.len(),
        ExprKind::While { .. } | ExprKind::Loop(..) | ExprKind::For { .. } => 4 + jumps as usize,
        ExprKind::Labeled(..) => 1 + jumps as usize,
        ExprKind::If { .. } | ExprKind::And(..) | ExprKind::Or(..) => 2,
        _ => 1,
    }
}
