//! Shortens prologues and epilogues. Cranelift saves registers with moves, at five to eight bytes each; pushes
//! take one or two. A frame keeps its size, and every slot its place.

use std::ops::Range;

use iced_x86::{Code as Opcode, Instruction, Mnemonic, Register};

use super::decode::{Kind, Label, Piece, targets};
use super::encoding::with_register;
use crate::unwind;

const LEAVE: u8 = 0xc9;
const PUSH: u8 = 0x50;
const POP: u8 = 0x58;
/// The last byte before the amount in `add rsp` and `sub rsp`.
const ADD_RSP: u8 = 0xc4;
const SUB_RSP: u8 = 0xec;

/// `push rbp; mov rbp, rsp`, and `mov rsp, rbp; pop rbp`.
const SETUP: [&[u8]; 2] = [&[0x55], &[0x48, 0x89, 0xe5]];
const TEARDOWN: [&[u8]; 2] = [&[0x48, 0x89, 0xec], &[0x5d]];

const CALLEE_SAVED: [Register; 5] = [Register::RBX, Register::R12, Register::R13, Register::R14, Register::R15];

/// A frame that is made and undone by exactly these instructions, which nothing jumps between:
///
/// ```text
/// push rbp; mov rbp, rsp; sub rsp, size; mov [rsp + place], register ...
/// mov register, [rsp + place] ...; add rsp, size; mov rsp, rbp; pop rbp; ret
/// ```
///
/// `sub` and `add` are missing if the size is 0. The registers lie side by side at the top of the frame.
pub struct Frame {
    size: u32,
    saved: Vec<Register>,
    prologue: Range<Label>,
    /// Without their `ret`.
    epilogues: Vec<Range<Label>>,
}

/// `None` for any other frame, such as one that probes the stack.
pub fn recognize(pieces: &[Piece], size: u32) -> Option<Frame> {
    let adjustments = usize::from(size > 0);
    let saves = pieces.get(SETUP.len() + adjustments..)?.iter().map_while(|piece| save(&piece.instruction));
    let saves: Vec<_> = saves.collect();
    let first_place = size.checked_sub((8 * saves.len() as u32).next_multiple_of(16))?;
    let is_at_top = saves.iter().map(|&(_, place)| place).eq((first_place..).step_by(8).take(saves.len()));
    let is_adjustment = |pieces: &[Piece], mnemonic| pieces.iter().all(|it| adjusts(&it.instruction, mnemonic, size));
    let (setup, reserve) = pieces[..SETUP.len() + adjustments].split_at(SETUP.len());
    if !is_at_top || !has_bytes(setup, SETUP) || !is_adjustment(reserve, Mnemonic::Sub) {
        return None;
    }
    let length = SETUP.len() + adjustments + saves.len();
    let mut epilogues = Vec::new();
    for end in (0..pieces.len()).filter(|&label| pieces[label].instruction.mnemonic() == Mnemonic::Ret) {
        let epilogue = end.checked_sub(length).filter(|&start| start >= length)?..end;
        let (restores, rest) = pieces[epilogue.clone()].split_at(saves.len());
        let (release, teardown) = rest.split_at(adjustments);
        let restores_all = restores.iter().map(|it| restore(&it.instruction)).eq(saves.iter().copied().map(Some));
        if !restores_all || !is_adjustment(release, Mnemonic::Add) || !has_bytes(teardown, TEARDOWN) {
            return None;
        }
        epilogues.push(epilogue);
    }
    let is_target = targets(pieces);
    let is_entered = |inside: &[bool]| inside.contains(&true);
    if is_entered(&is_target[..length]) || epilogues.iter().any(|it| is_entered(&is_target[it.start + 1..=it.end])) {
        return None;
    }
    Some(Frame { size, saved: saves.iter().map(|&(register, _)| register).collect(), prologue: 0..length, epilogues })
}

