//! Dictionaries: for one instance, what its shared body cannot know about the items that it uses.

use std::rc::Rc;

use indexmap::IndexMap;
use monobox_ir::{Symbol, Word};
use monobox_lang::reach::{self, Use};
use monobox_lang::tree::Instance;
use monobox_lang::types::Head;
use rustc_hash::FxBuildHasher;

use crate::engine::Engine;
use crate::entity::{Code, Datum};
use crate::policy::Evidence;

#[derive(Clone, Copy)]
pub struct Slot {
    /// The position of the word that holds a static's address or a callee's dictionary.
    pub word: usize,
    /// Whether the callee's code depends on the instance too. It is then in the next word.
    pub has_code: bool,
}

/// A slot for each use whose types have holes.
pub type Slots = IndexMap<Use, Slot, FxBuildHasher>;

impl Engine<'_> {
    pub(crate) fn dictionary_slots(&mut self, body: &Instance) -> Rc<Slots> {
        if let Some(known) = self.dictionary_slots.get(body) {
            return known.clone();
        }
        let mut slots = Slots::default();
        let mut word = usize::from(self.is_replaceable(body.function));
        for used in reach::uses(self.program, body.function) {
            let keyed = used.substitute(&mut self.keys.types, &body.args);
            let choosing = if let Use::Method(method) = &keyed { &method.args[..1] } else { keyed.types() };
            if !self.keys.has_holes(choosing) {
                continue;
            }
            let has_code = match keyed {
                Use::Function(callee) if self.is_replaceable(callee.function) => false,
                Use::Function(callee) => !self.program.functions[callee.function].specializations.is_empty(),
                Use::Method(method) => matches!(self.keys.types.head(method.self_ty()), Head::Opaque(_)),
                Use::Static(..) => false,
            };
            slots.insert(used, Slot { word, has_code });
            word += 1 + usize::from(has_code);
        }
        self.dictionary_slots.entry(body.clone()).or_insert(Rc::new(slots)).clone()
    }

    pub(crate) fn dictionary_words(&mut self, instance: &Instance) -> Vec<Word> {
        let body = self.body_of(instance);
        let mut symbols = Vec::new();
        if self.is_replaceable(instance.function) {
            symbols.push(self.dictionary_code(body.clone()));
        }
        for (used, slot) in self.dictionary_slots(&body).iter() {
            let used = used.substitute(&mut self.keys.types, &instance.args);
            if let Use::Static(id, arguments) = used {
                symbols.push(Symbol::Data(self.datum(Datum::Static(id, arguments))));
                continue;
            }
            let callee = used.callee(self.program, &mut self.keys.types, &[]).expect("an exact type meets its bounds");
            let body = self.body_of(&callee);
            symbols.push(Symbol::Data(self.datum(Datum::Dictionary(callee))));
            if slot.has_code {
                symbols.push(self.dictionary_code(body));
            }
        }
        let word = if self.evidence == (Evidence::Dictionary { lazy: true }) { Word::Lazy } else { Word::Address };
        symbols.into_iter().map(word).collect()
    }

    fn dictionary_code(&mut self, body: Instance) -> Symbol {
        let code = if self.keys.has_holes(&body.args) { Code::Body(body) } else { Code::Thunk(body) };
        Symbol::Func(self.code(code))
    }
}
