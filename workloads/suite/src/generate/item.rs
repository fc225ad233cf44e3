//! The source of the types at which generated programs use their libraries.

use itertools::Itertools;

/// A type with an integer `key` and further numeric fields, which implements `Ord` and `Digest`.
pub(super) struct Item {
    /// Tells the type from the others of its program.
    pub index: usize,
    pub is_class: bool,
    pub key: &'static str,
    pub fields: Vec<&'static str>,
}

impl Item {
    /// One of a repeating mix of three structs and a class.
    pub fn mixed(index: usize) -> Item {
        let (is_class, key, fields) = match index % 4 {
            0 => (false, "i64", vec!["f64"]),
            1 => (false, "i32", vec!["i32"]),
            2 => (true, "i64", vec!["i64"]),
            _ => (false, "i32", vec!["f32", "i64"]),
        };
        Item { index, is_class, key, fields }
    }

    /// The function that makes a value from an `i64`.
    pub fn maker(&self) -> String {
        format!("item{}", self.index)
    }

    /// The type, its impls and its maker. The index enters each function, so that no two types have the same code.
    pub fn source(&self) -> String {
        let Item { index, key, .. } = self;
        let keyword = if self.is_class { "class" } else { "struct" };
        let fields = || self.fields.iter().enumerate();
        let declared = fields().map(|(i, ty)| format!(", field{i}: {ty}")).join("");
        let made = fields().map(|(i, ty)| format!(", field{i}: (key + {}) as {ty}", index + i)).join("");
        let summed = fields().map(|(i, _)| format!(" + (self.field{i} as i64)")).join("");
        let maker = self.maker();
        format!(
            "
{keyword} Item{index} {{ key: {key}{declared} }}
impl Ord for Item{index} {{ fn less(self, other: Self) -> bool {{ (self.key ^ {index}) < (other.key ^ {index}) }} }}
impl Digest for Item{index} {{ fn digest(self) -> i64 {{ (self.key as i64) + {index}{summed} }} }}
fn {maker}(key: i64) -> Item{index} {{ Item{index} {{ key: (key + {index}) as {key}{made} }} }}
"
        )
    }
}
