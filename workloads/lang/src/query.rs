//! Questions that every consumer asks of the typed tree.

use std::ops::Index;

use crate::tree::{Body, Expr, ExprId, ExprKind, FnId, ImplId, Instance, Program, Span, TraitId};
use crate::types::{Head, Ty, Types};

impl Program {
    /// The one impl of a trait for a type constructor.
    pub fn impl_of(&self, of_trait: TraitId, head: Head) -> Option<ImplId> {
        self.traits[of_trait].impls.get(&head).copied()
    }

    /// What a call of a trait's method runs when `Self` is `self_ty`; `None` if that has no impl, as a parameter has not.
    pub fn resolve(&self, types: &Types, of_trait: TraitId, method: u32, self_ty: Ty) -> Option<Instance> {
        let found = &self.impls[self.impl_of(of_trait, types.head(self_ty))?];
        Some(Instance { function: found.functions[method as usize], args: types.args(self_ty).clone() })
    }

    /// The `specialize` item that replaces an instance.
    pub fn specialization(&self, instance: &Instance) -> Option<FnId> {
        let candidates = &self.functions[instance.function].specializations;
        let replaced_args = |&id: &FnId| self.functions[id].specializes.as_ref().map(|replaced| &replaced.args);
        candidates.binary_search_by_key(&Some(&instance.args), replaced_args).ok().map(|index| candidates[index])
    }

    /// The text that a span covers.
    pub fn source(&self, span: Span) -> &str {
        &self.units[span.unit].text[span.start as usize..span.end as usize]
    }

    /// `FILE:LINE:COLUMN` of a span's start.
    pub fn location(&self, span: Span) -> String {
        let unit = &self.units[span.unit];
        let (line, column) = line_and_column(&unit.text, span.start as usize);
        format!("{}:{line}:{column}", unit.path)
    }
}

/// Both count from 1, and a column is a character.
pub(crate) fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..offset];
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    (before.bytes().filter(|&byte| byte == b'\n').count() + 1, before[line_start..].chars().count() + 1)
}

impl Index<ExprId> for Body {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id]
    }
}

impl ExprKind {
    /// Visits the expression's direct parts in the order written, a closure's body included.
    pub fn for_each_child(&self, mut visit: impl FnMut(ExprId)) {
        use ExprKind::*;
        match self {
            Literal(_) | Str(_) | Unit | Local(_) | Static(..) | Function(_) | Break | Continue => {}
            Closure(closure) => visit(closure.body),
            Call(_, args) | CallTrait(_, _, args) | Builtin(_, args) => args.iter().copied().for_each(visit),
            CallValue(callee, args) => [callee].into_iter().chain(args).copied().for_each(visit),
            Construct { fields, .. } => fields.iter().for_each(|&(_, value)| visit(value)),
            Field(part, _) | Unary(_, part) | Cast(part) | Let(_, part) | Loop(part) => visit(*part),
            Index(first, second)
            | Binary(_, first, second)
            | And(first, second)
            | Or(first, second)
            | Assign { place: first, value: second, .. }
            | While { condition: first, body: second } => [*first, *second].into_iter().for_each(visit),
            Block { statements, tail } => statements.iter().chain(tail).copied().for_each(visit),
            If { condition, then, otherwise } => [*condition, *then].into_iter().chain(*otherwise).for_each(visit),
            Match(subject, arms) => [*subject].into_iter().chain(arms.iter().map(|arm| arm.body)).for_each(visit),
            For { start, end, body, .. } => [*start, *end, *body].into_iter().for_each(visit),
            Return(value) => value.iter().copied().for_each(visit),
        }
    }
}
