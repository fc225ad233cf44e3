//! Solves bounds, each as soon as its type's constructor is known.
//!
//! A constructor has at most one impl of a trait, so there is no search: the impl's own bounds are asked of the type's
//! arguments, once for each distinct type.

use index_vec::IndexVec;
use rustc_hash::FxHashSet;
use thin_vec::ThinVec;

use super::Checker;
use super::terms::{Class, ObligationId, Term, TermList, Terms};
use crate::syntax::Extent;
use crate::tree::{FnId, ImplId, StaticId, TraitId, TypeParam};
use crate::types::Head;

#[derive(Clone)]
pub struct Obligation {
    pub subject: Term,
    pub of_trait: TraitId,
    pub args: ThinVec<Term>,
    pub at: Extent,
}

#[derive(Default)]
pub struct Solver {
    obligations: IndexVec<ObligationId, Obligation>,
    /// The pairs whose impl's bounds have been asked for.
    expanded: FxHashSet<(Term, TraitId)>,
    /// The subjects that had to wait, of bounds that fix further types.
    informative: Vec<Term>,
    /// With the trait's arguments that the subject does have, if it has the trait at all.
    unmet: Vec<(Obligation, Option<TermList>)>,
}

impl Checker<'_> {
    pub fn oblige(&mut self, obligation: Obligation) {
        self.terms.woken.push(self.solver.obligations.push(obligation));
        self.solve();
    }

    /// Asks for the bounds of a function's generics, at `args`.
    pub fn require_bounds(&mut self, function: FnId, args: &[Term], at: Extent) {
        let generics = &self.program.functions[function].generics;
        push_bounds(&mut self.terms, &mut self.solver, generics, args, at);
        self.solve();
    }

    /// Asks for the bounds of the impl that holds a static, if one does.
    pub fn require_static(&mut self, id: StaticId, args: &[Term], at: Extent) {
        if let Some(owner) = self.program.statics[id].owner {
            self.require_impl(owner, args, at);
        }
    }

    fn require_impl(&mut self, id: ImplId, args: &[Term], at: Extent) {
        push_bounds(&mut self.terms, &mut self.solver, &self.program.impls[id].generics, args, at);
        self.solve();
    }

    /// Whether an impl's bounds hold at `args`, which are concrete.
    pub fn impl_applies(&mut self, id: ImplId, args: &[Term]) -> bool {
        self.require_impl(id, args, Extent::default());
        std::mem::take(&mut self.solver).unmet.is_empty()
    }

    /// Unifies, and solves the bounds that this makes ready.
    pub fn unify(&mut self, a: Term, b: Term) -> bool {
        let fits = self.terms.unify(a, b);
        self.solve();
        fits
    }

    pub fn solve(&mut self) {
        while let Some(id) = self.terms.woken.pop() {
            self.attempt(id);
        }
    }

    fn attempt(&mut self, id: ObligationId) {
        let obligation = self.solver.obligations[id].clone();
        let subject = self.terms.find(obligation.subject);
        if self.terms.class(subject).is_some() {
            self.solver.informative.extend((!obligation.args.is_empty()).then_some(subject));
            return self.terms.wait_for(subject, id);
        }
        let provided = self.terms.head(subject).and_then(|head| self.provided_args(subject, head, &obligation));
        let agree = |provided: &TermList| provided.iter().zip(&obligation.args).all(|(&a, &b)| self.terms.unify(a, b));
        if !provided.as_ref().is_some_and(agree) {
            obligation.args.iter().for_each(|&arg| self.terms.poison(arg, Class::Diverging));
            if subject != Term::Error {
                self.solver.unmet.push((obligation, provided));
            }
        }
    }

    /// The arguments at which `subject` implements the trait. Asks for the bounds of the impl that says so.
    fn provided_args(&mut self, subject: Term, head: Head, obligation: &Obligation) -> Option<TermList> {
        if let Head::Param(index) = head {
            let bounds = &self.program.functions[self.scope.function?].generics[index as usize].bounds;
            let bound = bounds.iter().find(|bound| bound.id == obligation.of_trait)?;
            return Some(bound.args.iter().map(|&arg| self.terms.known(arg)).collect());
        }
        let found = &self.program.impls[self.program.impl_of(obligation.of_trait, head)?];
        let args = self.terms.args(subject);
        if !args.is_empty() && self.solver.expanded.insert((subject, obligation.of_trait)) {
            push_bounds(&mut self.terms, &mut self.solver, &found.generics, &args, obligation.at);
        }
        Some(self.terms.instantiate_all(&found.of_trait.as_ref()?.args, &args))
    }

    /// Settles the latest literal whose bound may fix another type. Returns whether there was one to try.
    pub fn settle_informative(&mut self) -> bool {
        let subject = self.solver.informative.pop();
        subject.inspect(|&subject| self.settle(subject)).is_some()
    }

    pub fn settle(&mut self, term: Term) {
        self.terms.settle(term);
        self.solve();
    }

    /// Reports the bounds that failed, and starts afresh.
    pub fn report_unmet_bounds(&mut self) {
        let mut reported = FxHashSet::default();
        for (Obligation { subject, of_trait, args, at }, provided) in std::mem::take(&mut self.solver).unmet {
            if !reported.insert((at.start, at.end)) {
                continue;
            }
            let label = match (provided, self.terms.head(subject)) {
                (Some(provided), _) => format!("it implements {}", self.describe_trait(of_trait, &provided)),
                (_, Some(Head::Param(_))) => "add that bound to the parameter".to_owned(),
                _ => "a bound asks for it here".to_owned(),
            };
            let message =
                format!("{} does not implement {}", self.describe(subject), self.describe_trait(of_trait, &args));
            self.missing(at, message, &label);
        }
    }
}

fn push_bounds(terms: &mut Terms, solver: &mut Solver, generics: &[TypeParam], args: &[Term], at: Extent) {
    // The last one pushed is tried first.
    for (param, &subject) in generics.iter().zip(args).rev() {
        for bound in param.bounds.iter().rev() {
            let args = bound.args.iter().map(|&arg| terms.instantiate(arg, args)).collect();
            terms.woken.push(solver.obligations.push(Obligation { subject, of_trait: bound.id, args, at }));
        }
    }
}
