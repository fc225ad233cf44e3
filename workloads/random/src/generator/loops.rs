//! Loops and indices: the forms from which an optimizer removes checks, and their twins that are off by one.

use super::numbers::limits;
use super::scope::Access;
use super::topics::Topic;
use super::{Generator, MIN_LENGTH};
use crate::ty::{Head, I64, Ty};

/// The values that a loop's counter takes: from `first` up to, but without, `end`.
struct Span {
    ty: Ty,
    first: String,
    end: String,
}

impl Generator<'_> {
    /// A few turns, often at the very edge of the counter's type.
    pub(super) fn counted_loop(&mut self, depth: i32) -> String {
        let (ty, turns) = (self.any_integer(), self.dice.range(0..=5));
        let (least, greatest) = limits(&ty);
        let first = self.dice.pick(&[0, 0, 0, 1, least.max(-2), least, greatest - turns]);
        let [first, end] = [first, first + turns].map(|bound| match self.dice.percent(35) {
            true => format!("opaque({bound}{ty})"),
            false => format!("({bound}{ty})"),
        });
        if self.tries(Topic::Conveniences, 30) {
            return self.nested(|this| {
                let (label, i) = (this.enter_loop(), this.variable(&ty, Access::Read));
                format!("{label}for {i} in {first}..={end} {}\n", this.plain_block(depth))
            });
        }
        self.looping(&Span { ty, first, end }, |this, _| this.plain_block(depth))
    }

    /// A loop from 0 up to a variable.
    pub(super) fn loop_to(&mut self, end: &str, body: impl FnOnce(&mut Self, &str) -> String) -> String {
        self.looping(&Span { ty: I64, first: "0i64".to_owned(), end: end.to_owned() }, body)
    }

    /// Writes one of the loops that go over the span, with the block that `body` writes for the counter.
    fn looping(&mut self, span: &Span, body: impl FnOnce(&mut Self, &str) -> String) -> String {
        self.nested(|this| {
            let Span { ty, first, end } = span;
            let (i, next) = (this.variable(ty, Access::Read), this.fresh("n"));
            let label = this.enter_loop();
            let block = body(this, &i);
            // The step stands before the block, which may `continue`.
            match this.dice.range(0..=9) {
                0..=4 => format!("{label}for {i} in {first}..{end} {block}\n"),
                5 | 6 => {
                    let step = if *ty == I64 && end.contains("len") { this.dice.range(1..=3) } else { 1 };
                    let (start, turn) = (format!("let mut {next} = {first};"), format!("let {i} = {next};"));
                    format!("{start}\n{label}while {next} < {end} {{\n{turn}\n{next} += {step};\n{block}\n}}\n")
                }
                7 | 8 => {
                    let start = format!("let mut {next} = {end};");
                    format!("{start}\n{label}while {next} > {first} {{\n{next} -= 1;\nlet {i} = {next};\n{block}\n}}\n")
                }
                _ => {
                    let (start, exit) =
                        (format!("let mut {next} = {first};"), format!("if {next} >= {end} {{ break; }}"));
                    format!("{start}\n{label}loop {{\n{exit}\nlet {i} = {next};\n{next} += 1;\n{block}\n}}\n")
                }
            }
        })
    }

    /// `a[..]`, at an index that is computed.
    pub(super) fn element(&mut self, array: &str, depth: i32) -> String {
        let (value, slip) = (self.expression(&I64, depth), self.slip());
        match self.dice.range(0..=5) {
            0 => format!("{array}[{value} & {}]", MIN_LENGTH - 1 + 4 * slip),
            1 => format!("{array}[(({value} as u64) % ({array}.len() as u64 + {slip})) as i64]"),
            2 => format!("{array}[{array}.len() - {}]", self.dice.range(1..=MIN_LENGTH) * (1 - slip)),
            3 if slip == 1 => format!("{array}[{value} % {array}.len()]"),
            4 if slip == 1 => format!("{array}[{value} >> 61]"),
            4 => format!("{array}[({value} as u8 >> 6) as i64]"),
            _ => format!("{array}[({value} % {MIN_LENGTH} + {MIN_LENGTH}) / 2 + {slip}]"),
        }
    }

    /// One where a hazard is taken, and else zero.
    fn slip(&self) -> i64 {
        if self.takes_hazard() { 1 } else { 0 }
    }

    pub(super) fn array_statement(&mut self, depth: i32) -> String {
        let known = self.place_where(|place| place.ty.is_array()).filter(|_| self.dice.percent(70));
        let ty = known.map_or_else(|| self.any_array(), |place| place.ty);
        let (array, mut text) = self.fixed_array(&ty);
        text += &match self.dice.range(0..=10) {
            0..=4 => self.walk(&array, &ty.args[0], depth),
            5 | 6 => self.copy(&array, &ty),
            7 => self.unreached_failure(&array, &ty.args[0]),
            _ => self.guarded_access(&array, &ty.args[0], depth),
        };
        text + &self.observation(&array, &ty)
    }

    fn any_array(&self) -> Ty {
        if self.dice.percent(45) {
            Ty::of(Head::Flat, self.any_prim())
        } else {
            Ty::of(Head::Array, self.makeable_type(1))
        }
    }

    /// An array in a variable that keeps it, often the same array as another variable's.
    fn fixed_array(&mut self, ty: &Ty) -> (String, String) {
        let value = self.expression(ty, 1);
        let name = self.variable(ty, Access::Read);
        let mut text = format!("let {name} = {value};\n");
        if ty.args[0].is_number() && self.dice.percent(50) {
            text += &format!("for j in 0..{name}.len() {{ {name}[j] += j as {}; }}\n", ty.args[0]);
        }
        (name, text)
    }

    /// Reads or writes an element, and leaves it in scope for the statements that follow.
    fn access(&mut self, element: &str, ty: &Ty) -> String {
        self.declare(element, ty, Access::Shared);
        if self.dice.percent(60) { self.assign(element, ty, 1) } else { self.bind(ty, element).1 }
    }

    /// A loop over `a[i + offset]`, for every `i` that keeps it in bounds.
    fn walk(&mut self, array: &str, element: &Ty, depth: i32) -> String {
        let offset = self.dice.pick(&[0, 0, 0, 1, -1, 2]);
        let (early, late) = if self.dice.percent(30) { (self.slip(), 0) } else { (0, self.slip()) };
        let first = format!("({}i64)", self.dice.pick(&[0, 0, 1]) - offset - early);
        let length = match self.place_where(|place| place.ty.is_array()) {
            Some(other) if self.takes_hazard() => format!("{}.len()", other.text),
            _ if self.dice.percent(15) => format!("{MIN_LENGTH}i64"),
            _ => format!("{array}.len()"),
        };
        let is_mirrored = self.dice.percent(15);
        self.looping(&Span { ty: I64, first, end: plus(&length, late - offset) }, |this, i| {
            let index = if is_mirrored { format!("{array}.len() - 1 - {}", plus(i, offset)) } else { plus(i, offset) };
            this.block(depth, |this| this.access(&format!("{array}[{index}]"), element))
        })
    }

    /// A loop that only moves elements, between two arrays that may be one.
    fn copy(&mut self, target: &str, ty: &Ty) -> String {
        let (source, text) = self.fixed_array(ty);
        let [to, from] = [(); 2].map(|()| self.dice.pick(&[0, 0, 1, 2]));
        let (count, slip) = (self.fresh("n"), self.slip() - to.max(from));
        let (a, b) = (format!("{target}.len()"), format!("{source}.len()"));
        let shorter = if self.takes_hazard() {
            self.dice.pick(&[a, b])
        } else {
            format!("if {a} < {b} {{ {a} }} else {{ {b} }}")
        };
        let span = Span { ty: I64, first: self.small(0, 1), end: plus(&count, slip) };
        let moving =
            self.looping(&span, |_, i| format!("{{\n{target}[{}] = {source}[{}];\n}}", plus(i, to), plus(i, from)));
        format!("{text}let {count} = {shorter};\n{moving}")
    }

    /// A loop with a step that is the same on every turn and would panic, so it must not move before the loop.
    /// The loop is left first, has no turns, or else prints before it panics.
    fn unreached_failure(&mut self, array: &str, element: &Ty) -> String {
        let (bad, value) = (self.fresh("n"), self.dice.pick(&["-1i64".to_owned(), format!("{array}.len()")]));
        let (end, before) = match self.dice.range(0..=2) {
            _ if self.takes_hazard() => ("3i64", "print(trace);".to_owned()),
            0 => ("0i64", String::new()),
            _ => ("3i64", format!("if opaque(true) {{ {}; }}", self.dice.pick(&["break", "continue"]))),
        };
        let span = Span { ty: I64, first: "0i64".to_owned(), end: format!("opaque({end})") };
        let failing = self.looping(&span, |this, _| {
            let step = match this.dice.percent(70) {
                true => this.access(&format!("{array}[{bad}]"), element),
                false => format!("note(7 {} ({bad} - {value}));\n", this.dice.pick(&["/", "%"])),
            };
            format!("{{\n{before}\n{step}{}}}", this.observe_some(0))
        });
        format!("let {bad} = opaque({value});\n{failing}")
    }

    /// An access under a test of its index, for each index around the array's ends or one from anywhere.
    fn guarded_access(&mut self, array: &str, element: &Ty, depth: i32) -> String {
        let guarded = |this: &mut Self, i: &str| {
            let (length, offset) = (format!("{array}.len()"), this.dice.pick(&[0, 0, 1, -1]));
            let index = plus(i, offset);
            let sound = [
                format!("{index} >= 0 && {index} < {length}"),
                format!("({index} as u64) < ({length} as u64)"),
                format!("!({i} < {} || {} <= {i})", -offset, plus(&length, -offset)),
                format!("{length} - 1 >= {index} && {index} > -1"),
            ];
            let unsound = [
                format!("{index} >= 0 && {index} <= {length}"),
                format!("{index} >= -1 && {index} < {length}"),
                format!("{index} < {length}"),
                format!("{i} >= 0 && {} < {length}", plus(i, offset + 1)),
                format!("({index} as i32) >= 0 && ({index} as i32) < ({length} as i32)"),
                format!("{index} >= 0 && {index} != {length}"),
            ];
            let test = this.dice.pick(if this.takes_hazard() { &unsound } else { &sound[..] });
            format!("if {test} {}\n", this.block(depth, |this| this.access(&format!("{array}[{index}]"), element)))
        };
        if self.dice.percent(60) {
            let span = Span { ty: I64, first: self.small(-2, 0), end: format!("({array}.len() + 2)") };
            return self.looping(&span, |this, i| format!("{{\n{}}}", guarded(this, i)));
        }
        let edge = self.dice.pick(&[i64::MAX, i64::MIN, 1 << 32, -1, 0]);
        let value = if self.dice.percent(50) { format!("opaque({edge}i64)") } else { self.expression(&I64, 2) };
        let i = self.variable(&I64, Access::Read);
        format!("let {i} = {value};\n{}", guarded(self, &i))
    }
}

fn plus(value: &str, offset: i64) -> String {
    match offset {
        0 => value.to_owned(),
        1.. => format!("({value} + {offset})"),
        _ => format!("({value} - {})", -offset),
    }
}
