//! Records when, where and with what a run is made, with no user name, host name or absolute path.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use monobox_reports::{Machine, Provenance, Workload};
use sha2::{Digest, Sha256};

use crate::measure::process::kilobytes_field;

pub fn of_this_run() -> Provenance {
    let arguments = std::env::args_os().skip(1).map(|argument| public_form(&argument.to_string_lossy()));
    Provenance {
        started: jiff::Timestamp::now().strftime("%FT%TZ").to_string(),
        command: ["monobox".to_owned()].into_iter().chain(arguments).join(" "),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        commit: option_env!("MONOBOX_COMMIT").map(str::to_owned),
        backend: format!("Cranelift {}", monobox_pipeline::CRANELIFT_VERSION),
        suite_hash: String::new(),
        machine: machine(),
    }
}

/// Keeps a file's name, and nothing of a folder's, which may be a user's.
fn public_form(argument: &str) -> String {
    let start = match argument {
        _ if argument.starts_with("--") => argument.find('=').map_or(0, |equals| equals + 1),
        _ if argument.starts_with("-I") => 2,
        _ => 0,
    };
    let (flag, value) = argument.split_at(start);
    let is_shard = value.chars().all(|c| c.is_ascii_digit() || c == '/') && !value.starts_with('/');
    let value = match value.rsplit_once('/') {
        Some((_, name)) if Path::new(value).is_file() => name,
        Some(_) if !is_shard => "DIR",
        _ => value,
    };
    if value.contains(' ') { format!("{flag}'{value}'") } else { format!("{flag}{value}") }
}

fn machine() -> Machine {
    let read = |path| fs::read_to_string(path).unwrap_or_default();
    // A kernel's full release may end in the name of whoever built it.
    let kernel = read("/proc/sys/kernel/osrelease").split(|c: char| !c.is_ascii_digit()).take(2).join(".");
    Machine {
        cpu: cpu_name(&read("/proc/cpuinfo")),
        cores: std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32),
        memory_bytes: kilobytes_field(&read("/proc/meminfo"), "MemTotal:").unwrap_or(0),
        os: format!("{} {kernel} {}", std::env::consts::OS, std::env::consts::ARCH),
        target: monobox_pipeline::host().level().to_owned(),
        architecture: Some(monobox_pipeline::host().name().to_owned()),
    }
}

/// Where the kernel has no name for it, as on Arm, it has numbers for its maker and for each kind of core.
fn cpu_name(cpuinfo: &str) -> String {
    let values = |key: &str| {
        let fields = cpuinfo.lines().filter_map(|line| line.split_once(':'));
        fields.filter(|(name, _)| name.trim() == key).map(|(_, value)| value.trim()).unique().join(" and ")
    };
    match [values("model name"), values("CPU implementer"), values("CPU part")] {
        [_, implementer, part] if !part.is_empty() => format!("implementer {implementer}, part {part}"),
        [name, ..] if !name.is_empty() => name,
        _ => "unknown".into(),
    }
}

pub fn suite_hash(workloads: &[Workload]) -> String {
    let identities = workloads.iter().map(|workload| (&workload.name, workload.n, &workload.sources));
    let text = serde_json::to_vec(&identities.sorted_by_key(|identity| identity.0).collect_vec());
    format!("{:.16x}", Sha256::digest(text.expect("sources are plain data")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cpu_goes_by_its_name_or_its_numbers() {
        assert_eq!(cpu_name(&"model\t\t: 17\nmodel name\t: AMD EPYC\n\n".repeat(2)), "AMD EPYC");
        let cores = ["0xd05", "0xd05", "0xd0b"].map(|part| format!("CPU implementer\t: 0x41\nCPU part\t: {part}\n\n"));
        assert_eq!(cpu_name(&cores.concat()), "implementer 0x41, part 0xd05 and 0xd0b");
        assert_eq!(cpu_name(""), "unknown");
    }

    #[test]
    fn no_folder_is_recorded() {
        let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
        let arguments = [manifest, "/home/ada", "-I/home/ada/lib", "--out=../ada", "--shard=1/4", "2/4", "my sort.gen"];
        let recorded = arguments.map(public_form).join(" ");
        assert_eq!(recorded, "Cargo.toml DIR -IDIR --out=DIR --shard=1/4 2/4 'my sort.gen'");
    }
}
