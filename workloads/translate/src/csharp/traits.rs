//! Traits as interfaces, and what serves an impl that its type cannot have: policies, adapters and boxes.
//!
//! A trait's interface is also its `dyn` type if that looks up all its methods. If not, those that it looks up are in a
//! second interface, since one with `Self` or a static abstract member cannot be the type of any value.

use itertools::Itertools;
use monobox_lang::tree::{BinaryOp, ImplId, NumberMethod, TraitId, TraitOrigin, TypeParam};

use super::bounds::{Item, bounds_from, is_all_in_object};
use super::bridges;
use super::functions::{self, INLINE};
use super::generics::CSharp;
use crate::Refusal;
use crate::code::{angled, compares, symbol};
use crate::context::Context;
use crate::lines::{Line, paragraphs};

/// The operator that a method of `Number` is.
pub fn operator(cx: &Context, of: TraitId, index: u32) -> Option<NumberMethod> {
    if cx.program.traits[of].origin != TraitOrigin::Number {
        return None;
    }
    Some(NumberMethod::ALL[index as usize]).filter(|it| matches!(it, NumberMethod::Binary(_) | NumberMethod::Neg))
}

/// The heads of all the operators of a `Number`, since C# wants them in pairs. Each comes with its binary operation.
pub fn operator_heads(number: &str) -> impl Iterator<Item = (String, Option<BinaryOp>)> {
    NumberMethod::ALL.into_iter().filter_map(move |method| match method {
        NumberMethod::Binary(op) => {
            let result = if compares(op) { "bool" } else { number };
            Some((format!("{result} operator {}({number} a, {number} b)", symbol(op)), Some(op)))
        }
        NumberMethod::Neg => Some((format!("{number} operator -({number} a)"), None)),
        _ => None,
    })
}

/// A trait's generics, and then those of its method.
pub fn method_generics(cx: &Context, of: TraitId, index: u32) -> Vec<TypeParam> {
    [&cx.program.traits[of].generics[..], &cx.method(of, index).generics].concat()
}

impl CSharp<'_> {
    /// The traits with a `dyn` that has this one's methods.
    fn objects_with(&self, id: TraitId) -> impl Iterator<Item = TraitId> {
        let traits = &self.cx.program.traits;
        self.cx.subset.objects().filter(move |&of| traits[of].generics[0].bounds.iter().any(|bound| bound.id == id))
    }

    fn has_two_interfaces(&self, id: TraitId) -> bool {
        !is_all_in_object(self.cx, id) && self.objects_with(id).next().is_some()
    }

    /// Whether a trait's interface has `Self` as a parameter: some method has it beyond its receiver.
    fn takes_self(&self, id: TraitId) -> bool {
        let cx = self.cx;
        let names_self = |index| {
            let method = cx.method(id, index);
            let of_bounds = method.generics.iter().flat_map(|param| &param.bounds).flat_map(|bound| bound.args.iter());
            let params = method.params.iter().skip(usize::from(method.has_self)).map(|(_, ty)| ty);
            params.chain([&method.result]).chain(of_bounds).any(|&ty| cx.mentions(ty, &|param| param == 0))
        };
        cx.program.traits[id].origin == TraitOrigin::Number || cx.subset.methods_of(id).any(names_self)
    }

    /// `args` spells each of the trait's generics, as for the next two.
    pub fn interface(&self, id: TraitId, args: &[String]) -> String {
        self.cx.names.traits[&id].name.clone() + &angled(&args[usize::from(!self.takes_self(id))..])
    }

    /// The interface that declares a method.
    pub fn interface_of_method(&self, id: TraitId, index: u32, args: &[String]) -> String {
        if self.cx.method(id, index).in_object && self.has_two_interfaces(id) {
            return self.object_interface(id, &args[1..]);
        }
        self.interface(id, args)
    }

    pub fn policy_interface(&self, id: TraitId, args: &[String]) -> String {
        self.companions.policy_interfaces[&id].clone() + &angled(args)
    }

    /// The interface of the methods that a `dyn` looks up. `args` has no `Self`.
    pub fn object_interface(&self, id: TraitId, args: &[String]) -> String {
        let names = &self.cx.names.traits[&id];
        format!("{}{}", if self.has_two_interfaces(id) { &names.object } else { &names.name }, angled(args))
    }

    /// Whether some `dyn` of this trait may have to be made with policies.
    fn has_box(&self, id: TraitId) -> bool {
        self.cx.subset.has_object(id) && self.bounds.has_policy(self.cx, id)
    }
}

