//! Machine code as text, with names for symbols and labels for jumps and constants.

use cranelift_codegen::CompiledCode;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Opcode, Operand, SIMDSizeCode, SizeCode};

use crate::code::{Code, Referent};
use crate::target::{Description, RelocationKind, assembly_line};
use crate::translate::Mark;

const STACK_POINTER: u16 = 31;

/// What four bytes are. Tables follow their jumps, and constants may lie between the blocks of a long function.
enum Content {
    Instruction(Instruction),
    /// The distance from the start of its table.
    TableEntry {
        to: u32,
    },
    Data(u32),
}

struct Word {
    offset: u32,
    content: Content,
    mark: Option<Mark>,
}

pub fn describe(code: &Code, compiled: &CompiledCode, name_of: &dyn Fn(Referent) -> String) -> Description {
    let words = decode(&code.bytes, compiled);
    let relocation_at = |offset| {
        let index = code.relocations.binary_search_by_key(&offset, |relocation| relocation.offset);
        index.ok().map(|index| code.relocations[index])
    };
    let local = words.iter().filter(|word| relocation_at(word.offset).is_none());
    let labelled = local.filter_map(Word::refers_to).sorted().dedup().collect_vec();
    let label = |offset| labelled.binary_search(&offset).ok().map(|number| format!(".L{number}"));
    let mut assembly = String::new();
    for word in &words {
        assembly.extend(label(word.offset).map(|label| format!("{label}:\n")));
        let operand = match relocation_at(word.offset) {
            Some(low) if low.kind == RelocationKind::LowBits => Some(format!(":lo12:{}", name_of(low.referent))),
            Some(relocation) => Some(name_of(relocation.referent)),
            None => word.refers_to().and_then(label),
        };
        assembly += &assembly_line(&word.text(operand), word.mark);
    }
    Description { assembly, saved_registers: saved_registers(&words) }
}

fn decode(bytes: &[u8], compiled: &CompiledCode) -> Vec<Word> {
    let mut spans = compiled.buffer.get_srclocs_sorted().iter().peekable();
    let (mut table, mut constants) = (0..0, FxHashSet::default());
    let mut words = Vec::new();
    for (bytes, offset) in bytes.as_chunks::<4>().0.iter().zip((0..).step_by(4)) {
        while spans.next_if(|span| span.end <= offset).is_some() {}
        let span = spans.peek().filter(|span| span.start <= offset);
        let bits = u32::from_le_bytes(*bytes);
        let content = match InstDecoder::default().decode(&mut U8Reader::new(bytes)) {
            _ if table.contains(&offset) => Content::TableEntry { to: table.start.wrapping_add(bits) },
            Ok(instruction) if bits != 0 && !constants.contains(&offset) => Content::Instruction(instruction),
            _ => Content::Data(bits),
        };
        let word = Word { offset, content, mark: span.and_then(|span| Mark::from_location(span.loc)) };
        if let Content::Instruction(instruction) = &word.content {
            match (instruction.opcode, word.refers_to()) {
                // The table is the last of what a switch became.
                (Opcode::BR, _) => table = offset + 4..span.map_or(offset, |span| span.end),
                // A constant comes after the first load of it.
                (Opcode::LDR, Some(start)) => constants.extend((start..start + bytes_loaded(instruction)).step_by(4)),
                _ => {}
            }
        }
        words.push(word);
    }
    words
}

fn bytes_loaded(load: &Instruction) -> u32 {
    match load.operands[0] {
        Operand::SIMDRegister(SIMDSizeCode::Q, _) => 16,
        Operand::SIMDRegister(SIMDSizeCode::D, _) | Operand::Register(SizeCode::X, _) => 8,
        _ => 4,
    }
}

impl Word {
    /// The offset in the function that it names, if it has no relocation.
    fn refers_to(&self) -> Option<u32> {
        match &self.content {
            Content::Instruction(instruction) => instruction.operands.iter().find_map(|operand| match *operand {
                Operand::PCOffset(distance) => Some(self.offset.wrapping_add(distance as u32)),
                _ => None,
            }),
            Content::TableEntry { to } => Some(*to),
            Content::Data(_) => None,
        }
    }

    /// `last_operand` takes the place of the number that stands for an address.
    fn text(&self, last_operand: Option<String>) -> String {
        match (&self.content, last_operand) {
            (Content::Instruction(instruction), None) => instruction.to_string(),
            // Until it is relocated it adds 0, and would be shown as a move.
            (Content::Instruction(Instruction { opcode: Opcode::ADD, operands: [to, from, ..] }), Some(operand)) => {
                format!("add {to}, {from}, {operand}")
            }
            (Content::Instruction(instruction), Some(operand)) => {
                let text = instruction.to_string();
                format!("{} {operand}", text.rsplit_once(' ').map_or(&*text, |(start, _)| start))
            }
            (Content::TableEntry { .. }, label) => format!(".word {} - table", label.unwrap_or_default()),
            (Content::Data(bits), _) => format!(".word {bits:#010x}"),
        }
    }
}

/// Only a prologue pushes.
fn saved_registers(words: &[Word]) -> Vec<String> {
    let pushed = words.iter().flat_map(|word| match &word.content {
        Content::Instruction(Instruction { opcode: Opcode::STP | Opcode::STR, operands }) => {
            let is_push = |operand: &Operand| matches!(operand, Operand::RegPreIndex(STACK_POINTER, _, true));
            &operands[..operands.iter().position(is_push).unwrap_or(0)]
        }
        _ => &[],
    });
    pushed.map(Operand::to_string).collect()
}
