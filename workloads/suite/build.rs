//! Makes cargo notice a Gen file that is added to, changed in or removed from the embedded folders.

fn main() {
    println!("cargo::rerun-if-changed=programs");
    println!("cargo::rerun-if-changed=std");
}
