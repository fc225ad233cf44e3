//! Functions as C# methods: where each stands, its definition, and a call of it.

use itertools::Itertools;
use monobox_lang::tree::{AdtId, ExprKind, FnId, ImplId, Inline, Instance, LocalId};
use monobox_lang::types::{Head, Ty};

use super::bounds::Item;
use super::bridges;
use super::dialect::cast;
use super::generics::CSharp;
use crate::code::{Binding, Code};
use crate::dialect::{Dialect, Variable};
use crate::lines::Line;
use crate::{Refusal, body};

pub const INLINE: &str = "[MethodImpl(MethodImplOptions.AggressiveInlining)]";
const NO_INLINE: &str = "[MethodImpl(MethodImplOptions.NoInlining)]";

/// What a function is a member of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Program,
    /// The type of its impl.
    Type,
    /// A static class beside that type, since a method cannot constrain the parameters of its class.
    Extensions(AdtId),
    Policy(ImplId),
}

impl CSharp<'_> {
    pub fn home(&self, id: FnId) -> Home {
        let (cx, function) = (self.cx, &self.cx.program.functions[id]);
        let Some(owner) = function.owner else { return Home::Program };
        let has_bounds = function.generics[..cx.inherited_params(id)].iter().any(|param| !param.bounds.is_empty());
        match cx.program.impls[owner].of_trait {
            Some(_) if !self.bounds.is_native(owner) => Home::Policy(owner),
            None if has_bounds => Home::Extensions(cx.adt(cx.program.impls[owner].self_ty)),
            _ => Home::Type,
        }
    }

    /// Where a method's own type parameters start among its function's.
    pub fn first_own_param(&self, id: FnId) -> usize {
        if matches!(self.home(id), Home::Type | Home::Policy(_)) { self.cx.inherited_params(id) } else { 0 }
    }

    pub fn has_this(&self, id: FnId) -> bool {
        let function = &self.cx.program.functions[id];
        self.home(id) == Home::Type && function.has_self && !matches!(self.cx.head(function.params[0]), Head::Prim(_))
    }

    pub fn function_name(&self, id: FnId) -> &str {
        self.companions.specializations.get(&id).unwrap_or(&self.cx.names.functions[&id].name)
    }

    pub fn call_function(&self, callee: &Instance, args: &[Code]) -> Code {
        let (cx, id, function) = (self.cx, callee.function, &self.cx.program.functions[callee.function]);
        let type_args = self.type_args(Item::Function(id), &function.generics, &callee.args, self.first_own_param(id));
        let name = format!("{}{type_args}", self.function_name(id));
        let self_ty = || cx.substitute(cx.owner(id).expect("a member has an impl").self_ty, &callee.args);
        let qualifier = match self.home(id) {
            Home::Program => return Code::call(name, args),
            Home::Type if self.has_this(id) => return self.receiver(&args[0], self_ty()).method(name, &args[1..]),
            Home::Type => self.implementor(self_ty()),
            Home::Extensions(adt) => self.companions.extensions[&adt].clone(),
            Home::Policy(owner) => {
                format!("default({})", self.policy_of_impl(owner, &callee.args[..cx.inherited_params(id)]))
            }
        };
        Code::call(format!("{qualifier}.{name}"), args)
    }

    /// A struct's `this` is the address of the field or element that it was called on, which the call or its arguments
    /// could change. A cast makes a copy, as Gen does.
    pub fn receiver(&self, value: &Code, ty: Ty) -> Code {
        let is_reference = self.cx.is_class(ty) || self.cx.head(ty) == Head::Str;
        let is_own_value = value.is_name() || value.text.ends_with(')') && value.binding == Binding::Postfix;
        if is_reference || is_own_value { value.clone() } else { cast(self.plain(ty), value) }
    }
}

/// Whether `self` can be `this`, which cannot be assigned to, nor be captured in a struct.
fn keeps_this(cs: &CSharp, id: FnId) -> bool {
    let function = &cs.cx.program.functions[id];
    let mut exprs = function.body.iter().flat_map(|body| &body.exprs);
    let is_captured =
        exprs.any(|expr| matches!(&expr.kind, ExprKind::Closure(it) if it.captures.contains(&LocalId::new(0))));
    cs.cx.has_constant_self(id) && (!is_captured || cs.cx.is_class(function.params[0]))
}

pub fn definition(cs: CSharp, id: FnId) -> Result<Vec<Line>, Refusal> {
    let (cs, cx, function) = (cs.in_function(id), cs.cx, &cs.cx.program.functions[id]);
    let has_this = cs.has_this(id);
    let params = body::parameters(cx, id, (has_this && keeps_this(&cs, id)).then_some("this"));
    let modifiers = match cs.home(id) {
        Home::Program => "static",
        Home::Policy(_) => "public",
        _ if has_this => "public",
        _ => "public static",
    };
    let result = if cx.is_void(id) { "void".into() } else { cs.plain(function.result) };
    let list = params[usize::from(has_this)..].iter().map(|it| format!("{} {}", cs.plain(it.ty), it.name)).join(", ");
    let (name, first) = (cs.function_name(id), cs.first_own_param(id));
    let head = format!("{modifiers} {result} {name}{}({list}){}", cs.type_params(first), cs.constraints(first));

    let mut statements = Vec::new();
    if has_this && params[0].name != "this" {
        statements.push(cs.declare(&params[0], Some(&Code::atom("this"))).into());
    }
    statements.extend(function.specializations.iter().map(|&special| redirect(cs, id, special, &params)));
    statements.extend(body::statements(cx, &cs, id, &params)?);
    let attribute = match function.inline {
        Inline::Auto => None,
        Inline::Always => Some(INLINE.into()),
        Inline::Never => Some(NO_INLINE.into()),
    };
    Ok(attribute.into_iter().chain([Line::block(head, statements)]).chain(bridges::beside(cs, id)).collect())
}

/// Hands one instance of `id` to its `specialize` item. The JIT compiler removes the casts along with the test.
fn redirect(cs: CSharp, id: FnId, special: FnId, params: &[Variable]) -> Line {
    let (cx, general) = (cs.cx, &cs.cx.program.functions[id]);
    let args = &cx.program.functions[special].specializes.as_ref().expect("it specializes `id`").args;
    let at_instance = cs.arguments(args);
    let convert = |value: Code, to: String, declared| {
        if cx.has_params(declared) { cast(to, &cast("object", &value)) } else { value }
    };
    let values = params.iter().map(|param| {
        let value = convert(Code::atom(&param.name), cs.spelling(&at_instance).plain(param.ty), param.ty);
        if cx.is_param(param.ty) { cs.unboxed(value, cx.substitute(param.ty, args)) } else { value }
    });
    let mut call = Code::call(cs.function_name(special), &values.collect_vec());
    if cx.is_param(general.result) {
        call = cs.boxed(call, cx.substitute(general.result, args));
    }
    let call = convert(call, cs.plain(general.result), general.result);
    let statements = if cx.is_void(id) { format!("{call}; return;") } else { format!("return {call};") };
    format!("if ({}) {{ {statements} }}", cs.is_instance(args)).into()
}
