//! Spells out a `Copy` or `Zero` of constant size as loads and stores.

use smallvec::{SmallVec, smallvec};

use super::Builder;
use crate::optimize::analysis::Defs;
use crate::{Access, Function, Inst, Op, Region, Safety, Type, Value};

/// One end of a transfer.
#[derive(Clone, Copy)]
pub struct Side {
    region: Region,
    pub base: Value,
    /// The offset, if it is known only at run time.
    pub index: Option<Value>,
    pub offset: u32,
}

impl Side {
    fn place(&self, offset: u32) -> (Access, SmallVec<[Value; 3]>) {
        let access =
            Access { region: self.region, offset: (self.offset + offset) as i32, scale: self.index.is_some().into() };
        (access, [self.base].into_iter().chain(self.index).collect())
    }
}

pub struct Transfer {
    pub to: Side,
    /// `None` for a `Zero`.
    pub from: Option<Side>,
    pub size: u32,
    refs: u32,
    safety: Safety,
}

impl Transfer {
    /// `None` unless the instruction is a `Copy` or `Zero` that can be spelled out.
    pub fn of(inst: &Inst, function: &Function, defs: &Defs) -> Option<Transfer> {
        let small = |value| defs.constant(function, value).and_then(|bits| u16::try_from(bits).ok()).map(u32::from);
        let side = |region, base, offset| match small(offset) {
            Some(offset) => Side { region, base, index: None, offset },
            None => Side { region, base, index: Some(offset), offset: 0 },
        };
        match (&inst.op, inst.args.as_slice()) {
            (&Op::Copy { to, from }, &[target, to_offset, source, from_offset, size, refs]) => {
                let is_fresh = matches!(defs.op(function, target), Some(Op::New { .. }));
                let (size, refs) = (small(size)?, small(refs)?);
                let (to, from) = (side(to, target, to_offset), Some(side(from, source, from_offset)));
                let safety = if small(from_offset).is_some() { inst.safety } else { Safety::InPlace };
                (is_fresh || is_writable(to.region)).then_some(Transfer { to, from, size, refs, safety })
            }
            (Op::Zero, &[address, size]) => {
                // Only a slot says which of the words are references.
                let &Op::SlotAddress(slot) = defs.op(function, address)? else { return None };
                let to = Side { region: Region::Stack, base: address, index: None, offset: 0 };
                Some(Transfer {
                    to,
                    from: None,
                    size: small(size)?,
                    refs: function.slots[slot].refs,
                    safety: Safety::InPlace,
                })
            }
            _ => None,
        }
    }

    pub fn sides(&self) -> impl Iterator<Item = Side> + use<> {
        self.from.into_iter().chain([self.to])
    }

    /// `fields` may give the offsets and types in which to move the word of numbers at a distance from the start.
    pub fn expand(&self, builder: &mut Builder, mut fields: impl FnMut(u32) -> Option<Vec<(u32, Type)>>) {
        for word in (0..self.size).step_by(8) {
            if word / 8 < self.refs {
                self.move_piece(word, Type::Ref, builder);
            } else if let Some(fields) = fields(word).filter(|fields| fields.iter().all(|(_, ty)| *ty != Type::Ref)) {
                fields.into_iter().for_each(|(offset, ty)| self.move_piece(word + offset, ty, builder));
            } else {
                self.move_bytes(word, self.size.min(word + 8), builder);
            }
        }
    }

    fn move_bytes(&self, mut done: u32, end: u32, builder: &mut Builder) {
        while done < end {
            let starts = self.sides().fold(0, |all, side| all | (side.offset + done));
            let fits = |ty: &Type| starts.is_multiple_of(ty.bytes()) && done + ty.bytes() <= end;
            let ty = [Type::I64, Type::I32].into_iter().find(fits).unwrap_or(Type::I8);
            self.move_piece(done, ty, builder);
            done += ty.bytes();
        }
    }

    fn move_piece(&self, offset: u32, ty: Type, builder: &mut Builder) {
        let mut args: SmallVec<[Value; 3]> = smallvec![match self.from.map(|from| from.place(offset)) {
            Some((access, place)) => builder.load(access, &place, ty, self.safety),
            None => builder.constant(0, ty),
        }];
        let (access, place) = self.to.place(offset);
        args.extend(place);
        builder.effect(if is_writable(access.region) { Op::Store(access) } else { Op::Init(access) }, &args);
    }
}

fn is_writable(region: Region) -> bool {
    matches!(region, Region::Stack | Region::Mutable { .. })
}
