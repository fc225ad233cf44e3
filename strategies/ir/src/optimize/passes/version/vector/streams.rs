//! The parts of arrays that a loop walks through, and the tests that make it safe to do so out of order.
//!
//! Every element of a stream is tested to lie in its array, whether or not the plain loop would reach it. That covers the
//! loads under conditions and those past the end of a search. Arrays are the same or disjoint, so two streams can only
//! meet if their references are equal.

use itertools::Itertools;
use monobox_runtime::descriptor::ELEMENTS_OFFSET;
use rustc_hash::FxHashMap;

use super::super::entry::Entry;
use super::super::plan::Plan;
use crate::optimize::analysis::{Affine, Defs, ELEMENT_SIZE, HEADER, LENGTH, Linear, Test};
use crate::{Access, BinaryOp, Block, Condition, Function, Inst, Op, Safety, Type, Value};

const FIRST_ELEMENT: i32 = ELEMENTS_OFFSET as i32;
/// These keep every offset within 32 bits.
const MAX_STRIDE_BYTES: i64 = 1 << 12;
const MAX_OFFSET: i64 = 1 << 16;
/// The most numbers in a window that is loaded and stored whole.
const MAX_FIELDS: u32 = 8;
const MAX_OVERLAP_TESTS: usize = 16;

/// Each iteration has a window of `|step|` elements of an array, or always the same element.
pub struct Stream {
    pub base: Value,
    /// Without an offset. The scale is 0 if the index is a constant that has become part of the places' offsets.
    pub access: Access,
    /// Whether an element is sure to be as large as the scale. Otherwise the array's descriptor is asked.
    knows_scale: bool,
    /// Of the window's first element.
    pub index: Affine,
    pub step: i64,
    /// The places that fill the window, in order, if they are numbers of one type.
    pub fields: Option<Vec<usize>>,
    /// Positions among the loop's accesses.
    last_load: Option<usize>,
    first_store: Option<usize>,
}

impl Stream {
    pub fn is_stored(&self) -> bool {
        self.first_store.is_some()
    }

    fn window(&self) -> i64 {
        self.step.abs().max(1)
    }
}

/// A number in a stream's window.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub stream: usize,
    pub offset: i32,
    pub ty: Type,
}

#[derive(Default)]
pub struct Streams {
    pub all: Vec<Stream>,
    pub places: Vec<Place>,
    accesses: FxHashMap<(Block, usize), usize>,
}

/// How a stream that is stored may meet another one within a group of iterations, so that their order matters.
enum Overlap {
    /// If the distance lies strictly between these.
    Near(Linear, i64, i64),
    /// If they have an element in common at all.
    Anywhere,
    /// If they are in one array, since their indices do not count the same thing.
    Always,
}

impl Streams {
    /// `None` unless every access that is left is to a number in an array, at a constant stride.
    pub fn new(plan: &Plan, function: &Function, defs: &Defs) -> Option<Streams> {
        let mut streams = Streams::default();
        for &block in &plan.code.blocks {
            for (index, inst) in function.blocks[block].insts.iter().enumerate() {
                if matches!(inst.op, Op::Load(_) | Op::Store(_)) && !inst.results.iter().any(|&it| plan.provides(it)) {
                    let place = streams.add(inst, plan, function, defs)?;
                    streams.accesses.insert((block, index), place);
                }
            }
        }
        let overlap = |(a, b): (&Place, &Place)| {
            a.stream == b.stream
                && a.offset < b.offset + b.ty.bytes() as i32
                && b.offset < a.offset + a.ty.bytes() as i32
        };
        if streams.places.iter().tuple_combinations().any(overlap) {
            return None;
        }
        for stream in 0..streams.all.len() {
            streams.all[stream].fields = streams.fields(stream);
        }
        Some(streams)
    }

    pub fn place_of(&self, access: (Block, usize)) -> usize {
        self.accesses[&access]
    }

    pub fn has_stores(&self) -> bool {
        self.all.iter().any(Stream::is_stored)
    }

    /// Whether the lanes of a vector hold the later iterations first, as memory does in a loop that counts down.
    pub fn is_descending(&self) -> bool {
        self.all.iter().map(|stream| stream.step.signum()).sum::<i64>() < 0
    }

