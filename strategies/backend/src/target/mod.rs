//! The processors that code is made for, behind one interface.
//!
//! Invariant: no code outside a target's own module names it, but for the list in [`TARGETS`]. Every target is built on
//! every host. Its glue, which can be assembled only for itself, is the module of the same name in the runtime's `platform`.

mod aarch64;
mod x86_64;

use std::fmt;

use cranelift_codegen::isa::{self, CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, FinalizedMachReloc};
use monobox_ir::{Signature, Type};
use object::Architecture;

use crate::code::{Code, Generated, Referent};
use crate::translate::Mark;
use crate::unwind::{Frame, Registers};
use crate::{Cpu, Error, Options, Rewriting};

pub static TARGETS: [&dyn Target; 2] = [&x86_64::X86_64, &aarch64::Aarch64];

/// Every function starts at a multiple of this.
pub const FUNCTION_ALIGNMENT: u64 = 32;

/// A 64-bit, little-endian processor under Linux, whose frame pointer points to the caller's and then the return address.
pub trait Target: Sync {
    /// As Rust and `uname -m` spell it.
    fn name(&self) -> &'static str;

    /// The instructions that code may use, unless it is made for this machine's processor.
    fn level(&self) -> &'static str;

    /// Tells Cranelift of the [level](Target::level).
    fn enable_level(&self, isa: &mut isa::Builder);

    fn peer_flags(&self) -> PeerFlags;

    /// Of a function with so many parameters. With few arguments and one result it must agree with C's, which is how
    /// the runtime calls a program.
    fn convention(&self, params: usize) -> CallConv;

    /// The instruction that Cranelift traps with.
    fn trap(&self) -> &'static [u8];

    /// What lies between functions. It traps too.
    fn filler(&self) -> u8;

    /// A call reaches anything that is fewer bytes away than this.
    fn call_reach(&self) -> usize;

    /// `None` for a relocation that the backend never asks for.
    fn relocation_kind(&self, relocation: &FinalizedMachReloc, code: &[u8]) -> Option<RelocationKind>;

    /// The four bytes at `place`, made to refer to `address`, whatever they referred to before. `None` if it is out of reach.
    fn relocate(&self, kind: RelocationKind, bytes: u32, place: usize, address: usize) -> Option<u32>;

    fn elf(&self) -> Elf;

    /// The type and the addend.
    fn elf_relocation(&self, kind: RelocationKind) -> (u32, i64);

    /// Stands for a function that is not compiled yet, and passes `word` to the runtime's `call_lazy`.
    fn stub(&self, word: u32) -> Code;

    /// It is no longer than a [stub](Target::stub), and changes no register.
    fn jump(&self, to: Referent) -> Code;

    /// A jump to any address. It changes no register that Cranelift allocates or that a stub sets.
    fn far_jump(&self, address: usize) -> Vec<u8>;

    /// Code that stores a byte at an offset in the runtime's shared words. It changes no register that Cranelift allocates.
    fn store_shared_byte(&self, offset: usize, byte: u8) -> Vec<u8>;

    fn dwarf_registers(&self) -> Registers;

    /// Each offset in a function at which its frame is made further, or undone. At the start it is [`Frame::Absent`].
    fn frame_changes(&self, code: &[u8]) -> Vec<(u32, Frame)>;

    /// A last pass over Cranelift's machine code, which is correct without it.
    fn rewrite(&self, function: &mut Generated, compiled: &CompiledCode, rewriting: Rewriting);

    /// Does what [`Target::rewrite`] does, and describes the result.
    fn rewrite_and_describe(
        &self,
        function: &mut Generated,
        compiled: &CompiledCode,
        rewriting: Rewriting,
        name_of: &dyn Fn(Referent) -> String,
    ) -> Description;

    /// Where the arguments and the results go.
    fn locations(&self, signature: &Signature) -> [Vec<String>; 2];

    /// The operand for a place so many bytes above the frame pointer.
    fn frame_place(&self, offset: i64) -> String;
}

/// What four bytes of code say about an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RelocationKind {
    /// A call or a jump leads there.
    Call,
    /// The distance to it, or as much of that as one instruction holds.
    Distance,
    /// What a [`RelocationKind::Distance`] before it has left out.
    LowBits,
}

