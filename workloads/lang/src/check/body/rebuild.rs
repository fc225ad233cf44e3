//! Makes a tree of a body whose expressions are tangled, and a function of each closure that has a type of its own.

use rustc_hash::FxHashMap;
use thin_vec::ThinVec;

use super::closures::OwnClosure;
use crate::check::Checker;
use crate::check::items::derived::derived;
use crate::syntax::Extent;
use crate::tree::{AdtId, Body, Expr, ExprId, ExprKind, Field, FnId, Function, Local, LocalId, Span, TraitRef};
use crate::types::{Head, Ty, Types};

/// Copies part of a body to a new one, which has only the locals that this part names.
struct Copier<'a> {
    old: &'a Body,
    types: &'a Types,
    new: Body,
    locals: FxHashMap<LocalId, LocalId>,
}

impl<'a> Copier<'a> {
    fn new(old: &'a Body, types: &'a Types) -> Self {
        let new = Body { locals: Default::default(), exprs: Default::default(), root: old.root };
        Copier { old, types, new, locals: FxHashMap::default() }
    }

    fn local(&mut self, old: LocalId) -> LocalId {
        *self.locals.entry(old).or_insert_with(|| self.new.locals.push(self.old.locals[old].clone()))
    }

    fn push(&mut self, kind: ExprKind, ty: Ty, span: Span) -> ExprId {
        self.new.exprs.push(Expr { kind, ty, span })
    }

    fn copy(&mut self, id: ExprId) -> ExprId {
        let Expr { mut kind, ty, span } = self.old[id].clone();
        match &mut kind {
            ExprKind::Closure(closure) if self.types.head(ty) != Head::Fn => {
                let fields = (0..).zip(&closure.captures).map(|(index, &capture)| {
                    let local = self.local(capture);
                    (index, self.push(ExprKind::Local(local), self.new.locals[local].ty, span))
                });
                let fields = fields.collect();
                return self.push(ExprKind::Construct { variant: 0, fields }, ty, span);
            }
            ExprKind::Closure(closure) => {
                closure.params.iter_mut().chain(&mut closure.captures).for_each(|local| *local = self.local(*local));
            }
            ExprKind::Local(local) | ExprKind::Let(local, _) | ExprKind::For { counter: local, .. } => {
                *local = self.local(*local);
            }
            ExprKind::Declare(local) => {
                *local = self.local(*local);
                self.new.locals[*local].mutable = true;
            }
            ExprKind::Match(_, arms) => {
                arms.iter_mut()
                    .flat_map(|arm| &mut arm.bindings)
                    .flatten()
                    .for_each(|local| *local = self.local(*local));
            }
            _ => {}
        }
        crate::deep(|| kind.for_each_child_mut(|child| *child = self.copy(*child)));
        self.push(kind, ty, span)
    }
}

impl Checker<'_> {
    pub fn rebuild(&mut self, function: FnId, body: Body) -> Body {
        if !self.body.is_tangled {
            return body;
        }
        for (adt, closure) in std::mem::take(&mut self.body.own_closures) {
            self.lift(function, &body, adt, &closure);
        }
        let mut copier = Copier::new(&body, &self.terms.types);
        (0..self.program.functions[function].params.len()).for_each(|index| _ = copier.local(LocalId::new(index)));
        Body { root: copier.copy(body.root), ..copier.new }
    }

    /// Gives a closure's type its fields, and the impl of `Fn` whose member is the closure's body.
    fn lift(&mut self, function: FnId, body: &Body, adt: AdtId, own: &OwnClosure) {
        let Expr { kind: ExprKind::Closure(closure), ty: self_ty, span } = &body[own.expr] else {
            unreachable!("only a closure has a type of its own")
        };
        let (self_ty, span, unit) = (*self_ty, *span, self.terms.closed(self.terms.unit));
        let captures = closure.captures.iter().map(|&local| &body.locals[local]);
        self.program.adts[adt].variants[0].fields =
            captures.map(|it| Field { name: it.name.clone(), ty: it.ty }).collect();

        let mut copier = Copier::new(body, &self.terms.types);
        let receiver = copier.new.locals.push(Local { name: "self".into(), ty: self_ty, mutable: false });
        closure.params.iter().for_each(|&param| _ = copier.local(param));
        let params = copier.new.locals.iter().map(|local| local.ty).collect();
        let mut statements = ThinVec::new();
        for (index, &capture) in (0..).zip(&closure.captures) {
            let local = copier.local(capture);
            copier.new.locals[local].mutable = false;
            let holder = copier.push(ExprKind::Local(receiver), self_ty, span);
            let value = copier.push(ExprKind::Field(holder, index), body.locals[capture].ty, span);
            statements.push(copier.push(ExprKind::Let(local, value), unit, span));
        }
        let tail = copier.copy(closure.body);
        let root = copier.push(ExprKind::Block { statements, tail: Some(tail) }, body[closure.body].ty, span);
        let call = derived("call".into(), span, params, Body { root, ..copier.new });

        let generics = self.program.functions[function].generics.clone();
        let of_trait = TraitRef { id: own.of_trait, args: self.terms.closed_all(&own.signature) };
        let owner =
            self.add_impl(generics.clone(), self_ty, Some(of_trait), Extent { start: span.start, end: span.end });
        let call = self.add_derived(Function { owner: Some(owner), generics, has_self: true, ..call });
        self.program.impls[owner].functions.push(call);
    }
}
