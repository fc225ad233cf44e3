//! Shorter encodings of single instructions.

use iced_x86::{Code as Opcode, OpKind, Register};

use super::decode::{Kind, Piece};

const REX: u8 = 0x40;
/// The bits of a REX prefix that widen the operands, and that extend the two registers of the ModRM byte.
const REX_W: u8 = 0x08;
const REX_R: u8 = 0x04;
const REX_B: u8 = 0x01;

const XOR: u8 = 0x33;
const MOV: u8 = 0x8b;

pub fn shorten(piece: &mut Piece) {
    // The other kinds hold a distance, which depends on their length.
    if piece.kind != Kind::Plain {
        return;
    }
    let instruction = &piece.instruction;
    let registers = || {
        let has_two = instruction.op0_kind() == OpKind::Register && instruction.op1_kind() == OpKind::Register;
        has_two.then(|| (instruction.op0_register(), instruction.op1_register()))
    };
    match instruction.code() {
        Opcode::INVALID => {}
        // Clearing the low half of a register clears all of it.
        Opcode::Xor_r64_rm64 | Opcode::Xor_rm64_r64 => {
            if let Some((to, from)) = registers().filter(|(to, from)| to == from) {
                piece.bytes = between_registers(XOR, 0, number(to), number(from)).into();
            }
        }
        // A rotation by nothing is a move, or nothing.
        Opcode::VEX_Rorx_r64_rm64_imm8 if instruction.immediate8() == 0 => match registers() {
            Some((to, from)) if to == from => piece.remove(),
            Some((to, from)) => piece.bytes = between_registers(MOV, REX_W, number(to), number(from)).into(),
            None => {}
        },
        // This one also clears the upper half, as the move does.
        Opcode::VEX_Rorx_r32_rm32_imm8 if instruction.immediate8() == 0 => {
            if let Some((to, from)) = registers() {
                piece.bytes = between_registers(MOV, 0, number_of_half(to), number_of_half(from)).into();
            }
        }
        _ => shorten_immediate(piece),
    }
}

/// Arithmetic and multiplication with a 32-bit immediate have forms that extend one of 8 bits.
fn shorten_immediate(Piece { bytes, .. }: &mut Piece) {
    const BYTE_IMMEDIATE: u8 = 0x02;
    let opcode_at = usize::from(bytes[0] & 0xf0 == REX);
    // With no prefix but a REX, these two opcodes always end in four bytes of immediate.
    if let [0x81 | 0x69, _, .., a, b, c, d] = bytes[opcode_at..]
        && i8::try_from(i32::from_le_bytes([a, b, c, d])).is_ok()
    {
        bytes[opcode_at] |= BYTE_IMMEDIATE;
        bytes.truncate(bytes.len() - 3);
    }
}

/// Of a 64-bit general register.
fn number(register: Register) -> u8 {
    register as u8 - Register::RAX as u8
}

/// Of a 32-bit general register.
fn number_of_half(register: Register) -> u8 {
    register as u8 - Register::EAX as u8
}

fn between_registers(opcode: u8, width: u8, to: u8, from: u8) -> Vec<u8> {
    const BOTH_REGISTERS: u8 = 0xc0;
    let extension = |number, bit| if number >= 8 { bit } else { 0 };
    let prefix = REX | width | extension(to, REX_R) | extension(from, REX_B);
    let operands = BOTH_REGISTERS | (to % 8) << 3 | (from % 8);
    if prefix == REX { vec![opcode, operands] } else { vec![prefix, opcode, operands] }
}

/// An instruction such as `push`, whose opcode holds its 64-bit register.
pub fn with_register(opcode: u8, register: Register) -> Vec<u8> {
    match number(register) {
        low @ ..8 => vec![opcode | low],
        high => vec![REX | REX_B, opcode | (high - 8)],
    }
}
