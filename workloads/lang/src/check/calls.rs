//! Checks calls, and finds the method that a call names.

use itertools::Itertools;
use smallvec::{SmallVec, smallvec};
use thin_vec::ThinVec;

use super::bounds::Obligation;
use super::expressions::Typed;
use super::names::Item;
use super::operators::Need;
use super::paths::Meaning;
use super::terms::{PRIM_ARRAY, Term, TermList};
use super::written::Omitted;
use super::{Checked, Checker, Reported, counted};
use crate::syntax::Extent;
use crate::syntax::ast::{NodeId, NodeKind, Path, Segment};
use crate::tree::{Builtin, ExprId, ExprKind, FnId, Method, TraitId};
use crate::types::{Head, Prim, Tys};

enum Target {
    Function(FnId, TermList),
    Method(TraitId, u32, TermList),
    Builtin(Builtin),
    Variant(u32),
    Value(ExprId),
}

struct Callee {
    target: Target,
    /// The parameters, and then the result.
    signature: TermList,
    receiver: Option<ExprId>,
    at: Extent,
}

impl Checker<'_> {
    pub fn call(&mut self, callee: NodeId, args: &[NodeId], expected: Term) -> Typed {
        let node = self.node(callee);
        let callee = match &node.kind {
            NodeKind::Name => self.named_callee(&Path::from(node.at), node.at),
            NodeKind::Path(path) => self.named_callee(path, node.at),
            _ => {
                let (value, _) = self.infer(callee);
                self.value_callee(value)
            }
        };
        self.apply(callee, args, expected)
    }

    pub fn method_call(&mut self, receiver: NodeId, name: &Segment, args: &[NodeId], expected: Term) -> Typed {
        let (receiver, ty) = self.infer(receiver);
        let method = self.known_head(receiver, "a receiver").and_then(|head| self.method(ty, head, name));
        let callee =
            method.map(|(target, signature)| Callee { target, signature, receiver: Some(receiver), at: name.name });
        self.apply(callee, args, expected)
    }

    fn apply(&mut self, callee: Checked<Callee>, args: &[NodeId], expected: Term) -> Typed {
        let Callee { target, signature, receiver, at } = callee.map_err(|_| self.check_leftovers(args.to_vec()))?;
        let (&result, params) = signature[usize::from(receiver.is_some())..].split_last().expect("there is a result");
        if params.len() != args.len() {
            self.error(
                at,
                format!("this call takes {}", counted(params.len(), "argument")),
                format!("{} given", args.len()),
            );
            return Err(self.check_leftovers(args.to_vec()));
        }
        let result = self.fit(result, expected, at);
        let args = args.iter().zip(params).map(|(&arg, &param)| self.check(arg, param));
        let args: ThinVec<ExprId> = receiver.into_iter().chain(args).collect();

        let kind = match target {
            Target::Function(function, type_args) => ExprKind::Call(self.body.next_names(function, &type_args), args),
            Target::Method(id, method, trait_args) => {
                self.body.next_has_args(&trait_args);
                ExprKind::CallTrait(Box::new(Method { of: id, index: method, args: Tys::default() }), args)
            }
            Target::Builtin(builtin) => {
                match builtin {
                    Builtin::Panic => _ = self.diverge(result),
                    Builtin::Print => self.require(params[0], Need::Print, self.extent(args[0]))?,
                    _ => {}
                }
                ExprKind::Builtin(builtin, args)
            }
            Target::Variant(variant) => ExprKind::Construct { variant, fields: (0..).zip(args).collect() },
            Target::Value(callee) => ExprKind::CallValue(callee, args),
        };
        Ok((kind, result))
    }

    fn named_callee(&mut self, path: &Path, at: Extent) -> Checked<Callee> {
        let (target, signature) = match self.meaning(path)? {
            Meaning::Function(id, args) => self.function_target(id, args, at),
            Meaning::Builtin(builtin, args) => (Target::Builtin(builtin), self.builtin_signature(builtin, &args)),
            Meaning::Variant(adt, variant, args) if self.has_parentheses(adt, variant) => {
                let fields = 0..self.program.adts[adt].variants[variant as usize].fields.len();
                let mut signature: TermList = fields.map(|field| self.field_type(adt, variant, field, &args)).collect();
                signature.push(self.terms.apply(Head::Adt(adt), &args));
                (Target::Variant(variant), signature)
            }
            other => {
                let (kind, ty) = self.value(other, path)?;
                let value = self.push(kind, ty, at);
                return self.value_callee(value);
            }
        };
        Ok(Callee { target, signature, receiver: None, at })
    }

    fn value_callee(&mut self, value: ExprId) -> Checked<Callee> {
        let (ty, at) = (self.body.exprs[value].ty, self.extent(value));
        if self.known_head(value, "a callee")? != Head::Fn {
            return Err(self.error(at, format!("{} cannot be called", self.describe(ty)), "not a function"));
        }
        Ok(Callee { target: Target::Value(value), signature: self.terms.args(ty), receiver: None, at })
    }

    fn function_target(&mut self, id: FnId, args: TermList, at: Extent) -> (Target, TermList) {
        self.require_bounds(id, &args, at);
        let signature = self.function_signature(id, &args);
        (Target::Function(id, args), signature)
    }

    /// The parameters, and then the result.
    pub fn function_signature(&mut self, id: FnId, args: &[Term]) -> TermList {
        let function = &self.program.functions[id];
        function.params.iter().chain([&function.result]).map(|&ty| self.terms.instantiate(ty, args)).collect()
    }

    /// As for a function. `args` starts with `Self`.
    pub fn method_signature(&mut self, id: TraitId, method: u32, args: &[Term]) -> TermList {
        let method = &self.program.traits[id].methods[method as usize];
        let tys = method.params.iter().map(|&(_, ty)| ty).chain([method.result]);
        tys.map(|ty| self.terms.instantiate(ty, args)).collect()
    }

    /// `args` has the built-in's type argument, or the type of its receiver.
    fn builtin_signature(&mut self, builtin: Builtin, args: &[Term]) -> TermList {
        let terms = &mut self.terms;
        match builtin {
            Builtin::Print => smallvec![args[0], terms.unit],
            Builtin::Panic => smallvec![terms.str, terms.fresh()],
            Builtin::Opaque | Builtin::Sqrt | Builtin::Abs | Builtin::Floor => smallvec![args[0], args[0]],
            Builtin::ArrayFilled => smallvec![terms.prim(Prim::I64), args[0], terms.apply(Head::Array, args)],
            Builtin::ArrayEmpty => smallvec![terms.apply(Head::Array, args)],
            Builtin::Len => smallvec![args[0], terms.prim(Prim::I64)],
            Builtin::ToStr => smallvec![args[0], terms.str],
            Builtin::ToBits => smallvec![args[0], terms.prim(Prim::U64)],
            Builtin::Repeat | Builtin::Slice => unreachable!("`[x; n]` is not written as a call"),
        }
    }

    fn method(&mut self, ty: Term, head: Head, name: &Segment) -> Checked<(Target, TermList)> {
        let (at, text) = (name.name, self.text(name.name));
        if let Some(&Item::Function(id)) = self.names.members.get(&(head, text))
            && self.program.functions[id].has_self
        {
            let args = self.function_args(id, &self.terms.args(ty), name, Omitted::Inferred)?;
            return Ok(self.function_target(id, args, at));
        }
        let found = match builtin_method(head, text) {
            Some(builtin) => (Target::Builtin(builtin), self.builtin_signature(builtin, &[ty])),
            None => {
                let (of_trait, method) = self.trait_method(ty, head, at)?;
                let args: TermList =
                    self.program.traits[of_trait].generics[1..].iter().map(|_| self.terms.fresh()).collect();
                self.oblige(Obligation { subject: ty, of_trait, args: args[..].into(), at });
                let with_self: TermList = [ty].into_iter().chain(args.clone()).collect();
                (
                    Target::Method(of_trait, method, with_self.clone()),
                    self.method_signature(of_trait, method, &with_self),
                )
            }
        };
        self.type_arguments(name, 0, Omitted::Refused).map(|_| found)
    }

    /// The one trait that gives `ty` a method, and the method's position in it.
    pub fn trait_method(&mut self, ty: Term, head: Head, at: Extent) -> Checked<(TraitId, u32)> {
        let (name, traits) = (self.text(at), &self.program.traits);
        let mut candidates: SmallVec<[(TraitId, u32); 2]> = SmallVec::new();
        if let (Head::Param(index), Some(function)) = (head, self.scope.function) {
            let bounds = self.program.functions[function].generics[index as usize].bounds.iter();
            candidates.extend(bounds.filter_map(|it| Some((it.id, *self.names.trait_methods.get(&(it.id, name))?))));
        } else {
            let implemented = self.names.implemented.get(&(head, name)).into_iter().flatten().copied();
            candidates.extend(implemented.filter(|&(id, _)| self.sees(traits[id].span.unit)));
            // A trait whose name is hidden gives way to one that can be named.
            let is_hidden = |id: TraitId| self.hides(traits[id].span.unit, &traits[id].name);
            if candidates.len() > 1 && !candidates.iter().all(|&(id, _)| is_hidden(id)) {
                candidates.retain(|&mut (id, _)| !is_hidden(id));
            }
        }
        match candidates[..] {
            [] => Err(self.no_method(ty, at)),
            [only] => Ok(only),
            _ => {
                let names = candidates[..2].iter().map(|&(id, _)| format!("`{}`", traits[id].name)).join(" and ");
                Err(self.error(
                    at,
                    format!("two traits give {} a method `{name}`", self.describe(ty)),
                    format!("both {names} do"),
                ))
            }
        }
    }

    pub fn no_method(&mut self, ty: Term, at: Extent) -> Reported {
        let (name, head) = (self.text(at), self.terms.head(ty));
        let key = head.map(|head| (head, name));
        let label = match (head, key.and_then(|key| self.names.implemented.get(&key))) {
            (Some(Head::Param(_)), _) => "a type parameter has only the methods of its bounds".to_owned(),
            (_, Some(traits)) => {
                let found = &self.program.traits[traits[0].0];
                format!("the trait `{}` of the unit `{}` has it", found.name, self.units[found.span.unit].source.name)
            }
            _ if key.is_some_and(|key| self.names.members.contains_key(&key)) => {
                format!("this member takes no `self`; write `Type::{name}`")
            }
            (Some(Head::Adt(adt)), _)
                if self.names.parts.contains_key(&(adt, name)) && self.enum_adt(Head::Adt(adt)).is_none() =>
            {
                format!("it is a field; a function in one is called as `(x.{name})(...)`")
            }
            _ => "unknown method".to_owned(),
        };
        self.missing(at, format!("{} has no method `{name}`", self.describe(ty)), &label)
    }
}

fn builtin_method(head: Head, name: &str) -> Option<Builtin> {
    match (head, name) {
        (Head::Array | PRIM_ARRAY | Head::Str, "len") => Some(Builtin::Len),
        (Head::Prim(prim), "to_str") if prim.is_integer() => Some(Builtin::ToStr),
        (Head::Prim(Prim::F32 | Prim::F64), "sqrt") => Some(Builtin::Sqrt),
        (Head::Prim(Prim::F32 | Prim::F64), "abs") => Some(Builtin::Abs),
        (Head::Prim(Prim::F32 | Prim::F64), "floor") => Some(Builtin::Floor),
        (Head::Prim(Prim::F64), "to_bits") => Some(Builtin::ToBits),
        _ => None,
    }
}
