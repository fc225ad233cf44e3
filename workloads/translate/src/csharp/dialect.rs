//! Expressions and statements in C#. Its own checks of indices and divisors become Gen's panics in the support code.

use itertools::Itertools;
use monobox_lang::tree::{BinaryOp, Builtin, Instance, Method, NumberMethod, UnaryOp};
use monobox_lang::types::{Head, Prim, Ty};

use super::bounds::{Item, Kind, bounds_from};
use super::generics::{CSharp, primitive};
use super::traits::method_generics;
use crate::c_family::{self, Tagged, box_class, masked_count, text_name};
use crate::code::{Binding, Code, angled, compares};
use crate::dialect::{Dialect, Lambda, Match, Place, decimal, is_plain_divisor, literal_count};
use crate::lines::Line;

pub fn cast(ty: impl std::fmt::Display, value: &Code) -> Code {
    value.prefix(format!("({ty}) "))
}

/// C# wraps at run time, but rejects a constant that overflows. An expression that names nothing is a constant.
fn wrapping(value: Code) -> Code {
    let mut words = value.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let is_constant = words.all(|word| {
        word.starts_with(|c: char| c.is_ascii_digit())
            || ["true", "false", "unchecked"].contains(&word)
            || Prim::ALL.iter().any(|&prim| primitive(prim) == word)
    });
    if is_constant { Code::call("unchecked", [&value]) } else { value }
}

/// The result of an operator. One on `byte` gives an `int`.
fn result(prim: Prim, value: Code) -> Code {
    match prim {
        Prim::U8 => wrapping(cast("byte", &value)),
        _ if prim.is_integer() => wrapping(value),
        _ => value,
    }
}

fn infix(left: &Code, op: BinaryOp, right: &Code) -> Code {
    let code = left.infix(op, right);
    // In `f(a < b, c > (d))`, C# would read type arguments.
    let is_ambiguous = op == BinaryOp::Gt && right.within(Binding::Sum).starts_with('(');
    if is_ambiguous { Code::atom(format!("({code})")) } else { code }
}

fn new_str(function: &str, args: &[&Code]) -> Code {
    Code::call("new Str", [&Code::call(function, args.iter().copied())])
}

impl CSharp<'_> {
    /// The C# array that holds the elements of a `str` or an array. Any other value is itself.
    fn contents(&self, value: &Code, ty: Ty) -> Code {
        if self.cx.head(ty) == Head::Str { value.member("Bytes") } else { value.clone() }
    }

    fn shift_count(&self, prim: Prim, count: &Code) -> Code {
        // C# masks the count itself, but shifts a `byte` as an `int`.
        literal_count(prim, count).unwrap_or_else(|| {
            let count = wrapping(cast("int", count));
            if prim == Prim::U8 { masked_count(prim, &count) } else { count }
        })
    }
}

