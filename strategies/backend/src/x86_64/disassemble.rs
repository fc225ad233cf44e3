//! Machine code as text, in Intel's syntax, with names for symbols and labels for jumps.

use std::fmt::Write;

use cranelift_codegen::CompiledCode;
use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, MemorySizeOptions, Register};
use itertools::Itertools;

use super::decode::{Kind, Piece, decode, targets};
use super::frame;
use crate::code::{Generated, Relocation, Target};

pub struct Description {
    pub assembly: String,
    /// With the return address.
    pub frame_bytes: u32,
    pub saved_registers: Vec<String>,
}

/// `relocations` are those of Cranelift's code.
pub fn describe(
    function: &Generated,
    compiled: &CompiledCode,
    relocations: &[Relocation],
    name_of: &dyn Fn(Target) -> String,
) -> Description {
    let original = decode(compiled, relocations);
    let assembly = match (&function.rewritten, &original) {
        (Some(rewritten), _) => disassemble(&rewritten.pieces, &rewritten.offsets, name_of),
        (None, Some(original)) => disassemble(&original.pieces, &original.offsets, name_of),
        (None, None) => format!("    db {:#04x}\n", function.code.bytes.iter().format(", ")),
    };
    let saved = original.iter().flat_map(|original| frame::saved_registers(&original.pieces));
    let names = [Register::RBP].into_iter().chain(saved).unique().map(|it| format!("{it:?}").to_lowercase());
    Description { assembly, frame_bytes: frame::size(compiled) + 16, saved_registers: names.collect() }
}

fn disassemble(pieces: &[Piece], offsets: &[u32], name_of: &dyn Fn(Target) -> String) -> String {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_space_after_operand_separator(true);
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_memory_size_options(MemorySizeOptions::Minimal);
    let mut labelled: Vec<_> = targets(pieces).iter().zip(offsets).filter(|it| *it.0).map(|it| *it.1).collect();
    labelled.dedup();
    let label = |to: usize| format!(".L{}", labelled.partition_point(|&offset| offset < offsets[to]));
    let mut text = String::new();
    for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| !piece.bytes.is_empty()) {
        if labelled.binary_search(&offsets[index]).is_ok() {
            let _ = writeln!(text, "{}:", label(index));
        }
        let instruction = Decoder::with_ip(64, &piece.bytes, offsets[index].into(), DecoderOptions::NONE).decode();
        let mut line = String::new();
        formatter.format(&instruction, &mut line);
        let (mnemonic, _) = line.split_once(' ').unwrap_or_default();
        let with_operand = |name: &str| match (line.split_once('['), line.split_once(']')) {
            (Some((before, _)), Some((_, after))) => format!("{before}[{name}]{after}"),
            _ => line.clone(),
        };
        let line = match piece.kind {
            Kind::Plain | Kind::End | Kind::IndirectCall => line,
            Kind::Jump { to, .. } => format!("{mnemonic} {}", label(to)),
            Kind::Relocated(target) if piece.is_call() => format!("call {}", name_of(target)),
            Kind::Relocated(target) => with_operand(&name_of(target)),
            Kind::Constant { offset, .. } => with_operand(&format!("constants+{offset}")),
            Kind::TableAddress { .. } => with_operand("table"),
            Kind::TableEntry { to, .. } => format!("dd {} - table", label(to)),
        };
        let _ = match piece.mark.and_then(|mark| mark.comment()) {
            Some(comment) => writeln!(text, "    {line:<44} ; {comment}"),
            None => writeln!(text, "    {line}"),
        };
    }
    text
}
