//! Tells `perf` and `gdb` of the code in memory, if one of them is in use.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::{env, process, ptr};

use cranelift_codegen::gimli::write::Address;
use object::read::elf::FileHeader;
use object::write::{self, SymbolSection};
use object::{BinaryFormat, Endianness, SectionFlags, SectionKind, SymbolFlags, SymbolKind, SymbolScope, elf, pod};

use crate::target::Target;
use crate::unwind;

/// Asks for both, for a tool that attaches later.
const WANTED: &str = "MONOBOX_SYMBOLS";
/// `perf` sets it for the command that it starts.
const UNDER_PERF: &str = "PERF_BUILDID_DIR";

pub struct Tools {
    target: &'static dyn Target,
    perf_map: Option<File>,
    is_debugged: bool,
}

pub struct Named<'a> {
    pub name: String,
    /// Where it runs.
    pub code: &'a [u8],
}

impl Tools {
    pub fn in_use(target: &'static dyn Target) -> Option<Tools> {
        let is_wanted = env::var_os(WANTED).is_some_and(|value| !value.is_empty());
        let perf_map = (is_wanted || env::var_os(UNDER_PERF).is_some()).then(open_perf_map).flatten();
        let is_debugged = is_wanted || is_traced();
        (perf_map.is_some() || is_debugged).then_some(Tools { target, perf_map, is_debugged })
    }

    /// They are in the order of their addresses. The program runs all the same if a tool cannot be told.
    pub fn announce(&mut self, functions: &[Named]) {
        if let Some(map) = &mut self.perf_map {
            let _ = add_to_perf_map(map, functions);
        }
        if self.is_debugged
            && let Some(object) = symbol_file(self.target, functions)
        {
            // SAFETY: only the thread that runs the program loads code.
            unsafe { register_with_debugger(object.leak()) };
        }
    }
}

fn is_traced() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().filter_map(|line| line.strip_prefix("TracerPid:")).any(|tracer| tracer.trim() != "0")
}

/// `perf` looks nowhere else.
fn open_perf_map() -> Option<File> {
    let path = format!("/tmp/perf-{}.map", process::id());
    // It may be that of an earlier process with this number.
    let _ = fs::remove_file(&path);
    File::options().write(true).create_new(true).mode(0o600).open(path).ok()
}

fn add_to_perf_map(map: &mut File, functions: &[Named]) -> io::Result<()> {
    // Under `perf`, `cranelift-jit` has appended a line without a name for each of them.
    let end = map.stream_position()?;
    map.set_len(end)?;
    let line = |Named { name, code }: &Named| format!("{:x} {:x} {name}\n", code.as_ptr() as usize, code.len());
    map.write_all(functions.iter().map(line).collect::<String>().as_bytes())
}

/// An ELF object with the names and the table for unwinding, whose code section says only where the code lies.
fn symbol_file(target: &dyn Target, functions: &[Named]) -> Option<Vec<u8>> {
    let (start, end) = (functions.first()?.code.as_ptr() as u64, functions.last()?.code.as_ptr_range().end as u64);
    let mut object = write::Object::new(BinaryFormat::Elf, target.elf().architecture, Endianness::Little);
    let text = object.add_section(Vec::new(), b".text".into(), SectionKind::UninitializedData);
    object.section_mut(text).flags = SectionFlags::Elf { sh_flags: (elf::SHF_ALLOC | elf::SHF_EXECINSTR).into() };
    object.append_section_bss(text, end - start, 1);
    for Named { name, code } in functions {
        object.add_symbol(write::Symbol {
            name: name.clone().into_bytes(),
            value: code.as_ptr() as u64 - start,
            size: code.len() as u64,
            kind: SymbolKind::Text,
            scope: SymbolScope::Compilation,
            weak: false,
            section: SymbolSection::Section(text),
            flags: SymbolFlags::None,
        });
    }
    let table =
        unwind::Table::new(target, functions.iter().map(|it| (Address::Constant(it.code.as_ptr() as u64), it.code)));
    let section = object.add_section(Vec::new(), unwind::SECTION.into(), SectionKind::Other);
    object.append_section_data(section, table.bytes(), 8);

    // The writer gives every section the address 0. The code's is the first after the null section.
    let mut bytes = object.write().ok()?;
    let headers = elf::FileHeader64::<Endianness>::parse(&*bytes).ok()?.e_shoff(Endianness::Little) as usize;
    let (headers, _) = pod::slice_from_bytes_mut::<elf::SectionHeader64<Endianness>>(&mut bytes[headers..], 2).ok()?;
    headers[1].sh_addr.set(Endianness::Little, start);
    Some(bytes)
}

// The rest is the interface of "JIT Compilation Interface" in gdb's manual. A debugger finds it by these names.

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    object: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    relevant: *mut Entry,
    first: *mut Entry,
}

const REGISTER: u32 = 1;

#[unsafe(export_name = "__jit_debug_descriptor")]
static mut DESCRIPTOR: Descriptor =
    Descriptor { version: 1, action: 0, relevant: ptr::null_mut(), first: ptr::null_mut() };

/// The debugger has a breakpoint here.
#[unsafe(export_name = "__jit_debug_register_code")]
#[inline(never)]
extern "C" fn notify_debugger() {
    // Keeps the call, and the writes before it.
    std::hint::black_box(&raw const DESCRIPTOR);
}

/// No other thread may call this.
unsafe fn register_with_debugger(object: &'static [u8]) {
    // SAFETY: the entries are leaked, and only this thread changes them.
    unsafe {
        let next = DESCRIPTOR.first;
        let entry = Entry { next, previous: ptr::null_mut(), object: object.as_ptr(), size: object.len() as u64 };
        let entry = Box::into_raw(Box::new(entry));
        if !next.is_null() {
            (*next).previous = entry;
        }
        DESCRIPTOR = Descriptor { version: 1, action: REGISTER, relevant: entry, first: entry };
    }
    notify_debugger();
}
