//! An expression of the target language, with what it takes to nest it without needless parentheses.

use std::fmt;

use itertools::Itertools;
use monobox_lang::tree::BinaryOp;

/// How tightly an expression binds. The languages agree on this much.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    /// Conditionals, bit operations and whatever else is clearer in parentheses.
    Loose,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Prefix,
    Postfix,
}

#[derive(Clone, Debug)]
pub struct Code {
    pub text: String,
    pub binding: Binding,
    /// The bits of a literal.
    pub literal: Option<u64>,
    /// What this expression merely converts, so that converting back can be left out.
    pub original: Option<Box<Code>>,
}

impl Code {
    pub fn new(binding: Binding, text: impl Into<String>) -> Code {
        Code { text: text.into(), binding, literal: None, original: None }
    }

    /// A name, or anything else that needs no parentheses.
    pub fn atom(text: impl Into<String>) -> Code {
        Code::new(Binding::Postfix, text)
    }

    pub fn number(text: String) -> Code {
        Code::new(if text.starts_with('-') { Binding::Prefix } else { Binding::Postfix }, text)
    }

    pub fn call<'a>(callee: impl fmt::Display, args: impl IntoIterator<Item = &'a Code>) -> Code {
        Code::atom(format!("{callee}({})", args.into_iter().format(", ")))
    }

    pub fn member(&self, name: impl fmt::Display) -> Code {
        Code::atom(format!("{}.{name}", self.within(Binding::Postfix)))
    }

    pub fn method<'a>(&self, name: impl fmt::Display, args: impl IntoIterator<Item = &'a Code>) -> Code {
        Code::call(self.member(name), args)
    }

    pub fn prefix(&self, operator: impl fmt::Display) -> Code {
        Code::new(Binding::Prefix, format!("{operator}{}", self.within(Binding::Postfix)))
    }

    pub fn infix(&self, op: BinaryOp, right: &Code) -> Code {
        use Binding::*;
        let (binding, left_side, right_side) = match op {
            BinaryOp::Add | BinaryOp::Sub => (Sum, Sum, Product),
            BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem => (Product, Product, Prefix),
            _ if compares(op) => (Comparison, Sum, Sum),
            _ => (Loose, Prefix, Prefix),
        };
        Code::new(binding, format!("{} {} {}", self.within(left_side), symbol(op), right.within(right_side)))
    }

    pub fn and(&self, right: &Code) -> Code {
        Code::new(Binding::And, format!("{} && {}", self.within(Binding::And), right.within(Binding::And)))
    }

    pub fn or(&self, right: &Code) -> Code {
        Code::new(Binding::Or, format!("{} || {}", self.within(Binding::Or), right.within(Binding::Or)))
    }

    pub fn converted_from(self, original: Code) -> Code {
        Code { original: Some(Box::new(original)), ..self }
    }

    /// Java's `null` looks like one, but has no type.
    pub fn is_name(&self) -> bool {
        self.text != "null" && self.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    /// The text as the operand of something that binds as tightly as `context`.
    pub fn within(&self, context: Binding) -> String {
        if self.binding < context { format!("({self})") } else { self.text.clone() }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

pub fn compares(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Eq | BinaryOp::Ne | BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge)
}

pub fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Div => "/",
        BinaryOp::Rem => "%",
        BinaryOp::BitAnd => "&",
        BinaryOp::BitOr => "|",
        BinaryOp::BitXor => "^",
        BinaryOp::Shl => "<<",
        BinaryOp::Shr => ">>",
        BinaryOp::Eq => "==",
        BinaryOp::Ne => "!=",
        BinaryOp::Lt => "<",
        BinaryOp::Le => "<=",
        BinaryOp::Gt => ">",
        BinaryOp::Ge => ">=",
    }
}

/// `<a, b>`, or nothing for an empty list.
pub fn angled<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let list = items.into_iter().join(", ");
    if list.is_empty() { list } else { format!("<{list}>") }
}
