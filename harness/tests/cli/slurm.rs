//! `scripts/slurm.sh`, with an `sbatch` that only keeps what it is given.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use monobox_reports::Results;

use crate::support::{Folder, Ran, SUMS};

const SBATCH: &str = r#"#!/bin/bash
[[ $* == *--array* ]] || exit 0
while [[ $1 == --* ]]; do echo "$1" >>options; shift; done
cat >job
shift
printf '%q ' bash job "$@" >task
"#;

#[test]
fn a_requeued_shard_is_measured_whatever_it_had_saved() {
    let folder = Folder::with(&[("sums.gen", SUMS), ("bin/sbatch", SBATCH)]);
    fs::set_permissions(folder.path("bin/sbatch"), Permissions::from_mode(0o755)).unwrap();
    let bash = |script: &str, arguments: &str| {
        let mut bash = Command::new("bash");
        bash.arg(script).args(arguments.split_whitespace()).current_dir(folder.root());
        bash.env("PATH", format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap()));
        bash.env("MONOBOX", env!("CARGO_BIN_EXE_monobox"));
        let ran = Ran::of(bash.envs([("SLURM_ARRAY_TASK_ID", "1"), ("SLURM_RESTART_COUNT", "1")]));
        let measures = ran.stderr.contains("[1/1] sums");
        ran.exits(0);
        measures
    };
    bash(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/slurm.sh"), "1 out sums.gen --quick -s mono");
    assert!(folder.read("options").lines().any(|option| option == "--mem=0"));
    assert!(bash("task", ""), "nothing was saved");
    assert!(!bash("task", ""), "all was saved");

    let last = folder.path("out/shard-1/runs").join(folder.names("out/shard-1/runs").pop().unwrap());
    let mut results = Results::read(&last).unwrap();
    results.provenance.machine.cpu = "Another CPU".into();
    results.save(&last).unwrap();
    assert!(bash("task", ""), "what was saved is of another CPU");
}
