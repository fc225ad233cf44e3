//! The bytes that a peer's compiler wrote, by kind.

use anyhow::{Result, anyhow};
use cafebabe::ParseOptions;
use cafebabe::attributes::AttributeData;
use object::{Object, ObjectSection, SectionKind};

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
