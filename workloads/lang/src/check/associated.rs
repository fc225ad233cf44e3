//! Gives meaning to a trait where the source names it, and to associated types, which are arguments of their trait.

use itertools::Itertools;

use super::bounds::Obligation;
use super::names::{Few, Item};
use super::terms::{Class, Term, TermList};
use super::written::Omitted;
use super::{Checked, Checker, Reported};
use crate::syntax::Extent;
use crate::syntax::ast::{Bound, Owner, Segment};
use crate::tree::{ParamKind, TraitId};
use crate::types::Head;

impl<'s> Checker<'s> {
    /// `Fn` and `Number` are names only here, so that they hide no variant.
    pub fn trait_of(&mut self, bound: &Bound) -> Checked<TraitId> {
        let at = bound.of.name;
        match (self.find_item(at)?, self.text(at), bound.has_parentheses) {
            (None, "Fn", true) => Ok(self.fn_trait(bound.of.args.len() - 1, at)),
            (None, "Fn", false) => Err(self.error(at, "`Fn` takes its types in parentheses", "write `Fn(A, B) -> R`")),
            (None, "Number", false) => Ok(self.number_trait(at)),
            (Some(Item::Trait(id)), _, false) => Ok(id),
            (Some(Item::Trait(_)), ..) => {
                Err(self.error(at, "only the built-in `Fn` takes parentheses", "write `<...>`"))
            }
            (Some(other), ..) => Err(self.wrong_kind(at, other.noun(), "a trait")),
            (None, ..) => Err(self.unknown(at, "trait")),
        }
    }

    /// A trait whose generics are known.
    pub fn read_trait_of(&mut self, bound: &Bound) -> Checked<TraitId> {
        let id = self.trait_of(bound)?;
        self.read_trait(id, bound.of.name).map(|()| id)
    }

    /// `subject`, and then a variable for each further generic of the trait.
    pub fn open_trait_args(&mut self, id: TraitId, subject: Term) -> TermList {
        let mut args = self.terms.fresh_list(self.program.traits[id].generics.len() - 1);
        args.insert(0, subject);
        args
    }

    /// Unifies the arguments after a trait's name with theirs among `args`, which starts with `Self`.
    pub fn fit_trait_args(&mut self, id: TraitId, args: &[Term], name: &Segment, omitted: Omitted) -> Checked<()> {
        let count = self.program.traits[id].generics[1..].iter().filter(|it| it.kind == ParamKind::Named).count();
        let written = self.type_arguments(name, count, omitted).inspect_err(|_| self.poison_all(&args[1..]))?;
        if written.iter().zip(&args[1..]).all(|(&a, &b)| self.terms.unify(a, b)) {
            return Ok(());
        }
        self.poison_all(&args[1..]);
        Err(self.second_bound(name.name))
    }

    /// As [`Checker::fit_trait_args`], with the associated types that the bound fixes. Returns their arguments.
    pub fn fit_bound(&mut self, id: TraitId, args: &[Term], bound: &Bound, omitted: Omitted) -> Checked<TermList> {
        self.fit_trait_args(id, args, &bound.of, omitted)?;
        self.refuse_repeats("associated type", bound.bindings.iter().map(|&(name, _)| name));
        let fixed = bound.bindings.iter().map(|(name, ty)| {
            let candidates = self.associated_in(id, args, self.text(*name));
            let arg = self.only_associated(&candidates, format!("`{}`", self.text(bound.of.name)), *name)?;
            let written = self.written_type(ty);
            if self.fit(written, arg, ty.at) == Term::Error { Err(Reported) } else { Ok(arg) }
        });
        fixed.collect::<Checked<_>>().inspect_err(|_| self.poison_all(&args[1..]))
    }

    pub fn poison_all(&mut self, terms: &[Term]) {
        terms.iter().for_each(|&term| self.terms.poison(term, Class::Diverging));
    }

