//! Loops over flat arrays, as an optimizer vectorizes, unrolls and versions them.
//!
//! A function with one such loop is called with ranges that are empty, short, odd and long, on arrays that just hold
//! what it reaches and that may be one and the same. A call that passes an end by one is left for the end of the program.

use itertools::Itertools;

use super::Generator;
use super::flat_steps::{Index, Kernel, TOTALS, Table};
use crate::ty::Ty;

/// A growable array's accessors, which test the size before the array's length is checked.
const ROW: &str = "class NAME<T> { items: Array<T>, size: i64 }
impl<T> NAME<T> {
#[inline] fn len(self) -> i64 { self.size }
#[inline] fn get(self, i: i64) -> T { if i >= self.size { panic(\"row\"); } self.items[i] }
#[inline] fn set(self, i: i64, x: T) { if i >= self.size { panic(\"row\"); } self.items[i] = x; }
}";

/// What a call passes besides the arrays.
#[derive(Clone, Copy)]
struct Span {
    from: i64,
    count: i64,
    shift: i64,
}

impl Generator<'_> {
    /// Returns statements that call the function.
    pub(super) fn declare_flat_loop(&mut self) -> String {
        let numbers = ["u8", "i32", "i32", "i64", "u64", "f32", "f32", "f64", "bool"].map(Ty::prim);
        let first = self.dice.pick(&numbers);
        let second = if self.dice.percent(50) { first.clone() } else { self.dice.pick(&numbers) };
        let main = self.declare_table(first);
        let other = self.declare_table(second);
        let mut kernel = Kernel { tables: [main.clone(), main, other], indices: Vec::new(), results: Vec::new() };

        let steps = (0..self.dice.pick(&[1, 1, 1, 2, 2, 3])).map(|_| self.flat_step(&mut kernel)).join("");
        let fixed = self.dice.percent(15).then(|| self.dice.pick(&[2, 3, 4, 8, 16, 19, 32]));
        let mut body = self.flat_loop(&steps, fixed);
        if self.dice.percent(35) {
            body = format!("for round in 0..opaque(2) {{\n{body}}}\n");
        }
        let declarations = self.declare_results(&kernel);
        let notes = kernel.results.iter().map(|(name, ty)| note(name, ty)).join("");
        let (name, [a, b, c]) = (self.fresh("flat"), &kernel.tables);
        let params = format!("a: {}, b: {}, c: {}, from: i64, to: i64, shift: i64, k: {}", a.ty, b.ty, c.ty, a.number);
        self.emit(&format!("#[noinline]\nfn {name}({params}) {{\n{declarations}{body}{notes}}}"));

        let span = |this: &Self| Span {
            from: if fixed.is_some() { 0 } else { this.dice.pick(&[0, 0, 1, 2, 5]) },
            count: fixed.unwrap_or_else(|| this.dice.pick(&[0, 1, 3, 4, 7, 8, 15, 16, 17, 31, 32, 33, 37])),
            shift: this.dice.pick(&[0, 1, 1, 2, 3, 4, 15, 16, 40]),
        };
        if self.dice.percent(15) {
            let finale = self.flat_call(&name, &kernel, span(self), -1);
            self.finales.push(finale);
        }
        (0..3).map(|_| self.flat_call(&name, &kernel, span(self), self.dice.pick(&[0, 0, 0, 1]))).join("")
    }

    /// Returns the statements that start the variables, and the object that has the fields.
    fn declare_results(&mut self, kernel: &Kernel) -> String {
        let (mut text, mut fields, mut values) = (String::new(), String::new(), String::new());
        for (name, ty) in &kernel.results {
            match name.strip_prefix(TOTALS) {
                Some(field) => {
                    fields += &format!("{field}: {ty}, ");
                    values += &format!("{field}: {}, ", self.literal(ty));
                }
                None => text += &format!("let mut {name} = {};\n", self.literal(ty)),
            }
        }
        if !fields.is_empty() {
            let class = self.fresh("Totals");
            self.emit(&format!("class {class} {{ {fields}}}"));
            text += &format!("let totals = opaque({class} {{ {values}}});\n");
        }
        text
    }

    /// Declares the functions that make and observe an array of this number, or of structs of it.
    fn declare_table(&mut self, number: Ty) -> Table {
        let name = self.fresh("table");
        let count = self.dice.pick(&[0, 0, 0, 0, 0, 0, 2, 3, 4]);
        let fields = ["x", "y", "z", "w"][..count].to_vec();
        let label = if count > 0 && self.dice.percent(15) { ("label: str, ", "label: \"l\", ") } else { ("", "") };
        let mut element = number.to_string();
        if count > 0 {
            element = self.fresh("Flat");
            self.emit(&format!(
                "struct {element} {{ {}{} }}",
                label.0,
                fields.iter().map(|it| format!("{it}: {number}")).join(", ")
            ));
        }
        let mut table = Table {
            opening: format!("{element} {{ {}", label.1),
            name: name.clone(),
            ty: String::new(),
            number,
            fields,
        };
        let value = table.element(|field| format!("{name}_number(i * 4 + {field} + seed)"));
        let zero = table.element(|_| format!("{name}_number(0)"));
        let empty;
        (table.ty, empty) = match self.dice.range(0..=3) {
            0 => {
                let row = self.fresh("Row");
                self.emit(&ROW.replace("NAME", &row));
                (
                    format!("{row}<{element}>"),
                    format!("{row} {{ items: Array::filled(n + seed % 3, {zero}), size: n }}"),
                )
            }
            1 if count == 0 => (format!("[{element}]"), format!("[{zero}; n]")),
            _ => (format!("Array<{element}>"), format!("Array::filled(n, {zero})")),
        };
        let Table { ty, number, .. } = &table;
        let usual = match number.to_string().as_str() {
            "bool" => "n * n % 7 < 2".to_owned(),
            _ if number.is_float() => format!("(n * n % 41 - 20) as {number} / 4.0"),
            _ => format!(
                "(n * n * {} % {} - 4) as {number}",
                self.dice.pick(&[1, 2654435761i64]),
                self.dice.pick(&[13, 1i64 << 40])
            ),
        };
        let odd = if number.is_float() && self.dice.percent(50) {
            format!("0.0{number} / 0.0")
        } else {
            self.literal(number)
        };
        let choice = format!(
            "if n % 23 == 22 {{ {odd} }} else if n % 19 == 18 {{ {} }} else {{ {usual} }}",
            self.literal(number)
        );
        let notes = table.paths().map(|path| note(&format!("t[i]{path}"), number)).join("");
        self.emit(&format!(
            "#[noinline]\nfn {name}_number(n: i64) -> {number} {{ {choice} }}\n\
             #[noinline]\nfn {name}(n: i64, seed: i64) -> {ty} {{\nlet t = {empty};\nfor i in 0..n {{ t[i] = {value}; }}\nt\n}}\n\
             #[noinline]\nfn {name}_note(t: {ty}) {{\nfor i in 0..t.len() {{\n{notes}}}\n}}"
        ));
        table
    }

    /// One of the loops in which `i` takes the values of `from..to`.
    fn flat_loop(&self, steps: &str, count: Option<i64>) -> String {
        let (from, to) = count.map_or(("from", "to".to_owned()), |count| ("0", count.to_string()));
        let looping = |start: &str, test: &str, next: &str| {
            format!("let mut n = {start};\nwhile {test} {{\nlet i = n;\n{steps}n = {next};\n}}\nnote(n);\n")
        };
        match self.dice.range(0..=13) {
            0 => format!("for i in {from}..={to} - 1 {{\n{steps}}}\n"),
            1 => looping(from, &format!("n != {to}"), "n + 1"),
            2 => looping(from, &format!("n < {to} && n < a.len()"), "n + 1"),
            3 => looping(from, &format!("n < {to}"), &format!("n + {}", self.dice.range(2..=3))),
            4 | 5 => looping(&format!("{to} - 1"), &format!("n >= {from}"), "n - 1"),
            6 => looping(from, &format!("(n as u64) < ({to} as u64)"), "n + 1"),
            7 => {
                // The counter ends at the greatest integer or starts at the least, and the index is far from it.
                let far = self.dice.pick(&[format!("{} - {to}", i64::MAX), format!("{} - {from}", i64::MIN)]);
                format!("let far = opaque({far});\nfor n in far + {from}..far + {to} {{\nlet i = n - far;\n{steps}}}\n")
            }
            8 => {
                // The test seems to end the loop within a few iterations, but the counter wraps and it holds on.
                let (start, test, step) = self.dice.pick(&[
                    ("5u64".to_owned(), "> 0".to_owned(), "- 2"),
                    (format!("{}", i64::MAX - 2), format!("<= {}", i64::MAX), "+ 1"),
                    (format!("{}", i64::MAX - 4), format!("< {}", i64::MAX), "+ 3"),
                ]);
                let bounded = format!("if n >= {to} {{ break; }}\n{steps}fuel = fuel {step};\n");
                let counting = format!("let mut n = {from};\nwhile fuel {test} {{\nlet i = n;\n{bounded}n += 1;\n}}\n");
                format!("let mut fuel = {start};\n{counting}note(n);\n")
            }
            _ => format!("for i in {from}..{to} {{\n{steps}}}\n"),
        }
    }

    /// Each array has so many elements more than the loop reaches.
    fn flat_call(&self, name: &str, kernel: &Kernel, span: Span, spare: i64) -> String {
        let Span { from, count, shift } = span;
        let ends = kernel.indices.iter().cartesian_product([from, from + count.max(1) - 1]);
        let reached = ends.map(|(index, i): (&Index, i64)| index.at(i, from + count, shift));
        let length = reached.max().unwrap_or(0) + 1 + spare;
        let [a, _, c] = &kernel.tables;
        let make = |table: &Table| format!("{}({length}, {})", table.name, self.dice.range(0..=99));
        let b = if self.dice.percent(40) { "a".to_owned() } else { make(a) };
        let k = self.dice.pick(&[self.literal(&a.number), format!("{}_number({})", a.name, self.dice.pick(&[18, 22]))]);
        let arguments = format!("{from}, {}, {shift}, {k}", from + count);
        let (first, third) = (&a.name, &c.name);
        format!(
            "{{\nlet a = {};\nlet b = {b};\nlet c = {};\n{name}(a, b, c, {arguments});\n{first}_note(a);\n{first}_note(b);\n{third}_note(c);\n}}\n",
            make(a),
            make(c)
        )
    }
}

/// A statement that shows every bit of the number.
fn note(value: &str, ty: &Ty) -> String {
    if ty.is_float() {
        format!("note(({value} as f64).to_bits() as i64 % 1000000007);\n")
    } else {
        format!("note({value} as i64);\n")
    }
}
