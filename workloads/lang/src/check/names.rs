//! What a name means where it stands: the items of all units, and the scope of the item at hand.

use index_vec::IndexVec;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::terms::Term;
use super::{Checked, Checker, Reported};
use crate::imports::ParsedUnit;
use crate::syntax::{Extent, ast};
use crate::tree::{AdtId, Builtin, ExprKind, FnId, StaticId, TraitId, UnitId};
use crate::types::{Head, Prim};

#[derive(Clone, Copy)]
pub enum Item {
    /// A primitive, `str`, `Array`, or a struct, enum or class.
    Type(Head),
    Trait(TraitId),
    Function(FnId),
    Static(StaticId),
    Const(usize),
    Builtin(Builtin),
}

impl Item {
    pub fn noun(self) -> &'static str {
        match self {
            Item::Type(_) => "a type",
            Item::Trait(_) => "a trait",
            Item::Function(_) => "a function",
            Item::Static(_) => "a static",
            Item::Const(_) => "a constant",
            Item::Builtin(_) => "a built-in function",
        }
    }

    fn built_in(name: &str) -> Option<Item> {
        Some(match name {
            "str" => Item::Type(Head::Str),
            "Array" => Item::Type(Head::Array),
            "print" => Item::Builtin(Builtin::Print),
            "panic" => Item::Builtin(Builtin::Panic),
            "opaque" => Item::Builtin(Builtin::Opaque),
            _ => Item::Type(Head::Prim(Prim::ALL.into_iter().find(|prim| prim.name() == name)?)),
        })
    }
}

type Few<T> = SmallVec<[T; 1]>;

