//! A process that kills our children, and theirs, if we are killed ourselves.
//!
//! It reads a line with a child's id when the child starts, and the same line when it has ended. Its input ends when
//! we do, however that happens.

use std::collections::HashSet;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use crate::os;

pub struct Guard(Child);

/// The guard knows of a child for as long as this lives.
pub struct Guarded {
    guard: Arc<Guard>,
    leader: u32,
}

impl Guard {
    pub fn start(monobox: &Path) -> io::Result<Guard> {
        let mut command = Command::new(monobox);
        // In a group of its own, it outlives a signal to ours.
        command.arg("guard").process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().map(Guard)
    }

    /// The child leads a process group, so that Ctrl-C does not reach it and a kill reaches its own children.
    pub fn spawn(self: &Arc<Self>, command: &mut Command) -> io::Result<(Child, Guarded)> {
        let child = command.process_group(0).spawn()?;
        let leader = child.id();
        self.tell(leader);
        Ok((child, Guarded { guard: self.clone(), leader }))
    }

    fn tell(&self, leader: u32) {
        // One short write is not mixed with another thread's. Measuring goes on even if the guard is gone.
        let _ = self.0.stdin.as_ref().map(|mut input| input.write_all(format!("{leader}\n").as_bytes()));
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // Waiting ends its input first.
        let _ = self.0.wait();
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        self.guard.tell(self.leader);
    }
}

/// What the guard's process does.
pub fn keep_watch() {
    let mut running = HashSet::new();
    for leader in io::stdin().lines().map_while(|line| line.ok()?.parse().ok()) {
        if !running.remove(&leader) {
            running.insert(leader);
        }
    }
    running.into_iter().for_each(os::kill_group);
}
