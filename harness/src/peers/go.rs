//! Go. Its compiler and linker are started directly, so that `go build`'s cache can never serve a sample.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::Result;
use monobox_translate::Language;

use super::find::{Installed, Wanted};
use super::sizes::Sizes;
use super::tool::{EXECUTABLE, OBJECT, Tool, command, executable_size, words};
use super::{output, processor};
use crate::files;
use crate::measure::toolchain::Runtime;

/// The path under which a translation imports its support code.
const SUPPORT_PACKAGE: &str = "program/rt";
const SUPPORT_ARCHIVE: &str = "rt.a";
/// Tells the compiler and the linker where each package is.
const IMPORTS: &str = "importcfg";

/// On one thread the collector's work is all in the program's time, as under the other peers. By default it would run
/// after every 4 MB; this gives it 32 MB at least.
const RUN_SETTINGS: [(&str, &str); 2] = [("GOMAXPROCS", "1"), ("GOGC", "800")];

static GO: LazyLock<Result<Installed, String>> = LazyLock::new(|| {
    let how_to_install = "get version 1.21 or later from go.dev/dl, or conda-forge's `go-nocgo`";
    Wanted { program: "go", variable: "MONOBOX_GO", version_argument: "version", oldest: &[1, 21], how_to_install }
        .find()
});

/// It holds `compile` and `link`. Starting them through `go tool` would be timed too.
static TOOL_FOLDER: LazyLock<PathBuf> =
    LazyLock::new(|| output(go(Go.path(), "env GOTOOLDIR")).unwrap_or_default().into());

pub struct Go;

/// It reads no settings of the user's, and fetches nothing.
fn go(program: &Path, arguments: &str) -> Command {
    let mut go = command(program, words(arguments));
    go.envs([processor::go(), ("GOENV", "off"), ("GOTOOLCHAIN", "local"), ("GOPROXY", "off"), ("CGO_ENABLED", "0")]);
    go
}

fn compile(arguments: &str) -> Command {
    go(&TOOL_FOLDER.join("compile"), &format!("-complete -dwarf=false -importcfg {IMPORTS} {arguments}"))
}

impl Tool for Go {
    const LANGUAGE: Language = Language::Go;
    const RUNTIME: Runtime = Runtime::Collected;
    const SUPPORT_FILES: &[&str] = &[SUPPORT_ARCHIVE, IMPORTS];

    fn installed(&self) -> &Result<Installed, String> {
        &GO
    }

    fn flags(&self) -> Vec<String> {
        let setting = |(variable, value)| format!("{variable}={value}");
        [vec![setting(processor::go())], words("-complete -dwarf=false"), RUN_SETTINGS.map(setting).into()].concat()
    }

    /// The standard library does come from the cache, where `go list` builds what is missing of it.
    fn build_support(&self, folder: &Path) -> Result<()> {
        let mut list = go(self.path(), "list -export -deps -f");
        list.arg("{{if and .Standard .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}");
        let standard = output(Self::on_source(list, folder))?;
        files::write(&folder.join(IMPORTS), format!("{standard}\npackagefile {SUPPORT_PACKAGE}={SUPPORT_ARCHIVE}\n"))?;
        output(Self::on_source(compile(&format!("-p {SUPPORT_PACKAGE} -pack -o {SUPPORT_ARCHIVE}")), folder)).map(drop)
    }

    /// `go build` lets the compiler use every core too.
    fn compiler(&self) -> Command {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        compile(&format!("-p main -c {cores} -o {OBJECT}"))
    }

    fn link(&self, folder: &Path) -> Result<u64> {
        let mut linker = go(&TOOL_FOLDER.join("link"), &format!("-w -importcfg {IMPORTS} -o {EXECUTABLE} {OBJECT}"));
        linker.current_dir(folder);
        output(linker)?;
        executable_size(folder)
    }

    /// Only the linker drops the bodies and wrappers that nothing uses, so its output is what is read.
    fn sizes(&self, folder: &Path) -> Result<Sizes> {
        let is_instance_of_support = |name: &str| name.starts_with(SUPPORT_PACKAGE) && name.contains('[');
        let is_own =
            |name: &str| name.contains("main.") && !name.starts_with("runtime.") || is_instance_of_support(name);
        Sizes::of_go_symbols(&fs::read(folder.join(EXECUTABLE))?, is_own)
    }

    fn executable(&self, folder: &Path) -> Command {
        let mut executable = command(folder.join(EXECUTABLE), [""; 0]);
        executable.envs(RUN_SETTINGS);
        executable
    }
}
