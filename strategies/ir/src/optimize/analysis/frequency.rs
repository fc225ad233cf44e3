//! Guesses how often each block runs, from the shape of the graph alone.

use index_vec::{IndexVec, index_vec};

use super::Loops;
use crate::{Block, Cfg, Edge, Exit, Function};

/// How often a loop is taken to turn.
const TURNS: f32 = 8.0;

/// The blocks from which the program can only stop.
pub fn doomed_blocks(function: &Function, cfg: &Cfg) -> IndexVec<Block, bool> {
    let mut doomed = index_vec![false; function.blocks.len()];
    for &block in cfg.order.iter().rev() {
        let exit = &function.blocks[block].exit;
        doomed[block] = !matches!(exit, Exit::Return(_)) && exit.edges().iter().all(|edge| doomed[edge.to]);
    }
    doomed
}

/// For each call of the function.
pub fn frequencies(function: &Function, cfg: &Cfg, loops: &Loops) -> IndexVec<Block, f32> {
    let doomed = doomed_blocks(function, cfg);
    let mut frequencies = index_vec![0.0f32; function.blocks.len()];
    frequencies[Function::ENTRY] = 1.0;
    for &block in &cfg.order {
        let depth = loops.depth(block);
        let turns = if cfg.is_loop_header(block) { TURNS } else { 1.0 };
        // A loop with several exits would otherwise be left more often than it is entered.
        let frequency = (frequencies[block] * turns).min(TURNS.powi(depth.min(8) as i32));
        frequencies[block] = frequency;
        let weight = |edge: &Edge| match doomed[edge.to] {
            true => 1e-4,
            false if loops.depth(edge.to) < depth => 1.0,
            false => TURNS - 1.0,
        };
        let edges = function.blocks[block].exit.edges();
        let total: f32 = edges.iter().map(weight).sum();
        for edge in edges.iter().filter(|edge| cfg.position(edge.to) > cfg.position(block)) {
            frequencies[edge.to] += frequency * weight(edge) / total;
        }
    }
    frequencies
}
