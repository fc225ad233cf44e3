//! What only the object for executables has: the C `main`, and a handler for Rust's panics.

use core::ffi::{CStr, c_char, c_int};

use crate::abi::Program;
use crate::{Action, USAGE, frames, output, platform};

unsafe extern "C" {
    static monobox_program: Program;
    static __start_monobox_frames: u8;
    static __stop_monobox_frames: u8;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn main(count: c_int, arguments: *const *const c_char) -> c_int {
    // One more than any action takes is enough to see that there are too many.
    let mut given: [&[u8]; 3] = [&[]; 3];
    let count = (count as usize).saturating_sub(1).min(given.len());
    for (index, argument) in given[..count].iter_mut().enumerate() {
        *argument = CStr::from_ptr(*arguments.add(index + 1)).to_bytes();
    }
    let Some(action) = Action::parse(&given[..count]) else {
        output::complain(&[USAGE.as_bytes()]);
        return 2;
    };
    let mut map = &raw const __start_monobox_frames;
    while map < &raw const __stop_monobox_frames {
        let code = (map as usize).wrapping_add_signed(map.cast::<i32>().read_unaligned() as isize);
        map = frames::register(code, map.add(4));
    }
    crate::run(&monobox_program, action, &mut |_| None).exit_code.into()
}

#[panic_handler]
fn on_panic(_: &core::panic::PanicInfo) -> ! {
    output::complain(&[b"error: a fault in monobox's runtime"]);
    platform::exit(1)
}
