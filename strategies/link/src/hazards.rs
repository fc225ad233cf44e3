//! What can go wrong with instances at link time. Each message names the instance, the units and the cure.

use std::collections::BTreeMap;

use itertools::Itertools;
use monobox_lang::reach::MAX_INSTANCES;
use monobox_lower::Refusal;
use rustc_hash::FxHashSet;

use crate::object::Object;
use crate::prelink::Holders;
use crate::record::{Mention, Obstacle, Role};
use crate::selection::Selection;
use crate::{Error, Event, Host};

impl Selection {
    /// Checks the instances, and gives the objects for the system's linker, in which one holder of each wins.
    pub fn resolve(mut self, host: &dyn Host) -> Result<Vec<Vec<u8>>, Error> {
        let holders = self.holders();
        if holders.len() > MAX_INSTANCES {
            return Err(Error::Refused(Refusal::Instances));
        }
        Error::from_lines(self.stale_instances().into_iter().map(stale))?;
        Error::from_lines(self.unresolved(&holders))?;
        Error::from_lines(holders.iter().filter_map(duplicate)).map_err(|it| Error::Duplicates(it.to_string()))?;
        let private = by_symbol(self.mentions().filter(|(_, mention)| mention.role == Role::Private));
        let missed = holders.iter().filter_map(|it| missed_specialization(it[0], private.get(&*it[0].1.symbol)?));
        let statics = self.objects().flat_map(|object| object.record.statics.iter().map(move |it| (object, it)));
        for warning in by_symbol(statics).values().filter_map(split_static).chain(missed) {
            host.report(Event::Warning(warning));
        }
        let instances = holders.len() + private.values().map(Vec::len).sum::<usize>();
        host.report(Event::Linked { units: self.linked.len(), instances });

        let losers = holders.iter().flat_map(|holders| {
            let strong = holders[1..].iter().filter(|(_, mention)| mention.role != Role::Shares);
            strong.map(|(loser, _)| (loser.name().to_owned(), holders[0].0.name().to_owned()))
        });
        for (loser, winner) in losers.unique().collect_vec() {
            let mut object = self.linked.remove(&loser).expect("a holder is linked");
            object.yield_to(&self.linked[&winner]);
            self.replace(object);
        }
        Ok(self.linked.into_values().map(|object| object.bytes).collect())
    }

    fn unresolved(&self, holders: &[Holders]) -> impl Iterator<Item = String> {
        let held: FxHashSet<&str> = holders.iter().map(|holders| &*holders[0].1.symbol).collect();
        let needs = self.mentions().filter(|(_, it)| matches!(it.role, Role::Needs(_)) && !held.contains(&*it.symbol));
        by_symbol(needs).into_values().map(|users| {
            let mention = users.iter().map(|&(_, mention)| mention).min_by_key(|it| it.role).expect("one needs it");
            let request = format!("`instantiate {};`", mention.name);
            let cure = match mention.role {
                Role::Needs(Obstacle::NoDefinition) => format!(
                    "its definition is needed, and only an interface was read; \
                     compile again with the source at hand and implicit include on, or add {request} to the library"
                ),
                Role::Needs(Obstacle::Unassigned) => String::from(
                    "its definition is needed, and the prelinker lacks the source of a unit that could make it; \
                     put the sources where the interfaces name them, or compile with -T linkonce",
                ),
                Role::Needs(Obstacle::ModeNone) => {
                    format!("-T none makes only what is named; add {request} to one unit, or compile with -T auto")
                }
                _ => {
                    format!("`do_not_instantiate` forbids it there; add {request} or `can_instantiate` to another unit")
                }
            };
            format!("{} is unresolved, and is used by {}: {cure}", mention.describe(), labels(&users))
        })
    }
}

fn by_symbol<'a>(mentions: impl Iterator<Item = (&'a Object, &'a Mention)>) -> BTreeMap<&'a str, Holders<'a>> {
    mentions.into_group_map_by(|(_, mention)| &*mention.symbol).into_iter().collect()
}

fn labels(objects: &Holders) -> String {
    objects.iter().map(|(object, _)| &object.label).join(", ")
}

fn stale((holder, definer, function): (&Object, &Object, &str)) -> String {
    let (holder, definer) = (&holder.label, &definer.label);
    format!(
        "{holder} or {definer} is stale: they were made from different definitions of `{function}`; compile both again"
    )
}

fn duplicate(holders: &Holders) -> Option<String> {
    let (_, winner) = holders[0];
    let equals: Holders = holders.iter().copied().filter(|(_, mention)| mention.role == winner.role).collect();
    let cure = match winner.role {
        _ if equals.len() < 2 => return None,
        Role::Specializes => "remove all but one `specialize`".to_owned(),
        Role::Owns => format!(
            "add `do_not_instantiate {};` to all of these units but one, or compile with -T auto or -T linkonce",
            winner.name
        ),
        _ => return None,
    };
    Some(format!("{} is a duplicate, defined in {}: {cure}", winner.describe(), labels(&equals)))
}

const CURE_FOR_COPIES: &str = "compile with -T auto or -T linkonce";

fn split_static(holders: &Holders) -> Option<String> {
    let is_split = holders.len() > 1 && holders.iter().any(|(_, mention)| mention.role == Role::Private);
    is_split.then(|| {
        let (name, units) = (holders[0].1.describe(), labels(holders));
        format!("the static {name} is split: -T local leaves separate copies in {units}; {CURE_FOR_COPIES}")
    })
}

fn missed_specialization((winner, mention): (&Object, &Mention), copies: &Holders) -> Option<String> {
    (mention.role == Role::Specializes).then(|| {
        let (name, place, units) = (mention.describe(), &winner.label, labels(copies));
        format!(
            "the specialization of {name} in {place} is missed by {units}, \
             where -T local leaves a copy of the general one; {CURE_FOR_COPIES}"
        )
    })
}
