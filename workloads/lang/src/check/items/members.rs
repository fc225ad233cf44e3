//! Declares the members of impls, and compares those of a trait impl with the trait's.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::check::Checker;
use crate::check::names::{Item, Member};
use crate::check::terms::Term;
use crate::syntax::{Extent, ast};
use crate::tree::{FnId, FnOrigin, ImplId, ParamKind, TraitId};
use crate::types::{Head, Ty};

impl<'s> Checker<'s> {
    pub fn declare_impls(&mut self) {
        let mut methods = FxHashMap::<TraitId, Vec<_>>::default();
        for (&(of, name), &member) in &self.names.trait_methods {
            methods.entry(of).or_default().push((name, member));
        }
        for (id, item) in std::mem::take(&mut self.names.impls) {
            self.enter_unit(self.program.impls[id].span.unit);
            _ = self.read_impl(id, item.header);
            let header = self.names.impl_headers.remove(&id).expect("the impl has been read");
            self.scope.replace_header(header);
            let head = self.terms.types.head(self.program.impls[id].self_ty);
            match self.scope.implementing.clone() {
                Some((of, args)) => {
                    for &(name, member) in methods.get(&of).into_iter().flatten() {
                        self.names.implemented.entry((head, name)).or_default().push((of, member));
                    }
                    self.require_implied(of, &args, item.header, |implied| implied.args.is_empty());
                    self.declare_trait_members(item, id, of);
                }
                None if item.of_trait.is_none() => self.declare_inherent_members(item, id, head),
                None => {}
            }
        }
    }

    fn declare_inherent_members(&mut self, item: &'s ast::Impl, id: ImplId, head: Head) {
        for member in &item.statics {
            let declared = self.declare_static(member, Some(id));
            self.program.impls[id].statics.push(declared);
            self.declare_member(head, member.name, Item::Static(declared));
        }
        for member in &item.functions {
            let declared = self.declare_function(member, Some(id), FnOrigin::Written);
            self.program.impls[id].functions.push(declared);
            self.declare_member(head, member.name, Item::Function(declared));
        }
    }

    fn declare_member(&mut self, head: Head, name: Extent, member: Item) {
        match self.names.members.entry((head, self.text(name))) {
            Entry::Vacant(entry) => _ = entry.insert(member),
            Entry::Occupied(_) => _ = self.duplicate("member", name),
        }
    }

    fn declare_trait_members(&mut self, item: &'s ast::Impl, id: ImplId, of: TraitId) {
        for member in &item.statics {
            self.error(member.name, "a trait impl holds no statics", "move it to an inherent impl");
        }
        let trait_name = self.program.traits[of].name.clone();
        let mut functions = vec![None; self.program.traits[of].methods.len()];
        for member in &item.functions {
            let (at, name) = (member.name, self.text(member.name));
            match self.names.trait_methods.get(&(of, name)) {
                Some(&Member::Method(index)) if functions[index as usize].is_none() => {
                    functions[index as usize] = Some(self.declare_trait_member(member, id, index));
                    continue;
                }
                Some(Member::Method(_)) => self.duplicate("method", at),
                Some(Member::Function(_)) => {
                    let label = "the trait's has a body, and type parameters or bounds of its own";
                    self.error(at, format!("an impl cannot replace `{name}`"), label)
                }
                None => self.missing(at, format!("`{trait_name}` has no method `{name}`"), "not in the trait"),
            };
            self.declare_function(member, Some(id), FnOrigin::Written);
        }
        for (index, function) in (0..).zip(&mut functions) {
            if function.is_none() && self.names.provided.contains_key(&(of, index)) {
                *function = Some(self.derive_member(id, index));
            }
        }
        if let Some(index) = functions.iter().position(Option::is_none) {
            let name = &self.program.traits[of].methods[index].name;
            self.error(item.header, format!("this impl of `{trait_name}` lacks the method `{name}`"), "incomplete");
            self.names.lacks_impl = true;
        }
        self.program.impls[id].functions = functions.into_iter().flatten().collect();
    }

    /// The member takes its generics from the trait's method, so that both number them alike.
    fn declare_trait_member(&mut self, member: &'s ast::Function, id: ImplId, index: u32) -> FnId {
        let (of, mut args) = self.scope.implementing.clone().expect("the impl is of a trait");
        let method = self.program.traits[of].methods[index as usize].clone();
        let written = method.generics.iter().filter(|param| param.kind != ParamKind::Associated).count();
        if member.generics.len() + member.anonymous_generics().count() != written {
            let count = if written == 0 {
                "no type parameters".into()
            } else {
                crate::check::counted(written, "type parameter")
            };
            self.differs(member.name, &format!("the trait's has {count}"));
            self.names.lacks_impl = true;
            return self.declare_function(member, Some(id), FnOrigin::Written);
        }

        let (outer, first) = (self.scope.header(), self.scope.params.len());
        let bounded = self.declare_own_params(member);
        for param in &method.generics[written..] {
            self.scope.push_unnamed(param.name.clone().into(), param.kind);
        }
        args.extend((first..self.scope.params.len()).map(|index| self.param(index)));
        for (own, param) in self.scope.params[first..].iter_mut().zip(&method.generics) {
            own.bounds = param.bounds.iter().map(|it| (it.id, self.terms.instantiate_all(&it.args, &args))).collect();
        }
        self.repeat_bounds(&bounded, &member.predicates);
        self.report_unmet_bounds_as(Some("the trait's method has no such bound"));
        let inner = self.scope.header();
        let function = self.add_function(member, Some(id), FnOrigin::Written, inner);

        let signature = self.method_signature(of, index, &args);
        let wanted = self.terms.apply(Head::Fn, &signature);
        let declared = &self.program.functions[function];
        let tys: Vec<Ty> = declared.params.iter().copied().chain([declared.result]).collect();
        let found = self.terms.types.apply(Head::Fn, &tys);
        if member.has_self != method.has_self {
            self.differs(
                member.name,
                if method.has_self { "the trait's takes `self`" } else { "the trait's takes no `self`" },
            );
        } else if !self.terms.unify(self.terms.known(found), wanted) {
            let label = format!("expected {}, found {}", self.describe(wanted), self.describe(Term::Known(found)));
            self.differs(member.name, &label);
        }
        self.scope.replace_header(outer);
        function
    }

    fn differs(&mut self, at: Extent, label: &str) {
        self.error(at, format!("`{}` differs from the trait's method", self.text(at)), label);
    }
}
