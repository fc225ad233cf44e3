//! Leads jumps straight to their ends, and leaves out what nothing then reaches.

use super::decode::{Kind, Label, Piece, Routine};

pub fn simplify(routine: &mut Routine) {
    let pieces = &mut routine.pieces;
    for index in 0..pieces.len() {
        let mut kind = pieces[index].kind;
        if let Kind::Jump { to, .. } | Kind::TableEntry { to, .. } = &mut kind
            && let Kind::Jump { condition: None, to: further } = pieces[*to].kind
        {
            *to = further;
            pieces[index].kind = kind;
        }
    }
    let is_target = targets(pieces);
    let mut is_reached = true;
    for (piece, is_target) in pieces.iter_mut().zip(is_target) {
        if is_reached || is_target || matches!(piece.kind, Kind::TableEntry { .. }) {
            is_reached = piece.falls_through();
        } else {
            piece.remove();
        }
    }
}

/// For each piece, whether a jump leads to it.
pub fn targets(pieces: &[Piece]) -> Vec<bool> {
    let mut is_target = vec![false; pieces.len()];
    for to in pieces.iter().filter_map(destination) {
        is_target[to] = true;
    }
    is_target
}

fn destination(piece: &Piece) -> Option<Label> {
    if let Kind::Jump { to, .. } | Kind::TableEntry { to, .. } = piece.kind { Some(to) } else { None }
}
