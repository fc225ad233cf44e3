//! A last pass that makes Cranelift's machine code smaller and faster.
//!
//! Invariant: the code is correct without it. Each rewrite first checks every instruction that it changes, and where it
//! sees anything else it changes nothing. A function that does not decode into known pieces stays as it is.

use cranelift_codegen::CompiledCode;
use monobox_runtime::Helper;
use monobox_runtime::frames::Check;
use rustc_hash::FxHashMap;

use super::decode::{Kind, Label, Piece, Routine, decode};
use super::{CALL, TRAP, assemble, encoding, frame};
use crate::code::{Code, Generated, Referent, Trap, frame_size};
use crate::{Rewrite, Rewriting};

/// What a listing needs to know of rewritten code.
pub struct Rewritten {
    pub(super) pieces: Vec<Piece>,
    /// Where each piece starts, and where the last one ends.
    pub(super) offsets: Vec<u32>,
}

/// `None` if the code stays as it is.
pub fn rewrite(function: &mut Generated, compiled: &CompiledCode, rewriting: Rewriting) -> Option<Rewritten> {
    if rewriting == Rewriting::Off {
        return None;
    }
    let mut routine = decode(compiled, &function.code.relocations)?;
    let calls = function.roots.safepoints.iter().map(|call| call_before(&routine, call.return_offset));
    let calls = calls.collect::<Option<Vec<_>>>()?;
    let traps = function.traps.iter().map(|trap| Some((trap_at(&routine, trap.offset)?, trap.check)));
    let mut traps = traps.collect::<Option<Vec<_>>>()?;

    let pieces = &mut routine.pieces;
    if rewriting.includes(Rewrite::Traps) && !traps.is_empty() {
        share_traps(pieces, &std::mem::take(&mut traps));
    }
    if rewriting.includes(Rewrite::Prologues)
        && let Some(frame) = frame::recognize(pieces, frame_size(compiled))
    {
        frame.shorten(pieces);
    }
    if rewriting.includes(Rewrite::Encodings) {
        pieces.iter_mut().for_each(encoding::shorten);
    }
    let (code, offsets) = assemble::assemble(&mut routine, rewriting);

    for (safepoint, call) in function.roots.safepoints.iter_mut().zip(calls) {
        safepoint.return_offset = offsets[call + 1];
    }
    function.traps = traps.into_iter().map(|(trap, check)| Trap { offset: offsets[trap], check }).collect();
    let mut origins = std::mem::take(&mut function.code.origins);
    for stretch in &mut origins {
        let label = routine.offsets.partition_point(|&offset| offset < stretch.start);
        stretch.start = offsets[label.min(routine.offsets.len() - 1)];
    }
    function.code = Code { origins, ..code };
    Some(Rewritten { pieces: routine.pieces, offsets })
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
    let mut calls = FxHashMap::default();
    for check in Check::ALL.into_iter().filter(|&check| traps.iter().any(|trap| trap.1 == check)) {
        calls.extend(traps.iter().filter(|trap| trap.1 == check).map(|&(trap, _)| (trap, pieces.len())));
        pieces.push(Piece::new(Kind::Relocated(Referent::Helper(Helper::failing(check))), &[CALL, 0, 0, 0, 0]));
        pieces.push(Piece::new(Kind::End, &[]));
    }
    let mut is_fallen_into = true;
    for (label, piece) in pieces.iter_mut().enumerate() {
        let falls_through = piece.falls_through();
        if let Kind::Jump { to, .. } | Kind::TableEntry { to, .. } = &mut piece.kind {
            *to = calls.get(to).copied().unwrap_or(*to);
        } else if piece.kind == Kind::End
            && let Some(&call) = calls.get(&label)
        {
            *piece = Piece::new(if is_fallen_into { Kind::Jump { condition: None, to: call } } else { Kind::End }, &[]);
        }
        is_fallen_into = falls_through;
    }
}
