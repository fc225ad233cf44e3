//! Checks an expression against the type that its context expects, and the forms that build or read data.
//!
//! Gen converts nothing implicitly, so an expected type is always unified as early as possible.

use smallvec::{SmallVec, smallvec};
use thin_vec::{ThinVec, thin_vec};

use super::calls::Arg;
use super::loops::Jump;
use crate::check::terms::{Class, PRIM_ARRAY, Term};
use crate::check::written::Omitted;
use crate::check::{Checked, Checker, Reported};
use crate::syntax::Extent;
use crate::syntax::ast::{self, Infix, Literal, LiteralKind, NodeId, NodeKind, Segment};
use crate::tree::{AdtId, AdtKind, Builtin, ExprId, ExprKind};
use crate::types::{Head, Prim};

/// An expression whose parts have been pushed, and its type.
pub type Typed = Checked<(ExprKind, Term)>;

impl<'s> Checker<'s> {
    pub fn node(&self, id: NodeId) -> &'s ast::Node {
        &self.scope.unit.ast.nodes[id]
    }

    pub fn check(&mut self, id: NodeId, expected: Term) -> ExprId {
        let node = self.node(id);
        let checked = crate::deep(|| self.check_node(node, expected));
        self.push_typed(checked, expected, node.at)
    }

    /// Pushes an expression whose parts have been checked, and unifies its type with `expected`.
    pub fn push_typed(&mut self, checked: Typed, expected: Term, at: Extent) -> ExprId {
        let (kind, found) = self.or_error(checked);
        let ty = self.fit(found, expected, at);
        self.push(kind, ty, at)
    }

    /// Whether an expression is one of the commonest forms, which learn nothing from an open expected type.
    pub fn ignores_expectation(&self, id: NodeId) -> bool {
        use NodeKind::{Field, Literal, Name};
        matches!(self.node(id).kind, Literal(_) | Name | Field(..) | NodeKind::Infix { operator: Infix::Assign(_), .. })
    }

    pub fn infer(&mut self, id: NodeId) -> (ExprId, Term) {
        let checked = if self.ignores_expectation(id) {
            let node = self.node(id);
            let checked = crate::deep(|| self.check_node(node, Term::Error));
            let (kind, ty) = self.or_error(checked);
            self.push(kind, ty, node.at)
        } else {
            let open = self.terms.fresh();
            self.check(id, open)
        };
        (checked, self.type_of(checked))
    }

    fn or_error(&mut self, checked: Typed) -> (ExprKind, Term) {
        checked.unwrap_or_else(|Reported| {
            // It might have diverged, and then its block needs no tail.
            self.body.diverges = true;
            self.hidden_error();
            (ExprKind::Unit, Term::Error)
        })
    }

    pub fn check_prim(&mut self, id: NodeId, prim: Prim) -> ExprId {
        self.check(id, self.terms.prim(prim))
    }

    /// Looks for errors in the parts of an expression that has failed.
    pub fn check_leftovers(&mut self, nodes: impl IntoIterator<Item = NodeId>) -> Reported {
        nodes.into_iter().for_each(|node| _ = self.check(node, Term::Error));
        Reported
    }

    fn check_node(&mut self, node: &'s ast::Node, expected: Term) -> Typed {
        let at = node.at;
        match node.kind {
            NodeKind::Literal(kind) => Ok(self.literal(Literal { at, kind }, expected)),
            NodeKind::Unit => Ok((ExprKind::Unit, self.terms.unit)),
            NodeKind::Name => self.path_value(&at.into()),
            NodeKind::Path(ref path) => self.path_value(path),
            NodeKind::Record(ref record) => self.record(&record.name, &record.list, expected),
            NodeKind::Tuple(ref fields) => Ok(self.tuple_value(fields, at, expected)),
            NodeKind::Closure(ref closure) => Ok(self.closure(closure, at, expected)),
            NodeKind::Call(callee, ref args) => self.call(callee, args, expected),
            NodeKind::MethodCall(receiver, ref call) => self.method_call(receiver, &call.name, &call.list, expected),
            NodeKind::Field(base, name) => self.field(base, name),
            NodeKind::Index(base, index) => self.index(base, index, expected),
            NodeKind::Repeat(element, length) => self.repeat(element, length, expected),
            NodeKind::Unary(op, operand) => self.unary(op, operand, at, expected),
            NodeKind::Infix { operator, operator_start: start, operator_len, left, right } => {
                let operator_at = Extent { start, end: start + u32::from(operator_len) };
                self.infix(operator, operator_at, [left, right], expected)
            }
            NodeKind::Cast(operand, ref ty) => self.cast(operand, ty),
            NodeKind::Try(operand) => self.early_exit(operand, at),
            NodeKind::Test(..) => unreachable!("the `if` or `while` around it checks it"),
            NodeKind::Block(ref statements, tail) => self.block(statements, tail, at, expected),
            NodeKind::If { condition, then, otherwise } => Ok(self.if_else(condition, then, otherwise, expected)),
            NodeKind::Match(subject, ref arms) => Ok(self.match_arms(subject, arms, at, expected)),
            NodeKind::Loop(ref parts) => Ok(self.any_loop(parts, at, expected)),
            NodeKind::Break(label) => self.jump(Jump::Break, label, at, expected),
            NodeKind::Continue(label) => self.jump(Jump::Continue, label, at, expected),
            NodeKind::Return(value) => Ok(self.return_value(value, at, expected)),
        }
    }

    pub fn literal(&mut self, literal: Literal, expected: Term) -> (ExprKind, Term) {
        let kind = match literal.kind {
            LiteralKind::Bool(value) => ExprKind::Literal(value.into()),
            LiteralKind::Byte(value) => ExprKind::Literal(value.into()),
            LiteralKind::Str => self.string(literal),
            LiteralKind::Number(number) => {
                self.body.next_is_number(number);
                ExprKind::Literal(0)
            }
        };
        (kind, self.literal_type(literal, expected))
    }

    pub fn literal_type(&mut self, literal: Literal, expected: Term) -> Term {
        let number = match literal.kind {
            LiteralKind::Bool(_) => return self.terms.prim(Prim::Bool),
            LiteralKind::Byte(_) => return self.terms.prim(Prim::U8),
            LiteralKind::Str => return self.terms.str,
            LiteralKind::Number(number) => number,
        };
        let class = if number.is_float { Class::Float } else { Class::Integer };
        match number.suffix {
            Some(prim) => self.terms.prim(prim),
            None if self.terms.head(expected).is_some_and(|head| class.admits(head)) => expected,
            None if self.terms.class(expected) == Some(class) => expected,
            None => self.terms.variable(class),
        }
    }

    /// The struct or class that `head` is.
    fn record_adt(&self, head: Head) -> Option<AdtId> {
        if let Head::Adt(id) = head { (self.program.adts[id].kind != AdtKind::Enum).then_some(id) } else { None }
    }

    pub fn field_type(&mut self, adt: AdtId, variant: u32, field: usize, args: &[Term]) -> Term {
        self.terms.instantiate(self.program.adts[adt].variants[variant as usize].fields[field].ty, args)
    }

    /// The struct or class that stands before `{ ... }`.
    pub fn record_type(&mut self, name: &Segment) -> Checked<(Term, AdtId)> {
        let ty = self.named_type(name, Omitted::Inferred)?;
        let adt = self.record_adt(self.terms.head(ty).ok_or(Reported)?);
        let message = |this: &Self| format!("{} is not a struct or class", this.describe(ty));
        Ok((ty, adt.ok_or_else(|| self.error(name.name, message(self), "it has no named fields"))?))
    }

    fn record(&mut self, name: &Segment, fields: &[(Extent, NodeId)], expected: Term) -> Typed {
        let named = self.record_type(name);
        let (ty, adt) = named.map_err(|_| self.check_leftovers(fields.iter().map(|&(_, value)| value)))?;
        let args = self.terms.args(ty);
        let fitted = self.fit(ty, expected, name.name);

        let mut given: SmallVec<[bool; 16]> = smallvec![false; self.program.adts[adt].variants[0].fields.len()];
        let mut values = ThinVec::with_capacity(fields.len());
        for &(field, value) in fields {
            let index = self.field_index(ty, Some(adt), field).and_then(|index| {
                if std::mem::replace(&mut given[index as usize], true) {
                    return Err(self.error(
                        field,
                        format!("the field `{}` is given twice", self.text(field)),
                        "again here",
                    ));
                }
                Ok(index)
            });
            let field_ty = index.map_or(Term::Error, |index| self.field_type(adt, 0, index as usize, &args));
            let value = self.check(value, field_ty);
            values.extend(index.map(|index| (index, value)));
        }
        if values.len() < fields.len() {
            return Err(Reported);
        }
        if let Some(lacking) = given.iter().position(|&given| !given) {
            let message = format!("the field `{}` is missing", self.program.adts[adt].variants[0].fields[lacking].name);
            self.error(name.name, message, "every field needs a value");
        }
        Ok((ExprKind::Construct { variant: 0, fields: values }, fitted))
    }

    pub fn field_index(&mut self, ty: Term, adt: Option<AdtId>, name: Extent) -> Checked<u32> {
        let text = self.text(name);
        adt.and_then(|adt| self.names.parts.get(&(adt, text)).copied()).ok_or_else(|| {
            let is_method = adt.is_some_and(|adt| self.names.members.contains_key(&(Head::Adt(adt), text)));
            let label = if is_method { "a member of that name is not a field" } else { "unknown field" };
            self.error(name, format!("{} has no field `{text}`", self.describe(ty)), label)
        })
    }

    fn field(&mut self, base: NodeId, name: Extent) -> Typed {
        let (base, ty) = self.infer(base);
        let head = self.known_head(base, "a value whose field is read")?;
        let adt = self.record_adt(head);
        let index = self.field_index(ty, adt, name)?;
        let args = self.terms.args(ty);
        Ok((ExprKind::Field(base, index), self.field_type(adt.ok_or(Reported)?, 0, index as usize, &args)))
    }

    fn index(&mut self, base: NodeId, index: NodeId, expected: Term) -> Typed {
        let (base, _) = self.infer(base);
        if self.indexes_by_methods(base).map_err(|_| self.check_leftovers([index]))? {
            return self.call_get(base, Arg::Written(index), expected);
        }
        self.element(base, index)
    }

    /// An element of an array or a byte of a `str`. The constructor of `base`'s type is known.
    pub fn element(&mut self, base: ExprId, index: NodeId) -> Typed {
        let ty = self.type_of(base);
        let element = match self.terms.head(ty) {
            Some(Head::Array | PRIM_ARRAY) => Ok(self.terms.args(ty)[0]),
            Some(Head::Str) => Ok(self.terms.prim(Prim::U8)),
            _ => {
                let message = format!("{} cannot be indexed", self.describe(ty));
                Err(self.error(self.extent(base), message, "not an array or a `str`"))
            }
        };
        Ok((ExprKind::Index(base, self.check_prim(index, Prim::I64)), element?))
    }

    fn tuple_value(&mut self, fields: &[NodeId], at: Extent, expected: Term) -> (ExprKind, Term) {
        let types = self.terms.fresh_list(fields.len());
        let ty = self.tuple(&types, at);
        // A mismatch is reported once the fields' types are known.
        if self.terms.head(expected).is_none_or(|head| Some(head) == self.terms.head(ty)) {
            self.unify(ty, expected);
        }
        let fields = (0..).zip(fields).zip(types).map(|((index, &field), ty)| (index, self.check(field, ty)));
        (ExprKind::Construct { variant: 0, fields: fields.collect() }, ty)
    }

    fn repeat(&mut self, element: NodeId, length: NodeId, expected: Term) -> Typed {
        let is_array = self.terms.head(expected) == Some(PRIM_ARRAY);
        let element_ty = if is_array { self.terms.args(expected)[0] } else { self.terms.fresh() };
        let (element, length) = (self.check(element, element_ty), self.check_prim(length, Prim::I64));
        Ok((
            ExprKind::Builtin(Builtin::Repeat, thin_vec![element, length]),
            self.prim_array(element_ty, self.extent(element))?,
        ))
    }

    pub fn written_or_fresh(&mut self, ty: Option<&ast::Type>) -> Term {
        match ty {
            Some(ty) => self.written_type(ty),
            None => self.terms.fresh(),
        }
    }
}
