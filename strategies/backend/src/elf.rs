//! Writes a module as an ELF object. Code refers to everything by distance, so it links into any executable.

use cranelift_codegen::gimli::write::Address;
use itertools::Itertools;
use monobox_ir::{Data, DataKind, Entry, FuncId, Symbol, Word};
use monobox_runtime::abi::{FRAMES_SECTION, PROGRAM_SYMBOL};
use object::write::{self, Comdat, SectionId, SymbolId, SymbolSection};
use object::{
    BinaryFormat, ComdatKind, Endianness, FileFlags, RelocationFlags, SectionFlags, SectionKind, SymbolFlags,
    SymbolKind, SymbolScope, elf,
};
use rustc_hash::FxHashMap;

use crate::code::{Code, Referent};
use crate::fold::Folding;
use crate::module::{Placement, addresses, entry_functions, plain_bytes, program};
use crate::target::{FUNCTION_ALIGNMENT, Target};
use crate::{Error, Module, unwind};

/// What an object holds besides its module.
#[derive(Clone, Debug, Default)]
pub struct ObjectPlan {
    /// Exactly one object of a program has this.
    pub entry: Option<Entry>,
    /// Global symbols that stand for nothing.
    pub defined_markers: Vec<String>,
    /// Symbols without which the object does not link.
    pub required_markers: Vec<String>,
    /// The name and contents of a section that is for tools, and is left out of an executable.
    pub note: Option<(&'static str, Vec<u8>)>,
    /// Whether it has a table by which tools unwind the stack. No size counts that.
    pub has_unwind_table: bool,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub name: String,
    /// Of no account for a symbol that is imported.
    pub linkage: Linkage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Local,
    Global,
    /// The linker keeps one of the copies, and a global definition wins over all.
    Comdat,
}

pub struct Object {
    pub bytes: Vec<u8>,
    pub sizes: Sizes,
}

/// Bytes in the file, without padding or markers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sizes {
    pub code: u64,
    /// Descriptors, tables, dictionaries and stack maps.
    pub metadata: u64,
    pub data: u64,
}

impl Module {
    pub fn write_object(&self, plan: &ObjectPlan, link: &mut dyn FnMut(Symbol) -> Link) -> Result<Object, Error> {
        let mut writer = Writer::new(self.options.target);
        let mut linkages = FxHashMap::default();
        for symbol in self.defined().chain(self.imported().iter().copied()) {
            let Link { name, linkage } = link(symbol);
            let kind = if matches!(symbol, Symbol::Func(_)) { SymbolKind::Text } else { SymbolKind::Data };
            let id = writer.declare(name, kind);
            writer.symbols.insert(Referent::Symbol(symbol), id);
            linkages.insert(symbol, linkage);
        }
        let linkage = |function| linkages[&Symbol::Func(function)];
        // The linker may replace a function that it sees, and must not replace others with it.
        let folding = Folding::new(self, |function| linkage(function) == Linkage::Local);
        let mut functions = folding.kept_functions(self);
        let mut placement = Placement::new(&self.options);
        placement.shuffle(&mut functions);
        for (function, code) in &functions {
            writer.function(*function, code, linkage(*function), &placement.gap())?;
        }
        if plan.has_unwind_table {
            writer.unwind_table(&functions)?;
        }
        for &(function, _) in &self.functions {
            let kept = folding.kept(function);
            if kept != function {
                writer.alias(function, kept, linkage(function));
            }
        }
        for (id, data) in &self.data {
            let symbol = writer.symbol(Symbol::Data(*id));
            writer.data(symbol, data, linkages[&Symbol::Data(*id)])?;
        }
        if let Some(entry) = plan.entry {
            let mut words = program(entry, self.options.heap, [0; 4]).words().map(Word::Int);
            for (word, function) in words.iter_mut().zip(entry_functions(entry)) {
                *word = function.map_or(*word, |function| Word::Address(Symbol::Func(function)));
            }
            let symbol = writer.declare(PROGRAM_SYMBOL.into(), SymbolKind::Data);
            writer.data(symbol, &Data { kind: DataKind::Object, words: words.into() }, Linkage::Global)?;
            // The runtime names this section's ends, so it must exist.
            writer.section(FRAMES, None);
        }
        writer.markers(plan)?;
        if let Some((name, contents)) = &plan.note {
            let section = writer.section((name, SectionKind::Other), None);
            writer.object.append_section_data(section, contents, 1);
        }
        Ok(Object { bytes: writer.object.write()?, sizes: writer.sizes })
    }
}

