//! Reads the bounds of an item's parameters, and adds all that they imply.
//!
//! A bound starts with a variable for each argument of its trait. What the source writes is unified with those, and so
//! are the arguments of a trait that is reached twice. Each variable that is left becomes a further parameter.

use itertools::Itertools;

use crate::check::terms::{Term, TermList, Unresolved};
use crate::check::written::Omitted;
use crate::check::{Checked, Checker, Reported};
use crate::syntax::Extent;
use crate::syntax::ast::{self, Bound, Predicate, Type, TypeKind};
use crate::tree::{ParamKind, TraitId};
use crate::types::Head;

/// Traits whose associated types each have two more would otherwise imply a number that doubles with each trait.
const MAX_IMPLIED: usize = 1024;

#[derive(Default)]
pub struct Elaboration {
    /// The variables that stand for associated types, with their names.
    associated: Vec<(Term, String)>,
    /// The bounds on those.
    pending: Vec<(Term, TraitId, TermList)>,
    implied: usize,
}

impl<'s> Checker<'s> {
    /// Adds a function's own parameters to the scope, without their bounds, and lists those by position.
    pub fn declare_own_params(&mut self, function: &'s ast::Function) -> Vec<(usize, &'s [Bound])> {
        let first = self.scope.params.len();
        self.declare_params(function.generics.iter().map(|param| param.name));
        let mut bounds = function.generics.iter().map(|param| &param.bounds[..]).collect_vec();
        for (at, of_anonymous) in function.anonymous_generics() {
            self.scope.push_unnamed(self.text(at).into(), ParamKind::Anonymous);
            bounds.push(of_anonymous);
        }
        (first..).zip(bounds).collect()
    }

    /// Gives bounds to parameters that are in scope already. The item is named at `at`.
    pub fn declare_bounds(&mut self, bounded: &[(usize, &[Bound])], predicates: &[Predicate], at: Extent) {
        if predicates.is_empty() && bounded.iter().all(|(_, bounds)| bounds.is_empty()) {
            return;
        }
        self.scope.elaboration = Some(Elaboration::default());
        // Every trait is noted before any argument is read, so that `I::Item` may stand before `I: Iterator`.
        let mut written = Vec::new();
        for &(index, bounds) in bounded {
            let subject = self.param(index);
            written.extend(bounds.iter().map(|bound| (bound, self.assume(subject, bound))));
        }
        let mut on_known_types = Vec::new();
        for predicate in predicates.iter().sorted_by_key(|predicate| path_length(&predicate.subject)) {
            let Ok(subject) = self.predicate_subject(predicate) else { continue };
            match self.terms.head(subject) {
                None | Some(Head::Param(_)) => {
                    written.extend(predicate.bounds.iter().map(|bound| (bound, self.assume(subject, bound))));
                }
                _ => on_known_types.extend(predicate.bounds.iter().map(|bound| (subject, bound))),
            }
        }
        for (bound, assumed) in written {
            self.names.lacks_impl |=
                assumed.and_then(|(id, args)| self.fit_bound(id, &args, bound, Omitted::Refused)).is_err();
        }
        self.finish_bounds(at);
        for (subject, bound) in on_known_types {
            _ = self.meet(subject, bound, Omitted::Refused);
        }
    }

    /// Asks for bounds that the scope must imply already.
    pub fn repeat_bounds(&mut self, bounded: &[(usize, &[Bound])], predicates: &[Predicate]) {
        let mut subjects = bounded.iter().map(|&(index, bounds)| (self.param(index), bounds)).collect_vec();
        subjects.extend(predicates.iter().filter_map(|it| Some((self.predicate_subject(it).ok()?, &it.bounds[..]))));
        for (subject, bounds) in subjects {
            bounds.iter().for_each(|bound| _ = self.meet(subject, bound, Omitted::Refused));
        }
    }

    fn predicate_subject(&mut self, predicate: &Predicate) -> Checked<Term> {
        let subject = self.written_type(&predicate.subject);
        let is_associated = matches!(predicate.subject.kind, TypeKind::Associated(..));
        if subject != Term::Error && (is_associated || matches!(self.terms.head(subject), Some(Head::Param(_)))) {
            return Ok(subject);
        }
        self.names.lacks_impl = true;
        if subject == Term::Error {
            return Err(self.hidden_error());
        }
        let message = "`where` bounds only type parameters and their associated types";
        Err(self.error(predicate.subject.at, message, "neither of those"))
    }

    fn elaboration(&mut self) -> &mut Elaboration {
        self.scope.elaboration.as_mut().expect("bounds are being read")
    }

    /// The bounds of a parameter, or of a variable that is to become one.
    pub fn bounds_of(&mut self, subject: Term) -> Vec<(TraitId, TermList)> {
        let subject = self.terms.find(subject);
        let mut bounds = match self.terms.head(subject) {
            Some(Head::Param(index)) => self.scope.params[index as usize].bounds.clone(),
            _ => Vec::new(),
        };
        let pending = self.scope.elaboration.iter().flat_map(|it| &it.pending);
        bounds.extend(pending.filter(|it| self.terms.find(it.0) == subject).map(|(_, id, args)| (*id, args.clone())));
        bounds
    }

