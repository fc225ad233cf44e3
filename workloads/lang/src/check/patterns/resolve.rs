//! Checks a pattern against a type, and declares the locals that it binds.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::{Part, Pat, Value};
use crate::check::terms::{Class, Term};
use crate::check::{Checked, Checker, Reported, counted};
use crate::syntax::Extent;
use crate::syntax::ast::{Applied, Literal, LiteralKind, Path, Pattern, PatternKind};
use crate::tree::{AdtId, ExprId, ExprKind, LocalId};
use crate::types::Head;

#[derive(Default)]
struct Bindings<'s> {
    /// Whether the pattern stands where it may fail.
    may_fail: bool,
    locals: IndexMap<&'s str, LocalId, FxBuildHasher>,
    /// The names that the alternative at hand has bound.
    current: IndexSet<&'s str, FxBuildHasher>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Top,
    Nested,
}

impl<'s> Checker<'s> {
    /// Its names are in scope afterwards. What has an error fits every value.
    pub(super) fn pattern(&mut self, pattern: &Pattern, ty: Term, may_fail: bool) -> Pat {
        let (mut bindings, errors) = (Bindings { may_fail, ..Bindings::default() }, self.errors);
        let checked = self.part(pattern, ty, Depth::Top, &mut bindings);
        bindings.locals.values().for_each(|&local| self.reveal(local));
        if self.errors == errors { checked } else { Pat::Any }
    }

    fn part(&mut self, pattern: &Pattern, ty: Term, depth: Depth, bindings: &mut Bindings<'s>) -> Pat {
        let at = pattern.at;
        let checked = crate::deep(|| match &pattern.kind {
            PatternKind::Any => Ok(Pat::Any),
            PatternKind::Rest => Err(self.error(at, "`..` stands once in a pattern's fields", "this is another")),
            &PatternKind::Name { mutable } => self.name_pattern(at, mutable, ty, depth, bindings),
            &PatternKind::Literal(kind) => self.value_pattern(&[Literal { at, kind }], at, ty),
            PatternKind::Range(ends) => self.value_pattern(&ends[..], at, ty),
            PatternKind::Tuple(fields) => self.tuple_pattern(fields, at, ty, bindings),
            PatternKind::Variant(path, fields) => self.variant_pattern(path, fields.as_deref(), ty, bindings),
            PatternKind::Record { record, has_rest } => self.record_pattern(record, *has_rest, ty, bindings),
            PatternKind::Or(alternatives) => Ok(self.alternatives(alternatives, ty, depth, bindings)),
        });
        checked.unwrap_or_else(|Reported| {
            self.hidden_error();
            // So that the code after it finds its names.
            pattern.for_each_name(&mut |name| {
                let name = self.text(name);
                if self.variants_in_scope(name).is_empty() && bindings.current.insert(name) {
                    bindings.locals.entry(name).or_insert_with(|| self.hidden_local(name, Term::Error, true));
                }
            });
            Pat::Any
        })
    }

    fn fit_pattern(&mut self, found: Term, ty: Term, at: Extent) -> Checked<()> {
        if self.fit(found, ty, at) == Term::Error || ty == Term::Error { Err(Reported) } else { Ok(()) }
    }

    fn name_pattern(
        &mut self,
        at: Extent,
        mutable: bool,
        ty: Term,
        depth: Depth,
        bindings: &mut Bindings<'s>,
    ) -> Checked<Pat> {
        let name = self.text(at);
        if !mutable && self.names_variant(name, ty, depth, bindings.may_fail) {
            return self.variant_pattern(&at.into(), None, ty, bindings);
        }
        if bindings.may_fail && self.is_constant(name) && !self.body.visible.contains_key(name) {
            let label = format!("to compare with it, write a guard: `x if x == {name}`");
            return Err(self.error(at, format!("the constant `{name}` cannot stand in a pattern"), label));
        }
        if !bindings.current.insert(name) {
            return Err(self.duplicate("binding", at));
        }
        let local = *bindings.locals.entry(name).or_insert_with(|| self.hidden_local(name, ty, mutable));
        if self.body.locals[local].mutable != mutable && self.body.locals[local].ty != Term::Error {
            return Err(self.error(at, format!("`{name}` is `mut` in only some alternatives"), "this one differs"));
        }
        self.fit(ty, self.body.locals[local].ty, at);
        Ok(Pat::Bind(local))
    }

