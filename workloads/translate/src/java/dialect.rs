//! Expressions and statements in Java. Its own checks of indices and divisors become Gen's panics in the support code.

use itertools::Itertools;
use monobox_lang::tree::{BinaryOp, Builtin, Instance, Method, UnaryOp};
use monobox_lang::types::{Head, Prim, Ty};

use super::factories::{Holder, closure_impl};
use super::methods::is_instance_method;
use super::types::{Java, primitive};
use crate::c_family::{self, Tagged, box_class, masked_count, text_name};
use crate::code::{Binding, Code, compares};
use crate::dialect::{Dialect, Lambda, Match, Place, decimal, literal_count};
use crate::lines::Line;

pub fn cast(ty: impl std::fmt::Display, value: &Code) -> Code {
    value.prefix(format!("({ty}) "))
}

fn low_byte(value: &Code) -> Code {
    value.infix(BinaryOp::BitAnd, &Code::atom("0xff"))
}

fn to_str(prim: Prim, value: &Code) -> Code {
    Code::call(if prim == Prim::U64 { "Rt.toStrUnsigned" } else { "Rt.toStr" }, [value])
}

impl Java<'_> {
    /// The Java array that holds the elements.
    fn elements(&self, array: &Code, ty: Ty) -> Code {
        if self.cx.head(ty) == Head::Str { array.member("value") } else { array.clone() }
    }

    fn element(&self, array: &Code, ty: Ty, index: &Code) -> Code {
        let small = index.literal.filter(|&bits| bits <= i32::MAX as u64);
        let index = small.map_or_else(|| format!("Rt.at({index})"), |bits| bits.to_string());
        Code::atom(format!("{}[{index}]", self.elements(array, ty).within(Binding::Postfix)))
    }

    pub fn store_element(&self, element: &Code, array: Ty, value: &Code) -> String {
        let value = if self.head(array) == Head::PrimArray(Prim::U8) { &cast("byte", value) } else { value };
        format!("{element} = {value};")
    }

    fn variant_class(&self, ty: Ty, variant: u32) -> String {
        format!("{}.{}", self.class(ty), self.cx.part(ty, variant))
    }
}

