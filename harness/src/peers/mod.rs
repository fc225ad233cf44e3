//! The peers: real toolchains that build a workload's translation, each with fixed flags.
//!
//! A translation's fixed support code is built once, apart, as the runtime is for a strategy. So it counts neither
//! towards a peer's compile time nor towards its sizes.

mod sizes;
mod tools;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use monobox_lang::tree::Program;
use monobox_translate::{support_library, translate_without_support};

use self::sizes::Sizes;
use self::tools::{Cpp, Java, Rustc, Tool};
use crate::files;
use crate::measure::toolchain::{Built, Description, Rejection, Toolchain};

static GCC: Peer<Cpp> = Peer::new("g++", Cpp { compiler: "g++", package: "g++", level: "-O2" });
static GCC_UNOPTIMIZED: Peer<Cpp> = Peer::new("g++-O0", Cpp { compiler: "g++", package: "g++", level: "-O0" });
static CLANG: Peer<Cpp> = Peer::new("clang++", Cpp { compiler: "clang++", package: "clang", level: "-O2" });
static RUSTC: Peer<Rustc> = Peer::new("rustc", Rustc);
static JAVA: Peer<Java> = Peer::new("java", Java);
static ALL: [&dyn Toolchain; 5] = [&GCC, &GCC_UNOPTIMIZED, &CLANG, &RUSTC, &JAVA];

pub fn all() -> &'static [&'static dyn Toolchain] {
    &ALL
}

struct Peer<T> {
    name: &'static str,
    tool: T,
    /// The contents of the tool's `SUPPORT_FILES`.
    support: OnceLock<Vec<Vec<u8>>>,
}

impl<T: Tool> Peer<T> {
    const fn new(name: &'static str, tool: T) -> Peer<T> {
        Peer { name, tool, support: OnceLock::new() }
    }

    fn support(&self) -> Result<&[Vec<u8>]> {
        if let Some(built) = self.support.get() {
            return Ok(built);
        }
        let folder = files::scratch_folder()?;
        files::write(&folder.path().join(T::LANGUAGE.file_name()), support_library(T::LANGUAGE))?;
        output(on_source::<T>(self.tool.support_compiler(), folder.path()))?;
        let built = T::SUPPORT_FILES.iter().map(|name| fs::read(folder.path().join(name))).try_collect()?;
        Ok(self.support.get_or_init(|| built))
    }

    fn write_inputs(&self, source: &str, folder: &Path) -> Result<()> {
        files::write(&folder.join(T::LANGUAGE.file_name()), source)?;
        T::SUPPORT_FILES
            .iter()
            .zip(self.support()?)
            .try_for_each(|(name, bytes)| files::write(&folder.join(name), bytes))
    }
}

/// With a relative name, the folder's path does not end up in the object.
fn on_source<T: Tool>(mut compiler: Command, folder: &Path) -> Command {
    compiler.arg(T::LANGUAGE.file_name()).current_dir(folder);
    compiler
}

impl<T: Tool> Toolchain for Peer<T> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn describe(&self) -> Result<Description, String> {
        let version = self
            .tool
            .version()
            .map_err(|_| format!("{} is not installed; {}", self.name, self.tool.how_to_install()))?;
        Ok(Description { version, flags: self.tool.flags() })
    }

    fn is_managed(&self) -> bool {
        T::IS_MANAGED
    }

    fn prepare(&self, program: &Program, folder: &Path) -> Result<(), Rejection> {
        let source = translate_without_support(program, T::LANGUAGE);
        let source = source.map_err(|refusal| Rejection::Refused(refusal.to_string()))?;
        self.write_inputs(&source, folder).map_err(|error| Rejection::Failed(format!("{error:#}")))
    }

    fn compile(&self, folder: &Path) -> Command {
        on_source::<T>(self.tool.compiler(), folder)
    }

    fn finish(&self, folder: &Path) -> Result<Built, String> {
        let built = self.tool.sizes(folder).and_then(|Sizes { code, metadata, data }| {
            Ok(Built { code, metadata, data, file: self.tool.link(folder)? })
        });
        built.map_err(|error| format!("{error:#}"))
    }

    fn executable(&self, folder: &Path) -> Command {
        self.tool.executable(folder)
    }
}

/// What a tool prints, if it succeeds.
fn output(mut command: Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start {name}"))?;
    ensure!(output.status.success(), "{name} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The program's sizes, and the first line that it prints for n = 5.
    fn build_and_run(peer: &dyn Toolchain, source: &str) -> (Built, String) {
        let folder = tempfile::Builder::new().prefix("a b:").tempdir().unwrap();
        peer.prepare(&monobox_lang::check_text(source).unwrap(), folder.path()).unwrap();
        output(peer.compile(folder.path())).unwrap();
        let built = peer.finish(folder.path()).unwrap();
        let mut executable = peer.executable(folder.path());
        executable.args(["5", "1"]);
        (built, output(executable).unwrap().lines().next().unwrap().into())
    }

    /// It builds programs, and leaves the support code out of their sizes.
    fn check(peer: &dyn Toolchain) {
        peer.describe().unwrap();
        let (empty, checksum) = build_and_run(peer, "#[bench(n = 1)] fn same(n: i64) -> i64 { n }");
        assert_eq!(checksum, "5");
        assert!((1..400).contains(&empty.code) && empty.file > 4000, "{}: {}", peer.name(), empty.code);

        let source = "#[bench(n = 1)] fn long(n: i64) -> i64 { (Array::filled(n, n.to_str())[1] + \"abc\").len() }";
        let (larger, checksum) = build_and_run(peer, source);
        assert_eq!(checksum, "4");
        assert!(larger.code > empty.code && larger.metadata > 0, "{}", peer.name());
    }

    /// Whoever runs this test has it.
    #[test]
    fn rustc_builds_programs() {
        check(&RUSTC);
    }

    #[test]
    #[ignore = "needs g++, clang++ and a JDK"]
    fn every_peer_builds_programs() {
        all().iter().copied().for_each(check);
    }
}
