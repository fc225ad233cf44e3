//! What differs between toolchains. None may fuse or reassociate floats.

use std::env;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use monobox_translate::Language;

use super::find::Installed;
use super::sizes::Sizes;
use crate::measure::toolchain::Runtime;

pub const OBJECT: &str = "main.o";
pub const EXECUTABLE: &str = "main";

/// Variables that begin so give a toolchain further flags, which would go unrecorded.
const TUNING_VARIABLES: &[&str] = &[
    "JAVA_TOOL_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "JDK_JAVAC_OPTIONS",
    "_JAVA_OPTIONS",
    "GOFLAGS",
    "GOEXPERIMENT",
    "GODEBUG",
    "GOMEMLIMIT",
    "GOOS",
    "GOARCH",
    "COMPlus_",
    "DOTNET_Tier",
    "DOTNET_TC_",
    "DOTNET_OSR_",
    "DOTNET_Jit",
    "DOTNET_ReadyToRun",
    "DOTNET_Enable",
    "DOTNET_GC",
    "DOTNET_gc",
];

/// Only `installed` is called on a toolchain that is not.
pub trait Tool: Sync {
    const LANGUAGE: Language;
    const RUNTIME: Runtime = Runtime::Native;
    /// What `build_support` writes, and the other steps read.
    const SUPPORT_FILES: &[&str];

    /// As [`Wanted::find`](super::find::Wanted::find) gives it.
    fn installed(&self) -> &Result<Installed, String>;
    fn flags(&self) -> Vec<String>;
    /// Compiles the support library, which is the source file in `folder`.
    fn build_support(&self, folder: &Path) -> Result<()>;
    /// Compiles without linking, once it is given the source's name and folder.
    fn compiler(&self) -> Command;

    /// The same where `link` follows.
    fn builder(&self) -> Command {
        self.compiler()
    }

    /// Makes what runs, and gives its size in bytes.
    fn link(&self, folder: &Path) -> Result<u64>;

    /// Of the program's own part of what was built.
    fn sizes(&self, folder: &Path) -> Result<Sizes> {
        Sizes::of_object(&fs::read(folder.join(OBJECT))?)
    }

    fn executable(&self, folder: &Path) -> Command {
        Command::new(folder.join(EXECUTABLE))
    }

    fn path(&self) -> &Path {
        &self.installed().as_ref().expect("a peer that is not installed is left out of the plan").path
    }

    /// With a relative name, the folder's path does not end up in the object.
    fn on_source(mut compiler: Command, folder: &Path) -> Command {
        compiler.arg(Self::LANGUAGE.file_name()).current_dir(folder);
        compiler
    }
}

pub fn command<S: AsRef<str>>(program: impl AsRef<Path>, args: impl IntoIterator<Item = S>) -> Command {
    let mut command = Command::new(program.as_ref());
    for arg in args {
        command.arg(arg.as_ref());
    }
    for (variable, _) in env::vars_os() {
        if TUNING_VARIABLES.iter().any(|start| variable.as_encoded_bytes().starts_with(start.as_bytes())) {
            command.env_remove(variable);
        }
    }
    command
}

pub fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

pub fn executable_size(folder: &Path) -> Result<u64> {
    Ok(fs::metadata(folder.join(EXECUTABLE))?.len())
}
