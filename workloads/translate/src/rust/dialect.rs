//! Expressions and statements in Rust. Arithmetic wraps by name, so no compiler flag is needed for the right answer.

use itertools::Itertools;
use monobox_lang::tree::{BinaryOp, Builtin, Instance, Method, TraitId, TraitRef, TypeParam, UnaryOp};
use monobox_lang::types::{Head, Prim, Ty};

use super::types::Phantoms;
use crate::code::{Binding, Code, angled};
use crate::context::Context;
use crate::dialect::{Case, Dialect, Lambda, Match, Place, Variable, decimal, is_plain_divisor, literal_count};
use crate::lines::Line;

/// The inside of an item, with the names of its type parameters.
#[derive(Clone, Copy)]
pub struct Rust<'a> {
    pub cx: &'a Context<'a>,
    pub params: &'a [String],
    pub phantoms: &'a Phantoms,
}

impl<'a> Rust<'a> {
    pub fn inside(self, params: &'a [String]) -> Rust<'a> {
        Rust { params, ..self }
    }

    /// `joint` is `::` in an expression.
    fn arguments(&self, types: &[Ty], joint: &str) -> String {
        if types.is_empty() {
            String::new()
        } else {
            format!("{joint}{}", angled(types.iter().map(|&ty| self.spell(ty))))
        }
    }

    /// A struct, an enum, or the struct behind a class's references.
    pub fn declared(&self, ty: Ty, joint: &str) -> String {
        format!("{}{}", self.cx.names.adts[&self.cx.adt(ty)].name, self.arguments(&self.cx.args(ty), joint))
    }

    /// A type implements a trait at most once, so all of a trait's arguments are associated types.
    fn bound(&self, bound: &TraitRef) -> String {
        let names = &self.cx.names.traits[&bound.id];
        let args =
            names.params[1..].iter().zip(bound.args.iter()).map(|(name, &ty)| format!("{name} = {}", self.spell(ty)));
        format!("{}{}", names.name, angled(args))
    }

    /// `T: Ord + Show`.
    pub fn bounded(&self, name: &str, bounds: &[TraitRef]) -> String {
        match bounds {
            [] => format!("{name}: Value"),
            bounds => format!("{name}: {}", bounds.iter().map(|bound| self.bound(bound)).format(" + ")),
        }
    }

    /// The trait behind a `dyn`.
    pub fn object_trait(&self, of: TraitId, args: &[Ty]) -> String {
        format!("{}{}", self.cx.names.traits[&of].object, self.arguments(args, ""))
    }

    /// `<T: Ord, U: Value>` for `generics`, which are the last parameters in scope; or nothing.
    pub fn generics(&self, generics: &[TypeParam]) -> String {
        let names = &self.params[self.params.len() - generics.len()..];
        angled(generics.iter().zip(names).map(|(param, name)| self.bounded(name, &param.bounds)))
    }

    pub fn binding(&self, variable: &Variable) -> String {
        format!("{}: {}", pattern(variable), self.spell(variable.ty))
    }

    /// A path, since a method call could find one of the standard library's instead. `self_ty` is given where no
    /// receiver says it.
    fn call_trait(&self, of: TraitId, self_ty: Option<Ty>, method: &str, args: &[Code]) -> Code {
        let name = &self.cx.names.traits[&of].name;
        match self_ty {
            Some(ty) => Code::call(format!("<{} as {name}>::{method}", self.spell(ty)), args),
            None => Code::call(format!("{name}::{method}"), args),
        }
    }

    fn arm(&self, ty: Ty, Case { variant, bindings, body, .. }: Case) -> Line {
        let Some(variant) = variant else { return Line::block("_ =>", body) };
        let path = format!("{}::{}", self.cx.names.adts[&self.cx.adt(ty)].name, self.cx.part(ty, variant));
        let fields = bindings.iter().map(|binding| binding.as_ref().map_or("_".into(), pattern)).join(", ");
        Line::block(if bindings.is_empty() { format!("{path} =>") } else { format!("{path}({fields}) =>") }, body)
    }
}

fn pattern(variable: &Variable) -> String {
    format!("{}{}", if variable.mutable { "mut " } else { "" }, variable.name)
}

/// In parentheses wherever it is an operand: `x as i64 < y` would start a list of type arguments.
fn convert(value: &Code, to: &str) -> Code {
    Code::new(Binding::Loose, format!("{} as {to}", value.within(Binding::Prefix)))
}

/// A body whose final `return x;` is just `x`.
pub fn with_tail(mut body: Vec<Line>) -> Vec<Line> {
    if let Some(Line::Text(last)) = body.last_mut()
        && let Some(value) = last.strip_prefix("return ").and_then(|rest| rest.strip_suffix(';'))
    {
        *last = value.into();
    }
    body
}

impl Dialect for Rust<'_> {
    const ORDERS_OPERANDS: bool = true;
    const NAMES_LOOPS: bool = true;
    const LABEL_PREFIX: &'static str = "'";
    const FOREVER: &'static str = "loop";
    const UNREACHABLE: &'static str = "std::process::abort();";

