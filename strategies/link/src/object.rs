//! The object of one unit, from a file or an archive.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use object::read::archive::ArchiveFile;
use object::read::elf::ElfFile64;
use object::{Endianness, Object as _, ObjectSection, ObjectSymbol, archive, elf};
use rustc_hash::FxHashSet;

use crate::Error;
use crate::digest::Digest;
use crate::folder::folder_of;
use crate::record::{RECORD_SECTION, Record};

pub struct Object {
    /// For messages: its path, or `ARCHIVE(MEMBER)`.
    pub label: String,
    /// `None` if it has no file of its own, so that it cannot be replaced.
    pub path: Option<PathBuf>,
    pub bytes: Vec<u8>,
    pub record: Record,
}

impl Object {
    /// For what the backend wrote, with this record in it.
    pub fn new(mut bytes: Vec<u8>, record: Record) -> Object {
        let Sealed { seal, digest, .. } = sealed(&bytes).expect("the object has its record");
        bytes[seal].copy_from_slice(digest.as_ref());
        Object { label: format!("{}.o", record.name()), path: None, bytes, record }
    }

    pub fn read(path: &Path) -> Result<Object, Error> {
        Object::of_file(path, read(path)?)
    }

    fn of_file(path: &Path, bytes: Vec<u8>) -> Result<Object, Error> {
        let label = path.display().to_string();
        let foreign = || Error::Input(format!("{label} is not an object that `monobox compile` wrote"));
        let record = record_in(&label, &bytes)?.ok_or_else(foreign)?;
        Ok(Object { label, path: Some(path.to_owned()), bytes, record })
    }

    pub(crate) fn name(&self) -> &str {
        self.record.name()
    }

    /// Makes weak each of its global symbols that `winner` defines too.
    pub(crate) fn yield_to(&mut self, winner: &Object) {
        let (own, other) = (parse(&self.bytes), parse(&winner.bytes));
        let (Some(own), Some(other)) = (own, other) else { unreachable!("both have a record") };
        let taken: FxHashSet<_> = definitions(&other).map(|(name, _)| name).collect();
        let table = own.section_by_name(".symtab").and_then(|table| table.file_range()).unwrap_or_default().0;
        let lost = definitions(&own).filter(|(name, _)| taken.contains(name));
        let entries = lost.map(|(_, index)| table as usize + index * size_of::<elf::Sym64<Endianness>>());
        for entry in entries.collect::<Vec<_>>() {
            let info = &mut self.bytes[entry + std::mem::offset_of!(elf::Sym64<Endianness>, st_info)];
            *info = elf::STB_WEAK << 4 | *info & 0xf;
        }
    }
}

fn parse(bytes: &[u8]) -> Option<ElfFile64<'_>> {
    ElfFile64::parse(bytes).ok()
}

/// The name and the position of each strong global definition.
fn definitions<'a>(file: &'a ElfFile64<'a>) -> impl Iterator<Item = (&'a [u8], usize)> {
    let strong = file.symbols().filter(|it| it.is_global() && !it.is_weak() && !it.is_undefined());
    strong.filter_map(|symbol| Some((symbol.name_bytes().ok()?, symbol.index().0)))
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    // A device may have no end.
    let is_odd = path.metadata().is_ok_and(|found| !found.is_file());
    let bytes = if is_odd { Err(std::io::Error::other("it is not a file")) } else { std::fs::read(path) };
    bytes.map_err(|cause| Error::Input(format!("cannot read {}: {cause}", path.display())))
}

/// Where an object has its record, and the digest of all its other bytes.
struct Sealed {
    record: Range<usize>,
    seal: Range<usize>,
    /// What the seal should be.
    digest: Digest,
}

fn sealed(bytes: &[u8]) -> Option<Sealed> {
    let (start, size) = parse(bytes)?.section_by_name(RECORD_SECTION)?.file_range()?;
    let end = start.checked_add(size)? as usize;
    let seal = start as usize + (size as usize).checked_sub(Digest::BYTES)?;
    let digest = Digest::of([bytes.get(..seal)?, bytes.get(end..)?]);
    Some(Sealed { record: start as usize..seal, seal: seal..end, digest })
}

fn record_in(label: &str, bytes: &[u8]) -> Result<Option<Record>, Error> {
    let decode = |Sealed { record, seal, digest }| Record::decode(&bytes[record], bytes[seal] == *digest.as_ref());
    sealed(bytes).map(decode).transpose().map_err(|cause| Error::Input(format!("{label} {cause}")))
}

/// The object in a file, or those in an archive. Members that `compile` did not write are passed over.
pub(crate) fn read_input(path: &Path) -> Result<Vec<Object>, Error> {
    let bytes = read(path)?;
    if !(bytes.starts_with(&archive::MAGIC) || bytes.starts_with(&archive::THIN_MAGIC)) {
        return Ok(vec![Object::of_file(path, bytes)?]);
    }
    let damaged = |cause| Error::Input(format!("the archive {} is damaged: {cause}", path.display()));
    let mut objects = Vec::new();
    for member in ArchiveFile::parse(&*bytes).map_err(damaged)?.members() {
        let member = member.map_err(damaged)?;
        let label = format!("{}({})", path.display(), String::from_utf8_lossy(member.name()));
        // A thin archive holds only the way to each member.
        let bytes = if member.is_thin() {
            read(&folder_of(path).join(OsStr::from_bytes(member.name())))?
        } else {
            member.data(&*bytes).map_err(damaged)?.to_owned()
        };
        if let Some(record) = record_in(&label, &bytes)? {
            objects.push(Object { label, path: None, bytes, record });
        }
    }
    Ok(objects)
}

/// An entry of an object's symbol table.
pub struct ListedSymbol {
    pub name: String,
    /// `defined`, `weak`, `local` or `undefined`.
    pub binding: &'static str,
    pub size: u64,
}

/// Those with names, of an object that the backend wrote.
pub fn symbols_in(bytes: &[u8]) -> Vec<ListedSymbol> {
    let file = parse(bytes).expect("the backend writes ELF");
    let listed = file.symbols().filter(|symbol| symbol.kind() != object::SymbolKind::Section).map(|symbol| {
        let binding = match () {
            _ if symbol.is_undefined() => "undefined",
            _ if symbol.is_weak() => "weak",
            _ if symbol.is_global() => "defined",
            _ => "local",
        };
        ListedSymbol { name: symbol.name().unwrap_or_default().to_owned(), binding, size: symbol.size() }
    });
    listed.filter(|symbol| !symbol.name.is_empty()).collect()
}
