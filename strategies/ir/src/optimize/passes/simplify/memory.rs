//! Folds what is known of memory that never changes: constant data, headers, lengths, boxes and captures.

use std::sync::Arc;

use monobox_runtime::descriptor::Kind;

use super::{Key, Rewrite, Simplifier};
use crate::optimize::analysis::{HEADER, LENGTH};
use crate::optimize::edit::{Builder, Transfer};
use crate::{
    Access, BinaryOp, BoxLayout, CastTarget, DataId, DataKind, Inst, Op, Region, Safety, SlotData, Symbol, Type, Value,
    Word,
};

/// The largest `Copy` or `Zero` that is always spelled out.
const MAX_TRANSFER: u32 = 24;
/// The largest value that moves from the side stack to the frame.
const MAX_SLOT: u64 = 1024;

impl Simplifier<'_> {
    pub(super) fn memory(&mut self, inst: &mut Inst) -> Rewrite {
        self.fold_address(inst);
        let removed = |done: Option<()>| done.map(|()| Rewrite::Remove);
        let rewrite = match inst.op {
            Op::Load(access) => self.load(access, inst).map(Rewrite::Into),
            Op::LazyLoad(offset) => self.lazy_load(inst.args[0], offset).map(Rewrite::Into),
            Op::Instantiate => self.instantiate(&inst.args).map(Rewrite::Into),
            Op::Box(ref layout) => self.original_box(layout, &inst.args).map(Rewrite::Into),
            Op::SidePush => self.slot_for(inst.args[0], inst.args[1]).map(Rewrite::Into),
            Op::Unbox(ref layout) => removed(self.unbox(layout, inst)),
            Op::TaggedHeader(_) => self.known_header(inst.args[0]).map(Rewrite::Into),
            Op::Cast(target) => removed(self.prove_cast(target, inst.args[0])),
            Op::Copy { .. } | Op::Zero => removed(self.transfer(inst)),
            Op::BoundsCheck => removed(self.prove_bounds(inst.args[0], inst.args[1])),
            Op::CallIndirect => self.make_direct(inst).map(|()| Rewrite::Keep),
            _ => None,
        };
        rewrite.unwrap_or(Rewrite::Keep)
    }

    /// Takes note of what later loads will give, now that the instruction has run.
    pub(super) fn learn(&mut self, inst: &Inst) {
        match &inst.op {
            Op::New { .. } => self.assume(HEADER, &inst.results, inst.args[0]),
            Op::NewArray(_) => {
                self.assume(HEADER, &inst.results, inst.args[0]);
                self.assume(LENGTH, &inst.results, inst.args[1]);
            }
            Op::Init(access @ Access { region: Region::Fixed | Region::Evidence, .. }) => {
                self.assume(Op::Load(*access), &inst.args[1..], inst.args[0]);
            }
            Op::Guard => drop(self.guarded.insert(inst.args[0])),
            Op::Box(layout) => self.assume_header(inst.results[0], layout.descriptor),
            Op::Unbox(layout) => self.assume_header(inst.args[0], layout.descriptor),
            Op::Cast(CastTarget::Descriptor(descriptor)) => self.assume_header(inst.args[0], *descriptor),
            _ => {}
        }
    }

    fn assume_header(&mut self, object: Value, descriptor: DataId) {
        let address = self.emit(Op::Address(Symbol::Data(descriptor)), &[], Type::I64);
        self.assume(HEADER, &[object], address);
    }

    /// Moves constants from the base and the index of an access into its offset and scale.
    fn fold_address(&mut self, inst: &mut Inst) {
        if let Op::Copy { .. } = inst.op {
            for at in [0, 2] {
                if let Some((base, bits)) = self.with_constant(inst.args[at], BinaryOp::Add) {
                    let distance = self.number(bits, Type::I64);
                    let offset = self.emit(Op::Binary(BinaryOp::Add), &[inst.args[at + 1], distance], Type::I64);
                    (inst.args[at], inst.args[at + 1]) = (base, offset);
                }
            }
        }
        let (access, base_at) = match &mut inst.op {
            Op::Load(access) => (access, 0),
            Op::Store(access) | Op::Init(access) => (access, 1),
            _ => return,
        };
        let moved = |access: &Access, bits: u64, scale: u32| {
            let offset = i128::from(access.offset) + i128::from(bits as i64) * i128::from(scale);
            i32::try_from(offset).ok().filter(|offset| offset.unsigned_abs() < 1 << 30)
        };
        if let Some((base, bits)) = self.with_constant(inst.args[base_at], BinaryOp::Add)
            && let Some(offset) = moved(access, bits, 1)
        {
            (inst.args[base_at], access.offset) = (base, offset);
        }
        let Some(index) = inst.args.get_mut(base_at + 1) else { return };
        if let Some(bits) = self.constant(*index)
            && let Some(offset) = moved(access, bits, access.scale)
        {
            (access.offset, access.scale) = (offset, 0);
            inst.args.pop();
            if inst.safety == Safety::Element {
                inst.safety = u32::try_from(bits).map_or(Safety::InPlace, Safety::ElementAt);
            }
        } else if access.scale == 1 {
            if let Some((rest, bits)) = self.with_constant(*index, BinaryOp::Add)
                && let Some(offset) = moved(access, bits, 1)
            {
                // What is left is no longer the index that was checked.
                (*index, access.offset, inst.safety) = (rest, offset, Safety::InPlace);
            }
            if let Some((element, size @ 1..=0x1_0000)) = self.with_constant(*index, BinaryOp::Mul) {
                (*index, access.scale, inst.safety) = (element, size as u32, Safety::InPlace);
            }
        }
    }

    fn data_at(&self, address: Value) -> Option<DataId> {
        if let Symbol::Data(data) = self.defs.symbol(self.function, address)? { Some(data) } else { None }
    }

    fn constant_word(&mut self, address: Value, offset: u32) -> Option<Word> {
        let data = self.source.data(self.data_at(address)?).filter(|data| data.kind != DataKind::Variable)?;
        data.words.get(offset as usize / 8).copied()
    }

    fn load(&mut self, access: Access, inst: &Inst) -> Option<Value> {
        let offset = u32::try_from(access.offset).ok().filter(|_| access.scale == 0)?;
        self.read(inst.args[0], offset, self.ty(inst.results[0]))
    }

    /// What a fresh box or constant data holds. Code that cannot run may ask for the wrong type.
    fn read(&mut self, base: Value, offset: u32, ty: Type) -> Option<Value> {
        if let Inst { op: Op::Box(layout), args, .. } = self.def(base)? {
            return Some(args[layout.fields.iter().position(|field| *field == (offset, ty))?]);
        }
        match self.constant_word(base, offset).filter(|_| offset.is_multiple_of(ty.bytes()))? {
            Word::Int(bits) if ty != Type::Ref || bits == 0 => Some(self.number(bits >> (offset % 8 * 8), ty)),
            Word::Address(symbol) => self.address(symbol, ty),
            Word::Int(_) | Word::Lazy(_) => None,
        }
    }

    fn address(&mut self, symbol: Symbol, ty: Type) -> Option<Value> {
        let fits = match symbol {
            Symbol::Func(_) => ty == Type::I64,
            Symbol::Data(data) => match self.source.data(data).map(|data| data.kind) {
                Some(DataKind::Object) => ty == Type::Ref,
                Some(_) => ty == Type::I64,
                None => matches!(ty, Type::I64 | Type::Ref),
            },
        };
        fits.then(|| self.emit(Op::Address(symbol), &[], ty))
    }

    fn lazy_load(&mut self, data: Value, offset: u32) -> Option<Value> {
        let (Word::Lazy(symbol) | Word::Address(symbol)) = self.constant_word(data, offset)? else { return None };
        self.address(symbol, Type::I64)
    }

    fn instantiate(&mut self, args: &[Value]) -> Option<Value> {
        let data: Vec<DataId> = args.iter().map(|&arg| self.data_at(arg)).collect::<Option<_>>()?;
        let instance = self.source.instantiate(data[0], &data[1..])?;
        Some(self.emit(Op::Address(Symbol::Data(instance)), &[], Type::I64))
    }

    fn original_box(&self, layout: &Arc<BoxLayout>, contents: &[Value]) -> Option<Value> {
        let Inst { op: Op::Unbox(original), args, results, .. } = self.def(*contents.first()?)? else { return None };
        (original == layout && results[..] == *contents).then_some(args[0])
    }

    fn unbox(&mut self, layout: &BoxLayout, inst: &Inst) -> Option<()> {
        let contents = layout.fields.iter().map(|&(offset, ty)| self.read(inst.args[0], offset, ty));
        let contents: crate::Values = contents.collect::<Option<_>>()?;
        self.replacements.set_all(&inst.results, &contents);
        Some(())
    }

    fn known_header(&mut self, object: Value) -> Option<Value> {
        let known = self.known.get(&Key::new(HEADER, &[object], Some(Type::I64))).map(|&it| self.resolve(it));
        known.or_else(|| self.read(object, 0, Type::I64))
    }

    fn prove_cast(&mut self, target: CastTarget, object: Value) -> Option<()> {
        let header = self.known_header(object)?;
        let fits = match target {
            CastTarget::Descriptor(descriptor) => self.data_at(header)? == descriptor,
            CastTarget::Closure => {
                let offset = std::mem::offset_of!(monobox_runtime::descriptor::Descriptor, kind) as u32;
                let kind = self.read(header, offset, Type::I32)?;
                self.constant(kind)? == Kind::Closure as u64
            }
        };
        fits.then_some(())
    }

    fn prove_bounds(&self, index: Value, length: Value) -> Option<()> {
        (self.constant(index)? < self.constant(length)?).then_some(())
    }

    fn slot_for(&mut self, size: Value, refs: Value) -> Option<Value> {
        let size = self.constant(size).filter(|&size| size <= MAX_SLOT)?.next_multiple_of(8).max(8);
        let refs = self.constant(refs).filter(|&refs| refs <= size / 8)?;
        let slot = self.function.slots.push(SlotData { size: size as u32, refs: refs as u32 });
        Some(self.emit(Op::SlotAddress(slot), &[], Type::I64))
    }

    fn transfer(&mut self, inst: &Inst) -> Option<()> {
        let transfer = Transfer::of(inst, self.function, &self.defs).filter(|it| it.size <= MAX_TRANSFER)?;
        let mut insts = Vec::new();
        transfer.expand(&mut Builder { values: &mut self.function.values, insts: &mut insts }, |_| None);
        insts.into_iter().for_each(|inst| self.add(inst));
        Some(())
    }

    fn make_direct(&mut self, call: &mut Inst) -> Option<()> {
        let Symbol::Func(callee) = self.defs.symbol(self.function, call.args[0])? else { return None };
        let signature = self.source.signature(callee);
        let fit = |values: &[Value], types: Vec<Type>| values.iter().map(|&value| self.ty(value)).eq(types);
        if !fit(&call.args[1..], signature.params) || !fit(&call.results, signature.results) {
            return None;
        }
        call.op = Op::Call(callee);
        call.args.remove(0);
        Some(())
    }
}
