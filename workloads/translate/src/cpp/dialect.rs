//! Expressions and statements in C++. None has undefined behaviour, so no compiler flag is needed for the right answer.

use itertools::Itertools;
use monobox_lang::tree::{BinaryOp, Builtin, Impl, Instance, Method, TraitId, UnaryOp};
use monobox_lang::types::{Head, Prim, Ty};

use super::objects::Bases;
use super::{first_template_param, has_this};
use crate::c_family::{self, Tagged, masked_count, quoted};
use crate::code::{Binding, Code, angled, compares};
use crate::context::Context;
use crate::dialect::{Dialect, Lambda, Match, Place, decimal, is_plain_divisor};
use crate::lines::Line;

/// The inside of an item, with the names of its type parameters.
#[derive(Clone, Copy)]
pub struct Cpp<'a> {
    pub cx: &'a Context<'a>,
    pub params: &'a [String],
    pub bases: &'a Bases,
}

impl<'a> Cpp<'a> {
    pub fn inside(self, params: &'a [String]) -> Cpp<'a> {
        Cpp { params, ..self }
    }

    pub fn arguments(&self, types: &[Ty]) -> String {
        angled(types.iter().map(|&ty| self.spell(ty)))
    }

    /// The class that holds an impl's functions for the type `ty`.
    pub fn owner(&self, implementation: &Impl, ty: Ty) -> String {
        match &implementation.of_trait {
            Some(bound) => self.trait_class(bound.id, ty),
            None => self.class(ty),
        }
    }

    /// A trait's own arguments follow from `Self`, so they are left out.
    pub fn trait_class(&self, of: TraitId, ty: Ty) -> String {
        format!("{}<{}>", self.cx.names.traits[&of].name, self.spell(ty))
    }

    /// The abstract class that a `dyn` points to.
    pub fn object_class(&self, of: TraitId, args: &[Ty]) -> String {
        format!("{}{}", self.cx.names.traits[&of].object, self.arguments(args))
    }

    /// The subclass of that for the type `ty`.
    pub fn adapter_class(&self, of: TraitId, ty: Ty, args: &[Ty]) -> String {
        format!("{}{}", self.cx.names.traits[&of].adapter, self.arguments(&[&[ty], args].concat()))
    }

    /// A member's name with its template arguments, as it follows a class or an object. The keyword is allowed
    /// everywhere, and needed wherever the object is reached through a dependent type.
    fn member_name(&self, name: &str, args: &[Ty]) -> String {
        let keyword = if args.is_empty() { "" } else { "template " };
        format!("{keyword}{name}{}", self.arguments(args))
    }

    fn class(&self, ty: Ty) -> String {
        format!("{}{}", self.cx.names.adts[&self.cx.adt(ty)].name, self.arguments(&self.cx.args(ty)))
    }
}

fn arrow(object: &Code, member: &str) -> Code {
    Code::atom(format!("{}->{member}", object.within(Binding::Postfix)))
}

fn convert(prim: Prim, value: &Code) -> Code {
    Code::call(prim.name(), [value])
}

/// Signed overflow is undefined, so the operation is done unsigned. A chain of them converts back only once.
fn wrapping(op: BinaryOp, prim: Prim, left: &Code, right: &Code) -> Code {
    let [unsigned_left, unsigned_right] = [left, right].map(|code| code.original.as_deref().unwrap_or(code));
    let result = if left.original.is_some() || right.original.is_some() {
        unsigned_left.infix(op, unsigned_right)
    } else {
        Code::call(if prim == Prim::I32 { "unsigned" } else { "u64" }, [left]).infix(op, right)
    };
    convert(prim, &result).converted_from(result)
}

/// An operand as the overloads of `print` and `to_str` take it.
fn widened(head: Head, value: &Code) -> Code {
    match head {
        Head::Prim(Prim::U8 | Prim::I32) => convert(Prim::I64, value),
        _ => value.clone(),
    }
}

impl Dialect for Cpp<'_> {
    const ORDERS_OPERANDS: bool = false;
    const UNREACHABLE: &'static str = "__builtin_unreachable();";

    fn spell(&self, ty: Ty) -> String {
        let args = self.cx.args(ty);
        match self.cx.head(ty) {
            Head::Prim(prim) => prim.name().into(),
            Head::Unit => "Unit".into(),
            Head::Str => "Str".into(),
            Head::Adt(_) => self.class(ty) + if self.cx.is_class(ty) { "*" } else { "" },
            Head::Array => format!("Array{}", self.arguments(&args)),
            Head::PrimArray(prim) => format!("PrimArray<{}>", prim.name()),
            Head::Dyn(of) => self.object_class(of, &args) + "*",
            Head::Fn => format!(
                "Fn{}",
                angled(args.last().into_iter().chain(&args[..args.len() - 1]).map(|&ty| self.spell(ty)))
            ),
            Head::Param(index) => self.params[index as usize].clone(),
            Head::Opaque(_) => unreachable!("a checked program has no opaque type"),
        }
    }

