//! Names of types, functions and instances, for people to read.
//!
//! Invariant: a name's cost and length are bounded, so a type that doubles at each step is cut short with `…`.
//! Two types may therefore have one name, and a name is never a key.

use itertools::Itertools;

use crate::tree::{AdtOrigin, FnId, FnOrigin, Instance, ParamKind, Program, TraitId, TraitOrigin, TraitRef, TypeParam};
use crate::types::{Head, Ty, Types};

/// How many type constructors one name spells out.
const MAX_CONSTRUCTORS: usize = 48;

/// What a type is to a [`Namer`]: a constructor with arguments, or a text that stands for it.
pub(crate) enum Shape<'a, T> {
    Applied(Head, Vec<T>),
    /// `[T]`, before `T` is known to be a primitive.
    Elements(T),
    Text(&'a str),
}

/// Writes one name. It is generic over the table, since the checker also names types that are still open.
pub(crate) struct Namer<'a, T> {
    program: &'a Program,
    shape: &'a dyn Fn(T) -> Shape<'a, T>,
    constructors_left: usize,
    pub(crate) text: String,
}

impl<'a, T: Copy> Namer<'a, T> {
    pub(crate) fn new(program: &'a Program, shape: &'a dyn Fn(T) -> Shape<'a, T>) -> Self {
        Namer { program, shape, constructors_left: MAX_CONSTRUCTORS, text: String::new() }
    }

    /// A bound as it is written, with those of its associated types that `shows` accepts.
    pub(crate) fn trait_ref(&mut self, id: TraitId, args: &[T], shows: impl Fn(T) -> bool) {
        let of = &self.program.traits[id];
        if of.origin == TraitOrigin::Fn {
            return self.function_type("Fn(", args);
        }
        self.text += &of.name;
        let mut separator = "<";
        for (param, &arg) in of.generics[1..].iter().zip(args) {
            let associated = param.associated_name().filter(|_| shows(arg));
            if param.kind == ParamKind::Named || associated.is_some() {
                self.text += std::mem::replace(&mut separator, ", ");
                self.text.extend(associated.map(|name| format!("{name} = ")));
                self.ty(arg);
            }
        }
        if separator != "<" {
            self.text += ">";
        }
    }

    pub(crate) fn ty(&mut self, ty: T) {
        self.applied(ty, "<");
    }

    /// `<A, B>` with `open` for its first bracket, or nothing for an empty list.
    fn arguments(&mut self, open: &str, args: &[T]) {
        if !args.is_empty() {
            self.text += open;
            self.list(args);
            self.text += ">";
        }
    }

    fn list(&mut self, tys: &[T]) {
        for (position, &ty) in tys.iter().enumerate() {
            if position > 0 {
                self.text += ", ";
            }
            let is_cut = self.constructors_left == 0;
            self.ty(ty);
            if is_cut {
                break;
            }
        }
    }

    fn applied(&mut self, ty: T, open: &str) {
        let Some(left) = self.constructors_left.checked_sub(1) else { return self.text.push('…') };
        self.constructors_left = left;
        match (self.shape)(ty) {
            Shape::Text(text) => self.text += text,
            Shape::Applied(head, args) => self.constructor(head, open, &args),
            Shape::Elements(element) => {
                self.text += "[";
                self.ty(element);
                self.text += "]";
            }
        }
    }

    fn constructor(&mut self, head: Head, open: &str, args: &[T]) {
        match head {
            Head::Prim(prim) => self.text += prim.name(),
            Head::Unit => self.text += "()",
            Head::Str => self.text += "str",
            Head::Adt(id) => match self.program.adts[id].origin {
                AdtOrigin::Written => self.text += &self.program.adts[id].name,
                AdtOrigin::Tuple => {
                    self.text += "(";
                    self.list(args);
                    return self.text.push(')');
                }
                AdtOrigin::Closure { function, index } => {
                    let function = &self.program.functions[function];
                    self.text += &format!("{}::{{closure#{index}}}", function.name);
                    return self.arguments("<", &written(&function.generics, args).copied().collect_vec());
                }
            },
            Head::Array => self.text += "Array",
            Head::PrimArray(prim) => self.text += &format!("[{}]", prim.name()),
            Head::Param(index) => self.text += &format!("T{index}"),
            Head::Opaque(_) => self.text += "_",
            Head::Dyn(id) => {
                self.text += "dyn ";
                return self.trait_ref(id, args, |_| true);
            }
            Head::Fn => return self.function_type("fn(", args),
        }
        self.arguments(open, args);
    }