    fn spell(&self, ty: Ty) -> String {
        let args = self.cx.args(ty);
        match self.cx.head(ty) {
            Head::Prim(prim) => prim.name().into(),
            Head::Unit => "()".into(),
            Head::Str => "Str".into(),
            Head::Adt(_) if self.cx.is_class(ty) => format!("&'static {}", self.declared(ty, "")),
            Head::Adt(_) if self.cx.is_tuple(ty) => format!("({})", args.iter().map(|&ty| self.spell(ty)).format(", ")),
            Head::Adt(_) => self.declared(ty, ""),
            Head::Array => format!("Array{}", self.arguments(&args, "")),
            Head::PrimArray(prim) => format!("Array<{}>", prim.name()),
            Head::Dyn(of) => format!("&'static dyn {}", self.object_trait(of, &args)),
            Head::Fn => {
                let (&result, params) = args.split_last().expect("a function type has a result");
                format!(
                    "&'static dyn Fn({}) -> {}",
                    params.iter().map(|&ty| self.spell(ty)).format(", "),
                    self.spell(result)
                )
            }
            Head::Param(index) => self.params[index as usize].clone(),
            Head::Opaque(_) => unreachable!("a checked program has no opaque type"),
        }
    }

    fn literal(&self, prim: Prim, bits: u64) -> Code {
        Code::number(decimal(prim, bits) + if prim == Prim::Bool { "" } else { prim.name() })
    }

    fn text(&self, text: &str) -> Code {
        Code::atom(format!("Str(b\"{}\")", text.as_bytes().escape_ascii()))
    }

    fn unit(&self) -> Code {
        Code::atom("()")
    }

    fn unary(&self, op: UnaryOp, prim: Prim, operand: &Code) -> Code {
        match op {
            UnaryOp::Neg if prim.is_float() => operand.prefix('-'),
            UnaryOp::Neg => operand.method("wrapping_neg", []),
            UnaryOp::Not => operand.prefix('!'),
        }
    }

    fn binary(&self, op: BinaryOp, head: Head, left: &Code, right: &Code) -> Code {
        use BinaryOp::*;
        let prim = match head {
            Head::Str if op == Add => return Code::call("rt::concat", [left, right]),
            Head::Adt(id) if op == Eq && self.cx.is_enum(id) => return Code::call("rt::same_variant", [left, right]),
            Head::Adt(_) if op == Eq => return Code::call("std::ptr::eq", [left, right]),
            Head::Adt(_) => return self.binary(Eq, head, left, right).prefix('!'),
            Head::Prim(prim) if prim.is_integer() => prim,
            _ => return left.infix(op, right),
        };
        let wrapping = |name: &str, right: &Code| left.method(format!("wrapping_{name}"), [right]);
        match (op, literal_count(prim, right)) {
            (Add, _) => wrapping("add", right),
            (Sub, _) => wrapping("sub", right),
            (Mul, _) => wrapping("mul", right),
            (Div, _) if !is_plain_divisor(prim, right) => wrapping("div", &Code::call("rt::divisor", [right])),
            (Rem, _) if !is_plain_divisor(prim, right) => wrapping("rem", &Code::call("rt::divisor", [right])),
            (Shl | Shr, Some(count)) => left.infix(op, &count),
            (Shl, None) => wrapping("shl", &convert(right, "u32")),
            (Shr, None) => wrapping("shr", &convert(right, "u32")),
            _ => left.infix(op, right),
        }
    }

