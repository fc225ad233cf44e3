//! Solves bounds, each as soon as its type's constructor is known.
//!
//! A constructor has at most one impl of a trait, so there is no search: the impl's own bounds are asked of the type's
//! arguments, once for each distinct type. That ends, since arguments are smaller than their type. The parameters that
//! an impl's bounds fix need not be, so from there on the solver looks out for cycles and counts its steps.

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};
use thin_vec::ThinVec;

use super::terms::{Class, ObligationId, Term, TermList, Terms};
use super::{Checked, Checker, Reported};
use crate::syntax::Extent;
use crate::tree::{AdtOrigin, FnId, ImplId, StaticId, TraitId, TraitOrigin, TypeParam};
use crate::types::Head;

/// How many impls with further parameters one bound may lead to.
const MAX_STEPS: usize = 20_000;

#[derive(Clone)]
pub struct Obligation {
    subject: Term,
    of_trait: TraitId,
    args: ThinVec<Term>,
    at: Extent,
    /// The one whose impl asks for it.
    cause: Option<ObligationId>,
    /// Whether an impl among its causes has further parameters.
    may_grow: bool,
}

impl Obligation {
    /// `args` starts with `Self`.
    pub fn new(of_trait: TraitId, args: &[Term], at: Extent) -> Obligation {
        Obligation { subject: args[0], of_trait, args: args[1..].into(), at, cause: None, may_grow: false }
    }
}

#[derive(Default)]
pub struct Solver {
    obligations: IndexVec<ObligationId, Obligation>,
    /// The pairs whose impl's bounds have been asked for: by which obligation, and at which arguments of the impl.
    expanded: FxHashMap<(Term, TraitId), (ObligationId, TermList)>,
    /// The subjects that had to wait, of bounds that fix further types.
    informative: Vec<Term>,
    /// With the trait's arguments that the subject does have, if it has the trait at all.
    unmet: Vec<(Obligation, Option<TermList>)>,
    steps: usize,
}

