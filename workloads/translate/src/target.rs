//! All that the shared code knows of a language, other than how it spells a body (see `dialect`).

use crate::Refusal;
use crate::context::Context;

pub struct Target {
    pub name: &'static str,
    /// Of the one file that a translation consists of.
    pub file_name: &'static str,
    /// The keywords, and the names that the translation itself uses, between white space.
    pub reserved: &'static str,

    pub generics: Generics,
    /// Whether one instance of a function, or the first value of one instance of a static, can be replaced.
    pub has_specialize: bool,
    /// Whether each instance of a type can have a static of its own.
    pub has_generic_statics: bool,
    /// The most links in a chain of `else if` that its compiler takes.
    pub longest_chain: usize,

    /// Writes what the program's entry points reach.
    pub translate: fn(Context) -> Result<String, Refusal>,
    /// The code that is the same for every program, as it follows a translation in one file.
    pub support: &'static str,
    /// What follows a translation instead, where the support code is built apart.
    pub import_support: &'static str,
    /// What stands before the support code then.
    pub library_head: &'static str,
}

/// When a language makes the instances of its generics.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Generics {
    /// Never, or while the program runs. So a program may have any number.
    Open,
    /// While it compiles. So it must be able to list them all, and to lay out their values.
    Instantiated,
}
