//! Copies blocks, and afterwards mends the uses of values that then have several definitions.

use index_vec::IndexVec;

use super::{Replacements, Variable, Variables, map_values};
use crate::{Block, BlockData, Cfg, Function, Op, Value};

/// The most instructions that a copied block may have.
const MAX_INSTS: usize = 10;

#[derive(Default)]
pub struct Duplicator {
    variables: Variables,
    /// A value shares its variable with its copies.
    variable_of: IndexVec<Value, Option<Variable>>,
}

impl Duplicator {
    /// Whether the block is small, and has no part in building an object, which must keep one definition.
    pub fn accepts(block: &BlockData) -> bool {
        let is_plain = |op: &Op| !op.can_collect() && !matches!(op, Op::Init(_) | Op::Copy { .. } | Op::SidePush);
        let mut code = block.insts.iter().filter(|inst| !inst.op.is_guard());
        code.nth(MAX_INSTS).is_none() && block.insts.iter().all(|inst| is_plain(&inst.op))
    }

    /// The caller leads some edges to the copy.
    pub fn copy(&mut self, function: &mut Function, block: Block) -> Block {
        let mut data = function.blocks[block].clone();
        let defined: Vec<Value> = data.definitions().collect();
        let first = function.values.next_idx();
        for &value in &defined {
            self.redefine(function, value);
        }
        map_values(&mut data, |value| defined.iter().position(|&it| it == value).map_or(value, |index| first + index));
        function.blocks.push(data)
    }

    /// A new value that takes the place of this one, wherever its definition is the later one.
    pub fn redefine(&mut self, function: &mut Function, value: Value) -> Value {
        let ty = function.values[value];
        let copy = function.values.push(ty);
        self.variable_of.resize(function.values.len(), None);
        self.variable_of[copy] = Some(*self.variable_of[value].get_or_insert_with(|| self.variables.declare(ty)));
        copy
    }

    pub fn repair(self, function: &mut Function) {
        let Duplicator { mut variables, variable_of } = self;
        let variable = |value: Value| variable_of.get(value).copied().flatten();
        let cfg = Cfg::new(function);
        for &block in &cfg.order {
            let data = &mut function.blocks[block];
            // Within one block, no use of a copied value comes before its definition.
            for &value in data.params.iter().chain(data.insts.iter().flat_map(|inst| &inst.results)) {
                variable(value).into_iter().for_each(|it| variables.write(it, block, value));
            }
            super::map_uses(data, |value| {
                variable(value).map_or(value, |it| variables.read(it, block, &mut function.values))
            });
        }
        variables.finish(function, &cfg, Replacements::default());
    }
}
