//! Links objects into an executable with the system's `cc`.

use std::io;
use std::path::PathBuf;
use std::process::Command;

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("cannot start `cc`, which links executables: {0}; install a C compiler, such as Debian's `gcc`")]
    NoLinker(io::Error),
    #[error("`cc` failed: {0}")]
    Failed(String),
    #[error("cannot write a temporary file for the linker")]
    Scratch(#[from] io::Error),
}

/// Gives the executable's bytes.
pub fn link_executable(objects: &[&[u8]]) -> Result<Vec<u8>, LinkError> {
    let folder = tempfile::tempdir()?;
    // Relative names keep the folder's random name out of the executable.
    let names: Vec<PathBuf> = (0..objects.len()).map(|index| format!("{index}.o").into()).collect();
    for (name, object) in names.iter().zip(objects) {
        std::fs::write(folder.path().join(name), object)?;
    }
    let mut cc = Command::new("cc");
    let output = cc.current_dir(&folder).args(names).args(["-o", "program"]).output().map_err(LinkError::NoLinker)?;
    if !output.status.success() {
        return Err(LinkError::Failed(
            String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().into(),
        ));
    }
    Ok(std::fs::read(folder.path().join("program"))?)
}
