//! The items that name an instance: `specialize`, and the instantiation directives.

use std::collections::BTreeMap;

use super::names::Item;
use super::terms::Term;
use super::written::Omitted;
use super::{Checked, Checker, Reported};
use crate::syntax::Extent;
use crate::syntax::ast::{self, Segment};
use crate::tree::{Directive, FnId, Inline, Instance, TraitId};
use crate::types::Head;

impl<'s> Checker<'s> {
    pub fn declare_specializations(&mut self) {
        let mut replaced = BTreeMap::new();
        self.for_each(
            |unit| &unit.specializations,
            |this, item| {
                let id = this.declare_function(item, None);
                let Ok(instance) = this.specialized_instance(id, &item.name) else { return };
                if replaced.insert((instance.function, instance.args.clone()), id).is_some() {
                    this.error(item.name.name, "this instance is specialized twice", "the program has another");
                }
                this.program.functions[id].specializes = Some(instance);
            },
        );
        for ((general, _), id) in replaced {
            self.program.functions[general].specializations.push(id);
        }
    }

    fn specialized_instance(&mut self, id: FnId, name: &Segment) -> Checked<Instance> {
        let general = match self.item(name.name, "function")? {
            Item::Function(general) => general,
            other => return Err(self.wrong_kind(name.name, other.noun(), "a generic free function")),
        };
        let instance = self.concrete_instance(general, &[], name)?;
        let args: Vec<_> = instance.args.iter().map(|&arg| Term::Known(arg)).collect();
        let [wanted, found] = [(general, &args[..]), (id, &[])].map(|(id, args)| {
            let signature = self.function_signature(id, args);
            self.terms.apply(Head::Fn, &signature)
        });
        if !self.terms.unify(wanted, found) {
            let label = format!("expected {}, found {}", self.describe(wanted), self.describe(found));
            return Err(self.error(name.name, "a specialization has the signature of the instance it replaces", label));
        }
        let general = &self.program.functions[general];
        if general.inline == Inline::Always && general.span.unit != self.scope.unit_id {
            let message = "an `#[inline]` function is specialized only in its own unit";
            return Err(self.error(name.name, message, "another unit defines it"));
        }
        Ok(instance)
    }

    /// A function at the arguments of its impl and those that `name` writes, which must meet its bounds.
    fn concrete_instance(&mut self, function: FnId, outer: &[Term], name: &Segment) -> Checked<Instance> {
        let args = self.function_args(function, outer, name, Omitted::Refused)?;
        self.require_bounds(function, &args, name.name);
        self.report_unmet_bounds();
        if args.contains(&Term::Error) {
            return Err(Reported);
        }
        Ok(Instance { function, args: args.into_iter().map(|arg| self.terms.closed(arg)).collect() })
    }

    pub fn declare_directives(&mut self) {
        self.for_each(
            |unit| &unit.directives,
            |this, item| {
                if let Ok(instances) = this.named_instances(item) {
                    let span = this.span(item.at);
                    this.program.directives.push(Directive { span, kind: item.kind, instances });
                }
            },
        );
    }

    fn named_instances(&mut self, directive: &ast::Directive) -> Checked<Vec<Instance>> {
        let last = &directive.path.last;
        let Some(owner) = &directive.path.owner else {
            return match self.item(last.name, "function or type")? {
                Item::Function(function) => Ok(vec![self.concrete_instance(function, &[], last)?]),
                Item::Type(_) => self.named_type(last, Omitted::Refused).map(|ty| self.all_members(ty)),
                other => Err(self.wrong_kind(last.name, other.noun(), "a function or type")),
            };
        };
        let ty = self.named_type(owner, Omitted::Refused)?;
        let head = self.terms.head(ty).ok_or(Reported)?;
        let function = match (&directive.of_trait, self.names.members.get(&(head, self.text(last.name)))) {
            (None, Some(&Item::Function(function))) => function,
            // A static is made with the code that uses it.
            (None, Some(&Item::Static(id))) => {
                self.require_static(id, &self.terms.args(ty), last.name);
                self.report_unmet_bounds();
                return Ok(Vec::new());
            }
            (None, _) => {
                self.trait_method(ty, head, last.name).and_then(|(id, _)| self.method_of(id, ty, last.name))?
            }
            (Some(of_trait), _) => self.trait_ref(of_trait).and_then(|it| self.method_of(it.id, ty, last.name))?,
        };
        Ok(vec![self.concrete_instance(function, &self.terms.args(ty), last)?])
    }

    fn method_of(&mut self, of_trait: TraitId, ty: Term, name: Extent) -> Checked<FnId> {
        let found = self.terms.head(ty).and_then(|head| self.program.impl_of(of_trait, head));
        let mut functions = found.into_iter().flat_map(|id| &self.program.impls[id].functions).copied();
        functions.find(|&id| self.program.functions[id].name == self.text(name)).ok_or_else(|| self.no_method(ty, name))
    }

    /// The functions of a type's impls whose bounds hold, less those with parameters of their own.
    fn all_members(&mut self, ty: Term) -> Vec<Instance> {
        let (Term::Known(known), Some(Head::Adt(adt))) = (ty, self.terms.head(ty)) else { return Vec::new() };
        let (terms, args) = (self.terms.args(ty), self.terms.types.args(known).clone());
        let mut impls = self.program.adts[adt].impls.clone();
        impls.retain(|&id| self.impl_applies(id, &terms));
        let functions = impls.iter().flat_map(|&id| &self.program.impls[id].functions);
        let plain = functions.filter(|&&id| self.program.functions[id].generics.len() == args.len());
        plain.map(|&function| Instance { function, args: args.clone() }).collect()
    }
}
