//! Machine code as text, in Intel's syntax, with names for symbols and labels for jumps.

use std::fmt::Write;

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, MemorySizeOptions, Register};
use itertools::Itertools;

use super::decode::{Kind, Piece, Routine, targets};
use super::frame;
use super::rewrite::Rewritten;
use crate::code::{Code, Referent};
use crate::target::{Description, assembly_line};

/// `original` is Cranelift's code, if that could be decoded.
pub fn describe(
    code: &Code,
    original: Option<Routine>,
    rewritten: Option<Rewritten>,
    name_of: &dyn Fn(Referent) -> String,
) -> Description {
    let assembly = match (&rewritten, &original) {
        (Some(rewritten), _) => disassemble(&rewritten.pieces, &rewritten.offsets, name_of),
        (None, Some(original)) => disassemble(&original.pieces, &original.offsets, name_of),
        (None, None) => format!("    db {:#04x}\n", code.bytes.iter().format(", ")),
    };
    let saved = original.iter().flat_map(|original| frame::saved_registers(&original.pieces));
    let names = [Register::RBP].into_iter().chain(saved).unique().map(|it| format!("{it:?}").to_lowercase());
    Description { assembly, saved_registers: names.collect() }
}

fn disassemble(pieces: &[Piece], offsets: &[u32], name_of: &dyn Fn(Referent) -> String) -> String {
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
            Kind::Relocated(referent) if piece.is_call() => format!("call {}", name_of(referent)),
            Kind::Relocated(referent) => with_operand(&name_of(referent)),
            Kind::Constant { offset, .. } => with_operand(&format!("constants+{offset}")),
            Kind::TableAddress { .. } => with_operand("table"),
            Kind::TableEntry { to, .. } => format!("dd {} - table", label(to)),
        };
        text += &assembly_line(&line, piece.mark);
    }
    text
}
