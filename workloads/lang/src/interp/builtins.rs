//! The built-in functions, and the operators on values that are not primitives.

use std::io::Write;

use super::calls::Frame;
use super::value::{Tag, Value, out_of_memory};
use super::{Exit, Flow, Interpreter, arithmetic, panic};
use crate::tree::{BinaryOp, Builtin, ExprId};

const CANONICAL_NAN: u64 = 0x7ff8_0000_0000_0000;
/// So many bytes of a new array or string count as one step.
const BYTES_PER_STEP: usize = 64;

impl<'a> Interpreter<'a> {
    #[inline(never)]
    pub(super) fn builtin(&mut self, frame: &Frame<'a>, builtin: Builtin, args: &[ExprId]) -> Flow {
        let mut values = [Value::UNIT; 3];
        for (value, &arg) in values.iter_mut().zip(args) {
            *value = self.eval(frame, arg)?;
        }
        self.apply_builtin(frame, builtin, args, values)
    }

    #[inline(never)]
    fn apply_builtin(&mut self, frame: &Frame, builtin: Builtin, args: &[ExprId], values: [Value; 3]) -> Flow {
        let [first, second, third] = values;
        let text = || arithmetic::text(self.prim(frame, args[0]), first.bits());
        let on_float = |function: fn(f64) -> f64| {
            let prim = self.prim(frame, args[0]);
            Value::Bits(arithmetic::round(prim, function(arithmetic::float(prim, first.bits()))))
        };
        Ok(match builtin {
            Builtin::Print => {
                let line = if let Value::Str(_) = first { first } else { Value::new_str(text()) };
                let written = self.out.write_all(line.str()).and_then(|()| self.out.write_all(b"\n"));
                written.map_err(|error| Exit::Stop(Box::new(error.into())))?;
                Value::UNIT
            }
            Builtin::Panic => return Err(panic(&String::from_utf8_lossy(first.str()))),
            Builtin::Opaque => first,
            Builtin::ArrayFilled => self.array(first.bits(), second)?,
            Builtin::ArrayEmpty => self.array(0, Value::UNIT)?,
            Builtin::Repeat => self.array(second.bits(), first)?,
            Builtin::Len => Value::Bits(first.len() as u64),
            Builtin::ToStr => Value::new_str(text()),
            Builtin::Slice => self.slice(&first, second.bits(), third.bits())?,
            Builtin::Sqrt => on_float(f64::sqrt),
            Builtin::Abs => on_float(f64::abs),
            Builtin::Floor => on_float(f64::floor),
            Builtin::ToBits if f64::from_bits(first.bits()).is_nan() => Value::Bits(CANONICAL_NAN),
            Builtin::ToBits => first,
        })
    }

    /// Accounts for an allocation whose size the program chooses.
    fn allocate(&mut self, bytes: usize) -> Flow<()> {
        self.room_for(bytes).map(|()| self.steps += (bytes / BYTES_PER_STEP) as u64)
    }

    /// A negative bound is a very large one here.
    fn slice(&mut self, source: &Value, from: u64, to: u64) -> Flow {
        if from > to || to > source.len() as u64 {
            return Err(panic("index out of bounds"));
        }
        let range = from as usize..to as usize;
        self.allocate(range.len())?;
        Ok(match source {
            Value::Str(_) => Value::new_str(&source.str()[range]),
            _ => Value::new_str(range.map(|index| source.field(index).bits() as u8).collect::<Vec<_>>()),
        })
    }

    fn array(&mut self, length: u64, element: Value) -> Flow {
        let length = usize::try_from(length as i64).map_err(|_| panic("negative array length"))?;
        self.allocate(length.saturating_mul(size_of::<Value>()))?;
        let mut elements = Vec::new();
        elements.try_reserve_exact(length).map_err(|_| out_of_memory())?;
        elements.resize(length, element);
        Ok(Value::new_object(Tag::Variant(0), elements))
    }

    #[inline(never)]
    pub(super) fn on_references(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Flow {
        let Value::Str(_) = left else {
            let [left, right] = [left, right].map(|value| std::ptr::from_ref(value.object()));
            return Ok(Value::Bits(arithmetic::compare(op, left, right)));
        };
        if op != BinaryOp::Add {
            return Ok(Value::Bits(arithmetic::compare(op, left.str(), right.str())));
        }
        let length = left.len() + right.len();
        self.allocate(length)?;
        let mut joined = Vec::new();
        joined.try_reserve_exact(length).map_err(|_| out_of_memory())?;
        joined.extend_from_slice(left.str());
        joined.extend_from_slice(right.str());
        Ok(Value::new_str(joined))
    }
}
