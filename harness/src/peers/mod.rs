//! The peers: real toolchains that build a workload's translation, each with fixed flags.
//!
//! A translation's fixed support code is built once, apart, as the runtime is for a strategy. So it counts neither
//! towards a peer's compile time nor towards its sizes.

mod cpp;
mod dotnet;
mod find;
mod go;
mod java;
mod processor;
mod rustc;
mod sizes;
mod tool;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use monobox_lang::tree::Program;
use monobox_reports as reports;
use monobox_translate::{Form, support_library, translate_without_support};

use self::cpp::Cpp;
use self::dotnet::Dotnet;
use self::go::Go;
use self::java::Java;
use self::processor::{NARROW_VECTOR_BITS, Vectors};
use self::rustc::Rustc;
use self::sizes::Sizes;
use self::tool::Tool;
use crate::files;
use crate::measure::toolchain::{Built, Rejection, Runtime, Toolchain};

static GCC: Peer<Cpp> = Peer::new("g++", gcc("-O2", Vectors::Any), Role::Native);
static GCC_O0: Peer<Cpp> = Peer::new("g++-O0", gcc("-O0", Vectors::Any), Role::Unoptimized);
static GCC_O3: Peer<Cpp> = Peer::new("g++-O3", gcc("-O3", Vectors::Any), Role::Thorough);
static GCC_NARROW: Peer<Cpp> = Peer::new("g++-O3-128", gcc("-O3", Vectors::Narrow), Role::Narrow);
static CLANG: Peer<Cpp> = Peer::new("clang++", clang(Vectors::Any), Role::Native);
static CLANG_NARROW: Peer<Cpp> = Peer::new("clang++-128", clang(Vectors::Narrow), Role::Narrow);
static RUSTC: Peer<Rustc> = Peer::new("rustc", Rustc { vectors: Vectors::Any }, Role::Native);
static RUSTC_NARROW: Peer<Rustc> = Peer::new("rustc-128", Rustc { vectors: Vectors::Narrow }, Role::Narrow);
static JAVA: Peer<Java> =
    Peer::new("java", Java, Role::Generic { beside: "erased", modelled_by: "erased:devirtualize=off+vectorize=off" });
static JAVA_EXPANDED: Peer<Java> =
    Peer::new("java-expanded", Java, Role::Expanded { of: "java", modelled_by: "mono:vectorize=off" });
static GO: Peer<Go> = Peer::new(
    "go",
    Go,
    Role::Generic { beside: "shape", modelled_by: "shape:devirtualize=off+inline=small+hoist=off+vectorize=off" },
);
static GO_EXPANDED: Peer<Go> =
    Peer::new("go-expanded", Go, Role::Expanded { of: "go", modelled_by: "mono:inline=small+hoist=off+vectorize=off" });
static DOTNET: Peer<Dotnet> =
    Peer::new("dotnet", Dotnet, Role::Generic { beside: "reified", modelled_by: "reified:vectorize=off" });
static DOTNET_EXPANDED: Peer<Dotnet> =
    Peer::new("dotnet-expanded", Dotnet, Role::Expanded { of: "dotnet", modelled_by: "mono:vectorize=off" });

static ALL: &[&dyn Toolchain] = &[
    &GCC,
    &GCC_O0,
    &GCC_O3,
    &GCC_NARROW,
    &CLANG,
    &CLANG_NARROW,
    &RUSTC,
    &RUSTC_NARROW,
    &JAVA,
    &JAVA_EXPANDED,
    &GO,
    &GO_EXPANDED,
    &DOTNET,
    &DOTNET_EXPANDED,
];

pub fn all() -> &'static [&'static dyn Toolchain] {
    ALL
}

/// Each peer that has an expansion, with that expansion.
pub fn pairs() -> impl Iterator<Item = (&'static dyn Toolchain, &'static dyn Toolchain)> {
    let named = |name| ALL.iter().copied().find(|peer| peer.name() == name);
    ALL.iter().filter_map(move |&expanded| Some((named(expanded.expansion_of()?)?, expanded)))
}

const fn gcc(level: &'static str, vectors: Vectors) -> Cpp {
    Cpp { compiler: &cpp::GCC, level, vectors }
}

const fn clang(vectors: Vectors) -> Cpp {
    Cpp { compiler: &cpp::CLANG, level: "-O2", vectors }
}

/// What a peer is measured for.
#[derive(Clone, Copy)]
enum Role {
    /// It monomorphizes and optimizes, so `mono` should be as fast.
    Native,
    /// The same, at a level that trades compile time for run time.
    Thorough,
    /// The same, with vectors no wider than ours.
    Narrow,
    /// It monomorphizes, and is a yardstick for compile time alone.
    Unoptimized,
    /// It implements generics as the strategy `beside` does.
    /// `modelled_by` is the variant that lacks the optimizations which the toolchain lacks.
    Generic { beside: &'static str, modelled_by: &'static str },
    /// It builds the program of another peer with every instance copied out in the source.
    Expanded { of: &'static str, modelled_by: &'static str },
}

impl Role {
    fn record(self) -> reports::Peer {
        let beside = |strategy: &str| reports::Peer { beside: Some(strategy.to_owned()), ..reports::Peer::default() };
        match self {
            Role::Native | Role::Thorough => beside("mono"),
            Role::Narrow => reports::Peer { vector_bits: Some(NARROW_VECTOR_BITS), ..beside("mono") },
            Role::Unoptimized => reports::Peer { unoptimized: true, ..beside("mono") },
            Role::Generic { beside: strategy, modelled_by } => {
                reports::Peer { modelled_by: Some(modelled_by.to_owned()), ..beside(strategy) }
            }
            Role::Expanded { of, modelled_by } => reports::Peer {
                expansion_of: Some(of.to_owned()),
                modelled_by: Some(modelled_by.to_owned()),
                ..beside("mono")
            },
        }
    }
}

