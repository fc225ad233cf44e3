//! The memory of code and data that run in this process.
//!
//! It is one mapping, with no more code than a call reaches across, so no function needs a veneer. Unlike Cranelift's
//! own arena it stays writable, so that late functions lie side by side and calls to them can be patched.

use std::{io, ptr};

use cranelift_jit::{BranchProtection, JITMemoryKind, JITMemoryProvider};
use cranelift_module::ModuleResult;

const MAX_CODE_BYTES: usize = 256 << 20;
const DATA_BYTES: usize = 128 << 20;

/// What is left of each part. They are apart because a write near code makes the processor fetch it again.
pub struct Arena {
    code: std::ops::Range<usize>,
    data: std::ops::Range<usize>,
}

impl Arena {
    pub fn new(call_reach: usize) -> io::Result<Arena> {
        let code_bytes = MAX_CODE_BYTES.min(call_reach);
        let access = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping replaces nothing.
        let start = unsafe { libc::mmap(ptr::null_mut(), code_bytes + DATA_BYTES, access, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let middle = start as usize + code_bytes;
        Ok(Arena { code: start as usize..middle, data: middle..middle + DATA_BYTES })
    }

    pub fn free_code(&self) -> std::ops::Range<usize> {
        self.code.clone()
    }
}

impl JITMemoryProvider for Arena {
    fn allocate(&mut self, size: usize, align: u64, kind: JITMemoryKind) -> io::Result<*mut u8> {
        let free = if matches!(kind, JITMemoryKind::Executable) { &mut self.code } else { &mut self.data };
        let start = free.start.next_multiple_of(align as usize);
        if start + size > free.end {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        free.start = start + size;
        Ok(start as *mut u8)
    }

    /// The runtime keeps addresses in the arena until the process ends.
    unsafe fn free_memory(&mut self) {}

    fn finalize(&mut self, _: BranchProtection) -> ModuleResult<()> {
        Ok(())
    }
}
