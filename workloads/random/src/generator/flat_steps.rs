//! What a loop over flat arrays does in each iteration: maps, stencils, choices, conversions, reductions and searches.

use itertools::Itertools;

use super::Generator;
use super::numbers::limits;
use crate::ty::{BOOL, I64, Ty};

/// What the name of a result starts with if it is a field.
pub const TOTALS: &str = "totals.";
const ARRAYS: [&str; 3] = ["a", "b", "c"];

/// An array of one number, or of a struct of them.
#[derive(Clone)]
pub struct Table {
    /// Of the function that makes one.
    pub name: String,
    pub ty: String,
    pub number: Ty,
    pub fields: Vec<&'static str>,
    /// A struct's literal, up to its first number.
    pub opening: String,
}

impl Table {
    /// An element, from the value of the field at each position.
    pub fn element(&self, mut value: impl FnMut(usize) -> String) -> String {
        if self.fields.is_empty() {
            return value(0);
        }
        let mut fields =
            self.fields.iter().enumerate().map(|(position, field)| format!("{field}: {}", value(position)));
        format!("{}{} }}", self.opening, fields.join(", "))
    }

    /// What leads from an element to each of its numbers.
    pub fn paths(&self) -> impl Iterator<Item = String> + Clone {
        self.fields.iter().map(|field| format!(".{field}")).chain(self.fields.is_empty().then(String::new))
    }
}

#[derive(Clone, Copy)]
pub enum Index {
    /// `i * factor + offset`.
    Scaled(i64, i64),
    Shifted,
    Mirrored,
    Column,
    Fixed,
}

impl Index {
    fn text(self) -> String {
        match self {
            Index::Scaled(1, 0) => "i".to_owned(),
            Index::Scaled(factor, offset) => format!("i * {factor} + {offset}"),
            Index::Shifted => "i + shift".to_owned(),
            Index::Mirrored => "to - 1 - i".to_owned(),
            Index::Column => "i * (shift % 3) + 1".to_owned(),
            Index::Fixed => "shift".to_owned(),
        }
    }

    pub fn at(self, i: i64, to: i64, shift: i64) -> i64 {
        match self {
            Index::Scaled(factor, offset) => i * factor + offset,
            Index::Shifted => i + shift,
            Index::Mirrored => to - 1 - i,
            Index::Column => i * (shift % 3) + 1,
            Index::Fixed => shift,
        }
    }
}

/// The function that is being written.
pub struct Kernel {
    /// Of its parameters `a`, `b` and `c`. The first two have one type.
    pub tables: [Table; 3],
    pub indices: Vec<Index>,
    /// The variables and fields that the loop changes.
    pub results: Vec<(String, Ty)>,
}

/// Stands for a path to a number in the elements of the array with this position, so that all fields can be treated alike.
fn placeholder(array: usize) -> String {
    format!("<field {}>", array / 2)
}

