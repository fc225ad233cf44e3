//! Runs IR programs in child processes, in memory and linked, with and without stress on the collector.
//! `plain` code is not rewritten, and `optimized` code has been through Cranelift's optimizer.
//!
//! A program is a file in `programs/`. Its `; prints: ` lines are its output, and a `; panics: ` line is its end.

macro_rules! line {
    ($text:expr, $($format:tt)*) => { writeln!($text, $($format)*).unwrap() };
}

mod contract;
mod generated;
mod objects;
mod sweeps;
mod targets;

use std::path::Path;
use std::process::{Command, ExitCode, Output};
use std::{env, fs};

use libtest_mimic::{Arguments, Trial};
use monobox_backend::{
    Action, HeapOptions, Link, Linkage, Loading, ObjectPlan, Options, Rewriting, host, roots, target_named,
};
use monobox_ir::{Module, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Way {
    Eager,
    Lazy,
    Linked,
}

const WAYS: [Way; 3] = [Way::Eager, Way::Lazy, Way::Linked];

/// Set in a child, to the words that say how it is to run its program.
const CHILD: &str = "MONOBOX_TEST_CHILD";

fn options(words: &str) -> Options {
    let has = |word| words.split(' ').any(|given| given == word);
    Options {
        target: words.split(' ').find_map(target_named).unwrap_or_default(),
        verify: true,
        rewriting: if has("plain") { Rewriting::Off } else { Rewriting::On },
        optimize: has("optimized"),
        count: has("count"),
        fold: has("fold"),
        parallel: has("parallel"),
        layout_seed: has("shuffled").then_some(7),
        heap: HeapOptions { stress: has("stress"), ..HeapOptions::default() },
        ..Options::default()
    }
}

fn parse(text: &str) -> Module {
    let mut module = monobox_ir::parse(text).unwrap_or_else(|error| panic!("{error}"));
    for (id, function) in module.functions.clone().iter_enumerated() {
        function
            .body
            .iter()
            .for_each(|body| monobox_ir::verify(body, id, &mut module).unwrap_or_else(|e| panic!("{e}")));
    }
    module
}

/// A name that starts with `shared` is in a COMDAT group, unless `overriding`.
fn object(text: &str, options: &Options, plan: ObjectPlan, overriding: bool) -> monobox_backend::Object {
    let mut module = parse(text);
    let entry = Some(module.entry).filter(|entry| *entry != Default::default());
    let defined = module.functions.iter_enumerated().filter(|(_, function)| function.body.is_some());
    let roots: Vec<_> = defined.map(|(id, _)| monobox_ir::Symbol::Func(id)).collect();
    let compiled = monobox_backend::compile(&mut module, &roots, options).unwrap();
    let mut link = |symbol| {
        let name = format!("gen_{}", module.name(symbol));
        let linkage = match symbol {
            _ if name.starts_with("gen_shared") && !overriding => Linkage::Comdat,
            monobox_ir::Symbol::Func(_) if !options.fold => Linkage::Global,
            _ => Linkage::Local,
        };
        Link { name, linkage }
    };
    compiled.write_object(&ObjectPlan { entry, ..plan }, &mut link).unwrap()
}

/// The linker's complaint, if it has one.
fn link(objects: &[&[u8]], executable: &Path, flags: &[&str]) -> Result<(), String> {
    let mut cc = Command::new("cc");
    cc.args(flags);
    for (index, bytes) in objects.iter().chain(&[host().runtime_object().unwrap()]).enumerate() {
        let path = executable.with_extension(format!("{index}.o"));
        fs::write(&path, bytes).unwrap();
        cc.arg(path);
    }
    let complaint = cc.arg("-o").arg(executable).output().unwrap().stderr;
    if complaint.is_empty() { Ok(()) } else { Err(String::from_utf8_lossy(&complaint).into()) }
}

/// A command that acts as the program's executable. It needs the folder for as long as it runs.
fn executable(text: &str, way: Way, words: &str, folder: &Path) -> Command {
    let path = folder.join("program");
    if way == Way::Linked {
        link(&[&object(text, &options(words), ObjectPlan::default(), false).bytes], &path, &[]).unwrap();
        return Command::new(path);
    }
    fs::write(&path, text).unwrap();
    let mut command = Command::new(env::current_exe().unwrap());
    command.env(CHILD, format!("{way:?} {words}\n{}", path.display()));
    command
}

fn run(text: &str, way: Way, words: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    executable(text, way, words, folder.path()).output().unwrap()
}

fn child(request: &str) -> ExitCode {
    let (words, path) = request.split_once('\n').unwrap();
    let arguments: Vec<_> = env::args().skip(1).collect();
    let Some(action) = Action::parse(&arguments.iter().map(String::as_bytes).collect::<Vec<_>>()) else {
        return 2.into();
    };
    let mut module = parse(&fs::read_to_string(path).unwrap());
    let entry = module.entry;
    let loading = match words.starts_with("Lazy") {
        true => Loading::Lazy,
        false => Loading::Eager(monobox_backend::compile(&mut module, &roots(entry), &options(words)).unwrap()),
    };
    let outcome = monobox_backend::run(&mut module, entry, loading, action, &options(words)).unwrap();
    if options(words).count {
        eprintln!("{:?}", outcome.stats);
    }
    outcome.exit_code.into()
}

fn summary(output: &Output) -> (String, String, Option<i32>) {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    (text(&output.stdout), text(&output.stderr), output.status.code())
}

#[track_caller]
fn check(text: &str, output: &Output) {
    let lines = |label| text.lines().filter_map(move |line| line.strip_prefix(label));
    let printed = lines("; prints: ").flat_map(|line| line.split(' ')).map(|line| format!("{line}\n")).collect();
    let panic = lines("; panics: ").map(|cause| format!("panic: {cause}\n")).collect::<String>();
    let exit_code = if panic.is_empty() { 0 } else { 101 };
    assert_eq!(summary(output), (printed, panic, Some(exit_code)));
}

fn trial(name: impl Into<String>, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn trials_of(name: &str, text: &str) -> Vec<Trial> {
    let stress = if text.contains("; too long for stress") { "" } else { "stress" };
    let mut cases = vec![(Way::Eager, format!("optimized {stress}")), (Way::Lazy, format!("optimized plain {stress}"))];
    for way in WAYS {
        cases.extend([(way, "shuffled fold".into()), (way, format!("plain {stress}"))]);
        if !stress.is_empty() {
            cases.push((way, stress.into()));
        }
    }
    let case = |(way, words): (Way, String)| {
        let text = text.to_owned();
        trial(format!("{name} {way:?} {words}"), move || check(&text, &run(&text, way, &words)))
    };
    cases.into_iter().map(case).collect()
}

fn main() -> ExitCode {
    if let Ok(request) = env::var(CHILD) {
        return child(&request);
    }
    let mut trials = objects::trials();
    trials.extend(contract::trials());
    trials.extend(sweeps::trials());
    trials.extend(targets::trials());
    for (name, text) in generated::programs() {
        trials.extend(trials_of(&name, &text));
    }
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs")).unwrap() {
        let path = file.unwrap().path();
        trials.extend(trials_of(&path.file_stem().unwrap().to_string_lossy(), &fs::read_to_string(&path).unwrap()));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
