//! Checks `match`: its patterns, and that they cover the enum.

use itertools::Itertools;
use thin_vec::ThinVec;

use super::expressions::Typed;
use super::terms::Term;
use super::written::Omitted;
use super::{Checked, Checker, Reported, counted};
use crate::syntax::Extent;
use crate::syntax::ast::{self, NodeId, Path};
use crate::tree::{AdtId, Arm, ExprKind, LocalId};
use crate::types::Head;

/// How many of the variants that a `match` lacks are named.
const MAX_NAMED: usize = 3;

impl Checker<'_> {
    pub fn match_arms(&mut self, subject: NodeId, arms: &[ast::Arm], at: Extent, expected: Term) -> Typed {
        let (subject, ty) = self.infer(subject);
        let adt = self.known_head(subject, "a `match` subject").and_then(|head| {
            let message = |this: &Self| format!("`match` takes an enum, not {}", this.describe(ty));
            self.enum_adt(head).ok_or_else(|| self.error(self.extent(subject), message(self), "not an enum"))
        });
        let (mut checked, mut all_diverge) = (ThinVec::with_capacity(arms.len()), true);
        for arm in arms {
            let (arm, diverges) = self.branch(|this| this.scoped(|this| this.arm(arm, adt, ty, expected)));
            checked.extend(arm);
            all_diverge &= diverges;
        }
        if checked.len() < arms.len() {
            return Err(Reported);
        }
        self.check_cover(adt?, &checked, at);
        self.body.diverges |= all_diverge;
        Ok((ExprKind::Match(subject, checked), if arms.is_empty() { self.diverge(expected) } else { expected }))
    }

    fn arm(&mut self, arm: &ast::Arm, adt: Checked<AdtId>, ty: Term, expected: Term) -> Checked<Arm> {
        let names = arm.bindings.as_deref().unwrap_or_default();
        let variant = arm.variant.as_ref().map(|path| self.pattern_variant(path, arm, adt?, ty)).transpose();
        self.refuse_repeats("binding", names.iter().copied());
        let args = self.terms.args(ty);
        let bindings = names.iter().enumerate().map(|(field, &name)| {
            let field_ty = match (adt, variant) {
                (Ok(adt), Ok(Some(variant))) => self.field_type(adt, variant, field, &args),
                _ => Term::Error,
            };
            self.pattern_binding(name, field_ty)
        });
        let bindings = bindings.collect();
        let body = self.check(arm.body, expected);
        Ok(Arm { variant: variant?, bindings, body })
    }

    fn pattern_variant(&mut self, path: &Path, arm: &ast::Arm, adt: AdtId, ty: Term) -> Checked<u32> {
        let (at, name, head) = (path.last.name, self.text(path.last.name), Head::Adt(adt));
        if let Some(owner) = &path.owner {
            let written = self.named_type(owner, Omitted::Inferred)?;
            if self.fit(written, ty, owner.name) == Term::Error {
                return Err(Reported);
            }
        }
        let Some((_, variant)) = self.variant_named(head, name) else {
            let message = format!("{} has no variant `{name}`", self.describe(ty));
            return Err(self.error(at, message, "a pattern is a variant or `_`"));
        };
        self.fit_variant_args(&path.last, ty)?;
        let fields = self.program.adts[adt].variants[variant as usize].fields.len();
        if arm.bindings.as_ref().map(ThinVec::len) != self.has_parentheses(adt, variant).then_some(fields) {
            return Err(self.error(
                at,
                format!("`{name}` has {}", counted(fields, "field")),
                "this pattern does not fit",
            ));
        }
        Ok(variant)
    }

    fn pattern_binding(&mut self, at: Extent, ty: Term) -> Option<LocalId> {
        let name = self.text(at);
        // Rust reads `Some(None)` as a pattern in a pattern, and to bind the name would quietly do something else.
        let variant = self.terms.head(ty).and_then(|head| self.variant_named(head, name));
        if variant.is_some_and(|(adt, variant)| !self.has_parentheses(adt, variant)) {
            self.error(at, "patterns do not nest", "bind the field to a name, and match that");
        }
        (name != "_").then(|| self.declare_local(at, ty, false))
    }

    fn check_cover(&mut self, adt: AdtId, arms: &[Arm], at: Extent) {
        let Some(taken) = arms.iter().map(|arm| arm.variant).collect::<Option<Vec<_>>>() else { return };
        let variants = &self.program.adts[adt].variants;
        let mut covered = vec![false; variants.len()];
        taken.into_iter().for_each(|variant| covered[variant as usize] = true);
        let mut lacking = variants.iter().zip(covered).filter(|&(_, covered)| !covered);
        let named = lacking.by_ref().take(MAX_NAMED).map(|(variant, _)| format!("`{}`", variant.name)).join(", ");
        if !named.is_empty() {
            let more = if lacking.next().is_some() { " and more" } else { "" };
            self.error(at, format!("this `match` does not cover {named}{more}"), "add the arms, or one for `_`");
        }
    }
}
