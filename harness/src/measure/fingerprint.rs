//! Hashes that are equal where two strategies give a program the same code.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Result};
use monobox_reports::Metric;
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionFlags};
use serde::{Deserialize, Serialize};

/// What is hashed.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Fingerprint {
    Object,
    /// For code that is compiled late, and so is in no object.
    Call,
}

/// Hashes what one call compiled and counted.
pub fn of_call(compiled_bytes: u64, counts: &[(Metric, u64)]) -> u64 {
    let mut hasher = DefaultHasher::new();
    (compiled_bytes, counts).hash(&mut hasher);
    hasher.finish()
}

/// Hashes what is loaded, and not what it is called: two points may give one body different names.
pub fn of_object(bytes: &[u8]) -> Result<u64> {
    let hasher = &mut DefaultHasher::new();
    let file = object::File::parse(bytes)?;
    for section in file.sections() {
        let SectionFlags::Elf { sh_flags } = section.flags() else { continue };
        if sh_flags & u64::from(object::elf::SHF_ALLOC) == 0 {
            continue;
        }
        (section.size(), section.data()?).hash(hasher);
        for (offset, relocation) in section.relocations() {
            let RelocationTarget::Symbol(index) = relocation.target() else { continue };
            let target = file.symbol_by_index(index)?;
            let import =
                target.is_undefined().then(|| target.name_bytes()).transpose().context("a symbol is damaged")?;
            (offset, relocation.flags(), relocation.addend(), target.section_index(), target.address(), import)
                .hash(hasher);
        }
    }
    Ok(hasher.finish())
}
