//! Removes moves whose destination holds the value already.
//!
//! Cranelift's register allocator loads a spilled value in one block and stores it again in the next, often on a
//! loop's back edge. This pass follows copies along each run of instructions that control enters only at the top.

use iced_x86::{Code as Opcode, Instruction, Mnemonic, OpKind, Register};
use smallvec::SmallVec;

use super::decode::{Kind, Piece};
use super::jumps;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    /// A whole general register, by its number.
    Register(u8),
    /// The word at this distance above the stack pointer.
    Frame(u32),
}

/// What an instruction does to the general registers and the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effect {
    None,
    Move {
        to: Place,
        from: Place,
    },
    Writes(Place),
    /// It may write any memory, but no register.
    Stores,
    Unknown,
}

impl Effect {
    fn of(instruction: &Instruction) -> Effect {
        use Mnemonic::*;
        let place = |operand| match instruction.op_kind(operand) {
            OpKind::Register => general(instruction.op_register(operand)).map(Place::Register),
            OpKind::Memory
                if (instruction.memory_base(), instruction.memory_index()) == (Register::RSP, Register::None) =>
            {
                Some(Place::Frame(instruction.memory_displacement32()))
            }
            _ => Option::None,
        };
        match (instruction.mnemonic(), place(0)) {
            (Mov, Some(to)) if matches!(instruction.code(), Opcode::Mov_r64_rm64 | Opcode::Mov_rm64_r64) => {
                place(1).map_or(Effect::Writes(to), |from| Effect::Move { to, from })
            }
            (Cmp | Test, _) => Effect::None,
            // These have no operand but those written out, and change only the first.
            (Mov | Movzx | Movsx | Movsxd | Lea | Add | Sub | And | Or | Xor | Not | Neg, to)
            | (Shl | Shr | Sar | Rol | Shlx | Shrx | Sarx | Rorx, to)
            | (Cmove | Cmovne | Cmovl | Cmovle | Cmovg | Cmovge | Cmova | Cmovae | Cmovb | Cmovbe, to) => {
                to.map_or(Effect::Stores, Effect::Writes)
            }
            (Imul, Some(to)) if instruction.op_count() > 1 => Effect::Writes(to),
            _ if (Register::XMM0..=Register::XMM15).contains(&instruction.op0_register()) => Effect::None,
            _ => Effect::Unknown,
        }
    }
}

/// The number of the general register of which this is all or the low part.
fn general(register: Register) -> Option<u8> {
    let from = |first: Register| (register as u8).checked_sub(first as u8);
    // Four high bytes come between BL and SPL, and Cranelift does not use them.
    let byte = || from(Register::SPL).map(|number| number + 4).or(from(Register::AL));
    let number = from(Register::RAX).or(from(Register::EAX)).or(from(Register::AX)).or_else(byte);
    number.filter(|&number| number < 16)
}

pub fn remove_redundant(pieces: &mut [Piece]) {
    const MAX_FACTS: usize = 12;
    const STACK_POINTER: Place = Place::Register(4);
    let overlap = |a, b| match (a, b) {
        (Place::Frame(a), Place::Frame(b)) => u32::abs_diff(a, b) < 8,
        _ => a == b,
    };
    let mut equal = SmallVec::<[[Place; 2]; MAX_FACTS]>::new();
    let is_target = jumps::targets(pieces);
    for (piece, is_target) in pieces.iter_mut().zip(is_target) {
        if is_target {
            equal.clear();
        }
        let effect = match piece.kind {
            Kind::Jump { .. } => Effect::None,
            _ if piece.is_removed() => Effect::None,
            _ => Effect::of(&piece.instruction),
        };
        match effect {
            Effect::None => {}
            Effect::Move { to, from } if equal.contains(&[to, from]) || equal.contains(&[from, to]) => {
                piece.remove();
                continue;
            }
            Effect::Unknown | Effect::Move { to: STACK_POINTER, .. } | Effect::Writes(STACK_POINTER) => equal.clear(),
            Effect::Move { to, .. } | Effect::Writes(to) => {
                equal.retain(|pair| !pair.iter().any(|&it| overlap(it, to)))
            }
            Effect::Stores => equal.retain(|pair| pair.iter().all(|place| matches!(place, Place::Register(_)))),
        }
        if let Effect::Move { to, from } = effect
            && to != STACK_POINTER
        {
            if equal.len() == MAX_FACTS {
                equal.remove(0);
            }
            equal.push([to, from]);
        }
    }
}
