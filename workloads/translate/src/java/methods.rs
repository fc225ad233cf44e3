//! Functions as Java methods.
//!
//! A member is an instance method where Java can say so. It is static where its receiver is not boxed, where its
//! impl has bounds, which a class cannot have for some methods only, or where its trait's method takes other
//! parameters. An interface then reaches it through a bridge.

use itertools::Itertools;
use monobox_lang::tree::{FnId, Instance, TraitId};
use monobox_lang::types::{Head, Ty};

use super::dialect::cast;
use super::factories::{Holder, Need};
use super::limits;
use super::traits::{method_head, spaced};
use super::types::Java;
use crate::code::{Code, angled};
use crate::dialect::Dialect;
use crate::lines::Line;
use crate::{Refusal, body};

fn has_bounded_impl(java: &Java, id: FnId) -> bool {
    java.cx.program.functions[id].generics[..java.cx.inherited_params(id)].iter().any(|param| !param.bounds.is_empty())
}

/// For each parameter and then the result: whether the function's trait passes a box where the function does not.
fn boxed_by_trait(java: &Java, id: FnId) -> Vec<bool> {
    let (function, (params, result)) = (&java.cx.program.functions[id], java.cx.promised_signature(id));
    let pairs = params.into_iter().chain([result]).zip(function.params.iter().chain([&function.result]));
    pairs.map(|(promised, &actual)| java.cx.is_param(promised) && java.has_box(actual)).collect()
}

pub fn is_in_factory(java: &Java, id: FnId) -> bool {
    java.cx.implemented(id).is_some_and(|(of, index)| java.factories.has_method(of, index))
}

pub fn is_instance_method(java: &Java, id: FnId) -> bool {
    let fits = |(of, index): (TraitId, u32)| {
        !java.factories.has_method(of, index)
            && !java.interfaces.is_unchecked(of)
            && java.factories.count(Holder::Function(id)) == java.factories.count(Holder::Method(of, index))
    };
    java.cx.has_constant_self(id)
        && !java.has_box(java.cx.program.functions[id].params[0])
        && !has_bounded_impl(java, id)
        && !boxed_by_trait(java, id).contains(&true)
        && java.cx.implemented(id).is_none_or(fits)
}

/// A static member has its bridge's name, unless the bridge has as many parameters: a factory in place of the receiver.
/// Java could then find a call ambiguous.
pub fn name(java: &Java, id: FnId) -> String {
    let is_overloaded =
        |(of, index)| java.factories.count(Holder::Method(of, index)) == java.factories.count(Holder::Function(id)) + 1;
    let name = &java.cx.names.functions[&id].name;
    if java.cx.implemented(id).is_some_and(is_overloaded) { format!("{name}$static") } else { name.clone() }
}

pub fn definition(java: Java, id: FnId) -> Result<Vec<Line>, Refusal> {
    let (cx, names, function) = (java.cx, &java.cx.names.functions[&id], &java.cx.program.functions[id]);
    let java = java.inside(&names.params, &function.generics);
    limits::check_function(cx, id, java.factories.count(Holder::Function(id)))?;
    let (has_this, of_trait) = (is_instance_method(&java, id), cx.implemented(id).is_some());
    let params = body::parameters(cx, id, has_this.then_some("this"));
    let (modifier, first_generic) = match (has_this, of_trait) {
        (false, _) => ("static ", 0),
        (true, false) => ("", cx.inherited_params(id)),
        (true, true) => ("public ", cx.inherited_params(id)),
    };
    let generics = spaced(angled(java.bounded_params(first_generic)));
    let result = if cx.is_void(id) { "void".into() } else { java.plain(function.result) };
    let list = java.parameter_list(&params[usize::from(has_this)..], Holder::Function(id));
    let head = format!("{modifier}{generics}{result} {}({list})", name(&java, id));
    let method = Line::block(head, body::statements(cx, &java, id, &params)?);
    let needs_bridge = of_trait && !has_this && !is_in_factory(&java, id);
    Ok([method].into_iter().chain(needs_bridge.then(|| bridge(java, id))).collect())
}

