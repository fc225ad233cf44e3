//! What a language cannot take: the features that it lacks, and the types that are too large for its compiler.

use monobox_lang::deep;
use monobox_lang::reach::{self, MAX_INSTANCES, Unbounded};
use monobox_lang::tree::{AdtKind, FnId, Instance, Program, Span, Variant};
use monobox_lang::types::{Head, Ty, Types};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::subset::Subset;
use crate::target::{Generics, Target};
use crate::{Language, Reason, Refusal};

/// A type is written out in full wherever it stands, so one that doubles again and again cannot be.
pub const TYPE_PARTS: usize = 4096;
const TYPE_DEPTH: usize = 100;
const VALUE_BYTES: usize = 64 << 10;

pub fn at_most(limit: usize, what: &'static str, actual: usize) -> Result<(), Reason> {
    if actual > limit { Err(Reason::Limit { limit, what }) } else { Ok(()) }
}

/// The part of the program to translate, if the language can express it.
pub fn admit(program: &Program, language: Language) -> Result<Subset, Refusal> {
    let target = language.target();
    let subset = match target.generics {
        Generics::Open => open_subset(program),
        Generics::Instantiated => instantiated_subset(program),
    };
    subset
        .and_then(|subset| check_features(program, target, subset))
        .map_err(|(span, reason)| Refusal::new(program, language, span, reason))
}

type Admitted = Result<Subset, (Span, Reason)>;

fn check_features(program: &Program, target: &Target, subset: Subset) -> Admitted {
    let mut statics = subset.statics.iter().map(|&id| &program.statics[id]);
    let functions = subset.defined.iter().map(|&id| &program.functions[id]);
    let special_functions = functions.filter(|function| function.specializes.is_some()).map(|function| function.span);
    let special_statics = statics.clone().flat_map(|item| &item.specializations).map(|special| special.span);
    if !target.has_specialize
        && let Some(span) = special_functions.chain(special_statics).next()
    {
        return Err((span, Reason::Specialize));
    }
    match statics.find(|item| item.owner.is_some_and(|owner| !program.impls[owner].generics.is_empty())) {
        Some(item) if !target.has_generic_statics => Err((item.span, Reason::GenericStatic)),
        _ => Ok(subset),
    }
}

fn open_subset(program: &Program) -> Admitted {
    let subset = Subset::new(program, &|_| true);
    let mut sizes = Sizes::new(program, program.types.clone());
    for &id in &subset.defined {
        let fits = mentioned_types(program, id).into_iter().try_for_each(|ty| sizes.check_spelling(ty));
        fits.map_err(|reason| (program.functions[id].span, reason))?;
    }
    Ok(subset)
}

/// Every instance that the entry points reach, if they can be listed. Their types are added to `types`.
pub fn instances(program: &Program, types: &mut Types) -> Result<Vec<Instance>, (Span, Reason)> {
    let roots: Vec<Instance> = reach::entry_points(program).map(reach::plain).collect();
    match reach::instances(program, types, roots.clone()) {
        Ok(instances) => Ok(instances.into_iter().collect()),
        Err(Unbounded::PolymorphicRecursion(id)) => Err((program.functions[id].span, Reason::PolymorphicRecursion)),
        Err(Unbounded::TooManyInstances) => {
            Err((program.functions[roots[0].function].span, Reason::Limit { limit: MAX_INSTANCES, what: "instances" }))
        }
    }
}

