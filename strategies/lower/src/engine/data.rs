//! The contents of each kind of data.

use monobox_ir::{Data, DataId, DataKind, Symbol, Word};
use monobox_lang::types::Head;
use monobox_runtime::descriptor::Descriptor;

use super::Engine;
use crate::context::{Datum, cached_range};
use crate::lookup::Patterns;

impl Engine<'_> {
    pub(super) fn contents_of(&mut self, data: DataId) -> Data {
        let datum = self.datum_of(data).clone();
        let kind = match &datum {
            // The optimizer must not read what the linker may replace.
            Datum::Dictionary(instance) if self.cx.is_replaceable(instance.function) => DataKind::Variable,
            Datum::Static(..) | Datum::BoxCache(_) => DataKind::Variable,
            Datum::Text(_) | Datum::EmptyBox(_) | Datum::Closure(..) => DataKind::Object,
            _ => DataKind::Metadata,
        };
        Data { kind, words: self.words(&datum) }
    }

    fn words(&mut self, datum: &Datum) -> Vec<Word> {
        let cx = &mut self.cx;
        let address = |data| Word::Address(Symbol::Data(data));
        let code = |&function| Word::Address(Symbol::Func(function));
        match datum {
            Datum::Text(text) => {
                let str = cx.keys.types.leaf(Head::Str);
                let head = [address(cx.header(str)), Word::Int(text.len() as u64)];
                let pack = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
                head.into_iter().chain(text.as_bytes().chunks(8).map(pack).map(Word::Int)).collect()
            }
            Datum::Static(id, arguments) => vec![Word::Int(self.program.initial_bits(*id, arguments))],
            Datum::Descriptor(descriptor) => descriptor.words().map(Word::Int).to_vec(),
            &Datum::Header(key) => {
                let (descriptor, head) = (cx.descriptor(key), cx.keys.types.head(key));
                self.header_words(head, descriptor)
            }
            &Datum::EnvironmentHeader(head, descriptor) => self.header_words(head, descriptor),
            Datum::ImmediateHeaders => cx.immediate_headers(),
            Datum::EmptyBox(header) => vec![address(*header)],
            Datum::BoxCache(prim) => vec![Word::Int(0); 2 * cached_range(*prim).1 as usize],
            Datum::Closure(header, entries) => {
                let entries = entries.iter().map(|entry| entry.as_ref().map_or(Word::Int(0), code));
                std::iter::once(address(*header)).chain(entries).collect()
            }
            Datum::Vtable(methods) => methods.iter().map(code).collect(),
            Datum::Leaf(scalar) => Patterns::leaf_words(*scalar),
            Datum::TypePattern(constructor) => self.patterns.type_pattern_words(cx, *constructor),
            &Datum::ClosurePattern { captures, start } => Patterns::closure_pattern_words(captures, start),
            Datum::Instantiated(pattern, arguments) => match cx.datum_of(*pattern).clone() {
                table @ Datum::TablePattern(..) => Patterns::table_words(&self.lookup.words(cx, &table), arguments),
                _ => self.patterns.metadata_words(cx, *pattern, arguments),
            },
            Datum::Methods(_)
            | Datum::MethodSlot(..)
            | Datum::Dictionary(_)
            | Datum::TablePattern(..)
            | Datum::MethodBodies(..) => self.lookup.words(cx, datum),
        }
    }

    fn header_words(&mut self, head: Head, descriptor: Descriptor) -> Vec<Word> {
        descriptor.words().map(Word::Int).into_iter().chain(self.lookup.header_words(&mut self.cx, head)).collect()
    }
}
