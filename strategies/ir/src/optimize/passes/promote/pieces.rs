//! Chooses the loads and stores for a copy, so that a field keeps its type and width as it moves between variables.
//!
//! Words that are copied to one another form a class, and are moved in the pieces in which any of them is accessed.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::memories::{Field, Memories, distinct_fields};
use crate::optimize::edit::{Side, Transfer};

/// A memory's position, and a word of it.
type Word = (usize, u32);

#[derive(Default)]
struct Class {
    fields: Vec<Field>,
    /// Whether bytes come from, and go to, memory that stays. If both, those that no field covers matter too.
    flows: [bool; 2],
}

#[derive(Default)]
pub struct Pieces {
    parents: FxHashMap<Word, Word>,
    classes: FxHashMap<Word, Class>,
}

impl Pieces {
    pub fn new<'a>(memories: &Memories, transfers: impl Iterator<Item = &'a Transfer> + Clone) -> Pieces {
        let mut pieces = Pieces::default();
        for transfer in transfers.clone() {
            for done in (0..transfer.size).step_by(8) {
                if let [Some(from), Some(to)] = words(memories, transfer, done) {
                    let (from, to) = (pieces.root(from), pieces.root(to));
                    pieces.parents.insert(to, from);
                }
            }
        }
        for transfer in transfers {
            let is_aligned = is_aligned(memories, transfer);
            // The last byte too, since a copy that is not aligned may end in one more word.
            for done in (0..transfer.size).step_by(8).chain(transfer.size.checked_sub(1)) {
                let [from, to] = words(memories, transfer, done);
                for word in from.into_iter().chain(to) {
                    let flows = &mut pieces.class(word).flows;
                    *flows = [flows[0] || from.is_none() || !is_aligned, flows[1] || to.is_none() || !is_aligned];
                }
            }
        }
        for (index, memory) in memories.all.iter().enumerate().filter(|(_, memory)| !memory.escapes) {
            for &(offset, ty) in &memory.accesses {
                pieces.class((index, offset / 8)).fields.push((offset % 8, ty));
            }
        }
        for class in pieces.classes.values_mut() {
            class.fields = class.fields.iter().copied().sorted_unstable().dedup().collect();
        }
        pieces
    }

    fn root(&mut self, word: Word) -> Word {
        let mut root = word;
        while let Some(&parent) = self.parents.get(&root).filter(|&&parent| parent != root) {
            let grandparent = self.parents.get(&parent).copied().unwrap_or(parent);
            self.parents.insert(root, grandparent);
            root = grandparent;
        }
        root
    }

    fn class(&mut self, word: Word) -> &mut Class {
        let root = self.root(word);
        self.classes.entry(root).or_default()
    }

    /// The fields of the word that starts `done` bytes into the transfer, if they are all that must be moved.
    pub fn of(&mut self, memories: &Memories, transfer: &Transfer, done: u32) -> Option<Vec<Field>> {
        let [from, to] = words(memories, transfer, done);
        let class = self.class(from.or(to).filter(|_| is_aligned(memories, transfer))?);
        let fields = distinct_fields(&class.fields)?;
        let covered: u32 = fields.iter().map(|(_, ty)| ty.bytes()).sum();
        let fit = fields.iter().all(|&(offset, ty)| done + offset + ty.bytes() <= transfer.size);
        (fit && (covered == 8 || class.flows != [true, true])).then_some(fields)
    }
}

/// The source's and the target's word at this distance into the transfer, where they are to be kept in values.
fn words(memories: &Memories, transfer: &Transfer, done: u32) -> [Option<Word>; 2] {
    let word = |side: Side| Some((memories.index_if_kept(side.base)?, (side.offset + done) / 8));
    [transfer.from.and_then(word), word(transfer.to)]
}

fn is_aligned(memories: &Memories, transfer: &Transfer) -> bool {
    transfer.sides().all(|side| side.offset.is_multiple_of(8) || memories.index_if_kept(side.base).is_none())
}
