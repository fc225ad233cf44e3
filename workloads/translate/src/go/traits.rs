//! Traits as interfaces, and the types that stand in for impls which cannot be methods.

use itertools::Itertools;
use monobox_lang::tree::{Instance, TraitId};
use monobox_lang::types::Head;

use super::functions::signature;
use super::generics::{Go, unconstrained};
use super::needs::{Ability, Holder, Provider};
use super::plan::Home;
use crate::code::Code;
use crate::dialect::{Dialect, Variable};
use crate::lines::{Line, paragraphs};

/// Whether a plain constraint has `Self` as a parameter: one of its methods has it beyond its receiver.
pub fn mentions_self(go: &Go, ability: Ability) -> bool {
    let cx = go.cx;
    let methods = go.plan.needs.methods(cx, ability).into_iter().map(|index| cx.method(ability.of_trait(), index));
    let mut types =
        methods.flat_map(|it| it.params.iter().skip(usize::from(it.has_self)).map(|&(_, ty)| ty).chain([it.result]));
    !ability.is_number(cx) && types.any(|ty| cx.mentions(ty, &|param| param == 0))
}

fn interface(name: &str, params: &[String], members: impl IntoIterator<Item = String>) -> Line {
    Line::block(
        format!("type {name}{} interface", unconstrained(params)),
        members.into_iter().map(Line::from).collect(),
    )
}

/// The constraint of a type parameter that has an ability, or else that of its operations type.
pub fn constraint(go: Go, ability: Ability) -> Option<Line> {
    let (cx, of) = (go.cx, ability.of_trait());
    let (names, takes_ops) = (&cx.names.traits[&of], go.plan.takes_ops(ability));
    if ability.is_number(cx) {
        return Some(interface(&names.name, &[], ["~uint8 | ~int32 | ~int64 | ~uint64 | ~float32 | ~float64".into()]));
    }
    let name = if takes_ops { &go.facts.names.ops_interfaces[&ability] } else { &names.name };
    let params = if let Ability::Generic(_, index) = ability { &names.methods[&index].params } else { &names.params };
    let go = go.in_type(name, params, cx.program.traits[of].span);
    let go = Go { hidden_params: usize::from(!takes_ops && !mentions_self(&go, ability)), ..go };
    let methods = go.plan.needs.methods(cx, ability).into_iter().map(|index| {
        let method = cx.method(of, index);
        let values = &cx.method_params(method)[usize::from(method.has_self && !takes_ops)..];
        signature(go, &names.methods[&index].name, values, Some(method.result).filter(|&ty| !cx.is_unit(ty)))
    });
    let members = match ability {
        // The interface of the `dyn` is the constraint.
        Ability::Object(_) if !takes_ops => return None,
        Ability::Object(_) => {
            vec![format!("object(self Self) {}", go.instantiate(&names.object, &cx.param_types(params.len())[1..]))]
        }
        _ => methods.collect(),
    };
    Some(interface(name, &params[go.hidden_params..], takes_ops.then(|| "~struct{}".into()).into_iter().chain(members)))
}

/// The type of a trait's `dyn`.
pub fn object_interface(go: Go, of: TraitId) -> Line {
    let (cx, names) = (go.cx, &go.cx.names.traits[&of]);
    let go = Go { hidden_params: 1, ..go.in_type(&names.object, &names.params, cx.program.traits[of].span) };
    let methods =
        cx.object_methods(of).map(|it| signature(go, it.name, &it.params, Some(it.result).filter(|_| !it.is_void)));
    interface(&names.object, &names.params[1..], methods)
}

/// The empty struct that has an impl's members as its methods.
pub fn ops_type(go: Go, provider: Provider) -> Vec<Line> {
    let cx = go.cx;
    let go = go.in_holder(&go.facts.names.ops_types[&provider], Holder::Provider(provider));
    let mut groups = vec![vec![format!("type {} struct{{}}", go.declaration()).into()]];
    if let Ability::Object(of) = provider.ability {
        let args = provider.trait_args(cx);
        let object = cx.apply(Head::Dyn(of), &args[1..]);
        let head = format!("func ({}) object(self {}) {}", go.own_type(), go.spell(args[0]), go.spell(object));
        let statement = format!("return {}", go.make_dyn(args[0], object, Code::atom("self")));
        groups.push(vec![Line::block(head, vec![statement.into()])]);
    } else {
        let members = go.plan.needs.members(cx, provider).into_iter();
        let elsewhere = members.filter(|member| go.plan.homes[&member.function] != Home::Ops(provider));
        groups.extend(elsewhere.map(|member| vec![forwarder(go, &member, None)]));
    }
    paragraphs(groups)
}

/// The operations types for one instance of a generic method each. Call this last, since all else may add to them.
pub fn named_ops_types(go: Go) -> Vec<Line> {
    let mut groups = Vec::new();
    let named = |position| go.findings.borrow().named.get_index(position).cloned();
    while let Some(need) = named(groups.len()) {
        let (provider, args) = need.provider(go.cx, &[]).expect("its type is known");
        let function = provider.generic_member(go.cx).expect("only a generic method's is named");
        let name = go.ops_type_name(go.facts.names.ops_types.len() + groups.len());
        let go = go.in_type(&name, &[], go.cx.program.functions[function].span);
        let method = forwarder(go, &Instance { function, args }, None);
        groups.push(vec![format!("type {name} struct{{}}").into(), Line::blank(), method]);
    }
    paragraphs(groups)
}

/// What a value becomes in a `dyn`, if its own type lacks the methods. It is no larger than the value.
pub fn adapter(go: Go, provider: Provider) -> Vec<Line> {
    let go = go.in_holder(&go.facts.names.adapters[&provider], Holder::Provider(provider));
    let value = go.spell(go.cx.program.impls[provider.by].self_ty);
    let definition = format!("type {} struct{{ _0 {value} }}", go.declaration());
    let members = go.plan.needs.members(go.cx, provider);
    let methods = members.iter().map(|member| vec![forwarder(go, member, Some(Code::atom("self._0")))]);
    paragraphs([vec![definition.into()]].into_iter().chain(methods))
}

/// A method of the current item that calls `member`. With `held`, that is the member's `self`.
fn forwarder(go: Go, member: &Instance, held: Option<Code>) -> Line {
    let (cx, function) = (go.cx, &go.cx.program.functions[member.function]);
    let (of, index) = cx.implemented(member.function).expect("it is a member of a trait's impl");
    let params = cx.method_params(cx.method(of, index)).into_iter().zip(&function.params);
    let params = params.map(|(param, &ty)| Variable { ty: cx.substitute(ty, &member.args), ..param });
    let params = params.skip(usize::from(held.is_some())).collect_vec();
    let receiver = if held.is_some() { "self " } else { "" };
    let call = go.call(member, &held.into_iter().chain(params.iter().map(|it| Code::atom(&it.name))).collect_vec());
    let result = (!cx.is_void(member.function)).then(|| cx.substitute(function.result, &member.args));
    let signature = signature(go, &cx.names.functions[&member.function].name, &params, result);
    let statement = if result.is_some() { format!("return {call}") } else { call.text };
    Line::block(format!("func ({receiver}{}) {signature}", go.own_type()), vec![statement.into()])
}
