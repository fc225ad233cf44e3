//! All that depends on the system, which is Linux, and on the processor. The build script refuses any others.

mod available;
mod linux;
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod processor;

pub use available::available_memory;
pub use linux::*;
pub use processor::*;

/// The return address in a frame, and the caller's frame.
pub unsafe fn caller_of(frame: usize) -> (usize, usize) {
    let [caller, return_address] = *(frame as *const [usize; 2]);
    (return_address, caller)
}

/// Defines a helper in assembly. Its `.cfi` directives tell a debugger where the caller is.
macro_rules! routine {
    ($(#[$doc:meta])* $name:ident: $($line:expr),+ $(; $($operands:tt)*)?) => {
        $(#[$doc])*
        #[unsafe(naked)]
        #[cfg_attr(standalone, unsafe(export_name = concat!("monobox_", stringify!($name))))]
        pub unsafe extern "C" fn $name() {
            core::arch::naked_asm!(".cfi_startproc", $($line,)+ ".cfi_endproc", $($($operands)*)?)
        }
    };
}
use routine;
