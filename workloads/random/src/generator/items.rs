//! Declares functions, inherent impls and statics.

use itertools::Itertools;

use super::bounds::{Bounded, Generics};
use super::calls::{Callable, Form};
use super::scope::{Access, Place};
use super::topics::Topic;
use super::{GENERIC_STATIC, Generator, POLYMORPHIC_RECURSION};
use crate::ty::{Bound, I64, TraitName, Ty, UNIT};

pub const INLINE: &str = "#[inline]\n";

impl Generator<'_> {
    pub(super) fn attribute(&self) -> &'static str {
        self.dice.weighted(&[(5, ""), (3, "#[noinline]\n"), (2, INLINE)])
    }

    /// A signature over the type parameters in scope, whose result can be made from its parameters.
    pub(super) fn signature(&mut self, form: Form, leading: &[Ty]) -> Callable {
        let generics = self.scope.generics.clone();
        let mut params = leading.to_vec();
        params.extend(Ty::params(generics.len()).into_iter().filter(|_| self.dice.percent(65)));
        params.extend((0..self.dice.weighted(&[(6, 0), (10, 1), (6, 2), (1, 8)])).map(|_| self.any_type(2)));
        let result = self.nested(|this| {
            params.iter().for_each(|ty| this.declare("", ty, Access::Read));
            let result = this.makeable_type(2);
            if this.tries(Topic::Propagation, 40) { this.fallible(result) } else { result }
        });
        Callable::new(self.fresh("m"), form, generics, params, result)
    }

    /// Often adds a parameter with an `Fn` bound. The function must not call itself, or it might wrap that closure in
    /// another without end.
    pub(super) fn take_closure(&mut self, callable: &mut Callable) {
        if self.tries(Topic::ClosureTypes, 50) {
            let args = (0..self.dice.range(1..=3)).map(|_| self.any_type(1)).collect();
            callable.params.push(Ty::param(callable.generics.len()));
            callable.generics.push(vec![Bound { of: TraitName::Fn, args }]);
            self.scope.generics = callable.generics.clone();
        }
    }

    /// Also declares them.
    fn parameters(&mut self, callable: &Callable, has_body: bool) -> Vec<String> {
        let mut params = Vec::new();
        if callable.takes_fuel() {
            self.declare("fuel", &I64, Access::Read);
            params.push("fuel: i64".to_owned());
        }
        for (index, ty) in callable.params.iter().enumerate() {
            params.push(if index == 0 && matches!(callable.form, Form::Method { .. }) {
                self.declare("self", ty, Access::Read);
                "self".to_owned()
            } else if has_body && ty.is_concrete() && self.tries(Topic::Patterns, 30) {
                format!("{}: {ty}", self.sure_pattern(ty))
            } else if has_body && self.dice.percent(25) {
                format!("mut {}: {ty}", self.variable(ty, Access::Local))
            } else {
                format!("{}: {}", self.variable(ty, Access::Read), self.type_text(ty))
            });
        }
        params
    }

    /// A trait's method without a body.
    pub(super) fn declaration(&mut self, callable: &Callable) -> String {
        let params = self.parameters(callable, false);
        self.spell(&mut callable.clone(), params, ";\n")
    }

    pub(super) fn definition(&mut self, callable: &mut Callable, statements: u32) -> String {
        let params = self.parameters(callable, true);
        let mut text = " {\n".to_owned();
        text.extend(self.scope.counter.take().map(|name| format!("Self::{name} += 1;\nnote(Self::{name});\n")));
        self.scope.result = Some(callable.result.clone());
        if callable.takes_fuel() {
            let itself = self.scope.recursive.take();
            text += &format!("if fuel <= 0 {{\nreturn {};\n}}\n", self.expression(&callable.result, 1));
            self.scope.recursive = itself;
            text += &itself.map(|index| self.try_out(index)).unwrap_or_default();
        }
        // Generic code that calls generic code is what has to pass dictionaries and tables on.
        if let Some(index) = self.dice.recent(0..self.callables.len()).filter(|_| self.dice.percent(60)) {
            text += &self.try_out(index);
        }
        if let Some((call, ty)) = self.indirect_call(None, 1) {
            let (name, statement) = self.bind(&ty, &call);
            text += &(statement + &self.observation(&name, &ty));
        }
        text += &self.statements(self.dice.range(0..=statements), 2);
        text += &self.observe_some(0);
        let own_args = Ty::params(callable.generics.len());
        let result = match callable.form {
            Form::TailRecursive => self.call(self.scope.horizon, &own_args, 2).0,
            _ => self.expression(&callable.result, 2),
        };
        self.spell(callable, params, &(text + &result + "\n}\n"))
    }

    /// Enters an item, whose number of own type parameters is one of `counts`.
    fn enter_generic(&mut self, outer: &Generics, counts: &[usize]) {
        // An associated type is one more parameter.
        let has_items = self.traits.iter().any(|it| it.name.has_item());
        let count = self.dice.pick(counts).max(if has_items && self.dice.percent(50) { 2 } else { 0 });
        self.enter(self.extend_generics(outer.clone(), count, self.traits.len(), Bounded::Function));
    }

    pub(super) fn declare_function(&mut self) {
        self.enter_generic(&Vec::new(), &[0, 1, 1, 1, 2, 2, 3]);
        let recursive = if self.needs.contains(&POLYMORPHIC_RECURSION) { 200 } else { 14 };
        let form = self.dice.weighted(&[(78, Form::Free), (recursive, Form::Recursive), (8, Form::TailRecursive)]);
        let (attribute, index) = (self.attribute(), self.callables.len());
        let mut function = Callable { is_inline: attribute == INLINE, ..self.signature(form, &[]) };
        if function.form == Form::Free {
            self.take_closure(&mut function);
        }
        self.scope.recursive = (function.form == Form::Recursive).then_some(index);
        self.callables.push(function.clone());
        let text = self.definition(&mut function, 3);
        self.callables[index] = function;
        self.emit(&format!("{attribute}{text}"));
    }

    pub(super) fn declare_members(&mut self) {
        let own_types = (0..self.named.len()).filter(|&index| self.named[index].unit == self.units.len());
        let Some(index) = self.dice.recent(own_types) else { return self.declare_type() };
        let owner = self.declared(index);
        let generics = self.extend_generics(Vec::new(), owner.args.len(), self.traits.len(), Bounded::Function);
        let mut text = self.impl_heading(&generics, &owner.to_string()) + " {\n";
        let counter = (generics.is_empty() || self.needs.contains(&GENERIC_STATIC)).then(|| self.fresh("count"));
        if let Some(name) = &counter {
            text += &format!("static {name}: i64 = 1;\n");
            self.generic_statics
                .extend((!generics.is_empty()).then(|| (owner.clone(), generics.clone(), name.clone())));
        }
        for _ in 0..self.dice.range(1..=2) {
            for mut member in self.member_signatures(&owner, &generics) {
                self.enter(member.generics.clone());
                self.scope.counter = counter.clone();
                let attribute = self.attribute();
                text += &format!("{attribute}{}", self.definition(&mut member, 2));
                self.callables.push(Callable { is_inline: attribute == INLINE, ..member });
            }
        }
        self.emit(&(text + "}"));
    }

    /// The signature of one more member, or of the two that index a value.
    fn member_signatures(&mut self, owner: &Ty, generics: &Generics) -> Vec<Callable> {
        let method = Form::Method { owner_params: generics.len(), of_trait: None };
        self.enter(generics.clone());
        if let Some(operators) = self.operator_signatures(&method, owner) {
            return operators;
        }
        self.enter_generic(generics, &[0, 0, 1]);
        let mut member = match self.dice.percent(75) {
            true => self.signature(method, std::slice::from_ref(owner)),
            false => self.signature(Form::Associated(owner.clone()), &[]),
        };
        self.take_closure(&mut member);
        vec![member]
    }

    pub(super) fn declare_global(&mut self) {
        let (text, ty) = (self.fresh("g"), self.any_prim());
        let (keyword, access) = self.dice.weighted(&[(3, ("static", Access::Shared)), (1, ("const", Access::Read))]);
        self.emit(&format!("{keyword} {text}: {ty} = {};", self.literal(&ty)));
        self.globals.push(Place { text, ty, access });
    }

    /// Calls it and observes its result.
    pub(super) fn try_out(&mut self, index: usize) -> String {
        let Some(args) = (0..8).find_map(|_| self.instance(index, None)) else { return String::new() };
        // Arguments that are in variables show afterwards what the call did to them.
        let params = self.callables[index].at(&args).params;
        let kept = params.iter().filter(|&ty| *ty != UNIT && self.dice.percent(40)).collect_vec();
        let mut text: String = kept.into_iter().map(|ty| self.let_of(ty, 1).1).collect();
        let (call, ty) = self.call(index, &args, 2);
        let (name, statement) = self.bind(&ty, &call);
        text += &statement;
        text + &self.observation(&name, &ty)
    }
}
