//! 64-bit Arm, by the AAPCS64 and its ELF supplement. Cranelift's machine code runs as it is.
//!
//! Cranelift allocates neither `x16` nor `x17`, which a linker's veneer may change on the way to any function. So the
//! stubs and the runtime's helpers are free to use those two.

mod disassemble;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::gimli::AArch64;
use cranelift_codegen::isa::{self, CallConv};
use cranelift_codegen::{CompiledCode, FinalizedMachReloc};
use monobox_ir::Signature;
use monobox_runtime::Helper;
use monobox_runtime::abi::SHARED;
use object::{Architecture, elf};

use super::{Description, Elf, PeerFlags, RelocationKind, Target, locate};
use crate::Rewriting;
use crate::code::{Code, Generated, Referent, Relocation};
use crate::unwind::{Frame, Registers};

/// `udf #0xc11f`.
const TRAP: [u8; 4] = 0xc11f_u32.to_le_bytes();

/// Instructions, with 0 for their immediates.
const B: u32 = 0x1400_0000;
const MOVZ_W17: u32 = 0x5280_0011;
const MOVK_W17_HIGH: u32 = 0x72a0_0011;
const LDR_X16_LITERAL: u32 = 0x5800_0010;
const BR_X16: u32 = 0xd61f_0200;
const MOVZ_W16_HIGH: u32 = 0x52a0_0010;
const STRB_W17_AT_X16: u32 = 0x3900_0211;

/// `stp x29, x30, [sp, #-16]!` and `mov x29, sp`, and `ldp x29, x30, [sp], #16`.
const SETUP: [u32; 2] = [0xa9bf_7bfd, 0x9100_03fd];
const TEARDOWN: u32 = 0xa8c1_7bfd;

/// `adrp` counts in blocks of 4 KiB, whatever the size of the system's pages.
const BLOCK_BITS: u32 = 12;

/// Some bits of an instruction.
#[derive(Clone, Copy)]
struct Field {
    lowest: u32,
    width: u32,
}

const BRANCH_WORDS: Field = Field { lowest: 0, width: 26 };
const LITERAL_WORDS: Field = Field { lowest: 5, width: 19 };
const MOVE_IMMEDIATE: Field = Field { lowest: 5, width: 16 };
const ADD_IMMEDIATE: Field = Field { lowest: 10, width: BLOCK_BITS };
const BYTE_OFFSET: Field = Field { lowest: 10, width: 12 };
const ADRP_LOW: Field = Field { lowest: 29, width: 2 };
const ADRP_HIGH: Field = Field { lowest: 5, width: 19 };

impl Field {
    /// The instruction, with the low bits of `value` in this field.
    fn set(self, instruction: u32, value: i64) -> u32 {
        let mask = ((1 << self.width) - 1) << self.lowest;
        (instruction & !mask) | ((value as u32) << self.lowest & mask)
    }

    fn set_signed(self, instruction: u32, value: i64) -> Option<u32> {
        let limit = 1 << (self.width - 1);
        (-limit..limit).contains(&value).then(|| self.set(instruction, value))
    }
}

pub struct Aarch64;

