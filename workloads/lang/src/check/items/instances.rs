//! The items that name an instance: `specialize`, and the instantiation directives.

use std::collections::BTreeMap;

use crate::check::body::paths::Meaning;
use crate::check::names::Item;
use crate::check::terms::Term;
use crate::check::written::Omitted;
use crate::check::{Checked, Checker, Reported};
use crate::syntax::Extent;
use crate::syntax::ast::{self, Path};
use crate::tree::{Directive, FnId, FnOrigin, Inline, Instance, Method, ParamKind, StaticId, StaticSpecialization};
use crate::types::{Head, Tys};

/// What a path names at fully concrete types.
enum Named {
    Function(Instance),
    Static(StaticId, Tys),
}

impl<'s> Checker<'s> {
    pub fn declare_specializations(&mut self) {
        let mut functions = BTreeMap::new();
        self.for_each(
            |unit| &unit.specializations,
            |this, item| {
                let Ok((id, instance)) = this.declare_specialization(item) else { return };
                if functions.insert((instance.function, instance.args.clone()), id).is_some() {
                    this.specialized_twice(item.name);
                }
                this.program.functions[id].specializes = Some(instance);
            },
        );
        for ((general, _), id) in functions {
            self.program.functions[general].specializations.push(id);
        }

        let mut statics = BTreeMap::new();
        self.for_each(
            |unit| &unit.static_specializations,
            |this, (path, item)| {
                let Ok((id, special)) = this.static_specialization(path, item) else { return };
                if statics.insert((id, special.args.clone()), special).is_some() {
                    this.specialized_twice(item.name);
                }
            },
        );
        for ((general, _), special) in statics {
            self.program.statics[general].specializations.push(special);
        }
    }

    fn specialized_twice(&mut self, at: Extent) {
        self.error(at, "this instance is specialized twice", "the program has another");
    }

    fn declare_specialization(&mut self, item: &'s ast::Function) -> Checked<(FnId, Instance)> {
        let (path, at) = (item.replaces.as_ref().expect("the parser has read it as such"), item.name);
        let instance = self.named(path).and_then(|named| match named {
            Named::Function(instance) => self.check_replaceable(&instance, at).map(|()| instance),
            Named::Static(..) => Err(self.wrong_kind(at, "a static", "a function")),
        });
        let owner = instance.as_ref().ok().and_then(|it| Some((self.program.functions[it.function].owner?, &it.args)));
        self.scope.self_ty = match owner {
            Some((owner, args)) => {
                Some(Term::Known(self.terms.types.substitute(self.program.impls[owner].self_ty, args)))
            }
            None => path.owner.as_ref().map(|_| Term::Error),
        };
        let id = self.declare_function(item, None, FnOrigin::Written);
        let instance = instance?;
        let message = "a specialization has the signature of the instance it replaces";
        if item.is_generic() || item.has_self != self.program.functions[instance.function].has_self {
            return Err(self.error(at, message, "it differs in `self`, or has an `impl` parameter"));
        }
        let args: Vec<_> = instance.args.iter().map(|&arg| Term::Known(arg)).collect();
        let [wanted, found] = [(instance.function, &args[..]), (id, &[])].map(|(id, args)| {
            let signature = self.function_signature(id, args);
            self.terms.apply(Head::Fn, &signature)
        });
        if !self.terms.unify(wanted, found) {
            let label = format!("expected {}, found {}", self.describe(wanted), self.describe(found));
            return Err(self.error(at, message, label));
        }
        Ok((id, instance))
    }

    fn check_replaceable(&mut self, instance: &Instance, at: Extent) -> Checked<()> {
        let general = &self.program.functions[instance.function];
        let (message, label) = if general.origin != FnOrigin::Written {
            ("`specialize` does not take a method that the impl leaves to the trait", "write it in the impl first")
        } else if general.owner.is_some() && self.source(instance.function).is_some_and(ast::Function::is_generic) {
            ("`specialize` does not take a member with type parameters of its own", "call a free function from it")
        } else if instance.args.is_empty() {
            ("`specialize` replaces an instance of something generic", "this is not generic")
        } else if general.inline == Inline::Always && general.span.unit != self.scope.unit_id {
            ("an `#[inline]` function is specialized only in its own unit", "another unit defines it")
        } else {
            return Ok(());
        };
        Err(self.error(at, message, label))
    }

