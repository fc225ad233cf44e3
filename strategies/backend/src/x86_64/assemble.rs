//! Puts pieces together again, with each jump as short as it can be and small loops aligned.

use std::ops::Range;

use smallvec::SmallVec;

use super::decode::{Kind, Label, Piece, Routine};
use super::{FILLER, FUNCTION_ALIGNMENT, JUMP, LINE};
use crate::code::{Code, Relocation};
use crate::{Rewrite, Rewriting};

/// Gives the code, and where each piece starts in it and the last one ends.
pub fn assemble(routine: &mut Routine, rewriting: Rewriting) -> (Code, Vec<u32>) {
    let Routine { ref mut pieces, constants, constants_skip, .. } = *routine;
    let loops = if rewriting.includes(Rewrite::Alignment) { small_loops(pieces) } else { Vec::new() };
    let offsets = lay_out(pieces, &loops, rewriting.includes(Rewrite::ShortJumps));
    let end = offsets[pieces.len()] as usize;
    // The constants keep their place within 16 bytes, and so their alignment.
    let constants_start = end.saturating_sub(constants_skip).next_multiple_of(16);
    let bytes = Vec::with_capacity(constants_start + constants.len());
    let alignment = if loops.is_empty() { FUNCTION_ALIGNMENT } else { LINE.into() };
    let mut code = Code { bytes, alignment, ..Code::default() };
    for (index, piece) in pieces.iter_mut().enumerate() {
        let (end, length) = (offsets[index] + piece.bytes.len() as u32, piece.bytes.len());
        pad(&mut code, offsets[index]);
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
            Kind::Relocated(target) => code.relocations.push(Relocation { offset: end - 4, target }),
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

/// The innermost loops that are short and call nothing, in order.
fn small_loops(pieces: &[Piece]) -> Vec<Range<Label>> {
    const MAX_PIECES: usize = 40;
    let mut loops = Vec::new();
    let mut earliest = 0;
    for (index, piece) in pieces.iter().enumerate() {
        if let Kind::Jump { to, .. } = piece.kind
            && (earliest.max(index.saturating_sub(MAX_PIECES))..=index).contains(&to)
        {
            loops.push(to..index + 1);
            earliest = index + 1;
        } else if piece.is_call() || piece.kind == Kind::End {
            earliest = index + 1;
        }
    }
    loops
}

/// Where a loop of this many bytes starts: further on, if it then lies in fewer lines.
fn aligned(offset: u32, bytes: u32) -> u32 {
    if (offset % LINE + bytes).div_ceil(LINE) > bytes.div_ceil(LINE) { offset.next_multiple_of(LINE) } else { offset }
}

/// Fills the code up to an offset with few instructions that do nothing.
fn pad(code: &mut Code, offset: u32) {
    const NOPS: [&[u8]; 4] = [&[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0], &[0x0f, 0x1f, 0x40, 0], &[0x66, 0x90], &[0x90]];
    while let Some(nop) = NOPS.iter().find(|nop| code.bytes.len() + nop.len() <= offset as usize) {
        code.bytes.extend_from_slice(nop);
        code.padding += nop.len() as u32;
    }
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
fn lay_out(pieces: &mut [Piece], loops: &[Range<Label>], start_short: bool) -> Vec<u32> {
    for piece in pieces.iter_mut() {
        if let Kind::Jump { condition, .. } = piece.kind {
            piece.bytes = if start_short { short_jump(condition) } else { long_jump(condition) };
        }
    }
    let mut offsets = vec![0; pieces.len() + 1];
    loop {
        let mut spans = loops.iter().peekable();
        for (index, piece) in pieces.iter().enumerate() {
            if let Some(span) = spans.next_if(|span| span.start == index) {
                let bytes: usize = pieces[span.clone()].iter().map(|piece| piece.bytes.len()).sum();
                offsets[index] = aligned(offsets[index], bytes as u32);
            }
            offsets[index + 1] = offsets[index] + piece.bytes.len() as u32;
        }
        let mut is_settled = true;
        for (piece, &start) in pieces.iter_mut().zip(&offsets) {
            if let Kind::Jump { condition, to } = piece.kind
                && piece.bytes.len() == 2
                && i8::try_from(offsets[to].wrapping_sub(start + 2) as i32).is_err()
            {
                piece.bytes = long_jump(condition);
                is_settled = false;
            }
        }
        if is_settled {
            return offsets;
        }
    }
}
