//! Type parameters with their constraints, and type arguments with the operations types that go with them.
//!
//! An operations type is a `Ty` too. A holder's own are the parameters that follow those of the source.

use std::cell::RefCell;

use indexmap::IndexSet;
use itertools::Itertools;
use monobox_lang::deep;
use monobox_lang::tree::{FnId, Span, TypeParam};
use monobox_lang::types::{Head, Ty};

use super::Facts;
use super::cycles::{Instantiations, Site};
use super::needs::{Ability, Holder, Need};
use super::plan::Plan;
use super::traits::mentions_self;
use crate::Refusal;
use crate::code::Code;
use crate::context::Context;
use crate::dialect::Dialect;
use crate::limits::{TYPE_PARTS, at_most};

/// What writing the text finds out, which no dialect's method can return.
#[derive(Default)]
pub struct Findings {
    pub instantiations: Instantiations,
    /// The needs that get an operations type of their own. Their types follow those of the providers.
    pub named: IndexSet<Need>,
    pub refusal: Option<Refusal>,
}

/// The inside of an item.
#[derive(Clone, Copy)]
pub struct Go<'a> {
    pub cx: &'a Context<'a>,
    pub facts: &'a Facts,
    pub plan: &'a Plan<'a>,
    pub findings: &'a RefCell<Findings>,
    /// The name of what declares the type parameters: for a method, its type.
    pub item: &'a str,
    pub params: &'a [String],
    /// How many of the first `params` the item does not declare: an interface may do without `Self`.
    pub hidden_params: usize,
    pub holder: Option<Holder>,
    /// The one whose body is being written.
    pub function: Option<FnId>,
    pub site: Site,
}

/// `[a, b]`, or nothing for an empty list.
pub fn bracketed<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let list = items.into_iter().join(", ");
    if list.is_empty() { list } else { format!("[{list}]") }
}

/// `[A, B any]`, or nothing.
pub fn unconstrained(params: &[String]) -> String {
    if params.is_empty() { String::new() } else { format!("[{} any]", params.join(", ")) }
}

