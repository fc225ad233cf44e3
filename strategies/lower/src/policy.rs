//! What a strategy decides. Everything else, the adapters between two bodies included, follows from it.

use monobox_lang::tree::{FnId, Instance, Program};
use monobox_lang::types::{Ty, Types, Tys};

use crate::engine::Engine;
use crate::keys::Keys;
use crate::strategy::Strategy;

pub trait Policy {
    /// The instance's arguments, with holes at any depth. Instances with one key share a body.
    /// The arguments may have holes already, and the answer must not depend on what fills those.
    fn key(&self, keys: &mut Keys, instance: &Instance) -> Tys;

    fn evidence(&self) -> Evidence;

    fn boxing(&self) -> Boxing {
        Boxing::NONE
    }

    /// Instances with bodies of their own, to which the function's shared body jumps when its evidence is theirs.
    fn specialized(&self, _function: FnId) -> &[Tys] {
        &[]
    }
}

/// Where a body learns what it needs to know about its holes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// No key has a hole.
    None,
    /// From the object's header. `guarded` compares headers where at most two impls can reach a call; it needs
    /// every type argument boxed, so that a type constructor has one header.
    Header { guarded: bool },
    /// From hidden arguments: metadata for each hole, and a method table for each of its bounds.
    Tables,
    /// From one hidden argument, the instance's dictionary, which is constant or filled as it is read.
    Dictionary { lazy: bool },
}

/// How generic types and function values hold their type arguments.
#[derive(Clone, Copy)]
pub struct Boxing {
    /// Whether data holds an argument of this type in a box. It must be true of the boxed hole itself.
    pub applies: fn(&Keys, Ty) -> bool,
    /// Whether a value that leaves a box for a known type has its header checked.
    pub casts: bool,
    /// Whether small integers and `bool`s have ready-made boxes.
    pub cache: bool,
}

impl Boxing {
    pub const NONE: Boxing = Boxing { applies: |_, _| false, casts: false, cache: false };
}

/// Gives the bytes of the program that an engine lowers, once it is optimized and compiled. `None` if it is refused.
pub type Measure<'a> = &'a dyn Fn(Engine) -> Option<u64>;

/// What a strategy may consult to make its policy.
pub struct Setup<'a> {
    pub program: &'a Program,
    /// The table that the engine will start from. The policy may extend it.
    pub types: Types,
    pub strategy: &'a Strategy,
    pub(crate) measure: Measure<'a>,
}

impl Setup<'_> {
    /// The bytes of the compiled program under some policy.
    pub fn size_under(&self, policy: Box<dyn Policy>) -> Option<u64> {
        (self.measure)(Engine::with_policy(self.program, self.types.clone(), policy, self.strategy.inline_scope()))
    }
}
