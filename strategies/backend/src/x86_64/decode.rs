//! Takes Cranelift's machine code apart into pieces that can be moved, replaced and left out.

use cranelift_codegen::CompiledCode;
use iced_x86::{Code as Opcode, Decoder, DecoderOptions, Instruction, Register};
use monobox_runtime::Helper;
use smallvec::SmallVec;

use super::moves::Effect;
use super::{CALL, encoding};
use crate::code::{Relocation, Target};
use crate::translate::{Mark, PANICS};

/// A piece's place in [`Routine::pieces`].
pub type Label = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Its bytes are final. It may have none.
    Plain,
    /// The same, but control does not pass on to the next piece.
    End,
    /// The condition is the low half of its opcode, whose lowest bit negates it. It has no bytes until it has a size.
    Jump { condition: Option<u8>, to: Label },
    /// A call through a register.
    IndirectCall,
    /// Ends in the distance to its target.
    Relocated(Target),
    /// Holds, from the byte `at`, the distance from its end to one of the function's constants.
    Constant { at: u8, offset: u32 },
    /// Ends in the distance to a table of jumps.
    TableAddress { table: Label },
    /// The distance from the start of its table.
    TableEntry { table: Label, to: Label },
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub kind: Kind,
    pub bytes: SmallVec<[u8; 16]>,
    /// Where it ended in Cranelift's code.
    pub old_end: u32,
    pub mark: Option<Mark>,
    pub effect: Effect,
}

impl Piece {
    fn new(kind: Kind, bytes: &[u8]) -> Piece {
        Piece { kind, bytes: SmallVec::from_slice(bytes), old_end: u32::MAX, mark: None, effect: Effect::Unknown }
    }

    pub fn remove(&mut self) {
        self.kind = Kind::Plain;
        self.bytes.clear();
        self.effect = Effect::None;
    }

    pub fn is_removed(&self) -> bool {
        self.kind == Kind::Plain && self.bytes.is_empty()
    }

    pub fn is_call(&self) -> bool {
        self.kind == Kind::IndirectCall || matches!(self.kind, Kind::Relocated(_)) && self.bytes[0] == CALL
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self.kind, Kind::End | Kind::Jump { condition: None, .. } | Kind::TableEntry { .. })
    }
}

pub struct Routine<'a> {
    pub pieces: Vec<Piece>,
    /// Whether any operand is in the frame or among the arguments on the stack.
    pub reads_frame: bool,
    /// What follows the instructions, from a multiple of 16 on.
    pub constants: &'a [u8],
    /// How many bytes of `constants` come before the first constant.
    pub constants_skip: usize,
}

