//! Compiles this crate a second time, on its own, into the object that every executable links: for the processor that
//! monobox is built for, and for each other one whose Rust library is installed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Each has a module in `src/platform`.
const PROCESSORS: [&str; 2] = ["x86_64", "aarch64"];

const CONTAINER: &str = r#"docker run --rm -it -v "$PWD":/monobox -w /monobox rust:1.95 cargo bench"#;
const WSL: &str = "wsl --install -d Debian";

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-check-cfg=cfg(standalone)");
    let (system, own) = (variable("CARGO_CFG_TARGET_OS"), variable("CARGO_CFG_TARGET_ARCH"));
    if system != "linux" || !PROCESSORS.contains(&&*own) {
        let remedy = match &*system {
            "linux" => String::new(),
            "windows" => format!(" Run `{WSL}`, and build monobox in there."),
            _ => format!(" Run it in a container, from its own folder: {CONTAINER}"),
        };
        let processors = PROCESSORS.join(" or ");
        return println!("cargo::error=monobox needs Linux on {processors}, and this is {system} on {own}.{remedy}");
    }
    let folder = PathBuf::from(variable("OUT_DIR"));
    let mut objects = String::new();
    for processor in PROCESSORS {
        let triple = if processor == own { variable("TARGET") } else { format!("{processor}-unknown-linux-gnu") };
        if processor == own || is_installed(&triple) {
            objects += &format!("({processor:?}, include_bytes!({:?})),", compile(&triple, &folder));
        }
    }
    fs::write(folder.join("objects.rs"), format!("&[{objects}]")).expect("the folder is writable");
}

fn is_installed(triple: &str) -> bool {
    let asked = Command::new(variable("RUSTC")).args(["--print", "sysroot"]).output().expect("rustc starts");
    let libraries = Path::new(String::from_utf8_lossy(&asked.stdout).trim_end()).join("lib/rustlib");
    println!("cargo::rerun-if-env-changed=RUSTC");
    // `rustup target add` changes this list.
    let components = libraries.join("components");
    if components.exists() {
        println!("cargo::rerun-if-changed={}", components.display());
    }
    libraries.join(triple).join("lib").exists()
}

/// Gives the object's path. It takes Cargo, which has fetched `libc` already, to build that too.
fn compile(triple: &str, folder: &Path) -> PathBuf {
    let source = PathBuf::from(variable("CARGO_MANIFEST_DIR"));
    let (manifest, object) = (folder.join("Cargo.toml"), folder.join(format!("{triple}.o")));
    // The settings are fixed, so that executables are the same whichever profile and flags built the compiler.
    // Link-time optimization brings in the little that is used of `core`, and runs only if the library is linked too.
    let text = format!(
        r#"package = {{ name = "runtime", edition = "2024" }}
lib = {{ path = {:?}, crate-type = ["staticlib"] }}
dependencies.libc = {{ version = "0.2", default-features = false }}
workspace = {{}}

[profile.standalone]
inherits = "release"
opt-level = 2
panic = "abort"
lto = true
codegen-units = 1
debug = false
debug-assertions = false
overflow-checks = false
incremental = false
"#,
        source.join("src/lib.rs")
    );
    fs::write(&manifest, text).expect("the folder is writable");
    let status = Command::new(variable("CARGO"))
        .args(["rustc", "--quiet", "--offline", "--profile=standalone", "--target", triple, "--manifest-path"])
        .arg(manifest)
        .args(["--", "--cfg=standalone", "--cap-lints=allow", "-Crelocation-model=pie"])
        .arg(format!("--emit=obj={}", object.display()))
        .arg(format!("--remap-path-prefix={}=", source.display()))
        // The Cargo that runs this script has a lock on its own folders.
        .envs(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, folder.join("target"))))
        .envs(["CARGO_ENCODED_RUSTFLAGS", "RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER"].map(|name| (name, "")))
        .status()
        .expect("cargo starts");
    assert!(status.success(), "the runtime's object for {triple} did not compile");
    object
}