    fn names_variant(&self, name: &str, ty: Term, depth: Depth, may_fail: bool) -> bool {
        let is_bare = |(adt, variant)| !self.has_parentheses(adt, variant);
        match (depth, self.terms.head(ty)) {
            (Depth::Top, _) if !may_fail => false,
            (Depth::Top, head) => {
                head.is_some_and(|head| self.variant_named(head, name).is_some())
                    || !self.variants_in_scope(name).is_empty()
            }
            (Depth::Nested, Some(head)) => self.variant_named(head, name).is_some_and(is_bare),
            (Depth::Nested, None) => {
                !matches!(self.terms.class(ty), Some(Class::Integer | Class::Float))
                    && self.variants_in_scope(name).into_iter().any(is_bare)
            }
        }
    }

    /// A literal, or the two ends of a range.
    fn value_pattern(&mut self, ends: &[Literal], at: Extent, ty: Term) -> Checked<Pat> {
        self.body.is_tangled = true;
        let checked: Vec<_> = ends.iter().map(|&end| self.pattern_literal(end, ty)).try_collect()?;
        let is_integer = |end: &Literal| matches!(end.kind, LiteralKind::Number(_) | LiteralKind::Byte(_));
        let (value, ends) = match &checked[..] {
            [(value, only)] => (value.clone(), [*only; 2]),
            &[(Value::Range(low, _), first), (Value::Range(high, _), last)]
                if ends.iter().all(is_integer) && low <= high =>
            {
                (Value::Range(low, high), [first, last])
            }
            _ => {
                return Err(self.error(
                    at,
                    "a range in a pattern runs from an integer up to another",
                    "this one does not",
                ));
            }
        };
        Ok(Pat::Value { value, ty, ends })
    }

    fn pattern_literal(&mut self, literal: Literal, ty: Term) -> Checked<(Value, ExprId)> {
        let integer = match literal.kind {
            LiteralKind::Number(number) if number.is_float => {
                return Err(self.error(literal.at, "a float cannot stand in a pattern", "compare it in a guard"));
            }
            // One that no type holds is reported with the body's other literals.
            LiteralKind::Number(number) => number.integer(&self.scope.unit.source.text).unwrap_or(i128::from(u64::MAX)),
            LiteralKind::Byte(byte) => byte.into(),
            LiteralKind::Bool(flag) => flag.into(),
            LiteralKind::Str => 0,
        };
        let (kind, found) = self.literal(literal, ty);
        let value =
            if let ExprKind::Str(text) = &kind { Value::Text(text.clone()) } else { Value::Range(integer, integer) };
        let expr = self.push(kind, found, literal.at);
        self.fit_pattern(found, ty, literal.at).map(|()| (value, expr))
    }

    fn tuple_pattern(&mut self, fields: &[Pattern], at: Extent, ty: Term, bindings: &mut Bindings<'s>) -> Checked<Pat> {
        if fields.is_empty() {
            return self.fit_pattern(self.terms.unit, ty, at).map(|()| Pat::Any);
        }
        let mut length = fields.len();
        if fields.iter().any(|field| matches!(field.kind, PatternKind::Rest)) {
            self.head_by_now(ty, at, "a tuple whose pattern has `..`")?;
            length = self.terms.args(ty).len().clamp(2, 8);
        }
        let (adt, args) = (self.tuple_adt(length, at), self.terms.fresh_list(length));
        let tuple = self.terms.apply(Head::Adt(adt), &args);
        self.fit_pattern(tuple, ty, at)?;
        self.positional(adt, 0, fields, at, tuple, bindings)
    }

    fn variant_pattern(
        &mut self,
        path: &Path,
        fields: Option<&[Pattern]>,
        ty: Term,
        bindings: &mut Bindings<'s>,
    ) -> Checked<Pat> {
        let (at, name) = (path.last.name, self.text(path.last.name));
        if let Some(owner) = &path.owner {
            let written = self.owner_type(owner)?;
            self.fit_pattern(written, ty, owner.ty.at)?;
        } else if self.terms.class(ty).is_some() {
            let (adt, _) = self.bare_variant(at)?;
            let args = self.terms.fresh_list(self.arity(Head::Adt(adt)));
            let guessed = self.terms.apply(Head::Adt(adt), &args);
            self.fit_pattern(guessed, ty, at)?;
        }
        let Some((adt, variant)) = self.variant_named(self.terms.head(ty).ok_or(Reported)?, name) else {
            return Err(self.error(
                at,
                format!("{} has no variant `{name}`", self.describe(ty)),
                "this pattern does not fit",
            ));
        };
        self.fit_variant_args(&path.last, ty)?;
        if fields.is_some() != self.has_parentheses(adt, variant) {
            return Err(self.wrong_count(adt, variant, at, ty));
        }
        self.positional(adt, variant, fields.unwrap_or_default(), at, ty, bindings)
    }

