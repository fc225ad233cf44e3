//! How much memory the machine and the process's control groups allow.

use super::for_each_line;
use crate::action::number;

/// The bytes that this process could take before the kernel would kill one.
pub fn available_memory() -> usize {
    available_under(b"")
}

/// `root` is put before every path.
fn available_under(root: &[u8]) -> usize {
    let mut least = number_in(&[root, b"/proc/meminfo"], b"MemAvailable:").map_or(usize::MAX, |kib| kib << 10);
    for_each_line(&[root, b"/proc/self/cgroup"], |line| {
        let Some(group) = Group::parse(line) else { return };
        for_each_line(&[root, b"/proc/self/mountinfo"], |mount| {
            least = least.min(group.limit(root, mount).unwrap_or(usize::MAX));
        });
    });
    least
}

/// A group of the process that can limit its memory.
struct Group<'a> {
    is_version_2: bool,
    path: &'a [u8],
}

impl Group<'_> {
    /// From `ID:CONTROLLERS:PATH`. Version 2 names no controllers.
    fn parse(line: &[u8]) -> Option<Group<'_>> {
        let mut fields = line.splitn(3, |&byte| byte == b':');
        let (controllers, path) = (fields.nth(1)?, fields.next()?);
        let is_version_2 = controllers.is_empty();
        (is_version_2 || lists_memory(controllers)).then_some(Group { is_version_2, path })
    }

    /// The least limit of the group and its ancestors, if this line of `mountinfo` shows their hierarchy.
    fn limit(&self, root: &[u8], mount: &[u8]) -> Option<usize> {
        // ID PARENT DEVICE TOP_GROUP MOUNT_POINT ... - TYPE SOURCE OPTIONS
        let mut fields = mount.split(|&byte| byte == b' ');
        let (top_group, mount_point) = (fields.nth(3)?, fields.next()?);
        let mut fields = fields.skip_while(|&field| field != b"-");
        let (kind, options) = (fields.nth(1)?, fields.nth(1)?);
        let file: &[u8] = match kind {
            b"cgroup2" if self.is_version_2 => b"/memory.max",
            b"cgroup" if !self.is_version_2 && lists_memory(options) => b"/memory.limit_in_bytes",
            _ => return None,
        };
        // A container may see only the part of the hierarchy that starts at its own group.
        let path = self.path.strip_prefix(top_group.strip_suffix(b"/").unwrap_or(top_group)).unwrap_or_default();
        let ends = (0..=path.len()).filter(|&end| end == path.len() || path[end] == b'/');
        ends.filter_map(|end| number_in(&[root, mount_point, &path[..end], file], b"")).min()
    }
}

fn lists_memory(list: &[u8]) -> bool {
    list.split(|&byte| byte == b',').any(|name| name == b"memory")
}

/// The number that follows the label at the start of a line. A group without a limit has `max` there.
fn number_in(path: &[&[u8]], label: &[u8]) -> Option<usize> {
    let mut found = None;
    for_each_line(path, |line| {
        if let Some(rest) = line.strip_prefix(label) {
            found = rest.trim_ascii().split(|&byte| byte == b' ').next().and_then(number);
        }
    });
    found
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::fs;
    use std::os::unix::ffi::OsStrExt;

    const V1: &str = "37 36 0:33 / /cg/cpu rw - cgroup cgroup rw,cpu
40 36 0:36 / /cg/memory rw shared:9 - cgroup cgroup rw,memory
46 36 0:42 / /cg/unified rw - cgroup2 cgroup2 rw\n";
    const V2: &str =
        "1 0 8:1 / / rw - ext4 /dev/sda1 rw\n30 1 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";

    /// On a machine that has 1,024,000 bytes available.
    fn available(groups: &str, mounts: &str, limits: &[(&str, &str)]) -> usize {
        let root = tempfile::tempdir().unwrap();
        let machine = ("proc/meminfo", "MemTotal:  2000 kB\nMemAvailable:    1000 kB\nCached: 1 kB\n");
        for (path, text) in
            [machine, ("proc/self/cgroup", groups), ("proc/self/mountinfo", mounts)].iter().chain(limits)
        {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        super::available_under(root.path().as_os_str().as_bytes())
    }

    #[test]
    fn the_least_limit_of_the_group_and_its_ancestors_counts() {
        let with = |top, job, step| {
            let limits = [
                ("cg/memory.max", top),
                ("cg/job:1/memory.max", job),
                ("cg/job:1/step/memory.max", step),
                ("cg/job/memory.max", "1\n"),
            ];
            available("0::/job:1/step\n", V2, &limits)
        };
        assert_eq!(with("max\n", "max\n", "max\n"), 1_024_000);
        assert_eq!(with("max\n", "max\n", "300\n"), 300);
        assert_eq!(with("max\n", "200\n", "300\n"), 200);
        assert_eq!(with("100\n", "200\n", "max\n"), 100);
    }

    #[test]
    fn version_1_follows_the_memory_controller() {
        let limits = [
            ("cg/memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("cg/memory/slurm/memory.limit_in_bytes", "500\n"),
            ("cg/memory/other/memory.limit_in_bytes", "1\n"),
        ];
        assert_eq!(available("4:memory:/slurm/job\n1:cpu:/other\n0::/\n", V1, &limits), 500);
        assert_eq!(available("4:memory:/\n1:cpu:/other\n0::/\n", V1, &limits), 1_024_000);
    }

    #[test]
    fn a_container_may_have_only_its_own_part_mounted() {
        let mount = "40 36 0:36 /docker/abc /cg ro - cgroup cgroup rw,memory\n";
        let limits = [("cg/memory.limit_in_bytes", "700\n"), ("cg/inner/memory.limit_in_bytes", "600\n")];
        assert_eq!(available("4:memory:/docker/abc\n", mount, &limits), 700);
        assert_eq!(available("4:memory:/docker/abc/inner\n", mount, &limits), 600);
    }
}
