//! Patterns. They are checked against a type, and then become the typed tree's flat tests; none is left in it.

mod coverage;
mod decisions;
mod forms;
mod resolve;
mod retries;

use std::sync::Arc;

use super::terms::Term;
use crate::tree::{AdtId, ExprId, LocalId};
pub use coverage::Cover;

/// A checked pattern.
#[derive(Clone)]
pub enum Pat {
    Any,
    Bind(LocalId),
    /// A variant, or a tuple, struct or class. It has the fields that are not `_`, by position.
    Parts {
        adt: AdtId,
        variant: u32,
        fields: Vec<Part>,
    },
    /// `ends` are the literals that it is compared with.
    Value {
        value: Value,
        ty: Term,
        ends: [ExprId; 2],
    },
    Or(Vec<Pat>),
}

#[derive(Clone)]
pub struct Part {
    pub index: u32,
    pub ty: Term,
    pub pattern: Pat,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    /// Of integers, with both ends. A `bool` is 0 or 1.
    Range(i128, i128),
    Text(Arc<str>),
}

/// A pattern, and what is evaluated if it is the first to fit.
pub struct Case<'p> {
    pub pattern: &'p Pat,
    pub guard: Option<ExprId>,
    pub body: ExprId,
}

impl<'p> Case<'p> {
    fn new(pattern: &'p Pat, body: ExprId) -> Self {
        Case { pattern, guard: None, body }
    }
}

impl Pat {
    fn fits_all(&self) -> bool {
        matches!(self, Pat::Any | Pat::Bind(_))
    }

    fn add_locals(&self, locals: &mut Vec<LocalId>) {
        match self {
            Pat::Any | Pat::Value { .. } => {}
            Pat::Bind(local) => locals.push(*local),
            Pat::Parts { fields, .. } => fields.iter().for_each(|field| field.pattern.add_locals(locals)),
            // Every alternative binds the same.
            Pat::Or(alternatives) => alternatives[0].add_locals(locals),
        }
    }

    fn locals(&self) -> Vec<LocalId> {
        let mut locals = Vec::new();
        self.add_locals(&mut locals);
        locals
    }
}