    /// Notes that `subject` implements a trait, and gives an argument for each of the trait's generics.
    fn assume(&mut self, subject: Term, bound: &Bound) -> Checked<(TraitId, TermList)> {
        let (id, at) = (self.read_trait_of(bound)?, bound.of.name);
        let generics = &self.program.traits[id].generics;
        let associated = generics.iter().filter(|param| param.kind == ParamKind::Associated).count();
        let implied = associated + generics.iter().map(|param| param.bounds.len()).sum::<usize>() - 1;
        let before = self.elaboration().implied;
        self.elaboration().implied += implied;
        if before + implied > MAX_IMPLIED && implied > 0 {
            let message =
                format!("an item's bounds imply more than the limit of {MAX_IMPLIED} bounds and associated types");
            return Err(if before > MAX_IMPLIED {
                self.hidden_error()
            } else {
                self.error(at, message, "this passes it")
            });
        }

        let mut args = self.terms.fresh_list(self.program.traits[id].generics.len());
        args[0] = subject;
        let owner = if associated > 0 { self.subject_name(subject) } else { String::new() };
        for index in 0..args.len() {
            let param = self.program.traits[id].generics[index].clone();
            if param.kind == ParamKind::Associated {
                let name = param.name.replacen("Self", &owner, 1);
                self.elaboration().associated.push((args[index], name));
            }
            for implied in &param.bounds {
                let implied_args = self.terms.instantiate_all(&implied.args, &args);
                self.add_bound(args[index], implied.id, implied_args, at);
            }
        }
        Ok((id, args))
    }

    fn subject_name(&mut self, subject: Term) -> String {
        if let Some(Head::Param(index)) = self.terms.head(subject) {
            return self.scope.params[index as usize].name.clone().into_owned();
        }
        let mut associated = self.scope.elaboration.iter().flat_map(|it| &it.associated);
        let named = associated.find(|it| self.terms.find(it.0) == self.terms.find(subject));
        named.map(|(_, name)| name.clone()).unwrap_or_default()
    }

    /// Returns whether the subject had that trait already, or needs no bound since its constructor is known.
    fn add_bound(&mut self, subject: Term, id: TraitId, args: TermList, at: Extent) -> bool {
        let subject = self.terms.find(subject);
        let elaboration = self.scope.elaboration.as_mut().expect("bounds are being read");
        let earlier = match self.terms.head(subject) {
            Some(Head::Param(index)) => {
                let bounds = &mut self.scope.params[index as usize].bounds;
                let Some((_, earlier)) = bounds.iter().find(|it| it.0 == id) else {
                    bounds.push((id, args));
                    return false;
                };
                earlier.clone()
            }
            None if subject != Term::Error => {
                let is_same = |it: &&(Term, TraitId, _)| it.1 == id && self.terms.find(it.0) == subject;
                let Some((_, _, earlier)) = elaboration.pending.iter().find(is_same) else {
                    elaboration.pending.push((subject, id, args));
                    return false;
                };
                earlier.clone()
            }
            _ => return true,
        };
        if !earlier.iter().zip(&args).all(|(&a, &b)| self.terms.unify(a, b)) {
            self.second_bound(at);
        }
        true
    }

    pub fn second_bound(&mut self, at: Extent) -> Reported {
        self.error(at, "a type implements a trait at most once", "a second bound of it")
    }

    /// Adds the pending bounds again, now that more is known of their subjects, until none merges with another.
    fn merge_pending(&mut self, at: Extent) {
        let mut has_merged = true;
        while std::mem::take(&mut has_merged) {
            for (subject, id, args) in std::mem::take(&mut self.elaboration().pending) {
                has_merged |= self.add_bound(subject, id, args, at);
            }
        }
    }

    fn finish_bounds(&mut self, at: Extent) {
        self.solve();
        self.merge_pending(at);
        for (term, name) in std::mem::take(&mut self.elaboration().associated) {
            if self.terms.class(term).is_some() {
                let index = self.scope.push_unnamed(name.into(), ParamKind::Associated);
                let param = self.param(index as usize);
                self.terms.unify(term, param);
            }
        }
        self.merge_pending(at);
        self.scope.elaboration = None;
        self.solve();
        let mut is_infinite = false;
        for arg in self.scope.params.iter_mut().flat_map(|param| &mut param.bounds).flat_map(|(_, args)| args) {
            is_infinite |= matches!(self.terms.resolve(*arg), Err(Unresolved::Infinite));
            *arg = self.terms.lasting(*arg);
        }
        if is_infinite {
            self.error(at, "these bounds make a type hold itself", "an infinite type");
        }
    }
}

/// 2 for `I::Item::Part`.
fn path_length(ty: &Type) -> usize {
    let owners = std::iter::successors(Some(ty), |ty| match &ty.kind {
        TypeKind::Associated(owner, _) => Some(&owner.ty),
        _ => None,
    });
    owners.count() - 1
}
