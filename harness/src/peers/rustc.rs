//! rustc, whose `-O` is level 3.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::Result;
use monobox_translate::Language;

use super::find::{Installed, Wanted};
use super::output;
use super::processor::{self, Vectors};
use super::tool::{Tool, command, executable_size, words};

const WANTED: Wanted = Wanted {
    program: "rustc",
    variable: "MONOBOX_RUSTC",
    version_argument: "--version",
    oldest: &[1, 56],
    how_to_install: "get it with `rustup default stable`",
};

/// The compiler itself, so that rustup's start is not timed, and no folder selects another toolchain.
static RUSTC: LazyLock<Result<Installed, String>> = LazyLock::new(|| {
    let found = WANTED.find()?;
    let sysroot = output(command(&found.path, ["--print", "sysroot"]));
    let itself = sysroot.ok().map(|sysroot| Path::new(&sysroot).join("bin/rustc")).filter(|path| path.is_file());
    Ok(Installed { path: itself.unwrap_or(found.path), ..found })
});

pub struct Rustc {
    pub vectors: Vectors,
}

impl Rustc {
    fn with(&self, arguments: &str) -> Command {
        command(self.path(), [self.flags(), words(arguments)].concat())
    }
}

impl Tool for Rustc {
    const LANGUAGE: Language = Language::Rust;
    const SUPPORT_FILES: &[&str] = &["librt.rlib"];

    fn installed(&self) -> &Result<Installed, String> {
        &RUSTC
    }

    fn flags(&self) -> Vec<String> {
        words(&format!("--edition=2021 -O {} -Ccodegen-units=1 -Cpanic=abort", processor::rustc(self.vectors)))
    }

    fn build_support(&self, folder: &Path) -> Result<()> {
        output(Self::on_source(self.with("--crate-type=rlib --crate-name=rt"), folder)).map(drop)
    }

    fn compiler(&self) -> Command {
        self.with("--extern=rt=librt.rlib --emit=obj")
    }

    /// rustc links only what it compiles in the same run.
    fn builder(&self) -> Command {
        self.with("--extern=rt=librt.rlib --emit=obj,link -Cstrip=debuginfo")
    }

    fn link(&self, folder: &Path) -> Result<u64> {
        executable_size(folder)
    }
}