#[derive(Default)]
pub struct Names<'s> {
    /// Each unit's own items.
    own: FxHashMap<(UnitId, &'s str), (Item, Extent)>,
    everywhere: FxHashMap<&'s str, Few<(UnitId, Item)>>,
    pub variants: FxHashMap<&'s str, Few<(AdtId, u32)>>,
    /// The position of a struct's or class's field, or of an enum's variant.
    pub parts: FxHashMap<(AdtId, &'s str), u32>,
    /// The functions and statics of a type's inherent impls.
    pub members: FxHashMap<(Head, &'s str), Item>,
    pub trait_methods: FxHashMap<(TraitId, &'s str), u32>,
    /// The methods that a type constructor has through its trait impls.
    pub implemented: FxHashMap<(Head, &'s str), Few<(TraitId, u32)>>,
    pub adts: IndexVec<AdtId, &'s ast::Adt>,
    pub consts: Vec<Checked<(ExprKind, Term)>>,
    /// The types of statics, of which a wrong one has no place in the typed tree.
    pub static_types: IndexVec<StaticId, Term>,
    /// Whether an impl was dropped for an error, so that a missing member or impl may be no fault of its own.
    pub lacks_impl: bool,
}

pub struct Scope<'s> {
    pub unit_id: UnitId,
    pub unit: &'s ParsedUnit,
    /// The names of `Param(0)`, `Param(1)`, ...
    pub params: Vec<&'s str>,
    pub param_indices: FxHashMap<&'s str, u32>,
    pub self_ty: Option<Term>,
    /// The function whose body is being checked.
    pub function: Option<FnId>,
}

impl<'s> Scope<'s> {
    pub fn new(unit_id: UnitId, unit: &'s ParsedUnit) -> Self {
        let (params, param_indices) = Default::default();
        Scope { unit_id, unit, params, param_indices, self_ty: None, function: None }
    }

    /// Whether the name is new.
    pub fn push_param(&mut self, name: &'s str) -> bool {
        self.params.push(name);
        self.param_indices.insert(name, self.params.len() as u32 - 1).is_none()
    }

    pub fn truncate_params(&mut self, count: usize) {
        for name in self.params.drain(count..) {
            self.param_indices.remove(name);
        }
    }
}

impl<'s> Checker<'s> {
    pub fn enter_unit(&mut self, id: UnitId) {
        let scope = &mut self.scope;
        scope.truncate_params(0);
        (scope.unit_id, scope.unit, scope.self_ty, scope.function) = (id, &self.units[id], None, None);
    }

    pub fn declare_params(&mut self, names: impl IntoIterator<Item = Extent>) {
        for name in names {
            if !self.scope.push_param(self.text(name)) {
                self.duplicate("type parameter", name);
            }
        }
    }

    pub fn define(&mut self, at: Extent, item: Item) {
        let (unit, name) = (self.scope.unit_id, self.text(at));
        let Some((other, other_at)) = self.names.own.insert((unit, name), (item, at)) else {
            return self.names.everywhere.entry(name).or_default().push((unit, item));
        };
        // Items are declared kind by kind, but the first in the source is the one that stays.
        let (first, second) = if other_at.start < at.start { ((other, other_at), at) } else { ((item, at), other_at) };
        self.names.own.insert((unit, name), first);
        self.duplicate("item", second);
    }

    pub fn duplicate(&mut self, what: &str, name: Extent) -> Reported {
        self.error(name, format!("the {what} `{}` is defined twice", self.text(name)), "defined again here")
    }

    pub fn own_item(&self, name: &str) -> Option<Item> {
        self.names.own.get(&(self.scope.unit_id, name)).map(|&(item, _)| item)
    }

    /// Whether the items of `unit` are brought into scope: it is this unit, or a direct import.
    pub fn sees(&self, unit: UnitId) -> bool {
        unit == self.scope.unit_id || self.scope.unit.imports.contains(&unit)
    }

    /// Whether an item of this unit hides the one that `unit` defines.
    pub fn hides(&self, unit: UnitId, name: &str) -> bool {
        unit != self.scope.unit_id && self.own_item(name).is_some()
    }

    pub fn find_item(&mut self, at: Extent) -> Checked<Option<Item>> {
        let name = self.text(at);
        let Some(definitions) = self.names.everywhere.get(name) else { return Ok(Item::built_in(name)) };
        if let Some(item) = self.own_item(name) {
            return Ok(Some(item));
        }
        let mut imported = definitions.iter().filter(|&&(unit, _)| self.sees(unit));
        match (imported.next(), imported.next()) {
            (None, _) => Ok(Item::built_in(name)),
            (Some(&(_, item)), None) => Ok(Some(item)),
            (Some(first), Some(second)) => {
                let [first, second] = [first, second].map(|&(unit, _)| &self.units[unit].source.name);
                Err(self.error(
                    at,
                    format!("`{name}` is ambiguous"),
                    format!("both `{first}` and `{second}` define it"),
                ))
            }
        }
    }

    pub fn item(&mut self, at: Extent, what: &str) -> Checked<Item> {
        self.find_item(at)?.ok_or_else(|| self.unknown(at, what))
    }

    /// The variant that a name means where no item has it.
    pub fn bare_variant(&mut self, at: Extent) -> Checked<(AdtId, u32)> {
        let name = self.text(at);
        let in_scope = self.names.variants.get(name).into_iter().flatten().copied().filter(|&(id, _)| {
            let adt = &self.program.adts[id];
            self.sees(adt.span.unit) && !self.hides(adt.span.unit, &adt.name)
        });
        match in_scope.take(2).collect::<Few<_>>()[..] {
            [] => Err(self.unknown(at, "name")),
            [variant] => Ok(variant),
            ref several => {
                let spellings = several.iter().map(|&(id, _)| format!("`{}::{name}`", self.program.adts[id].name));
                let label = format!("write {}", spellings.format(" or "));
                Err(self.error(at, format!("`{name}` is a variant of several enums"), label))
            }
        }
    }

    fn unknown(&mut self, at: Extent, what: &str) -> Reported {
        let name = self.text(at);
        let as_item = self.names.everywhere.get(name).map(|definitions| definitions[0].0);
        let as_variant = self.names.variants.get(name).map(|variants| self.program.adts[variants[0].0].span.unit);
        let label = match as_item.or(as_variant).filter(|&unit| !self.sees(unit)) {
            Some(unit) => format!("`use {};` would bring it into scope", self.units[unit].source.name),
            None => "not in scope".to_owned(),
        };
        self.error(at, format!("unknown {what} `{name}`"), label)
    }

    pub fn wrong_kind(&mut self, at: Extent, found: &str, wanted: &str) -> Reported {
        self.error(at, format!("`{}` is {found}, not {wanted}", self.text(at)), format!("expected {wanted}"))
    }
}
