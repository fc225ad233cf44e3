//! Text to syntax tree. Nothing here knows what a name means.

pub mod ast;
mod blocks;
mod expressions;
mod foreign;
mod functions;
mod items;
mod literals;
mod parser;
mod patterns;
pub mod token;
mod types;

pub use parser::parse;

/// A range of bytes in the text of the unit at hand. A name in the syntax tree is just its extent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub start: u32,
    pub end: u32,
}

impl Extent {
    pub fn of(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }
}
