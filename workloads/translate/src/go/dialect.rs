//! Expressions and statements in Go. Its own checks of indices and divisors become Gen's panics in the support code.

use itertools::Itertools;
use monobox_lang::tree::{BinaryOp, Builtin, Instance, Method, NumberMethod, UnaryOp};
use monobox_lang::types::{Head, Prim, Ty};

use super::functions::signature;
use super::generics::Go;
use super::needs::{Holder, Need};
use super::numbers::{self, variable, widened};
use super::plan::Home;
use super::types::primitive;
use crate::c_family::{self, Tagged, quoted};
use crate::code::{Binding, Code};
use crate::dialect::{Dialect, Lambda, Match, Place, Variable};
use crate::lines::Line;

fn is_string_literal(code: &Code) -> bool {
    code.binding == Binding::Postfix && code.text.starts_with('"') && code.text.ends_with('"')
}

/// A string that is no constant, so that neither its length nor its bytes are.
fn string_variable(code: &Code) -> Code {
    if is_string_literal(code) { variable(&Code::call("Str", [code])) } else { code.clone() }
}

/// In the head of a statement, the brace of a struct's literal would start the block.
fn in_head(code: &Code) -> String {
    if code.text.contains('{') { format!("({code})") } else { code.text.clone() }
}

/// What `print` writes for a primitive, as a `string`.
fn format(prim: Prim, value: &Code) -> Code {
    let kind = match prim {
        Prim::F32 | Prim::F64 => "Float",
        Prim::U64 => "Uint",
        Prim::Bool => "Bool",
        _ => "Int",
    };
    Code::call(format!("RtFormat{kind}"), [&widened(prim, value)])
}

impl Go<'_> {
    /// An operand where nothing else says its type.
    fn typed(&self, ty: Ty, code: &Code) -> Code {
        match self.cx.head(ty) {
            Head::Prim(prim) => numbers::typed(prim, code),
            Head::Str if is_string_literal(code) => Code::call("Str", [code]),
            _ => code.clone(),
        }
    }

    /// A method without `self` is called on the zero value of its type, and ignores it.
    fn call_method(&self, self_ty: Ty, name: &str, has_self: bool, args: &[Code]) -> Code {
        if has_self {
            self.typed(self_ty, &args[0]).method(name, &args[1..])
        } else {
            Code::new(Binding::Prefix, format!("*new({})", self.spell(self_ty))).method(name, args)
        }
    }

    fn element_type(&self, array: Ty) -> Ty {
        match self.cx.head(array) {
            Head::PrimArray(prim) => self.cx.leaf(Head::Prim(prim)),
            _ => self.cx.args(array)[0],
        }
    }

    fn element(&self, array: &Code, index: &Code) -> Code {
        let is_negative = index.literal.is_some_and(|bits| (bits as i64) < 0);
        let index = if is_negative { variable(&numbers::typed(Prim::I64, index)) } else { index.clone() };
        let array = if index.literal.is_some() { string_variable(array) } else { array.clone() };
        Code::atom(format!("{}[{index}]", array.within(Binding::Postfix)))
    }

    /// Without `fill`, it is empty.
    fn new_array(&self, ty: Ty, fill: Option<(&Code, &Code)>) -> Code {
        let element = self.element_type(ty);
        let array = match fill {
            None => Code::atom(format!("{}(nil)", self.spell(ty))),
            Some((length, value)) if value.literal == Some(0) => {
                Code::call(format!("RtZeroed[{}]", self.spell(element)), [&widened(Prim::I64, length)])
            }
            Some((length, value)) => Code::call("RtFilled", [&widened(Prim::I64, length), &self.typed(element, value)]),
        };
        if self.facts.compared.contains(&self.cx.head(ty)) { Code::call("RtDistinct", [&array]) } else { array }
    }
}

