//! Checks closures, and functions that are named as values. Either has a type of its own where an `Fn` bound takes it.

use super::Frame;
use super::calls::{Arg, Callee};
use super::expressions::Typed;
use super::paths::Meaning;
use crate::check::terms::{Class, Term, TermList};
use crate::check::{Checker, counted};
use crate::syntax::Extent;
use crate::syntax::ast::{self, NodeId, NodeKind, Path};
use crate::tree::{Adt, AdtKind, AdtOrigin, Closure, ExprId, ExprKind, TraitId, TraitOrigin, Variant};
use crate::types::Head;

/// A closure whose type is a struct. Until its body is closed, that has no fields and no impl.
#[derive(Clone)]
pub struct OwnClosure {
    pub expr: ExprId,
    pub of_trait: TraitId,
    /// The parameters, and then the result.
    pub signature: TermList,
}

impl Checker<'_> {
    pub fn closure(&mut self, closure: &ast::Closure, at: Extent, expected: Term) -> (ExprKind, Term) {
        self.refuse_repeated_params(&closure.params);
        let written = closure.params.iter().map(|param| &param.ty).chain([&closure.result]);
        let signature: TermList = written.map(|ty| self.written_or_fresh(ty.as_ref())).collect();
        let ty = self.terms.apply(Head::Fn, &signature);
        let ty = self.fit(ty, expected, at);
        let (&result, params) = signature.split_last().expect("a signature has a result");
        if ty == Term::Error || expected == Term::Error {
            params.iter().for_each(|&param| self.terms.poison(param, Class::Any));
        }
        let (params, body) = self.frame(&closure.params, params, result, closure.body);
        let captures = self.body.frames.pop().into_iter().flat_map(|frame| frame.captures).collect();
        (ExprKind::Closure(Box::new(Closure { params, captures, body })), ty)
    }

    /// `|a, b| callee(a, b)`.
    pub fn calling_closure(&mut self, callee: Callee) -> Typed {
        let (signature, at) = (callee.signature.clone(), callee.at);
        let (&result, params) = signature.split_last().expect("a signature has a result");
        self.body.frames.push(Frame::new(result));
        let params: Vec<_> = params.iter().map(|&ty| self.hidden_local("argument", ty, false)).collect();
        let args: Vec<_> = params.iter().map(|&param| Arg::Checked(self.read_local(param, at))).collect();
        let call = self.apply(Ok(callee), &args, result);
        self.body.frames.pop();
        let body = self.push(call?.0, result, at);
        let closure = Closure { params, captures: Vec::new(), body };
        Ok((ExprKind::Closure(Box::new(closure)), self.terms.apply(Head::Fn, &signature)))
    }

    pub fn is_fn_trait(&self, id: TraitId) -> bool {
        self.program.traits[id].origin == TraitOrigin::Fn
    }

    /// Whether an argument is a closure, or a path that can meet an `Fn` bound only by naming a function.
    pub fn is_function_literal(&self, id: NodeId) -> bool {
        let node = self.node(id);
        match node.kind {
            NodeKind::Closure(_) | NodeKind::Path(_) => true,
            NodeKind::Name => !self.body.visible.contains_key(self.text(node.at)),
            _ => false,
        }
    }

    /// Checks such an argument for a parameter of type `param`, whose bound is `of_trait` at `signature`.
    pub fn own_closure(&mut self, id: NodeId, param: Term, of_trait: TraitId, signature: TermList) -> ExprId {
        let (node, wanted) = (self.node(id), self.terms.apply(Head::Fn, &signature));
        let checked = crate::deep(|| match &node.kind {
            NodeKind::Closure(closure) if closure.params.len() + 1 != signature.len() => {
                let message = format!("this closure takes {}", counted(closure.params.len(), "parameter"));
                self.error(node.at, message, format!("its bound is {}", self.describe_trait(of_trait, &signature)));
                Err(self.check_leftovers([id]))
            }
            NodeKind::Closure(closure) => Ok(self.closure(closure, node.at, wanted)),
            NodeKind::Path(path) => self.named_function(path, node.at),
            _ => self.named_function(&node.at.into(), node.at),
        });
        let expr = self.push_typed(checked, wanted, node.at);
        if self.type_of(expr) == Term::Error || wanted == Term::Error {
            self.unify(param, Term::Error);
            self.poison_all(&signature);
            return expr;
        }
        let own = self.closure_type(node.at);
        let Some(Head::Adt(adt)) = self.terms.head(own) else { unreachable!("a closure's type is a struct") };
        self.body.own_closures.insert(adt, OwnClosure { expr, of_trait, signature });
        self.body.is_tangled = true;
        self.body.exprs[expr].ty = self.fit(own, param, node.at);
        expr
    }

    fn named_function(&mut self, path: &Path, at: Extent) -> Typed {
        match self.meaning(path)? {
            meaning @ Meaning::Function(..) => self.function_as_closure(meaning, path, at),
            other => self.value(other, path),
        }
    }

    pub fn function_as_closure(&mut self, meaning: Meaning, path: &Path, at: Extent) -> Typed {
        let callee = self.callee_of(meaning, path, at)?;
        self.calling_closure(callee)
    }

    fn closure_type(&mut self, at: Extent) -> Term {
        let (function, index) =
            (self.scope.function.expect("a closure stands in a body"), self.body.own_closures.len());
        let around = &self.program.functions[function];
        let name = format!("{}_closure{index}", around.name);
        let adt = self.program.adts.push(Adt {
            variants: vec![Variant { name: name.clone(), fields: Vec::new() }],
            name,
            span: self.span(at),
            kind: AdtKind::Struct,
            origin: AdtOrigin::Closure { function, index: index as u32 },
            params: around.generics.iter().map(|param| param.name.clone()).collect(),
            impls: Vec::new(),
        });
        self.at_own_params(Head::Adt(adt))
    }

    /// The `Fn` trait that a type parameter or a closure's own type has, with its arguments.
    pub fn fn_bound_of(&self, head: Head) -> Option<(TraitId, TermList)> {
        match head {
            Head::Param(index) => {
                self.scope.params[index as usize].bounds.iter().find(|it| self.is_fn_trait(it.0)).cloned()
            }
            Head::Adt(adt) => self.body.own_closures.get(&adt).map(|it| (it.of_trait, it.signature.clone())),
            _ => None,
        }
    }
}