impl Generator<'_> {
    pub(super) fn flat_step(&mut self, kernel: &mut Kernel) -> String {
        let step = match self.dice.range(0..=19) {
            0..=7 => self.flat_store(kernel),
            8 | 9 => format!("if {} {{\n{}}}\n", self.flat_condition(kernel, 1), self.flat_store(kernel)),
            10 => {
                let (then, otherwise) = (self.flat_store(kernel), self.flat_store(kernel));
                format!("if {} {{\n{then}}} else {{\n{otherwise}}}\n", self.flat_condition(kernel, 0))
            }
            11..=14 => self.flat_reduction(kernel),
            15 | 16 => format!("if {} {{\n{}}}\n", self.flat_condition(kernel, 1), self.flat_reduction(kernel)),
            17 | 18 => {
                let (found, element) = (self.flat_result(kernel, &I64), self.flat_element(kernel, 0));
                let wanted = self.dice.pick(&["k".to_owned(), self.literal(&kernel.tables[0].number)]);
                let test = if self.dice.percent(70) {
                    format!("{element} == {wanted}")
                } else {
                    self.flat_condition(kernel, 1)
                };
                format!("if {test} {{\n{found} = i;\nbreak;\n}}\n")
            }
            // The access is safe, but not in all iterations.
            _ => format!("if i + 5 < b.len() {{\na[i + 5] = b[{}];\n}}\n", self.flat_index(kernel)),
        };
        self.with_fields(kernel, &step, None)
    }

    /// Puts in the path to the field at this position, or else to any.
    fn with_fields(&self, kernel: &Kernel, text: &str, position: Option<usize>) -> String {
        [0, 2].into_iter().fold(text.to_owned(), |text, array| {
            let paths = kernel.tables[array].paths().collect_vec();
            let path =
                || position.map_or_else(|| self.dice.pick(&paths), |position| paths[position % paths.len()].clone());
            text.split(&placeholder(array))
                .map(str::to_owned)
                .reduce(|before, after| before + &path() + &after)
                .unwrap_or_default()
        })
    }

    fn flat_index(&self, kernel: &mut Kernel) -> String {
        let index = self.dice.weighted(&[
            (24, Index::Scaled(1, 0)),
            (5, Index::Scaled(1, self.dice.pick(&[1, 1, 2, 3, 4, 16]))),
            (2, Index::Scaled(self.dice.range(2..=3), self.dice.range(0..=2))),
            (4, Index::Shifted),
            (2, Index::Mirrored),
            (1, Index::Column),
            (1, Index::Fixed),
        ]);
        kernel.indices.push(index);
        index.text()
    }

    fn flat_element(&self, kernel: &mut Kernel, array: usize) -> String {
        format!("{}[{}]{}", ARRAYS[array], self.flat_index(kernel), placeholder(array))
    }

    fn flat_store(&self, kernel: &mut Kernel) -> String {
        let array = self.dice.pick(&[0, 0, 1, 2]);
        let table = kernel.tables[array].clone();
        let (index, mut value) = (self.flat_index(kernel), self.flat_value(kernel, &table.number, 2));
        let is_uniform = self.dice.percent(60);
        let element = table.element(|position| {
            if !is_uniform && position > 0 {
                value = self.flat_value(kernel, &table.number, 1);
            }
            self.with_fields(kernel, &value, is_uniform.then_some(position))
        });
        format!("{}[{index}] = {element};\n", ARRAYS[array])
    }

    fn flat_result(&mut self, kernel: &mut Kernel, ty: &Ty) -> String {
        let name = format!("{}{}", self.dice.pick(&["", "", "", TOTALS]), self.fresh("r"));
        kernel.results.push((name.clone(), ty.clone()));
        name
    }

    fn flat_reduction(&mut self, kernel: &mut Kernel) -> String {
        let own = kernel.tables[0].number.clone();
        let ty = self.dice.pick(&[if own.is_float() { BOOL } else { own.clone() }, own, I64, Ty::prim("i32")]);
        let (r, value) = (self.flat_result(kernel, &ty), self.flat_value(kernel, &ty, 1));
        match self.dice.range(0..=11) {
            0 => format!("{r} = {};\n", self.literal(&ty)),
            // What is carried is no reduction here.
            1 => format!("{r} = {value};\n"),
            _ if ty == BOOL => format!("{r} = {r} {} {value};\n", self.dice.pick(&["||", "&&", "!="])),
            2 => format!("{r} = {value} - {r};\n"),
            3 | 4 => format!("{r} += ({} as i64) as {ty};\n", self.flat_condition(kernel, 1)),
            5..=7 => {
                let comparison = self.dice.pick(&["<", "<=", ">", ">="]);
                format!("let x = {value};\nif x {comparison} {r} {{ {r} = x; }}\n")
            }
            _ if ty.is_float() => format!("{r} += {value};\n"),
            _ => format!("{r} {}= {value};\n", self.dice.pick(&["+", "+", "+", "-", "*", "&", "|", "^"])),
        }
    }

    fn flat_condition(&self, kernel: &mut Kernel, depth: i32) -> String {
        let ty = kernel.tables[self.dice.pick(&[0, 0, 2])].number.clone();
        match self.dice.range(0..=9) {
            0 | 1 if depth > 0 => {
                let (left, right) = (self.flat_condition(kernel, depth - 1), self.flat_condition(kernel, depth - 1));
                format!("({}{left} {} {right})", self.dice.pick(&["", "", "!"]), self.dice.pick(&["&&", "||", "!="]))
            }
            2 => self.dice.pick(&["(shift > 1)", "(i > shift)", "(i & 1 == 0)"]).to_owned(),
            _ if ty == BOOL => self.flat_value(kernel, &ty, -1),
            _ => {
                let (left, right) = (self.flat_value(kernel, &ty, -1), self.flat_value(kernel, &ty, 0));
                format!("({left} {} {right})", self.dice.pick(&["<", "<=", ">", ">=", "==", "!="]))
            }
        }
    }

    /// Below a depth of 0 it is an element.
    fn flat_value(&self, kernel: &mut Kernel, ty: &Ty, depth: i32) -> String {
        let array = self.dice.pick(&[0, 1, 2]);
        let array = if kernel.tables[array].number == *ty || self.dice.percent(25) { array } else { 2 - array / 2 * 2 };
        let from = kernel.tables[array].number.clone();
        let converted = |value: String, from: &Ty| match (*from == BOOL, *ty == BOOL) {
            _ if from == ty => value,
            (true, _) => format!("({value} as u8 as {ty})"),
            (_, true) => format!("({value} > 1 as {from})"),
            _ => format!("({value} as {ty})"),
        };
        let mut operand = |ty: &Ty| self.flat_value(kernel, ty, depth - 1);
        match if depth < 0 { 0 } else { self.dice.range(0..=if depth == 0 { 6 } else { 21 }) } {
            0..=2 => converted(self.flat_element(kernel, array), &from),
            3 | 4 => format!("({})", self.literal(ty)),
            5 => converted("k".to_owned(), &kernel.tables[0].number),
            6 => converted("i".to_owned(), &I64),
            _ if *ty == BOOL => self.flat_condition(kernel, depth - 1),
            7 if self.dice.percent(50) => converted(operand(&from), &from),
            7 => converted(operand(&I64), &I64),
            8 | 9 => {
                let (then, otherwise) = (operand(ty), operand(ty));
                format!("(if {} {{ {then} }} else {{ {otherwise} }})", self.flat_condition(kernel, 0))
            }
            10 | 11 => {
                let (x, low, high) = (operand(ty), self.literal(ty), self.dice.pick(&[self.literal(ty), operand(ty)]));
                let comparison = self.dice.pick(&["<", "<=", ">"]);
                format!(
                    "({{ let x = {x}; if x {comparison} {low} {{ {low} }} else if x > {high} {{ {high} }} else {{ x }} }})"
                )
            }
            12 if ty.is_float() => format!("{}.{}()", operand(ty), self.dice.pick(&["sqrt", "abs", "floor"])),
            12 => format!("({}{})", if limits(ty).0 < 0 && self.dice.percent(50) { "-" } else { "!" }, operand(ty)),
            _ if ty.is_float() => {
                format!("({} {} {})", operand(ty), self.dice.pick(&["+", "-", "*", "/"]), operand(ty))
            }
            13 | 14 => {
                let count = self.dice.pick(&["1", "3", "7", "9", "31", "35", "shift"]);
                format!("({} {} {count})", operand(ty), self.dice.pick(&["<<", ">>"]))
            }
            15..=17 => {
                let divisor = self.dice.pick(&[2, 3, 4, 5, 7, 9, 10, 64, 255, limits(ty).1]);
                let dividend =
                    if self.dice.percent(30) { format!("({} & {})", operand(ty), limits(ty).1) } else { operand(ty) };
                format!("({dividend} {} {divisor})", self.dice.pick(&["/", "%", "*"]))
            }
            _ => format!("({} {} {})", operand(ty), self.dice.pick(&["+", "+", "-", "*", "&", "|", "^"]), operand(ty)),
        }
    }
}
