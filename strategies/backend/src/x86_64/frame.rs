//! Shortens prologues and epilogues. Cranelift saves registers with moves, at five to eight bytes each; pushes
//! take one or two. A frame keeps its size, and every slot its place. A leaf that needs no frame loses it.

use cranelift_codegen::CompiledCode;
use iced_x86::{Code as Opcode, Decoder, DecoderOptions, Instruction, Register};

use super::decode::{Kind, Label, Piece, Routine};
use super::moves::Effect;
use crate::code::Target;

const LEAVE: u8 = 0xc9;
const PUSH: u8 = 0x50;
const POP: u8 = 0x58;
/// The last byte before the amount in `add rsp` and `sub rsp`.
const ADD_RSP: u8 = 0xc4;
const SUB_RSP: u8 = 0xec;

pub struct Frame {
    /// With the return address.
    pub bytes: u32,
    saved: Vec<Register>,
}

impl Frame {
    pub fn saved_registers(&self) -> Vec<String> {
        self.saved.iter().map(|register| format!("{register:?}").to_lowercase()).collect()
    }
}

fn instruction(piece: &Piece) -> Instruction {
    Decoder::new(64, &piece.bytes, DecoderOptions::NONE).decode()
}

pub fn shorten(routine: &mut Routine, compiled: &CompiledCode) -> Frame {
    let size = compiled.buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset);
    let pieces = &mut routine.pieces[..];
    if size == 0 && !routine.reads_frame && !pieces.iter().any(needs_frame) {
        pieces[..2].iter_mut().for_each(Piece::remove);
        returns(pieces).into_iter().for_each(|end| pieces[end - 2..end].iter_mut().for_each(Piece::remove));
        return Frame { bytes: 8, saved: Vec::new() };
    }
    // push rbp; mov rbp, rsp; perhaps probes; sub rsp, size; the saves. An epilogue undoes it in the same order.
    let reserve = stack_adjustment(SUB_RSP, size);
    let prologue = pieces.iter().position(|piece| size > 0 && piece.bytes[..] == reserve);
    let saved = prologue.map_or(Vec::new(), |at| saved_registers(&pieces[at + 1..], size));
    let rest = size - 8 * saved.len() as u32;
    let frame = Frame { bytes: size + 16, saved: [&[Register::RBP], &saved[..]].concat() };
    let has_probes = size + 16 >= 4096;
    if has_probes {
        return frame;
    }
    if size > 0 {
        let pushes = saved.iter().map(|&register| with_register(PUSH, register));
        replace(&mut pieces[2..3 + saved.len()], pushes.chain([stack_adjustment(SUB_RSP, rest)]));
    }
    for end in returns(pieces) {
        let epilogue = &mut pieces[end - saved.len() - if size > 0 { 3 } else { 2 }..end];
        if saved.is_empty() && size > 0 {
            replace(epilogue, [vec![LEAVE]].into_iter());
        } else {
            let pops = frame.saved.iter().rev().map(|&register| with_register(POP, register));
            replace(epilogue, [stack_adjustment(ADD_RSP, rest)].into_iter().chain(pops));
        }
    }
    frame
}

/// Whether it calls something that may walk the stack, or that needs it aligned.
fn needs_frame(piece: &Piece) -> bool {
    piece.is_call() && !matches!(piece.kind, Kind::Relocated(Target::Helper(helper)) if helper.takes_any_stack())
}

fn returns(pieces: &[Piece]) -> Vec<Label> {
    let is_return = |piece: &Piece| piece.kind == Kind::End && matches!(piece.bytes[..], [0xc3] | [0xc2, _, _]);
    (0..pieces.len()).filter(|&label| is_return(&pieces[label])).collect()
}

/// The callee's registers that the code starts by saving. They go to the top of the frame, one after the other.
fn saved_registers(pieces: &[Piece], size: u32) -> Vec<Register> {
    const CALLEE_SAVED: [Register; 5] = [Register::RBX, Register::R12, Register::R13, Register::R14, Register::R15];
    // Nothing else can store one of these before it is written.
    let is_save = |save: &Instruction| {
        save.code() == Opcode::Mov_rm64_r64
            && save.memory_base() == Register::RSP
            && save.memory_displacement32() < size
            && CALLEE_SAVED.contains(&save.op1_register())
    };
    pieces.iter().map(instruction).take_while(is_save).map(|save| save.op1_register()).collect()
}

fn replace(pieces: &mut [Piece], mut instructions: impl Iterator<Item = Vec<u8>>) {
    for piece in pieces {
        piece.bytes = instructions.next().unwrap_or_default().into();
        piece.effect = Effect::Unknown;
    }
}

fn with_register(opcode: u8, register: Register) -> Vec<u8> {
    match register as u8 - Register::RAX as u8 {
        low @ ..8 => vec![opcode | low],
        high => vec![0x41, opcode | (high - 8)],
    }
}

fn stack_adjustment(operation: u8, bytes: u32) -> Vec<u8> {
    match bytes {
        0 => Vec::new(),
        1..128 => vec![0x48, 0x83, operation, bytes as u8],
        _ => [&[0x48, 0x81, operation], &bytes.to_le_bytes()[..]].concat(),
    }
}
