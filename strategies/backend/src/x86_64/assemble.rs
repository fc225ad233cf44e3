//! Puts pieces together again, with each jump as short as it can be.

use super::decode::{Kind, Piece, Routine};
use super::frame::Frame;
use super::{FILLER, JUMP};
use crate::code::{Code, Relocation};

pub struct Tightened {
    /// Without its stack map.
    pub code: Code,
    pub frame: Frame,
    pub(super) pieces: Vec<Piece>,
    /// Where each piece starts, and where the last one ends.
    pub(super) offsets: Vec<u32>,
}

impl Tightened {
    /// What has become of a return address in Cranelift's code.
    pub fn moved_return_address(&self, old: u32) -> u32 {
        self.offsets[self.pieces.partition_point(|piece| piece.old_end <= old)]
    }
}

pub fn assemble(Routine { mut pieces, constants, constants_skip }: Routine, frame: Frame) -> Tightened {
    let offsets = lay_out(&mut pieces);
    let end = offsets[pieces.len()] as usize;
    // The constants keep their place within 16 bytes, and so their alignment.
    let constants_start = end.saturating_sub(constants_skip).next_multiple_of(16);
    let mut code = Code { bytes: Vec::with_capacity(constants_start + constants.len()), ..Code::default() };
    for (index, piece) in pieces.iter_mut().enumerate() {
        let (end, length) = (offsets[index + 1], piece.bytes.len());
        let mut write = |at: usize, size: usize, distance: u32| {
            piece.bytes[at..at + size].copy_from_slice(&distance.to_le_bytes()[..size]);
        };
        match piece.kind {
            Kind::Plain | Kind::End => {}
            Kind::Jump { to, .. } if length == 2 => write(1, 1, offsets[to].wrapping_sub(end)),
            Kind::Jump { to, .. } | Kind::TableAddress { table: to } => {
                write(length - 4, 4, offsets[to].wrapping_sub(end))
            }
            Kind::TableEntry { table, to } => write(0, 4, offsets[to].wrapping_sub(offsets[table])),
            Kind::Constant { at, offset } => write(at.into(), 4, constants_start as u32 + offset - end),
            Kind::Relocated(target) => code.relocations.push(Relocation { offset: end - 4, target }),
        }
        code.bytes.extend_from_slice(&piece.bytes);
    }
    if constants.len() > constants_skip {
        code.padding += (constants_start + constants_skip - end) as u32;
        code.bytes.resize(constants_start + constants_skip, FILLER);
        code.bytes.extend_from_slice(&constants[constants_skip..]);
    }
    Tightened { code, frame, pieces, offsets }
}

/// Starts with every jump short, and lengthens those that do not reach until all do.
fn lay_out(pieces: &mut [Piece]) -> Vec<u32> {
    for piece in pieces.iter_mut() {
        if let Kind::Jump { condition, .. } = piece.kind {
            piece.bytes.extend_from_slice(&[condition.map_or(0xeb, |condition| 0x70 | condition), 0]);
        }
    }
    let mut offsets = vec![0; pieces.len() + 1];
    loop {
        for (index, piece) in pieces.iter().enumerate() {
            offsets[index + 1] = offsets[index] + piece.bytes.len() as u32;
        }
        let mut is_settled = true;
        for (piece, &end) in pieces.iter_mut().zip(&offsets[1..]) {
            if let Kind::Jump { condition, to } = piece.kind
                && piece.bytes.len() == 2
                && i8::try_from(offsets[to].wrapping_sub(end) as i32).is_err()
            {
                piece.bytes = match condition {
                    Some(condition) => [0x0f, 0x80 | condition, 0, 0, 0, 0][..].into(),
                    None => [JUMP, 0, 0, 0, 0][..].into(),
                };
                is_settled = false;
            }
        }
        if is_settled {
            return offsets;
        }
    }
}
