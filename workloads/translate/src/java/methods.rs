//! Functions as Java methods.
//!
//! A member is an instance method where Java can say so. It is static where its receiver is not boxed, where its
//! impl has bounds, which a class cannot have for some methods only, or where its trait wants boxes. An interface
//! then reaches it through a bridge.

use itertools::Itertools;
use monobox_lang::tree::FnId;

use super::limits;
use super::types::Java;
use crate::code::Code;
use crate::dialect::{Dialect, Variable};
use crate::lines::Line;
use crate::{Refusal, body};

fn has_bounded_impl(java: &Java, id: FnId) -> bool {
    java.cx.owner(id).is_some_and(|owner| owner.generics.iter().any(|param| !param.bounds.is_empty()))
}

/// For each parameter and then the result: whether the function's trait passes a box where the function does not.
fn boxed_by_trait(java: &Java, id: FnId) -> Vec<bool> {
    let (function, (params, result)) = (&java.cx.program.functions[id], java.cx.promised_signature(id));
    let pairs = params.into_iter().chain([result]).zip(function.params.iter().chain([&function.result]));
    pairs.map(|(promised, &actual)| java.cx.is_param(promised) && java.needs_box(actual)).collect()
}

pub fn is_instance_method(java: &Java, id: FnId) -> bool {
    java.cx.has_constant_self(id)
        && !java.needs_box(java.cx.program.functions[id].params[0])
        && !has_bounded_impl(java, id)
        && !boxed_by_trait(java, id).contains(&true)
}

pub fn definition(java: Java, id: FnId) -> Result<Vec<Line>, Refusal> {
    let (cx, names) = (java.cx, &java.cx.names.functions[&id]);
    let (java, function) = (java.inside(&names.params), &cx.program.functions[id]);
    limits::check_function(cx, id)?;
    let (has_this, of_trait) =
        (is_instance_method(&java, id), cx.owner(id).is_some_and(|owner| owner.of_trait.is_some()));
    let params = body::parameters(cx, id, has_this.then_some("this"));
    let (modifier, first_generic) = match (has_this, of_trait) {
        (false, _) => ("static ", 0),
        (true, false) => ("", cx.inherited_params(id)),
        (true, true) => ("public ", cx.inherited_params(id)),
    };
    let result = if cx.is_void(id) { "void".into() } else { java.plain(function.result) };
    let list = params[usize::from(has_this)..].iter().map(|param| format!("{} {}", java.plain(param.ty), param.name));
    let head = format!(
        "{modifier}{}{result} {}({})",
        java.generics(&function.generics, first_generic),
        names.name,
        list.format(", ")
    );
    let method = Line::block(head, body::statements(cx, &java, id, &params)?);
    Ok([method].into_iter().chain((of_trait && !has_this).then(|| bridge(java, id, &params))).collect())
}

fn bridge(java: Java, id: FnId, params: &[Variable]) -> Line {
    let (cx, boxes) = (java.cx, boxed_by_trait(&java, id));
    let (name, result) = (&cx.names.functions[&id].name, cx.program.functions[id].result);
    let spell = |ty, is_boxed| if is_boxed { java.reference(ty) } else { java.plain(ty) };
    // Gen has checked the impl's bounds at every use, but here Java cannot see that they hold.
    let trusted = |code: Code, ty| {
        if has_bounded_impl(&java, id) && cx.has_params(ty) { Code::call("Rt.cast", [&code]) } else { code }
    };
    let args = params.iter().zip(&boxes).enumerate().map(|(index, (param, &is_boxed))| {
        let value = Code::atom(if index == 0 { "this" } else { &param.name });
        trusted(if is_boxed { java.unboxed(value, param.ty) } else { value }, param.ty)
    });
    let call = Code::call(name, &args.collect_vec());
    let (result, statement) = if cx.is_void(id) {
        ("void".into(), format!("{call};"))
    } else {
        let (value, is_boxed) = (trusted(call, result), boxes[params.len()]);
        (spell(result, is_boxed), format!("return {};", if is_boxed { java.boxed(value, result) } else { value }))
    };
    let list = params
        .iter()
        .zip(&boxes)
        .skip(1)
        .map(|(param, &is_boxed)| format!("{} {}", spell(param.ty, is_boxed), param.name));
    format!("public {result} {name}({}) {{ {statement} }}", list.format(", ")).into()
}
