//! The bytes that a peer's compiler wrote, by kind.

use anyhow::{Context, Result, anyhow};
use cafebabe::ParseOptions;
use cafebabe::attributes::AttributeData;
use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

#[derive(Default)]
pub struct Sizes {
    pub code: u64,
    pub metadata: u64,
    pub data: u64,
}

impl Sizes {
    /// Unwinding tables count as metadata, as our stack maps do.
    pub fn of_object(bytes: &[u8]) -> Result<Sizes> {
        use SectionKind::{Data, ReadOnlyData, ReadOnlyDataWithRel, ReadOnlyString, Text, UninitializedData};
        let mut sizes = Sizes::default();
        for section in object::File::parse(bytes)?.sections() {
            let name = section.name()?;
            *match section.kind() {
                _ if name == ".eh_frame" || name.starts_with(".gcc_except_table") => &mut sizes.metadata,
                Text => &mut sizes.code,
                Data | ReadOnlyData | ReadOnlyDataWithRel | ReadOnlyString | UninitializedData => &mut sizes.data,
                _ => continue,
            } += section.size();
        }
        Ok(sizes)
    }

    /// Dictionaries count as metadata. Go's type descriptors and stack maps have no symbols, and are left out.
    pub fn of_go_symbols(executable: &[u8], is_own: impl Fn(&str) -> bool) -> Result<Sizes> {
        let mut sizes = Sizes::default();
        for symbol in object::File::parse(executable)?.symbols() {
            let name = symbol.name()?;
            *match symbol.kind() {
                _ if !is_own(name) => continue,
                SymbolKind::Text => &mut sizes.code,
                _ if name.contains("..dict.") => &mut sizes.metadata,
                _ => &mut sizes.data,
            } += symbol.size();
        }
        Ok(sizes)
    }

    /// Code is the intermediate language, and metadata the tables and heaps that describe it.
    pub fn of_assembly(assembly: &[u8]) -> Result<Sizes> {
        assembly_sizes(assembly).context("csc wrote an assembly that cannot be read")
    }

    /// Code is the bytecode, and all the rest of a class file is metadata.
    pub fn of_classes(classes: &[Vec<u8>]) -> Result<Sizes> {
        let mut sizes = Sizes::default();
        for class in classes {
            let code = bytecode_size(class)?;
            sizes.code += code;
            sizes.metadata += class.len() as u64 - code;
        }
        Ok(sizes)
    }
}

fn bytecode_size(class: &[u8]) -> Result<u64> {
    let class = cafebabe::parse_class_with_options(class, ParseOptions::default().parse_bytecode(false));
    let class = class.map_err(|error| anyhow!("javac wrote a class file that cannot be read: {error}"))?;
    let attributes = class.methods.iter().flat_map(|method| &method.attributes);
    Ok(attributes.map(|it| if let AttributeData::Code(code) = &it.data { code.code.len() as u64 } else { 0 }).sum())
}

/// csc puts the CLI header, the methods' bodies and the metadata in a row, in the first section of a 32-bit PE file.
fn assembly_sizes(assembly: &[u8]) -> Option<Sizes> {
    const PE_HEADER_POINTER: u64 = 0x3c;
    // These two count from the PE header.
    const CLI_HEADER_ADDRESS: u64 = 232;
    const FIRST_SECTION: u64 = 248;

    let word = |offset: u64| Some(u64::from(u32::from_le_bytes(*assembly.get(offset as usize..)?.first_chunk()?)));
    let pe = word(PE_HEADER_POINTER)?;
    let (section_address, section_offset) = (word(pe + FIRST_SECTION + 12)?, word(pe + FIRST_SECTION + 20)?);
    let header_address = word(pe + CLI_HEADER_ADDRESS)?;
    let header = section_offset + header_address.checked_sub(section_address)?;
    let (header_size, metadata_address, metadata) = (word(header)?, word(header + 8)?, word(header + 12)?);
    Some(Sizes { code: metadata_address.checked_sub(header_address + header_size)?, metadata, data: 0 })
}
