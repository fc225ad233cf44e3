//! Translates a checked Gen program to another language's source, which uses that language's own generics.
//!
//! Invariant: a translation prints what the program prints, or is refused with the name of a feature or limit.
//! `body` fixes the statements and their order for all languages. Each says what it can take (see `target`),
//! spells the statements (see `dialect`), and writes the items.

mod body;
mod c_family;
mod code;
mod context;
mod cpp;
mod csharp;
mod dialect;
mod expand;
mod go;
mod input;
mod java;
mod limits;
mod lines;
mod names;
mod rust;
mod slots;
mod subset;
mod target;

use std::fmt;

use monobox_lang::tree::{Program, Span};

use crate::context::Context;
pub use crate::expand::expand;
use crate::target::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Cpp,
    CSharp,
    Go,
    Java,
    Rust,
}

impl Language {
    pub const ALL: [Language; 5] = [Language::Cpp, Language::CSharp, Language::Go, Language::Java, Language::Rust];

    fn target(self) -> &'static Target {
        match self {
            Language::Cpp => &cpp::TARGET,
            Language::CSharp => &csharp::TARGET,
            Language::Go => &go::TARGET,
            Language::Java => &java::TARGET,
            Language::Rust => &rust::TARGET,
        }
    }

    /// The name of the one file that a translation consists of.
    pub fn file_name(self) -> &'static str {
        self.target().file_name
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.target().name)
    }
}

/// Which of two programs to write. They differ only in their generics, so a toolchain's times for them show what it
/// pays for those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// With the language's own generics.
    Generic,
    /// With each instance copied out, and no type parameter left.
    Expanded,
}

impl Form {
    pub const ALL: [Form; 2] = [Form::Generic, Form::Expanded];
}

/// A valid program that a language, or its toolchain, cannot take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{location}: the translation to {language} refuses {reason}")]
pub struct Refusal {
    pub language: Language,
    /// `FILE:LINE:COLUMN` of the item that needs the feature or passes the limit.
    pub location: String,
    pub reason: Reason,
}

impl Refusal {
    fn new(program: &Program, language: Language, span: Span, reason: Reason) -> Refusal {
        Refusal { language, location: program.location(span), reason }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error("`specialize`: the language cannot replace one instance of a generic function")]
    Specialize,
    #[error("a generic static (generic-static): the language has no static for each instance")]
    GenericStatic,
    #[error("polymorphic recursion (polymorphic-recursion): there would be instances without end")]
    PolymorphicRecursion,
    #[error(
        "static evidence (static-evidence): a `dyn` calls this method, so nothing can pass it a factory for its impl"
    )]
    StaticEvidence,
    #[error("an instantiation cycle: its compiler rejects one even where the program has few instances")]
    InstantiationCycle,
    #[error("what passes a limit of its toolchain: more than {limit} {what}")]
    Limit { limit: usize, what: &'static str },
}

/// The text of [`Language::file_name`]: what the program's entry points reach, and then the support code.
pub fn translate(program: &Program, language: Language, form: Form) -> Result<String, Refusal> {
    Ok(program_part(program, language, form, true)? + language.target().support)
}

/// A translation to compile against a build of [`support_library`], so that its time and size are its own.
pub fn translate_without_support(program: &Program, language: Language, form: Form) -> Result<String, Refusal> {
    Ok(program_part(program, language, form, false)? + language.target().import_support)
}

/// The support code as a source file of its own, such as a C++ unit, the Java class `Rt` or the Rust crate `rt`.
pub fn support_library(language: Language) -> String {
    [language.target().library_head, language.target().support].concat()
}

fn program_part(source: &Program, language: Language, form: Form, has_support: bool) -> Result<String, Refusal> {
    let write = |program| (language.target().translate)(Context::new(source, program, language, form, has_support)?);
    match form {
        Form::Generic => write(source),
        Form::Expanded => {
            write(&expand(source).map_err(|(span, reason)| Refusal::new(source, language, span, reason))?)
        }
    }
}
