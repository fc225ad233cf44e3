//! Functions whose frames have all sizes, from a few words to several pages.

use super::Generator;
use crate::ty::{I64, STR, Ty};

/// The most numbers and references in one value, which then takes three pages.
const MAX_LEAVES: u32 = 1500;

impl Generator<'_> {
    /// Declares structs that each hold the one before and some part of it, and functions that build them.
    /// Returns statements that build the largest, and observe some of its leaves.
    pub(super) fn declare_large_frames(&mut self) -> String {
        self.enter(Vec::new());
        let (name, leaf) = (self.fresh("Wide"), self.dice.pick(&[I64, I64, STR, Ty::prim("u8"), Ty::prim("i32")]));
        let value = self.literal(&leaf);
        self.emit(&format!("struct {name}x0 {{ a: {leaf}, b: i64 }}"));
        self.emit(&format!("fn make{name}x0(n: i64) -> {name}x0 {{ {name}x0 {{ a: {value}, b: n }} }}"));
        // For each level, its number of leaves and the level of its field `b`.
        let mut levels = vec![(2, 0)];
        let wanted = self.dice.range(8..=MAX_LEAVES / 2);
        while let Some(&(leaves, _)) = levels.last().filter(|(leaves, _)| *leaves < wanted) {
            let (level, last) = (levels.len(), levels.len() - 1);
            let part = last.saturating_sub(self.dice.pick(&[0, 0, 0, 1, 2, last]));
            let (ty, path) = (format!("{name}x{level}"), ".a".repeat(last - part));
            self.emit(&format!("struct {ty} {{ a: {name}x{last}, b: {name}x{part} }}"));
            let inner = format!("{}(make{name}x{last}(n + 1))", self.dice.pick(&["", "opaque"]));
            let body = format!("let a = {inner};\nnote(n);\n{ty} {{ a, b: a{path} }}");
            self.emit(&format!("#[noinline]\nfn make{ty}(n: i64) -> {ty} {{\n{body}\n}}"));
            levels.push((leaves + levels[part].0, part));
        }
        let mut text = format!("{{\nlet wide = make{name}x{}(trace);\n", levels.len() - 1);
        for _ in 0..2 {
            let (mut path, mut level) = ("wide".to_owned(), levels.len() - 1);
            while level > 0 {
                let (field, next) = self.dice.pick(&[(".a", level - 1), (".b", levels[level].1)]);
                (path, level) = (path + field, next);
            }
            text += &format!("note({path}.b);\n{}", self.observation(&format!("{path}.a"), &leaf));
        }
        text + "}\n"
    }
}
