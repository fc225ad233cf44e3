//! Writes a file beside its place and then renames it, so that it is either whole or as it was.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    /// It keeps who may read and write the file that it replaces.
    Data,
    Executable,
}

/// A symbolic link to a file is replaced, so that nothing outside the folder of `path` changes.
pub fn write_atomically(path: &Path, bytes: &[u8], kind: FileKind) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // Renaming over a device such as /dev/null would remove the device.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes);
    }
    let mode = if kind == FileKind::Executable { 0o777 } else { 0o666 };
    let open = |draft: &Path| File::options().write(true).create_new(true).mode(mode).open(draft);
    let mut draft = tempfile::Builder::new().prefix(".monobox-").make_in(path.parent().unwrap_or(path), open)?;
    draft.as_file_mut().write_all(bytes)?;
    if let Some(old) = old.filter(|_| kind == FileKind::Data) {
        draft.as_file().set_permissions(Permissions::from_mode(old.permissions().mode() & mode))?;
    }
    draft.persist(path)?;
    Ok(())
}
