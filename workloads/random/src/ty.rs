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

    /// As it is written in an expression: `D1::<i64>`.
    pub fn path(&self) -> String {
        self.to_string().replacen('<', "::<", 1)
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
            Head::Fn => {
                let (result, params) = self.args.split_last().expect("a function has a result");
                write!(f, "fn({}) -> {result}", params.iter().join(", "))
            }
        }
    }
}