impl Dialect for Go<'_> {
    // Go orders the calls in an expression, but not what is read or checked between them.
    const ORDERS_OPERANDS: bool = false;
    const HAS_CONDITIONAL: bool = false;
    const END: &'static str = "";
    const FOREVER: &'static str = "for";
    const UNREACHABLE: &'static str = "panic(\"unreachable\")";

    fn spell(&self, ty: Ty) -> String {
        let args = self.cx.args(ty);
        match self.cx.head(ty) {
            Head::Prim(prim) => primitive(prim).into(),
            Head::Unit => "Unit".into(),
            Head::Str => "Str".into(),
            Head::Adt(_) if self.cx.is_class(ty) => format!("*{}", self.declared(ty)),
            Head::Adt(_) => self.declared(ty),
            Head::Array | Head::PrimArray(_) => format!("[]{}", self.spell(self.element_type(ty))),
            Head::Dyn(of) => self.instantiate(&self.cx.names.traits[&of].object, &args),
            Head::Fn => {
                let (&result, params) = args.split_last().expect("a function type has a result");
                format!("func({}) {}", params.iter().map(|&ty| self.spell(ty)).format(", "), self.spell(result))
            }
            Head::Param(index) => self.param_name(index as usize).into(),
            Head::Opaque(index) => self.instantiate(&self.ops_type_name(index as usize), &args),
        }
    }

    fn literal(&self, prim: Prim, bits: u64) -> Code {
        numbers::literal(prim, bits)
    }

    fn text(&self, text: &str) -> Code {
        Code::atom(quoted(text.as_bytes()))
    }

    fn unit(&self) -> Code {
        Code::atom("Unit{}")
    }

    fn unary(&self, op: UnaryOp, prim: Prim, operand: &Code) -> Code {
        numbers::unary(op, prim, operand)
    }

    fn binary(&self, op: BinaryOp, head: Head, left: &Code, right: &Code) -> Code {
        match head {
            Head::Prim(prim) => numbers::binary(op, prim, left, right),
            Head::Str if is_string_literal(right) => string_variable(left).infix(op, right),
            Head::Array | Head::PrimArray(_) => {
                Code::call("RtAddress", [left]).infix(op, &Code::call("RtAddress", [right]))
            }
            _ => left.infix(op, right),
        }
    }

    fn cast(&self, from: Prim, to: Prim, operand: &Code) -> Code {
        numbers::cast(from, to, operand)
    }

    fn number_operator(&self, method: NumberMethod, ty: Ty, args: &[Code]) -> Option<Code> {
        Some(match method {
            NumberMethod::Binary(op) => self.generic_binary(op, ty, &args[0], &args[1]),
            _ => args[0].prefix('-'),
        })
    }

    fn number_cast(&self, from: Ty, to: Ty, operand: &Code) -> Option<Code> {
        Some(self.generic_cast(from, to, operand))
    }

    fn builtin(&self, builtin: Builtin, of: Ty, args: &[Code]) -> Code {
        let (cx, is_str) = (self.cx, self.cx.head(of) == Head::Str);
        let on_float =
            |result: &str, name: &str| Code::call(result, [&Code::call(name, [&widened(cx.prim(of), &args[0])])]);
        let string = || Code::call("string", &args[..1]);
        match builtin {
            Builtin::Print if is_str => Code::call("RtPrint", [&string()]),
            Builtin::Print => Code::call("RtPrint", [&format(cx.prim(of), &args[0])]),
            Builtin::ToStr => Code::call("Str", [&format(cx.prim(of), &args[0])]),
            Builtin::Slice => {
                let (name, whole) = if is_str { ("RtSubstring", string()) } else { ("RtSlice", args[0].clone()) };
                let [from, to] = [&args[1], &args[2]].map(|bound| widened(Prim::I64, bound));
                Code::call("Str", [&Code::call(name, [&whole, &from, &to])])
            }
            Builtin::Panic => Code::call("panic", [&Code::call("RtCause", args)]),
            Builtin::Opaque => Code::call("RtOpaque", [&self.typed(of, &args[0])]),
            Builtin::ArrayFilled => self.new_array(of, Some((&args[0], &args[1]))),
            Builtin::ArrayEmpty => self.new_array(of, None),
            Builtin::Repeat => self.new_array(of, Some((&args[1], &args[0]))),
            Builtin::Len => Code::call("I64", [&Code::call("len", [&string_variable(&args[0])])]),
            Builtin::Sqrt => on_float(&self.spell(of), "RtSqrt"),
            Builtin::Abs => on_float(&self.spell(of), "RtAbs"),
            Builtin::Floor => on_float(&self.spell(of), "RtFloor"),
            Builtin::ToBits => on_float("U64", "RtToBits"),
        }
    }

    fn construct(&self, ty: Ty, variant: u32, fields: &[Code]) -> Code {
        let is_enum = self.cx.is_enum(self.cx.adt(ty));
        let key =
            |index: usize| if is_enum { self.slot(ty, variant, index) } else { self.cx.part(ty, index as u32).into() };
        let tag = is_enum.then(|| format!("tag: {}", self.tag(ty, variant)));
        let fields = fields.iter().enumerate().map(|(index, value)| format!("{}: {value}", key(index)));
        let value = Code::atom(format!("{}{{{}}}", self.declared(ty), tag.into_iter().chain(fields).format(", ")));
        if self.cx.is_class(ty) { value.prefix('&') } else { value }
    }

    fn load(&self, place: &Place) -> Code {
        match *place {
            Place::Static(id, _) => Code::atom(&self.cx.names.statics[&id]),
            Place::Field { object, of, index } => object.member(self.cx.part(of, index)),
            Place::Element { array, of, index } if self.cx.head(of) == Head::Str => {
                Code::call("U8", [&self.element(array, index)])
            }
            Place::Element { array, index, .. } => self.element(array, index),
        }
    }

    fn store(&self, place: &Place, value: &Code) -> String {
        format!("{} = {value}", self.load(place))
    }

    fn call(&self, Instance { function: id, args: types }: &Instance, args: &[Code]) -> Code {
        let (cx, name) = (self.cx, &self.cx.names.functions[id].name);
        match self.plan.homes[id] {
            Home::Package => {
                Code::call(self.instantiate_holder(self.package_name(*id), Holder::Function(*id), types), args)
            }
            Home::Ops(provider) => {
                let ops =
                    self.instantiate_holder(&self.facts.names.ops_types[&provider], Holder::Provider(provider), types);
                Code::call(format!("{ops}{{}}.{name}"), args)
            }
            Home::Type => {
                let self_ty = cx.substitute(cx.owner(*id).expect("a method has an impl").self_ty, types);
                self.call_method(self_ty, name, cx.program.functions[*id].has_self, args)
            }
        }
    }

    fn call_bound(&self, method: &Method, args: &[Code]) -> Code {
        let (need, name) = (Need::to_call(self.cx, method), self.cx.method_name(method));
        if self.plan.takes_ops(need.ability) {
            return self.ops(&need).method(name, args);
        }
        self.call_method(method.self_ty(), name, self.cx.method(method.of, method.index).has_self, args)
    }

    fn call_dyn(&self, method: &Method, args: &[Code]) -> Code {
        args[0].method(self.cx.method_name(method), &args[1..])
    }

    fn make_dyn(&self, from: Ty, to: Ty, value: Code) -> Code {
        let need = Need::to_make(self.cx, from, to);
        let value = match need.provider(self.cx, self.scope()) {
            _ if matches!(self.cx.head(from), Head::Dyn(_)) => value,
            None if self.plan.takes_ops(need.ability) => return self.ops(&need).method("object", [&value]),
            Some((provider, args)) if !self.plan.has_methods(provider) => {
                let name = &self.facts.names.adapters[&provider];
                Code::atom(format!("{}{{{value}}}", self.instantiate_holder(name, Holder::Provider(provider), &args)))
            }
            _ => self.typed(from, &value),
        };
        Code::call(self.spell(to), [&value])
    }

    fn declare(&self, Variable { name, ty, .. }: &Variable, value: Option<&Code>) -> String {
        match value {
            Some(value) => format!("{name} := {}", self.typed(*ty, value)),
            None => format!("var {name} {}", self.spell(*ty)),
        }
    }

    fn guard(&self, keyword: &str, condition: &Code) -> String {
        format!("{} {}", if keyword == "while" { "for" } else { keyword }, in_head(condition))
    }

    fn count(&self, Variable { name, .. }: &Variable, prim: Prim, start: &Code, end: &Code) -> String {
        format!("for {name} := {}; {name} < {end}; {name}++", in_head(&numbers::typed(prim, start)))
    }

    /// The braces keep a `goto` from passing a declaration.
    fn labeled(&self, label: &str, body: Vec<Line>) -> Vec<Line> {
        vec![Line::block("", body), Line::Label { head: format!("{label}:"), body: Vec::new() }]
    }

    fn leave(&self, label: &str) -> String {
        format!("goto {label}")
    }

    fn lambda(&self, Lambda { variable, params, result, body, .. }: Lambda) -> Line {
        Line::block(format!("{} := {}", variable.name, signature(*self, "func", &params, Some(result))), body)
    }

    fn select(&self, choice: Match) -> Vec<Line> {
        c_family::select(self, choice)
    }
}

impl Tagged for Go<'_> {
    fn is_variant(&self, subject: &Code, ty: Ty, variant: u32) -> Code {
        subject.member("tag").infix(BinaryOp::Eq, &Code::atom(self.tag(ty, variant)))
    }

    fn variant_field(&self, subject: &Code, ty: Ty, variant: u32, field: usize) -> Code {
        subject.member(self.slot(ty, variant, field))
    }

    fn tag(&self, ty: Ty, variant: u32) -> String {
        self.facts.names.tags[&self.cx.adt(ty)][variant as usize].clone()
    }

    /// An arm never falls through, and may not end with a label alone.
    fn arm(&self, label: String, mut body: Vec<Line>, _: bool) -> Line {
        if matches!(body.last(), Some(Line::Label { .. })) {
            body.push(";".into());
        }
        Line::Label { head: label, body }
    }
}