/// The method of a value's or a factory's interface that calls the static member `id`.
pub fn bridge(java: Java, id: FnId) -> Line {
    let (cx, names, function) = (java.cx, &java.cx.names.functions[&id], &java.cx.program.functions[id]);
    let ((of, index), owner) = cx.implemented(id).zip(cx.owner(id)).expect("only a trait's method has a bridge");
    let java = java.inside(&names.params, &function.generics);
    let (inherited, in_factory) = (owner.generics.len(), is_in_factory(&java, id));
    let is_unchecked = !in_factory && java.interfaces.is_unchecked(of);
    let of_trait = if is_unchecked {
        cx.names.traits[&of].params.clone()
    } else {
        java.trait_args(owner.of_trait.as_ref().expect("it is an impl of a trait"), &java.reference(owner.self_ty))
    };
    let own = if is_unchecked {
        &cx.names.traits[&of].methods[&index].params[of_trait.len()..]
    } else {
        &names.params[inherited..]
    };
    let head = method_head(java.inside(&[&of_trait, own].concat(), &[]), of, index);
    let statement = if in_factory {
        forward(java, id)
    } else if java.factories.needs_its_impls(cx, id) {
        // No call finds this impl through the interface, or the method would be a factory's.
        Java::UNREACHABLE.into()
    } else {
        let params = [&names.params[..inherited], own].concat();
        forward_from_value(java.inside(&params, &function.generics), id, is_unchecked)
    };
    format!("public {head} {{ {statement} }}").into()
}

/// A factory's class has the impl's bounds, so Java checks this call.
fn forward(java: Java, id: FnId) -> String {
    let (cx, function, boxes) = (java.cx, &java.cx.program.functions[id], boxed_by_trait(&java, id));
    let args = received(java, id)
        .zip(&boxes)
        .map(|((value, ty), &is_boxed)| if is_boxed { java.out_of_box(value, ty) } else { value });
    let call =
        java.call(&Instance { function: id, args: cx.param_types(function.generics.len()) }, &args.collect_vec());
    finish(java, id, if boxes[function.params.len()] { java.in_box(call, function.result) } else { call })
}

/// Gen has checked the impl's bounds at every use, but in the type's class Java cannot see that they hold.
fn forward_from_value(java: Java, id: FnId, is_unchecked: bool) -> String {
    let (cx, function, boxes) = (java.cx, &java.cx.program.functions[id], boxed_by_trait(&java, id));
    let needs_casts = is_unchecked || has_bounded_impl(&java, id);
    let trust = |code: Code| if needs_casts { Code::call("Rt.cast", [&code]) } else { code };
    let is_primitive = |ty| matches!(cx.head(ty), Head::Prim(_));
    let args = received(java, id).zip(&boxes).enumerate().map(|(position, ((mut value, ty), &is_boxed))| {
        if position == 0 {
            value = Code::atom("this");
        } else if is_boxed && is_unchecked {
            value = cast(java.class(ty), &value);
        }
        let value = if is_boxed { java.out_of_box(value, ty) } else { value };
        if is_primitive(ty) { value } else { trust(value) }
    });
    let factories =
        java.factories.needs(Holder::Function(id)).map(|need: Need| trust(Code::atom(java.factory_name(need))));
    let call = Code::call(name(&java, id), &args.chain(factories).collect_vec());
    let result = match (boxes[function.params.len()], is_primitive(function.result)) {
        _ if cx.is_void(id) => call,
        (false, true) => call,
        (false, false) => trust(call),
        (true, false) if needs_casts => trust(Code::call(format!("new {}", java.class(function.result)), [&call])),
        (true, _) if is_unchecked => trust(java.in_box(call, function.result)),
        (true, _) => java.in_box(call, function.result),
    };
    finish(java, id, result)
}

/// The parameters of a member's bridge, each with the type that the member takes.
fn received(java: Java, id: FnId) -> impl Iterator<Item = (Code, Ty)> {
    let (of, index) = java.cx.implemented(id).expect("only a trait's method has a bridge");
    let names = java.cx.method_params(java.cx.method(of, index)).into_iter().map(|param| Code::atom(param.name));
    names.zip(java.cx.program.functions[id].params.iter().copied())
}

fn finish(java: Java, id: FnId, result: Code) -> String {
    if java.cx.is_void(id) { format!("{result};") } else { format!("return {result};") }
}
