//! Declares traits and their conditional impls.

use std::ops::Range;

use itertools::Itertools;

use super::Generator;
use super::bounds::{Bounded, FIRST_RANDOM_TRAIT, Generics, MAKE, SUM};
use super::calls::{Callable, Form};
use super::items::INLINE;
use super::scope::Access;
use super::topics::Topic;
use crate::ty::{Bound, Head, I64, STR, TraitName, Ty, angled};

pub struct Trait {
    pub name: TraitName,
    /// At most one, which may be written as an associated type.
    pub params: usize,
    /// Direct or not. None has parameters.
    pub supertraits: Vec<TraitName>,
    /// Whether `dyn` may stand before it.
    pub is_object: bool,
    /// Whether it or a supertrait has a method without `self`.
    pub needs_table: bool,
    /// Whether its associated type has the bound `R0`.
    bounds_item: bool,
    /// Among the callables. Their first type parameter is `Self`, and the trait's own follow.
    pub methods: Range<usize>,
}

pub struct Impl {
    pub implements: Bound,
    pub head: Head,
    pub generics: Generics,
    /// The methods that it has bodies for, unless they are `#[inline]`.
    pub replaceable: Vec<usize>,
}

impl Trait {
    fn new(name: TraitName) -> Trait {
        let supertraits = Vec::new();
        Trait { name, params: 0, supertraits, is_object: false, needs_table: false, bounds_item: false, methods: 0..0 }
    }
}