/// A section's name and kind.
type Section = (&'static str, SectionKind);

const TEXT: Section = (".text", SectionKind::Text);
const FRAMES: Section = (FRAMES_SECTION, SectionKind::ReadOnlyData);
const MARKERS: Section = (".rodata.markers", SectionKind::ReadOnlyData);

fn section_for(data: &Data) -> Section {
    match (data.kind, addresses(data).next().is_some()) {
        (DataKind::Metadata, true) => (".data.rel.ro.metadata", SectionKind::Data),
        (DataKind::Metadata, false) => (".rodata.metadata", SectionKind::ReadOnlyData),
        (DataKind::Object, true) => (".data.rel.ro", SectionKind::Data),
        (DataKind::Object, false) => (".rodata", SectionKind::ReadOnlyData),
        _ if data.words.iter().all(|word| *word == Word::Int(0)) => (".bss", SectionKind::UninitializedData),
        _ => (".data", SectionKind::Data),
    }
}

struct Writer {
    target: &'static dyn Target,
    object: write::Object<'static>,
    /// Those outside any group.
    sections: FxHashMap<&'static str, SectionId>,
    symbols: FxHashMap<Referent, SymbolId>,
    sizes: Sizes,
}

impl Writer {
    fn new(target: &'static dyn Target) -> Writer {
        let mut object = write::Object::new(BinaryFormat::Elf, target.elf().architecture, Endianness::Little);
        // GNU's linker reads `SHF_GNU_RETAIN` only in such a file.
        object.flags = FileFlags::Elf { os_abi: elf::ELFOSABI_GNU, abi_version: 0, e_flags: 0 };
        // Without this the linker would make the stack executable.
        object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Other);
        Writer {
            target,
            object,
            sections: FxHashMap::default(),
            symbols: FxHashMap::default(),
            sizes: Sizes::default(),
        }
    }

    /// The symbol is undefined until it is defined.
    fn declare(&mut self, name: String, kind: SymbolKind) -> SymbolId {
        self.object.add_symbol(write::Symbol {
            name: name.into_bytes(),
            value: 0,
            size: 0,
            kind,
            scope: SymbolScope::Dynamic,
            weak: false,
            section: SymbolSection::Undefined,
            flags: SymbolFlags::None,
        })
    }

    fn define(&mut self, id: SymbolId, linkage: Linkage, section: SymbolSection, value: u64, size: u64) {
        let symbol = self.object.symbol_mut(id);
        (symbol.section, symbol.value, symbol.size) = (section, value, size);
        symbol.weak = linkage == Linkage::Comdat;
        if linkage == Linkage::Local {
            symbol.scope = SymbolScope::Compilation;
        }
    }

    fn symbol(&self, symbol: Symbol) -> SymbolId {
        self.symbols[&Referent::Symbol(symbol)]
    }

    /// The common section, or else a new one that joins the group.
    fn section(&mut self, section: Section, group: Option<&mut Comdat>) -> SectionId {
        let Some(group) = group else {
            return *self.sections.entry(section.0).or_insert_with(|| add_section(&mut self.object, section, 0));
        };
        let id = add_section(&mut self.object, section, elf::SHF_GROUP);
        group.sections.push(id);
        id
    }

    fn relocate(&mut self, at: (SectionId, u64), r_type: u32, symbol: SymbolId, addend: i64) -> write::Result<()> {
        let relocation = write::Relocation { offset: at.1, symbol, addend, flags: RelocationFlags::Elf { r_type } };
        self.object.add_relocation(at.0, relocation)
    }

    fn function(&mut self, function: FuncId, code: &Code, linkage: Linkage, gap: &[u8]) -> write::Result<()> {
        let symbol = self.symbol(Symbol::Func(function));
        let mut group = group(symbol, linkage);
        let text = self.section(TEXT, group.as_mut());
        self.object.append_section_data(text, gap, 1);
        let start = self.object.append_section_data(text, &code.bytes, FUNCTION_ALIGNMENT);
        self.define(symbol, linkage, SymbolSection::Section(text), start, code.bytes.len() as u64);
        self.sizes.code += code.size();
        for relocation in &code.relocations {
            let referent = relocation.referent;
            if let (Referent::Helper(helper), false) = (referent, self.symbols.contains_key(&referent)) {
                let id = self.declare(helper.symbol().into(), SymbolKind::Text);
                self.symbols.insert(referent, id);
            }
            let (r_type, addend) = self.target.elf_relocation(relocation.kind);
            self.relocate((text, start + u64::from(relocation.offset)), r_type, self.symbols[&referent], addend)?;
        }
        if !code.stack_map.is_empty() {
            let frames = self.section(FRAMES, group.as_mut());
            let offset = self.object.append_section_data(frames, &[&[0; 4], &code.stack_map[..]].concat(), 1);
            // The map names its code by section: the symbol may come to mean another object's function.
            let text = self.object.section_symbol(text);
            self.relocate((frames, offset), self.target.elf().distance, text, start as i64)?;
            self.sizes.metadata += 4 + code.stack_map.len() as u64;
        }
        group.map(|group| self.object.add_comdat(group));
        Ok(())
    }

    fn unwind_table(&mut self, functions: &[&(FuncId, Code)]) -> write::Result<()> {
        let addresses = (0..).map(|symbol| Address::Symbol { symbol, addend: 0 });
        let table = unwind::Table::new(self.target, addresses.zip(functions.iter().map(|(_, code)| &code.bytes[..])));
        let section = self.section((unwind::SECTION, SectionKind::ReadOnlyData), None);
        self.object.append_section_data(section, table.bytes(), 8);
        for (relocation, (function, _)) in table.relocations.iter().zip_eq(functions) {
            let symbol = self.symbol(Symbol::Func(*function));
            self.relocate((section, relocation.offset as u64), self.target.elf().distance, symbol, 0)?;
        }
        Ok(())
    }

    fn alias(&mut self, function: FuncId, of: FuncId, linkage: Linkage) {
        let write::Symbol { section, value, size, .. } = *self.object.symbol(self.symbol(Symbol::Func(of)));
        self.define(self.symbol(Symbol::Func(function)), linkage, section, value, size);
    }

    fn data(&mut self, symbol: SymbolId, data: &Data, linkage: Linkage) -> write::Result<()> {
        let mut group = group(symbol, linkage);
        let (place, bytes) = (section_for(data), plain_bytes(data));
        let (section, size) = (self.section(place, group.as_mut()), bytes.len() as u64);
        let start = if place.1 == SectionKind::UninitializedData {
            self.object.append_section_bss(section, size, 8)
        } else {
            *if data.kind == DataKind::Metadata { &mut self.sizes.metadata } else { &mut self.sizes.data } += size;
            self.object.append_section_data(section, &bytes, 8)
        };
        self.define(symbol, linkage, SymbolSection::Section(section), start, size);
        for (offset, target) in addresses(data) {
            self.relocate((section, start + u64::from(offset)), self.target.elf().address, self.symbol(target), 0)?;
        }
        group.map(|group| self.object.add_comdat(group));
        Ok(())
    }

    fn markers(&mut self, plan: &ObjectPlan) -> write::Result<()> {
        let defined = plan.defined_markers.iter().map(|name| (name, true));
        for (name, is_defined) in defined.chain(plan.required_markers.iter().map(|name| (name, false))) {
            let (symbol, section) = (self.declare(name.clone(), SymbolKind::Data), self.section(MARKERS, None));
            let offset = self.object.append_section_data(section, &[0; 4], 4);
            if is_defined {
                self.define(symbol, Linkage::Global, SymbolSection::Section(section), offset, 4);
            } else {
                self.relocate((section, offset), self.target.elf().distance, symbol, 0)?;
            }
        }
        Ok(())
    }
}

fn add_section(object: &mut write::Object, section @ (name, kind): Section, mut flags: u32) -> SectionId {
    flags |= match kind {
        SectionKind::Other => elf::SHF_EXCLUDE,
        SectionKind::Text => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        SectionKind::ReadOnlyData => elf::SHF_ALLOC,
        _ => elf::SHF_ALLOC | elf::SHF_WRITE,
    };
    // No code refers to these, so a linker with `--gc-sections` would drop them.
    if section == FRAMES || section == MARKERS {
        flags |= elf::SHF_GNU_RETAIN;
    }
    let id = object.add_section(Vec::new(), name.into(), kind);
    object.section_mut(id).flags = SectionFlags::Elf { sh_flags: flags.into() };
    id
}

fn group(symbol: SymbolId, linkage: Linkage) -> Option<Comdat> {
    (linkage == Linkage::Comdat).then(|| Comdat { kind: ComdatKind::Any, symbol, sections: Vec::new() })
}
