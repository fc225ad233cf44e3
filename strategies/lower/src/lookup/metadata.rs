//! Evidence that is made from patterns, at compile time or by the runtime, and the patterns of type metadata.
//!
//! Metadata follows structure, not names: all references share one, and so do `i64` and `u64`. Equal metadata
//! therefore means equal scalars, which is all that code without bounds can tell of a type.

use std::rc::Rc;

use indexmap::IndexSet;
use monobox_ir::{DataId, Symbol, Type, Word};
use monobox_lang::deep;
use monobox_lang::tree::TraitId;
use monobox_lang::types::{Head, Ty, Types};
use monobox_runtime::descriptor::HEADER;
use monobox_runtime::layout::{Layout, MAX_VALUE_SIZE};
use monobox_runtime::metadata::{self, word};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::context::{Context, Datum, Refusal};
use crate::repr::{Hole, Keys, Shape, scalar_type};

/// A piece of evidence about a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// The metadata of its values.
    Metadata(Ty),
    /// The metadata of a class's contents.
    Contents(Ty),
    Table(TraitId, Ty),
}

impl Need {
    pub fn substitute(self, types: &mut Types, arguments: &[Ty]) -> Need {
        match self {
            Need::Metadata(ty) => Need::Metadata(types.substitute(ty, arguments)),
            Need::Contents(ty) => Need::Contents(types.substitute(ty, arguments)),
            Need::Table(of, ty) => Need::Table(of, types.substitute(ty, arguments)),
        }
    }

    /// A value's metadata has its fields' offsets, so the two needs are one.
    pub fn canonical(self, keys: &Keys) -> Need {
        match self {
            Need::Contents(ty) if !keys.is_reference(ty) => Need::Metadata(ty),
            _ => self,
        }
    }
}

/// How a piece of evidence is made from others.
pub enum Recipe {
    Ready(DataId),
    Pattern(DataId, Vec<Need>),
}

/// For the metadata of a type whose constructor is known.
pub fn recipe(cx: &mut Context, need: Need) -> Recipe {
    match need {
        Need::Metadata(ty) => match cx.keys.types.head(ty) {
            Head::Prim(prim) => Recipe::Ready(cx.datum(Datum::Leaf(Some(scalar_type(prim))))),
            Head::Unit => Recipe::Ready(cx.datum(Datum::Leaf(None))),
            _ if cx.keys.is_reference(ty) => Recipe::Ready(cx.datum(Datum::Leaf(Some(Type::Ref)))),
            _ => recipe(cx, Need::Contents(ty)),
        },
        Need::Contents(ty) => {
            let arguments = cx.keys.types.args(ty).clone();
            let holes = cx.keys.holes(Hole::Addressed, arguments.len());
            let constructor = cx.keys.types.intern(cx.keys.types.head(ty), holes);
            let fields: Vec<Ty> = open_fields(&mut cx.keys, constructor).into_iter().collect();
            let fields = cx.keys.types.substitute_all(&fields, &arguments);
            let needs = fields.iter().copied().map(Need::Metadata).collect();
            Recipe::Pattern(cx.datum(Datum::TypePattern(constructor)), needs)
        }
        Need::Table(..) => unreachable!("only a lookup that has tables asks for one"),
    }
}

/// The distinct declared field types whose layout depends on the constructor's arguments.
fn open_fields(keys: &mut Keys, constructor: Ty) -> IndexSet<Ty, FxBuildHasher> {
    let holes = keys.types.args(constructor).clone();
    let fields = keys.fields_of(constructor);
    let open = fields.types.iter().copied().filter(|&field| {
        let key = keys.types.substitute(field, &holes);
        keys.shape(key).is_none()
    });
    open.collect()
}

/// Makes evidence that depends on no hole, and remembers it so that a type costs only its distinct parts.
#[derive(Default)]
pub struct Constants(FxHashMap<Need, DataId>);

impl Constants {
    pub fn of(&mut self, cx: &mut Context, need: Need, recipe: &dyn Fn(&mut Context, Need) -> Recipe) -> DataId {
        if let Some(&known) = self.0.get(&need) {
            return known;
        }
        let data = match recipe(cx, need) {
            Recipe::Ready(data) => data,
            Recipe::Pattern(pattern, needs) => {
                let arguments = needs.into_iter().map(|need| deep(|| self.of(cx, need, recipe))).collect();
                cx.datum(Datum::Instantiated(pattern, arguments))
            }
        };
        self.0.insert(need, data);
        data
    }
}

/// The words of a pattern before what is particular to its kind.
const PATTERN_HEAD: usize = 2;

/// Gives the words of the patterns of metadata, and builds at compile time what the runtime would.
#[derive(Default)]
pub struct Patterns {
    constants: Constants,
    /// `None` for a value past the limit on size.
    built: FxHashMap<DataId, Option<Rc<[u64]>>>,
}

