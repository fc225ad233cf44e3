//! Counts the copies of generic functions in an ELF file, from its symbols.
//!
//! Functions are grouped by [`generic_name`], and a group of two or more is a copied generic. Inlined copies have no
//! symbol, so they are not seen.

mod names;

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use object::{Object, ObjectSymbol, SymbolKind};
use rayon::prelude::*;

use self::names::generic_name;

pub struct Census {
    pub functions: usize,
    pub code: u64,
    /// Those with the most repeated bytes first.
    pub copied: Vec<CopiedGeneric>,
}

pub struct CopiedGeneric {
    pub name: String,
    pub copies: usize,
    pub bytes: u64,
    /// Those of all copies but the largest.
    pub repeated_bytes: u64,
}

impl Census {
    pub fn of_elf(bytes: &[u8]) -> Result<Census> {
        let functions = functions_in(bytes)?;
        let named: Vec<_> = functions.par_iter().map(|&(symbol, size)| (generic_name(symbol), size)).collect();
        let groups = named.into_iter().into_group_map().into_iter().filter(|(_, sizes)| sizes.len() > 1);
        let copied = groups.map(|(name, sizes)| {
            let (bytes, largest) = (sizes.iter().sum(), sizes.iter().max().copied().unwrap_or(0));
            CopiedGeneric { name, copies: sizes.len(), bytes, repeated_bytes: bytes - largest }
        });
        Ok(Census {
            functions: functions.len(),
            code: functions.iter().map(|(_, size)| size).sum(),
            copied: copied
                .sorted_by(|a, b| b.repeated_bytes.cmp(&a.repeated_bytes).then(a.name.cmp(&b.name)))
                .collect(),
        })
    }

    /// The share of the code that is in copied generics.
    pub fn copied_share(&self) -> f64 {
        self.copied.iter().map(|generic| generic.bytes).sum::<u64>() as f64 / self.code as f64
    }

    /// The share of the code that is left if each generic keeps only its largest copy.
    pub fn share_with_one_copy(&self) -> f64 {
        1.0 - self.copied.iter().map(|generic| generic.repeated_bytes).sum::<u64>() as f64 / self.code as f64
    }

    /// The number of copies that this percentage of the copied generics does not exceed.
    pub fn copies_at(&self, percentile: usize) -> Option<usize> {
        let rank = (self.copied.len() * percentile).div_ceil(100);
        self.copied.iter().map(|generic| generic.copies).sorted().nth(rank.checked_sub(1)?)
    }

    /// How unlike two programs are in their use of generics, whatever their sizes.
    pub fn distance(&self, other: &Census) -> f64 {
        (self.copied_share() - other.copied_share()).hypot(self.share_with_one_copy() - other.share_with_one_copy())
    }
}

/// Each piece of code once, under one of its names, with the cold part that a compiler may have split from it.
fn functions_in(bytes: &[u8]) -> Result<Vec<(&str, u64)>> {
    let file = object::File::parse(bytes).context("it is not a valid ELF file")?;
    let mut by_place = BTreeMap::new();
    let mut cold_parts = HashMap::<&str, u64>::new();
    for symbol in file.symbols().filter(|it| it.kind() == SymbolKind::Text && it.is_definition() && it.size() > 0) {
        let name = symbol.name().context("a symbol's name cannot be read")?;
        match name.split_once(".cold") {
            Some((whole, _)) => *cold_parts.entry(whole).or_default() += symbol.size(),
            None => {
                let place = (symbol.section_index().map(|index| index.0), symbol.address());
                by_place.entry(place).or_insert((name, symbol.size()));
            }
        }
    }
    if by_place.is_empty() {
        bail!("it has no symbols of functions; count a build that is not stripped");
    }
    Ok(by_place.into_values().map(|(name, size)| (name, size + cold_parts.remove(name).unwrap_or(0))).collect())
}