    fn cast(&self, _: Prim, to: Prim, operand: &Code) -> Code {
        convert(operand, to.name())
    }

    fn builtin(&self, builtin: Builtin, of: Ty, args: &[Code]) -> Code {
        match (builtin, self.cx.head(of)) {
            (Builtin::Print, Head::Str) => Code::call("rt::print_str", args),
            (Builtin::Print, Head::Prim(Prim::F32)) => Code::call("rt::print_float", [&convert(&args[0], "f64")]),
            (Builtin::Print, Head::Prim(Prim::F64)) => Code::call("rt::print_float", args),
            // The block copies the value, so that a variable's address is not taken.
            (Builtin::Print, _) => Code::atom(format!("rt::print(&{{ {} }})", args[0])),
            (Builtin::Slice, _) => args[0].method("slice", &args[1..]),
            (Builtin::Panic, _) => Code::call("rt::panic", args),
            (Builtin::Opaque, _) => Code::call("std::hint::black_box", args),
            (Builtin::ArrayFilled, _) => Code::call("Array::filled", args),
            (Builtin::ArrayEmpty, _) => {
                Code::call(format!("Array{}::empty", self.arguments(&self.cx.args(of), "::")), args)
            }
            (Builtin::Repeat, _) => Code::call("Array::repeat", args),
            (Builtin::Len, _) => args[0].method("len", []),
            (Builtin::ToStr, Head::Prim(Prim::F32 | Prim::F64)) => {
                Code::call("rt::float_to_str", [&convert(&args[0], "f64")])
            }
            (Builtin::ToStr, _) => Code::call("rt::to_str", [&convert(&args[0], "i128")]),
            (Builtin::Sqrt, _) => args[0].method("sqrt", []),
            (Builtin::Abs, _) => args[0].method("abs", []),
            (Builtin::Floor, _) => args[0].method("floor", []),
            (Builtin::ToBits, _) => Code::call("rt::to_bits", args),
        }
    }

    fn construct(&self, ty: Ty, variant: u32, fields: &[Code]) -> Code {
        let (id, name, is_class) = (self.cx.adt(ty), self.declared(ty, "::"), self.cx.is_class(ty));
        if self.cx.is_tuple(ty) {
            return Code::call("", fields);
        }
        if self.cx.is_enum(id) {
            let path = format!("{name}::{}", self.cx.part(ty, variant));
            return if fields.is_empty() { Code::atom(path) } else { Code::call(path, fields) };
        }
        let fields = (0..).zip(fields).map(|(index, value)| match self.cx.part(ty, index) {
            field if is_class => format!("{field}: Cell::new({value})"),
            field => format!("{field}: {value}"),
        });
        let marker = self.phantoms.marker(self.cx, id).map(|_| "phantom: PhantomData".into());
        let value = Code::new(Binding::Loose, format!("{name} {{ {} }}", fields.chain(marker).format(", ")));
        if is_class { Code::call("rt::make", [&value]) } else { value }
    }

