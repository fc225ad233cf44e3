//! Questions that every consumer asks of the typed tree.

use std::ops::Index;

use crate::tree::{
    Body, Expr, ExprId, ExprKind, FnId, FnOrigin, ImplId, Instance, Method, Program, Span, StaticId, Trait, TraitId,
    TraitOrigin, TraitRef,
};
use crate::types::{Head, Ty};

impl Program {
    /// The one impl of a trait for a type constructor.
    pub fn impl_of(&self, of_trait: TraitId, head: Head) -> Option<ImplId> {
        self.traits[of_trait].impls.get(&head).copied()
    }

    /// The arguments of a method's trait, without `Self`.
    pub fn trait_args_of<'m>(&self, method: &'m Method) -> &'m [Ty] {
        &method.args[1..self.traits[method.of].generics.len()]
    }

    pub fn own_args_of<'m>(&self, method: &'m Method) -> &'m [Ty] {
        &method.args[self.traits[method.of].generics.len()..]
    }

    /// The methods that a `dyn` of a trait looks up, at the trait's parameters: its own, then its supertraits'.
    pub fn object_methods(&self, of: TraitId) -> impl Iterator<Item = (&TraitRef, u32)> {
        self.traits[of].generics[0].bounds.iter().flat_map(|bound| {
            let methods = (0..).zip(&self.traits[bound.id].methods);
            methods.filter(|(_, method)| method.in_object).map(move |(index, _)| (bound, index))
        })
    }

    /// Whether a function belongs to no unit: it is part of `Number`, or of an impl for function types or a `dyn`.
    pub fn is_built_in(&self, id: FnId) -> bool {
        let function = &self.functions[id];
        let Some(owner) = function.owner.map(|owner| &self.impls[owner]) else {
            return function.origin == FnOrigin::Conversion;
        };
        matches!(self.types.head(owner.self_ty), Head::Fn | Head::Dyn(_))
            || owner.of_trait.as_ref().is_some_and(|it| self.traits[it.id].origin == TraitOrigin::Number)
    }

    /// The first value of a static at the arguments of its impl.
    pub fn initial_bits(&self, id: StaticId, args: &[Ty]) -> u64 {
        let item = &self.statics[id];
        let found = item.specializations.binary_search_by(|special| special.args[..].cmp(args));
        found.map_or(item.bits, |index| item.specializations[index].bits)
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

impl Trait {
    /// All of them, direct or not, at the trait's parameters.
    pub fn supertraits(&self) -> &[TraitRef] {
        &self.generics[0].bounds[1..]
    }
}

impl Method {
    pub fn self_ty(&self) -> Ty {
        self.args[0]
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

/// Calls `$visit` on a reference to each direct part of `$kind`, which is `mut` if both are.
macro_rules! visit_children {
    ($kind:expr, $visit:expr $(, $mutable:tt)?) => {{
        use ExprKind::*;
        let mut visit = $visit;
        match $kind {
            Literal(_) | Str(_) | Unit | Local(_) | Static(..) | Function(_) | Declare(_) | Break | Continue => {}
            Closure(closure) => visit(&$($mutable)? closure.body),
            Call(_, args) | CallTrait(_, args) | CallDyn(_, args) | Builtin(_, args) => args.into_iter().for_each(visit),
            CallValue(callee, args) => [callee].into_iter().chain(args).for_each(visit),
            Construct { fields, .. } => fields.into_iter().for_each(|(_, value)| visit(value)),
            Field(part, _) | Unary(_, part) | Cast(part) | ToDyn(part) | Let(_, part) => visit(part),
            Loop(part) | Labeled(_, part) | Leave(_, part) => visit(part),
            Index(first, second)
            | Binary(_, first, second)
            | And(first, second)
            | Or(first, second)
            | Assign { place: first, value: second, .. }
            | While { condition: first, body: second } => [first, second].into_iter().for_each(visit),
            Block { statements, tail } => statements.into_iter().chain(tail).for_each(visit),
            If { condition, then, otherwise } => [condition, then].into_iter().chain(otherwise).for_each(visit),
            Match(subject, arms) => {
                [subject].into_iter().chain(arms.into_iter().map(|arm| &$($mutable)? arm.body)).for_each(visit)
            }
            For { start, end, body, .. } => [start, end, body].into_iter().for_each(visit),
            Return(value) => value.into_iter().for_each(visit),
        }
    }};
}

impl ExprKind {
    /// Visits the expression's direct parts in the order written, a closure's body included.
    pub fn for_each_child(&self, mut visit: impl FnMut(ExprId)) {
        visit_children!(self, |child: &ExprId| visit(*child));
    }

    pub(crate) fn for_each_child_mut(&mut self, visit: impl FnMut(&mut ExprId)) {
        visit_children!(self, visit, mut);
    }
}
