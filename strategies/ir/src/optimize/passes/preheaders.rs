//! Gives each loop one way in, through a block that leads nowhere else.

use super::Change;
use crate::optimize::analysis::Loops;
use crate::optimize::context::Context;
use crate::optimize::edit::edit_incoming;
use crate::{BlockData, Cfg, Edge, Exit, Function, Value};

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let mut loops = Loops::new(function, cfg).all;
    loops.retain(|it| it.preheader(function, cfg).is_none());
    for header in loops.iter().map(|it| it.header) {
        let originals = function.blocks[header].params.iter();
        let params: Vec<Value> = originals.map(|&param| function.values.push(function.values[param])).collect();
        let exit = Exit::Jump(Edge { to: header, args: params.as_slice().into() });
        let preheader = function.blocks.push(BlockData { params, exit, ..BlockData::default() });
        edit_incoming(function, cfg, header, |pred, edge| {
            if !cfg.dominates(header, pred) {
                edge.to = preheader;
            }
        });
    }
    Change::Graph.when(!loops.is_empty())
}
