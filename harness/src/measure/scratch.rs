//! A run's folder for temporary files. A killed run cannot remove its own, so a later run does.
//!
//! Invariant: a folder is removed only if its lock file is there and free. The lock ends with its process.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::{NamedTempFile, TempDir};

const PREFIX: &str = ".scratch-monobox-";
const LOCK: &str = "lock";

pub struct Scratch {
    // It is closed first, since NFS keeps a folder that holds an open file.
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    pub fn new(parent: &Path) -> io::Result<Scratch> {
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        // It gets its name once it is locked. Where files cannot be locked, no later run can take the lock either.
        let lock = NamedTempFile::new_in(folder.path())?;
        let _ = lock.as_file().try_lock();
        Ok(Scratch { _lock: lock.persist(folder.path().join(LOCK))?, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Removes the scratch folders in `parent` whose processes are gone. One that cannot be removed is in nobody's way.
pub fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let is_free =
            || File::options().write(true).open(entry.path().join(LOCK)).is_ok_and(|it| it.try_lock().is_ok());
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_free() {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_scratch_folder_without_an_owner_is_removed() {
        let parent = tempfile::tempdir().unwrap();
        let owned = Scratch::new(parent.path()).unwrap();
        let [abandoned, other] = [&format!("{PREFIX}old"), "data"].map(|name| parent.path().join(name));
        for folder in [&abandoned, &other] {
            fs::create_dir(folder).unwrap();
            fs::write(folder.join(LOCK), "").unwrap();
        }
        remove_abandoned(parent.path());
        assert_eq!([owned.path(), &abandoned, &other].map(Path::exists), [true, false, true]);
    }
}
