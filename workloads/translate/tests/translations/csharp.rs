//! Every program through C#, in both forms. The compiler is slow to start, so each batch is one assembly, with a
//! namespace for each program. These tests are all ignored unless asked for, and then fail without .NET.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};

use itertools::iproduct;
use libtest_mimic::{Failed, Trial};
use monobox_translate::{Form, Language, Refusal, support_library, translate, translate_without_support};
use tempfile::TempDir;

use crate::cases::Case;
use crate::toolchains::{Executable, compile};

/// Starts the program whose namespace is the first argument.
const LAUNCHER: &str = r#"System.Type.GetType(args[0] + ".Program").GetMethod("Main").Invoke(null, [args[1..]]);"#;

struct Sdk {
    compiler: PathBuf,
    references: Vec<PathBuf>,
    runtime: String,
}

/// The version and the folder on the last line of `dotnet --list-sdks` or `--list-runtimes` that has `word`.
fn newest(list: &str, word: &str) -> Result<(String, PathBuf), String> {
    let output = Command::new("dotnet").arg(list).output().map_err(|error| format!("dotnet: {error}"))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let line = text.lines().rfind(|line| line.contains(word)).and_then(|line| line.split_once(" ["));
    let (version, folder) = line.ok_or(format!("`dotnet {list}` lists nothing"))?;
    Ok((version.rsplit(' ').next().unwrap().into(), folder.trim_end_matches(']').into()))
}

static SDK: LazyLock<Result<Sdk, String>> = LazyLock::new(|| {
    let (version, sdks) = newest("--list-sdks", "")?;
    let (runtime, _) = newest("--list-runtimes", "Microsoft.NETCore.App")?;
    let framework = format!("net{}", runtime.rsplit_once('.').unwrap().0);
    let pack =
        sdks.with_file_name("packs").join("Microsoft.NETCore.App.Ref").join(&runtime).join("ref").join(framework);
    let names = ["Runtime", "Console", "Memory", "Threading.Thread", "Text.Encoding.Extensions"];
    let references = names.map(|name| pack.join(format!("System.{name}.dll"))).into();
    Ok(Sdk { compiler: sdks.join(version).join("Roslyn/bincore/csc.dll"), references, runtime })
});

/// Compiles `sources`, given by name and text, to `Main.dll` in a new folder.
fn build(sources: &[(String, String)], flags: &[&str]) -> Result<TempDir, String> {
    let (sdk, folder) = (SDK.as_ref()?, TempDir::new().unwrap());
    let mut command = Command::new("dotnet");
    command.current_dir(&folder).env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    // Profiling the compiler costs more than it gains in so short a run.
    command.env("DOTNET_TieredPGO", "0").arg(&sdk.compiler).args(["-nologo", "-optimize", "-out:Main.dll"]).args(flags);
    command.args(sdk.references.iter().map(|path| OsString::from_iter(["-r:".as_ref(), path.as_os_str()])));
    for (name, text) in sources {
        fs::write(folder.path().join(name), text).unwrap();
        command.arg(name);
    }
    compile(&mut command)?;
    let framework = format!(r#""framework": {{ "name": "Microsoft.NETCore.App", "version": "{}" }}"#, sdk.runtime);
    let options = format!(r#"{{ "runtimeOptions": {{ {framework} }} }}"#);
    fs::write(folder.path().join("Main.runtimeconfig.json"), options).unwrap();
    Ok(folder)
}

fn executable(folder: &Path, namespace: Option<String>) -> Executable {
    Executable(["dotnet".into(), folder.join("Main.dll")].into_iter().chain(namespace.map(PathBuf::from)).collect())
}

struct Batch {
    folder: TempDir,
    refusals: Vec<Option<Refusal>>,
}

impl Batch {
    fn build(cases: &[Case], form: Form) -> Result<Batch, String> {
        let mut sources =
            vec![("Rt.cs".into(), support_library(Language::CSharp)), ("Launcher.cs".into(), LAUNCHER.into())];
        let mut refusals = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            let source = translate_without_support(&case.program, Language::CSharp, form);
            if let Ok(text) = &source {
                sources.push((
                    format!("P{index}_{}.cs", case.name.replace("::", "_")),
                    format!("namespace P{index}; {text}"),
                ));
            }
            refusals.push(source.err());
        }
        Ok(Batch { folder: build(&sources, &[])?, refusals })
    }

    fn executable(&self, index: usize) -> Result<Executable, Refusal> {
        match &self.refusals[index] {
            Some(refusal) => Err(refusal.clone()),
            None => Ok(executable(self.folder.path(), Some(format!("P{index}")))),
        }
    }
}

fn check(case: &Case, form: Form, built: Result<Executable, Refusal>) -> Result<(), Failed> {
    if case.name != "panic_stack_overflow" {
        return case.check(form, built);
    }
    // No code can catch this: .NET reports it in its own words, and aborts.
    let run = built?.run(&[], "");
    assert!(run.output == "before\n" && run.status != 0 && run.errors.starts_with("Stack overflow."), "{}", run.errors);
    Ok(())
}

/// The file that `monobox translate` writes needs nothing beside it.
fn check_one_file(case: &Case) -> Result<(), Failed> {
    let folder = build(&[("Main.cs".into(), translate(&case.program, Language::CSharp, Form::Generic)?)], &[])?;
    case.check(Form::Generic, Ok(executable(folder.path(), None)))
}

fn lint_support() -> Result<(), Failed> {
    build(&[("Rt.cs".into(), support_library(Language::CSharp))], &["-target:library", "-warn:9999", "-warnaserror"])?;
    Ok(())
}

pub fn trials(quick: &Arc<[Case]>, suite: &Arc<[Case]>) -> Vec<Trial> {
    let cases = quick.clone();
    let one_file = move || check_one_file(cases.iter().find(|case| case.name == "contract").unwrap());
    let mut trials =
        vec![Trial::test("dotnet::support_is_clean", lint_support), Trial::test("dotnet::one_file", one_file)];
    for (cases, (form, suffix)) in iproduct!([quick, suite], [(Form::Generic, ""), (Form::Expanded, "-expanded")]) {
        let all = cases.clone();
        let batch = Arc::new(LazyLock::new(move || Batch::build(&all, form)));
        trials.extend(cases.iter().enumerate().map(|(index, case)| {
            let (cases, batch) = (cases.clone(), batch.clone());
            Trial::test(format!("dotnet{suffix}::{}", case.name), move || {
                check(&cases[index], form, (**batch).as_ref()?.executable(index))
            })
        }));
    }
    trials.into_iter().map(|trial| trial.with_ignored_flag(true)).collect()
}