    fn static_specialization(&mut self, path: &Path, item: &ast::Global) -> Checked<(StaticId, StaticSpecialization)> {
        let (id, args) = match self.named(path)? {
            Named::Static(id, args) if !args.is_empty() => (id, args),
            _ => {
                return Err(self.error(
                    item.name,
                    "`specialize static` replaces a static of a generic impl",
                    "not one",
                ));
            }
        };
        let written = self.written_type(&item.ty);
        if self.fit(written, self.names.static_types[id], item.ty.at) == Term::Error {
            return Err(Reported);
        }
        let bits = self.constant(item.value, self.program.statics[id].ty)?;
        Ok((id, StaticSpecialization { span: self.span(item.name), args, bits }))
    }

    /// The path's arguments must meet its bounds.
    fn named(&mut self, path: &Path) -> Checked<Named> {
        let at = path.last.name;
        match self.meaning(path)? {
            Meaning::Function(function, args) => {
                self.require_bounds(function, &args, at);
                Ok(Named::Function(Instance { function, args: self.concrete(&args, at)? }))
            }
            Meaning::Static(id, args) => {
                self.require_static(id, &args, at);
                Ok(Named::Static(id, self.concrete(&args, at)?))
            }
            Meaning::Method(of, index, args) => {
                self.require_method(of, index, &args, at);
                let method = Method { of, index, args: self.concrete(&args, at)? };
                if let Head::Dyn(_) = self.terms.types.head(method.self_ty()) {
                    return Err(self.error(
                        at,
                        "the methods of a `dyn` type have no instances to name",
                        "not allowed here",
                    ));
                }
                if self.names.lacks_impl {
                    return Err(self.hidden_error());
                }
                self.program.resolve(&mut self.terms.types, &method, &[]).map(Named::Function).ok_or(Reported)
            }
            _ => Err(self.error(at, format!("`{}` has no instances", self.text(at)), "not a function or a member")),
        }
    }

    fn concrete(&mut self, args: &[Term], at: Extent) -> Checked<Tys> {
        let errors = self.errors;
        self.report_unmet_bounds();
        let Ok(tys) = args.iter().map(|&arg| self.terms.resolve(arg)).collect::<Result<Tys, _>>() else {
            let message = format!("`{}` needs all of its type arguments here", self.text(at));
            return Err(self.error(at, message, "write them as `::<...>`; those of `impl Trait` cannot be"));
        };
        if self.errors > errors || tys.iter().any(|&ty| self.terms.known(ty) == Term::Error) {
            Err(Reported)
        } else {
            Ok(tys)
        }
    }

    pub fn declare_directives(&mut self) {
        self.for_each(
            |unit| &unit.directives,
            |this, item| {
                if let Ok(instances) = this.named_instances(&item.path) {
                    let span = this.span(item.at);
                    this.program.directives.push(Directive { span, kind: item.kind, instances });
                }
            },
        );
    }

    fn named_instances(&mut self, path: &Path) -> Checked<Vec<Instance>> {
        let last = &path.last;
        if path.owner.is_none() {
            match self.item(last.name, "function or type")? {
                Item::Function(_) => {}
                Item::Type(_) | Item::Alias(_) => {
                    return self.named_type(last, Omitted::Refused).map(|ty| self.all_members(ty, last.name));
                }
                other => return Err(self.wrong_kind(last.name, other.noun(), "a function or type")),
            }
        }
        Ok(match self.named(path)? {
            Named::Function(instance) => vec![instance],
            // A static is made with the code that uses it.
            Named::Static(..) => Vec::new(),
        })
    }

    /// The functions of a type's impls whose bounds hold, less those with parameters of their own.
    fn all_members(&mut self, ty: Term, at: Extent) -> Vec<Instance> {
        let Some(Head::Adt(adt)) = self.terms.head(ty) else { return Vec::new() };
        self.report_unmet_bounds();
        let mut instances = Vec::new();
        for owner in self.program.adts[adt].impls.clone() {
            for function in self.program.impls[owner].functions.clone() {
                let generics = &self.program.functions[function].generics;
                let own = &generics[self.program.impls[owner].generics.len()..];
                if own.iter().any(|param| param.kind != ParamKind::Associated) {
                    continue;
                }
                let mut args = self.terms.args(ty);
                args.extend(self.terms.fresh_list(generics.len() - args.len()));
                if self.bounds_hold(function, &args, at) {
                    instances.push(Instance { function, args: self.terms.closed_all(&args) });
                }
            }
        }
        instances
    }
}
