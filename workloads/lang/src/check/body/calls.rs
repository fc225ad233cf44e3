//! Checks calls.

use smallvec::{SmallVec, smallvec};
use thin_vec::ThinVec;

use super::expressions::Typed;
use super::operators::Need;
use super::paths::Meaning;
use crate::check::terms::{Term, TermList};
use crate::check::{Checked, Checker, Reported, counted};
use crate::syntax::Extent;
use crate::syntax::ast::{NodeId, NodeKind, Path};
use crate::tree::{Builtin, ExprId, ExprKind, FnId, Method, TraitId};
use crate::types::{Head, Prim, Tys};

pub enum Target {
    Function(FnId, TermList),
    Method(TraitId, u32, TermList),
    Builtin(Builtin),
    Variant(u32),
    Value(ExprId),
}

pub struct Callee {
    pub target: Target,
    /// The parameters, and then the result.
    pub signature: TermList,
    pub receiver: Option<ExprId>,
    pub at: Extent,
}

#[derive(Clone, Copy)]
pub enum Arg {
    Written(NodeId),
    Checked(ExprId),
}

pub fn written(args: &[NodeId]) -> SmallVec<[Arg; 4]> {
    args.iter().copied().map(Arg::Written).collect()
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
        self.apply(callee, &written(args), expected)
    }

    pub fn apply(&mut self, callee: Checked<Callee>, args: &[Arg], expected: Term) -> Typed {
        let Callee { target, signature, receiver, at } = callee.map_err(|_| self.check_unused(args))?;
        let first = usize::from(receiver.is_some());
        let (&result, params) = signature[first..].split_last().expect("there is a result");
        if params.len() != args.len() {
            let message = format!("this call takes {}", counted(params.len(), "argument"));
            self.error(at, message, format!("{} given", args.len()));
            return Err(self.check_unused(args));
        }
        // A parameter that the receiver or `::<...>` has made a function type takes a closure as a value of that.
        let takes_value: SmallVec<[bool; 8]> =
            params.iter().map(|&param| self.terms.head(param) == Some(Head::Fn)).collect();
        let result = self.fit(result, expected, at);
        let args = args.iter().enumerate().map(|(index, &arg)| match arg {
            Arg::Written(node) if takes_value[index] => self.check(node, params[index]),
            _ => self.argument(&target, first + index, arg, params[index]),
        });
        let args: ThinVec<ExprId> = receiver.into_iter().chain(args).collect();

        let kind = match target {
            Target::Function(function, type_args) => ExprKind::Call(self.body.next_names(function, &type_args), args),
            Target::Method(of, index, type_args) => {
                self.body.next_has_args(&type_args);
                ExprKind::CallTrait(Box::new(Method { of, index, args: Tys::default() }), args)
            }
            Target::Builtin(Builtin::ToStr) if self.terms.head(signature[0]) == Some(Head::Prim(Prim::Bool)) => {
                let [then, otherwise] = ["true", "false"].map(|text| self.push(ExprKind::Str(text.into()), result, at));
                ExprKind::If { condition: args[0], then, otherwise: Some(otherwise) }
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

    fn check_unused(&mut self, args: &[Arg]) -> Reported {
        self.check_leftovers(
            args.iter().filter_map(|&arg| if let Arg::Written(node) = arg { Some(node) } else { None }),
        )
    }

    fn argument(&mut self, target: &Target, position: usize, arg: Arg, param: Term) -> ExprId {
        let node = match arg {
            Arg::Written(node) => node,
            Arg::Checked(value) => {
                self.fit(self.type_of(value), param, self.extent(value));
                return value;
            }
        };
        if self.is_function_literal(node)
            && let Some((of_trait, signature)) = self.fn_bound_at(target, position)
        {
            return self.own_closure(node, param, of_trait, signature);
        }
        self.check(node, param)
    }

    /// The `Fn` bound of a parameter whose type is a type parameter, with its arguments in this call.
    fn fn_bound_at(&mut self, target: &Target, position: usize) -> Option<(TraitId, TermList)> {
        let (declared, generics, args) = match target {
            Target::Function(id, args) => {
                let function = &self.program.functions[*id];
                (function.params[position], &function.generics, args)
            }
            Target::Method(of, index, args) => {
                let method = &self.program.traits[*of].methods[*index as usize];
                (method.params[position].1, &method.generics, args)
            }
            _ => return None,
        };
        let Head::Param(index) = self.terms.types.head(declared) else { return None };
        let param = &generics[(index as usize).checked_sub(args.len() - generics.len())?];
        let bound = param.bounds.iter().find(|bound| self.is_fn_trait(bound.id))?;
        Some((bound.id, self.terms.instantiate_all(&bound.args, args)))
    }

    fn named_callee(&mut self, path: &Path, at: Extent) -> Checked<Callee> {
        let meaning = self.meaning(path)?;
        self.callee_of(meaning, path, at)
    }

    pub fn callee_of(&mut self, meaning: Meaning, path: &Path, at: Extent) -> Checked<Callee> {
        Ok(match meaning {
            Meaning::Variant(adt, variant, args) if self.has_parentheses(adt, variant) => {
                let fields = 0..self.program.adts[adt].variants[variant as usize].fields.len();
                let mut signature: TermList = fields.map(|field| self.field_type(adt, variant, field, &args)).collect();
                signature.push(self.terms.apply(Head::Adt(adt), &args));
                Callee { target: Target::Variant(variant), signature, receiver: None, at }
            }
            Meaning::Function(..) | Meaning::Method(..) | Meaning::Builtin(..) => {
                self.function_callee(meaning, None, at)
            }
            other => {
                let (kind, ty) = self.value(other, path)?;
                let value = self.push(kind, ty, at);
                self.value_callee(value)?
            }
        })
    }

    /// Asks for the bounds of a function, a trait's method or a built-in.
    pub fn function_callee(&mut self, meaning: Meaning, receiver: Option<ExprId>, at: Extent) -> Callee {
        let (signature, target) = match meaning {
            Meaning::Function(id, args) => {
                self.require_bounds(id, &args, at);
                (self.function_signature(id, &args), Target::Function(id, args))
            }
            Meaning::Method(of, index, args) => {
                self.require_method(of, index, &args, at);
                (self.method_signature(of, index, &args), Target::Method(of, index, args))
            }
            Meaning::Builtin(builtin, args) => (self.builtin_signature(builtin, &args), Target::Builtin(builtin)),
            _ => unreachable!("that is no function"),
        };
        Callee { target, signature, receiver, at }
    }

    fn value_callee(&mut self, value: ExprId) -> Checked<Callee> {
        let (ty, at) = (self.type_of(value), self.extent(value));
        let head = self.known_head(value, "a callee")?;
        if head == Head::Fn {
            return Ok(Callee { target: Target::Value(value), signature: self.terms.args(ty), receiver: None, at });
        }
        let Some((of_trait, mut signature)) = self.fn_bound_of(head) else {
            let label = if let Head::Param(_) = head { "it has no bound `Fn(...)`" } else { "not a function" };
            let message = format!("{} cannot be called", self.describe(ty));
            return Err(if let Head::Param(_) = head {
                self.missing(at, message, label)
            } else {
                self.error(at, message, label)
            });
        };
        signature.insert(0, ty);
        Ok(Callee { target: Target::Method(of_trait, 0, signature.clone()), signature, receiver: Some(value), at })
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

    /// `args` has the built-in's type argument, or the type of its first parameter.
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
            Builtin::Slice => smallvec![args[0], terms.prim(Prim::I64), terms.prim(Prim::I64), terms.str],
            Builtin::ToBits => smallvec![args[0], terms.prim(Prim::U64)],
            Builtin::Repeat => unreachable!("`[x; n]` is not written as a call"),
        }
    }
}
