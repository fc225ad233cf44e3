//! Folds values into the static `trace`, which `main` prints: a fault shows only in what is observed.

use itertools::Itertools;

use super::Generator;
use super::bounds::{NUMBER, SUM};
use super::scope::Access;
use super::traits::Impl;
use super::types::Kind;
use crate::ty::{Head, TraitName, Ty};

impl Generator<'_> {
    pub(super) fn implement_sum(&mut self, ty: &Ty) {
        let generics = vec![vec![SUM]; ty.args.len()];
        self.enter(generics.clone());
        self.declare("self", ty, Access::Read);
        self.scope.horizon = 0;
        self.impls.push(Impl { implements: SUM, head: ty.head, generics: generics.clone(), replaceable: Vec::new() });
        let may_hold_it = |head| head == ty.head || matches!(head, Head::Dyn(_));
        let is_recursive = self.variants(ty).iter().flatten().any(|field| field.mentions(&may_hold_it));
        let (guard, depth) = if is_recursive { ("if depth <= 0 { return 1; }\n", "depth - 1") } else { ("", "depth") };
        let (heading, attribute) = (self.impl_heading(&generics, &format!("R0 for {ty}")), self.attribute());
        let sum = self.sum_of_parts("self", ty, depth, 2);
        self.emit(&format!("{heading} {{\n{attribute}fn sum(self, depth: i64) -> i64 {{\n{guard}{sum}\n}}\n}}"));
    }

    /// Observes some of the variables that were declared after the first `skipped` places.
    pub(super) fn observe_some(&mut self, skipped: usize) -> String {
        let variables = self.scope.places[skipped..].iter().filter(|place| !place.text.contains(['.', '[']));
        let chosen = variables.filter(|_| self.dice.percent(55)).cloned().collect_vec();
        chosen.iter().rev().take(4).map(|place| self.observation(&place.text, &place.ty)).collect()
    }

    pub(super) fn observation(&mut self, place: &str, ty: &Ty) -> String {
        if matches!(ty.head, Head::Prim(_) | Head::Str) && self.dice.percent(25) {
            return format!("print({place});\n");
        }
        match self.sum(place, ty, "3", 2) {
            sum if sum == "0" => String::new(),
            sum => format!("note({sum});\n"),
        }
    }

    /// An `i64` that depends on as much of the value as `levels` of code can reach.
    pub(super) fn sum(&mut self, place: &str, ty: &Ty, depth: &str, levels: u32) -> String {
        let is_plain = matches!(ty.head, Head::Prim(_));
        if !is_plain && self.implementation(ty, SUM.of).is_some() {
            format!("{place}.sum({depth})")
        } else if is_plain || levels > 0 {
            self.sum_of_parts(place, ty, depth, levels.saturating_sub(1))
        } else {
            "0".to_owned()
        }
    }

    fn sum_of_parts(&mut self, place: &str, ty: &Ty, depth: &str, levels: u32) -> String {
        let sum_all = |this: &mut Self, start: usize, parts: Vec<(String, Ty)>| {
            let sums = parts.iter().map(|(part, ty)| this.sum(part, ty, depth, levels));
            sums.fold(format!("{start}i64"), |total, sum| format!("({total} * 3 + {sum})"))
        };
        match ty.head {
            Head::Param(_) if self.implements(ty, &NUMBER) => format!("(({place} as f64).to_bits() as i64)"),
            Head::Unit | Head::Dyn(_) => "0".to_owned(),
            Head::Prim(_) if ty.is_float() => format!("(({place} as f64).to_bits() as i64)"),
            Head::Prim(_) => format!("({place} as i64)"),
            Head::Str => {
                format!("(if {place}.len() == 0 {{ 0 }} else {{ {place}.len() + {place}[{place}.len() - 1] as i64 }})")
            }
            Head::Array | Head::Flat => {
                let (total, index) = (self.fresh("s"), self.fresh("i"));
                let element = self.sum(&format!("{place}[{index}]"), &ty.args[0], depth, levels);
                let step = format!("{total} = {total} * 5 + {element};");
                format!("({{ let mut {total} = 1i64; for {index} in 0..{place}.len() {{ {step} }} {total} }})")
            }
            Head::Fn | Head::Param(_) => {
                let signature = self.implementation(ty, TraitName::Fn).unwrap_or_default();
                let Some((result, params)) = signature.split_last().filter(|it| self.can_make_all(it.1)) else {
                    return "0".to_owned();
                };
                let (name, args) = (self.fresh("r"), self.expressions(params, -1).join(", "));
                format!("({{ let {name} = ({place})({args}); {} }})", self.sum(&name, result, depth, levels))
            }
            Head::Named(_) if self.kind(ty) == Some(Kind::Enum) => {
                let arms = self.variants(ty).into_iter().enumerate().map(|(index, fields)| {
                    let names = fields.iter().map(|_| self.fresh("p")).collect_vec();
                    let pattern = self.variant(ty, index, &names);
                    format!("{pattern} => {},\n", sum_all(self, index, names.into_iter().zip(fields).collect()))
                });
                format!("(match {place} {{\n{}}})", arms.collect::<String>())
            }
            Head::Named(_) | Head::Tuple(_) => {
                let parts = self.parts(place, ty).into_iter().map(|part| (part.text, part.ty)).collect();
                sum_all(self, 1, parts)
            }
        }
    }
}