impl<'a> Go<'a> {
    pub fn in_type(self, item: &'a str, params: &'a [String], span: Span) -> Go<'a> {
        Go { item, params, hidden_params: 0, holder: None, site: Site { span, method: None }, ..self }
    }

    pub fn in_holder(self, item: &'a str, holder: Holder) -> Go<'a> {
        Go { holder: Some(holder), ..self.in_type(item, holder.param_names(self.cx), holder.span(self.cx)) }
    }

    pub fn scope(&self) -> &'a [TypeParam] {
        self.holder.map_or(&[], |holder| holder.generics(self.cx))
    }

    fn own_ops(&self) -> impl Iterator<Item = &'a Need> {
        self.holder.into_iter().flat_map(|holder| self.plan.ops_needs(holder))
    }

    fn ops_name(&self, need: &Need) -> &'a str {
        &self.facts.names.ops_params[&(self.holder.expect("only a holder has needs"), need.clone())]
    }

    pub fn param_name(&self, index: usize) -> &'a str {
        match index.checked_sub(self.params.len()) {
            None => &self.params[index],
            Some(position) => self.ops_name(self.own_ops().nth(position).expect("`ops_type` has found it")),
        }
    }

    /// The item as a method's receiver names it.
    pub fn own_type(&self) -> String {
        let params = self.params.iter().map(String::as_str).chain(self.own_ops().map(|need| self.ops_name(need)));
        format!("{}{}", self.item, bracketed(params))
    }

    /// The item's name and its type parameters, as in `sort[T Ord[T]]`.
    pub fn declaration(&self) -> String {
        let needs = self.holder.into_iter().flat_map(|holder| self.plan.needs.of(holder));
        let plain = needs.filter(|need| !self.plan.takes_ops(need.ability)).into_group_map_by(|need| need.args[0]);
        let params = self.cx.param_types(self.params.len());
        let constrained = params.iter().zip(self.params).map(|(ty, name)| match plain.get(ty).map(Vec::as_slice) {
            None => format!("{name} any"),
            Some([need]) => format!("{name} {}", self.constraint(need)),
            Some(needs) => format!("{name} interface{{ {} }}", needs.iter().map(|it| self.constraint(it)).join("; ")),
        });
        let ops = self.own_ops().map(|need| {
            let interface = self.instantiate(&self.facts.names.ops_interfaces[&need.ability], &need.args);
            format!("{} {interface}", self.ops_name(need))
        });
        format!("{}{}", self.item, bracketed(constrained.chain(ops)))
    }

    fn constraint(&self, Need { ability, args }: &Need) -> String {
        let names = &self.cx.names.traits[&ability.of_trait()];
        match ability {
            Ability::Object(_) => self.instantiate(&names.object, &args[1..]),
            _ => self.instantiate(&names.name, &args[usize::from(!mentions_self(self, *ability))..]),
        }
    }

    /// A generic item at its arguments.
    pub fn instantiate(&self, item: &str, args: &[Ty]) -> String {
        for (position, &arg) in args.iter().enumerate() {
            let (instantiations, grows) = (&mut self.findings.borrow_mut().instantiations, !self.cx.is_param(arg));
            for param in self.cx.params_in(arg) {
                instantiations.add(
                    (self.item, param as usize - self.hidden_params),
                    (item, position),
                    grows,
                    self.site,
                );
            }
        }
        format!("{item}{}", bracketed(args.iter().map(|&ty| deep(|| self.spell(ty)))))
    }

    /// A holder, given the arguments of its parameters in the source.
    pub fn instantiate_holder(&self, item: &str, holder: Holder, args: &[Ty]) -> String {
        self.instantiate(item, &self.with_ops(holder, args, &mut 0))
    }

    /// The value whose methods meet a need that takes an operations type.
    pub fn ops(&self, need: &Need) -> Code {
        Code::atom(format!("{}{{}}", self.spell(self.ops_type(need, &mut 0))))
    }

    /// The name of the type `Head::Opaque(index)`. No name from the source starts with an underscore and a letter.
    pub fn ops_type_name(&self, index: usize) -> String {
        let names = &self.facts.names.ops_types;
        let Some(position) = index.checked_sub(names.len()) else { return names[index].clone() };
        let (provider, _) = self.findings.borrow().named[position].provider(self.cx, &[]).expect("its type is known");
        format!("_{}_{position}", names[&provider])
    }

    fn with_ops(&self, holder: Holder, args: &[Ty], parts: &mut usize) -> Vec<Ty> {
        let ops = self.plan.ops_needs(holder).map(|need| deep(|| self.ops_type(&need.at(self.cx, args), parts)));
        args.iter().copied().chain(ops).collect()
    }

    /// `parts` counts those that one list of arguments has taken so far.
    fn ops_type(&self, need: &Need, parts: &mut usize) -> Ty {
        let cx = self.cx;
        *parts += 1;
        if let Err(reason) = at_most(TYPE_PARTS, "operations types in one call", *parts) {
            self.findings.borrow_mut().refusal.get_or_insert_with(|| cx.refuse(self.site.span, reason));
            return cx.leaf(Head::Unit);
        }
        let Some((provider, args)) = need.provider(cx, self.scope()) else {
            let position = self.own_ops().position(|own| own == need).expect("a holder has all that it needs");
            return cx.leaf(Head::Param((self.params.len() + position) as u32));
        };
        // Generic methods that call one another, over data that holds itself, would make a type without end.
        if self.plan.ops_needs(Holder::Provider(provider)).any(|inner| inner.ability.is_generic())
            && need.ability.is_generic()
            && !need.args.iter().any(|&ty| cx.has_params(ty))
        {
            let (position, _) = self.findings.borrow_mut().named.insert_full(need.clone());
            return cx.leaf(Head::Opaque((self.facts.names.ops_types.len() + position) as u32));
        }
        let index = self.facts.names.ops_types.get_index_of(&provider).expect("every provider in use has a name");
        cx.apply(Head::Opaque(index as u32), &self.with_ops(Holder::Provider(provider), &args, parts))
    }
}