    fn add(&mut self, inst: &Inst, plan: &Plan, function: &Function, defs: &Defs) -> Option<usize> {
        let (access, value, address) = match inst.op {
            Op::Store(access) => (access, inst.args[0], &inst.args[1..]),
            Op::Load(access) => (access, inst.results[0], &inst.args[..]),
            _ => return None,
        };
        let (base, ty, is_store) = (plan.invariant(address[0], defs)?, function.values[value], inst.results.is_empty());
        let is_array = function.values[base] == Type::Ref && defs.constant(function, base).is_none();
        if !is_array || plan.hazards.contains(base) || ty.vector().is_none() {
            return None;
        }
        let (index, scale, knows_scale) = match (address.get(1), inst.safety) {
            (Some(&index), _) if let Some(counter) = plan.counters.get(&index).filter(|it| !it.is_fixed()) => {
                let (scale, knows_scale) = element_size(plan, function, address[0], access.scale, counter, ty);
                (counter.times((access.scale / scale).into()), scale, knows_scale)
            }
            // Shared code reaches the fields of other objects by an index too.
            (Some(&index), Safety::Element) => {
                (Affine::fixed(Linear::of(plan.invariant(index, defs)?)), access.scale, true)
            }
            (None, Safety::ElementAt(index)) => (Affine::fixed(Linear::number(index.into())), 0, true),
            _ => return None,
        };
        let step = index.step.as_number()?;
        let stride = step.checked_mul(scale.into())?.checked_abs()?;
        // Whole elements move from the offset to the index, and those within a window back again.
        let skipped =
            (i64::from(access.offset) - i64::from(FIRST_ELEMENT)).checked_div_euclid(scale.into()).unwrap_or(0);
        let index = index.offset(skipped);
        if stride > MAX_STRIDE_BYTES || !(-MAX_OFFSET..MAX_OFFSET).contains(&index.start.constant) {
            return None;
        }
        let in_window = index.start.constant.rem_euclid(step.abs().max(1));
        let offset = i32::try_from(i64::from(access.offset) + (in_window - skipped) * i64::from(scale)).ok()?;
        let (index, access) = (index.offset(-in_window), Access { offset: 0, scale, ..access });
        let known = self.all.iter().position(|it| it.base == base && it.access == access && it.index == index);
        let stream = known.unwrap_or_else(|| {
            self.all.push(Stream {
                base,
                access,
                knows_scale,
                index,
                step,
                fields: None,
                last_load: None,
                first_store: None,
            });
            self.all.len() - 1
        });
        let position = self.accesses.len();
        if is_store {
            self.all[stream].first_store.get_or_insert(position);
        } else {
            self.all[stream].last_load = Some(position);
        }
        Some(self.place(Place { stream, offset, ty }))
    }

    fn place(&mut self, place: Place) -> usize {
        self.places.iter().position(|&it| it == place).unwrap_or_else(|| {
            self.places.push(place);
            self.places.len() - 1
        })
    }

    fn fields(&mut self, stream: usize) -> Option<Vec<usize>> {
        let Stream { step, access: Access { scale, .. }, .. } = self.all[stream];
        let mut places = self.places.iter().filter(|place| place.stream == stream);
        let ty = places.clone().map(|place| place.ty).all_equal_value().ok()?;
        let (bytes, position) =
            (step.unsigned_abs() as u32 * scale, |place: &Place| (place.offset - FIRST_ELEMENT) as u32);
        if bytes == 0 || bytes > MAX_FIELDS * ty.bytes() || bytes % ty.bytes() != 0 {
            return None;
        }
        // An element's references come first, so one that starts with a number has none.
        let has_only_numbers = places.clone().any(|place| position(place) % scale == 0);
        if !has_only_numbers || places.any(|place| position(place) % ty.bytes() != 0) {
            return None;
        }
        let offsets = (0..bytes as i32).step_by(ty.bytes() as usize);
        Some(offsets.map(|offset| self.place(Place { stream, offset: FIRST_ELEMENT + offset, ty })).collect())
    }

    fn overlaps(&self, lanes: i64) -> impl Iterator<Item = (&Stream, &Stream, Overlap)> {
        let pairs = self.all.iter().tuple_combinations().map(|(a, b)| if a.is_stored() { (a, b) } else { (b, a) });
        let pairs =
            pairs.filter(|(stored, other)| stored.is_stored() && stored.access.region.may_overlap(other.access.region));
        pairs.filter_map(move |(stored, other)| {
            if stored.access.scale != other.access.scale {
                return Some((stored, other, Overlap::Always));
            }
            if stored.step != other.step {
                return Some((stored, other, Overlap::Anywhere));
            }
            // How far the store is ahead. All loads come before all stores, so a load may be ahead of a store by any distance.
            let lead = Linear::default().plus(&stored.index.start.plus(&other.index.start, -1), stored.step.signum());
            let (window, reach) = (stored.window(), stored.window() * lanes);
            let least = match other.is_stored() {
                true => -reach,
                false if other.last_load < stored.first_store => 0,
                false => -window,
            };
            let is_apart = lead.as_number().is_some_and(|lead| lead <= least || lead >= reach);
            (!is_apart).then_some((stored, other, Overlap::Near(lead, least, reach)))
        })
    }

