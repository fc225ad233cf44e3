//! Builds and runs translations, with no flag that the right answer could depend on.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

use monobox_translate::{Form, Language, Refusal, translate};
use tempfile::TempDir;

use crate::cases::Case;

pub fn compiler(language: Language) -> &'static str {
    match language {
        Language::Cpp => "g++",
        Language::CSharp => "dotnet",
        Language::Go => "go",
        Language::Java => "javac",
        Language::Rust => "rustc",
    }
}

pub fn is_installed(language: Language) -> bool {
    Command::new(compiler(language)).arg("--version").output().is_ok_and(|output| output.status.success())
}

pub fn compile(command: &mut Command) -> Result<(), String> {
    let output = command.output().map_err(|error| error.to_string())?;
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
    }
}

pub struct Builder {
    language: Language,
    form: Form,
    cases: Arc<[Case]>,
    optimizes: bool,
    folder: TempDir,
    /// javac is slow to start, so one run of it builds every case, each in a package of its own.
    javac: OnceLock<Result<(), String>>,
}

impl Builder {
    pub fn new(language: Language, form: Form, cases: Arc<[Case]>, optimizes: bool) -> Builder {
        Builder { language, form, cases, optimizes, folder: TempDir::new().unwrap(), javac: OnceLock::new() }
    }

    fn write(&self, index: usize) -> Result<PathBuf, Refusal> {
        let source = translate(&self.cases[index].program, self.language, self.form)?;
        let package = if self.language == Language::Java { format!("package p{index}; ") } else { String::new() };
        let folder = self.folder.path().join(format!("p{index}"));
        fs::create_dir_all(&folder).unwrap();
        let path = folder.join(self.language.file_name());
        fs::write(&path, package + &source).unwrap();
        Ok(path)
    }

    /// The outer error is the compiler's.
    pub fn build(&self, index: usize) -> Result<Result<Executable, Refusal>, String> {
        let mut compiler = Command::new(compiler(self.language));
        let flags = match (self.language, self.optimizes) {
            (Language::Java, _) => {
                let sources = (0..self.cases.len()).filter_map(|index| self.write(index).ok());
                self.javac.get_or_init(|| compile(compiler.arg("-J-XX:TieredStopAtLevel=1").args(sources))).clone()?;
                let java = [
                    "java",
                    "-XX:+UseSerialGC",
                    "-cp",
                    self.folder.path().to_str().unwrap(),
                    &format!("p{index}.Main"),
                ];
                return Ok(translate(&self.cases[index].program, self.language, self.form)
                    .map(|_| Executable(java.map(PathBuf::from).into())));
            }
            (Language::CSharp, _) => unreachable!("`csharp` builds these"),
            (Language::Go, _) => unreachable!("`go` builds these"),
            (Language::Cpp, false) => ["-std=c++20", "-O0"],
            (Language::Cpp, true) => ["-std=c++20", "-O2"],
            (Language::Rust, false) => ["--edition=2021", "-Cstrip=debuginfo"],
            (Language::Rust, true) => ["--edition=2021", "-O"],
        };
        let source = match self.write(index) {
            Ok(source) => source,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let executable = source.with_extension("");
        compile(compiler.args(flags).args([&source, Path::new("-o"), &executable]))?;
        Ok(Ok(Executable(vec![executable])))
    }
}

/// A command line.
pub struct Executable(pub Vec<PathBuf>);

pub struct Run {
    pub status: i32,
    pub output: String,
    pub errors: String,
}

impl Executable {
    pub fn run(&self, args: &[&str], input: &str) -> Run {
        // A wrong translation may never end.
        let mut command = Command::new("timeout");
        command.arg("60").args(&self.0).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let ended = child.wait_with_output().unwrap();
        let [output, errors] = [ended.stdout, ended.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Run { status: ended.status.code().unwrap_or(-1), output, errors }
    }
}
