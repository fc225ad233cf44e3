//! Writes one symbol, by the Itanium grammar. A part that occurs again is replaced by its number.

use std::fmt::Write;

use monobox_lang::deep;
use monobox_lang::tree::{Adt, AdtOrigin, FnId, FnOrigin, StaticId, TraitId, TraitOrigin, UnitId};
use monobox_lang::types::{Head, Prim, Ty, Types};
use rustc_hash::FxHashMap;

use super::Mangler;
use super::spaces::{BUILT_IN, identifier};
use crate::digest::Digest;

/// A type with more constructors than this is named by its digest. Substitutions alone would keep the symbol of a
/// type that doubles short, but not what a demangler makes of it.
const MAX_CONSTRUCTORS: usize = 40;

pub type Digests = FxHashMap<Ty, Digest>;

/// A function, with the types that its symbol holds.
pub struct Signature<'a> {
    pub function: FnId,
    /// `Self`, for a member.
    pub owner: Option<Ty>,
    pub arguments: &'a [Ty],
    /// Without `self`.
    pub params: &'a [Ty],
    pub result: Ty,
}

/// What can be substituted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Space(Space),
    Template(Head),
    Type(Ty),
    /// It has a number, but cannot occur again.
    Once(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Space {
    BuiltIn,
    Unit(UnitId),
}

pub struct Writer<'a, 'p> {
    mangler: &'a mut Mangler<'p>,
    types: &'a Types,
    numbers: FxHashMap<Part, usize>,
    pub text: String,
}

fn primitive(prim: Prim) -> char {
    match prim {
        Prim::U8 => 'h',
        Prim::I32 => 'i',
        Prim::I64 => 'l',
        Prim::U64 => 'm',
        Prim::F32 => 'f',
        Prim::F64 => 'd',
        Prim::Bool => 'b',
    }
}

impl<'a, 'p> Writer<'a, 'p> {
    pub fn new(mangler: &'a mut Mangler<'p>, types: &'a Types, start: &str) -> Self {
        Writer { mangler, types, numbers: FxHashMap::default(), text: start.to_owned() }
    }

    pub fn function(&mut self, signature: &Signature) {
        let &Signature { function, owner, arguments, params, result } = signature;
        let program = self.mangler.program;
        let is_built_in = program.is_built_in(function);
        let function = &program.functions[function];
        let of_trait = function.owner.and_then(|owner| program.impls[owner].of_trait.as_ref());
        let space = if is_built_in { Space::BuiltIn } else { Space::Unit(function.span.unit) };
        let provider = if let FnOrigin::Provided(of) = function.origin { Some(of) } else { None };
        self.nest(owner.is_some() || provider.is_some() || self.has_name(space), |this| {
            match (owner, of_trait) {
                (Some(owner), Some(of_trait)) => {
                    this.trait_name(of_trait.id);
                    this.template_arguments(&[owner]);
                    this.number_once();
                }
                (Some(owner), None) => this.class(owner),
                (None, _) if let Some(of) = provider => this.trait_name(of),
                (None, _) => this.space(space),
            }
            this.name(&identifier(&function.name), "");
            if !arguments.is_empty() {
                this.number_once();
                this.template_arguments(arguments);
            }
        });
        if !arguments.is_empty() {
            self.whole_type(result);
        }
        self.params(params);
    }

    pub fn global(&mut self, id: StaticId, owner: Option<Ty>) {
        let item = &self.mangler.program.statics[id];
        let space = Space::Unit(item.span.unit);
        self.nest(owner.is_some() || self.has_name(space), |this| {
            match owner {
                Some(owner) => this.class(owner),
                None => this.space(space),
            }
            this.name(&item.name, "");
        });
    }

    pub fn slot(&mut self, of: TraitId, method: u32) {
        self.nest(true, |this| {
            this.trait_name(of);
            this.name(&this.mangler.program.traits[of].methods[method as usize].name, "$slot");
        });
    }

    pub fn whole_type(&mut self, ty: Ty) {
        let head = self.types.head(ty);
        match head {
            Head::Prim(prim) => return self.text.push(primitive(prim)),
            Head::Unit => return self.text.push('v'),
            _ if self.substitute(Part::Type(ty)) => return,
            Head::Param(index) => {
                self.text.push('T');
                self.text.extend(index.checked_sub(1).map(|number| number.to_string()));
                self.text.push('_');
            }
            Head::PrimArray(prim) => self.text.extend(['P', primitive(prim)]),
            Head::Fn if self.is_small(ty) => {
                let (&result, params) = self.types.args(ty).split_last().expect("a function type has a result");
                self.text += "PF";
                self.whole_type(result);
                self.params(params);
                self.text.push('E');
                self.number_once();
            }
            _ => return self.nest(self.has_name(self.space_of(head)), |this| this.class(ty)),
        }
        self.number(Part::Type(ty));
    }

    /// A type as the start of a qualified name.
    fn class(&mut self, ty: Ty) {
        if self.substitute(Part::Type(ty)) {
            return;
        }
        let (head, arguments) = (self.types.head(ty), self.types.args(ty));
        if !self.is_small(ty) {
            let digest = format!("${}", self.digest(ty));
            self.constructor(head, &digest);
        } else if arguments.is_empty() {
            self.constructor(head, "");
        } else {
            if !self.substitute(Part::Template(head)) {
                self.constructor(head, "");
                self.number(Part::Template(head));
            }
            self.template_arguments(arguments);
        }
        self.number(Part::Type(ty));
    }

    fn constructor(&mut self, head: Head, suffix: &str) {
        self.space(self.space_of(head));
        let name = self.constructor_name(head);
        self.name(&name, suffix);
    }

    fn constructor_name(&self, head: Head) -> String {
        let program = self.mangler.program;
        match head {
            Head::Adt(id) => match &program.adts[id] {
                &Adt { origin: AdtOrigin::Closure { function, index }, .. } => self.closure_name(function, index),
                Adt { origin: AdtOrigin::Tuple, name, .. } => name.clone(),
                Adt { name, span, .. } => name.clone() + self.mangler.spaces.suffix(span.unit, name),
            },
            Head::Dyn(of) => format!("dyn${}", program.traits[of].name),
            Head::Opaque(hole) => self.mangler.holes[hole as usize].clone(),
            Head::Prim(prim) => prim.name().into(),
            Head::Str => "str".into(),
            _ => format!("{head:?}"),
        }
    }

    /// Several members of a unit may have the function's name, and two traits of theirs one name too.
    fn closure_name(&self, around: FnId, index: u32) -> String {
        let program = self.mangler.program;
        let function = &program.functions[around];
        let of_trait = function.owner.and_then(|owner| program.impls[owner].of_trait.as_ref());
        let trait_space = of_trait.and_then(|of| self.space_name(self.space_of(Head::Dyn(of.id))));
        let digest = Digest::of([&program.function_name(around), trait_space.unwrap_or_default()]);
        format!("{}$closure{index}${digest}", function.name)
    }

    fn trait_name(&mut self, id: TraitId) {
        let (of, space) = (&self.mangler.program.traits[id], self.space_of(Head::Dyn(id)));
        self.space(space);
        let suffix = if space == Space::BuiltIn { "" } else { self.mangler.spaces.suffix(of.span.unit, &of.name) };
        self.name(&of.name, suffix);
        self.number_once();
    }

    fn template_arguments(&mut self, arguments: &[Ty]) {
        self.text.push('I');
        arguments.iter().for_each(|&argument| self.whole_type(argument));
        self.text.push('E');
    }

    fn params(&mut self, params: &[Ty]) {
        if params.is_empty() {
            self.text.push('v');
        }
        for &param in params {
            // As `v` it would read as no parameter.
            if self.types.head(param) != Head::Unit {
                self.whole_type(param);
            } else if !self.substitute(Part::Type(param)) {
                self.nest(true, |this| this.class(param));
            }
        }
    }

    fn space_of(&self, head: Head) -> Space {
        let (adts, traits) = (&self.mangler.program.adts, &self.mangler.program.traits);
        match head {
            Head::Adt(id) if adts[id].origin != AdtOrigin::Tuple => Space::Unit(adts[id].span.unit),
            Head::Dyn(of) if traits[of].origin == TraitOrigin::Written => Space::Unit(traits[of].span.unit),
            _ => Space::BuiltIn,
        }
    }

    fn space_name(&self, space: Space) -> Option<&str> {
        match space {
            Space::BuiltIn => Some(BUILT_IN),
            Space::Unit(unit) => self.mangler.spaces.of(unit),
        }
    }

    fn has_name(&self, space: Space) -> bool {
        self.space_name(space).is_some()
    }

    fn space(&mut self, space: Space) {
        if !self.substitute(Part::Space(space))
            && let Some(name) = self.space_name(space).map(str::to_owned)
        {
            self.name(&name, "");
            self.number(Part::Space(space));
        }
    }

    fn nest(&mut self, is_qualified: bool, name: impl FnOnce(&mut Self)) {
        self.text.extend(is_qualified.then_some('N'));
        name(self);
        self.text.extend(is_qualified.then_some('E'));
    }

    fn name(&mut self, name: &str, suffix: &str) {
        write!(self.text, "{}{name}{suffix}", name.len() + suffix.len()).expect("a string takes any text");
    }

    fn number(&mut self, part: Part) {
        self.numbers.insert(part, self.numbers.len());
    }

    fn number_once(&mut self) {
        self.number(Part::Once(self.numbers.len()));
    }

    /// Writes the part's number, if it has one: `S_`, then `S0_` and on in base 36.
    fn substitute(&mut self, part: Part) -> bool {
        let Some(&number) = self.numbers.get(&part) else { return false };
        self.text.push('S');
        let start = self.text.len();
        for rest in std::iter::successors(number.checked_sub(1), |rest| Some(rest / 36).filter(|&rest| rest > 0)) {
            self.text.insert(start, b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[rest % 36].into());
        }
        self.text.push('_');
        true
    }

    fn is_small(&self, ty: Ty) -> bool {
        fn count(types: &Types, ty: Ty, left: usize) -> Option<usize> {
            types.args(ty).iter().try_fold(left.checked_sub(1)?, |left, &argument| count(types, argument, left))
        }
        count(self.types, ty, MAX_CONSTRUCTORS).is_some()
    }

    fn digest(&mut self, ty: Ty) -> Digest {
        if let Some(&known) = self.mangler.digests.get(&ty) {
            return known;
        }
        let head = self.types.head(ty);
        let own = Digest::of([self.space_name(self.space_of(head)).unwrap_or_default(), &self.constructor_name(head)]);
        let arguments = self.types.args(ty).iter().map(|&argument| deep(|| self.digest(argument)));
        let digest = Digest::of(std::iter::once(own).chain(arguments));
        self.mangler.digests.insert(ty, digest);
        digest
    }
}
