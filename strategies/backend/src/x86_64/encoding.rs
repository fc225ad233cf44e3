//! Shorter encodings of single instructions.

use iced_x86::{Code as Opcode, Instruction, Mnemonic};
use smallvec::SmallVec;

/// The instruction has no operand that is relative to its own address.
pub fn shorten(instruction: &Instruction, bytes: &mut SmallVec<[u8; 16]>) {
    const REX: u8 = 0x40;
    const REX_W: u8 = 0x08;
    let opcode_at = if bytes[0] & 0xf0 == REX { 1 } else { 0 };
    let has_one_register = instruction.op0_register() == instruction.op1_register();
    match bytes[opcode_at..] {
        // Arithmetic and multiplication with a 32-bit immediate have forms that extend one of 8 bits.
        [0x81 | 0x69, .., a, b, c, d] if i8::try_from(i32::from_le_bytes([a, b, c, d])).is_ok() => {
            bytes[opcode_at] |= 2;
            bytes.truncate(bytes.len() - 3);
        }
        // Clearing the low half of a register clears all of it.
        _ if has_one_register && matches!(instruction.code(), Opcode::Xor_r64_rm64 | Opcode::Xor_rm64_r64) => {
            bytes[0] &= !REX_W;
            if bytes[0] == REX {
                bytes.remove(0);
            }
        }
        // A rotation by nothing is a move, or nothing. Its prefix holds the bits of a REX, three of them inverted.
        [.., 0] if has_one_register && instruction.code() == Opcode::VEX_Rorx_r64_rm64_imm8 => bytes.clear(),
        [0xc4, extension, width, 0xf0, .., 0] if instruction.mnemonic() == Mnemonic::Rorx => {
            let operands = &bytes[4..bytes.len() - 1];
            *bytes = [&[REX | width >> 7 << 3 | !extension >> 5, 0x8b], operands].concat().into();
        }
        _ => {}
    }
}
