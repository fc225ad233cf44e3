//! Methods of interfaces that only call a member of an impl.
//!
//! One is needed where the member takes or returns a primitive and the interface has its struct, and for each method
//! of the policy that stands for a native impl.

use itertools::Itertools;
use monobox_lang::tree::{FnId, Instance};
use monobox_lang::types::{Head, Ty};

use super::functions::{Home, INLINE};
use super::generics::CSharp;
use crate::code::Code;
use crate::dialect::Dialect;
use crate::lines::Line;

/// The bridge that stands beside a member, if the member cannot implement the interface itself.
pub fn beside(cs: CSharp, id: FnId) -> Option<Line> {
    let (cx, function) = (cs.cx, &cs.cx.program.functions[id]);
    cx.implemented(id)?;
    let (params, result) = cx.promised_signature(id);
    let mut types = params.into_iter().chain([result]).zip(function.params.iter().chain([&function.result]));
    let in_policy = cs.home(id) != Home::Type;
    // Even the expanded form, which wraps no argument, has a struct as the `dyn` of a primitive.
    let lacks_this = function.has_self && !in_policy && !cs.has_this(id);
    (lacks_this || types.any(|(promised, &actual)| is_wrapped(cs, promised, actual))).then(|| bridge(cs, id, in_policy))
}

fn is_wrapped(cs: CSharp, promised: Ty, actual: Ty) -> bool {
    cs.cx.is_param(promised) && cs.is_wrapped(actual)
}

/// The method of a policy's interface, or else of the trait's, that calls the member `id`.
pub fn bridge(cs: CSharp, id: FnId, in_policy: bool) -> Line {
    let (cs, cx, function) = (cs.in_function(id), cs.cx, &cs.cx.program.functions[id]);
    let ((of, index), owner) = cx.implemented(id).zip(cx.owner(id)).expect("only a trait's method has a bridge");
    let method = cx.method(of, index);
    let takes_receiver = method.has_self && !in_policy;
    let params = cx.method_params(method).into_iter().zip(function.params.iter().copied());
    let params = params.skip(usize::from(takes_receiver)).collect_vec();

    // The members of a native impl for a `dyn` are the interface's own methods.
    let calls_interface = cs.home(id) == Home::Type && matches!(cx.head(owner.self_ty), Head::Dyn(_));
    let converts = |promised, actual| !calls_interface && is_wrapped(cs, promised, actual);
    let receiver = takes_receiver.then(|| Code::atom(if cs.has_this(id) { "this" } else { "Value" }));
    let values = params.iter().map(|(promised, actual)| {
        let value = Code::atom(&promised.name);
        if converts(promised.ty, *actual) { cs.unboxed(value, *actual) } else { value }
    });
    let callee = Instance { function: id, args: cx.param_types(function.generics.len()) };
    let call = cs.call_function(&callee, &receiver.into_iter().chain(values).collect_vec());
    let call = if converts(method.result, function.result) { cs.wrap(&call, function.result) } else { call };

    let bound = owner.of_trait.as_ref().expect("it is an impl of a trait");
    let interface = if in_policy {
        cs.policy_interface(of, &cs.trait_args(bound, &cs.argument(owner.self_ty)))
    } else {
        cs.interface_of_method(of, index, &cs.trait_args(bound, &cs.implementor(owner.self_ty)))
    };
    let spell = |promised, actual| if cx.is_param(promised) { cs.argument(actual) } else { cs.plain(actual) };
    let modifier = if method.has_self || in_policy { "" } else { "static " };
    let result = if cx.is_void(id) { "void".into() } else { spell(method.result, function.result) };
    let list = params.iter().map(|(param, actual)| format!("{} {}", spell(param.ty, *actual), param.name)).join(", ");
    let name = format!("{interface}.{}{}", cs.function_name(id), cs.type_params(cs.first_own_param(id)));
    format!("{INLINE} {modifier}{result} {name}({list}) => {call};").into()
}
