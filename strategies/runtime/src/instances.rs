//! Metadata and method tables that are built at run time. Each is built once and kept for ever.

use core::slice;

use crate::layout::MAX_VALUE_SIZE;
use crate::memory::Global;
use crate::metadata::{self, word};
use crate::output;
use crate::table::{Table, scramble, zeroed};

/// The address of a pattern, and then its arguments.
type Key = &'static [u64];

static INSTANCES: Global<Table<(Key, u64)>> = Global::new(Table::new());

unsafe fn key_at(words: *const u64) -> Key {
    let arguments = *(*words as *const u64).add(1);
    slice::from_raw_parts(words, 1 + arguments as usize)
}

fn hash(key: Key) -> usize {
    key.iter().fold(0, |hash, &word| scramble(hash ^ word as usize).rotate_left(26)) | 1
}

pub unsafe fn find_or_build(key: *const u64) -> u64 {
    let key = key_at(key);
    if let Some((_, instance)) = INSTANCES.get().find(hash(key), |(known, _)| known.iter().eq(key)) {
        return instance;
    }
    let instance = build(key[0] as *const u64, &key[1..]).as_ptr() as u64;
    INSTANCES.get().insert(hash(key), (joined(key, &[]), instance));
    instance
}

unsafe fn build(pattern: *const u64, arguments: &[u64]) -> &'static [u64] {
    let counted = |at: usize| slice::from_raw_parts(pattern.add(at + 1), *pattern.add(at) as usize);
    let kind = *pattern;
    if kind == metadata::TABLE {
        return joined(counted(2), arguments);
    }
    let field_counts = counted(3);
    let fields = pattern.add(4 + field_counts.len());
    let instance = words(metadata::length(field_counts));
    metadata::write(instance, kind, *pattern.add(2), field_counts, |index| {
        let field = *fields.add(index);
        let address = if field & 1 == 1 { arguments[field as usize >> 1] } else { field };
        metadata::layout_of(&*(address as *const _))
    });
    if kind == metadata::VALUE && instance[word::SIZE] > MAX_VALUE_SIZE {
        output::out_of_memory();
    }
    instance
}

unsafe fn words(count: usize) -> &'static mut [u64] {
    slice::from_raw_parts_mut(zeroed(count.max(1)), count)
}

unsafe fn joined(first: &[u64], second: &[u64]) -> &'static [u64] {
    let both = words(first.len() + second.len());
    both[..first.len()].copy_from_slice(first);
    both[first.len()..].copy_from_slice(second);
    both
}
