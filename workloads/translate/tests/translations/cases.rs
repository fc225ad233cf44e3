//! The programs to translate, and what each must do.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::Failed;
use monobox_lang::interp::{Interpreter, Stop};
use monobox_lang::tree::Program;
use monobox_lang::{MemoryLoader, Options, Source};
use monobox_translate::{Form, Language, Reason, Refusal};

use crate::contract;
use crate::toolchains::{Executable, Run};

pub struct Case {
    pub name: String,
    pub program: Program,
    /// `None` for what the interpreter prints.
    output: Option<String>,
}

fn gen_files(folder: &str) -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let paths =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "gen"));
    let mut files: Vec<_> = paths.map(|path| (path.file_stem().unwrap().display().to_string(), path)).collect();
    files.sort();
    files
}

fn case(name: &str, text: &str, units: &mut MemoryLoader, output: Option<String>) -> Case {
    let program = monobox_lang::check(Source::new(format!("{name}.gen"), text), units, Options::default());
    Case { name: name.into(), program: program.unwrap_or_else(|errors| panic!("{errors}")), output }
}

/// The valid conformance programs, and those that aim at the translations.
pub fn quick() -> Vec<Case> {
    let files = [gen_files("../conformance"), gen_files("tests/programs")].concat();
    let read = |path: &PathBuf| fs::read_to_string(path).unwrap();
    let mut units = monobox_suite::standard_units()
        .map(|(name, text)| (name.to_string(), text.to_string()))
        .chain(files.iter().map(|(name, path)| (name.clone(), read(path))))
        .collect();
    let valid =
        files.iter().filter(|(name, path)| !name.starts_with("lib_") && !read(path).starts_with("// error-line:"));
    valid
        .map(|(name, path)| case(name, &read(path), &mut units, fs::read_to_string(path.with_extension("out")).ok()))
        .collect()
}

pub fn suite() -> Vec<Case> {
    let cases = monobox_suite::workloads().into_iter().map(|workload| {
        let standard = monobox_suite::standard_units().map(|(name, text)| (name.to_string(), text.to_string()));
        let own = workload.units.iter().map(|unit| (unit.name.to_string(), unit.source.to_string()));
        let case =
            case(&format!("suite::{}", workload.name), &workload.source, &mut standard.chain(own).collect(), None);
        // With a `main`, that is what runs, and the interpreter says what it prints.
        let bench = case.program.bench.filter(|_| case.program.main.is_none());
        Case { output: bench.and_then(|bench| bench.expect).map(|sum| format!("{sum}\n")), ..case }
    });
    cases.collect()
}

/// What a program's executable must do when it gets no arguments.
pub fn interpret(program: &Program) -> Run {
    let mut output = Vec::new();
    let (status, errors) = match Interpreter::new(program, &mut output).run() {
        Ok(()) => (0, String::new()),
        Err(Stop::Panic(cause)) => (101, format!("panic: {cause}\n")),
        Err(other) => panic!("{other}"),
    };
    Run { status, errors, output: String::from_utf8(output).unwrap() }
}

/// The first program of a seed that ends soon.
pub fn random(seed: u64) -> Case {
    let answer = monobox_random::samples(seed).find_map(|sample| sample.answer().ok()).unwrap();
    Case { name: format!("random::{seed}"), program: answer.program, output: Some(answer.output) }
}

impl Case {
    /// What follows `// KEY: ` on one of the leading comment lines.
    fn header(&self, key: &str) -> Option<&str> {
        let mut comments = self.program.units[self.program.root].text.lines().take_while(|line| line.starts_with("//"));
        comments.find_map(|line| line.strip_prefix(&format!("// {key}: ")))
    }

    pub fn needs(&self, feature: &str) -> bool {
        self.header("needs").is_some_and(|needs| needs.contains(feature))
    }

    fn allows(&self, refusal: &Refusal, form: Form) -> bool {
        let feature = match (&refusal.reason, refusal.language) {
            (Reason::Limit { limit: 254, .. }, Language::Java) => return self.name == "frame_at_the_probe_size",
            (Reason::PolymorphicRecursion, _) if form == Form::Expanded => "polymorphic-recursion",
            _ if form == Form::Expanded => return false,
            (Reason::Specialize, Language::Go | Language::Java | Language::Rust) => "specialize",
            (Reason::GenericStatic, Language::Go | Language::Java | Language::Rust) => "generic-static",
            (Reason::PolymorphicRecursion, Language::Cpp | Language::Go | Language::Rust) => "polymorphic-recursion",
            (Reason::StaticEvidence, Language::Java) => "static-evidence",
            _ => return false,
        };
        self.needs(feature) || self.name.starts_with("suite::")
    }

    pub fn check_run(&self, run: Run) {
        let ending = self.header("panics").map_or((0, String::new()), |cause| (101, format!("panic: {cause}\n")));
        assert_eq!((run.status, run.errors), ending);
        let expected = self.output.clone().unwrap_or_else(|| interpret(&self.program).output);
        let first_difference = run.output.lines().zip(expected.lines()).enumerate().find(|(_, (a, b))| a != b);
        assert!(run.output == expected, "(line from 0, (printed, expected)): {first_difference:?}");
    }

    pub fn check(&self, form: Form, built: Result<Executable, Refusal>) -> Result<(), Failed> {
        let executable = match built {
            Ok(executable) => executable,
            Err(refusal) => return if self.allows(&refusal, form) { Ok(()) } else { Err(refusal.into()) },
        };
        self.check_run(executable.run(&[], ""));
        match self.name.as_str() {
            "contract" => contract::check(&executable),
            "kept_input" => contract::check_set_up(&executable),
            _ => {}
        }
        Ok(())
    }
}
