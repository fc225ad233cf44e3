//! The generator's own types. It shares none with the checker, so that it also tests the checker.

use std::fmt;

use itertools::Itertools;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Head {
    Unit,
    Str,
    Prim(&'static str),
    Param(usize),
    /// A struct, enum or class, by its index.
    Named(usize),
    Array,
    /// `[P]`.
    Flat,
    /// The last argument is the result.
    Fn,
    /// With its number of fields.
    Tuple(usize),
    /// The arguments are the trait's.
    Dyn(TraitName),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TraitName {
    /// With `has_item`, its only parameter is written as an associated type.
    Written {
        index: usize,
        has_item: bool,
    },
    /// The last argument is the result.
    Fn,
    Number,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    pub of: TraitName,
    pub args: Vec<Ty>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ty {
    pub head: Head,
    pub args: Vec<Ty>,
}

pub const UNIT: Ty = Ty::plain(Head::Unit);
pub const STR: Ty = Ty::plain(Head::Str);
pub const BOOL: Ty = Ty::prim("bool");
pub const I64: Ty = Ty::prim("i64");

/// What each type parameter stands for, as far as that is known.
pub type Binding = Vec<Option<Ty>>;

impl Ty {
    pub const fn plain(head: Head) -> Ty {
        Ty { head, args: Vec::new() }
    }

    pub const fn prim(name: &'static str) -> Ty {
        Ty::plain(Head::Prim(name))
    }

    pub fn param(index: usize) -> Ty {
        Ty::plain(Head::Param(index))
    }

    pub fn params(count: usize) -> Vec<Ty> {
        (0..count).map(Ty::param).collect()
    }

    pub fn of(head: Head, arg: Ty) -> Ty {
        Ty { head, args: vec![arg] }
    }

    pub fn tuple(args: Vec<Ty>) -> Ty {
        Ty { head: Head::Tuple(args.len()), args }
    }

    pub fn is_param(&self) -> bool {
        matches!(self.head, Head::Param(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.head, Head::Array | Head::Flat)
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.head, Head::Prim("u8" | "i32" | "i64" | "u64"))
    }

    pub fn is_float(&self) -> bool {
        matches!(self.head, Head::Prim("f32" | "f64"))
    }

    pub fn is_number(&self) -> bool {
        self.is_integer() || self.is_float()
    }

    pub fn mentions(&self, is_sought: &impl Fn(Head) -> bool) -> bool {
        is_sought(self.head) || self.args.iter().any(|arg| arg.mentions(is_sought))
    }

    pub fn is_concrete(&self) -> bool {
        !self.mentions(&|head| matches!(head, Head::Param(_)))
    }

    pub fn nesting(&self) -> usize {
        self.args.iter().map(|arg| arg.nesting() + 1).max().unwrap_or(0)
    }

    pub fn substitute(&self, args: &[Ty]) -> Ty {
        match self.head {
            Head::Param(index) => args[index].clone(),
            head => Ty { head, args: substitute_all(&self.args, args) },
        }
    }

    /// Binds this type's parameters so that it becomes `target`, whose own parameters are constants.
    pub fn unify(&self, target: &Ty, binding: &mut Binding) -> bool {
        match self.head {
            Head::Param(index) => binding[index].get_or_insert_with(|| target.clone()) == target,
            head => head == target.head && unify_all(&self.args, &target.args, binding),
        }
    }

    /// Whether a path can start with it.
    pub fn has_path(&self) -> bool {
        matches!(self.head, Head::Named(_) | Head::Param(_) | Head::Prim(_) | Head::Str)
    }

    /// As it is written in an expression: `D1::<i64>`.
    pub fn path(&self) -> String {
        self.to_string().replacen('<', "::<", 1)
    }
}

impl TraitName {
    pub const fn written(index: usize) -> TraitName {
        TraitName::Written { index, has_item: false }
    }

    pub fn has_item(self) -> bool {
        matches!(self, TraitName::Written { has_item: true, .. })
    }

    /// `<X as R2<Y>>`, from `Self` and then the trait's arguments.
    pub fn qualify(self, args: &[Ty]) -> String {
        let written = if self.has_item() { Vec::new() } else { args[1..].to_vec() };
        format!("<{} as {}>", args[0], Bound { of: self, args: written })
    }
}

impl Bound {
    pub const fn plain(of: TraitName) -> Bound {
        Bound { of, args: Vec::new() }
    }

    pub fn substitute(&self, args: &[Ty]) -> Bound {
        Bound { of: self.of, args: substitute_all(&self.args, args) }
    }
}

pub fn substitute_all(types: &[Ty], args: &[Ty]) -> Vec<Ty> {
    types.iter().map(|ty| ty.substitute(args)).collect()
}

pub fn unify_all(types: &[Ty], targets: &[Ty], binding: &mut Binding) -> bool {
    types.len() == targets.len() && types.iter().zip(targets).all(|(ty, target)| ty.unify(target, binding))
}

/// `<A, B>` after `prefix`, or nothing for an empty list.
pub fn angled(prefix: &str, items: &[impl fmt::Display]) -> String {
    if items.is_empty() { String::new() } else { format!("{prefix}<{}>", items.iter().join(", ")) }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.head {
            Head::Unit => f.write_str("()"),
            Head::Str => f.write_str("str"),
            Head::Prim(name) => f.write_str(name),
            Head::Param(index) => write!(f, "T{index}"),
            Head::Named(index) => write!(f, "D{index}{}", angled("", &self.args)),
            Head::Array => write!(f, "Array<{}>", self.args[0]),
            Head::Flat => write!(f, "[{}]", self.args[0]),
            Head::Fn => write!(f, "fn{}", signature(&self.args)),
            Head::Tuple(_) => write!(f, "({})", self.args.iter().join(", ")),
            Head::Dyn(of) => write!(f, "dyn {}", Bound { of, args: self.args.clone() }),
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.of, &self.args[..]) {
            (TraitName::Written { index, has_item: true }, [item]) => write!(f, "R{index}<Item{index} = {item}>"),
            (TraitName::Written { index, .. }, args) => write!(f, "R{index}{}", angled("", args)),
            (TraitName::Fn, args) => write!(f, "Fn{}", signature(args)),
            (TraitName::Number, _) => f.write_str("Number"),
        }
    }
}

fn signature(types: &[Ty]) -> String {
    let (result, params) = types.split_last().expect("a function has a result");
    format!("({}) -> {result}", params.iter().join(", "))
}
