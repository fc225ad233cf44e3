//! A child process that is spoken to in lines.
//!
//! Invariant: no wait outlasts the timeout or an interrupt, and no child outlives its [`Process`].

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::clock;
use super::entrant::{Answer, Worker};
use super::guard::{Guard, Guarded};
use crate::os;

/// How often a wait looks for an interrupt.
const POLL: Duration = Duration::from_millis(100);
/// Longer lines are read in pieces, and no more than this is read of a child's error output.
const TEXT_LIMIT: u64 = 4096;

pub struct Process {
    child: Child,
    _guarded: Guarded,
    /// Its standard input and output. Unlike a pipe, a socket can be read with a timeout.
    channel: BufReader<UnixStream>,
    errors: File,
    timeout: Duration,
}

impl Process {
    pub fn start(command: Command, guard: &Arc<Guard>, timeout: Duration) -> Result<Process, String> {
        let program = Path::new(command.get_program()).display().to_string();
        Self::spawn(command, guard, timeout).map_err(|error| format!("cannot start {program}: {error}"))
    }

    fn spawn(mut command: Command, guard: &Arc<Guard>, timeout: Duration) -> io::Result<Process> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(POLL))?;
        let errors = tempfile::tempfile()?;
        command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs)).stderr(errors.try_clone()?);
        command.env("TMPDIR", tempfile::env::temp_dir());
        let started = Instant::now();
        let (child, _guarded) = loop {
            match guard.spawn(&mut command) {
                // A file that was just written is still open in any child that another thread was starting meanwhile.
                Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy && started.elapsed() < timeout => {
                    thread::yield_now();
                }
                spawned => break spawned?,
            }
        };
        Ok(Process { child, _guarded, channel: BufReader::new(ours), errors, timeout })
    }

    pub fn send(&mut self, line: impl Display) {
        // If the child is gone, the end of its output tells.
        let _ = self.channel.get_mut().write_all(format!("{line}\n").as_bytes());
    }

    /// Ends the child's input and waits for it to succeed. Gives the last line that it printed.
    pub fn finish(&mut self) -> Result<String, String> {
        // This fails only if the child is gone, which its status tells.
        let _ = self.channel.get_ref().shutdown(Shutdown::Write);
        let started = Instant::now();
        let mut last = String::new();
        while let Some(line) = self.read_line(started)? {
            last = line;
        }
        let status = self.child.wait().map_err(|error| error.to_string())?;
        if status.success() {
            Ok(last)
        } else {
            Err(self.complaint().unwrap_or_else(|| format!("ended with {status}")))
        }
    }

    /// The most resident memory so far, in bytes. `getrusage` would count the parent's as well.
    pub fn peak_memory(&self) -> Option<u64> {
        peak_memory(self.child.id())
    }

    /// Gives `None` at the end of the output.
    fn read_line(&mut self, started: Instant) -> Result<Option<String>, String> {
        let mut line = Vec::new();
        loop {
            if os::is_interrupted() {
                return Err("interrupted".to_owned());
            }
            if started.elapsed() > self.timeout {
                let seconds = self.timeout.as_secs_f64();
                return Err(format!("timed out after {seconds} s; if it is slow rather than stuck, raise --timeout"));
            }
            match self.channel.by_ref().take(TEXT_LIMIT).read_until(b'\n', &mut line) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                // A child that ends without reading its input resets the connection, which is an end too.
                _ => return Ok((!line.is_empty()).then(|| String::from_utf8_lossy(&line).trim_end().to_owned())),
            }
        }
    }

    /// The start of the child's error output, as one line.
    fn complaint(&mut self) -> Option<String> {
        let mut bytes = Vec::new();
        self.errors.rewind().and_then(|()| (&self.errors).take(TEXT_LIMIT).read_to_end(&mut bytes)).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.lines().map(|line| line.trim().trim_start_matches("error: ")).filter(|line| !line.is_empty());
        Some(lines.take(3).join(" ")).filter(|line| !line.is_empty())
    }
}

impl Worker for Process {
    fn pin(&mut self, core: usize) {
        os::pin(self.child.id(), core);
    }

    fn call_in_a_row(&mut self, requests: &[u64]) -> Result<Vec<Answer>, String> {
        self.send(requests.iter().join("\n"));
        let answers = requests.iter().map(|_| match self.read_line(Instant::now())? {
            Some(line) => line.parse(),
            None => self.finish().and(Err("the worker ended without an answer".to_owned())),
        });
        answers.collect()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            os::kill_group(self.child.id());
            let _ = self.child.wait();
        }
    }
}

/// As [`Process::peak_memory`].
pub fn peak_memory(process: u32) -> Option<u64> {
    kilobytes_field(&fs::read_to_string(format!("/proc/{process}/status")).ok()?, "VmHWM:")
}

/// The bytes that a line such as `MemTotal: 2048 kB` of a file in `/proc` gives.
pub fn kilobytes_field(text: &str, name: &str) -> Option<u64> {
    let value = text.lines().find_map(|line| line.strip_prefix(name))?;
    value.split_whitespace().next()?.parse().ok().map(|kilobytes: u64| kilobytes * 1024)
}

/// Times `work`, which starts processes and waits for them. They are credited with the lower of their CPU time and
/// the wall time, so that neither using several cores nor waiting for one counts against them.
pub fn time_whole<T>(work: impl FnOnce() -> Result<T, String>) -> Result<(Duration, T), String> {
    let (started, cpu_before) = (Instant::now(), os::children_cpu_time());
    let result = work()?;
    let (wall, cpu) = (started.elapsed(), os::children_cpu_time() - cpu_before);
    Ok((wall.min(clock::refined(cpu, wall)), result))
}
