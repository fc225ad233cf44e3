//! What each instruction does, apart from calls.

use monobox_ir::{Access, Fill, Inst, Op, Region, RuntimeCall, Type, compute};
use smallvec::smallvec;

use crate::allocation::{Contents, Extent};
use crate::machine::{Bits, Frame, Machine};
use crate::memory::Place;
use crate::{Fault, Flow, panic};

impl Machine<'_> {
    pub fn operate(&mut self, inst: &Inst, args: &[u64], frame: &Frame) -> Flow<Bits> {
        let (memory, types) = (&mut self.memory, &frame.body.values);
        let result = match inst.op {
            Op::Const(bits) => bits,
            Op::Address(symbol) => memory.address_of(symbol)?,
            Op::SlotAddress(slot) => frame.slots[slot.index()],
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Convert(_) => {
                match compute(inst, types, |value| Some(frame.values[value.index()])) {
                    Some(bits) => bits,
                    None => return panic("division by zero"),
                }
            }
            Op::Select => args[if args[0] != 0 { 1 } else { 2 }],
            Op::Opaque => args[0],
            Op::Load(access) => memory.load(place(access, args), types[inst.results[0]])?,
            Op::LazyLoad(offset) => memory.load(Place::new(Region::Evidence, args[0], offset), Type::I64)?,
            Op::New { .. } => memory.new_object(args[0], args[1])?,
            Op::NewArray(fill) => {
                let element = memory.element(args[0])?;
                let pattern = match fill {
                    Fill::Scalar if Extent::from(types[inst.args[2]]) != element => {
                        return Err(Fault::WrongMetadata.into());
                    }
                    Fill::Scalar => args[2].to_le_bytes()[..element.size as usize].to_vec(),
                    Fill::Memory if args[1] == 0 => Vec::new(),
                    Fill::Memory => memory.read(Place::new(Region::Stack, args[2], 0), element)?,
                };
                memory.new_array(args[0], args[1], &pattern, None)?
            }
            Op::Box(ref layout) => memory.new_box(layout, args)?,
            Op::Unbox(ref layout) => return memory.unbox(layout, args[0]),
            Op::TaggedHeader(table) => memory.tagged_header(table, args[0])?,
            Op::SideMark => self.side_stack.len() as u64,
            Op::SidePush => {
                let slot = memory.allocate(Contents::Slot { refs: args[1] as usize }, args[0].saturating_add(8))?;
                self.side_stack.push(slot);
                slot
            }
            Op::Instantiate => memory.instantiate(args)?,
            Op::Runtime(call) => return Ok(self.call_runtime(call, args)?.into_iter().collect()),
            _ => return self.perform(inst, args, frame).map(|()| Bits::new()),
        };
        Ok(smallvec![result])
    }

    /// The operations without a result.
    fn perform(&mut self, inst: &Inst, args: &[u64], frame: &Frame) -> Flow {
        let memory = &mut self.memory;
        match inst.op {
            Op::Store(access) | Op::Init(access) => {
                memory.store(place(access, &args[1..]), frame.body.values[inst.args[0]], args[0])
            }
            Op::Copy { to, from } => {
                let [to, from] =
                    [(to, 0), (from, 2)].map(|(region, at)| Place::new(region, args[at], args[at + 1] as i64));
                memory.copy(to, from, Extent { size: args[4], refs: args[5] })
            }
            Op::Guard | Op::GuardAll => Ok(()),
            Op::Zero => memory.zero(args[0], args[1]),
            Op::BoundsCheck if args[0] < args[1] => Ok(()),
            Op::BoundsCheck => panic("index out of bounds"),
            Op::Cast(target) if memory.fits(target, args[0])? => Ok(()),
            Op::Cast(_) => panic("failed cast"),
            Op::SideRelease => {
                let released = self.side_stack.get(args[0] as usize..).ok_or(Fault::Freed)?;
                released.iter().for_each(|&slot| memory.free(slot));
                self.side_stack.truncate(args[0] as usize);
                Ok(())
            }
            ref op => unreachable!("{op:?} has a result, or is a call"),
        }
    }

    fn call_runtime(&mut self, call: RuntimeCall, args: &[u64]) -> Flow<Option<u64>> {
        let memory = &mut self.memory;
        let line = match call {
            RuntimeCall::PrintSigned => args[0].cast_signed().to_string().into_bytes(),
            RuntimeCall::PrintUnsigned => args[0].to_string().into_bytes(),
            RuntimeCall::PrintFloat => float_text(args[0]),
            RuntimeCall::PrintBool => (args[0] != 0).to_string().into_bytes(),
            RuntimeCall::PrintStr => memory.text(args[0])?,
            RuntimeCall::Concat => {
                let (header, text) = (memory.word(args[0], 0)?, [memory.text(args[0])?, memory.text(args[1])?]);
                return memory.new_text(header, &text.concat()).map(Some);
            }
            RuntimeCall::StrEqual => return Ok(Some((memory.text(args[0])? == memory.text(args[1])?).into())),
            RuntimeCall::SignedToStr => {
                return memory.new_text(args[0], args[1].cast_signed().to_string().as_bytes()).map(Some);
            }
            RuntimeCall::UnsignedToStr => return memory.new_text(args[0], args[1].to_string().as_bytes()).map(Some),
            RuntimeCall::FloatToStr => return memory.new_text(args[0], &float_text(args[1])).map(Some),
            RuntimeCall::Slice => {
                let bytes = memory.bytes(args[1])?;
                let Some(range) = bytes.get(args[2] as usize..args[3] as usize) else {
                    return panic("index out of bounds");
                };
                return memory.new_text(args[0], range).map(Some);
            }
            // Boxes are always new here, and instances always the source's constants.
            RuntimeCall::FillBoxCache => return Ok(None),
        };
        self.print(&line);
        Ok(None)
    }
}

fn float_text(bits: u64) -> Vec<u8> {
    format!("{:.9}", f64::from_bits(bits)).to_lowercase().into_bytes()
}

/// `args` is the base, and then the index if there is one.
pub fn place(access: Access, args: &[u64]) -> Place {
    let index = if access.scale == 0 { 0 } else { args[1].cast_signed() };
    Place::new(access.region, args[0], i128::from(access.offset) + i128::from(index) * i128::from(access.scale))
}
