//! x86-64, with a last pass that shortens Cranelift's machine code.

mod assemble;
mod decode;
mod disassemble;
mod encoding;
mod frame;
mod level;
mod rewrite;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::gimli;
use cranelift_codegen::isa::{self, CallConv};
use cranelift_codegen::settings::Configurable;
use cranelift_codegen::{CompiledCode, FinalizedMachReloc};
use monobox_ir::{Signature, Type};
use monobox_runtime::Helper;
use monobox_runtime::abi::SHARED;
use object::{Architecture, elf};

use self::level::Level;
use super::{Description, Elf, PeerFlags, RelocationKind, Target, locate};
use crate::Rewriting;
use crate::code::{Code, Generated, Referent, Relocation};
use crate::unwind::{Frame, Registers};

/// `int3`.
const FILLER: u8 = 0xcc;
/// `ud2`.
const TRAP: [u8; 2] = [0x0f, 0x0b];
const CALL: u8 = 0xe8;
const JUMP: u8 = 0xe9;

/// Every relocation is a distance from the end of its four bytes.
const ADDEND: i64 = -4;

/// A `tail` callee pops its own arguments, and one `ret` pops less than 64 KiB.
const MAX_TAIL_PARAMS: usize = 8000;

pub struct X86_64;

impl Target for X86_64 {
    fn name(&self) -> &'static str {
        "x86_64"
    }

    fn level(&self) -> &'static str {
        Level::in_use().names().0
    }

    fn enable_level(&self, isa: &mut isa::Builder) {
        isa.enable(self.level()).expect("Cranelift has a preset for each level");
        if Level::in_use() == Level::V3 {
            isa.enable("has_avx").expect("Cranelift has this setting, which its preset leaves out");
        }
    }

    fn peer_flags(&self) -> PeerFlags {
        let (level, go_level) = Level::in_use().names();
        PeerFlags {
            // g++ 12 fuses floats when it vectorizes, despite `-ffp-contract=off`, unless the instructions are turned off.
            cpp: format!("-march={level} -mno-fma -fcf-protection=none"),
            rustc: format!("-Ctarget-cpu={level}"),
            narrow_cpp: "-mprefer-vector-width=128",
            narrow_rustc: "-Ctarget-feature=+prefer-128-bit",
            go: ("GOAMD64", go_level),
        }
    }

    /// `tail` returns up to eight values in registers, and C's convention two.
    fn convention(&self, params: usize) -> CallConv {
        if params <= MAX_TAIL_PARAMS { CallConv::Tail } else { CallConv::SystemV }
    }

    fn trap(&self) -> &'static [u8] {
        &TRAP
    }

    fn filler(&self) -> u8 {
        FILLER
    }

    fn call_reach(&self) -> usize {
        i32::MAX as usize - 4
    }

    fn relocation_kind(&self, relocation: &FinalizedMachReloc, code: &[u8]) -> Option<RelocationKind> {
        match (relocation.kind, relocation.addend) {
            // Cranelift gives a `lea` the relocation of a call too.
            (Reloc::X86CallPCRel4, ADDEND) if code[relocation.offset as usize - 1] == CALL => {
                Some(RelocationKind::Call)
            }
            (Reloc::X86CallPCRel4 | Reloc::X86PCRel4, ADDEND) => Some(RelocationKind::Distance),
            _ => None,
        }
    }

    fn relocate(&self, _: RelocationKind, _: u32, place: usize, address: usize) -> Option<u32> {
        i32::try_from(address as i64 - place as i64 + ADDEND).ok().map(i32::cast_unsigned)
    }

    fn elf(&self) -> Elf {
        Elf { architecture: Architecture::X86_64, address: elf::R_X86_64_64, distance: elf::R_X86_64_PC32 }
    }

    fn elf_relocation(&self, kind: RelocationKind) -> (u32, i64) {
        (if kind == RelocationKind::Call { elf::R_X86_64_PLT32 } else { elf::R_X86_64_PC32 }, ADDEND)
    }

    fn stub(&self, word: u32) -> Code {
        const PUSH: u8 = 0x68;
        ending_in_jump(&[&[PUSH], &word.to_le_bytes()[..]].concat(), Referent::Helper(Helper::CallLazy))
    }

    fn jump(&self, to: Referent) -> Code {
        ending_in_jump(&[], to)
    }

    fn far_jump(&self, address: usize) -> Vec<u8> {
        // jmp [rip], and the address.
        [&[0xff, 0x25, 0, 0, 0, 0], &address.to_le_bytes()[..]].concat()
    }

    fn store_shared_byte(&self, offset: usize, byte: u8) -> Vec<u8> {
        // mov byte ptr [address], byte
        [&[0xc6, 0x04, 0x25], &((SHARED + offset) as u32).to_le_bytes()[..], &[byte]].concat()
    }

    fn dwarf_registers(&self) -> Registers {
        use gimli::X86_64;
        Registers { stack: X86_64::RSP, frame: X86_64::RBP, return_address: X86_64::RA, call_pushes: true }
    }

    fn frame_changes(&self, code: &[u8]) -> Vec<(u32, Frame)> {
        frame::changes(code)
    }

    fn rewrite(&self, function: &mut Generated, compiled: &CompiledCode, rewriting: Rewriting) {
        rewrite::rewrite(function, compiled, rewriting);
    }

    fn rewrite_and_describe(
        &self,
        function: &mut Generated,
        compiled: &CompiledCode,
        rewriting: Rewriting,
        name_of: &dyn Fn(Referent) -> String,
    ) -> Description {
        let original = decode::decode(compiled, &function.code.relocations);
        let rewritten = rewrite::rewrite(function, compiled, rewriting);
        disassemble::describe(&function.code, original, rewritten, name_of)
    }

    fn locations(&self, signature: &Signature) -> [Vec<String>; 2] {
        if self.convention(signature.params.len()) != CallConv::Tail {
            return [&signature.params, &signature.results].map(|types| vec![format!("{}, as in C", types.len())]);
        }
        let place = |types: &[Type], integers: &[&str]| {
            let floats = (0..8).map(|number| format!("xmm{number}"));
            let stack = (16..).step_by(8).map(|offset| self.frame_place(offset));
            locate(types, integers.iter().map(|name| name.to_string()), floats, stack)
        };
        [
            place(&signature.params, &["rdi", "rsi", "rdx", "rcx", "r8", "r9"]),
            place(&signature.results, &["rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10"]),
        ]
    }

    fn frame_place(&self, offset: i64) -> String {
        format!("[rbp{offset:+}]")
    }
}

fn ending_in_jump(before: &[u8], referent: Referent) -> Code {
    Code {
        bytes: [before, &[JUMP, 0, 0, 0, 0]].concat(),
        relocations: vec![Relocation { offset: before.len() as u32 + 1, kind: RelocationKind::Call, referent }],
        ..Code::default()
    }
}
