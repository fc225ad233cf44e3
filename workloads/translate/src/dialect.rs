//! What a language has to spell. The operands that it is given are already in a safe order and cannot diverge.
//!
//! The defaults are the forms of C and the languages that follow it.

use monobox_lang::tree::{BinaryOp, Builtin, Instance, Method, NumberMethod, StaticId, UnaryOp};
use monobox_lang::types::{Head, Prim, Ty, Tys};

use crate::code::{Binding, Code};
use crate::lines::Line;

/// A local, a parameter or a temporary.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Ty,
    pub mutable: bool,
}

/// Something to read or write, other than a variable.
pub enum Place<'a> {
    Static(StaticId, &'a Tys),
    Field { object: &'a Code, of: Ty, index: u32 },
    Element { array: &'a Code, of: Ty, index: &'a Code },
}

pub struct Lambda {
    /// The variable that it is declared as.
    pub variable: Variable,
    pub params: Vec<Variable>,
    pub captures: Vec<String>,
    pub result: Ty,
    pub body: Vec<Line>,
}

/// An arm of a `match`. Together the arms cover the enum, and none is dead.
pub struct Case {
    /// `None` for all the others.
    pub variant: Option<u32>,
    pub bindings: Vec<Option<Variable>>,
    pub body: Vec<Line>,
    pub reaches_end: bool,
}

pub struct Match {
    /// A variable.
    pub subject: Code,
    pub ty: Ty,
    pub cases: Vec<Case>,
    /// Whether an arm leaves the enclosing loop, which it could not from within a `switch`.
    pub breaks: bool,
}

pub trait Dialect {
    /// Whether the language evaluates operands and arguments from left to right.
    const ORDERS_OPERANDS: bool;
    /// Whether `store` may check an element's index before it evaluates the value.
    const CHECKS_INDEX_EARLY: bool = false;
    /// Whether a `break` or `continue` that leaves a labeled block has to name its loop.
    const NAMES_LOOPS: bool = false;
    /// What the name of a label starts with.
    const LABEL_PREFIX: &'static str = "";
    /// Whether `choose` can be spelled.
    const HAS_CONDITIONAL: bool = true;
    /// What ends a simple statement. The statements that a dialect spells have their end already.
    const END: &'static str = ";";
    /// The head of a loop that only a jump ends.
    const FOREVER: &'static str = "for (;;)";
    /// A statement that is known not to end, for a place that cannot be reached.
    const UNREACHABLE: &'static str;

    fn spell(&self, ty: Ty) -> String;

    fn literal(&self, prim: Prim, bits: u64) -> Code;
    fn text(&self, text: &str) -> Code;
    fn unit(&self) -> Code;
    fn unary(&self, op: UnaryOp, prim: Prim, operand: &Code) -> Code;
    /// `head` is that of the left operand's type.
    fn binary(&self, op: BinaryOp, head: Head, left: &Code, right: &Code) -> Code;
    fn cast(&self, from: Prim, to: Prim, operand: &Code) -> Code;
    /// An operator on a type parameter with the bound `Number`, if it is no call of that trait's method.
    fn number_operator(&self, _: NumberMethod, _: Ty, _: &[Code]) -> Option<Code> {
        None
    }

    /// The same for a cast from or to such a parameter.
    fn number_cast(&self, _from: Ty, _to: Ty, _: &Code) -> Option<Code> {
        None
    }

    /// `of` is the type of the array that is made, or else of the first argument. `panic` is spelled as a statement
    /// that is known not to end.
    fn builtin(&self, builtin: Builtin, of: Ty, args: &[Code]) -> Code;
    /// The fields are in the order of their declaration.
    fn construct(&self, ty: Ty, variant: u32, fields: &[Code]) -> Code;
    fn load(&self, place: &Place) -> Code;

    fn call(&self, callee: &Instance, args: &[Code]) -> Code;
    /// Calls a method of a type parameter's bound.
    fn call_bound(&self, method: &Method, args: &[Code]) -> Code;
    /// Calls a method that the `dyn` in `args[0]` looks up.
    fn call_dyn(&self, method: &Method, args: &[Code]) -> Code;
    /// Makes a `dyn` of the type `to`.
    fn make_dyn(&self, from: Ty, to: Ty, value: Code) -> Code;
    fn call_value(&self, callee: &Code, args: &[Code]) -> Code {
        Code::call(callee.within(Binding::Postfix), args)
    }

    /// A value on its way into a place whose type is a parameter.
    fn boxed(&self, value: Code, _: Ty) -> Code {
        value
    }

    /// A value on its way out of such a place.
    fn unboxed(&self, value: Code, _: Ty) -> Code {
        value
    }

    /// Whether a value of this type is held differently in such a place.
    fn needs_box(&self, _: Ty) -> bool {
        false
    }

    fn choose(&self, condition: &Code, then: &Code, otherwise: &Code) -> Code {
        let [condition, then, otherwise] = [condition, then, otherwise].map(|code| code.within(Binding::Or));
        Code::new(Binding::Loose, format!("{condition} ? {then} : {otherwise}"))
    }

    fn declare(&self, variable: &Variable, value: Option<&Code>) -> String {
        let value = value.map(|value| format!(" = {value}")).unwrap_or_default();
        format!("{} {}{value};", self.spell(variable.ty), variable.name)
    }

    fn store(&self, place: &Place, value: &Code) -> String;

    /// The head of an `if` or a `while`.
    fn guard(&self, keyword: &str, condition: &Code) -> String {
        format!("{keyword} ({condition})")
    }

    /// The head of a `for`. Evaluating `end` again gives the same value.
    fn count(&self, counter: &Variable, prim: Prim, start: &Code, end: &Code) -> String {
        let condition = self.binary(BinaryOp::Lt, Head::Prim(prim), &Code::atom(&counter.name), end);
        format!("for ({} {condition}; {}++)", self.declare(counter, Some(start)), counter.name)
    }

    /// A block that `leave` can end.
    fn labeled(&self, label: &str, body: Vec<Line>) -> Vec<Line> {
        vec![Line::block(format!("{label}:"), body)]
    }

    fn leave(&self, label: &str) -> String {
        format!("break {label};")
    }

    fn lambda(&self, lambda: Lambda) -> Line;
    fn select(&self, choice: Match) -> Vec<Line>;
}

/// A primitive's value in decimal, without a suffix.
pub fn decimal(prim: Prim, bits: u64) -> String {
    match prim {
        Prim::U8 | Prim::U64 => bits.to_string(),
        Prim::I32 => (bits as i32).to_string(),
        Prim::I64 => (bits as i64).to_string(),
        Prim::F32 => format!("{:?}", f32::from_bits(bits as u32)),
        Prim::F64 => format!("{:?}", f64::from_bits(bits)),
        Prim::Bool => (bits != 0).to_string(),
    }
}

/// Whether dividing by this needs no check: it is a literal other than 0 and -1.
pub fn is_plain_divisor(prim: Prim, divisor: &Code) -> bool {
    divisor.literal.is_some_and(|bits| bits != 0 && decimal(prim, bits) != "-1")
}

/// A literal shift count, masked to the width.
pub fn literal_count(prim: Prim, count: &Code) -> Option<Code> {
    count.literal.map(|bits| Code::atom((bits % u64::from(prim.bits())).to_string()))
}