impl Frame {
    pub fn shorten(self, pieces: &mut [Piece]) {
        let rest = self.size - 8 * self.saved.len() as u32;
        let pushes = self.saved.iter().map(|&register| with_register(PUSH, register));
        let prologue: Vec<_> = pushes.chain(stack_adjustment(SUB_RSP, rest)).collect();
        replace(&mut pieces[SETUP.len()..self.prologue.end], &prologue);
        let epilogue: Vec<_> = if self.saved.is_empty() && rest > 0 {
            vec![vec![LEAVE]]
        } else {
            let pops = self.saved.iter().rev().chain(&[Register::RBP]).map(|&register| with_register(POP, register));
            stack_adjustment(ADD_RSP, rest).into_iter().chain(pops).collect()
        };
        for old in self.epilogues {
            replace(&mut pieces[old], &epilogue);
        }
    }
}

/// The callee's registers that Cranelift's code saves, in any frame. It stores none of them before it has saved all.
pub fn saved_registers(pieces: &[Piece]) -> Vec<Register> {
    let saves = pieces.iter().map(|piece| save(&piece.instruction)).skip_while(Option::is_none);
    saves.map_while(|save| Some(save?.0)).collect()
}

/// As [`Target::frame_changes`](crate::Target::frame_changes). It need not decode: bytes that only look like the end of
/// an epilogue lie within an instruction, where a program never stands.
pub fn changes(code: &[u8]) -> Vec<(u32, unwind::Frame)> {
    use unwind::Frame::{Absent, Pushed, Whole};
    const RETURNS: [u8; 2] = [0xc3, 0xc2];
    let setup = SETUP.concat();
    if !code.starts_with(&setup) {
        return Vec::new();
    }
    let is_end = |pair: &[u8]| (pair[0] == LEAVE || pair[..1] == *TEARDOWN[1]) && RETURNS.contains(&pair[1]);
    let returns = code.windows(2).zip(1..).skip(setup.len()).filter(|(pair, _)| is_end(pair));
    let epilogues = returns.flat_map(|(_, offset)| [(offset, Absent), (offset + 1, Whole)]);
    [(SETUP[0].len() as u32, Pushed), (setup.len() as u32, Whole)].into_iter().chain(epilogues).collect()
}

fn has_bytes(pieces: &[Piece], bytes: [&[u8]; 2]) -> bool {
    pieces.iter().map(|piece| &piece.bytes[..]).eq(bytes)
}

fn adjusts(instruction: &Instruction, mnemonic: Mnemonic, bytes: u32) -> bool {
    instruction.mnemonic() == mnemonic
        && instruction.op0_register() == Register::RSP
        && instruction.try_immediate(1).is_ok_and(|amount| amount == u64::from(bytes))
}

/// The callee's register that the instruction stores, and how far above the stack pointer.
fn save(instruction: &Instruction) -> Option<(Register, u32)> {
    moved(instruction, Opcode::Mov_rm64_r64, instruction.op1_register())
}

fn restore(instruction: &Instruction) -> Option<(Register, u32)> {
    moved(instruction, Opcode::Mov_r64_rm64, instruction.op0_register())
}

fn moved(instruction: &Instruction, opcode: Opcode, register: Register) -> Option<(Register, u32)> {
    let is_in_frame = instruction.memory_base() == Register::RSP && instruction.memory_index() == Register::None;
    if instruction.code() != opcode || !is_in_frame || !CALLEE_SAVED.contains(&register) {
        return None;
    }
    Some((register, instruction.memory_displacement32()))
}

/// There are no more instructions than pieces.
fn replace(pieces: &mut [Piece], instructions: &[Vec<u8>]) {
    let (used, unused) = pieces.split_at_mut(instructions.len());
    for (piece, bytes) in used.iter_mut().zip(instructions) {
        *piece = Piece::new(Kind::Plain, bytes);
    }
    unused.iter_mut().for_each(Piece::remove);
}

fn stack_adjustment(operation: u8, bytes: u32) -> Option<Vec<u8>> {
    match bytes {
        0 => None,
        1..128 => Some(vec![0x48, 0x83, operation, bytes as u8]),
        _ => Some([&[0x48, 0x81, operation], &bytes.to_le_bytes()[..]].concat()),
    }
}
