//! Reads that are safe only for some arguments: through the payload of one variant, or of an element.
//!
//! Each takes the type arguments of the calls. Its parameters and statements may name `T0` if there is one.

use itertools::Itertools;

use super::Generator;
use super::bounds::SUM;
use super::guards::Subject;
use super::types::{Kind, OPTION};
use crate::ty::{BOOL, Head, I64, STR, Ty};

/// Indices that no array has, on both sides of what fits an instruction's offset.
const FAR: [i64; 4] = [1000, 100_000_000, 1_000_000_000, 1 << 40];

impl Generator<'_> {
    pub(super) fn variant_subject(&mut self, args: &[Ty]) -> Subject {
        let ty = self.enum_of_references(args.len());
        self.enter(vec![vec![SUM]; args.len()]);
        let variants = self.variants(&ty);
        let wanted = self.dice.recent(variants.iter().positions(|fields| !fields.is_empty())).expect("one has fields");
        let other = (wanted + self.dice.range(1..=variants.len() - 1)) % variants.len();

        let mut subject = Subject::default();
        let is_flagged = self.dice.percent(25);
        let holder = if is_flagged || self.dice.percent(75) { ty.clone() } else { Ty::of(Head::Array, ty.clone()) };
        let place = if holder == ty { "e" } else { "e[1]" };
        let names =
            |prefix: &str, index: usize| (0..variants[index].len()).map(|at| format!("{prefix}{at}")).collect_vec();
        let pattern = self.variant(&ty, wanted, &names("p", wanted));
        subject.test = format!("(match {place} {{ {pattern} => true, _ => false }})");
        if is_flagged {
            // The tag is then a copy of the flag, and a test of either serves for both.
            let [yes, no] = [("a", wanted), ("b", other)].map(|(prefix, index)| {
                subject.params.extend(names(prefix, index).into_iter().zip(variants[index].clone()));
                format!("{}::{}", ty.path(), self.variant(&ty, index, &names(prefix, index)))
            });
            subject.params.push(("flag".to_owned(), BOOL));
            subject.opening = format!("let e = if flag {{ {yes} }} else {{ {no} }};\n");
            subject.test = self.dice.pick(&["flag".to_owned(), subject.test]);
        } else {
            subject.params.push(("e".to_owned(), holder.clone()));
        }
        let field = self.dice.range(0..=variants[wanted].len() - 1);
        let read = self.read_through(&format!("p{field}"), &variants[wanted][field]);
        let otherwise = self.dice.pick(&["0", "panic(\"another variant\")"]);
        subject.read = format!("(match {place} {{\n{pattern} => {read},\n_ => {otherwise},\n}})");

        self.enter(Vec::new());
        let ty = ty.substitute(args);
        for index in [wanted, other] {
            let values = if is_flagged {
                let payloads = subject.params.split_last().expect("there is a flag").1;
                let payloads = payloads.iter().map(|(_, ty)| self.expression(&ty.substitute(args), 0));
                payloads.chain([format!("opaque({})", index == wanted)]).collect()
            } else {
                let fields = self.expressions(&self.variants(&ty)[index], 0);
                let value = format!("{}::{}", ty.path(), self.variant(&ty, index, &fields));
                vec![if place == "e" { value } else { format!("Array::filled(2, {value})") }]
            };
            subject.cases.push((values, index == wanted));
        }
        subject
    }

    /// An enum whose variants hold references to objects of several kinds in one place.
    fn enum_of_references(&mut self, params: usize) -> Ty {
        if self.dice.percent(35) {
            return Ty::of(OPTION, self.referring_type(params));
        }
        let payload = |this: &mut Self| (0..this.dice.pick(&[1, 1, 2])).map(|_| this.referring_type(params)).collect();
        let mut variants: Vec<Vec<Ty>> = (0..self.dice.range(2..=3)).map(|_| payload(self)).collect();
        if self.dice.percent(30) {
            variants.insert(0, Vec::new());
        }
        if self.dice.percent(20) {
            // With these it has too many parts for registers.
            variants.push(vec![I64; 9]);
        }
        self.add_type(Kind::Enum, params, variants)
    }

    /// A type that is a reference, or under some strategies a box.
    fn referring_type(&mut self, params: usize) -> Ty {
        self.enter(vec![vec![SUM]; params]);
        match self.dice.range(0..=9) {
            0..=2 if params > 0 => Ty::param(0),
            0..=3 => {
                let fields =
                    (0..self.dice.range(1..=3)).map(|_| self.dice.pick(&[self.any_prim(), I64, STR])).collect();
                self.add_type(Kind::Class, 0, vec![fields])
            }
            4 => STR,
            5 => Ty::of(self.dice.pick(&[Head::Flat, Head::Array]), self.any_prim()),
            6 => Ty::of(Head::Fn, self.any_prim()),
            7 => Ty::of(OPTION, self.any_prim()),
            _ => self.any_type(1),
        }
    }

    /// An `i64` that is read through a value, mostly without a call.
    fn read_through(&mut self, place: &str, ty: &Ty) -> String {
        if (ty.is_array() || *ty == STR) && self.dice.percent(50) {
            return format!("{place}.len()");
        }
        match self.dice.recent(self.parts(place, ty)).filter(|_| self.dice.percent(80)) {
            Some(part) => self.read_through(&part.text, &part.ty),
            None => self.sum(place, ty, "2", 2),
        }
    }

    pub(super) fn element_subject(&mut self, args: &[Ty]) -> Subject {
        let mut subject = Subject::default();
        let length = self.dice.range(1..=8);
        self.enter(vec![vec![SUM]; args.len()]);
        let (array, element) = if self.dice.percent(30) {
            (format!("{:?}", &"abcdefgh"[..length as usize]), Ty::prim("u8"))
        } else {
            let element =
                if args.is_empty() { self.dice.pick(&[self.any_prim(), self.any_type(1)]) } else { Ty::param(0) };
            subject.params.push(("x".to_owned(), element.clone()));
            let is_flat = matches!(element.head, Head::Prim(_)) && self.dice.percent(50);
            (if is_flat { format!("[x; {length}]") } else { format!("Array::filled({length}, x)") }, element)
        };
        subject.opening = format!("let a = {}({array});\n", if self.dice.percent(30) { "opaque" } else { "" });

        let distance = self.dice.pick(&[0, 1, self.dice.pick(&FAR), self.dice.pick(&FAR)]);
        let outside = self.dice.pick(&[length + distance, -1 - distance]);
        let is_constant = self.dice.percent(35);
        let index = if is_constant { format!("({outside}i64)") } else { "i".to_owned() };
        subject.read = self.read_through(&format!("a[{index}]"), &element);
        let [above, below] = [format!("({index} >= 0)"), format!("({index} < a.len())")];
        // Half of the test may stand before the loop.
        let (early, late) = if outside < 0 { (below, above) } else { (above, below) };
        let is_implied = !is_constant && self.dice.percent(50);
        subject.test = match self.dice.range(if is_implied { 1..=7 } else { 0..=2 }) {
            // A test of a constant would be folded, and take the read with it.
            _ if is_constant && self.dice.percent(75) => "(k < stop)".to_owned(),
            0 => format!("({early} && {late})"),
            1 => format!("(({index} as u64) < (a.len() as u64))"),
            _ => {
                subject.opening += &format!("if !{early} {{ return 0; }}\n");
                late
            }
        };

        // The check of another array, which is no longer, may stand for the test.
        subject
            .params
            .extend([("rows".to_owned(), Ty::of(Head::Array, Ty::of(Head::Flat, I64))), ("i".to_owned(), I64)]);
        let others = ["rows[k]".to_owned(), "rows[2 - k]".to_owned(), "rows[0]".to_owned(), format!("[k; {length}]")];
        let others = others.iter().filter(|_| is_implied);
        subject.implying = others.map(|other| format!("total += {other}[i];\n")).collect();

        self.enter(Vec::new());
        let inside = (!is_constant).then(|| (self.dice.range(0..=length - 1), true));
        for (index, is_safe) in inside.into_iter().chain([(outside, false)]) {
            let element = subject.params.iter().filter(|(name, _)| name == "x");
            let mut values = element.map(|(_, ty)| self.expression(&ty.substitute(args), 0)).collect_vec();
            values.extend([format!("Array::filled(3, [5; {length}])"), format!("opaque({index}i64)")]);
            subject.cases.push((values, is_safe));
        }
        subject
    }
}
