//! g++ and clang++.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::Result;
use monobox_translate::Language;

use super::find::{Installed, Wanted};
use super::output;
use super::processor::{self, Vectors};
use super::tool::{EXECUTABLE, OBJECT, Tool, command, executable_size, words};

type Compiler = LazyLock<Result<Installed, String>>;

pub static GCC: Compiler = LazyLock::new(|| {
    let how_to_install = "get it with `apt install g++`, or your system's equivalent";
    Wanted { program: "g++", variable: "MONOBOX_GXX", version_argument: "--version", oldest: &[10], how_to_install }
        .find()
});

pub static CLANG: Compiler = LazyLock::new(|| {
    let how_to_install = "get it with `apt install clang`, or your system's equivalent";
    let variable = "MONOBOX_CLANGXX";
    Wanted { program: "clang++", variable, version_argument: "--version", oldest: &[10], how_to_install }.find()
});

pub struct Cpp {
    pub compiler: &'static Compiler,
    pub level: &'static str,
    pub vectors: Vectors,
}

impl Tool for Cpp {
    const LANGUAGE: Language = Language::Cpp;
    const SUPPORT_FILES: &[&str] = &["support.o"];

    fn installed(&self) -> &Result<Installed, String> {
        self.compiler
    }

    /// Some distributions turn on hardening by default, which Gen's code does not pay for either.
    fn flags(&self) -> Vec<String> {
        let fixed = "-ffp-contract=off -fno-math-errno -fno-stack-protector -w";
        words(&format!("-std=c++20 {} {} {fixed}", self.level, processor::cpp(self.vectors)))
    }

    fn build_support(&self, folder: &Path) -> Result<()> {
        output(Self::on_source(command(self.path(), [self.flags(), words("-c -o support.o")].concat()), folder))?;
        Ok(())
    }

    fn compiler(&self) -> Command {
        command(self.path(), [self.flags(), words("-c")].concat())
    }

    fn link(&self, folder: &Path) -> Result<u64> {
        let mut linker = command(self.path(), Self::SUPPORT_FILES);
        linker.args([OBJECT, "-o", EXECUTABLE]).current_dir(folder);
        output(linker)?;
        executable_size(folder)
    }
}
