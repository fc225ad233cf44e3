//! The methods of the built-in trait `Number`, which a program writes as operators and casts.

use super::BinaryOp;
use crate::types::Prim;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberMethod {
    Binary(BinaryOp),
    Neg,
    To(Prim),
    /// Takes no `self`. Every number widens to one of three primitives without loss.
    From(Prim),
    /// These two take `self`, and say which of those three a value widens to.
    IsFloat,
    IsSigned,
}

impl NumberMethod {
    pub const ALL: [NumberMethod; 22] = {
        use NumberMethod::*;
        [
            Binary(BinaryOp::Add),
            Binary(BinaryOp::Sub),
            Binary(BinaryOp::Mul),
            Binary(BinaryOp::Div),
            Binary(BinaryOp::Eq),
            Binary(BinaryOp::Ne),
            Binary(BinaryOp::Lt),
            Binary(BinaryOp::Le),
            Binary(BinaryOp::Gt),
            Binary(BinaryOp::Ge),
            Neg,
            To(Prim::U8),
            To(Prim::I32),
            To(Prim::I64),
            To(Prim::U64),
            To(Prim::F32),
            To(Prim::F64),
            From(Prim::I64),
            From(Prim::U64),
            From(Prim::F64),
            IsFloat,
            IsSigned,
        ]
    };

    /// Its position in the trait; `None` for an operator that a `Number` lacks.
    pub fn index(self) -> Option<u32> {
        Self::ALL.iter().position(|&method| method == self).map(|index| index as u32)
    }

    pub fn name(self) -> String {
        match self {
            NumberMethod::Binary(op) => format!("{op:?}").to_lowercase(),
            NumberMethod::Neg => "neg".into(),
            NumberMethod::To(prim) => format!("to_{}", prim.name()),
            NumberMethod::From(prim) => format!("from_{}", prim.name()),
            NumberMethod::IsFloat => "is_float".into(),
            NumberMethod::IsSigned => "is_signed".into(),
        }
    }
}
