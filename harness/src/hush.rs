//! Holds back what a library prints, where it has no option for that.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};

/// Until it is dropped, what the process prints is held back. It is shown only if the thread panics.
pub struct Hush {
    held: File,
    stdout: OwnedFd,
    stderr: OwnedFd,
}

impl Hush {
    pub fn start() -> io::Result<Hush> {
        io::stdout().flush()?;
        let (stdout, stderr) = (io::stdout().as_fd().try_clone_to_owned()?, io::stderr().as_fd().try_clone_to_owned()?);
        let hush = Hush { held: tempfile::tempfile()?, stdout, stderr };
        redirect(io::stdout(), &hush.held)?;
        redirect(io::stderr(), &hush.held)?;
        Ok(hush)
    }
}

impl Drop for Hush {
    fn drop(&mut self) {
        // There is nowhere to report a failure.
        let _ = (io::stdout().flush(), redirect(io::stdout(), &self.stdout), redirect(io::stderr(), &self.stderr));
        if std::thread::panicking() {
            let _ = self.held.rewind().and_then(|()| io::copy(&mut self.held, &mut io::stderr()));
        }
    }
}

#[allow(unsafe_code)]
fn redirect(stream: impl AsRawFd, to: &impl AsRawFd) -> io::Result<()> {
    // SAFETY: both descriptors are open, and the stream's stays open, so no owner is left with a closed one.
    let status = unsafe { libc::dup2(to.as_raw_fd(), stream.as_raw_fd()) };
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
