//! A last pass that makes Cranelift's machine code smaller and faster.
//!
//! Invariant: the code is correct without it. Each rewrite first checks every instruction that it changes, and where it
//! sees anything else it changes nothing. A function that does not decode into known pieces stays as it is.

use cranelift_codegen::CompiledCode;
use monobox_runtime::Helper;
use monobox_runtime::frames::Check;

use super::decode::{Kind, Label, Piece, Routine, decode};
use super::{CALL, TRAP, assemble, encoding, frame, jumps, moves};
use crate::code::{Generated, Target, Trap};
use crate::{Rewrite, Rewriting};

/// What a listing needs to know of rewritten code.
pub struct Rewritten {
    pub(super) pieces: Vec<Piece>,
    /// Where each piece starts, and where the last one ends.
    pub(super) offsets: Vec<u32>,
    pub(super) has_frame: bool,
}

pub fn rewrite(function: &mut Generated, compiled: &CompiledCode, rewriting: Rewriting) {
    if rewriting == Rewriting::Off {
        return;
    }
    let Some(mut routine) = decode(compiled, &function.code.relocations) else { return };
    let calls = function.roots.safepoints.iter().map(|call| call_before(&routine, call.return_offset));
    let Some(calls) = calls.collect::<Option<Vec<_>>>() else { return };
    let traps = function.traps.iter().map(|trap| Some((trap_at(&routine, trap.offset)?, trap.check)));
    let Some(mut traps) = traps.collect::<Option<Vec<_>>>() else { return };

    let pieces = &mut routine.pieces;
    if rewriting.includes(Rewrite::Traps) {
        share_traps(pieces, &std::mem::take(&mut traps));
    }
    let mut has_frame = true;
    if let Some(frame) = frame::recognize(pieces, frame::size(compiled)) {
        if rewriting.includes(Rewrite::Leaves) && frame.is_needless(pieces) {
            frame.remove(pieces);
            has_frame = false;
        } else if rewriting.includes(Rewrite::Prologues) {
            frame.shorten(pieces);
        }
    }
    if rewriting.includes(Rewrite::Encodings) {
        pieces.iter_mut().for_each(encoding::shorten);
    }
    if rewriting.includes(Rewrite::Moves) {
        moves::remove_redundant(pieces);
    }
    if rewriting.includes(Rewrite::Threading) {
        jumps::simplify(pieces);
    }
    let (code, offsets) = assemble::assemble(&mut routine, rewriting);

    // A call or trap that nothing reaches is gone, and must not lend its entry to the piece that takes its place.
    let pieces = routine.pieces;
    let is_kept = |label: Label| !pieces[label].is_removed();
    let mut calls = calls.into_iter();
    function.roots.safepoints.retain_mut(|safepoint| {
        let call = calls.next().expect("each safepoint has its call");
        safepoint.return_offset = offsets[call] + pieces[call].bytes.len() as u32;
        is_kept(call)
    });
    traps.retain(|&(trap, _)| is_kept(trap));
    function.traps = traps.into_iter().map(|(trap, check)| Trap { offset: offsets[trap], check }).collect();
    function.code = code;
    function.rewritten = Some(Rewritten { pieces, offsets, has_frame });
}

fn call_before(routine: &Routine, return_offset: u32) -> Option<Label> {
    let call = routine.label_at(return_offset)?.checked_sub(1)?;
    routine.pieces[call].is_call().then_some(call)
}

fn trap_at(routine: &Routine, offset: u32) -> Option<Label> {
    routine.label_at(offset).filter(|&label| routine.pieces.get(label).is_some_and(|piece| piece.bytes[..] == TRAP))
}

/// Sends all checks that fail alike to one call, which takes less room than their traps and entries in the stack map.
fn share_traps(pieces: &mut Vec<Piece>, traps: &[(Label, Check)]) {
    for check in Check::ALL.into_iter().filter(|&check| traps.iter().any(|trap| trap.1 == check)) {
        let call = pieces.len();
        for &(trap, _) in traps.iter().filter(|trap| trap.1 == check) {
            pieces[trap] = Piece::new(Kind::Jump { condition: None, to: call }, &[]);
        }
        pieces.push(Piece::new(Kind::Relocated(Target::Helper(Helper::failing(check))), &[CALL, 0, 0, 0, 0]));
        pieces.push(Piece::new(Kind::End, &[]));
    }
}
