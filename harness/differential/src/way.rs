//! The ways to run a program, each as the commands that a user would type.

use std::iter;

use monobox_pipeline::Strategy;
use monobox_random::{Dice, Sample};

use crate::specification::{COMMON_OPTIONS, MECHANISMS, Separately, VARIANTS, any_strategy, may_refuse, with_option};

/// Stands for the `monobox` under test at the start of a command.
pub const MONOBOX: &str = "monobox";

#[derive(Clone, Debug)]
pub enum Way {
    Run(String),
    Stress(String),
    Executable(String),
    StressedExecutable(String),
    /// A strategy and an instantiation mode.
    Separate(&'static str, Option<&'static str>),
    Translation(&'static str),
}

impl Way {
    /// The slow ways are the rare ones. A seed has only one, since compiling to machine code is most of its cost.
    pub fn of(seed: u64) -> Way {
        let dice = Dice::new(!seed);
        let strategy = any_strategy(&dice);
        let variant = match dice.percent(40) {
            true => dice.pick(&VARIANTS).to_owned(),
            false => with_option(&strategy, dice.pick(&COMMON_OPTIONS)),
        };
        let either = dice.pick(&[&strategy, &variant]).clone();
        let separable: Vec<_> = MECHANISMS.into_iter().filter(|it| it.2 != Separately::Refuses).collect();
        let ((separable, _, how), mode) = (dice.pick(&separable), dice.pick(&["auto", "linkonce"]));
        dice.weighted(&[
            (440, Way::Run(either.clone())),
            // Without stress few programs ever collect.
            (398, Way::Stress(either.clone())),
            (60, Way::Executable(either)),
            (100, Way::Separate(separable, (how == Separately::WithInstances).then_some(mode))),
            (2, Way::Translation(dice.pick(&["cpp", "java", "rust"]))),
        ])
    }

    /// An emulator is slow to run the compiler, so most seeds build what they would have run in memory. Where their
    /// strategy compiles at run time, they take another.
    pub fn emulated(seed: u64) -> Way {
        const IN_MEMORY_ONCE_IN: u64 = 25;
        let ahead_of_time = |first: String| {
            // A cross compiler has no native processor.
            let (first, dice) = (first.replace("cpu=native", "cpu=baseline"), Dice::new(seed));
            let mut strategies = iter::once(first).chain(iter::repeat_with(|| any_strategy(&dice)));
            strategies
                .find(|name| name.parse().is_ok_and(|it: Strategy| it.is_ahead_of_time()))
                .expect("there is no end")
        };
        match Way::of(seed) {
            way @ (Way::Run(_) | Way::Stress(_)) if seed.is_multiple_of(IN_MEMORY_ONCE_IN) => way,
            Way::Run(name) | Way::Executable(name) => Way::Executable(ahead_of_time(name)),
            Way::Stress(name) => Way::StressedExecutable(ahead_of_time(name)),
            way @ Way::Separate(..) => way,
            _ => Way::Executable("mono".into()),
        }
    }

    /// To be run in order, in the folder of the units. The last one runs the program. No word holds a space.
    pub fn commands(&self, sample: &Sample) -> Vec<String> {
        let root = &sample.root().0;
        let mut commands = match self {
            Way::Run(strategy) => return vec![format!("{MONOBOX} run {root}.gen -s {strategy}")],
            Way::Stress(strategy) => return vec![format!("{MONOBOX} run {root}.gen -s {strategy} --gc-stress")],
            Way::Executable(strategy) => vec![format!("{MONOBOX} build {root}.gen -s {strategy} -o program")],
            Way::StressedExecutable(strategy) => {
                vec![format!("{MONOBOX} build {root}.gen -s {strategy} --gc-stress -o program")]
            }
            Way::Separate(strategy, mode) => {
                let mode = mode.map(|mode| format!(" -T {mode}")).unwrap_or_default();
                let compile = |name: &String| {
                    let role = if name == root { " --root" } else { "" };
                    format!("{MONOBOX} compile {name}.gen -s {strategy}{mode}{role} --out-dir objects")
                };
                let objects: String = sample.units.iter().map(|(name, _)| format!(" objects/{name}.o")).collect();
                let link = format!("{MONOBOX} link{objects} -o program");
                sample.units.iter().map(|(name, _)| compile(name)).chain([link]).collect()
            }
            Way::Translation(language) => {
                let translate = format!("{MONOBOX} translate {root}.gen --to {language} -o out");
                match *language {
                    "cpp" => vec![translate, "g++ -std=c++20 -O1 out/main.cpp -o program".to_owned()],
                    "rust" => vec![translate, "rustc --edition=2021 out/main.rs -o program".to_owned()],
                    _ => return vec![translate, "javac out/Main.java".to_owned(), "java -cp out Main".to_owned()],
                }
            }
        };
        commands.push("./program".to_owned());
        commands
    }

    pub fn may_refuse(&self, feature: &str) -> bool {
        match self {
            Way::Run(strategy)
            | Way::Stress(strategy)
            | Way::Executable(strategy)
            | Way::StressedExecutable(strategy) => may_refuse(strategy, feature),
            Way::Separate(strategy, _) => may_refuse(strategy, feature),
            Way::Translation("java") => may_refuse("erased", feature),
            Way::Translation("cpp") => may_refuse("mono", feature),
            Way::Translation(_) => true,
        }
    }
}
