//! Puts pieces together again, with each jump as short as it can be.

use smallvec::SmallVec;

use super::decode::{Kind, Piece, Routine};
use super::{FILLER, JUMP};
use crate::code::{Code, Relocation};
use crate::target::RelocationKind;
use crate::{Rewrite, Rewriting};

/// Gives the code, and where each piece starts in it and the last one ends.
pub fn assemble(routine: &mut Routine, rewriting: Rewriting) -> (Code, Vec<u32>) {
    let Routine { ref mut pieces, constants, constants_skip, .. } = *routine;
    let offsets = lay_out(pieces, rewriting.includes(Rewrite::ShortJumps));
    let end = offsets[pieces.len()] as usize;
    // The constants keep their place within 16 bytes, and so their alignment.
    let constants_start = end.saturating_sub(constants_skip).next_multiple_of(16);
    let bytes = Vec::with_capacity(constants_start + constants.len());
    let mut code = Code { bytes, ..Code::default() };
    for (index, piece) in pieces.iter_mut().enumerate() {
        let (end, length) = (offsets[index] + piece.bytes.len() as u32, piece.bytes.len());
        let mut write = |at: usize, size: usize, distance: u32| {
            piece.bytes[at..at + size].copy_from_slice(&distance.to_le_bytes()[..size]);
        };
        match piece.kind {
            Kind::Plain | Kind::End | Kind::IndirectCall => {}
            Kind::Jump { to, .. } if length == 2 => write(1, 1, offsets[to].wrapping_sub(end)),
            Kind::Jump { to, .. } | Kind::TableAddress { table: to } => {
                write(length - 4, 4, offsets[to].wrapping_sub(end))
            }
            Kind::TableEntry { table, to } => write(0, 4, offsets[to].wrapping_sub(offsets[table])),
            Kind::Constant { at, offset } => write(at.into(), 4, constants_start as u32 + offset - end),
            Kind::Relocated(referent) => {
                let kind = if piece.is_call() { RelocationKind::Call } else { RelocationKind::Distance };
                code.relocations.push(Relocation { offset: end - 4, kind, referent });
            }
        }
        code.bytes.extend_from_slice(&piece.bytes);
    }
    if constants.len() > constants_skip {
        code.padding += (constants_start + constants_skip - end) as u32;
        code.bytes.resize(constants_start + constants_skip, FILLER);
        code.bytes.extend_from_slice(&constants[constants_skip..]);
    }
    (code, offsets)
}

fn short_jump(condition: Option<u8>) -> SmallVec<[u8; 16]> {
    SmallVec::from_slice(&[condition.map_or(0xeb, |condition| 0x70 | condition), 0])
}

fn long_jump(condition: Option<u8>) -> SmallVec<[u8; 16]> {
    match condition {
        Some(condition) => SmallVec::from_slice(&[0x0f, 0x80 | condition, 0, 0, 0, 0]),
        None => SmallVec::from_slice(&[JUMP, 0, 0, 0, 0]),
    }
}

/// Lengthens the short jumps that do not reach, until all do.
fn lay_out(pieces: &mut [Piece], start_short: bool) -> Vec<u32> {
    /// Each jump of a chain can push the next out of reach. Making all of them long in the end keeps the time linear.
    const MAX_PASSES: usize = 32;
    for piece in pieces.iter_mut() {
        if let Kind::Jump { condition, .. } = piece.kind {
            piece.bytes = if start_short { short_jump(condition) } else { long_jump(condition) };
        }
    }
    let mut offsets = vec![0; pieces.len() + 1];
    for pass in 1.. {
        for (index, piece) in pieces.iter().enumerate() {
            offsets[index + 1] = offsets[index] + piece.bytes.len() as u32;
        }
        let mut is_settled = true;
        for (piece, &start) in pieces.iter_mut().zip(&offsets) {
            if let Kind::Jump { condition, to } = piece.kind
                && piece.bytes.len() == 2
                && (pass == MAX_PASSES || i8::try_from(offsets[to].wrapping_sub(start + 2) as i32).is_err())
            {
                piece.bytes = long_jump(condition);
                is_settled = false;
            }
        }
        if is_settled {
            break;
        }
    }
    offsets
}
