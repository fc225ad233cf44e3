//! An impl of a trait in C++: a specialization of the trait's class, with a member type for each of its arguments.

use std::collections::VecDeque;

use itertools::Itertools;
use monobox_lang::tree::{FnId, Impl, ImplId};
use monobox_lang::types::{Head, Ty};

use super::dialect::Cpp;
use super::{declaration, template};
use crate::dialect::Dialect;
use crate::lines::Line;

pub fn definition(cpp: Cpp, id: ImplId) -> Vec<Line> {
    let (cx, owner) = (cpp.cx, &cpp.cx.program.impls[id]);
    let cpp = cpp.inside(&cx.names.impls[&id].params);
    let of_trait = owner.of_trait.as_ref().expect("it is an impl of a trait");
    let member_types = cx.names.traits[&of_trait.id].member_types.iter().zip(of_trait.args.iter());
    let runs = |id: &FnId| {
        [*id].iter().chain(&cx.program.functions[*id].specializations).any(|id| cx.subset.defined.contains(id))
    };

    let mut body = fixed_params(cpp, owner);
    body.extend(member_types.map(|(name, &ty)| Line::from(format!("using {name} = {};", cpp.spell(ty)))));
    body.extend(cx.members(id).filter(runs).map(|id| declaration(cpp, id)));
    if body.is_empty() {
        return body;
    }
    let params = &cpp.params[..cx.args(owner.self_ty).len()];
    let template = if params.is_empty() { "template <> ".into() } else { template(params) };
    vec![Line::Block { head: format!("{template}struct {}", cpp.owner(owner, owner.self_ty)), body, after: ";" }]
}

/// An alias for each parameter that is no argument of the impl's type, read off the bound that fixes it.
fn fixed_params(cpp: Cpp, owner: &Impl) -> Vec<Line> {
    let (cx, given) = (cpp.cx, cpp.cx.args(owner.self_ty).len());
    let mut is_known = (0..owner.generics.len()).map(|index| index < given).collect_vec();
    let mut ready: VecDeque<usize> = (0..given).collect();
    let mut aliases = Vec::new();
    while let Some(subject) = ready.pop_front() {
        for bound in &owner.generics[subject].bounds {
            let class = cpp.trait_class(bound.id, cx.leaf(Head::Param(subject as u32)));
            let spelled =
                cx.names.traits[&bound.id].member_types.iter().map(|name| format!("typename {class}::{name}"));
            let mut pending: Vec<(Ty, String)> = bound.args.iter().copied().zip(spelled).collect();
            while let Some((pattern, spelled)) = pending.pop() {
                if !cx.mentions(pattern, &|index| !is_known[index]) {
                    continue;
                }
                if let Head::Param(index) = cx.head(pattern) {
                    is_known[index as usize] = true;
                    ready.push_back(index as usize);
                    aliases.push(format!("using {} = {spelled};", cpp.spell(pattern)).into());
                }
                let mut args = cx.args(pattern).to_vec();
                if cx.head(pattern) == Head::Fn {
                    // `Fn` has its result first.
                    args.rotate_right(1);
                }
                pending.extend(
                    args.into_iter().enumerate().map(|(at, arg)| (arg, format!("rt::Argument<{at}, {spelled}>"))),
                );
            }
        }
    }
    aliases
}
