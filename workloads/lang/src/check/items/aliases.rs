//! Type aliases, each read when it is first named.

use crate::check::terms::Term;
use crate::check::{Checked, Checker, Reported};
use crate::syntax::{Extent, ast};
use crate::tree::UnitId;
use crate::types::Ty;

/// A few lines that each name the one before twice would otherwise define a type that no memory holds.
const MAX_PARTS: usize = 1024;

pub struct Alias<'s> {
    pub unit: UnitId,
    pub source: &'s ast::Alias,
    pub state: AliasState,
}

#[derive(Clone, Copy)]
pub enum AliasState {
    Unread,
    Reading,
    Read(Ty),
}

impl Checker<'_> {
    /// What an alias stands for, at its own parameters. It is named at `at`.
    pub fn aliased_type(&mut self, index: usize, at: Extent) -> Checked<Ty> {
        let Alias { unit, source, state } = self.names.aliases[index];
        match state {
            AliasState::Read(ty) => return Ok(ty),
            AliasState::Reading => return Err(self.cycle(at, "a `struct`, `enum` or `class` may name itself")),
            AliasState::Unread => self.names.aliases[index].state = AliasState::Reading,
        }
        let ty = self.aside(unit, |this| {
            this.declare_params(source.params.iter().copied());
            let term = this.defined_type(source);
            this.terms.closed(term)
        });
        self.names.aliases[index].state = AliasState::Read(ty);
        Ok(ty)
    }

    /// The right side of an alias or of an impl's associated type.
    pub fn defined_type(&mut self, source: &ast::Alias) -> Term {
        let term = self.written_type(&source.ty);
        if self.terms.resolve(term).is_ok_and(|ty| self.terms.types.distinct_parts(ty).len() > MAX_PARTS) {
            let message = format!("this type has more than the limit of {MAX_PARTS} distinct parts");
            self.error(source.name, message, "make a part of it a `struct`");
            return Term::Error;
        }
        term
    }

    pub fn cycle(&mut self, at: Extent, label: &str) -> Reported {
        self.error(at, format!("`{}` is defined in terms of itself", self.text(at)), label)
    }
}
