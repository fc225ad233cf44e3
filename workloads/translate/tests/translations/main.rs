//! Builds translations with the real toolchains and runs them. A toolchain that is not installed is skipped.
//!
//! The suite's workloads and the expanded form take minutes, so they are built only with `--ignored`.

mod cases;
mod contract;
mod csharp;
mod expansion;
mod go;
mod go_shapes;
mod refusals;
mod shapes;
mod toolchains;

use std::process::ExitCode;
use std::sync::Arc;

use itertools::iproduct;
use libtest_mimic::{Arguments, Trial};
use monobox_translate::{Form, Language};

use crate::cases::Case;
use crate::toolchains::{Builder, is_installed};

fn main() -> ExitCode {
    let quick: Arc<[Case]> = cases::quick().into();
    let suite: Arc<[Case]> = cases::suite().into();
    let mut trials = refusals::trials();
    trials.extend(go_shapes::trials());
    trials.push(Trial::test("shapes::scanning", shapes::check_scanning));
    trials.push(Trial::test("shapes::policies", shapes::check_policies));
    trials.push(Trial::test("expansion::refusals", expansion::check_refusals));
    trials.push(Trial::test("expansion::java_has_no_boxes", expansion::check_java_has_no_boxes));
    trials.extend(quick.iter().enumerate().map(|(index, case)| {
        let cases = quick.clone();
        Trial::test(format!("expansion::{}", case.name), move || expansion::check(&cases[index]))
    }));
    for language in Language::ALL {
        trials.push(Trial::test(format!("shapes::costs::{language}"), move || shapes::check_costs(language)));
        trials.push(Trial::test(format!("shapes::{language}"), move || shapes::check(language)));
        trials.push(Trial::test(format!("shapes::large::{language}"), move || shapes::check_large(language)));
        if language == Language::CSharp {
            trials.extend(csharp::trials(&quick, &suite));
            continue;
        }
        if language == Language::Go {
            trials.extend(go::trials(&quick, &suite));
            continue;
        }
        let is_missing = !is_installed(language);
        if is_missing {
            eprintln!("skipping the translations to {language}: `{}` is not installed", toolchains::compiler(language));
        }
        for (form, (cases, is_slow)) in iproduct!(Form::ALL, [(&quick, false), (&suite, true)]) {
            let suffix = if form == Form::Expanded { "-expanded" } else { "" };
            let builder = Arc::new(Builder::new(language, form, cases.clone(), is_slow));
            trials.extend(cases.iter().enumerate().map(|(index, case)| {
                let (cases, builder) = (cases.clone(), builder.clone());
                let name = format!("{}{suffix}::{}", toolchains::compiler(language), case.name);
                Trial::test(name, move || cases[index].check(form, builder.build(index)?))
                    .with_ignored_flag(is_missing || is_slow || form == Form::Expanded)
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