impl Checker<'_> {
    pub fn oblige(&mut self, obligation: Obligation) {
        self.terms.woken.push(self.solver.obligations.push(obligation));
        self.solve();
    }

    /// Asks for the bounds of a function's generics, at `args`.
    pub fn require_bounds(&mut self, function: FnId, args: &[Term], at: Extent) {
        let generics = &self.program.functions[function].generics;
        self.solver.push_bounds(&mut self.terms, generics, args, at, None);
        self.solve();
    }

    /// Asks that `Self` implements a method's trait, and for the bounds of the method's own generics.
    pub fn require_method(&mut self, of: TraitId, index: u32, args: &[Term], at: Extent) {
        let of_trait = &self.program.traits[of];
        self.solver.push_bounds(&mut self.terms, &of_trait.methods[index as usize].generics, args, at, None);
        self.oblige(Obligation::new(of, &args[..of_trait.generics.len()], at));
    }

    /// Asks for the bounds of the impl that holds a static, if one does.
    pub fn require_static(&mut self, id: StaticId, args: &[Term], at: Extent) {
        if let Some(owner) = self.program.statics[id].owner {
            self.solver.push_bounds(&mut self.terms, &self.program.impls[owner].generics, args, at, None);
            self.solve();
        }
    }

    /// Whether a function's bounds hold at `args`, which are concrete or fixed by those bounds.
    pub fn bounds_hold(&mut self, function: FnId, args: &[Term], at: Extent) -> bool {
        self.require_bounds(function, args, at);
        std::mem::take(&mut self.solver).unmet.is_empty()
    }

    /// Unifies, and solves the bounds that this makes ready.
    pub fn unify(&mut self, a: Term, b: Term) -> bool {
        let fits = self.terms.unify(a, b);
        self.solve();
        fits
    }

    pub fn solve(&mut self) {
        self.solver.steps = 0;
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
        let provided = match self.terms.head(subject) {
            Some(head) => self.provided_args(subject, head, id),
            None => Err(Reported),
        };
        let Ok(provided) = provided else { return self.poison_all(&obligation.args) };
        let agree = |provided: &TermList| provided.iter().zip(&obligation.args).all(|(&a, &b)| self.terms.unify(a, b));
        if !provided.as_ref().is_some_and(agree) {
            obligation.args.iter().for_each(|&arg| self.terms.poison(arg, Class::Diverging));
            self.solver.unmet.push((obligation, provided));
        }
    }

    /// The arguments at which `subject` implements the trait, if it does.
    fn provided_args(&mut self, subject: Term, head: Head, id: ObligationId) -> Checked<Option<TermList>> {
        let Obligation { of_trait, at, .. } = self.solver.obligations[id];
        match head {
            Head::Param(index) => {
                let mut bounds = self.scope.params[index as usize].bounds.iter();
                return Ok(bounds.find(|bound| bound.0 == of_trait).map(|(_, args)| args.clone()));
            }
            Head::Adt(adt) if matches!(self.program.adts[adt].origin, AdtOrigin::Closure { .. }) => {
                let closure = &self.body.own_closures[&adt];
                return Ok((closure.of_trait == of_trait).then(|| closure.signature.clone()));
            }
            Head::Fn if self.terms.args(subject).len() != self.solver.obligations[id].args.len() => return Ok(None),
            _ => {}
        }
        let Some(found) = self.program.impl_of(of_trait, head) else { return Ok(None) };
        self.read_impl(found, at)?;
        let args = if self.program.impls[found].generics.is_empty() {
            TermList::new()
        } else {
            self.expand(subject, found, id)?
        };
        Ok(self.program.impls[found].of_trait.as_ref().map(|it| self.terms.instantiate_all(&it.args, &args)))
    }

    /// The arguments of the impl that `subject` has, whose bounds are asked for if they have not been.
    fn expand(&mut self, subject: Term, found: ImplId, id: ObligationId) -> Checked<TermList> {
        let Obligation { of_trait, at, cause, may_grow, .. } = self.solver.obligations[id];
        if let Some((first, args)) = self.solver.expanded.get(&(subject, of_trait)) {
            // A cause is older than what it asks for.
            let causes = std::iter::successors(cause, |&cause| self.solver.obligations[cause].cause);
            if !may_grow || !causes.take_while(|cause| cause >= first).any(|cause| cause == *first) {
                return Ok(args.clone());
            }
            let (ty, name) = (self.describe(subject), &self.program.traits[of_trait].name);
            return Err(self.error(
                at,
                format!("{ty} implements `{name}` only if it does so already"),
                "a cycle of bounds",
            ));
        }
        let (generics, mut args) = (&self.program.impls[found].generics, self.terms.args(subject));
        let may_grow = may_grow || generics.len() > args.len();
        self.solver.steps += usize::from(may_grow);
        if self.solver.steps > MAX_STEPS {
            let message = format!("this bound leads to more than the limit of {MAX_STEPS} impls");
            let is_first = self.solver.steps == MAX_STEPS + 1 && may_grow;
            return Err(if is_first { self.error(at, message, "it may never end") } else { self.hidden_error() });
        }
        args.extend(self.terms.fresh_list(generics.len() - args.len()));
        self.solver.obligations[id].may_grow = may_grow;
        self.solver.push_bounds(&mut self.terms, generics, &args, at, Some(id));
        self.solver.expanded.insert((subject, of_trait), (id, args.clone()));
        Ok(args)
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
        self.report_unmet_bounds_as(None);
    }

    /// `why` is the label for a trait that a type lacks altogether.
    pub fn report_unmet_bounds_as(&mut self, why: Option<&str>) {
        if self.solver.obligations.is_empty() {
            return;
        }
        self.solve();
        let mut reported = FxHashSet::default();
        for (Obligation { subject, of_trait, args, at, .. }, provided) in std::mem::take(&mut self.solver).unmet {
            if !reported.insert((at.start, at.end)) {
                continue;
            }
            let label = match (provided, self.terms.head(subject), self.program.traits[of_trait].origin) {
                (Some(provided), ..) => format!("it implements {}", self.describe_trait(of_trait, &provided)),
                (_, Some(Head::Param(_)), _) => why.unwrap_or("add that bound to the parameter").to_owned(),
                (.., TraitOrigin::Number) => "only the six numeric primitives do".to_owned(),
                _ => why.unwrap_or("a bound asks for it here").to_owned(),
            };
            let message =
                format!("{} does not implement {}", self.describe(subject), self.describe_trait(of_trait, &args));
            self.missing(at, message, &label);
        }
    }
}

impl Solver {
    /// `generics` are the last of those that `args` are for.
    fn push_bounds(
        &mut self,
        terms: &mut Terms,
        generics: &[TypeParam],
        args: &[Term],
        at: Extent,
        cause: Option<ObligationId>,
    ) {
        let may_grow = cause.is_some_and(|cause| self.obligations[cause].may_grow);
        // The last one pushed is tried first.
        for (param, &subject) in generics.iter().rev().zip(args.iter().rev()) {
            for bound in param.bounds.iter().rev() {
                let args = bound.args.iter().map(|&arg| terms.instantiate(arg, args)).collect();
                let obligation = Obligation { subject, of_trait: bound.id, args, at, cause, may_grow };
                terms.woken.push(self.obligations.push(obligation));
            }
        }
    }
}
