//! Declares functions, inherent impls, statics, specializations and `main`.

use itertools::Itertools;

use super::calls::{Callable, Form};
use super::scope::{Access, Place};
use super::traits::parameter_list;
use super::{GENERIC_STATIC, Generator, POLYMORPHIC_RECURSION};
use crate::ty::{I64, Ty, UNIT, angled};

const INLINE: &str = "#[inline]\n";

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
            this.makeable_type(2)
        });
        Callable { name: self.fresh("m"), form, generics, params, result, is_inline: false }
    }

    /// Also declares the parameters.
    pub(super) fn heading(&mut self, callable: &Callable, has_body: bool) -> String {
        let mut params = Vec::new();
        if callable.takes_fuel() {
            self.declare("fuel", &I64, Access::Read);
            params.push("fuel: i64".to_owned());
        }
        for (index, ty) in callable.params.iter().enumerate() {
            params.push(if index == 0 && matches!(callable.form, Form::Method { .. }) {
                self.declare("self", ty, Access::Read);
                "self".to_owned()
            } else if has_body && self.dice.percent(25) {
                format!("mut {}: {ty}", self.variable(ty, Access::Local))
            } else {
                format!("{}: {ty}", self.variable(ty, Access::Read))
            });
        }
        let generics = parameter_list(&callable.generics, callable.owner_params());
        format!("fn {}{generics}({}) -> {}", callable.name, params.join(", "), callable.result)
    }

    pub(super) fn definition(&mut self, callable: &Callable, statements: u32) -> String {
        let mut text = self.heading(callable, true) + " {\n";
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
        text += &self.statements(self.dice.range(0..=statements), 2);
        text += &self.observe_some(0);
        let own_args = Ty::params(callable.generics.len());
        let result = match callable.form {
            Form::TailRecursive => self.call(self.scope.horizon, &own_args, 2).0,
            _ => self.expression(&callable.result, 2),
        };
        text + &result + "\n}\n"
    }

    pub(super) fn declare_function(&mut self) {
        self.enter(self.extend_generics(Vec::new(), self.dice.pick(&[0, 1, 1, 1, 2, 2, 3]), self.traits.len()));
        let recursive = if self.needs == Some(POLYMORPHIC_RECURSION) { 200 } else { 14 };
        let form = self.dice.weighted(&[(78, Form::Free), (recursive, Form::Recursive), (8, Form::TailRecursive)]);
        let attribute = self.attribute();
        let signature = self.signature(form, &[]);
        let function = Callable { is_inline: attribute == INLINE, ..signature };
        self.scope.recursive = (function.form == Form::Recursive).then_some(self.callables.len());
        self.callables.push(function.clone());
        let text = self.definition(&function, 3);
        self.emit(&format!("{attribute}{text}"));
    }

    pub(super) fn declare_members(&mut self) {
        let own_types = (0..self.named.len()).filter(|&index| self.named[index].unit == self.units.len());
        let Some(index) = self.dice.recent(own_types) else { return self.declare_type() };
        let owner = self.declared(index);
        let generics = self.extend_generics(Vec::new(), owner.args.len(), self.traits.len());
        let mut text = format!("impl{} {owner} {{\n", parameter_list(&generics, 0));
        let counter = (generics.is_empty() || self.needs == Some(GENERIC_STATIC)).then(|| self.fresh("count"));
        text.extend(counter.iter().map(|name| format!("static {name}: i64 = 1;\n")));
        for _ in 0..self.dice.range(1..=2) {
            self.enter(self.extend_generics(generics.clone(), self.dice.pick(&[0, 0, 1]), self.traits.len()));
            let member = if self.dice.percent(75) {
                let form = Form::Method { owner_params: generics.len(), of_trait: None };
                self.signature(form, std::slice::from_ref(&owner))
            } else {
                self.signature(Form::Associated(owner.clone()), &[])
            };
            text += self.attribute();
            let counting = counter.iter().map(|name| format!("Self::{name} += 1;\nnote(Self::{name});\n")).join("");
            text += &self.definition(&member, 2).replacen('\n', &format!("\n{counting}"), 1);
            self.callables.push(member);
        }
        self.emit(&(text + "}"));
    }

    pub(super) fn declare_global(&mut self) {
        let (text, ty) = (self.fresh("g"), self.any_prim());
        let (keyword, access) = self.dice.weighted(&[(3, ("static", Access::Shared)), (1, ("const", Access::Read))]);
        self.emit(&format!("{keyword} {text}: {ty} = {};", self.literal(&ty)));
        self.globals.push(Place { text, ty, access });
    }

    /// Replaces an instance at primitives, since other code is likeliest to reach such a one.
    pub(super) fn declare_specialization(&mut self) {
        self.enter(Vec::new());
        let is_fit = |it: &Callable| it.form == Form::Free && !it.generics.is_empty() && !it.is_inline;
        let Some(index) = self.dice.recent(self.callables.iter().positions(is_fit)) else { return };
        let generics = &self.callables[index].generics;
        let Some(args) = (0..20).find_map(|_| self.solve(generics, vec![None; generics.len()], 0)) else { return };
        let mut instance = self.callables[index].at(&args);
        instance.name += &angled("", &args);
        instance.generics.clear();
        self.scope.horizon = index;
        let text = self.definition(&instance, 2);
        self.emit(&format!("specialize {text}"));
    }

    /// Calls what was declared last, which calls the rest, and ends on code that may panic.
    pub(super) fn declare_main(&mut self) {
        let mut calls = String::new();
        for index in (0..self.callables.len()).rev().take(self.dice.range(2..=3)) {
            self.enter(Vec::new());
            let mut body = self.statements(self.dice.range(0..=1), 2);
            body.extend((0..self.dice.range(1..=2)).map(|_| self.try_out(index)));
            body += &self.statements(self.dice.range(0..=1), 2);
            calls += &self.declare_part(body);
        }
        for _ in 0..self.dice.pick(&[0, 1, 2, 2]) {
            calls += &self.declare_guarded_loop();
        }
        if self.dice.percent(10) {
            calls += &self.declare_large_frames();
        }
        calls += "print(trace);\n";
        if let Some(finale) = self.dice.recent(&self.finales) {
            calls += finale;
        } else if self.dice.percent(45) {
            self.enter(Vec::new());
            self.scope.hazard = 50;
            let body = self.statements(self.dice.range(0..=1), 1) + &self.array_statement(2);
            calls += &self.declare_part(body);
        }
        self.emit(&format!("fn main() {{\n{calls}}}"));
    }

    /// Returns the statements that run it.
    fn declare_part(&mut self, body: String) -> String {
        let (name, observations) = (self.fresh("part"), self.observe_some(0));
        self.emit(&format!("{}fn {name}() {{\n{body}{observations}}}", self.attribute()));
        format!("{name}();\nprint(trace);\n")
    }

    /// Calls it and observes its result.
    fn try_out(&mut self, index: usize) -> String {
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
