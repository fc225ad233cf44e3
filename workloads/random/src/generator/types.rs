//! Declares structs, enums and classes, and chooses types.

use itertools::Itertools;

use super::Generator;
use super::bounds::FIRST_RANDOM_TRAIT;
use super::topics::Topic;
use crate::ty::{Head, I64, STR, Ty, UNIT, angled, substitute_all};

/// `D0<T>` is every program's `Option<T>`.
pub const OPTION: Head = Head::Named(0);
/// `D1<T, E>` is the `Result<T, E>` of a program that uses `?`.
const RESULT: Head = Head::Named(1);
/// The most scalars in a chosen type. A parameter counts as several, since instances multiply it.
const MAX_WEIGHT: usize = 40;
const PARAM_WEIGHT: usize = 7;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Struct,
    Class,
    Enum,
}

pub struct Named {
    kind: Kind,
    pub params: usize,
    /// A struct or class has one. An enum that holds itself has a first one that can always be made.
    variants: Vec<Vec<Ty>>,
    pub unit: usize,
}

impl Generator<'_> {
    pub(super) fn declare_basics(&mut self) {
        self.declare_fixed_traits();
        self.add_type(Kind::Enum, 1, vec![vec![], vec![Ty::param(0)]]);
        if self.has(Topic::Propagation) {
            self.add_type(Kind::Enum, 2, vec![vec![Ty::param(0)], vec![Ty::param(1)]]);
        }
        if self.tries(Topic::Operators, 50) {
            self.add_type(Kind::Enum, 0, vec![Vec::new(); self.dice.range(1..=4)]);
        }
        let kind = self.dice.pick(&[Kind::Class, Kind::Class, Kind::Struct]);
        self.declare_type_of(kind, self.dice.range(1..=2));
        if self.dice.percent(35) {
            // It has too many parts for registers.
            let field = |index| {
                if index % 4 == 0 { Ty::param(0) } else { self.dice.pick(&[self.any_prim(), self.any_prim(), STR]) }
            };
            self.add_type(Kind::Struct, 1, vec![(0..self.dice.pick(&[9, 10, 19])).map(field).collect()]);
        }
    }

    pub(super) fn declare_type(&mut self) {
        let kind = self.dice.pick(&[Kind::Struct, Kind::Class, Kind::Enum]);
        self.declare_type_of(kind, self.dice.pick(&[0, 1, 1, 2, 2, 3]));
    }

    fn declare_type_of(&mut self, kind: Kind, params: usize) {
        self.enter(vec![Vec::new(); params]);
        let itself = Ty { head: Head::Named(self.named.len()), args: Ty::params(params) };
        let field = || if params > 0 && self.dice.percent(45) { self.any_param() } else { self.any_type(1) };
        let fields = |count| (0..count).map(|_| field()).collect_vec();
        let mut variants = match kind {
            Kind::Enum => (0..self.dice.pick(&[1, 2, 2, 3, 3, 4, 7])).map(|_| fields(self.dice.range(0..=3))).collect(),
            _ => vec![fields(self.dice.weighted(&[(1, 0), (3, 1), (6, 2), (5, 3), (2, 5), (1, 11)]))],
        };
        match kind {
            Kind::Class if self.dice.percent(35) => variants[0].push(Ty::of(OPTION, itself)),
            Kind::Enum if variants[0].iter().all(Ty::is_concrete) && self.dice.percent(40) => {
                variants.push(vec![Ty::of(Head::Array, itself)])
            }
            _ => {}
        }
        self.add_type(kind, params, variants);
    }

    pub(super) fn add_type(&mut self, kind: Kind, params: usize, variants: Vec<Vec<Ty>>) -> Ty {
        let itself = Ty { head: Head::Named(self.named.len()), args: Ty::params(params) };
        let mut members = if kind == Kind::Enum {
            variants.iter().enumerate().map(|(index, fields)| self.variant(&itself, index, fields)).collect_vec()
        } else {
            variants[0].iter().enumerate().map(|(index, ty)| format!("f{index}: {ty}")).collect()
        };
        members.iter_mut().for_each(|member| member.push_str(",\n"));
        let keyword = match kind {
            Kind::Struct => "struct",
            Kind::Class => "class",
            Kind::Enum => "enum",
        };
        self.emit(&format!("{keyword} D{}{} {{\n{}}}", self.named.len(), angled("", &itself.args), members.concat()));
        self.named.push(Named { kind, params, variants, unit: self.units.len() });
        self.implement_fixed_traits(&itself);
        for index in FIRST_RANDOM_TRAIT..self.traits.len() {
            if self.dice.percent(50) {
                self.implement(index, &itself);
            }
        }
        itself
    }

    pub(super) fn kind(&self, ty: &Ty) -> Option<Kind> {
        match ty.head {
            Head::Named(index) => Some(self.named[index].kind),
            Head::Tuple(_) => Some(Kind::Struct),
            _ => None,
        }
    }

    /// The types of the fields of each variant.
    pub(super) fn variants(&self, ty: &Ty) -> Vec<Vec<Ty>> {
        match ty.head {
            Head::Named(index) => self.named[index].variants.iter().map(|it| substitute_all(it, &ty.args)).collect(),
            Head::Tuple(_) => vec![ty.args.clone()],
            _ => Vec::new(),
        }
    }

    /// `V1(a, b)`: a declaration, a pattern or a value.
    pub(super) fn variant(&self, ty: &Ty, index: usize, fields: &[impl std::fmt::Display]) -> String {
        let name = match ty.head {
            OPTION => ["None", "Some"][index].to_owned(),
            RESULT if self.has(Topic::Propagation) => ["Ok", "Err"][index].to_owned(),
            _ => format!("V{index}"),
        };
        if fields.is_empty() { name } else { format!("{name}({})", fields.iter().join(", ")) }
    }

    /// An enum without fields. It compares by variant, or by an `equals` of the same signature.
    pub(super) fn plain_enum(&self) -> Option<Ty> {
        let is_plain = |it: &Named| it.kind == Kind::Enum && it.params == 0 && it.variants.iter().all(Vec::is_empty);
        let index = self.named.iter().position(is_plain)?;
        Some(self.declared(index))
    }

    /// An option or a result that holds this type.
    pub(super) fn fallible(&self, ty: Ty) -> Ty {
        if self.dice.percent(50) { Ty::of(OPTION, ty) } else { Ty { head: RESULT, args: vec![ty, self.any_type(0)] } }
    }

    /// What `?` can turn into this type, in the function that is being written.
    pub(super) fn propagated(&self, ty: &Ty) -> Option<Ty> {
        let is_fallible = |result: &Ty| self.has(Topic::Propagation) && matches!(result.head, OPTION | RESULT);
        let mut operand = self.scope.result.clone().filter(is_fallible)?;
        operand.args[0] = ty.clone();
        Some(operand).filter(|operand| self.is_modest(operand))
    }

    /// A declared type, applied to its own parameters.
    pub(super) fn declared(&self, index: usize) -> Ty {
        Ty { head: Head::Named(index), args: Ty::params(self.named[index].params) }
    }

    pub(super) fn weight(&self, ty: &Ty) -> usize {
        match (ty.head, self.kind(ty)) {
            (Head::Param(_), _) => PARAM_WEIGHT,
            (_, Some(Kind::Struct | Kind::Enum)) => self.variants(ty).iter().flatten().map(|it| self.weight(it)).sum(),
            _ => 1,
        }
    }

    /// Whether the type may be an argument. Without a limit, a chain of calls would make values of any size.
    pub(super) fn is_modest(&self, ty: &Ty) -> bool {
        ty.nesting() <= 3 && self.weight(ty) <= MAX_WEIGHT && ty.args.iter().all(|arg| self.is_modest(arg))
    }

    pub(super) fn any_prim(&self) -> Ty {
        self.dice.pick(&self.prims)
    }

    pub(super) fn any_number(&self) -> Ty {
        Some(self.any_prim()).filter(Ty::is_number).unwrap_or(I64)
    }

    pub(super) fn any_integer(&self) -> Ty {
        Some(self.any_prim()).filter(Ty::is_integer).unwrap_or(I64)
    }

    fn any_param(&self) -> Ty {
        Ty::param(self.dice.range(0..=self.scope.generics.len() - 1))
    }

    pub(super) fn any_type(&self, depth: u32) -> Ty {
        let known = self.dice.percent(25).then(|| self.place_where(|place| place.ty != I64)).flatten();
        let ty = known.map_or_else(|| self.new_type(depth), |place| place.ty);
        if self.is_modest(&ty) { ty } else { self.any_prim() }
    }

    fn new_type(&self, depth: u32) -> Ty {
        let inner = |count| (0..count).map(|_| self.any_type(depth - 1)).collect();
        if depth > 0 && self.tries(Topic::Tuples, 15) {
            return Ty::tuple(inner(self.dice.weighted(&[(12, 2), (6, 3), (1, 5), (1, 8)])));
        }
        if let Some(object) = self.any_object().filter(|_| self.dice.percent(15)) {
            return object;
        }
        match self.dice.range(0..=if depth == 0 { 9 } else { 21 }) {
            0..=4 if !self.scope.generics.is_empty() => self.any_param(),
            0..=6 => self.any_prim(),
            7 => STR,
            8 => self.dice.pick(&[UNIT, STR]),
            9 => Ty::of(Head::Flat, self.any_prim()),
            10 | 11 => Ty { head: Head::Array, args: inner(1) },
            12 | 13 => Ty { head: Head::Fn, args: inner(self.dice.range(1..=3)) },
            _ => {
                let index = self.dice.range(0..=self.named.len() - 1);
                Ty { head: Head::Named(index), args: inner(self.named[index].params) }
            }
        }
    }

    /// A type of which a value can be written here.
    pub(super) fn makeable_type(&self, depth: u32) -> Ty {
        (0..4).map(|_| self.any_type(depth)).find(|ty| self.can_make(ty)).unwrap_or(I64)
    }
}