    fn function_type(&mut self, open: &str, args: &[T]) {
        let (&result, params) = args.split_last().expect("a function type has a result");
        self.text += open;
        self.list(params);
        self.text += ")";
        if !matches!((self.shape)(result), Shape::Applied(Head::Unit, _)) {
            self.text += " -> ";
            self.ty(result);
        }
    }
}

/// The arguments that a program could write: not those that stand for associated types.
fn written<'a, T>(generics: &[TypeParam], args: &'a [T]) -> impl Iterator<Item = &'a T> {
    args.iter().zip(generics).filter(|(_, param)| param.kind != ParamKind::Associated).map(|(arg, _)| arg)
}

fn shape_in<'a>(types: &'a Types, ty: Ty, params: &'a [impl AsRef<str>]) -> Shape<'a, Ty> {
    match types.head(ty) {
        Head::Param(index) if (index as usize) < params.len() => Shape::Text(params[index as usize].as_ref()),
        head => Shape::Applied(head, types.args(ty).to_vec()),
    }
}

impl Program {
    /// A type as Gen spells it, with `params` for the names of type parameters. An opaque type is `_`.
    pub fn type_name(&self, types: &Types, ty: Ty, params: &[impl AsRef<str>]) -> String {
        let shape = |ty| shape_in(types, ty, params);
        let mut namer = Namer::new(self, &shape);
        namer.ty(ty);
        namer.text
    }

    /// A function at its own parameters: `Stack::<T>::push`. A `specialize` item has the name of its instance.
    pub fn function_name(&self, id: FnId) -> String {
        self.name_at(id, &self.functions[id].generics)
    }

    /// `max::<i64>`, `Stack::<i64>::push` or `<Pair<i64, str> as Show>::show`.
    pub fn instance_name(&self, types: &Types, instance: &Instance) -> String {
        let args: Vec<_> = instance.args.iter().map(|&arg| self.type_name(types, arg, &[""; 0])).collect();
        self.name_at(instance.function, &args)
    }

    /// A function with a text for each of its generics.
    pub fn name_at(&self, id: FnId, args: &[impl AsRef<str>]) -> String {
        let function = &self.functions[id];
        if let Some(instance) = &function.specializes {
            return self.instance_name(&self.types, instance);
        }
        let shape = |ty| shape_in(&self.types, ty, args);
        let mut namer = Namer::new(self, &shape);
        let owner = match (function.origin, function.owner) {
            (FnOrigin::Provided(of), _) => {
                let generics = &self.traits[of].generics;
                Some((generics.len(), None, generics[0].bounds.first()))
            }
            (_, Some(owner)) => {
                let owner = &self.impls[owner];
                Some((owner.generics.len(), Some(owner.self_ty), owner.of_trait.as_ref()))
            }
            _ => None,
        };
        if let Some((_, self_ty, of_trait)) = owner {
            namer.text.extend(of_trait.map(|_| '<'));
            match self_ty {
                Some(ty) => namer.applied(ty, if of_trait.is_some() { "<" } else { "::<" }),
                None => namer.text += args[0].as_ref(),
            }
            if let Some(TraitRef { id, args }) = of_trait {
                namer.text += " as ";
                namer.trait_ref(*id, args, |_| false);
                namer.text += ">";
            }
            namer.text += "::";
        }
        let outer = owner.map_or(0, |(count, ..)| count);
        match written(&function.generics[outer..], &args[outer..]).map(AsRef::as_ref).join(", ").as_str() {
            "" => namer.text + &function.name,
            own => format!("{}{}::<{own}>", namer.text, function.name),
        }
    }
}

impl TypeParam {
    /// `Item` for a trait's parameter that stands for `Self::Item`, but nothing for `Self::Item::Part`.
    pub fn associated_name(&self) -> Option<&str> {
        self.name.strip_prefix("Self::").filter(|name| !name.contains("::"))
    }
}

/// So that an item's generics can name its types.
impl AsRef<str> for TypeParam {
    fn as_ref(&self) -> &str {
        &self.name
    }
}
