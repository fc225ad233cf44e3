//! Methods that operators call, and arithmetic on a parameter with the bound `Number`.

use super::Generator;
use super::bounds::NUMBER;
use super::calls::{Callable, Form};
use super::topics::Topic;
use super::types::Kind;
use crate::ty::{BOOL, Head, Ty, UNIT};

/// A program declares each at most once, so no call is ambiguous. `get` comes with `set`.
pub const OPERATOR_METHODS: [&str; 9] = ["add", "sub", "mul", "div", "rem", "neg", "equals", "less", "get"];

impl Generator<'_> {
    /// Often the signatures of one more operator, over the type parameters in scope.
    pub(super) fn operator_signatures(&mut self, form: &Form, owner: &Ty) -> Option<Vec<Callable>> {
        if self.operators.is_empty() || !self.tries(Topic::Operators, 70) {
            return None;
        }
        let name = self.operators.swap_remove(self.dice.range(0..=self.operators.len() - 1));
        let method = |name: &str, others: &[&Ty], result: &Ty| {
            let params = [&owner].into_iter().chain(others).map(|&ty| ty.clone()).collect();
            Callable::new(name.to_owned(), form.clone(), self.scope.generics.clone(), params, result.clone())
        };
        Some(match name {
            "neg" => vec![method(name, &[], owner)],
            "equals" | "less" => vec![method(name, &[owner], &BOOL)],
            "get" => {
                let (index, element) = (self.any_type(1), self.any_number());
                vec![method("get", &[&index], &element), method("set", &[&index, &element], &UNIT)]
            }
            _ => vec![method(name, &[&self.dice.pick(&[owner.clone(), self.any_type(0)])], owner)],
        })
    }

    /// A call of this instance of a method as an operator, if it has one.
    pub(super) fn operator_call(&self, method: &Callable, values: &[String]) -> Option<String> {
        let receiver = method.params.first()?;
        let is_class = self.kind(receiver) == Some(Kind::Class);
        let takes_operators = matches!(receiver.head, Head::Named(_) | Head::Tuple(_) | Head::Param(_));
        if !takes_operators || self.implements(receiver, &NUMBER) {
            return None;
        }
        let symbol = match (method.name.as_str(), values) {
            ("neg", [x]) => return Some(format!("(-{x})")),
            ("get", [x, index]) => return Some(format!("({x}[{index}])")),
            ("set", [x, index, value]) => {
                return Some(format!("({{ {x}[{index}] {}= {value}; }})", self.dice.pick(&["", "+", "*"])));
            }
            ("equals", [x, y]) if !is_class => return Some(format!("({x} {} {y})", self.dice.pick(&["==", "!="]))),
            ("less", [x, y]) => return Some(format!("({x} {} {y})", self.dice.pick(&["<", "<=", ">", ">="]))),
            ("add", _) => "+",
            ("sub", _) => "-",
            ("mul", _) => "*",
            ("div", _) => "/",
            ("rem", _) => "%",
            _ => return None,
        };
        let (x, y) = (&values[0], &values[1]);
        Some(match self.dice.percent(30) {
            true => format!("({{ let mut operand = {x}; operand {symbol}= {y}; operand }})"),
            false => format!("({x} {symbol} {y})"),
        })
    }

    /// A number, or often a parameter in scope with the bound `Number`.
    pub(super) fn any_numeric(&self) -> Ty {
        let params = Ty::params(self.scope.generics.len()).into_iter().filter(|ty| self.implements(ty, &NUMBER));
        self.dice.recent(params).filter(|_| self.dice.percent(60)).unwrap_or_else(|| self.any_number())
    }

    pub(super) fn generic_arithmetic(&mut self, ty: &Ty, depth: i32) -> String {
        let left = self.expression(ty, depth);
        match self.dice.range(0..=6) {
            0 => format!("(-{left})"),
            1 => format!("({left} / ({} as {ty}))", self.dice.pick(&[-1, 2, 3, 7])),
            2 | 3 => format!("({left} + ({} as {ty}))", self.expression(&self.any_numeric(), depth)),
            _ => format!("({left} {} {})", self.dice.pick(&["+", "-", "*"]), self.expression(ty, depth)),
        }
    }
}
