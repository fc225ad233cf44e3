//! The ways to write one signature or type: `where`, `impl Bound`, `T::Item` and aliases.

use itertools::Itertools;

use super::Generator;
use super::bounds::Generics;
use super::calls::{Callable, Form};
use super::topics::Topic;
use crate::ty::{Bound, Head, TraitName, Ty, angled};

pub struct Alias {
    name: String,
    params: usize,
    /// It mentions each parameter.
    ty: Ty,
}

impl Generator<'_> {
    /// `impl<T0: R0> SUBJECT`, or the same with `where`.
    pub(super) fn impl_heading(&self, generics: &Generics, subject: &str) -> String {
        let params =
            generics.iter().enumerate().map(|(index, bounds)| (format!("T{index}"), bounds.iter().join(" + ")));
        let (list, clause) = self.parameter_list(params.collect(), Vec::new());
        format!("impl{list} {subject}{clause}")
    }

    /// `<T0: R0, T1>` and a `where` clause, from names with their bounds. Those in `clauses` can stand only there.
    fn parameter_list(&self, params: Vec<(String, String)>, mut clauses: Vec<String>) -> (String, String) {
        let mut list = Vec::new();
        for (name, bounds) in params {
            if bounds.is_empty() {
                list.push(name);
            } else if self.tries(Topic::Conveniences, 25) {
                clauses.push(format!("{name}: {bounds}"));
                list.push(name);
            } else {
                list.push(format!("{name}: {bounds}"));
            }
        }
        (angled("", &list), if clauses.is_empty() { String::new() } else { format!(" where {}", clauses.join(", ")) })
    }

    /// The whole text of a function. Where no call of it has been written and no impl must repeat its signature, some
    /// type parameters lose their names, and the callable learns which.
    pub(super) fn spell(&self, callable: &mut Callable, mut params: Vec<String>, ending: &str) -> String {
        let may_hide = matches!(callable.form, Form::Free | Form::Associated(_) | Form::Method { of_trait: None, .. });
        let own = callable.owner_params()..callable.generics.len();
        let mut generics = callable.generics.clone();

        // `T0: R2<Item2 = T1>` becomes `T0: R2`, with `T0::Item2` for `T1`.
        let mut projections = Vec::new();
        for param in own.clone().skip(1).filter(|_| may_hide) {
            let is_fixing = |bound: &&mut Bound| bound.of.has_item() && bound.args == [Ty::param(param)];
            if let Some(bound) = generics[param - 1].iter_mut().find(is_fixing)
                && let TraitName::Written { index, .. } = bound.of
                && !callable.unnamed.contains(&(param - 1))
                && self.dice.percent(70)
            {
                bound.args.clear();
                callable.unnamed.push(param);
                projections.push((format!("T{param}"), format!("T{}::Item{index}", param - 1)));
            }
        }

        let bounds = generics.iter().map(|bounds| bounds.iter().join(" + ")).collect_vec();
        let mentions = format!("{params:?} {} {ending} {bounds:?} {projections:?}", callable.result);
        let (mut named, mut clauses) = (Vec::new(), Vec::new());
        for param in own {
            let (name, bounds) = (format!("T{param}"), &bounds[param]);
            let only_use = params.iter_mut().find(|it| it.ends_with(&format!(": {name}")));
            let only_use = only_use.filter(|_| may_hide && !bounds.is_empty() && mentions.matches(&name).count() == 1);
            if callable.unnamed.contains(&param) {
                clauses.extend((!bounds.is_empty()).then(|| format!("{name}: {bounds}")));
            } else if let Some(text) = only_use.filter(|_| self.tries(Topic::Conveniences, 70)) {
                *text = text.replace(&name, &format!("impl {bounds}"));
                callable.unnamed.push(param);
            } else {
                named.push((name, bounds.clone()));
            }
        }
        let (list, clause) = self.parameter_list(named, clauses);
        let text = format!("fn {}{list}({}) -> {}{clause}{ending}", callable.name, params.join(", "), callable.result);
        projections.iter().fold(text, |text, (name, projection)| text.replace(name, projection))
    }

    pub(super) fn declare_alias(&mut self) {
        let params = self.dice.range(0..=2);
        self.enter(vec![Vec::new(); params]);
        let mentions_all = |ty: &Ty| (0..params).all(|param| ty.mentions(&|head| head == Head::Param(param)));
        let Some(ty) = (0..8).map(|_| self.any_type(1)).find(mentions_all) else { return };
        let name = self.fresh("Alias");
        self.emit(&format!("type {name}{} = {ty};", angled("", &Ty::params(params))));
        self.aliases.push(Alias { name, params, ty });
    }

    /// The type, through an alias if one fits.
    pub(super) fn type_text(&self, ty: &Ty) -> String {
        let fitting = self.aliases.iter().filter_map(|alias| {
            let mut binding = vec![None; alias.params];
            let is_fit = alias.ty.unify(ty, &mut binding);
            is_fit.then(|| format!("{}{}", alias.name, angled("", &binding.into_iter().flatten().collect_vec())))
        });
        self.dice.recent(fitting).unwrap_or_else(|| ty.to_string())
    }
}