pub fn decode<'a>(compiled: &'a CompiledCode, relocations: &[Relocation]) -> Routine<'a> {
    let bytes = compiled.code_buffer();
    let mut decoder = Decoder::new(64, bytes, DecoderOptions::NONE);
    let mut relocations = relocations.iter().peekable();
    let mut marks = compiled.buffer.get_srclocs_sorted().iter().peekable();
    // Labels are offsets until all pieces are known.
    let mut pieces: Vec<Piece> = Vec::with_capacity(bytes.len() / 3);
    let (mut furthest, mut first_constant) = (0, bytes.len());
    let mut reads_frame = false;
    let mut instruction = Instruction::default();
    while pieces.last().is_none_or(Piece::falls_through) || decoder.position() <= furthest {
        let start = decoder.position();
        decoder.decode_out(&mut instruction);
        let end = decoder.position();
        while marks.next_if(|span| span.end as usize <= start).is_some() {}
        let span = marks.peek().filter(|span| span.start as usize <= start);
        let mark = span.and_then(|span| Mark::from_location(span.loc));
        let to = instruction.near_branch_target() as usize;
        let kind = match instruction.code() {
            _ if let Some(relocation) = relocations.next_if(|it| (it.offset as usize) < end) => {
                Kind::Relocated(relocation.target)
            }
            Opcode::Jmp_rel8_64 | Opcode::Jmp_rel32_64 => Kind::Jump { condition: None, to },
            _ if let [opcode @ 0x70..=0x7f, _] | [0x0f, opcode @ 0x80..=0x8f, ..] = bytes[start..end] => {
                Kind::Jump { condition: Some(opcode & 0xf), to }
            }
            Opcode::Retnq | Opcode::Retnq_imm16 | Opcode::Ud2 | Opcode::Jmp_rm64 => Kind::End,
            Opcode::Call_rm64 => Kind::IndirectCall,
            _ if !instruction.is_ip_rel_memory_operand() => Kind::Plain,
            _ if mark == Some(Mark::Switch) => {
                Kind::TableAddress { table: instruction.ip_rel_memory_address() as usize }
            }
            _ => {
                let offset = instruction.ip_rel_memory_address() as u32;
                first_constant = first_constant.min(offset as usize);
                Kind::Constant { at: decoder.get_constant_offsets(&instruction).displacement_offset() as u8, offset }
            }
        };
        furthest = furthest.max(if matches!(kind, Kind::Jump { .. }) { to } else { 0 });
        let kept = if matches!(kind, Kind::Jump { .. }) { &[] } else { &bytes[start..end] };
        let mut kept = SmallVec::from_slice(kept);
        if kind == Kind::Plain {
            encoding::shorten(&instruction, &mut kept);
        }
        reads_frame |= matches!(instruction.memory_base(), Register::RBP | Register::RSP);
        let effect = if matches!(kind, Kind::Jump { .. }) { Effect::None } else { Effect::of(&instruction) };
        pieces.push(Piece { kind, bytes: kept, old_end: end as u32, mark, effect });
        if let (Opcode::Jmp_rm64, Some(span)) = (instruction.code(), span) {
            // The table follows its jump, and is the last of what the switch became.
            let (entries, _) = bytes[end..span.end as usize].as_chunks();
            for (entry, old_end) in entries.iter().zip((end as u32 + 4..).step_by(4)) {
                let to = end.wrapping_add_signed(i32::from_le_bytes(*entry) as isize);
                furthest = furthest.max(to);
                let kind = Kind::TableEntry { table: end, to };
                pieces.push(Piece { old_end, ..Piece::new(kind, entry) });
            }
            decoder.set_position(span.end as usize).expect("the table is in the code");
            decoder.set_ip(span.end.into());
        }
    }
    let constants_start = first_constant & !15;
    let labels = resolve_labels(&mut pieces, constants_start as u32);
    call_on_traps(&mut pieces, compiled, &labels);
    Routine {
        pieces,
        reads_frame,
        constants: &bytes[constants_start..],
        constants_skip: first_constant - constants_start,
    }
}

/// Turns offsets into labels, and gives the label for each offset at which a piece starts.
fn resolve_labels(pieces: &mut [Piece], constants_start: u32) -> Vec<u32> {
    let mut labels = vec![0; pieces.last().map_or(0, |last| last.old_end as usize) + 1];
    for (piece, next) in pieces.iter().zip(1..) {
        labels[piece.old_end as usize] = next;
    }
    let resolve = |offset: &mut usize| *offset = labels[*offset] as Label;
    for piece in pieces {
        match &mut piece.kind {
            Kind::Jump { to: label, .. } | Kind::TableAddress { table: label } => resolve(label),
            Kind::TableEntry { table, to } => [table, to].into_iter().for_each(resolve),
            Kind::Constant { offset, .. } => *offset -= constants_start,
            Kind::Plain | Kind::End | Kind::IndirectCall | Kind::Relocated(_) => {}
        }
    }
    labels
}

/// A failed check is a trap to Cranelift, which needs no block for it. Here it becomes a jump to a call.
fn call_on_traps(pieces: &mut Vec<Piece>, compiled: &CompiledCode, labels: &[u32]) {
    for (code, helper) in PANICS {
        let (to, mut is_used) = (pieces.len(), false);
        for trap in compiled.buffer.traps().iter().filter(|trap| trap.code == code) {
            // Cranelift also lists the divisions themselves, which are guarded.
            if let Some(&label) = labels.get(trap.offset as usize)
                && let Some(piece) = pieces[..to].get_mut(label as usize)
                && piece.bytes[..] == UD2
            {
                piece.bytes.clear();
                (piece.kind, is_used) = (Kind::Jump { condition: None, to }, true);
            }
        }
        if is_used {
            pieces.extend(call_without_return(helper));
        }
    }
}

const UD2: [u8; 2] = [0x0f, 0x0b];

fn call_without_return(helper: Helper) -> [Piece; 2] {
    [Piece::new(Kind::Relocated(Target::Helper(helper)), &[CALL, 0, 0, 0, 0]), Piece::new(Kind::End, &[])]
}
