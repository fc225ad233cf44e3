//! Runs a command that may be miscompiled: it may never end, or print without end.

use std::fmt;
use std::io::{self, Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};

use monobox_random::Answer;
use rlimit::Resource;

const CPU_SECONDS: u64 = 20;
const FILE_BYTES: u64 = 256 << 20;

#[derive(Debug, PartialEq)]
pub struct Ran {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> io::Result<Ran> {
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut child = command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
        for (resource, limit) in [(Resource::CPU, CPU_SECONDS), (Resource::FSIZE, FILE_BYTES), (Resource::CORE, 0)] {
            // This fails only for a child that has ended, or whose limit is lower already.
            let _ = rlimit::prlimit(child.id().cast_signed(), resource, Some((limit, limit)), None);
        }
        let status = child.wait()?;
        let [stdout, stderr] = [stdout, stderr].map(|mut file| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| String::from_utf8_lossy(&bytes).into())
        });
        Ok(Ran { status, stdout: stdout?, stderr: stderr? })
    }

    pub fn exited(code: i32, stdout: String, stderr: String) -> Ran {
        Ran { status: ExitStatus::from_raw(code << 8), stdout, stderr }
    }

    /// How a program ends that prints this, and then returns or panics.
    pub fn ended(output: String, panic: Option<&str>) -> Ran {
        match panic {
            Some(cause) => Ran::exited(101, output, format!("panic: {cause}\n")),
            None => Ran::exited(0, output, String::new()),
        }
    }

    pub fn expected(answer: &Answer) -> Ran {
        Ran::ended(answer.output.clone(), answer.panic.as_deref())
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let output: Vec<&str> = self.stdout.lines().take(60).collect();
        write!(f, "{}, printing [{}]", self.status, output.join(" | "))?;
        self.stderr.lines().take(20).try_for_each(|line| write!(f, "\n    {line}"))
    }
}