    /// Asks that `subject` meets a bound, and gives an argument for each of the trait's generics.
    pub fn meet(&mut self, subject: Term, bound: &Bound, omitted: Omitted) -> Checked<(TraitId, TermList)> {
        let id = self.read_trait_of(bound)?;
        let args = self.open_trait_args(id, subject);
        self.fit_bound(id, &args, bound, omitted)?;
        // While bounds are being read, the solver does not see those of the parameters that are still variables.
        let is_pending = self.scope.elaboration.is_some() && self.terms.class(subject).is_some();
        let assumed = is_pending.then(|| self.bounds_of(subject)).into_iter().flatten().find(|it| it.0 == id);
        match assumed {
            Some((_, assumed)) => assumed.iter().zip(&args[1..]).for_each(|(&a, &b)| _ = self.fit(a, b, bound.of.name)),
            None => self.oblige(Obligation::new(id, &args, bound.of.name)),
        }
        Ok((id, args))
    }

    /// The associated types of this name that a trait has at `args`, its own or inherited.
    fn associated_in(&mut self, id: TraitId, args: &[Term], name: &'s str) -> Few<Term> {
        let bounds = self.program.traits[id].generics[0].bounds.iter();
        let tys = bounds.filter_map(|bound| Some(bound.args[self.names.associated.get(&(bound.id, name))? - 1]));
        tys.map(|ty| self.terms.instantiate(ty, args)).collect()
    }

    fn only_associated(&mut self, candidates: &[Term], owner: String, at: Extent) -> Checked<Term> {
        let name = self.text(at);
        match candidates.iter().map(|&term| self.terms.find(term)).unique().collect_vec()[..] {
            [only] => Ok(only),
            [] => {
                Err(self.missing(at, format!("{owner} has no associated type `{name}`"), "none of its traits has one"))
            }
            _ => {
                let message = format!("two traits give {owner} an associated type `{name}`");
                Err(self.error(at, message, format!("write `<Type as Trait>::{name}`")))
            }
        }
    }

    /// `Type::Name` or `<Type as Trait>::Name`.
    pub fn associated_type(&mut self, owner: &Owner, at: Extent) -> Checked<Term> {
        if self.scope.in_field {
            let label = "give the type a further parameter, as in `Peekable<I, T>`";
            return Err(self.error(at, "an associated type never stands in a field", label));
        }
        let (subject, name) = (self.written_type(&owner.ty), self.text(at));
        let candidates = match (&owner.as_trait, self.terms.head(subject)) {
            _ if subject == Term::Error => return Err(Reported),
            (Some(bound), _) => {
                let (id, args) = self.meet(subject, bound, Omitted::Refused)?;
                self.associated_in(id, &args, name)
            }
            (None, None | Some(Head::Param(_))) => {
                let bounds = self.bounds_of(subject).into_iter();
                let found =
                    bounds.filter_map(|(id, args)| Some((id, args[self.names.associated.get(&(id, name))? - 1])));
                found.unique_by(|&(id, _)| id).map(|(_, arg)| arg).collect()
            }
            (None, Some(head)) => self.associated_by_impls(subject, head, at)?,
        };
        self.only_associated(&candidates, format!("`{}`", self.text(owner.ty.at)), at)
    }

    fn associated_by_impls(&mut self, subject: Term, head: Head, at: Extent) -> Checked<Few<Term>> {
        let name = self.text(at);
        if let Some((id, args)) = self.scope.implementing.clone().filter(|(_, args)| args[0] == subject) {
            let own = self.associated_in(id, &args, name);
            if !own.is_empty() {
                return Ok(own);
            }
        }
        let mut traits = self.names.associating.get(name).cloned().unwrap_or_default();
        traits.retain(|&mut id| self.program.impl_of(id, head).is_some());
        let is_in_scope = |id: TraitId| self.sees(self.program.traits[id].span.unit);
        if traits.iter().copied().any(is_in_scope) {
            traits.retain(|&mut id| is_in_scope(id));
        } else {
            traits.retain(|&mut id| self.stands_with_type(id, head) || matches!(head, Head::Dyn(_)));
        }
        let found = traits.into_iter().map(|id| {
            self.depend_on(self.program.traits[id].span.unit);
            self.read_trait(id, at)?;
            let args = self.open_trait_args(id, subject);
            self.oblige(Obligation::new(id, &args, at));
            Ok(args[self.names.associated[&(id, name)]])
        });
        found.collect()
    }
}