impl Dialect for CSharp<'_> {
    const ORDERS_OPERANDS: bool = true;
    const CHECKS_INDEX_EARLY: bool = true;
    const FOREVER: &'static str = "while (true)";
    const UNREACHABLE: &'static str = "throw Rt.Unreachable();";

    fn spell(&self, ty: Ty) -> String {
        self.plain(ty)
    }

    fn literal(&self, prim: Prim, bits: u64) -> Code {
        let suffix = match prim {
            Prim::U8 => return cast("byte", &Code::atom(decimal(prim, bits))),
            Prim::I64 => "L",
            Prim::U64 => "UL",
            Prim::F32 => "f",
            Prim::I32 | Prim::F64 | Prim::Bool => "",
        };
        Code::number(decimal(prim, bits) + suffix)
    }

    fn text(&self, text: &str) -> Code {
        let (index, _) = self.texts.borrow_mut().insert_full(text.into());
        Code::atom(format!("Texts.{}", text_name(index, text)))
    }

    fn unit(&self) -> Code {
        Code::atom("default(Unit)")
    }

    fn unary(&self, op: UnaryOp, prim: Prim, operand: &Code) -> Code {
        match (op, prim) {
            (UnaryOp::Neg, Prim::U64) => self.binary(BinaryOp::Sub, Head::Prim(prim), &self.literal(prim, 0), operand),
            (UnaryOp::Neg, _) => result(prim, operand.prefix('-')),
            (UnaryOp::Not, Prim::Bool) => operand.prefix('!'),
            (UnaryOp::Not, _) => result(prim, operand.prefix('~')),
        }
    }

    fn binary(&self, op: BinaryOp, head: Head, left: &Code, right: &Code) -> Code {
        use BinaryOp::*;
        let bytes = || [left.member("Bytes"), right.member("Bytes")];
        match (head, op) {
            (Head::Str, Add) => new_str("Rt.Concat", &bytes().each_ref()),
            (Head::Str, Eq) => Code::call("Rt.Equal", &bytes()),
            (Head::Str, _) => self.binary(Eq, head, left, right).prefix('!'),
            (Head::Adt(id), _) if self.cx.is_enum(id) => left.member("tag").infix(op, &right.member("tag")),
            (Head::Prim(prim), Div | Rem) if prim.is_integer() && !is_plain_divisor(prim, right) => {
                result(prim, Code::call(format!("Rt.{op:?}"), [left, right]))
            }
            (Head::Prim(prim), Shl | Shr) => result(prim, left.infix(op, &self.shift_count(prim, right))),
            (Head::Prim(prim), _) if !compares(op) => result(prim, left.infix(op, right)),
            _ => infix(left, op, right),
        }
    }

    fn cast(&self, from: Prim, to: Prim, operand: &Code) -> Code {
        match (from, to) {
            (Prim::Bool, _) => self.choose(operand, &self.literal(to, 1), &self.literal(to, 0)),
            _ if from.is_float() && to.is_integer() || (from, to) == (Prim::U64, Prim::F32) => {
                Code::call(format!("Rt.To{}", box_class(to)), [operand])
            }
            _ => wrapping(cast(primitive(to), operand)),
        }
    }

    fn number_operator(&self, method: NumberMethod, _: Ty, args: &[Code]) -> Option<Code> {
        Some(if let NumberMethod::Binary(op) = method { infix(&args[0], op, &args[1]) } else { args[0].prefix('-') })
    }

    fn builtin(&self, builtin: Builtin, of: Ty, args: &[Code]) -> Code {
        let head = self.cx.head(of);
        let math =
            |name| Code::call(format!("{}.{name}", if head == Head::Prim(Prim::F32) { "MathF" } else { "Math" }), args);
        let of_element = |name| Code::call(format!("Rt.{name}<{}>", self.argument(self.cx.args(of)[0])), args);
        match builtin {
            Builtin::Print => Code::call("Rt.Print", [&self.contents(&args[0], of)]),
            Builtin::Panic => Code::call("throw Rt.Panic", [&self.contents(&args[0], of)]),
            Builtin::Opaque => Code::call("Rt.Opaque", args),
            Builtin::ArrayFilled => of_element("Filled"),
            Builtin::ArrayEmpty => of_element("Empty"),
            Builtin::Repeat => Code::call("Rt.Repeat", args),
            Builtin::Len => cast("long", &self.contents(&args[0], of).member("Length")),
            Builtin::ToStr => new_str("Rt.ToStr", &[&args[0]]),
            Builtin::Slice => new_str("Rt.Slice", &[&self.contents(&args[0], of), &args[1], &args[2]]),
            Builtin::Sqrt => math("Sqrt"),
            Builtin::Abs => math("Abs"),
            Builtin::Floor => math("Floor"),
            Builtin::ToBits => Code::call("Rt.ToBits", args),
        }
    }

    fn construct(&self, ty: Ty, variant: u32, fields: &[Code]) -> Code {
        let fields = fields.iter().enumerate().map(|(field, value)| self.entering_field(value, ty, variant, field));
        let fields = &fields.collect_vec();
        if self.cx.is_enum(self.cx.adt(ty)) {
            Code::call(format!("{}.{}", self.plain(ty), self.cx.part(ty, variant)), fields)
        } else {
            Code::call(format!("new {}", self.plain(ty)), fields)
        }
    }

    fn load(&self, place: &Place) -> Code {
        match *place {
            Place::Static(id, args) if args.is_empty() => Code::atom(format!("Program.{}", self.cx.names.statics[&id])),
            Place::Static(id, args) => {
                Code::atom(format!("{}{}.Value", self.cx.names.statics[&id], angled(self.arguments(args))))
            }
            Place::Field { object, of, index } => {
                self.leaving_field(object.member(self.cx.part(of, index)), of, 0, index as usize)
            }
            Place::Element { array, of, index } => {
                Code::atom(format!("{}[{index}]", self.contents(array, of).within(Binding::Postfix)))
            }
        }
    }

    fn store(&self, place: &Place, value: &Code) -> String {
        format!("{} = {value};", self.load(place))
    }

    fn call(&self, callee: &Instance, args: &[Code]) -> Code {
        self.call_function(callee, args)
    }

    fn call_bound(&self, method: &Method, args: &[Code]) -> Code {
        let (cx, &Method { of, index, .. }, ty) = (self.cx, method, method.self_ty());
        let Head::Param(param) = cx.head(ty) else { unreachable!("only a parameter has bounds") };
        let (generics, first) = (method_generics(cx, of, index), cx.program.traits[of].generics.len());
        let name = cx.method_name(method).to_owned()
            + &self.type_args(Item::Method(of, index), &generics, &method.args, first);
        if self.kind(param as usize, of) == Kind::Policy {
            Code::call(format!("default({}).{name}", self.policy(ty, of)), args)
        } else if cx.method(of, index).has_self {
            self.receiver(&args[0], ty).method(name, &args[1..])
        } else {
            Code::call(format!("{}.{name}", self.plain(ty)), args)
        }
    }

    fn call_dyn(&self, method: &Method, args: &[Code]) -> Code {
        args[0].method(self.cx.method_name(method), &args[1..])
    }

    fn make_dyn(&self, from: Ty, to: Ty, value: Code) -> Code {
        let (cx, of) = (self.cx, self.cx.object_trait(to));
        let boxed = || {
            let implied = bounds_from(&cx.program.traits[of].generics[..1], 0);
            let types = [from].iter().chain(cx.args(to).iter()).map(|&ty| self.argument(ty)).collect_vec();
            let args = types.into_iter().chain(implied.iter().map(|(_, bound)| self.policy(from, bound.id)));
            self.companions.boxes[&of].clone() + &angled(args)
        };
        match cx.head(from) {
            Head::Prim(_) => cast(self.plain(to), &self.wrap(&value, from)),
            // The argument may be a type that implements the interface after all.
            Head::Param(param) if self.kind(param as usize, of) == Kind::Policy => {
                Code::call(boxed() + ".Of", [&value])
            }
            head @ Head::Adt(_) if !self.bounds.is_native(cx.program.traits[of].impls[&head]) => {
                cast(self.plain(to), &Code::call(format!("new {}", boxed()), [&value]))
            }
            _ => cast(self.plain(to), &value),
        }
    }

    fn call_value(&self, callee: &Code, args: &[Code]) -> Code {
        // `(f)(x)` would be a cast.
        if callee.binding == Binding::Postfix { Code::call(callee, args) } else { callee.method("Invoke", args) }
    }

    fn boxed(&self, value: Code, ty: Ty) -> Code {
        match value.original.as_deref() {
            _ if !self.is_wrapped(ty) => value,
            Some(unwrapped_from) => unwrapped_from.clone(),
            None => self.wrap(&value, ty),
        }
    }

    fn unboxed(&self, value: Code, ty: Ty) -> Code {
        if self.is_wrapped(ty) { value.member("Value").converted_from(value) } else { value }
    }

    fn needs_box(&self, ty: Ty) -> bool {
        self.is_wrapped(ty)
    }

    fn labeled(&self, label: &str, body: Vec<Line>) -> Vec<Line> {
        c_family::labeled_by_goto(label, body)
    }

    fn leave(&self, label: &str) -> String {
        format!("goto {label};")
    }

    fn lambda(&self, Lambda { variable, params, body, .. }: Lambda) -> Line {
        let params = params.iter().map(|param| &param.name).join(", ");
        Line::Block { head: format!("{} {} = ({params}) =>", self.plain(variable.ty), variable.name), body, after: ";" }
    }

    fn select(&self, choice: Match) -> Vec<Line> {
        c_family::select(self, choice)
    }
}

impl Tagged for CSharp<'_> {
    fn is_variant(&self, subject: &Code, ty: Ty, variant: u32) -> Code {
        subject.member("tag").infix(BinaryOp::Eq, &Code::atom(self.tag(ty, variant)))
    }

    fn variant_field(&self, subject: &Code, ty: Ty, variant: u32, field: usize) -> Code {
        let declared = self.cx.fields(ty, variant)[field].ty;
        let value = subject.member(format!("_{}", self.enums[&self.cx.adt(ty)].of_fields[variant as usize][field]));
        let value = self.leaving_field(value, ty, variant, field);
        if self.cx.is_param(declared) {
            self.unboxed(value, self.cx.substitute(declared, &self.cx.args(ty)))
        } else {
            value
        }
    }

    fn tag(&self, ty: Ty, variant: u32) -> String {
        format!("{variant} /* {} */", self.cx.part(ty, variant))
    }
}
