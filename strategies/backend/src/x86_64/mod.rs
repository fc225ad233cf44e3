//! All that depends on the processor: Cranelift's settings, a last pass over its machine code, stubs and disassembly.

mod assemble;
mod decode;
mod disassemble;
mod encoding;
mod frame;
mod rewrite;

use cranelift_codegen::FinalizedMachReloc;
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::isa::{self, CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use monobox_ir::{Signature, Type};
use monobox_runtime::Helper;
use object::{Architecture, elf};

pub use self::disassemble::{Description, describe};
pub use self::rewrite::{Rewritten, rewrite};
use crate::code::{Code, Relocation, Target};
use crate::translate::convention;
use crate::{Cpu, Error, Options};

/// The processor that code is made for, unless it is made for this machine's.
pub const BASELINE_CPU: &str = "x86-64-v3";

pub const ARCHITECTURE: Architecture = Architecture::X86_64;
pub const FUNCTION_ALIGNMENT: u64 = 32;
/// `int3`.
pub const FILLER: u8 = 0xcc;
/// `ud2`.
pub const TRAP: [u8; 2] = [0x0f, 0x0b];

pub const DISTANCE: Reloc = Reloc::X86CallPCRel4;
pub const ELF_ADDRESS: u32 = elf::R_X86_64_64;
pub const ELF_DISTANCE: u32 = elf::R_X86_64_PC32;
pub const ELF_CALL: u32 = elf::R_X86_64_PLT32;

const CALL: u8 = 0xe8;
const JUMP: u8 = 0xe9;

pub fn isa(options: &Options) -> Result<OwnedTargetIsa, Error> {
    const KNOWN: &str = "Cranelift has this setting";
    let mut flags = settings::builder();
    for (name, value) in [
        // The IR is optimized already. Cranelift's optimizer would sink each loop's work into its edges.
        ("opt_level", if options.optimize { "speed" } else { "none" }),
        ("enable_verifier", if options.verify { "true" } else { "false" }),
        // The collector walks the stack by frame pointers, and so does a debugger.
        ("preserve_frame_pointers", "true"),
        // A function with very many parameters has the C convention, which returns only two words in registers.
        ("enable_multi_ret_implicit_sret", "true"),
        ("unwind_info", "false"),
        // A large frame must not step over the end of the stack.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).expect(KNOWN);
    }
    let mut isa = isa::lookup_by_name("x86_64-unknown-linux-gnu").expect("Cranelift is built for its host");
    match options.cpu {
        Cpu::Native => cranelift_native::infer_native_flags(&mut isa).map_err(|_| Error::OldCpu)?,
        Cpu::Baseline if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") => {
            // Cranelift's preset leaves out AVX itself.
            [BASELINE_CPU, "has_avx"].into_iter().for_each(|name| isa.enable(name).expect(KNOWN));
        }
        Cpu::Baseline => return Err(Error::OldCpu),
    }
    Ok(isa.finish(settings::Flags::new(flags)).expect("the settings agree"))
}

/// Whether it is what a [`Relocation`] stands for.
pub fn is_distance(relocation: &FinalizedMachReloc) -> bool {
    matches!(relocation.kind, Reloc::X86CallPCRel4 | Reloc::X86PCRel4) && relocation.addend == -4
}

pub fn far_jump(address: usize) -> Vec<u8> {
    // jmp [rip], and the address.
    [&[0xff, 0x25, 0, 0, 0, 0], &address.to_le_bytes()[..]].concat()
}

/// Stands for a function that is not compiled yet.
pub fn stub(word: u32) -> Code {
    const PUSH: u8 = 0x68;
    Code {
        bytes: [&[PUSH], &word.to_le_bytes()[..], &[JUMP, 0, 0, 0, 0]].concat(),
        relocations: vec![Relocation { offset: 6, target: Target::Helper(Helper::CallLazy) }],
        ..Code::default()
    }
}

/// A jump that lies at `place`. It is shorter than a [`stub`].
pub fn jump(place: usize, target: usize) -> [u8; 5] {
    let [a, b, c, d] = distance(place + 1, target);
    [JUMP, a, b, c, d]
}

/// What a [`Relocation`] at `place` holds.
pub fn distance(place: usize, target: usize) -> [u8; 4] {
    (target.wrapping_sub(place + 4) as u32).to_le_bytes()
}

/// Where the arguments and the results go.
pub fn locations(signature: &Signature) -> (Vec<String>, Vec<String>) {
    if convention(signature.params.len()) != CallConv::Tail {
        let all = |types: &[Type]| vec![format!("{}, as in C", types.len())];
        return (all(&signature.params), all(&signature.results));
    }
    let place = |types: &[Type], registers: &[&str]| {
        let (mut integers, mut floats, mut stack) = (registers.iter(), 0..8, (16..).step_by(8));
        let located = types.iter().map(|ty| {
            let register = match ty.is_float() {
                true => floats.next().map(|number| format!("xmm{number}")),
                false => integers.next().map(|name| name.to_string()),
            };
            let place = register.or_else(|| stack.next().map(|offset| format!("[rbp+{offset}]")));
            format!("{} in {}", format!("{ty:?}").to_lowercase(), place.unwrap_or_default())
        });
        located.collect()
    };
    (
        place(&signature.params, &["rdi", "rsi", "rdx", "rcx", "r8", "r9"]),
        place(&signature.results, &["rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10"]),
    )
}

/// A place so many words below the frame pointer.
pub fn frame_place(words: u32) -> String {
    format!("[rbp-{}]", 8 * words)
}
