//! Removes a block parameter that only ever receives one value, apart from itself.

use super::Change;
use crate::optimize::analysis::incoming;
use crate::optimize::context::Context;
use crate::optimize::edit::{Replacements, retain_params};
use crate::{Cfg, Function};

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let mut replacements = Replacements::default();
    // A loop's parameter can go only after those of the joins and loops inside it.
    let mut again = true;
    while std::mem::take(&mut again) {
        for &block in &cfg.order[1..] {
            for (index, &param) in function.blocks[block].params.iter().enumerate() {
                if replacements.get(param) != param {
                    continue;
                }
                let args = incoming(function, cfg, block).map(|(_, edge)| replacements.get(edge.args[index]));
                if let Ok(only) = itertools::Itertools::all_equal_value(&mut args.filter(|&arg| arg != param)) {
                    replacements.set(param, only);
                    again = true;
                }
            }
        }
    }
    let change = Change::Code.when(!replacements.is_empty());
    retain_params(function, cfg, |param| replacements.get(param) == param);
    replacements.apply(function);
    change
}
