//! Takes Cranelift's machine code apart into pieces that can be moved, replaced and left out.

use std::ops::Range;

use cranelift_codegen::CompiledCode;
use iced_x86::{Code as Opcode, Decoder, DecoderOptions, Instruction, OpKind};
use smallvec::SmallVec;

use super::CALL;
use crate::code::{Referent, Relocation};
use crate::translate::Mark;

/// A piece's place in [`Routine::pieces`].
pub type Label = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Its bytes are final. It may have none.
    Plain,
    /// The same, but control does not pass on to the next piece.
    End,
    /// The condition is the low half of its opcode. Its bytes are made anew.
    Jump { condition: Option<u8>, to: Label },
    /// A call through a register.
    IndirectCall,
    /// Ends in the distance to its target.
    Relocated(Referent),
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
    /// What Cranelift's bytes decode to. It is invalid in a piece that a rewrite has made.
    pub instruction: Instruction,
    pub mark: Option<Mark>,
}

impl Piece {
    pub fn new(kind: Kind, bytes: &[u8]) -> Piece {
        Piece { kind, bytes: SmallVec::from_slice(bytes), instruction: Instruction::default(), mark: None }
    }

    pub fn remove(&mut self) {
        *self = Piece::new(Kind::Plain, &[]);
    }

    pub fn is_call(&self) -> bool {
        self.kind == Kind::IndirectCall || matches!(self.kind, Kind::Relocated(_)) && self.bytes[0] == CALL
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self.kind, Kind::End | Kind::Jump { condition: None, .. } | Kind::TableEntry { .. })
    }
}

/// For each piece, whether a jump leads to it.
pub fn targets(pieces: &[Piece]) -> Vec<bool> {
    let mut is_target = vec![false; pieces.len()];
    for piece in pieces {
        if let Kind::Jump { to, .. } | Kind::TableEntry { to, .. } = piece.kind {
            is_target[to] = true;
        }
    }
    is_target
}

pub struct Routine<'a> {
    pub pieces: Vec<Piece>,
    /// Where each piece starts in Cranelift's code, and where the last one ends.
    pub offsets: Vec<u32>,
    /// What follows the instructions, from a multiple of 16 on.
    pub constants: &'a [u8],
    /// How many bytes of `constants` come before the first constant.
    pub constants_skip: usize,
}

impl Routine<'_> {
    pub fn label_at(&self, offset: u32) -> Option<Label> {
        self.offsets.binary_search(&offset).ok()
    }
}

/// `None` unless every reference within the code, and out of it, is of a known kind and leads where that kind should.
pub fn decode<'a>(compiled: &'a CompiledCode, relocations: &[Relocation]) -> Option<Routine<'a>> {
    let bytes = compiled.code_buffer();
    let mut decoder = Decoder::new(64, bytes, DecoderOptions::NONE);
    let mut relocations = relocations.iter().peekable();
    let mut spans = compiled.buffer.get_srclocs_sorted().iter().peekable();
    // Labels are offsets until all pieces are known.
    let mut pieces: Vec<Piece> = Vec::with_capacity(bytes.len() / 3);
    let mut offsets = Vec::with_capacity(bytes.len() / 3);
    let (mut furthest, mut first_constant) = (0, bytes.len());
    while pieces.last().is_none_or(Piece::falls_through) || decoder.position() <= furthest {
        let start = decoder.position();
        let instruction = decoder.decode();
        let end = decoder.position();
        while spans.next_if(|span| span.end as usize <= start).is_some() {}
        let span = spans.peek().filter(|span| span.start as usize <= start);
        let mark = span.and_then(|span| Mark::from_location(span.loc));
        let kind = match relocations.next_if(|it| (it.offset as usize) < end) {
            Some(relocation) => relocated_kind(&decoder, &instruction, relocation)?,
            None => kind_of(&decoder, &instruction, &bytes[start..end], mark)?,
        };
        match kind {
            Kind::Jump { to, .. } => furthest = furthest.max(to),
            Kind::Constant { offset, .. } => first_constant = first_constant.min(offset as usize),
            _ => {}
        }
        offsets.push(start as u32);
        pieces.push(Piece { kind, bytes: SmallVec::from_slice(&bytes[start..end]), instruction, mark });
        if instruction.code() == Opcode::Jmp_rm64 {
            // The table follows its jump, and is the last of what the switch became.
            let table_end = span.filter(|_| mark == Some(Mark::Switch))?.end as usize;
            for (offset, to) in table_entries(bytes, end..table_end)? {
                furthest = furthest.max(to);
                offsets.push(offset as u32);
                pieces.push(Piece::new(Kind::TableEntry { table: end, to }, &bytes[offset..offset + 4]));
            }
            decoder.set_position(table_end).ok()?;
            decoder.set_ip(table_end as u64);
        }
    }
    offsets.push(decoder.position() as u32);
    if relocations.next().is_some() || first_constant < decoder.position() {
        return None;
    }
    let constants_start = first_constant & !15;
    resolve_labels(&mut pieces, &offsets, constants_start as u32)?;
    let (constants, constants_skip) = (&bytes[constants_start..], first_constant - constants_start);
    Some(Routine { pieces, offsets, constants, constants_skip })
}