fn instantiated_subset(program: &Program) -> Admitted {
    let mut types = program.types.clone();
    let instances = instances(program, &mut types)?;
    let mut sizes = Sizes::new(program, types);
    let mut running = FxHashMap::default();
    for Instance { function, args } in instances {
        let mentioned = running.entry(function).or_insert_with(|| mentioned_types(program, function));
        let mentioned = sizes.types.substitute_all(mentioned, &args);
        let fits = mentioned.iter().try_for_each(|&ty| sizes.check_spelling(ty).and_then(|()| sizes.check_values(ty)));
        fits.map_err(|reason| (program.functions[function].span, reason))?;
    }
    let subset = Subset::new(program, &|id| running.contains_key(&id));
    // A compiler lays these out whether they are used or not.
    for id in subset.adts().filter(|&id| program.adts[id].params.is_empty()) {
        let ty = sizes.types.leaf(Head::Adt(id));
        sizes.check_values(ty).map_err(|reason| (program.adts[id].span, reason))?;
    }
    Ok(subset)
}

fn mentioned_types(program: &Program, id: FnId) -> Vec<Ty> {
    let function = &program.functions[id];
    let mut types: Vec<Ty> = function.body.iter().flat_map(|body| &body.exprs).map(|expr| expr.ty).collect();
    types.extend(&function.params);
    types.extend(reach::uses(program, id).iter().flat_map(|used| used.types()));
    let mut seen = FxHashSet::default();
    types.retain(|&ty| seen.insert(ty));
    types
}

struct Sizes<'a> {
    program: &'a Program,
    types: Types,
    parts: FxHashMap<Ty, usize>,
    bytes: FxHashMap<Ty, usize>,
    checked: FxHashSet<Ty>,
}

impl<'a> Sizes<'a> {
    fn new(program: &'a Program, types: Types) -> Sizes<'a> {
        Sizes {
            program,
            types,
            parts: FxHashMap::default(),
            bytes: FxHashMap::default(),
            checked: FxHashSet::default(),
        }
    }

    fn check_spelling(&mut self, ty: Ty) -> Result<(), Reason> {
        at_most(TYPE_DEPTH, "levels in one type", self.types.depth(ty) as usize)?;
        at_most(TYPE_PARTS, "parts in one type", self.parts(ty))
    }

    fn parts(&mut self, ty: Ty) -> usize {
        if let Some(&known) = self.parts.get(&ty) {
            return known;
        }
        let parts = self.types.args(ty).clone().iter().map(|&arg| self.parts(arg)).fold(1, usize::saturating_add);
        self.parts.insert(ty, parts);
        parts
    }

    /// Checks the values of `ty`, and those that they refer to.
    fn check_values(&mut self, ty: Ty) -> Result<(), Reason> {
        if !self.checked.insert(ty) {
            return Ok(());
        }
        let largest = self.variants(ty).into_iter().flatten().chain([ty]).map(|part| self.bytes(part)).max();
        at_most(VALUE_BYTES, "bytes in one value", largest.unwrap_or(0))?;
        self.types.args(ty).clone().iter().try_for_each(|&arg| self.check_values(arg))
    }

    /// The types of each variant's fields.
    fn variants(&mut self, ty: Ty) -> Vec<Vec<Ty>> {
        let Head::Adt(id) = self.types.head(ty) else { return Vec::new() };
        let (args, variants) = (self.types.args(ty).clone(), &self.program.adts[id].variants);
        let fields =
            |variant: &Variant| variant.fields.iter().map(|field| self.types.substitute(field.ty, &args)).collect();
        variants.iter().map(fields).collect()
    }

    /// A lower bound: padding and tags are not counted.
    fn bytes(&mut self, ty: Ty) -> usize {
        if let Some(&known) = self.bytes.get(&ty) {
            return known;
        }
        let bytes = match self.types.head(ty) {
            Head::Prim(prim) => (prim.bits() as usize).div_ceil(8),
            Head::Unit => 1,
            Head::Adt(id) if self.program.adts[id].kind != AdtKind::Class => {
                let variants = self.variants(ty).into_iter();
                let sum = |fields: Vec<Ty>| fields.iter().map(|&ty| self.bytes(ty)).fold(0, usize::saturating_add);
                deep(|| variants.map(sum).fold(1, usize::max))
            }
            _ => 8,
        };
        self.bytes.insert(ty, bytes);
        bytes
    }
}
