//! Reified generics: exact bodies for value types and one for all references, each compiled at its first call.
//!
//! Since nothing is made before it is needed, a program may have infinitely many instances.

use std::cell::RefCell;

use monobox_lang::deep;
use monobox_lang::tree::Instance;
use monobox_lang::types::{Ty, Tys};
use rustc_hash::FxHashMap;

use super::{Definition, Units};
use crate::keys::Keys;
use crate::policy::{Evidence, Policy};

pub const DEFINITION: Definition = Definition {
    name: "reified",
    after: ".NET",
    summary: "one body for instances that differ only in references, compiled at its first call",
    refuses: &[],
    options: &[],
    ahead_of_time: false,
    units: Units::Together,
    policy: |_| Box::new(Reified::default()),
};

#[derive(Default)]
struct Reified {
    /// Each type's key, so that under polymorphic recursion a type costs only its newest level.
    known: RefCell<FxHashMap<Ty, Ty>>,
}

impl Policy for Reified {
    fn key(&self, keys: &mut Keys, instance: &Instance) -> Tys {
        hide_references(keys, &instance.args, &mut self.known.borrow_mut())
    }

    fn evidence(&self) -> Evidence {
        Evidence::Dictionary { lazy: true }
    }
}

fn hide_references(keys: &mut Keys, types: &[Ty], done: &mut FxHashMap<Ty, Ty>) -> Tys {
    let hide = |&ty: &Ty| {
        if keys.is_reference(ty) {
            return keys.shape_hole(ty);
        }
        if let Some(&key) = done.get(&ty) {
            return key;
        }
        let arguments = keys.types.args(ty).clone();
        let arguments = deep(|| hide_references(keys, &arguments, done));
        let key = keys.types.intern(keys.types.head(ty), arguments);
        done.insert(ty, key);
        key
    };
    types.iter().map(hide).collect()
}