    fn literal(&self, prim: Prim, bits: u64) -> Code {
        let digits = decimal(prim, bits);
        Code::number(match prim {
            // The magnitude of the least value does not fit its type.
            Prim::I32 | Prim::I64 if bits == 1 << (prim.bits() - 1) => format!("{}({bits}UL)", prim.name()),
            Prim::U8 => format!("u8({digits})"),
            Prim::I64 => digits + "L",
            Prim::U64 => digits + "UL",
            Prim::F32 => digits + "f",
            Prim::I32 | Prim::F64 | Prim::Bool => digits,
        })
    }

    fn text(&self, text: &str) -> Code {
        Code::atom(format!("Str{{u8{}, {}}}", quoted(text.as_bytes()).replace("??", "?\\?"), text.len()))
    }

    fn unit(&self) -> Code {
        Code::atom("Unit{}")
    }

    fn unary(&self, op: UnaryOp, prim: Prim, operand: &Code) -> Code {
        match op {
            UnaryOp::Neg if prim.is_float() => operand.prefix('-'),
            UnaryOp::Neg => convert(prim, &convert(Prim::U64, operand).prefix('-')),
            UnaryOp::Not if prim == Prim::Bool => operand.prefix('!'),
            UnaryOp::Not if prim == Prim::U8 => convert(prim, &operand.prefix('~')),
            UnaryOp::Not => operand.prefix('~'),
        }
    }

    fn binary(&self, op: BinaryOp, head: Head, left: &Code, right: &Code) -> Code {
        use BinaryOp::*;
        let prim = match head {
            Head::Str if op == Add => return Code::call("rt::concat", [left, right]),
            Head::Str if op == Eq => return Code::call("rt::equal", [left, right]),
            Head::Str => return self.binary(Eq, head, left, right).prefix('!'),
            Head::Array | Head::PrimArray(_) => return left.member("items").infix(op, &right.member("items")),
            Head::Adt(id) if self.cx.is_enum(id) => return left.member("tag").infix(op, &right.member("tag")),
            Head::Prim(prim) if prim.is_integer() && !compares(op) => prim,
            _ => return left.infix(op, right),
        };
        let result = match op {
            Add | Sub | Mul if prim.is_signed_integer() => return wrapping(op, prim, left, right),
            Div if !is_plain_divisor(prim, right) => return Code::call("rt::divide", [left, right]),
            Rem if !is_plain_divisor(prim, right) => return Code::call("rt::remainder", [left, right]),
            Shl | Shr => left.infix(op, &masked_count(prim, right)),
            _ => left.infix(op, right),
        };
        if prim == Prim::U8 { convert(prim, &result) } else { result }
    }

    fn cast(&self, from: Prim, to: Prim, operand: &Code) -> Code {
        if from.is_float() && to.is_integer() {
            Code::call(format!("rt::saturate<{}>", to.name()), [operand])
        } else {
            convert(to, operand)
        }
    }

    fn builtin(&self, builtin: Builtin, of: Ty, args: &[Code]) -> Code {
        let head = self.cx.head(of);
        let math = |name: &str| {
            Code::call(format!("__builtin_{name}{}", if head == Head::Prim(Prim::F32) { "f" } else { "" }), args)
        };
        match builtin {
            Builtin::Print => Code::call("rt::print", [&widened(head, &args[0])]),
            Builtin::ToStr => Code::call("rt::to_str", [&widened(head, &args[0])]),
            Builtin::Slice => Code::call("rt::slice", args),
            Builtin::Panic => Code::call("rt::panic", args),
            Builtin::Opaque => Code::call("rt::opaque", args),
            Builtin::ArrayFilled => Code::call(format!("{}::filled", self.spell(of)), args),
            Builtin::ArrayEmpty => Code::call(format!("{}::empty", self.spell(of)), args),
            Builtin::Repeat => Code::call(format!("{}::repeat", self.spell(of)), args),
            Builtin::Len => convert(Prim::I64, &args[0].member("length")),
            Builtin::Sqrt => math("sqrt"),
            Builtin::Abs => math("fabs"),
            Builtin::Floor => math("floor"),
            Builtin::ToBits => Code::call("rt::to_bits", args),
        }
    }

