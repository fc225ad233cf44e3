//! The layouts that shared code is handed, so that it need not look up again what its caller has.
//!
//! Invariant: they follow from a signature and from the fields of types, which interfaces have.

use indexmap::IndexSet;
use monobox_lang::types::{Head, Ty};
use rustc_hash::FxBuildHasher;

use super::metadata::Need;
use crate::repr::Keys;

/// Each takes a register or a word, whether or not it is used.
const MAX_LAYOUTS: usize = 4;
/// How many parts of a signature are searched for them.
const MAX_SEARCHED: usize = 32;

/// The layouts that are unknown at `key` among these types and their arguments. After them come those that the fields
/// of these types name, since the methods of a container handle its nodes or entries.
pub fn named_by(keys: &mut Keys, types: impl IntoIterator<Item = Ty>, key: &[Ty]) -> Vec<Need> {
    if !keys.point.holds_by_address() || !keys.has_holes(key) {
        return Vec::new();
    }
    let mut named = IndexSet::default();
    add_with_arguments(keys, types.into_iter().collect(), None, &mut named);
    for holder in named.clone() {
        if let head @ Head::Adt(_) = keys.types.head(holder) {
            let (fields, arguments) = (keys.fields_of(holder), keys.types.args(holder).clone());
            let fields = keys.types.substitute_all(&fields.types, &arguments);
            // A type that holds itself at larger arguments may never come to hold one.
            add_with_arguments(keys, fields.to_vec(), Some(head), &mut named);
        }
    }
    named.into_iter().filter_map(|ty| unknown_layout(keys, ty, key)).take(MAX_LAYOUTS).collect()
}

/// The layout of a struct, an enum or a class's contents, unless it is known at `key`.
pub fn unknown_layout(keys: &mut Keys, ty: Ty, key: &[Ty]) -> Option<Need> {
    let Head::Adt(_) = keys.types.head(ty) else { return None };
    let keyed = keys.types.substitute(ty, key);
    keys.record(keyed).is_none().then(|| Need::Contents(ty).canonical(keys))
}

/// Breadth first. A function type's arguments are left out, since only its own code and callers handle them.
fn add_with_arguments(keys: &Keys, mut level: Vec<Ty>, except: Option<Head>, named: &mut IndexSet<Ty, FxBuildHasher>) {
    while !level.is_empty() {
        level.retain(|&ty| {
            let head = keys.types.head(ty);
            let is_wanted = keys.types.has_params(ty) && head != Head::Fn && Some(head) != except;
            is_wanted && named.len() < MAX_SEARCHED && named.insert(ty)
        });
        level = level.iter().flat_map(|&ty| keys.types.args(ty).iter().copied()).collect();
    }
}
