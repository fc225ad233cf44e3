//! Finds a toolchain's program: where an environment variable says, or else the newest at hand.

use std::env;
use std::fs;
use std::path::{self, Path, PathBuf};

use itertools::Itertools;

use super::output;
use super::tool::command;

#[derive(Clone, Debug)]
pub struct Installed {
    /// Absolute, since it is started in other folders.
    pub path: PathBuf,
    /// The first line that it prints when asked for its version.
    pub version: String,
}

pub struct Wanted {
    pub program: &'static str,
    /// It names the program to take, by a path or by a name on `PATH`.
    pub variable: &'static str,
    pub version_argument: &'static str,
    /// The oldest version that will do.
    pub oldest: &'static [u32],
    pub how_to_install: &'static str,
}

impl Wanted {
    /// The error goes on from the peer's name, and says what to do.
    pub fn find(&self) -> Result<Installed, String> {
        self.find_among(|| self.versions_in(&search_path()))
    }

    /// The same, with other `candidates` than those on `PATH`.
    pub fn find_among(&self, candidates: impl FnOnce() -> Vec<PathBuf>) -> Result<Installed, String> {
        let Wanted { variable, program, how_to_install, .. } = self;
        let Some(named) = env::var_os(variable).filter(|named| !named.is_empty()).map(PathBuf::from) else {
            return self.newest(candidates()).ok_or_else(|| format!("is not installed; {how_to_install}"));
        };
        let candidates = match named.components().count() {
            1 => search_path().iter().map(|folder| folder.join(&named)).find(|path| path.is_file()),
            _ => Some(named),
        };
        let oldest = self.oldest.iter().join(".");
        self.newest(Vec::from_iter(candidates))
            .ok_or_else(|| format!("is not found: {variable} names no working {program} of version {oldest} or later"))
    }

    /// The program in each folder, also under names such as `clang++-19`.
    pub fn versions_in(&self, folders: &[PathBuf]) -> Vec<PathBuf> {
        let is_version = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_digit() || c == '.');
        let is_wanted = |path: &PathBuf| {
            let suffix = path.file_name().and_then(|name| name.to_str()?.strip_prefix(self.program));
            suffix.is_some_and(|suffix| suffix.is_empty() || suffix.strip_prefix('-').is_some_and(is_version))
        };
        folders.iter().flat_map(|folder| entries(folder)).filter(is_wanted).collect()
    }

    /// Of equal versions, the first.
    fn newest(&self, candidates: Vec<PathBuf>) -> Option<Installed> {
        let distinct = candidates.into_iter().unique_by(|path| fs::canonicalize(path).ok());
        let working = distinct.filter_map(|path| self.ask_version(&path));
        let recent = working.filter(|it| version_number(&it.version)[..] >= *self.oldest);
        recent.min_by_key(|it| std::cmp::Reverse(version_number(&it.version)))
    }

    fn ask_version(&self, path: &Path) -> Option<Installed> {
        // A link is not followed: clang, for one, acts by the name that it is started under.
        let path = path::absolute(path).ok()?;
        let printed = output(command(&path, [self.version_argument])).ok()?;
        Some(Installed { path, version: printed.lines().next()?.to_owned() })
    }
}

/// The folders of `PATH`, without the empty entry that stands for the current folder.
pub fn search_path() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

/// In the order of their names. A folder that cannot be read has none.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).sorted().collect()
}

/// The first number with dots in `text`, or else the first of any kind.
pub fn version_number(text: &str) -> Vec<u32> {
    let numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    let numbers = numbers.map(|number| number.split('.').map_while(|part| part.parse().ok()).collect_vec());
    // The program's own name may come first, as in `g++-12 (Debian 12.2.0-14) 12.2.0`.
    numbers.filter(|parts| !parts.is_empty()).find_or_first(|parts| parts.len() > 1).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn versions_are_read_from_what_each_tool_prints() {
        assert_eq!(version_number("x86_64-linux-gnu-g++-12 (Debian 12.2.0-14) 12.2.0"), [12, 2, 0]);
        assert_eq!(version_number("Debian clang version 19.1.7 (3~deb12u1)"), [19, 1, 7]);
        assert_eq!(version_number("go version go1.26.1 linux/amd64"), [1, 26, 1]);
        assert_eq!(version_number("javac 25"), [25]);
        assert!(version_number("no number.").is_empty());
    }

    #[test]
    fn the_newest_that_works_is_taken() {
        let folder = tempfile::tempdir().unwrap();
        let script = folder.path().join("script");
        let text = "#!/bin/sh\ncase ${0##*/} in *-30) exit 1;; *-*) echo \"cc ${0##*-}.0\";; *) echo cc 14.0;; esac\n";
        crate::files::write_executable(&script, text.as_bytes()).unwrap();
        for name in ["cc", "cc-9", "cc-19", "cc-30", "cc-tidy-40"] {
            fs::hard_link(&script, folder.path().join(name)).unwrap();
        }
        symlink("nowhere", folder.path().join("cc-50")).unwrap();
        let newest = |oldest| {
            let wanted = Wanted { program: "cc", variable: "", version_argument: "-v", oldest, how_to_install: "" };
            wanted.newest(wanted.versions_in(&[folder.path().into()])).map(|found| found.version)
        };
        assert_eq!(newest(&[10]).as_deref(), Some("cc 19.0"));
        assert_eq!(newest(&[20]), None);
    }
}
