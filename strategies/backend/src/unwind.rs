//! Says in DWARF's terms where each function's caller is, for debuggers and profilers. The runtime needs none of this.
//!
//! Every function keeps a frame pointer, so the answer differs only where a frame is being made or undone.

use cranelift_codegen::gimli::write::{
    Address, CallFrameInstruction as Rule, CommonInformationEntry, EhFrame, EndianVec, FrameDescriptionEntry,
    FrameTable, RelocateWriter, Relocation,
};
use cranelift_codegen::gimli::{self, Encoding, Format, LittleEndian, Register};

use crate::target::Target;

pub const SECTION: &str = ".eh_frame";

/// How far a function's frame is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    /// The registers are as the call left them.
    Absent,
    /// The caller's frame pointer and the return address are on top of the stack.
    Pushed,
    /// The frame pointer points to those two.
    Whole,
}

/// DWARF's numbers for a target's registers.
pub struct Registers {
    pub stack: Register,
    pub frame: Register,
    pub return_address: Register,
    /// Whether a call puts the return address on the stack, or else leaves it in its register.
    pub call_pushes: bool,
}

/// The contents of [`SECTION`].
pub struct Table {
    bytes: EndianVec<LittleEndian>,
    /// Distances of 32 bits, one for each function whose address is a symbol.
    pub relocations: Vec<Relocation>,
}

impl Table {
    /// The addresses are all constants, or all symbols.
    pub fn new<'a>(target: &dyn Target, functions: impl IntoIterator<Item = (Address, &'a [u8])>) -> Table {
        let registers = target.dwarf_registers();
        let mut table = FrameTable::default();
        for (address, code) in functions {
            let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size: 8 };
            let mut common = CommonInformationEntry::new(encoding, 1, -8, registers.return_address);
            if let Address::Symbol { .. } = address {
                common.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
            }
            registers.rules(Frame::Absent).into_iter().for_each(|rule| common.add_instruction(rule));
            let mut entry = FrameDescriptionEntry::new(address, code.len() as u32);
            for (offset, frame) in target.frame_changes(code) {
                registers.rules(frame).into_iter().for_each(|rule| entry.add_instruction(offset, rule));
            }
            let common = table.add_cie(common);
            table.add_fde(common, entry);
        }
        let mut section = EhFrame(Table { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
        table.write_eh_frame(&mut section).expect("the offsets ascend, and every number fits");
        section.0
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.slice()
    }
}

impl RelocateWriter for Table {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

impl Registers {
    /// For the caller's stack pointer, its frame pointer and the return address.
    fn rules(&self, made: Frame) -> [Rule; 3] {
        let Registers { stack, frame, return_address, call_pushes } = *self;
        let (saved_frame, saved_return) = (Rule::Offset(frame, -16), Rule::Offset(return_address, -8));
        match made {
            Frame::Absent if call_pushes => [Rule::Cfa(stack, 8), Rule::SameValue(frame), saved_return],
            Frame::Absent => [Rule::Cfa(stack, 0), Rule::SameValue(frame), Rule::SameValue(return_address)],
            Frame::Pushed => [Rule::Cfa(stack, 16), saved_frame, saved_return],
            Frame::Whole => [Rule::Cfa(frame, 16), saved_frame, saved_return],
        }
    }
}
