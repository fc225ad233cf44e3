//! Leads jumps straight to their ends, and leaves out what is then not needed.

use super::decode::{Kind, Label, Piece};

pub fn simplify(pieces: &mut [Piece]) {
    // The first piece that is still there, from each label on.
    let mut present: Vec<Label> = (0..=pieces.len()).collect();
    for label in (0..pieces.len()).rev().filter(|&label| pieces[label].is_removed()) {
        present[label] = present[label + 1];
    }
    for index in 0..pieces.len() {
        let mut kind = pieces[index].kind;
        if let Kind::Jump { to, .. } | Kind::TableEntry { to, .. } = &mut kind {
            *to = match pieces[present[*to]].kind {
                Kind::Jump { condition: None, to: further } => present[further],
                _ => present[*to],
            };
            pieces[index].kind = kind;
        }
    }
    let is_target = targets(pieces);
    let mut is_reached = true;
    // The latest piece that is kept.
    let mut latest: Option<Label> = None;
    for label in 0..pieces.len() {
        if !(is_reached || is_target[label] || matches!(pieces[label].kind, Kind::TableEntry { .. })) {
            pieces[label].remove();
        }
        if pieces[label].is_removed() {
            continue;
        }
        is_reached = pieces[label].falls_through();
        let next = present[label + 1];
        match (latest.map(|latest| (latest, pieces[latest].kind)), pieces[label].kind) {
            // A jump over a jump is one jump on the opposite condition.
            (Some((over, Kind::Jump { condition: Some(condition), to: past })), Kind::Jump { condition: None, to })
                if past == next && !is_target[label] =>
            {
                pieces[over].kind = Kind::Jump { condition: Some(condition ^ 1), to };
                pieces[label].remove();
                (latest, is_reached) = (None, true);
            }
            // A loop then takes one jump for each turn, and two only to end.
            (Some((out, Kind::Jump { condition: Some(condition), to: end })), Kind::Jump { condition: None, to })
                if to <= out && end > label && !is_target[label] =>
            {
                pieces[out].kind = Kind::Jump { condition: Some(condition ^ 1), to };
                pieces[label].kind = Kind::Jump { condition: None, to: end };
                latest = None;
            }
            _ => latest = Some(label),
        }
    }
}

/// For each piece, whether a jump leads to it.
pub fn targets(pieces: &[Piece]) -> Vec<bool> {
    let mut is_target = vec![false; pieces.len()];
    for piece in pieces {
        if let Kind::Jump { to, .. } | Kind::TableEntry { to, .. } = piece.kind {
            is_target[to] = true;
        }
    }
    is_target
}