/// A trait's method, as something declares it that is not one of its impls.
struct Signature {
    result: String,
    name: String,
    /// Its own, with their constraints.
    type_params: String,
    constraints: String,
    /// Types and names, with `self` where there is one.
    params: Vec<(String, String)>,
    has_self: bool,
}

impl Signature {
    /// `trait_args` spells each of the trait's generics.
    fn new(cs: CSharp, of: TraitId, index: u32, trait_args: &[String]) -> Signature {
        let (cx, method, names) = (cs.cx, cs.cx.method(of, index), &cs.cx.names.traits[&of].methods[&index]);
        let (params, generics) =
            ([trait_args, &names.params[trait_args.len()..]].concat(), method_generics(cx, of, index));
        let cs = CSharp { item: Some(Item::Method(of, index)), params: &params, generics: &generics, ..cs };
        Signature {
            result: if cx.is_unit(method.result) { "void".into() } else { cs.plain(method.result) },
            name: names.name.clone(),
            type_params: cs.type_params(trait_args.len()),
            constraints: cs.constraints(trait_args.len()),
            params: cx.method_params(method).into_iter().map(|param| (cs.plain(param.ty), param.name)).collect(),
            has_self: method.has_self,
        }
    }

    fn head(&self, first_param: usize) -> String {
        let Signature { result, name, type_params, constraints, .. } = self;
        let params = self.params[first_param..].iter().map(|(ty, name)| format!("{ty} {name}")).join(", ");
        format!("{result} {name}{type_params}({params}){constraints}")
    }

    /// The names of the parameters after `self`.
    fn arguments(&self) -> impl Iterator<Item = &str> {
        self.params[usize::from(self.has_self)..].iter().map(|(_, name)| name.as_str())
    }
}

/// A trait's interfaces, and what its policies need.
pub fn definitions(cs: CSharp, id: TraitId) -> Vec<Line> {
    let mut items = interfaces(cs, id);
    if cs.bounds.has_policy(cs.cx, id) || cs.objects_with(id).any(|of| cs.has_box(of)) {
        items.extend(policy_interface_and_adapter(cs, id));
    }
    items.extend(cs.has_box(id).then(|| box_class(cs, id)));
    items
}

fn interfaces(cs: CSharp, id: TraitId) -> Vec<Line> {
    let (cx, params) = (cs.cx, &cs.cx.names.traits[&id].params);
    let (cs, name) = (cs.spelling(params), cs.interface(id, params));
    let declare = |index| {
        let signature = Signature::new(cs, id, index, params);
        let modifier = if signature.has_self { "" } else { "static abstract " };
        Line::from(format!("{modifier}{};", signature.head(usize::from(signature.has_self))))
    };
    let methods = cx.subset.methods_of(id).filter(|&index| operator(cx, id, index).is_none());
    if cx.program.traits[id].origin == TraitOrigin::Number {
        let operators = operator_heads("Self").map(|(head, _)| Line::from(format!("static abstract {head};")));
        let members = operators.chain(methods.map(declare)).collect();
        return vec![Line::block(format!("interface {name} where Self : {name}"), members)];
    }
    // Bounds list every supertrait, so only a `dyn` needs its interface to extend them.
    let supertraits = if cx.subset.has_object(id) { cx.program.traits[id].supertraits() } else { &[] };
    let bases = base_list(supertraits.iter().map(|bound| cs.object_interface(bound.id, &cs.arguments(&bound.args))));
    if !cs.has_two_interfaces(id) {
        return vec![Line::block(format!("interface {name}{bases}"), methods.map(declare).collect())];
    }
    let object = cs.object_interface(id, &params[1..]);
    let (looked_up, others): (Vec<_>, Vec<_>) = methods.partition(|&index| cx.method(id, index).in_object);
    vec![
        Line::block(format!("interface {object}{bases}"), looked_up.into_iter().map(declare).collect()),
        Line::block(format!("interface {name} : {object}"), others.into_iter().map(declare).collect()),
    ]
}

