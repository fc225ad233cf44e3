//! Guarded calls through a dictionary. A compiler that runs with the program sees which types reach a call, and
//! .NET's then tests for the likely one and inlines its method. An analysis of the program stands in for the profile.

use monobox_ir::Condition;
use monobox_lang::reach::{Use, plain};
use monobox_lang::tree::{FnId, Instance};
use monobox_lang::types::Head;

use super::frame::{Callee, Env, Frame, Route, Target};
use crate::context::{Code, Context};
use crate::space::{Compile, Share};

/// Up to this many impls, a guarded call tests for each instead of calling through a pointer. It is HotSpot's limit.
pub const MAX_GUARDED: usize = 2;

/// All methods that a call on a parameter can run in one body of `function`, if they are few and not generic.
pub fn few_callees(cx: &mut Context, function: FnId, env: &Env, used: &Use) -> Option<Vec<Instance>> {
    let Use::Method(method) = used else { return None };
    let Head::Param(param) = cx.keys.types.head(method.self_ty()) else { return None };
    if !cx.design.guarded || cx.design.point.compile != Compile::Late {
        return None;
    }
    let (program, key, flow) = (cx.program, env.key[param as usize], cx.flow());
    let keyed = env.keyed_method(&mut cx.keys.types, method);
    let convention = cx.keys.method_convention(&keyed);
    let mut callees = Vec::new();
    for head in flow.receivers(function, param, method.of) {
        let constructor = cx.keys.constructor(head);
        // Other bodies of the function serve the types that have another key.
        let key_is_known = cx.keys.is_reference(constructor) || cx.keys.types.args(constructor).is_empty();
        let has_other_key = match key_is_known {
            true => cx.keys.shared_argument(constructor) != key,
            false => cx.design.point.share == Share::Refs && cx.keys.types.head(key) != head,
        };
        if has_other_key {
            continue;
        }
        let callee = program.impls[program.impl_of(method.of, head)?].functions[method.index as usize];
        if !program.functions[callee].generics.is_empty() {
            return None;
        }
        // They also serve those whose trait arguments and associated types are passed differently.
        let implemented = cx.keys.implemented_method(&plain(callee));
        if cx.keys.method_convention(&implemented) != convention {
            continue;
        }
        if callees.len() == MAX_GUARDED {
            return None;
        }
        callees.push(plain(callee));
    }
    Some(callees)
}

/// The dictionary has the position of the callee at `word`. The last needs no test, since no other can reach the call.
pub fn guarded_route(frame: &mut Frame, word: usize, callees: Vec<Instance>) -> Route {
    let direct = |frame: &mut Frame, body: &Instance| {
        let method = frame.cx.keys.implemented_method(body);
        let target = Target::Direct(frame.cx.code(Code::Bridge(body.clone())));
        // It has no holes, and so no use for a dictionary.
        Callee { target, convention: frame.cx.keys.method_convention(&method), hidden: vec![frame.b.int(0)] }
    };
    match &callees[..] {
        [] => Route::Nowhere,
        [only] => Route::To(direct(frame, only)),
        [first, .., last] => {
            let position = frame.read(frame.evidence.hidden[0], word);
            Route::Either(frame.b.test(Condition::Eq, position), [direct(frame, first), direct(frame, last)])
        }
    }
}