    /// Whether the tests for overlap are few, and may pass.
    pub fn may_be_independent(&self, lanes: i64) -> bool {
        let is_certain = |(stored, other, overlap): (&Stream, &Stream, Overlap)| {
            let is_near = matches!(&overlap, Overlap::Near(lead, ..) if lead.as_number().is_some());
            stored.base == other.base && (is_near || matches!(overlap, Overlap::Always))
        };
        self.overlaps(lanes).count() <= MAX_OVERLAP_TESTS && !self.overlaps(lanes).any(is_certain)
    }

    pub fn require_safety(&self, entry: &mut Entry, last: &Linear, lanes: i64) {
        let (mut lengths, mut checks) = (FxHashMap::default(), Vec::new());
        for stream in &self.all {
            let base = entry.invariants.get(stream.base);
            let length = *lengths.entry(base).or_insert_with(|| entry.builder().value(LENGTH, &[base], Type::I64));
            if !stream.knows_scale {
                let mut builder = entry.builder();
                let descriptor = builder.value(HEADER, &[base], Type::I64);
                let sizes = [
                    builder.constant(stream.access.scale.into(), Type::I32),
                    builder.value(ELEMENT_SIZE, &[descriptor], Type::I32),
                ];
                let is_right = builder.value(Op::Compare(Condition::Eq), &sizes, Type::I8);
                entry.expect(is_right, true);
            }
            if stream.step == 0 {
                entry.require(Condition::UnsignedLt, &stream.index.start, &Linear::of(length));
                continue;
            }
            let right = Affine::fixed(Linear::of(length));
            for left in [stream.index.clone(), stream.index.offset(stream.window() - 1)].into_iter().dedup() {
                checks.push(Test { condition: Condition::UnsignedLt, left, right: right.clone() });
            }
        }
        entry.require_throughout(&checks, last);
        for (stored, other, overlap) in self.overlaps(lanes) {
            let mut ways_out = vec![entry.compare(Condition::Ne, &Linear::of(stored.base), &Linear::of(other.base))];
            match overlap {
                Overlap::Near(lead, least, reach) => {
                    let (near, above_least) = (Linear::number(reach - least - 1), lead.offset(-least - 1));
                    ways_out.push(entry.compare(Condition::UnsignedLe, &near, &above_least));
                }
                Overlap::Always => {}
                Overlap::Anywhere => {
                    for (below, above) in [(stored, other), (other, stored)] {
                        let [_, end] = entry.extremes(&below.index.offset(below.window()), last);
                        let [start, _] = entry.extremes(&above.index, last);
                        ways_out.push(entry.compare(Condition::Le, &end, &start));
                    }
                }
            }
            let mut builder = entry.builder();
            let is_safe =
                ways_out.into_iter().reduce(|a, b| builder.value(Op::Binary(BinaryOp::Or), &[a, b], Type::I8));
            entry.expect(is_safe.expect("there is a test"), true);
        }
    }
}

/// What an array's elements are taken to measure, and whether they are sure to be that large.
///
/// The scale of an access need not be that: `bytes[3 * i]` has become one with the scale 3.
fn element_size(plan: &Plan, function: &Function, base: Value, scale: u32, index: &Affine, ty: Type) -> (u32, bool) {
    let mut insts = plan.code.blocks.iter().flat_map(|&block| &function.blocks[block].insts);
    let is_element = |inst: &Inst| {
        inst.safety == Safety::Element && inst.args[0] == base && matches!(inst.op, Op::Load(it) if it.scale == scale)
    };
    if scale == ty.bytes() || insts.any(is_element) {
        return (scale, true);
    }
    let byte_step = index.times(scale.into()).step;
    let counts_bytes = ty == Type::I8 && plan.counters.values().any(|counter| counter.step == byte_step);
    if counts_bytes { (1, true) } else { (scale, false) }
}