/// ` : A, B`, or nothing.
pub fn base_list(mut interfaces: impl Iterator<Item = String>) -> String {
    let list = interfaces.join(", ");
    if list.is_empty() { list } else { format!(" : {list}") }
}

/// The methods of a policy are instance methods, since the JIT compiler inlines those in shared code too.
/// The adapter is the policy of a type parameter that is constrained to the interface.
fn policy_interface_and_adapter(cs: CSharp, id: TraitId) -> [Line; 2] {
    let names = &cs.cx.names.traits[&id];
    let signatures =
        cs.cx.subset.methods_of(id).map(|index| Signature::new(cs, id, index, &names.params)).collect_vec();
    let forward = |it: &Signature| {
        let receiver = if it.has_self { &it.params[0].1 } else { "Self" };
        let call = format!("{receiver}.{}{}({})", it.name, it.type_params, it.arguments().join(", "));
        Line::from(format!("{INLINE} public {} => {call};", it.head(0)))
    };
    let (interface, own) = (cs.policy_interface(id, &names.params), cs.interface(id, &names.params));
    let adapter =
        format!("readonly struct {}{} : {interface} where Self : {own}", names.adapter, angled(&names.params));
    [
        Line::block(format!("interface {interface}"), signatures.iter().map(|it| (it.head(0) + ";").into()).collect()),
        Line::block(adapter, signatures.iter().map(forward).collect()),
    ]
}

/// The `dyn` of a value whose type does not implement the interface.
fn box_class(cs: CSharp, id: TraitId) -> Line {
    let (cx, params, name) = (cs.cx, &cs.cx.names.traits[&id].params, &cs.companions.boxes[&id]);
    let (cs, implied) = (cs.spelling(params), bounds_from(&cx.program.traits[id].generics[..1], 0));
    let type_params =
        angled(params.iter().cloned().chain(implied.iter().map(|(_, bound)| cs.policy_param(0, bound.id))));
    let constraints = implied.iter().map(|(_, bound)| cs.policy_constraint(0, bound)).join("");
    let object = cs.object_interface(id, &params[1..]);
    let mut members = vec![
        "readonly Self Value;".into(),
        format!("public {name}(Self value) {{ Value = value; }}").into(),
        format!("public static {object} Of(Self value) => value as {object} ?? new {name}{type_params}(value);").into(),
    ];
    for (bound, index) in
        cx.program.object_methods(id).filter(|(bound, index)| cx.subset.methods.contains(&(bound.id, *index)))
    {
        let signature = Signature::new(cs, bound.id, index, &cs.trait_args(bound, "Self"));
        let args = ["Value"].into_iter().chain(signature.arguments()).join(", ");
        let call = format!("default({}).{}({args})", cs.policy_param(0, bound.id), signature.name);
        members.push(format!("public {} => {call};", signature.head(1)).into());
    }
    Line::block(format!("sealed class {name}{type_params} : {object}{constraints}"), members)
}

/// The struct of an impl. That of a native one calls the members of its type.
pub fn policy(cs: CSharp, id: ImplId) -> Result<Line, Refusal> {
    let (cs, owner) = (cs.in_impl(id), &cs.cx.program.impls[id]);
    let bound = owner.of_trait.as_ref().expect("it is an impl of a trait");
    let interface = cs.policy_interface(bound.id, &cs.trait_args(bound, &cs.argument(owner.self_ty)));
    let head = format!(
        "readonly struct {}{} : {interface}{}",
        cs.companions.policies[&id],
        cs.type_params(0),
        cs.constraints(0)
    );
    if cs.bounds.is_native(id) {
        return Ok(Line::block(head, cs.cx.members(id).map(|id| bridges::bridge(cs, id, true)).collect()));
    }
    let members: Vec<_> = cs.cx.members(id).map(|id| functions::definition(cs, id)).try_collect()?;
    Ok(Line::block(head, paragraphs(members)))
}
