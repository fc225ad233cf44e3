//! Compiles this crate a second time, on its own, into the object that every executable links.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-check-cfg=cfg(standalone)");
    let variable = |name| env::var_os(name).unwrap_or_else(|| panic!("cargo sets {name}"));
    // The flags are fixed, so that executables are the same whichever profile built the compiler.
    // Link-time optimization brings in the little that is used of `core`, and runs only if the library is linked too.
    let status = Command::new(variable("RUSTC"))
        .args(["src/lib.rs", "--crate-name=runtime", "--crate-type=staticlib", "--edition=2024"])
        .args(["--cfg=standalone", "--cap-lints=allow", "--emit=obj,link"])
        .args(["-Copt-level=2", "-Cpanic=abort", "-Clto", "-Ccodegen-units=1", "-Crelocation-model=pie"])
        .arg("--target")
        .arg(variable("TARGET"))
        .arg("--out-dir")
        .arg(variable("OUT_DIR"))
        .status()
        .expect("rustc starts");
    assert!(status.success(), "the runtime's object did not compile");
}