impl Target for Aarch64 {
    fn name(&self) -> &'static str {
        "aarch64"
    }

    fn level(&self) -> &'static str {
        "armv8-a"
    }

    /// It is Cranelift's default.
    fn enable_level(&self, _: &mut isa::Builder) {}

    fn peer_flags(&self) -> PeerFlags {
        PeerFlags {
            cpp: format!("-march={} -mbranch-protection=none", self.level()),
            rustc: "-Ctarget-cpu=generic".into(),
            narrow_cpp: "",
            narrow_rustc: "",
            go: ("GOARM64", "v8.0"),
        }
    }

    /// Here C's convention has eight registers of each kind for arguments and for results, and `tail` has fewer.
    fn convention(&self, _: usize) -> CallConv {
        CallConv::SystemV
    }

    fn trap(&self) -> &'static [u8] {
        &TRAP
    }

    /// Four of them are `udf #0`.
    fn filler(&self) -> u8 {
        0
    }

    fn call_reach(&self) -> usize {
        4 << (BRANCH_WORDS.width - 1)
    }

    fn relocation_kind(&self, relocation: &FinalizedMachReloc, _: &[u8]) -> Option<RelocationKind> {
        match (relocation.kind, relocation.addend) {
            (Reloc::Arm64Call, 0) => Some(RelocationKind::Call),
            (Reloc::Aarch64AdrPrelPgHi21, 0) => Some(RelocationKind::Distance),
            (Reloc::Aarch64AddAbsLo12Nc, 0) => Some(RelocationKind::LowBits),
            _ => None,
        }
    }

    fn relocate(&self, kind: RelocationKind, instruction: u32, place: usize, address: usize) -> Option<u32> {
        let (place, address) = (place as i64, address as i64);
        match kind {
            RelocationKind::Call => BRANCH_WORDS.set_signed(instruction, (address - place) / 4),
            RelocationKind::Distance => {
                let blocks = (address >> BLOCK_BITS) - (place >> BLOCK_BITS);
                ADRP_HIGH.set_signed(ADRP_LOW.set(instruction, blocks), blocks >> ADRP_LOW.width)
            }
            RelocationKind::LowBits => Some(ADD_IMMEDIATE.set(instruction, address)),
        }
    }

    fn elf(&self) -> Elf {
        Elf { architecture: Architecture::Aarch64, address: elf::R_AARCH64_ABS64, distance: elf::R_AARCH64_PREL32 }
    }

    fn elf_relocation(&self, kind: RelocationKind) -> (u32, i64) {
        let r_type = match kind {
            RelocationKind::Call => elf::R_AARCH64_CALL26,
            RelocationKind::Distance => elf::R_AARCH64_ADR_PREL_PG_HI21,
            RelocationKind::LowBits => elf::R_AARCH64_ADD_ABS_LO12_NC,
        };
        (r_type, 0)
    }

    fn stub(&self, word: u32) -> Code {
        let low = MOVE_IMMEDIATE.set(MOVZ_W17, word.into());
        let high = MOVE_IMMEDIATE.set(MOVK_W17_HIGH, (word >> MOVE_IMMEDIATE.width).into());
        ending_in_jump(&[low, high], Referent::Helper(Helper::CallLazy))
    }

    fn jump(&self, to: Referent) -> Code {
        ending_in_jump(&[], to)
    }

    fn far_jump(&self, address: usize) -> Vec<u8> {
        [bytes_of(&[LITERAL_WORDS.set(LDR_X16_LITERAL, 2), BR_X16]), address.to_le_bytes().into()].concat()
    }

    fn store_shared_byte(&self, offset: usize, byte: u8) -> Vec<u8> {
        const { assert!(SHARED.trailing_zeros() >= MOVE_IMMEDIATE.width) };
        bytes_of(&[
            MOVE_IMMEDIATE.set(MOVZ_W16_HIGH, SHARED as i64 >> MOVE_IMMEDIATE.width),
            MOVE_IMMEDIATE.set(MOVZ_W17, byte.into()),
            BYTE_OFFSET.set(STRB_W17_AT_X16, offset as i64),
        ])
    }

    fn dwarf_registers(&self) -> Registers {
        Registers { stack: AArch64::SP, frame: AArch64::X29, return_address: AArch64::X30, call_pushes: false }
    }

    fn frame_changes(&self, code: &[u8]) -> Vec<(u32, Frame)> {
        if !code.starts_with(&bytes_of(&SETUP)) {
            return Vec::new();
        }
        let ends = code.as_chunks().0.iter().zip((4..).step_by(4));
        let teardowns = ends.filter(|&(word, _)| u32::from_le_bytes(*word) == TEARDOWN);
        let epilogues = teardowns.flat_map(|(_, end)| [(end, Frame::Absent), (end + 4, Frame::Whole)]);
        [(4, Frame::Pushed), (8, Frame::Whole)].into_iter().chain(epilogues).collect()
    }

    fn rewrite(&self, _: &mut Generated, _: &CompiledCode, _: Rewriting) {}

    fn rewrite_and_describe(
        &self,
        function: &mut Generated,
        compiled: &CompiledCode,
        _: Rewriting,
        name_of: &dyn Fn(Referent) -> String,
    ) -> Description {
        disassemble::describe(&function.code, compiled, name_of)
    }

    fn locations(&self, signature: &Signature) -> [Vec<String>; 2] {
        let registers = |prefix: char| (0..8).map(move |number| format!("{prefix}{number}"));
        let stack = (16..).step_by(8).map(|offset| self.frame_place(offset));
        let result_area = (0..).step_by(8).map(|offset| format!("[x8, #{offset}]"));
        [
            locate(&signature.params, registers('x'), registers('v'), stack),
            locate(&signature.results, registers('x'), registers('v'), result_area),
        ]
    }

    fn frame_place(&self, offset: i64) -> String {
        format!("[x29, #{offset}]")
    }
}

fn bytes_of(instructions: &[u32]) -> Vec<u8> {
    instructions.iter().flat_map(|instruction| instruction.to_le_bytes()).collect()
}

fn ending_in_jump(before: &[u32], referent: Referent) -> Code {
    Code {
        bytes: bytes_of(&[before, &[B]].concat()),
        relocations: vec![Relocation { offset: 4 * before.len() as u32, kind: RelocationKind::Call, referent }],
        ..Code::default()
    }
}
