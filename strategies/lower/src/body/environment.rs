//! Objects that carry code with what it needs: a header, words that lead to the code, the hidden arguments of the body
//! that made them, and captured values. Function values and trait objects are such objects.

use monobox_ir::{DataId, Op, Region, Type, Value};
use monobox_lang::types::{Head, Ty};
use monobox_runtime::descriptor::{Descriptor, HEADER, Kind};
use monobox_runtime::metadata::word;

use super::aggregate::Offsets;
use super::memory::{Place, Write};
use super::{Lowering, Val};
use crate::context::{Datum, word_access};
use crate::lookup::Need;

/// How one such object is laid out.
pub struct Environment {
    /// The offset of the captures.
    start: u64,
    offsets: Offsets,
    types: Vec<Ty>,
}

impl Lowering<'_, '_> {
    /// `words` come between the header and captures of these types.
    pub(super) fn environment(&mut self, words: usize, types: Vec<Ty>) -> Environment {
        let start = HEADER + 8 * words as u64;
        let keys = self.cx.keys.types.substitute_all(&types, &self.owner.args);
        if let Some(record) = self.cx.keys.record_of(&[keys.len() as u64], &keys, false) {
            return Environment { start, offsets: Offsets::Known(record), types };
        }
        let pattern = self.cx.datum(Datum::ClosurePattern { captures: types.len(), start });
        let mut frame = self.frame();
        let arguments: Vec<_> = types.iter().map(|&ty| frame.operand(Need::Metadata(ty))).collect();
        let metadata = frame.instantiate(pattern, &arguments);
        Environment { start, offsets: Offsets::Late(frame.value(metadata)), types }
    }

    /// The header and the size, if the layout is known now. `head` is that of the object's type.
    pub(super) fn known_header(&mut self, head: Head, environment: &Environment) -> Option<(DataId, u32)> {
        let Offsets::Known(record) = &environment.offsets else { return None };
        let descriptor = Descriptor::object(Kind::Closure, environment.start, record.shape.layout);
        Some((self.cx.environment_header(head, descriptor), descriptor.size))
    }

    pub(super) fn new_environment(
        &mut self,
        head: Head,
        environment: &Environment,
        words: &[Value],
        captures: &[Val],
    ) -> Value {
        let args = match (self.known_header(head, environment), &environment.offsets) {
            (Some((header, size)), _) => [self.b.address(header), self.b.int(size.into())],
            (None, &Offsets::Late(metadata)) => [metadata, self.read_evidence(metadata, word::SIZE)],
            (None, Offsets::Known(_)) => unreachable!("a known layout has a header"),
        };
        let object = self.b.value(Op::New { boxed: false }, &args, Type::Ref);
        for (index, &word) in words.iter().enumerate() {
            self.b.effect(Op::Init(word_access(Region::Fixed, 1 + index)), &[word, object]);
        }
        for (index, val) in captures.iter().enumerate() {
            let place = self.capture_place(object, environment, index);
            self.store(place, environment.types[index], val, Write::First);
        }
        object
    }

    /// Starts the code of an object with the maker's hidden arguments, which lie from the word `first` on.
    pub(super) fn begin_with_environment(&mut self, object: Value, first: usize) {
        let words = first..first + self.lookup.hidden_count(self.cx, &self.owner);
        let hidden = words.map(|word| self.b.word(Region::Fixed, object, word)).collect();
        self.begin(hidden);
    }

    pub(super) fn captured(&mut self, object: Value, environment: &Environment, index: usize) -> Val {
        let place = self.capture_place(object, environment, index);
        self.load(place, environment.types[index])
    }

    fn capture_place(&mut self, object: Value, environment: &Environment, index: usize) -> Place {
        let whole = Place::at(object, Region::Fixed, environment.start.into());
        let [refs, numbers] = self.field_offsets(&environment.offsets, index);
        let numbers = self.b.add_offsets(whole.start, numbers);
        self.place_of_parts(whole, refs, numbers, environment.types[index])
    }
}