struct Peer<T> {
    name: &'static str,
    tool: T,
    role: Role,
    /// The contents of the tool's `SUPPORT_FILES`.
    support: OnceLock<Vec<Vec<u8>>>,
}

impl<T: Tool> Peer<T> {
    const fn new(name: &'static str, tool: T, role: Role) -> Peer<T> {
        Peer { name, tool, role, support: OnceLock::new() }
    }

    fn installed_version(&self) -> Result<&str, String> {
        match self.tool.installed() {
            Ok(installed) => Ok(&installed.version),
            Err(remedy) => Err(format!("{} {remedy}", self.name)),
        }
    }

    fn support(&self) -> Result<&[Vec<u8>]> {
        if let Some(built) = self.support.get() {
            return Ok(built);
        }
        let folder = files::scratch_folder()?;
        files::write(&folder.path().join(T::LANGUAGE.file_name()), support_library(T::LANGUAGE))?;
        self.tool.build_support(folder.path())?;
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

impl<T: Tool> Toolchain for Peer<T> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn describe(&self) -> Result<reports::Peer, String> {
        let version = self.installed_version()?.to_owned();
        Ok(reports::Peer { version, flags: self.tool.flags().join(" "), ..self.role.record() })
    }

    fn expansion_of(&self) -> Option<&'static str> {
        if let Role::Expanded { of, .. } = self.role { Some(of) } else { None }
    }

    fn is_variant(&self) -> bool {
        matches!(self.role, Role::Thorough | Role::Narrow | Role::Expanded { .. })
    }

    fn runtime(&self) -> Runtime {
        T::RUNTIME
    }

    fn prepare(&self, program: &Program, folder: &Path) -> Result<(), Rejection> {
        self.installed_version().map_err(Rejection::Failed)?;
        let form = if self.expansion_of().is_some() { Form::Expanded } else { Form::Generic };
        let source = translate_without_support(program, T::LANGUAGE, form);
        let source = source.map_err(|refusal| Rejection::Refused(refusal.to_string()))?;
        self.write_inputs(&source, folder).map_err(|error| Rejection::Failed(format!("{error:#}")))
    }

    fn compile(&self, folder: &Path) -> Command {
        T::on_source(self.tool.compiler(), folder)
    }

    fn build(&self, folder: &Path) -> Command {
        T::on_source(self.tool.builder(), folder)
    }

    fn finish(&self, folder: &Path) -> Result<Built, String> {
        let built = self.tool.link(folder).and_then(|file| {
            let Sizes { code, metadata, data } = self.tool.sizes(folder)?;
            Ok(Built { code, metadata, data, file })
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
        let prefix = if peer.name().starts_with("dotnet") { "a b" } else { "a b:" };
        let folder = tempfile::Builder::new().prefix(prefix).tempdir().unwrap();
        peer.prepare(&monobox_lang::check_text(source).unwrap(), folder.path()).unwrap();
        output(peer.build(folder.path())).unwrap();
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
        assert!(larger.code > empty.code && larger.metadata + larger.data > 0, "{}", peer.name());
    }

    /// The report finds a variant's cells by its spelling.
    #[test]
    fn each_model_is_a_strategy_in_its_canonical_spelling() {
        for role in [JAVA.role, JAVA_EXPANDED.role, GO.role, GO_EXPANDED.role, DOTNET.role, DOTNET_EXPANDED.role] {
            let name = role.record().modelled_by.unwrap();
            assert_eq!(name.parse::<monobox_pipeline::Strategy>().unwrap().to_string(), name);
        }
    }

    /// Whoever runs this test has it.
    #[test]
    fn rustc_builds_programs() {
        check(&RUSTC);
    }

    #[test]
    #[ignore = "needs g++, clang++, a JDK, Go and .NET"]
    fn every_peer_builds_programs() {
        all().iter().copied().for_each(check);

        let folder = tempfile::Builder::new().prefix("a:b").tempdir().unwrap();
        assert!(DOTNET.finish(folder.path()).is_err_and(|error| error.contains("has a colon")));
    }

    #[test]
    #[ignore = "needs g++, clang++ and objdump"]
    #[cfg(target_arch = "x86_64")]
    fn every_peer_that_is_held_to_128_bits_keeps_to_them() {
        let source = "#[bench(n = 1)] fn sum(n: i64) -> i64 {
            let mut total = 0;
            for i in 0..n { total = total + (i ^ (i << 3)); }
            total
        }";
        let has_wide_vectors = |peer: &dyn Toolchain| {
            let folder = tempfile::tempdir().unwrap();
            peer.prepare(&monobox_lang::check_text(source).unwrap(), folder.path()).unwrap();
            output(peer.compile(folder.path())).unwrap();
            let object = folder.path().join(tool::OBJECT);
            output(tool::command("objdump", ["-d", object.to_str().unwrap()])).unwrap().contains("%ymm")
        };
        assert_eq!([&GCC_O3 as &dyn Toolchain, &CLANG, &RUSTC].map(has_wide_vectors), [true; 3]);
        assert_eq!([&GCC_NARROW as &dyn Toolchain, &CLANG_NARROW, &RUSTC_NARROW].map(has_wide_vectors), [false; 3]);
    }
}
