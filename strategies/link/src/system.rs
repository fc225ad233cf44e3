//! Links objects into an executable with the system's `cc`, or with a cross compiler.

use std::io;
use std::path::PathBuf;
use std::process::Command;

/// The C compiler that links.
#[derive(Clone, Copy, Debug)]
pub enum Linker {
    Native,
    Cross { processor: &'static str },
}

impl Linker {
    fn command(self) -> String {
        match self {
            Linker::Native => "cc".into(),
            Linker::Cross { processor } => format!("{processor}-linux-gnu-gcc"),
        }
    }

    fn debian_package(self) -> String {
        match self {
            Linker::Native => "gcc".into(),
            Linker::Cross { processor } => format!("gcc-{}-linux-gnu", processor.replace('_', "-")),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error(
        "cannot start `{}`, which links executables: {cause}; install a C compiler, such as Debian's `{}`",
        linker.command(),
        linker.debian_package()
    )]
    NoLinker { linker: Linker, cause: io::Error },
    #[error("`{}` failed: {complaint}", linker.command())]
    Failed { linker: Linker, complaint: String },
    #[error("cannot write a temporary file for the linker")]
    Scratch(#[from] io::Error),
}

/// Gives the executable's bytes.
pub fn link_executable(objects: &[&[u8]], linker: Linker) -> Result<Vec<u8>, LinkError> {
    let folder = tempfile::tempdir()?;
    // Relative names keep the folder's random name out of the executable.
    let names: Vec<PathBuf> = (0..objects.len()).map(|index| format!("{index}.o").into()).collect();
    for (name, object) in names.iter().zip(objects) {
        std::fs::write(folder.path().join(name), object)?;
    }
    let output = Command::new(linker.command()).current_dir(&folder).args(names).args(["-o", "program"]).output();
    let output = output.map_err(|cause| LinkError::NoLinker { linker, cause })?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let complaint = stderr.lines().next().map_or_else(|| output.status.to_string(), str::to_owned);
        return Err(LinkError::Failed { linker, complaint });
    }
    Ok(std::fs::read(folder.path().join("program"))?)
}
