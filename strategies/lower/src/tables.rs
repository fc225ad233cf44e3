//! Metadata and method tables for [`Evidence::Tables`](crate::policy::Evidence::Tables): the patterns that they are
//! built from, and those that can be built at compile time.
//!
//! Metadata follows structure, not names: all references share one, and so do `i64` and `u64`. Equal metadata
//! therefore means equal scalars, which is all that code without bounds can tell of a type.

use std::rc::Rc;

use indexmap::IndexSet;
use monobox_ir::{DataId, Symbol, Type, Word};
use monobox_lang::deep;
use monobox_lang::tree::{ImplId, Instance, TraitId, TypeParam};
use monobox_lang::types::{Head, Ty};
use monobox_runtime::descriptor::HEADER;
use monobox_runtime::layout::{Layout, MAX_VALUE_SIZE};
use monobox_runtime::metadata::{self, word};
use rustc_hash::FxBuildHasher;

use crate::engine::Engine;
use crate::entity::Datum;
use crate::keys::{Hole, scalar_type};
use crate::shape::Shape;

/// A piece of evidence about a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// The metadata of its values.
    Metadata(Ty),
    /// The metadata of a class's contents.
    Contents(Ty),
    Table(TraitId, Ty),
}

/// How a piece of evidence is made from others.
pub enum Recipe {
    Ready(DataId),
    Pattern(DataId, Vec<Need>),
}

/// The words of a pattern before what is particular to its kind.
const PATTERN_HEAD: usize = 2;