impl Generator<'_> {
    pub(super) fn declare_fixed_traits(&mut self) {
        self.traits.push(Trait { is_object: true, ..Trait::new(SUM.of) });
        self.traits.push(Trait { needs_table: true, ..Trait::new(MAKE.of) });
        if self.has(Topic::StaticMethods) {
            self.emit("trait R1 { fn make(seed: i64) -> Self; }");
        }
        self.builtin_types().iter().for_each(|ty| self.implement_fixed_traits(ty));
        self.declare_object(0);
    }

    pub(super) fn implement_fixed_traits(&mut self, ty: &Ty) {
        self.implement_sum(ty);
        if !self.has(Topic::StaticMethods) {
            return;
        }
        let generics = vec![vec![MAKE]; ty.args.len()];
        self.enter(generics.clone());
        self.scope.horizon = 0;
        self.declare("seed", &I64, Access::Read);
        let value = match ty.head {
            Head::Str => "seed.to_str()".to_owned(),
            _ if ty.is_number() => format!("seed as {ty}"),
            _ => self.build(ty, -1),
        };
        let (heading, attribute) = (self.impl_heading(&generics, &format!("R1 for {ty}")), self.attribute());
        self.emit(&format!("{heading} {{\n{attribute}fn make(seed: i64) -> Self {{\n{value}\n}}\n}}"));
        self.impls.push(Impl { implements: MAKE, head: ty.head, generics, replaceable: Vec::new() });
    }

    fn builtin_types(&self) -> Vec<Ty> {
        let tuples = [2, 3].into_iter().filter(|_| self.has(Topic::Tuples)).map(|count| Ty::tuple(Ty::params(count)));
        self.prims.iter().cloned().chain([STR]).chain(tuples).collect()
    }

    pub(super) fn declare_trait(&mut self) {
        let index = self.traits.len();
        let (declared, mut text) = self.outline_trait();
        let (name, params) = (declared.name, declared.params);
        let mut generics = vec![Vec::from_iter(declared.bounds_item.then_some(SUM)); params + 1];
        generics[0] = vec![Bound { of: name, args: Ty::params(params + 1).split_off(1) }];
        self.traits.push(declared);
        for position in 0..self.dice.range(1..=3) {
            let is_provided = position > 0 && self.tries(Topic::DefaultMethods, 60);
            for mut method in self.trait_methods(index, &generics, is_provided) {
                self.enter(method.generics.clone());
                let written = match is_provided {
                    true => self.definition(&mut method, 1),
                    false => self.declaration(&method),
                };
                text += &written.replace("T0", "Self");
                self.callables.push(Callable { is_provided, ..method });
            }
        }
        if name.has_item() {
            text = text.replace("T1", &format!("Self::Item{index}"));
        }
        self.emit(&(text + "}"));
        self.traits[index].methods.end = self.callables.len();
        let declared = (0..self.named.len()).map(|index| self.declared(index));
        let mut types = self.builtin_types().into_iter().chain(declared).collect_vec();
        types.retain(|ty| self.traits[index].supertraits.iter().all(|&of| self.impl_for(ty.head, of).is_some()));
        // One or two impls are dispatched in another way than many.
        for _ in 0..self.dice.range(1..=4).min(types.len()) {
            self.implement(index, &types.swap_remove(self.dice.range(0..=types.len() - 1)));
        }
        self.declare_object(index);
    }

    /// A trait without methods, and its text up to the first one.
    fn outline_trait(&self) -> (Trait, String) {
        let (index, first) = (self.traits.len(), self.callables.len());
        let has_item = self.tries(Topic::AssociatedTypes, 50);
        let params = if has_item { 1 } else { self.dice.pick(&[0, 0, 1]) };
        let (is_object, bounds_item) = (self.tries(Topic::TraitObjects, 70), has_item && self.dice.percent(40));
        let fitting =
            self.traits[FIRST_RANDOM_TRAIT..].iter().filter(|it| it.params == 0 && (it.is_object || !is_object));
        let parents = [Some(&self.traits[0]), self.dice.recent(fitting)].into_iter().flatten();
        let parents = parents.filter(|_| self.tries(Topic::Supertraits, 65)).collect_vec();
        let declared = Trait {
            name: TraitName::Written { index, has_item },
            params,
            supertraits: parents.iter().flat_map(|it| it.supertraits.iter().copied().chain([it.name])).collect(),
            is_object,
            needs_table: parents.iter().any(|it| it.needs_table),
            bounds_item,
            methods: first..first,
        };
        let mut text = format!("trait R{index}{}", if params == 1 && !has_item { "<T1>" } else { "" });
        if !parents.is_empty() {
            text += &format!(": {}", parents.iter().map(|it| Bound::plain(it.name)).join(" + "));
        }
        text += " {\n";
        if has_item {
            text += &format!("type Item{index}{};\n", if bounds_item { ": R0" } else { "" });
        }
        (declared, text)
    }

    /// The signature of one more method, or of the two that index a value.
    fn trait_methods(&mut self, index: usize, generics: &Generics, is_provided: bool) -> Vec<Callable> {
        let (owner_params, itself) = (generics.len(), Ty::param(0));
        let form = Form::Method { owner_params, of_trait: Some(index) };
        self.enter(generics.clone());
        if self.traits[index].is_object && !is_provided {
            let mut method = self.signature(form, &[itself]);
            let without_self = [I64, Ty::param(1)];
            method.params[1..].iter_mut().chain([&mut method.result]).for_each(|ty| *ty = ty.substitute(&without_self));
            return vec![method];
        }
        if let Some(operators) = self.operator_signatures(&form, &itself) {
            return operators;
        }
        let own_params = if self.tries(Topic::GenericMethods, 50) { self.dice.pick(&[1, 1, 2]) } else { 0 };
        self.enter(self.extend_generics(generics.clone(), own_params, index, Bounded::Function));
        let mut method = if self.tries(Topic::StaticMethods, 35) {
            self.traits[index].needs_table = true;
            self.signature(Form::Static { owner_params, of_trait: index }, &[])
        } else {
            self.signature(form, &[itself])
        };
        if self.has(Topic::GenericMethods) {
            self.take_closure(&mut method);
        }
        vec![method]
    }

    /// Writes nothing unless the type has the impls of the supertraits.
    pub(super) fn implement(&mut self, index: usize, ty: &Ty) {
        let Some(generics) = self.impl_generics(index, ty) else { return };
        self.enter(generics.clone());
        let Trait { name, params, bounds_item, ref methods, .. } = self.traits[index];
        let methods = methods.clone();
        let is_fit = |arg: &Ty| !bounds_item || self.implements(arg, &SUM);
        let args = (0..params).map(|_| Some(self.any_type(1)).filter(is_fit).unwrap_or(I64)).collect_vec();
        let written = if name.has_item() { String::new() } else { angled("", &args) };
        let mut text = self.impl_heading(&generics, &format!("R{index}{written} for {ty}")) + " {\n";
        if name.has_item() {
            text += &format!("type Item{index} = {};\n", args[0]);
        }
        let mut replaceable = Vec::new();
        for position in methods.clone() {
            let declared = &self.callables[position];
            if declared.is_provided && (declared.own_params() > 0 || self.dice.percent(60)) {
                continue;
            }
            let mut method = declared.in_impl(&generics, &[std::slice::from_ref(ty), &args].concat());
            self.enter(method.generics.clone());
            (self.scope.horizon, self.scope.implementing) = (methods.start, Some(index));
            let attribute = self.attribute();
            text += &format!("{attribute}{}", self.definition(&mut method, 1));
            replaceable.extend((attribute != INLINE).then_some(position));
        }
        self.emit(&(text + "}"));
        self.impls.push(Impl { implements: Bound { of: name, args }, head: ty.head, generics, replaceable });
    }

    /// Random bounds, but with all that the impls of the supertraits ask for.
    fn impl_generics(&self, index: usize, ty: &Ty) -> Option<Generics> {
        let mut generics = vec![Vec::new(); ty.args.len()];
        let further = self.extend_generics(Vec::new(), ty.args.len(), index + 1, Bounded::TraitImpl);
        let supertraits = self.traits[index].supertraits.iter();
        let inherited: Vec<_> =
            supertraits.map(|&of| Some(&self.impl_for(ty.head, of)?.generics)).collect::<Option<_>>()?;
        for asked in inherited.into_iter().chain([&further]) {
            for (bounds, asked) in generics.iter_mut().zip(asked) {
                for bound in asked {
                    match bounds.iter().find(|it: &&Bound| it.of == bound.of) {
                        Some(known) if known != bound => return None,
                        Some(_) => {}
                        None => bounds.push(bound.clone()),
                    }
                }
            }
        }
        Some(generics)
    }
}