/// What holds other compilers to the [level](Target::level). Each string is words with spaces between them.
pub struct PeerFlags {
    /// For g++ and clang++. They also turn off what a distribution may add to protect branches.
    pub cpp: String,
    pub rustc: String,
    /// What more holds each of the two to vectors of 128 bits.
    pub narrow_cpp: &'static str,
    pub narrow_rustc: &'static str,
    /// A variable of Go's environment, and its value.
    pub go: (&'static str, &'static str),
}

pub struct Elf {
    pub architecture: Architecture,
    /// The types of the relocations in data: an address of 64 bits, and a distance of 32.
    pub address: u32,
    pub distance: u32,
}

/// A function's machine code, for people to read.
pub struct Description {
    pub assembly: String,
    pub saved_registers: Vec<String>,
}

/// The one that this process runs on.
pub fn host() -> &'static dyn Target {
    target_named(std::env::consts::ARCH).expect("the runtime builds only for a target")
}

pub fn target_named(name: &str) -> Option<&'static dyn Target> {
    TARGETS.into_iter().find(|target| target.name() == name)
}

impl dyn Target {
    pub fn is_host(&self) -> bool {
        self.name() == std::env::consts::ARCH
    }

    /// As `rustup` spells it.
    pub fn triple(&self) -> String {
        format!("{}-unknown-linux-gnu", self.name())
    }

    /// The runtime as an ELF object. It defines the C `main`, and its other global symbols start with `monobox_`.
    pub fn runtime_object(&self) -> Result<&'static [u8], Error> {
        let found = monobox_runtime::OBJECTS.iter().find(|(name, _)| *name == self.name());
        found.map(|&(_, object)| object).ok_or_else(|| Error::NoRuntime { triple: self.triple() })
    }
}

impl Default for &'static dyn Target {
    fn default() -> Self {
        host()
    }
}

impl PartialEq for dyn Target {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for dyn Target {}

impl fmt::Debug for dyn Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

pub fn isa(options: &Options) -> Result<OwnedTargetIsa, Error> {
    let mut flags = settings::builder();
    for (name, value) in [
        // The IR is optimized already. Cranelift's optimizer would sink each loop's work into its edges.
        ("opt_level", if options.optimize { "speed" } else { "none" }),
        ("enable_verifier", if options.verify { "true" } else { "false" }),
        // The collector walks the stack by frame pointers, and so does a debugger.
        ("preserve_frame_pointers", "true"),
        // A function may have more results than its convention has registers.
        ("enable_multi_ret_implicit_sret", "true"),
        ("unwind_info", "false"),
        // A large frame must not step over the end of the stack.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let target = options.target;
    let mut isa = isa::lookup_by_name(&target.triple()).expect("Cranelift is built for every target");
    match options.cpu {
        Cpu::Baseline => target.enable_level(&mut isa),
        Cpu::Native if target.is_host() => cranelift_native::infer_native_flags(&mut isa).expect("it knows the host"),
        Cpu::Native => return Err(Error::NotNative { target: target.name() }),
    }
    Ok(isa.finish(settings::Flags::new(flags)).expect("the settings agree"))
}

/// Gives each value the next register of its kind, and once those run out the next place that `in_memory` has.
fn locate(
    types: &[Type],
    mut integers: impl Iterator<Item = String>,
    mut floats: impl Iterator<Item = String>,
    mut in_memory: impl Iterator<Item = String>,
) -> Vec<String> {
    let located = types.iter().map(|ty| {
        let register = if ty.is_float() { floats.next() } else { integers.next() };
        format!("{} in {}", format!("{ty:?}").to_lowercase(), register.or_else(|| in_memory.next()).unwrap_or_default())
    });
    located.collect()
}

/// A line of assembly, with what it came from if that is of note.
fn assembly_line(instruction: &str, mark: Option<Mark>) -> String {
    match mark.and_then(|mark| mark.comment()) {
        Some(comment) => format!("    {instruction:<44} ; {comment}\n"),
        None => format!("    {instruction}\n"),
    }
}