    fn wrong_count(&mut self, adt: AdtId, variant: u32, at: Extent, ty: Term) -> Reported {
        let variant = &self.program.adts[adt].variants[variant as usize];
        let name =
            if self.enum_adt(Head::Adt(adt)).is_some() { format!("`{}`", variant.name) } else { self.describe(ty) };
        self.error(at, format!("{name} has {}", counted(variant.fields.len(), "field")), "this pattern does not fit")
    }

    fn positional(
        &mut self,
        adt: AdtId,
        variant: u32,
        written: &[Pattern],
        at: Extent,
        ty: Term,
        bindings: &mut Bindings<'s>,
    ) -> Checked<Pat> {
        let count = self.program.adts[adt].variants[variant as usize].fields.len();
        let (before, after) = match written.iter().position(|field| matches!(field.kind, PatternKind::Rest)) {
            Some(rest) if written.len() <= count + 1 => (&written[..rest], &written[rest + 1..]),
            None if written.len() == count => (written, &[][..]),
            _ => return Err(self.wrong_count(adt, variant, at, ty)),
        };
        let fields = before.iter().enumerate().chain((count - after.len()..).zip(after));
        Ok(self.parts(adt, variant, fields, ty, bindings))
    }

    fn parts<'p>(
        &mut self,
        adt: AdtId,
        variant: u32,
        written: impl Iterator<Item = (usize, &'p Pattern)>,
        ty: Term,
        bindings: &mut Bindings<'s>,
    ) -> Pat {
        let args = self.terms.args(ty);
        let fields = written.map(|(index, pattern)| {
            let ty = self.field_type(adt, variant, index, &args);
            Part { index: index as u32, ty, pattern: self.part(pattern, ty, Depth::Nested, bindings) }
        });
        Pat::Parts { adt, variant, fields: fields.filter(|field| !matches!(field.pattern, Pat::Any)).collect() }
    }

    fn record_pattern(
        &mut self,
        record: &Applied<(Extent, Pattern)>,
        has_rest: bool,
        ty: Term,
        bindings: &mut Bindings<'s>,
    ) -> Checked<Pat> {
        let (written, adt) = self.record_type(&record.name)?;
        self.fit_pattern(written, ty, record.name.name)?;
        let mut fields = IndexMap::<usize, &Pattern, FxBuildHasher>::default();
        for (name, pattern) in &record.list {
            if fields.insert(self.field_index(ty, Some(adt), *name)? as usize, pattern).is_some() {
                return Err(self.error(
                    *name,
                    format!("the field `{}` is given twice", self.text(*name)),
                    "again here",
                ));
            }
        }
        let mut declared = self.program.adts[adt].variants[0].fields.iter().enumerate();
        if !has_rest && let Some((_, lacking)) = declared.find(|(index, _)| !fields.contains_key(index)) {
            return Err(self.error(
                record.name.name,
                format!("the field `{}` is missing", lacking.name),
                "name it, or add `..`",
            ));
        }
        Ok(self.parts(adt, 0, fields.into_iter(), ty, bindings))
    }

    fn alternatives(&mut self, written: &[Pattern], ty: Term, depth: Depth, bindings: &mut Bindings<'s>) -> Pat {
        let (outer, mut first, mut alternatives) = (bindings.current.len(), None, Vec::new());
        for pattern in written {
            let errors = self.errors;
            match self.part(pattern, ty, depth, bindings) {
                Pat::Or(nested) => alternatives.extend(nested),
                other => alternatives.push(other),
            }
            let own = bindings.current.split_off(outer);
            let first = first.get_or_insert_with(|| own.clone());
            if let Some(name) = own.symmetric_difference(first).next().filter(|_| self.errors == errors) {
                self.error(
                    pattern.at,
                    format!("`{name}` is bound in only some alternatives"),
                    "this one differs from the first",
                );
            }
        }
        bindings.current.extend(first.into_iter().flatten());
        Pat::Or(alternatives)
    }
}
