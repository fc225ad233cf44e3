//! Builds translations with the real toolchains and runs them. A toolchain that is not installed is skipped.
//!
//! The suite's workloads take minutes, so they run only with `--ignored`.

mod cases;
mod contract;
mod refusals;
mod shapes;
mod toolchains;

use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Trial};
use monobox_translate::Language;

use crate::cases::Case;
use crate::toolchains::{Builder, is_installed};

fn main() -> ExitCode {
    let quick: Arc<[Case]> = cases::quick().into();
    let suite: Arc<[Case]> = cases::suite().into();
    let mut trials = refusals::trials();
    trials.push(Trial::test("shapes::scanning", shapes::check_scanning));
    for language in Language::ALL {
        trials.push(Trial::test(format!("shapes::costs::{language}"), move || shapes::check_costs(language)));
        trials.push(Trial::test(format!("shapes::{language}"), move || shapes::check(language)));
        trials.push(Trial::test(format!("shapes::large::{language}"), move || shapes::check_large(language)));
        let is_missing = !is_installed(language);
        if is_missing {
            eprintln!("skipping the translations to {language}: `{}` is not installed", toolchains::compiler(language));
        }
        for (cases, is_slow) in [(&quick, false), (&suite, true)] {
            let builder = Arc::new(Builder::new(language, cases.clone(), is_slow));
            trials.extend(cases.iter().enumerate().map(|(index, case)| {
                let (cases, builder) = (cases.clone(), builder.clone());
                let name = format!("{}::{}", toolchains::compiler(language), case.name);
                Trial::test(name, move || cases[index].check(builder.build(index)?))
                    .with_ignored_flag(is_missing || is_slow)
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
