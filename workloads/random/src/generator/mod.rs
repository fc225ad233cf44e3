//! Writes a program item by item, each expression to a type that is chosen first.
//!
//! Invariants: a body calls only what was declared before it, or itself with less fuel, so nearly all programs end.
//! Every array has at least [`MIN_LENGTH`] elements, so a program panics only where it takes a hazard on purpose.

mod bounds;
mod calls;
mod drills;
mod entry;
mod expressions;
mod flat_loops;
mod flat_steps;
mod frames;
mod guards;
mod items;
mod iterators;
mod loops;
mod numbers;
mod objects;
mod observe;
mod operators;
mod patterns;
mod scope;
mod specializations;
mod spelling;
mod statements;
mod subjects;
mod topics;
mod traits;
mod types;

use itertools::Itertools;

use crate::Sample;
use crate::dice::Dice;
use crate::ty::Ty;
use bounds::Generics;
use calls::Callable;
use objects::Object;
use operators::OPERATOR_METHODS;
use scope::{Place, Scope};
use spelling::Alias;
use topics::Topic;
use traits::{Impl, Trait};
use types::Named;

const MIN_LENGTH: i64 = 4;

const SPECIALIZE: &str = "specialize";
const GENERIC_STATIC: &str = "generic-static";
const POLYMORPHIC_RECURSION: &str = "polymorphic-recursion";
const STATIC_EVIDENCE: &str = "static-evidence";

/// What a program may use that some strategy refuses, with its weight.
const NEEDS: [(u32, &[&str]); 6] = [
    (76, &[]),
    (5, &[SPECIALIZE]),
    (4, &[GENERIC_STATIC]),
    (2, &[SPECIALIZE, GENERIC_STATIC]),
    (5, &[POLYMORPHIC_RECURSION]),
    (8, &[STATIC_EVIDENCE]),
];

/// What every program starts with. `churn` allocates enough to fill the default nursery, and `put` stores a
/// value whose layout it does not know.
const PRELUDE: &str = "\
static trace: i64 = 0;
fn note(x: i64) { trace = trace * 31 + x; }
fn require(holds: bool) { if !holds { panic(\"required\"); } }
fn churn() { for i in 0..2100 { opaque([0u64; 255]); } }
#[noinline]
fn put<T>(a: Array<T>, i: i64, x: T) { a[i] = x; }
trait R0 { fn sum(self, depth: i64) -> i64; }
";

struct Generator<'a> {
    dice: &'a Dice,
    /// The primitives of this program. With few of them, values meet more often.
    prims: Vec<Ty>,
    /// Out of 100, how often a statement is about arrays and their indices.
    loopiness: u32,
    needs: &'static [&'static str],
    topics: Vec<Topic>,
    named: Vec<Named>,
    traits: Vec<Trait>,
    impls: Vec<Impl>,
    callables: Vec<Callable>,
    globals: Vec<Place>,
    /// Each with its impl's type and bounds.
    generic_statics: Vec<(Ty, Generics, String)>,
    objects: Vec<Object>,
    aliases: Vec<Alias>,
    /// The methods of operators that are not declared yet.
    operators: Vec<&'static str>,
    /// The last is the one being written.
    units: Vec<String>,
    /// Statements that panic, of which one may end the program.
    finales: Vec<String>,
    scope: Scope,
    names: usize,
}

pub fn generate(dice: &Dice) -> Sample {
    let others = ["u8", "i32", "u64", "f32", "f64", "bool"].into_iter().filter(|_| dice.percent(40));
    let mut generator = Generator {
        dice,
        prims: others.chain(["i64"]).map(Ty::prim).collect(),
        loopiness: dice.pick(&[3, 10, 35]),
        needs: dice.weighted(&NEEDS),
        topics: Topic::ALL.iter().filter(|&&(_, chance)| dice.percent(chance)).map(|&(topic, _)| topic).collect(),
        named: Vec::new(),
        traits: Vec::new(),
        impls: Vec::new(),
        callables: Vec::new(),
        globals: Vec::new(),
        generic_statics: Vec::new(),
        objects: Vec::new(),
        aliases: Vec::new(),
        operators: OPERATOR_METHODS.to_vec(),
        units: vec![PRELUDE.to_owned()],
        finales: Vec::new(),
        scope: Scope::default(),
        names: 0,
    };
    generator.program();
    let last = generator.units.len() - 1;
    let name = |index| if index == last { "main".to_owned() } else { format!("unit{index}") };
    let units = generator.units.iter().enumerate().map(|(index, text)| (name(index), indent(text))).collect();
    Sample { units, needs: generator.needs }
}

impl Generator<'_> {
    fn program(&mut self) {
        self.declare_basics();
        if self.has(Topic::Iterators) {
            self.declare_iterators();
        }
        if self.has(Topic::Conveniences) {
            self.declare_alias();
        }
        let item_count = self.dice.weighted(&[(80, 3), (18, 6), (2, 14)]);
        for _ in 0..item_count {
            if self.dice.percent(20) {
                self.units.push((0..self.units.len()).map(|index| format!("use unit{index};\n")).collect());
            }
            let kinds = [
                (5, Self::declare_function as fn(&mut Self)),
                (3, Self::declare_type),
                (4, Self::declare_trait),
                (3, Self::declare_members),
                (1, Self::declare_global),
            ];
            self.dice.weighted(&kinds)(self);
        }
        if self.needs.contains(&SPECIALIZE) || self.needs.contains(&GENERIC_STATIC) || self.has(Topic::Operators) {
            self.declare_members();
        }
        self.declare_function();
        if self.needs.contains(&SPECIALIZE) {
            self.declare_specializations();
        }
        self.declare_entry();
    }

    fn emit(&mut self, item: &str) {
        let unit = self.units.last_mut().expect("there is a unit");
        unit.push_str(item);
        unit.push('\n');
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Whether to write the form that may panic.
    fn takes_hazard(&self) -> bool {
        self.dice.percent(self.scope.hazard)
    }
}

fn indent(text: &str) -> String {
    let mut depth = 0;
    let lines = text.lines().filter(|line| !line.is_empty()).map(|line| {
        let indentation = "    ".repeat(if line.starts_with('}') { depth - 1 } else { depth });
        depth = depth + line.matches('{').count() - line.matches('}').count();
        indentation + line + "\n"
    });
    lines.collect_vec().concat()
}