impl Engine<'_> {
    /// The hidden arguments of a body, for an instance with these arguments.
    pub(crate) fn needs(&self, body: &Instance, arguments: &[Ty]) -> Vec<Need> {
        let generics = &self.program.functions[body.function].generics;
        let holes = (0..generics.len()).filter(|&i| self.keys.types.has_opaque(body.args[i]));
        holes.flat_map(|i| needs_of(&generics[i], arguments[i])).collect()
    }

    /// For a type whose constructor is known.
    pub(crate) fn recipe(&mut self, need: Need) -> Recipe {
        match need {
            Need::Metadata(ty) => match self.keys.types.head(ty) {
                Head::Prim(prim) => Recipe::Ready(self.datum(Datum::Leaf(Some(scalar_type(prim))))),
                Head::Unit => Recipe::Ready(self.datum(Datum::Leaf(None))),
                _ if self.keys.is_reference(ty) => Recipe::Ready(self.datum(Datum::Leaf(Some(Type::Ref)))),
                _ => self.recipe(Need::Contents(ty)),
            },
            Need::Contents(ty) => {
                let arguments = self.keys.types.args(ty).clone();
                let holes = self.keys.holes(Hole::Addressed, arguments.len());
                let constructor = self.keys.types.intern(self.keys.types.head(ty), holes);
                let fields: Vec<Ty> = self.open_fields(constructor).into_iter().collect();
                let fields = self.keys.types.substitute_all(&fields, &arguments);
                let needs = fields.iter().copied().map(Need::Metadata).collect();
                Recipe::Pattern(self.datum(Datum::TypePattern(constructor)), needs)
            }
            Need::Table(of, ty) => {
                let owner = self.program.impl_of(of, self.keys.types.head(ty)).expect("the checker found the impl");
                let arguments = self.keys.types.args(ty).clone();
                let generics = self.program.impls[owner].generics.iter().zip(arguments.iter());
                let needs = generics.flat_map(|(param, &argument)| needs_of(param, argument)).collect();
                Recipe::Pattern(self.datum(Datum::TablePattern(owner)), needs)
            }
        }
    }

    /// Evidence that depends on no hole.
    pub(crate) fn constant_evidence(&mut self, need: Need) -> DataId {
        if let Some(&known) = self.constant_evidence.get(&need) {
            return known;
        }
        let data = match self.recipe(need) {
            Recipe::Ready(data) => data,
            Recipe::Pattern(pattern, needs) => {
                let arguments = needs.into_iter().map(|need| deep(|| self.constant_evidence(need))).collect();
                self.datum(Datum::Instantiated(pattern, arguments))
            }
        };
        self.constant_evidence.insert(need, data);
        data
    }

    /// The distinct declared field types whose layout depends on the constructor's arguments.
    fn open_fields(&mut self, constructor: Ty) -> IndexSet<Ty, FxBuildHasher> {
        let holes = self.keys.types.args(constructor).clone();
        let fields = self.keys.fields_of(constructor);
        let open = fields.types.iter().copied().filter(|&field| {
            let key = self.keys.types.substitute(field, &holes);
            self.keys.shape(key).is_none()
        });
        open.collect()
    }

    pub(crate) fn leaf_words(scalar: Option<Type>) -> Vec<Word> {
        metadata::leaf(scalar.map_or(Layout::EMPTY, |ty| Shape::scalar(ty).layout)).map(Word::Int).to_vec()
    }

    pub(crate) fn type_pattern_words(&mut self, constructor: Ty) -> Vec<Word> {
        let open = self.open_fields(constructor);
        let fields = self.keys.fields_of(constructor);
        let (kind, start) =
            if self.keys.is_reference(constructor) { (metadata::OBJECT, HEADER) } else { (metadata::VALUE, 0) };
        let field_words = fields.types.iter().map(|&field| match open.get_index_of(&field) {
            Some(index) => Word::Int(metadata::argument(index)),
            None => Word::Address(Symbol::Data(self.constant_evidence(Need::Metadata(field)))),
        });
        layout_pattern(kind, open.len(), start, &fields.counts, field_words)
    }

    pub(crate) fn closure_pattern_words(captures: usize, start: u64) -> Vec<Word> {
        let fields = (0..captures).map(|index| Word::Int(metadata::argument(index)));
        layout_pattern(metadata::CLOSURE, captures, start, &[captures as u64], fields)
    }

    pub(crate) fn table_pattern_words(&mut self, owner: ImplId) -> Vec<Word> {
        let owner = &self.program.impls[owner];
        let of = owner.of_trait.as_ref().expect("only a trait's impl has a table").id;
        let holes = self.keys.holes(Hole::Addressed, owner.generics.len());
        let arguments =
            owner.generics.iter().zip(holes.iter()).flat_map(|(param, &hole)| needs_of(param, hole)).count();
        let receiver = self.keys.types.substitute(owner.self_ty, &holes);
        let slots = self.method_slots();
        let mut words = [metadata::TABLE, arguments as u64, owner.functions.len() as u64].map(Word::Int).to_vec();
        for method in 0..owner.functions.len() as u32 {
            let is_called = slots.has(self.keys.types.head(receiver), (of, method));
            words.push(if is_called { Word::Address(self.bridge((of, method), receiver)) } else { Word::Int(0) });
        }
        words
    }

    /// What the runtime would build. `None` for a value past the limit on size.
    pub(crate) fn instantiated_words(&mut self, pattern: DataId, arguments: &[DataId]) -> Option<Rc<[Word]>> {
        let id = self.datum(Datum::Instantiated(pattern, arguments.to_vec()));
        if let Some(known) = self.instantiated.get(&id) {
            return known.clone();
        }
        let words = deep(|| self.build(pattern, arguments));
        self.instantiated.insert(id, words.clone());
        words
    }

    fn build(&mut self, pattern: DataId, arguments: &[DataId]) -> Option<Rc<[Word]>> {
        let pattern = self.words(pattern);
        let (kind, rest) = (integer(pattern[0]), &pattern[PATTERN_HEAD..]);
        if kind == metadata::TABLE {
            let arguments = arguments.iter().map(|&argument| Word::Address(Symbol::Data(argument)));
            return Some(rest[1..].iter().copied().chain(arguments).collect());
        }
        let (start, (counts, fields)) = (integer(rest[0]), rest[2..].split_at(integer(rest[1]) as usize));
        let counts: Vec<u64> = counts.iter().copied().map(integer).collect();
        let fields = fields.iter().map(|&field| match field {
            Word::Address(Symbol::Data(data)) => self.layout_in(data),
            argument => self.layout_in(arguments[integer(argument) as usize >> 1]),
        });
        let fields: Vec<Layout> = fields.collect::<Option<_>>()?;
        let mut words = vec![0; metadata::length(&counts)];
        metadata::write(&mut words, kind, start, &counts, |i| fields[i]);
        let fits = kind != metadata::VALUE || words[word::SIZE] <= MAX_VALUE_SIZE;
        fits.then(|| words.into_iter().map(Word::Int).collect())
    }

    fn layout_in(&mut self, metadata: DataId) -> Option<Layout> {
        let words = match self.datum_of(metadata).clone() {
            Datum::Instantiated(pattern, arguments) => self.instantiated_words(pattern, &arguments)?,
            _ => self.words(metadata).into(),
        };
        Some(metadata::layout_of(&std::array::from_fn(|i| integer(words[i]))))
    }

    /// These constants and all that they are built from, leaving out those that the runtime never builds.
    pub(crate) fn seeds(&self, constants: impl IntoIterator<Item = DataId>) -> Vec<DataId> {
        let mut all: IndexSet<DataId, FxBuildHasher> = constants.into_iter().collect();
        let mut seeds = Vec::new();
        let mut next = 0;
        while let Some(&data) = all.get_index(next) {
            next += 1;
            if let Datum::Instantiated(_, arguments) = self.datum_of(data)
                && !arguments.is_empty()
            {
                seeds.push(data);
                all.extend(arguments);
            }
        }
        seeds
    }

    pub(crate) fn seed_words(&self, seeds: &[DataId]) -> Vec<Word> {
        let entries = seeds.iter().flat_map(|&seed| {
            let Datum::Instantiated(pattern, arguments) = self.datum_of(seed) else { unreachable!("not a seed") };
            [seed, *pattern].into_iter().chain(arguments.iter().copied())
        });
        std::iter::once(Word::Int(seeds.len() as u64))
            .chain(entries.map(|id| Word::Address(Symbol::Data(id))))
            .collect()
    }
}

/// What is passed for one type parameter: its metadata, and a table for each of its bounds.
fn needs_of(param: &TypeParam, argument: Ty) -> impl Iterator<Item = Need> {
    let tables = param.bounds.iter().map(move |bound| Need::Table(bound.id, argument));
    std::iter::once(Need::Metadata(argument)).chain(tables)
}

fn layout_pattern(
    kind: u64,
    arguments: usize,
    start: u64,
    field_counts: &[u64],
    fields: impl Iterator<Item = Word>,
) -> Vec<Word> {
    let head = [kind, arguments as u64, start, field_counts.len() as u64];
    head.iter().chain(field_counts).copied().map(Word::Int).chain(fields).collect()
}

fn integer(word: Word) -> u64 {
    let Word::Int(value) = word else { unreachable!("the pattern has a number here") };
    value
}
