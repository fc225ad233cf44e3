//! Fields whose own type .NET could not load.
//!
//! To lay out a struct, .NET first lays out each struct among its fields' type arguments, even one that is not stored.
//! So `struct Expr { Id<Expr> left; }` compiles, but fails at run time. Such a field is declared with a stand-in,
//! `Id<Unit>`, and its value is reinterpreted. That is safe since only arguments that are not stored by value are
//! replaced, so both types have one layout.

use monobox_lang::deep;
use monobox_lang::tree::{AdtId, AdtKind};
use monobox_lang::types::{Head, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Context;

/// By a struct or enum, and the declared type of a field of it.
pub type StandIns = FxHashMap<(AdtId, Ty), Ty>;

pub fn find(cx: &Context) -> StandIns {
    let mut search = Search { cx, stored: FxHashMap::default() };
    let mut stand_ins = StandIns::default();
    for id in cx.subset.adts().filter(|&id| cx.program.adts[id].kind != AdtKind::Class) {
        for ty in field_types(cx, id) {
            let stand_in = search.without_cycle(ty, id);
            if stand_in != ty {
                stand_ins.insert((id, ty), stand_in);
            }
        }
    }
    stand_ins
}

fn field_types<'a>(cx: &Context<'a>, id: AdtId) -> impl Iterator<Item = Ty> + use<'a> {
    cx.program.adts[id].variants.iter().flat_map(|variant| &variant.fields).map(|field| field.ty)
}

fn as_struct(cx: &Context, ty: Ty) -> Option<AdtId> {
    match cx.head(ty) {
        Head::Adt(id) if !cx.is_class(ty) => Some(id),
        _ => None,
    }
}

/// Whether laying out `ty` takes laying out `owner`.
fn leads_to(cx: &Context, ty: Ty, owner: AdtId) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![ty]);
    while let Some(ty) = pending.pop() {
        let Some(id) = as_struct(cx, ty).filter(|_| seen.insert(ty)) else { continue };
        if id == owner {
            return true;
        }
        pending.extend(cx.args(ty).iter().copied().chain(field_types(cx, id)));
    }
    false
}

struct Search<'a> {
    cx: &'a Context<'a>,
    /// Whether a struct stores its parameter at a position by value.
    stored: FxHashMap<(AdtId, usize), bool>,
}

impl Search<'_> {
    fn without_cycle(&mut self, ty: Ty, owner: AdtId) -> Ty {
        let cx = self.cx;
        let Some(id) = as_struct(cx, ty) else { return ty };
        let mut args = cx.args(ty).to_vec();
        for (position, arg) in args.iter_mut().enumerate() {
            if self.stores(id, position) {
                *arg = deep(|| self.without_cycle(*arg, owner));
            } else if leads_to(cx, *arg, owner) {
                *arg = cx.leaf(Head::Unit);
            }
        }
        cx.apply(Head::Adt(id), &args)
    }

    /// No type holds itself by value, so this ends.
    fn stores(&mut self, id: AdtId, param: usize) -> bool {
        if let Some(&known) = self.stored.get(&(id, param)) {
            return known;
        }
        let stores = field_types(self.cx, id).any(|ty| deep(|| self.holds(ty, param)));
        self.stored.insert((id, param), stores);
        stores
    }

    fn holds(&mut self, ty: Ty, param: usize) -> bool {
        let Some(id) = as_struct(self.cx, ty) else { return self.cx.head(ty) == Head::Param(param as u32) };
        self.cx.args(ty).iter().enumerate().any(|(position, &arg)| self.stores(id, position) && self.holds(arg, param))
    }
}
