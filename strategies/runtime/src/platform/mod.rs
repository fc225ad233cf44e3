//! All that depends on the system and the processor: Linux on x86-64.

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
compile_error!("monobox runs on x86-64 Linux only");

mod available;
mod linux;
mod x86_64;

pub use available::available_memory;
pub use linux::*;
pub use x86_64::*;
