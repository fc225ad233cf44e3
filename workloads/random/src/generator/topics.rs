//! The parts of the language that a program may leave out.
//!
//! Each program takes about half of them. It stays short, and the forms that it has meet each other often.

use super::Generator;

#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    /// `Fn` bounds, and closures with types of their own.
    ClosureTypes,
    TraitObjects,
    /// Methods without `self`.
    StaticMethods,
    GenericMethods,
    DefaultMethods,
    Supertraits,
    AssociatedTypes,
    Operators,
    Number,
    Tuples,
    /// Nested patterns, `if let`, `while let` and `let else`.
    Patterns,
    Iterators,
    /// `?`.
    Propagation,
    /// `where`, `impl Bound`, aliases, labels, `..=`, byte literals and slices.
    Conveniences,
    /// A bench function with a set-up, instead of `main`.
    Setup,
}

impl Topic {
    /// Each with its chance, out of 100.
    pub const ALL: [(Topic, u32); 15] = [
        (Topic::ClosureTypes, 45),
        (Topic::TraitObjects, 40),
        (Topic::StaticMethods, 40),
        (Topic::GenericMethods, 45),
        (Topic::DefaultMethods, 45),
        (Topic::Supertraits, 45),
        (Topic::AssociatedTypes, 50),
        (Topic::Operators, 30),
        (Topic::Number, 30),
        (Topic::Tuples, 40),
        (Topic::Patterns, 45),
        (Topic::Iterators, 25),
        (Topic::Propagation, 30),
        (Topic::Conveniences, 55),
        (Topic::Setup, 10),
    ];
}

impl Generator<'_> {
    pub(super) fn has(&self, topic: Topic) -> bool {
        self.topics.contains(&topic)
    }

    /// Whether to write a form of this topic here: never, unless the program has the topic.
    pub(super) fn tries(&self, topic: Topic, chance: u32) -> bool {
        self.has(topic) && self.dice.percent(chance)
    }
}