impl Patterns {
    pub fn leaf_words(scalar: Option<Type>) -> Vec<Word> {
        metadata::leaf(leaf_layout(scalar)).map(Word::Int).to_vec()
    }

    pub fn type_pattern_words(&mut self, cx: &mut Context, constructor: Ty) -> Vec<Word> {
        let open = open_fields(&mut cx.keys, constructor);
        let fields = cx.keys.fields_of(constructor);
        let (kind, start) =
            if cx.keys.is_reference(constructor) { (metadata::OBJECT, HEADER) } else { (metadata::VALUE, 0) };
        let field_words = fields.types.iter().map(|&field| match open.get_index_of(&field) {
            Some(index) => Word::Int(metadata::argument(index)),
            None => Word::Address(Symbol::Data(self.constants.of(cx, Need::Metadata(field), &recipe))),
        });
        layout_pattern(kind, open.len(), start, &fields.counts, field_words)
    }

    pub fn closure_pattern_words(captures: usize, start: u64) -> Vec<Word> {
        let fields = (0..captures).map(|index| Word::Int(metadata::argument(index)));
        layout_pattern(metadata::CLOSURE, captures, start, &[captures as u64], fields)
    }

    /// Of a method table, given the words of its pattern.
    pub fn table_words(pattern: &[Word], arguments: &[DataId]) -> Vec<Word> {
        let arguments = arguments.iter().map(|&argument| Word::Address(Symbol::Data(argument)));
        pattern[PATTERN_HEAD + 1..].iter().copied().chain(arguments).collect()
    }

    /// A type past the limit on size is refused. Where the program runs all the same, no value of it is ever made, and
    /// its metadata need only make all that holds it too large as well.
    pub fn metadata_words(&mut self, cx: &mut Context, pattern: DataId, arguments: &[DataId]) -> Vec<Word> {
        if let Some(words) = self.built(cx, pattern, arguments) {
            return words.iter().copied().map(Word::Int).collect();
        }
        let refusal = Refusal::ValueSize(cx.pattern_name(cx.datum_of(pattern)));
        cx.refusal.get_or_insert(refusal);
        metadata::leaf(Layout { data: MAX_VALUE_SIZE + 8, ..Layout::number(8) }).map(Word::Int).to_vec()
    }

    /// The metadata that the runtime would build. `None` for a value past the limit on size.
    pub fn built(&mut self, cx: &mut Context, pattern: DataId, arguments: &[DataId]) -> Option<Rc<[u64]>> {
        let id = cx.datum(Datum::Instantiated(pattern, arguments.to_vec()));
        if let Some(known) = self.built.get(&id) {
            return known.clone();
        }
        let words = deep(|| self.build(cx, pattern, arguments));
        self.built.insert(id, words.clone());
        words
    }

    fn build(&mut self, cx: &mut Context, pattern: DataId, arguments: &[DataId]) -> Option<Rc<[u64]>> {
        let pattern = match *cx.datum_of(pattern) {
            Datum::TypePattern(constructor) => self.type_pattern_words(cx, constructor),
            Datum::ClosurePattern { captures, start } => Patterns::closure_pattern_words(captures, start),
            _ => unreachable!("metadata has one of these patterns"),
        };
        let (kind, rest) = (integer(pattern[0]), &pattern[PATTERN_HEAD..]);
        let (start, (counts, fields)) = (integer(rest[0]), rest[2..].split_at(integer(rest[1]) as usize));
        let counts: Vec<u64> = counts.iter().copied().map(integer).collect();
        let fields = fields.iter().map(|&field| match field {
            Word::Address(Symbol::Data(data)) => self.layout_in(cx, data),
            argument => self.layout_in(cx, arguments[integer(argument) as usize >> 1]),
        });
        let fields: Vec<Layout> = fields.collect::<Option<_>>()?;
        let mut words = vec![0; metadata::length(&counts)];
        metadata::write(&mut words, kind, start, &counts, |i| fields[i]);
        let fits = kind != metadata::VALUE || words[word::SIZE] <= MAX_VALUE_SIZE;
        fits.then(|| words.into())
    }

    fn layout_in(&mut self, cx: &mut Context, metadata: DataId) -> Option<Layout> {
        match cx.datum_of(metadata).clone() {
            Datum::Leaf(scalar) => Some(leaf_layout(scalar)),
            Datum::Instantiated(pattern, arguments) => {
                let words = self.built(cx, pattern, &arguments)?;
                Some(metadata::layout_of(words.first_chunk().expect("metadata starts with its layout")))
            }
            _ => unreachable!("metadata is built from metadata"),
        }
    }
}

fn leaf_layout(scalar: Option<Type>) -> Layout {
    scalar.map_or(Layout::EMPTY, |ty| Shape::scalar(ty).layout)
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
