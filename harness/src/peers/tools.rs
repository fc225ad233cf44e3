//! The command lines of each toolchain. C++ and Rust target the backend's CPU level, and none may fuse or
//! reassociate floats.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use monobox_pipeline::BASELINE_CPU;
use monobox_translate::Language;

use super::output;
use super::sizes::Sizes;

const OBJECT: &str = "main.o";
const EXECUTABLE: &str = "main";

pub trait Tool: Sync {
    const LANGUAGE: Language;
    const IS_MANAGED: bool = false;
    /// What `support_compiler` writes, and the other steps read.
    const SUPPORT_FILES: &[&str];

    fn version(&self) -> Result<String>;
    fn how_to_install(&self) -> String;
    fn flags(&self) -> Vec<String>;
    /// Compiles without linking, once it is given the source's name and folder.
    fn compiler(&self) -> Command;
    /// The same for the support library.
    fn support_compiler(&self) -> Command;

    /// Of what `compiler` wrote.
    fn sizes(&self, folder: &Path) -> Result<Sizes> {
        Sizes::of_object(&fs::read(folder.join(OBJECT))?)
    }

    /// Makes what runs, and gives its size in bytes.
    fn link(&self, folder: &Path) -> Result<u64>;

    fn executable(&self, folder: &Path) -> Command {
        Command::new(folder.join(EXECUTABLE))
    }
}

fn command<S: AsRef<str>>(program: impl AsRef<Path>, args: impl IntoIterator<Item = S>) -> Command {
    let mut command = Command::new(program.as_ref());
    for arg in args {
        command.arg(arg.as_ref());
    }
    // A JVM takes further flags from these, which would go unrecorded.
    for variable in ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JDK_JAVAC_OPTIONS", "_JAVA_OPTIONS"] {
        command.env_remove(variable);
    }
    command
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

fn version_line(program: impl AsRef<Path>) -> Result<String> {
    Ok(output(command(program, ["--version"]))?.lines().next().context("it printed no version")?.into())
}

fn link_with(mut linker: Command, input: &str, folder: &Path) -> Result<u64> {
    linker.args([input, "-o", EXECUTABLE]).current_dir(folder);
    output(linker)?;
    Ok(fs::metadata(folder.join(EXECUTABLE))?.len())
}

pub struct Cpp {
    pub compiler: &'static str,
    /// Debian's.
    pub package: &'static str,
    pub level: &'static str,
}

impl Tool for Cpp {
    const LANGUAGE: Language = Language::Cpp;
    const SUPPORT_FILES: &[&str] = &["support.o"];

    fn version(&self) -> Result<String> {
        version_line(self.compiler)
    }

    fn how_to_install(&self) -> String {
        format!("get it with `apt install {}`, or your system's equivalent", self.package)
    }

    /// Some distributions turn on hardening by default, which Gen's code does not pay for either.
    /// g++ 12 fuses floats when it vectorizes, despite `-ffp-contract=off`, unless the instructions are turned off.
    fn flags(&self) -> Vec<String> {
        let fixed = "-ffp-contract=off -mno-fma -fno-math-errno -fno-stack-protector -fcf-protection=none -w";
        words(&format!("-std=c++20 {} -march={BASELINE_CPU} {fixed}", self.level))
    }

    fn compiler(&self) -> Command {
        command(self.compiler, [self.flags(), words("-c")].concat())
    }

    fn support_compiler(&self) -> Command {
        command(self.compiler, [self.flags(), words("-c -o support.o")].concat())
    }

    fn link(&self, folder: &Path) -> Result<u64> {
        link_with(command(self.compiler, Self::SUPPORT_FILES), OBJECT, folder)
    }
}

pub struct Rustc;

/// The compiler itself, so that rustup's start is not timed, and no folder selects another toolchain.
static RUSTC: LazyLock<PathBuf> = LazyLock::new(|| match output(command("rustc", ["--print", "sysroot"])) {
    Ok(sysroot) => Path::new(&sysroot).join("bin/rustc"),
    Err(_) => "rustc".into(),
});

impl Tool for Rustc {
    const LANGUAGE: Language = Language::Rust;
    const SUPPORT_FILES: &[&str] = &["librt.rlib"];

    fn version(&self) -> Result<String> {
        version_line(&*RUSTC)
    }

    fn how_to_install(&self) -> String {
        "get it with `rustup default stable`".into()
    }

    fn flags(&self) -> Vec<String> {
        words(&format!("--edition=2021 -O -Ctarget-cpu={BASELINE_CPU} -Ccodegen-units=1 -Cpanic=abort"))
    }

    fn compiler(&self) -> Command {
        command(&*RUSTC, [self.flags(), words("--extern=rt=librt.rlib --emit=obj")].concat())
    }

    fn support_compiler(&self) -> Command {
        command(&*RUSTC, [self.flags(), words("--crate-type=rlib --crate-name=rt")].concat())
    }

    /// rustc links only what it compiles in the same run.
    fn link(&self, folder: &Path) -> Result<u64> {
        link_with(
            command(&*RUSTC, [self.flags(), words("--extern=rt=librt.rlib -Cstrip=debuginfo")].concat()),
            Self::LANGUAGE.file_name(),
            folder,
        )
    }
}

pub struct Java;

/// javac ends sooner on a JVM that is set up for a short run.
const JAVAC_FLAGS: &str = "-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -proc:none -nowarn -g:none -cp .";
/// The serial collector is the fastest on one thread, and like ours it stops the program and gets huge pages.
/// By default HotSpot never compiles a method of over 8,000 bytes.
const JAVA_FLAGS: &str = "-XX:+UseSerialGC -Xms256m -Xmx4g -XX:+UseTransparentHugePages -XX:-DontCompileHugeMethods \
    -XX:-UsePerfData -XX:-PrintWarnings -Xlog:disable";

fn class_files(folder: &Path, prefix: &str) -> Result<Vec<Vec<u8>>> {
    let mut classes = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        if name.to_str().is_some_and(|name| name.starts_with(prefix) && name.ends_with(".class")) {
            classes.push(fs::read(folder.join(name))?);
        }
    }
    Ok(classes)
}

impl Tool for Java {
    const LANGUAGE: Language = Language::Java;
    const IS_MANAGED: bool = true;
    const SUPPORT_FILES: &[&str] = &["Rt.class", "Rt$Entry.class"];

    /// A runtime alone is not enough. Before Java 9 there is no `--version`.
    fn version(&self) -> Result<String> {
        let compiler = version_line("javac")?;
        let major = compiler.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse::<u32>().ok());
        ensure!(major >= Some(17), "{compiler} is too old");
        version_line("java")
    }

    fn how_to_install(&self) -> String {
        "get a JDK of version 17 or later with `apt install default-jdk`, or your system's equivalent".into()
    }

    fn flags(&self) -> Vec<String> {
        [words(JAVAC_FLAGS), words(JAVA_FLAGS)].concat()
    }

    fn compiler(&self) -> Command {
        command("javac", words(JAVAC_FLAGS))
    }

    fn support_compiler(&self) -> Command {
        self.compiler()
    }

    fn sizes(&self, folder: &Path) -> Result<Sizes> {
        Sizes::of_classes(&class_files(folder, "Main")?)
    }

    fn link(&self, folder: &Path) -> Result<u64> {
        Ok(class_files(folder, "")?.iter().map(|class| class.len() as u64).sum())
    }

    /// The classes are found in the current folder, since a class path cannot hold every name.
    fn executable(&self, folder: &Path) -> Command {
        let mut java = command("java", [words(JAVA_FLAGS), words("-cp . Main")].concat());
        java.current_dir(folder);
        java
    }
}
