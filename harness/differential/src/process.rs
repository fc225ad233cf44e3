//! Runs a command that may be miscompiled: it may never end, or print without end.

use std::io::{self, Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::{fmt, ptr};

use monobox_random::Answer;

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
        for (resource, limit) in
            [(libc::RLIMIT_CPU, CPU_SECONDS), (libc::RLIMIT_FSIZE, FILE_BYTES), (libc::RLIMIT_CORE, 0)]
        {
            let limit = libc::rlimit { rlim_cur: limit, rlim_max: limit };
            // SAFETY: the call only reads `limit`, and the id is our child's until it is waited for.
            #[expect(unsafe_code, reason = "a `timeout` process would cost as much as a small program")]
            unsafe {
                libc::prlimit(child.id() as libc::pid_t, resource, &limit, ptr::null_mut())
            };
        }
        let status = child.wait()?;
        let [stdout, stderr] = [stdout, stderr].map(|mut file| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| String::from_utf8_lossy(&bytes).into())
        });
        Ok(Ran { status, stdout: stdout?, stderr: stderr? })
    }

    /// How a right run of the program ends.
    pub fn expected(answer: &Answer) -> Ran {
        let (code, stderr) =
            answer.panic.as_ref().map_or((0, String::new()), |cause| (101, format!("panic: {cause}\n")));
        Ran { status: ExitStatus::from_raw(code << 8), stdout: answer.output.clone(), stderr }
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let output: Vec<&str> = self.stdout.lines().take(60).collect();
        write!(f, "{}, printing [{}]", self.status, output.join(" | "))?;
        self.stderr.lines().take(20).try_for_each(|line| write!(f, "\n    {line}"))
    }
}
