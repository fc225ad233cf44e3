//! Compiles a whole program to an object, or to an image if its strategy compiles at run time.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use monobox_backend::{self as backend, RUNTIME_OBJECT, Sizes};
use monobox_lang::tree::Program;
use monobox_lower::Strategy;

use crate::middle::{Middle, backend_options, timed};
use crate::{Error, image};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    /// For measuring: phases are timed by this thread's CPU clock.
    One,
    All,
}

pub struct Compiled {
    /// An object, or an image.
    pub bytes: Vec<u8>,
    /// `train`, `lower`, `optimize`, `codegen` and `write`.
    pub phases: Vec<(&'static str, Duration)>,
    pub sizes: Sizes,
    is_image: bool,
}

pub fn compile(program: &Program, strategy: &Strategy, threads: Threads) -> Result<Compiled, Error> {
    let mut middle = Middle::new(program, strategy)?;
    let before = middle.lowering_time();
    let [mut optimize, mut codegen, mut write] = [Duration::ZERO; 3];
    let (bytes, sizes) = if strategy.is_ahead_of_time() {
        let module =
            middle.module(&backend::Options { parallel: threads == Threads::All, ..backend_options(strategy) })?;
        optimize = module.fetch_time.saturating_sub(middle.lowering_time() - before);
        codegen = module.codegen_time;
        let object = timed(&mut write, || middle.write_object(&module))?;
        (object.bytes, object.sizes)
    } else {
        let bytes = timed(&mut write, || image::write(program, strategy, middle.engine()));
        let sizes = Sizes { code: 0, metadata: 0, data: bytes.len() as u64 };
        (bytes, sizes)
    };
    let phases = vec![
        ("train", middle.training_time),
        ("lower", middle.lowering_time()),
        ("optimize", optimize),
        ("codegen", codegen),
        ("write", write),
    ];
    Ok(Compiled { bytes, phases, sizes, is_image: !strategy.is_ahead_of_time() })
}

/// Writes the whole file or none of it.
pub fn write_executable(compiled: &Compiled, out: &Path) -> Result<(), Error> {
    let bytes = if compiled.is_image {
        image::executable(&compiled.bytes).map_err(|cause| Error::Write { path: out.to_owned(), cause })?
    } else {
        monobox_link::link_executable(&[&compiled.bytes, RUNTIME_OBJECT])?
    };
    write_runnable(&bytes, out)
}

pub(crate) fn write_runnable(bytes: &[u8], out: &Path) -> Result<(), Error> {
    let failed = |cause| Error::Write { path: out.to_owned(), cause };
    // Renaming over a device such as /dev/null would remove the device.
    if out.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(failed(std::io::Error::other("it is not a regular file")));
    }
    let folder = out.parent().unwrap_or(Path::new("."));
    let mut file =
        tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o777)).tempfile_in(folder).map_err(failed)?;
    file.write_all(bytes).map_err(failed)?;
    file.persist(out).map(drop).map_err(|error| failed(error.error))
}
