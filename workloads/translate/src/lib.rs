//! Translates a checked Gen program to C++, Java or Rust source that uses the language's own generics.
//!
//! Invariant: a translation prints what the program prints, or is refused with the name of a feature or limit.
//! `body` fixes the statements and their order for all three, and each language only spells them (see `dialect`).

mod body;
mod c_family;
mod code;
mod context;
mod cpp;
mod dialect;
mod input;
mod java;
mod limits;
mod lines;
mod names;
mod rust;
mod subset;

use std::fmt;

use monobox_lang::tree::Program;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Cpp,
    Java,
    Rust,
}

impl Language {
    pub const ALL: [Language; 3] = [Language::Cpp, Language::Java, Language::Rust];

    /// The name of the one file that a translation consists of.
    pub fn file_name(self) -> &'static str {
        match self {
            Language::Cpp => "main.cpp",
            Language::Java => "Main.java",
            Language::Rust => "main.rs",
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Language::Cpp => "C++",
            Language::Java => "Java",
            Language::Rust => "Rust",
        })
    }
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

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error("`specialize`: the language cannot replace one instance of a generic function")]
    Specialize,
    #[error("a generic static (generic-static): the language has no static for each instance")]
    GenericStatic,
    #[error("polymorphic recursion (polymorphic-recursion): its compiler would make instances without end")]
    PolymorphicRecursion,
    #[error(
        "static evidence (static-evidence): a `dyn` calls this method, so nothing can pass it a factory for its impl"
    )]
    StaticEvidence,
    #[error("what passes a limit of its toolchain: more than {limit} {what}")]
    Limit { limit: usize, what: &'static str },
}

/// The text of [`Language::file_name`]: what the program's entry points reach, and then the support code.
pub fn translate(program: &Program, language: Language) -> Result<String, Refusal> {
    let support = match language {
        Language::Cpp => cpp::SUPPORT,
        Language::Java => java::SUPPORT,
        Language::Rust => rust::SUPPORT,
    };
    Ok(program_part(program, language)? + support)
}

/// A translation to compile against a build of [`support_library`], so that its time and size are its own.
pub fn translate_without_support(program: &Program, language: Language) -> Result<String, Refusal> {
    Ok(program_part(program, language)? + if language == Language::Rust { rust::IMPORT_SUPPORT } else { "" })
}

/// The support code as a source file of its own: a C++ unit, the Java class `Rt`, or the Rust crate `rt`.
pub fn support_library(language: Language) -> String {
    match language {
        Language::Cpp => [cpp::PRELUDE, cpp::SUPPORT].concat(),
        Language::Java => [java::LIBRARY_HEAD, java::SUPPORT].concat(),
        Language::Rust => [rust::LIBRARY_HEAD, rust::SUPPORT].concat(),
    }
}

fn program_part(program: &Program, language: Language) -> Result<String, Refusal> {
    match language {
        Language::Cpp => cpp::translate(program),
        Language::Java => java::translate(program),
        Language::Rust => rust::translate(program),
    }
}
