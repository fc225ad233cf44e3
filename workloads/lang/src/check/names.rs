//! What a name means where it stands: the items of all units.

use index_vec::IndexVec;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::items::aliases::Alias;
use super::scope::Header;
use super::terms::Term;
use super::{Checked, Checker, Reported};
use crate::syntax::{Extent, ast};
use crate::tree::{AdtId, Builtin, ExprKind, FnId, ImplId, Inline, Span, StaticId, TraitId, UnitId};
use crate::types::{Head, Prim};

#[derive(Clone, Copy)]
pub enum Item {
    /// A primitive, `str`, `Array`, or a struct, enum or class.
    Type(Head),
    Alias(usize),
    Trait(TraitId),
    Function(FnId),
    Static(StaticId),
    Const(usize),
    Builtin(Builtin),
}

impl Item {
    pub fn noun(self) -> &'static str {
        match self {
            Item::Type(_) | Item::Alias(_) => "a type",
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

pub type Few<T> = SmallVec<[T; 1]>;

/// What a method of a trait is.
#[derive(Clone, Copy)]
pub enum Member {
    /// One that impls give, by its position.
    Method(u32),
    /// One that no impl can replace.
    Function(FnId),
}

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
    pub trait_methods: FxHashMap<(TraitId, &'s str), Member>,
    /// The bodies that serve the impls which give none.
    pub provided: FxHashMap<(TraitId, u32), FnId>,
    /// The position of a trait's own associated type among its generics.
    pub associated: FxHashMap<(TraitId, &'s str), usize>,
    /// The traits that declare an associated type of each name.
    pub associating: FxHashMap<&'s str, Few<TraitId>>,
    /// The methods that a type constructor has through its trait impls.
    pub implemented: FxHashMap<(Head, &'s str), Few<(TraitId, Member)>>,
    pub adts: IndexVec<AdtId, &'s ast::Adt>,
    pub aliases: Vec<Alias<'s>>,
    pub trait_headers: FxHashMap<TraitId, Header<'s>>,
    /// The traits and impls whose headers have not been read. One that is being read has no source.
    pub unread_traits: FxHashMap<TraitId, Option<&'s ast::Trait>>,
    pub unread_impls: FxHashMap<ImplId, Option<(&'s ast::Impl, Vec<&'s ast::TypeParam>)>>,
    pub impl_headers: FxHashMap<ImplId, Header<'s>>,
    pub impls: Vec<(ImplId, &'s ast::Impl)>,
    /// Each place that writes a `dyn` type.
    pub objects: Vec<(Span, TraitId)>,
    /// Each unit, with each import in which its interface has found something.
    pub exposed: FxHashSet<(UnitId, UnitId)>,
    pub consts: Vec<Checked<(ExprKind, Term)>>,
    /// The types of statics, of which a wrong one has no place in the typed tree.
    pub static_types: IndexVec<StaticId, Term>,
    /// Whether an impl was dropped for an error, so that a missing member or impl may be no fault of its own.
    pub lacks_impl: bool,
}

impl<'s> Checker<'s> {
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

    /// Notes that the code at hand has found something in `unit`.
    pub fn depend_on(&mut self, unit: UnitId) {
        if self.scope.function.is_none_or(|id| self.program.functions[id].inline == Inline::Always) {
            self.names.exposed.insert((self.scope.unit_id, unit));
        }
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
            (Some(&(unit, item)), None) => {
                self.depend_on(unit);
                Ok(Some(item))
            }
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

    pub fn is_constant(&self, name: &str) -> bool {
        let mut imported = self.names.everywhere.get(name).into_iter().flatten().filter(|&&(unit, _)| self.sees(unit));
        let item = self.own_item(name).or_else(|| imported.next().map(|&(_, item)| item));
        matches!(item, Some(Item::Const(_)))
    }

    /// The first two that have this name.
    pub fn variants_in_scope(&self, name: &str) -> Few<(AdtId, u32)> {
        let in_scope = self.names.variants.get(name).into_iter().flatten().copied().filter(|&(id, _)| {
            let adt = &self.program.adts[id];
            self.sees(adt.span.unit) && !self.hides(adt.span.unit, &adt.name)
        });
        in_scope.take(2).collect()
    }

    /// The variant that a name means where no item has it.
    pub fn bare_variant(&mut self, at: Extent) -> Checked<(AdtId, u32)> {
        let name = self.text(at);
        match self.variants_in_scope(name)[..] {
            [] => Err(self.unknown(at, "name")),
            [variant] => {
                self.depend_on(self.program.adts[variant.0].span.unit);
                Ok(variant)
            }
            ref several => {
                let spellings = several.iter().map(|&(id, _)| format!("`{}::{name}`", self.program.adts[id].name));
                let label = format!("write {}", spellings.format(" or "));
                Err(self.error(at, format!("`{name}` is a variant of several enums"), label))
            }
        }
    }

    pub fn unknown(&mut self, at: Extent, what: &str) -> Reported {
        let name = self.text(at);
        if name == "Box" {
            let label = "write the type or value alone; a `class` or a `dyn Trait` is on the heap already";
            return self.error(at, "Gen has no `Box`", label);
        }
        let as_item = self.names.everywhere.get(name).map(|definitions| definitions[0].0);
        let as_variant = self.names.variants.get(name).map(|variants| self.program.adts[variants[0].0].span.unit);
        let label = match as_item.or(as_variant).filter(|&unit| !self.sees(unit)) {
            Some(unit) => format!("`use {};` would bring it into scope", self.units[unit].source.name),
            None => match name {
                "String" => "text is a `str`",
                "usize" | "isize" => "lengths and indices are `i64`",
                "char" => "a `str` holds bytes, which are `u8`",
                "FnMut" | "FnOnce" => "the bound for closures is `Fn`",
                "Copy" | "Clone" | "Sized" => "every type is copied and sized without a bound",
                _ => "not in scope",
            }
            .to_owned(),
        };
        self.error(at, format!("unknown {what} `{name}`"), label)
    }

    pub fn wrong_kind(&mut self, at: Extent, found: &str, wanted: &str) -> Reported {
        self.error(at, format!("`{}` is {found}, not {wanted}", self.text(at)), format!("expected {wanted}"))
    }
}