impl Dialect for Java<'_> {
    const ORDERS_OPERANDS: bool = true;
    const CHECKS_INDEX_EARLY: bool = true;
    const FOREVER: &'static str = "while (true)";
    const UNREACHABLE: &'static str = "throw Rt.unreachable();";

    fn spell(&self, ty: Ty) -> String {
        self.plain(ty)
    }

    fn literal(&self, prim: Prim, bits: u64) -> Code {
        Code::number(match prim {
            Prim::U64 if bits > i64::MAX as u64 => format!("{bits:#x}L"),
            Prim::I64 | Prim::U64 => decimal(prim, bits) + "L",
            Prim::F32 => decimal(prim, bits) + "f",
            _ => decimal(prim, bits),
        })
    }

    fn text(&self, text: &str) -> Code {
        let (index, _) = self.texts.borrow_mut().insert_full(text.into());
        Code::atom(format!("Texts.{}", text_name(index, text)))
    }

    fn unit(&self) -> Code {
        Code::atom("Unit.VALUE")
    }

    fn unary(&self, op: UnaryOp, prim: Prim, operand: &Code) -> Code {
        match (op, prim) {
            (UnaryOp::Neg, Prim::U8) => low_byte(&operand.prefix('-')),
            (UnaryOp::Neg, _) => operand.prefix('-'),
            (UnaryOp::Not, Prim::Bool) => operand.prefix('!'),
            (UnaryOp::Not, Prim::U8) => low_byte(&operand.prefix('~')),
            (UnaryOp::Not, _) => operand.prefix('~'),
        }
    }

    fn binary(&self, op: BinaryOp, head: Head, left: &Code, right: &Code) -> Code {
        use BinaryOp::*;
        let unsigned = |method: &str| Code::call(format!("Long.{method}Unsigned"), [left, right]);
        let count = |prim| literal_count(prim, right).unwrap_or_else(|| right.clone());
        match (head, op) {
            (Head::Str, Add) => Code::call("Rt.concat", [left, right]),
            (Head::Str, Eq) => Code::call("Rt.equal", [left, right]),
            (Head::Str, _) => self.binary(Eq, head, left, right).prefix('!'),
            // Each variant is one object, of a class of its own.
            (Head::Adt(id), _) if self.cx.is_enum(id) => cast(&self.cx.names.adts[&id].name, left).infix(op, right),
            (Head::Prim(Prim::U8), Add | Sub | Mul) => low_byte(&left.infix(op, right)),
            (Head::Prim(Prim::U8), Shl) => low_byte(&left.infix(op, &masked_count(Prim::U8, right))),
            (Head::Prim(Prim::U8), Shr) => left.infix(op, &masked_count(Prim::U8, right)),
            (Head::Prim(Prim::U64), Div) => unsigned("divide"),
            (Head::Prim(Prim::U64), Rem) => unsigned("remainder"),
            (Head::Prim(Prim::U64), Shr) => {
                let [left, count] = [left, &count(Prim::U64)].map(|code| code.within(Binding::Prefix));
                Code::new(Binding::Loose, format!("{left} >>> {count}"))
            }
            (Head::Prim(Prim::U64), _) if compares(op) && !matches!(op, Eq | Ne) => {
                unsigned("compare").infix(op, &Code::atom("0"))
            }
            (Head::Prim(prim), Shl | Shr) => left.infix(op, &count(prim)),
            _ => left.infix(op, right),
        }
    }

    fn cast(&self, from: Prim, to: Prim, operand: &Code) -> Code {
        match (from, to) {
            (Prim::Bool, _) => self.choose(operand, &self.literal(to, 1), &self.literal(to, 0)),
            (Prim::F32 | Prim::F64, Prim::U8 | Prim::U64) => Code::call(format!("Rt.to{}", box_class(to)), [operand]),
            (Prim::U64, Prim::F32 | Prim::F64) => Code::call(format!("Rt.unsignedTo{}", box_class(to)), [operand]),
            (_, Prim::U8) => low_byte(&self.cast(from, Prim::I32, operand)),
            _ if primitive(from) == primitive(to) => Code { literal: None, original: None, ..operand.clone() },
            _ => cast(primitive(to), operand),
        }
    }

    fn builtin(&self, builtin: Builtin, of: Ty, args: &[Code]) -> Code {
        let head = self.cx.head(of);
        let math = |name: &str| {
            let result = Code::call(format!("Math.{name}"), args);
            if head == Head::Prim(Prim::F32) { cast("float", &result) } else { result }
        };
        match builtin {
            Builtin::Print if head == Head::Prim(Prim::U64) => Code::call("Rt.print", [&to_str(Prim::U64, &args[0])]),
            Builtin::Print => Code::call("Rt.print", args),
            Builtin::Slice => Code::call("Rt.slice", [&self.elements(&args[0], of), &args[1], &args[2]]),
            Builtin::Panic => Code::call("throw Rt.panic", args),
            Builtin::Opaque if matches!(head, Head::Prim(_)) => Code::call("Rt.opaque", args),
            Builtin::Opaque => Code::call(format!("Rt.<{}>opaque", self.plain(of)), args),
            Builtin::ArrayFilled if self.is_expanded() => Code::call(self.filler(of), args),
            Builtin::ArrayFilled => Code::call("Rt.filled", args),
            Builtin::ArrayEmpty => self.new_array(of, "0"),
            Builtin::Repeat if head == Head::PrimArray(Prim::U8) => {
                Code::call("Rt.repeat", [&cast("byte", &args[0]), &args[1]])
            }
            Builtin::Repeat => Code::call("Rt.repeat", args),
            Builtin::Len => cast("long", &self.elements(&args[0], of).member("length")),
            Builtin::ToStr => to_str(self.cx.prim(of), &args[0]),
            Builtin::Sqrt => math("sqrt"),
            Builtin::Abs => Code::call("Math.abs", args),
            Builtin::Floor => math("floor"),
            Builtin::ToBits => Code::call("Double.doubleToLongBits", args),
        }
    }

    fn construct(&self, ty: Ty, variant: u32, fields: &[Code]) -> Code {
        let args = self.cx.args(ty);
        if let Some(id) = closure_impl(self.cx, ty) {
            self.new_or_shared(&self.class(ty), &args, &self.with_factories(fields, Holder::Impl(id), &args))
        } else if self.as_nullable(ty).is_some() {
            // A payload's box is the enum's plain form, and has nothing to do with the enum's own box.
            fields.first().map_or_else(|| Code::atom("null"), |payload| Code { original: None, ..payload.clone() })
        } else if !self.cx.is_enum(self.cx.adt(ty)) {
            Code::call(format!("new {}", self.reference(ty)), fields)
        } else {
            self.new_or_shared(&self.variant_class(ty, variant), &args, fields)
        }
    }

    fn load(&self, place: &Place) -> Code {
        match *place {
            Place::Static(id, _) => Code::atom(format!("Main.{}", self.cx.names.statics[&id])),
            Place::Field { object, of, index } => object.member(self.cx.part(of, index)),
            Place::Element { array, of, index } => {
                let element = self.element(array, of, index);
                match self.head(of) {
                    Head::Array if !self.is_expanded() => cast(self.reference(self.cx.args(of)[0]), &element),
                    Head::Str | Head::PrimArray(Prim::U8) => low_byte(&element),
                    _ => element,
                }
            }
        }
    }

    fn store(&self, place: &Place, value: &Code) -> String {
        match *place {
            Place::Element { array, of, index } => self.store_element(&self.element(array, of, index), of, value),
            _ => format!("{} = {value};", self.load(place)),
        }
    }

    fn call(&self, callee: &Instance, args: &[Code]) -> Code {
        let (cx, id) = (self.cx, callee.function);
        let (name, args) =
            (&super::methods::name(self, id), &self.with_factories(args, Holder::Function(id), &callee.args));
        if is_instance_method(self, id) {
            return args[0].method(self.arguments(&callee.args[cx.inherited_params(id)..]) + name, &args[1..]);
        }
        match cx.owner(id) {
            None if callee.args.is_empty() => Code::call(name, args),
            owner => {
                let class = owner.map_or("Main".into(), |owner| self.class(owner.self_ty));
                Code::call(format!("{class}.{}{name}", self.arguments(&callee.args)), args)
            }
        }
    }

    fn call_bound(&self, method: &Method, args: &[Code]) -> Code {
        let (cx, own) = (self.cx, self.cx.program.own_args_of(method));
        let args = self.with_factories(args, Holder::Method(method.of, method.index), &method.args);
        if self.factories.has_method(method.of, method.index) {
            return self
                .factory(method.self_ty(), method.of)
                .method(self.arguments(own) + cx.method_name(method), &args);
        }
        let (_, unchecked) = self.interfaces.split(method.of, &method.args[..method.args.len() - own.len()]);
        args[0].method(self.arguments(&[unchecked, own].concat()) + cx.method_name(method), &args[1..])
    }

    fn call_dyn(&self, method: &Method, args: &[Code]) -> Code {
        self.call_bound(method, args)
    }

    fn make_dyn(&self, from: Ty, to: Ty, value: Code) -> Code {
        cast(self.reference(to), &self.in_box(value, from))
    }

    fn call_value(&self, callee: &Code, args: &[Code]) -> Code {
        callee.method("apply", args)
    }

    fn boxed(&self, value: Code, ty: Ty) -> Code {
        if self.needs_box(ty) { self.in_box(value, ty) } else { value }
    }

    fn unboxed(&self, value: Code, ty: Ty) -> Code {
        if self.needs_box(ty) { self.out_of_box(value, ty) } else { value }
    }

    fn needs_box(&self, ty: Ty) -> bool {
        self.has_box(ty) && !self.is_expanded()
    }

    fn lambda(&self, Lambda { variable, params, body, .. }: Lambda) -> Line {
        let params = params.iter().map(|param| &param.name).join(", ");
        Line::Block { head: format!("{} {} = ({params}) ->", self.plain(variable.ty), variable.name), body, after: ";" }
    }

    fn select(&self, choice: Match) -> Vec<Line> {
        c_family::select(self, choice)
    }
}

impl Tagged for Java<'_> {
    fn is_variant(&self, subject: &Code, ty: Ty, variant: u32) -> Code {
        match self.as_nullable(ty) {
            Some(optional) => {
                subject.infix(if optional.some == variant { BinaryOp::Ne } else { BinaryOp::Eq }, &Code::atom("null"))
            }
            None => Code::new(Binding::Comparison, format!("{subject} instanceof {}", self.variant_class(ty, variant))),
        }
    }

    fn variant_field(&self, subject: &Code, ty: Ty, variant: u32, field: usize) -> Code {
        let args = self.cx.args(ty);
        let declared = self.cx.fields(ty, variant)[field].ty;
        let value = match self.as_nullable(ty) {
            Some(_) => subject.clone(),
            None => cast(self.variant_class(ty, variant) + &self.arguments(&args), subject).member(format!("_{field}")),
        };
        if self.cx.is_param(declared) { self.unboxed(value, self.cx.substitute(declared, &args)) } else { value }
    }

    fn tag(&self, ty: Ty, variant: u32) -> String {
        format!("{variant} /* {} */", self.cx.part(ty, variant))
    }
}
