//! The built-in functions and methods.

use monobox_ir::{Condition, Conversion, Op, RuntimeCall, Type, UnaryOp, Value};
use monobox_lang::tree::Builtin;
use monobox_lang::types::{Prim, Ty};

use super::memory::Place;
use super::{Lowered, Lowering, Val};

impl Lowering<'_, '_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, mut arguments: Vec<(Ty, Val)>, result: Ty) -> Lowered {
        let Some((ty, last)) = arguments.pop() else {
            let length = self.b.int(0);
            return Ok(self.new_array(result, length, None).into());
        };
        let prim = self.cx.keys.types.as_prim(ty);
        let mut float = |op| self.b.value(Op::Unary(op), &[last.scalar()], self.b.type_of(last.scalar()));
        Ok(Val::from(match builtin {
            Builtin::Sqrt => float(UnaryOp::Sqrt),
            Builtin::Abs => float(UnaryOp::Abs),
            Builtin::Floor => float(UnaryOp::Floor),
            Builtin::Print => {
                self.print(prim, last.scalar());
                return Ok(Val::unit());
            }
            Builtin::Panic => return self.panic(last.scalar()),
            Builtin::Opaque => return Ok(self.opaque(ty, &last)),
            Builtin::ArrayFilled => self.new_array(result, arguments[0].1.scalar(), Some(last)),
            Builtin::Repeat => self.new_array(result, last.scalar(), arguments.pop().map(|(_, element)| element)),
            Builtin::ArrayEmpty => unreachable!("it has no arguments"),
            Builtin::Slice => {
                let [source, from] = [0, 1].map(|index| arguments[index].1.scalar());
                let args = [self.b.address(self.cx.header(result)), source, from, last.scalar()];
                self.b.value(Op::Runtime(RuntimeCall::Slice), &args, Type::Ref)
            }
            Builtin::Len => self.length(last.scalar()),
            Builtin::ToStr => {
                let prim = prim.expect("the checker found a number");
                let (call, wide) = match prim {
                    _ if prim.is_float() => (RuntimeCall::FloatToStr, Prim::F64),
                    _ if prim.is_signed_integer() => (RuntimeCall::SignedToStr, Prim::I64),
                    _ => (RuntimeCall::UnsignedToStr, Prim::U64),
                };
                let args = [self.b.address(self.cx.header(result)), self.cast(last.scalar(), prim, wide)];
                self.b.value(Op::Runtime(call), &args, Type::Ref)
            }
            Builtin::ToBits => {
                let x = last.scalar();
                let is_number = self.b.compare(Condition::Eq, x, x);
                let args = [is_number, self.b.convert(Conversion::Bitcast, x, Type::I64), self.b.int(0x7ff8 << 48)];
                self.b.value(Op::Select, &args, Type::I64)
            }
        }))
    }

    /// Without a primitive it is a `str`.
    fn print(&mut self, prim: Option<Prim>, x: Value) {
        let (call, x) = match prim {
            None => (RuntimeCall::PrintStr, x),
            Some(Prim::Bool) => (RuntimeCall::PrintBool, x),
            Some(prim) if prim.is_float() => (RuntimeCall::PrintFloat, self.cast(x, prim, Prim::F64)),
            Some(prim) if prim.is_signed_integer() => (RuntimeCall::PrintSigned, self.cast(x, prim, Prim::I64)),
            Some(prim) => (RuntimeCall::PrintUnsigned, self.cast(x, prim, Prim::U64)),
        };
        self.b.effect(Op::Runtime(call), &[x]);
    }

    fn opaque(&mut self, ty: Ty, val: &Val) -> Val {
        match val {
            Val::Scalars(values) => {
                Val::Scalars(values.iter().map(|&x| self.b.value(Op::Opaque, &[x], self.b.type_of(x))).collect())
            }
            Val::Memory(_) => {
                let copy = self.spill(ty, val);
                Val::Memory(Place::on_stack(self.b.value(Op::Opaque, &[copy.base], Type::I64)))
            }
        }
    }
}