/// A call, or an instruction that ends in the distance to its operand.
fn relocated_kind(decoder: &Decoder, instruction: &Instruction, relocation: &Relocation) -> Option<Kind> {
    let is_known = instruction.code() == Opcode::Call_rel32_64
        || instruction.code() == Opcode::Lea_r64_m && instruction.is_ip_rel_memory_operand();
    let is_last = relocation.offset as usize + 4 == decoder.position();
    (is_known && is_last).then_some(Kind::Relocated(relocation.referent))
}

fn kind_of(decoder: &Decoder, instruction: &Instruction, bytes: &[u8], mark: Option<Mark>) -> Option<Kind> {
    if instruction.op0_kind() == OpKind::NearBranch64 {
        let to = instruction.near_branch_target() as usize;
        return match *bytes {
            [0xeb, _] | [0xe9, _, _, _, _] => Some(Kind::Jump { condition: None, to }),
            [opcode @ 0x70..=0x7f, _] | [0x0f, opcode @ 0x80..=0x8f, _, _, _, _] => {
                Some(Kind::Jump { condition: Some(opcode & 0xf), to })
            }
            _ => None,
        };
    }
    if instruction.is_ip_rel_memory_operand() {
        let address = instruction.ip_rel_memory_address();
        return match instruction.code() {
            Opcode::Call_rm64 | Opcode::Jmp_rm64 => None,
            Opcode::Lea_r64_m if mark == Some(Mark::Switch) => Some(Kind::TableAddress { table: address as usize }),
            _ => {
                let at = decoder.get_constant_offsets(instruction).displacement_offset() as u8;
                Some(Kind::Constant { at, offset: address.try_into().ok()? })
            }
        };
    }
    match instruction.code() {
        Opcode::INVALID => None,
        Opcode::Retnq | Opcode::Retnq_imm16 | Opcode::Ud2 | Opcode::Jmp_rm64 => Some(Kind::End),
        Opcode::Call_rm64 => Some(Kind::IndirectCall),
        _ => Some(Kind::Plain),
    }
}

/// Where each entry is, and where it leads.
fn table_entries(code: &[u8], table: Range<usize>) -> Option<impl Iterator<Item = (usize, usize)>> {
    let (entries @ [_, ..], []) = code.get(table.clone())?.as_chunks() else { return None };
    let start = table.start;
    let targets = entries.iter().map(move |entry| start.wrapping_add_signed(i32::from_le_bytes(*entry) as isize));
    Some(table.step_by(4).zip(targets))
}

/// Turns offsets into labels. Fails if a jump leads into the middle of a piece, or a table is not where it is said to be.
fn resolve_labels(pieces: &mut [Piece], offsets: &[u32], constants_start: u32) -> Option<()> {
    let starts = &offsets[..pieces.len()];
    let label_at = |offset: usize| starts.binary_search(&offset.try_into().ok()?).ok();
    let is_entry = |piece: &Piece| matches!(piece.kind, Kind::TableEntry { .. });
    for index in 0..pieces.len() {
        let code_at = |offset| label_at(offset).filter(|&label| !is_entry(&pieces[label]));
        let table_at = |offset| label_at(offset).filter(|&label| is_entry(&pieces[label]));
        pieces[index].kind = match pieces[index].kind {
            Kind::Jump { condition, to } => Kind::Jump { condition, to: code_at(to)? },
            Kind::TableAddress { table } => Kind::TableAddress { table: table_at(table)? },
            Kind::TableEntry { table, to } => Kind::TableEntry { table: table_at(table)?, to: code_at(to)? },
            Kind::Constant { at, offset } => Kind::Constant { at, offset: offset - constants_start },
            Kind::Plain | Kind::End | Kind::IndirectCall | Kind::Relocated(_) => continue,
        };
    }
    Some(())
}