    fn load(&self, place: &Place) -> Code {
        match *place {
            Place::Static(id, _) => Code::atom(&self.cx.names.statics[&id]).method("get", []),
            Place::Field { object, of, index } if self.cx.is_class(of) => {
                object.member(self.cx.part(of, index)).method("get", [])
            }
            Place::Field { object, of, index } if self.cx.is_tuple(of) => object.member(index),
            Place::Field { object, of, index } => object.member(self.cx.part(of, index)),
            Place::Element { array, index, .. } => array.method("get", [index]),
        }
    }

    fn store(&self, place: &Place, value: &Code) -> String {
        let call = match *place {
            Place::Static(id, _) => Code::atom(&self.cx.names.statics[&id]).method("set", [value]),
            Place::Field { object, of, index } => object.member(self.cx.part(of, index)).method("set", [value]),
            Place::Element { array, index, .. } => array.method("set", [index, value]),
        };
        format!("{call};")
    }

    fn call(&self, callee: &Instance, args: &[Code]) -> Code {
        let (cx, id) = (self.cx, callee.function);
        let name = format!(
            "{}{}",
            cx.names.functions[&id].name,
            self.arguments(&callee.args[cx.inherited_params(id)..], "::")
        );
        let Some(owner) = cx.owner(id) else { return Code::call(name, args) };
        match &owner.of_trait {
            Some(bound) => {
                let self_ty = (!cx.program.functions[id].has_self).then(|| cx.substitute(owner.self_ty, &callee.args));
                self.call_trait(bound.id, self_ty, &name, args)
            }
            None if cx.program.functions[id].has_self => args[0].method(name, &args[1..]),
            None => {
                Code::call(format!("{}::{name}", self.declared(cx.substitute(owner.self_ty, &callee.args), "::")), args)
            }
        }
    }

    fn call_bound(&self, method: &Method, args: &[Code]) -> Code {
        let cx = self.cx;
        let name = format!("{}{}", cx.method_name(method), self.arguments(cx.program.own_args_of(method), "::"));
        self.call_trait(
            method.of,
            (!cx.method(method.of, method.index).has_self).then(|| method.self_ty()),
            &name,
            args,
        )
    }

    fn call_dyn(&self, method: &Method, args: &[Code]) -> Code {
        let object = &self.cx.names.traits[&self.cx.object_trait(method.self_ty())].object;
        Code::call(format!("{object}::{}", self.cx.method_name(method)), args)
    }

    fn make_dyn(&self, _: Ty, to: Ty, value: Code) -> Code {
        self.call_trait(self.cx.object_trait(to), None, "to_dyn", &[value])
    }

    fn call_value(&self, callee: &Code, args: &[Code]) -> Code {
        if callee.is_name() { Code::call(callee, args) } else { Code::call(format!("({callee})"), args) }
    }

    fn choose(&self, condition: &Code, then: &Code, otherwise: &Code) -> Code {
        Code::new(Binding::Loose, format!("if {condition} {{ {then} }} else {{ {otherwise} }}"))
    }

    fn declare(&self, variable: &Variable, value: Option<&Code>) -> String {
        format!("let {}{};", self.binding(variable), value.map(|value| format!(" = {value}")).unwrap_or_default())
    }

    fn guard(&self, keyword: &str, condition: &Code) -> String {
        format!("{keyword} {condition}")
    }

    fn count(&self, counter: &Variable, _: Prim, start: &Code, end: &Code) -> String {
        format!("for {} in {}..{end}", counter.name, start.within(Binding::Sum))
    }

    fn lambda(&self, Lambda { variable, params, result, body, .. }: Lambda) -> Line {
        let params = params.iter().map(|param| self.binding(param)).join(", ");
        let head = format!("let {} = rt::share(move |{params}| -> {}", self.binding(&variable), self.spell(result));
        Line::Block { head, body: with_tail(body), after: ");" }
    }

    fn select(&self, Match { subject, ty, cases, .. }: Match) -> Vec<Line> {
        vec![Line::block(format!("match {subject}"), cases.into_iter().map(|case| self.arm(ty, case)).collect())]
    }
}