    fn construct(&self, ty: Ty, variant: u32, fields: &[Code]) -> Code {
        let (id, class, list) = (self.cx.adt(ty), self.class(ty), fields.iter().join(", "));
        Code::atom(match self.cx.optional(id) {
            Some(optional) if optional.some == variant => format!("{class}{{rt::some({list})}}"),
            None if self.cx.is_enum(id) && fields.is_empty() => format!("{class}{{{}}}", self.tag(ty, variant)),
            None if self.cx.is_enum(id) => {
                format!("{class}{{{}, {{.{} = {{{list}}}}}}}", self.tag(ty, variant), self.cx.part(ty, variant))
            }
            None if self.bases.contains_key(&id) => format!("rt::make_object<{class}>({list})"),
            None if self.cx.is_class(ty) => format!("rt::make({class}{{{list}}})"),
            _ => format!("{class}{{{list}}}"),
        })
    }

    fn load(&self, place: &Place) -> Code {
        match *place {
            Place::Static(id, args) => Code::atom(format!("{}{}", self.cx.names.statics[&id], self.arguments(args))),
            Place::Field { object, of, index } if self.cx.is_class(of) => arrow(object, self.cx.part(of, index)),
            Place::Field { object, of, index } => object.member(self.cx.part(of, index)),
            Place::Element { array, index, .. } => Code::atom(format!("{}[{index}]", array.within(Binding::Postfix))),
        }
    }

    fn store(&self, place: &Place, value: &Code) -> String {
        format!("{} = {value};", self.load(place))
    }

    fn call(&self, callee: &Instance, args: &[Code]) -> Code {
        let (cx, id) = (self.cx, callee.function);
        let (name, own) = (&cx.names.functions[&id].name, &callee.args[first_template_param(cx, id)..]);
        let Some(owner) = cx.owner(id) else { return Code::call(format!("{name}{}", self.arguments(own)), args) };
        let ty = cx.substitute(owner.self_ty, &callee.args);
        let name = self.member_name(name, own);
        if has_this(cx, id) {
            Code::call(arrow(&args[0], &name), &args[1..])
        } else {
            Code::call(format!("{}::{name}", self.owner(owner, ty)), args)
        }
    }

    fn call_bound(&self, method: &Method, args: &[Code]) -> Code {
        let name = self.member_name(self.cx.method_name(method), self.cx.program.own_args_of(method));
        Code::call(format!("{}::{name}", self.trait_class(method.of, method.self_ty())), args)
    }

    fn call_dyn(&self, method: &Method, args: &[Code]) -> Code {
        Code::call(arrow(&args[0], self.cx.method_name(method)), &args[1..])
    }

    fn make_dyn(&self, from: Ty, to: Ty, value: Code) -> Code {
        let (of, args) = (self.cx.object_trait(to), self.cx.args(to));
        let classes = [self.object_class(of, &args), self.adapter_class(of, from, &args)];
        Code::call(format!("rt::to_dyn{}", angled(classes)), [&value])
    }

    fn labeled(&self, label: &str, body: Vec<Line>) -> Vec<Line> {
        c_family::labeled_by_goto(label, body)
    }

    fn leave(&self, label: &str) -> String {
        format!("goto {label};")
    }

    fn lambda(&self, Lambda { variable, params, captures, result, body }: Lambda) -> Line {
        let params = params.iter().map(|param| format!("{} {}", self.spell(param.ty), param.name)).join(", ");
        let (ty, captures) = (self.spell(variable.ty), captures.join(", "));
        let head = format!("auto {} = {ty}::of([{captures}]({params}) -> {}", variable.name, self.spell(result));
        Line::Block { head, body, after: ");" }
    }

    fn select(&self, choice: Match) -> Vec<Line> {
        c_family::select(self, choice)
    }
}

impl Tagged for Cpp<'_> {
    fn is_variant(&self, subject: &Code, ty: Ty, variant: u32) -> Code {
        let is_some = Code::call("rt::is_some", [&subject.member("as")]);
        match self.cx.optional(self.cx.adt(ty)) {
            Some(optional) if optional.some == variant => is_some,
            Some(_) => is_some.prefix('!'),
            None => subject.member("tag").infix(BinaryOp::Eq, &Code::atom(self.tag(ty, variant))),
        }
    }

    fn variant_field(&self, subject: &Code, ty: Ty, variant: u32, field: usize) -> Code {
        match self.cx.optional(self.cx.adt(ty)) {
            Some(_) => subject.member("as.value"),
            None => subject.member(format!("as.{}._{field}", self.cx.part(ty, variant))),
        }
    }

    fn tag(&self, ty: Ty, variant: u32) -> String {
        format!("{}::{}", self.class(ty), self.cx.part(ty, variant))
    }
}
