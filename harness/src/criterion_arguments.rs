//! What `cargo bench` must know of criterion's arguments before criterion sees them, and before anything is measured.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::exit;

/// The options that steer criterion's own sampling, which is not used, each with what to do instead.
const REFUSED: [(&str, &str); 3] = [
    ("--sample-size", "for more rounds use `monobox bench --precision 1%`, and for fewer `--quick`"),
    ("--measurement-time", "use `monobox bench --precision 1% --time-limit SECS`, or `--quick`"),
    ("--warm-up-time", "it warms each worker up until it gets no faster"),
];

pub struct Arguments(pub Vec<String>);

impl Arguments {
    pub fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|argument| argument.split('=').next() == Some(flag))
    }

    fn value(&self, flag: &str) -> Option<&str> {
        let is_short = !flag.starts_with("--");
        self.0.iter().enumerate().find_map(|(index, argument)| match argument.strip_prefix(flag)? {
            "" => self.0.get(index + 1).map(String::as_str),
            rest => rest.strip_prefix('=').or(Some(rest).filter(|_| is_short)),
        })
    }

    pub fn refuse_sampling_options(&self) -> Result<()> {
        let Some((flag, remedy)) = REFUSED.into_iter().find(|(flag, _)| self.has(flag)) else { return Ok(()) };
        Err(exit::usage(format_args!("{flag} does not apply, since monobox's own sampler measures; {remedy}")))
    }

    /// criterion panics on a baseline that it lacks, but only when it comes to that id. `home` is its folder, and
    /// `is_measured` tells a workload and a strategy that give times from a refusal.
    pub fn check_baselines<'a>(
        &self,
        home: &Path,
        ids: impl Iterator<Item = (&'a str, &'a str)> + Clone,
        is_measured: impl Fn(&str, &str) -> bool,
    ) -> Result<()> {
        for name in ["--baseline", "-b", "--load-baseline"].into_iter().filter_map(|flag| self.value(flag)) {
            let mut lacking = ids.clone().filter(|&id| !folder_of(home, id).join(name).exists());
            if let Some((workload, strategy)) = lacking.find(|(workload, strategy)| is_measured(workload, strategy)) {
                return Err(exit::usage(format_args!(
                    "the baseline `{name}` has no {workload}/{strategy}; save it with `--save-baseline {name}`, or \
                     compare what there is with `--baseline-lenient {name}`"
                )));
            }
        }
        Ok(())
    }
}

/// Of the characters that criterion replaces in a folder's name, an id has only the colon.
fn folder_of(home: &Path, (workload, strategy): (&str, &str)) -> PathBuf {
    home.join(workload).join(strategy.replace(':', "_"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(line: &str) -> Arguments {
        Arguments(line.split(' ').map(String::from).collect())
    }

    #[test]
    fn options_that_would_be_ignored_are_refused() {
        for line in ["--sample-size 20", "sorting --measurement-time=3", "--bench --warm-up-time 1"] {
            assert!(arguments(line).refuse_sampling_options().is_err(), "{line}");
        }
        assert!(arguments("--bench --quick sample-size").refuse_sampling_options().is_ok());
    }

    #[test]
    fn a_baseline_must_hold_every_id_that_is_measured() {
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(home.path().join("a/erased_casts=off/old")).unwrap();
        let passes = |line, workloads: &[&str]| {
            let ids = workloads.iter().map(|&workload| (workload, "erased:casts=off"));
            arguments(line).check_baselines(home.path(), ids, |workload, _| workload != "refused").is_ok()
        };
        for line in ["--baseline old", "--baseline=old", "-b old", "-bold", "--load-baseline old"] {
            assert!(passes(line, &["a", "refused"]) && !passes(line, &["a", "b"]), "{line}");
        }
        assert!(!passes("--baseline new", &["a"]));
        assert!(passes("--bench --baseline-lenient new", &["a"]));
    }
}
