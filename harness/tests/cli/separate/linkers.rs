//! `cc` may use any linker, and may have it drop the sections that nothing refers to.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::{Folder, Ran};

/// Only a frame of `lib` holds the cell while the nursery is collected and filled again.
const LIB: &str = "
class Cell<T> { value: T }
#[noinline] fn churn() { for i in 0..100000 { opaque(Cell { value: i }); } }
#[noinline] fn keep<T>(x: T) -> T { let cell = opaque(Cell { value: x }); churn(); cell.value }
";

#[test]
#[ignore = "needs lld"]
fn builds_keep_their_stack_maps_under_lld_with_gc_sections() {
    let folder = Folder::with(&[
        ("lib.gen", LIB),
        ("app.gen", "use lib; fn main() { print(keep(-7)); }"),
        ("tools/cc", "#!/bin/sh\nPATH=${PATH#*:} exec cc -fuse-ld=lld -Wl,--gc-sections \"$@\"\n"),
    ]);
    fs::set_permissions(folder.path("tools/cc"), Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", folder.path("tools").display(), std::env::var("PATH").unwrap());
    for strategy in ["mono", "erased", "witness"] {
        for way in ["", "--incremental out", "--incremental out -T linkonce"] {
            let mut build = folder.command(&format!("build app.gen -o app -s {strategy}:nursery=64KiB {way}"));
            Ran::of(build.env("PATH", &path)).exits(0);
            assert!(folder.tool("readelf -p .comment app").contains("LLD"));
            assert_eq!(folder.execute(), "-7\n", "{strategy} {way}");
        }
    }
}
