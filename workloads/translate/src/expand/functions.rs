//! A function or a static for each instance of one. A `specialize` item becomes the instance that it replaces.

use monobox_lang::tree::{FnId, FnOrigin, Function, ImplId, Instance, Method, Static, StaticId};
use monobox_lang::types::{Ty, Tys};

use super::{Expander, Pending};

impl Expander<'_> {
    pub(super) fn resolve(&mut self, method: &Method) -> Instance {
        self.source.resolve(&mut self.types, method, &[]).expect("every bound holds")
    }

    pub(super) fn function(&mut self, instance: Instance) -> FnId {
        if let Some(&id) = self.functions.get(&instance) {
            return id;
        }
        let (source, args) = (self.source, &instance.args);
        let general = &source.functions[instance.function];
        let self_ty = general.owner.map(|owner| self.types.substitute(source.impls[owner].self_ty, args));
        let object_impl = self_ty.and_then(|ty| self.object_impl_of(instance.function, ty));
        let owner = object_impl.or_else(|| self.inherent_impl(self_ty?));
        let own_args = &args[general.owner.map_or(0, |owner| source.impls[owner].generics.len())..];
        let name = match (general.origin, self_ty.filter(|_| owner.is_none())) {
            (FnOrigin::Provided(of), _) => format!("{}::{}", source.traits[of].name, general.name),
            (_, Some(ty)) => self.name_at(&general.name, &[ty]),
            _ => general.name.clone(),
        };
        let running = source.specialization(&instance).map_or(general, |id| &source.functions[id]);
        let function = Function {
            name: self.name_at(&name, own_args),
            span: running.span,
            origin: if running.origin == FnOrigin::Derived { FnOrigin::Derived } else { FnOrigin::Written },
            owner,
            generics: Vec::new(),
            has_self: general.has_self && owner.is_some(),
            params: general.params.iter().map(|&ty| self.ty_at(ty, args)).collect(),
            result: self.ty_at(general.result, args),
            inline: running.inline,
            specializes: None,
            specializations: Vec::new(),
            body: None,
        };
        let id = self.out.functions.push(function);
        // A trait's impl lists its members itself, in the trait's order.
        if let (Some(owner), None) = (owner, object_impl) {
            self.out.impls[owner].functions.push(id);
        }
        self.functions.insert(instance.clone(), id);
        self.pending.push(Pending::Function(id, instance));
        id
    }

    /// The impl through which a `dyn` finds this member of `self_ty`, if any does.
    fn object_impl_of(&self, member: FnId, self_ty: Ty) -> Option<ImplId> {
        let owner = &self.source.impls[self.source.functions[member].owner?];
        let of = owner.of_trait.as_ref()?.id;
        let id = *self.object_impls.get(&(self_ty, of))?;
        let index = owner.functions.iter().position(|&function| function == member)?;
        self.source.traits[of].methods[index].in_object.then_some(id)
    }

    pub(super) fn fill_function(&mut self, id: FnId, instance: &Instance) {
        let running = self.source.specialization(instance).unwrap_or(instance.function);
        let body = self.source.functions[running].body.as_ref().expect("a whole program has every body");
        self.out.functions[id].body = Some(self.body(body, &instance.args));
    }

    pub(super) fn static_id(&mut self, id: StaticId, args: Tys) -> StaticId {
        if let Some(&copy) = self.statics.get(&(id, args.clone())) {
            return copy;
        }
        let general = &self.source.statics[id];
        let self_ty = general.owner.map(|owner| self.types.substitute(self.source.impls[owner].self_ty, &args));
        let owner = self_ty.and_then(|ty| self.inherent_impl(ty));
        let bits = self.source.initial_bits(id, &args);
        let copy = Static { name: general.name.clone(), owner, bits, specializations: Vec::new(), ..*general };
        let copy = self.out.statics.push(copy);
        if let Some(owner) = owner {
            self.out.impls[owner].statics.push(copy);
        }
        self.statics.insert((id, args), copy);
        copy
    }
}
