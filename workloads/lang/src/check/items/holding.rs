//! Refuses a struct or enum that holds itself by value, and so would have no finite size.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use crate::check::Checker;
use crate::tree::{Adt, AdtId, AdtKind, AdtOrigin};
use crate::types::{Head, Ty, Types};

#[derive(Clone)]
enum Visit {
    NotYet,
    Active,
    /// For each parameter, whether the type stores it by value.
    Done(Vec<bool>),
}

struct Search<'a> {
    adts: &'a IndexVec<AdtId, Adt>,
    types: &'a Types,
    visits: IndexVec<AdtId, Visit>,
    holders_of_themselves: Vec<AdtId>,
}

impl Search<'_> {
    fn visit(&mut self, id: AdtId) {
        match self.visits[id] {
            Visit::Done(_) => {}
            Visit::Active => self.holders_of_themselves.push(id),
            Visit::NotYet => {
                self.visits[id] = Visit::Active;
                let adt = &self.adts[id];
                let mut stored = vec![false; adt.params.len()];
                if adt.kind != AdtKind::Class {
                    let (fields, seen) = (adt.variants.iter().flat_map(|it| &it.fields), &mut FxHashSet::default());
                    fields.for_each(|field| self.hold(field.ty, &mut stored, seen));
                }
                self.visits[id] = Visit::Done(stored);
            }
        }
    }

    /// Follows a type that is held by value, and marks the parameters that it holds so in turn.
    fn hold(&mut self, ty: Ty, stored: &mut [bool], seen: &mut FxHashSet<Ty>) {
        match self.types.head(ty) {
            Head::Param(index) => stored[index as usize] = true,
            Head::Adt(id) if seen.insert(ty) => crate::deep(|| {
                self.visit(id);
                for (index, &arg) in self.types.args(ty).iter().enumerate() {
                    if matches!(&self.visits[id], Visit::Done(by_value) if by_value[index]) {
                        self.hold(arg, stored, seen);
                    }
                }
            }),
            _ => {}
        }
    }
}

impl Checker<'_> {
    pub fn check_holding(&mut self) {
        let adts = &self.program.adts;
        let visits = index_vec![Visit::NotYet; adts.len()];
        let mut search = Search { adts, types: &self.terms.types, visits, holders_of_themselves: Vec::new() };
        adts.indices().for_each(|id| search.visit(id));
        let mut found = search.holders_of_themselves;
        found.sort_unstable();
        found.dedup();
        for id in found {
            let adt = &self.program.adts[id];
            let name = if adt.origin == AdtOrigin::Written { format!("`{}`", adt.name) } else { "this closure".into() };
            let label = "a class, an array or a function type would break the cycle";
            self.error_at(adt.span, format!("{name} holds itself by value"), label);
        }
    }
}
