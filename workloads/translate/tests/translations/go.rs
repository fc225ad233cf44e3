//! Every program through Go, in both forms. Linking is most of a small build, so each batch is one executable, with a
//! package for each program. These tests are all ignored unless asked for, and then fail without Go.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, LazyLock};

use libtest_mimic::{Failed, Trial};
use monobox_translate::{Form, Language, Reason, Refusal, support_library, translate, translate_without_support};
use tempfile::TempDir;

use crate::cases::{self, Case};
use crate::toolchains::{Executable, compile};

const RANDOM_SEEDS: std::ops::Range<u64> = 0..60;

fn write(folder: &Path, name: &str, text: &str) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// A module that has the support code as a package, under the oldest version of the language that must do.
fn module() -> TempDir {
    let folder = TempDir::new().unwrap();
    write(folder.path(), "go.mod", "module program\n\ngo 1.21\n");
    write(folder.path(), "rt/rt.go", &support_library(Language::Go));
    folder
}

fn go(folder: &Path, args: &[&str]) -> Result<(), String> {
    let mut command = Command::new("go");
    command.args(args).current_dir(folder).envs([("GOTOOLCHAIN", "local"), ("CGO_ENABLED", "0")]);
    // At this level Go fuses a product with a sum wherever it may, as it does on Arm.
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        command.env("GOAMD64", "v3");
    }
    compile(&mut command).map_err(|error| format!("go {}: {error}", args[0]))
}

struct Batch {
    folder: TempDir,
    refusals: Vec<Option<Refusal>>,
}

impl Batch {
    fn build(cases: &[Case], form: Form) -> Result<Batch, String> {
        let (folder, mut refusals) = (module(), Vec::new());
        let (mut imports, mut programs) = (String::new(), String::new());
        for (index, case) in cases.iter().enumerate() {
            let source = translate_without_support(&case.program, Language::Go, form);
            if let Ok(source) = &source {
                let source = source.replacen("package main", "package program", 1) + "\nfunc RtMain() { main() }\n";
                let name = format!("{}_{index}", case.name.replace("::", "_"));
                write(folder.path(), &format!("p_{name}/main.go"), &source);
                writeln!(imports, "import p{index} \"program/p_{name}\"").unwrap();
                writeln!(programs, "\"{index}\": p{index}.RtMain,").unwrap();
            }
            refusals.push(source.err());
        }
        let main = format!("os.Args = os.Args[1:]\nmap[string]func(){{\n{programs}}}[os.Args[0]]()");
        write(folder.path(), "main.go", &format!("package main\nimport \"os\"\n{imports}func main() {{\n{main}\n}}\n"));
        go(folder.path(), &["build", "-trimpath", "-gcflags=program/...=-dwarf=false", "-ldflags=-w", "-o", "batch"])?;
        Ok(Batch { folder, refusals })
    }

    fn executable(&self, index: usize) -> Result<Executable, Refusal> {
        match &self.refusals[index] {
            Some(refusal) => Err(refusal.clone()),
            None => Ok(Executable(vec![self.folder.path().join("batch"), index.to_string().into()])),
        }
    }
}

/// The file that `monobox translate` writes needs nothing beside it.
fn check_one_file(case: &Case) -> Result<(), Failed> {
    let folder = TempDir::new()?;
    write(folder.path(), "main.go", &translate(&case.program, Language::Go, Form::Generic)?);
    go(folder.path(), &["build", "-trimpath", "-o", "program", "main.go"])?;
    case.check(Form::Generic, Ok(Executable(vec![folder.path().join("program")])))
}

fn check_random(form: Form) -> Result<(), Failed> {
    let cases: Vec<Case> = RANDOM_SEEDS.map(cases::random).collect();
    let (batch, mut refused) = (Batch::build(&cases, form)?, 0);
    for (index, case) in cases.iter().enumerate() {
        match batch.executable(index) {
            Ok(executable) => {
                let (run, wanted) = (executable.run(&[], ""), cases::interpret(&case.program));
                let [run, wanted] = [run, wanted].map(|it| (it.status, it.errors, it.output));
                assert!(run == wanted, "{}: {} {}", case.name, run.0, run.1);
            }
            Err(Refusal {
                reason: Reason::Specialize | Reason::GenericStatic | Reason::PolymorphicRecursion, ..
            }) => refused += 1,
            Err(refusal) => return Err(format!("{}: {refusal}", case.name).into()),
        }
    }
    assert!(refused * 2 < cases.len(), "{refused} of the programs are refused");
    Ok(())
}

fn lint_support() -> Result<(), Failed> {
    let folder = module();
    let changes = Command::new("gofmt").args(["-d", "rt"]).current_dir(folder.path()).output()?;
    assert!(changes.status.success() && changes.stdout.is_empty(), "{}", String::from_utf8_lossy(&changes.stdout));
    Ok(go(folder.path(), &["vet", "-trimpath", "./rt"])?)
}

pub fn trials(quick: &Arc<[Case]>, suite: &Arc<[Case]>) -> Vec<Trial> {
    let mut trials = vec![Trial::test("go::support_is_clean", lint_support)];
    for form in Form::ALL {
        trials.push(Trial::test(format!("go::random::{form:?}"), move || check_random(form)));
    }
    for name in ["contract", "go_names"] {
        let cases = quick.clone();
        let check = move || check_one_file(cases.iter().find(|case| case.name == name).unwrap());
        trials.push(Trial::test(format!("go::one_file::{name}"), check));
    }
    for (cases, (form, label)) in
        itertools::iproduct!([quick, suite], [(Form::Generic, "generic"), (Form::Expanded, "expanded")])
    {
        let all = cases.clone();
        let batch = Arc::new(LazyLock::new(move || Batch::build(&all, form)));
        trials.extend(cases.iter().enumerate().map(|(index, case)| {
            let (cases, batch) = (cases.clone(), batch.clone());
            Trial::test(format!("go::{label}::{}", case.name), move || {
                cases[index].check(form, (**batch).as_ref()?.executable(index))
            })
        }));
    }
    trials.into_iter().map(|trial| trial.with_ignored_flag(true)).collect()
}
