//! Nested patterns, and the statements that take them.

use itertools::Itertools;

use super::Generator;
use super::numbers::limits;
use super::scope::Access;
use super::types::Kind;
use crate::ty::{BOOL, Head, STR, Ty};

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// It cannot fail.
    Sure,
    /// It may fail.
    Testing,
    /// It may fail and binds nothing, as suits an alternative.
    Unbinding,
}

impl Generator<'_> {
    /// A pattern that cannot fail, whose names come into scope.
    pub(super) fn sure_pattern(&mut self, ty: &Ty) -> String {
        self.pattern(ty, Style::Sure, 2)
    }

    fn pattern(&mut self, ty: &Ty, style: Style, depth: u32) -> String {
        let is_open = depth == 0 || self.dice.percent(if depth > 2 { 0 } else { 25 });
        if !is_open && style != Style::Sure {
            if self.dice.percent(15) {
                return self.alternatives(ty, style, depth - 1);
            }
            if let Some(literal) = self.literal_pattern(ty) {
                return literal;
            }
        }
        let variants = self.variants(ty);
        if !is_open && !variants.is_empty() && (style != Style::Sure || self.kind(ty) != Some(Kind::Enum)) {
            let index = self.dice.range(0..=variants.len() - 1);
            // A wide pattern that tests every field would never match.
            let chance = 250 / variants[index].len().max(1) as u32;
            let fields = variants[index].iter().map(|field| match self.dice.percent(chance) {
                true => self.pattern(field, style, depth - 1),
                false => "_".to_owned(),
            });
            let fields = fields.collect_vec();
            return self.compound_pattern(ty, index, &fields);
        }
        if style == Style::Unbinding || self.dice.percent(20) {
            "_".to_owned()
        } else {
            self.variable(ty, Access::Read)
        }
    }

    /// `A | B`, where both bind nothing, or each binds one name in a place of its own.
    fn alternatives(&mut self, ty: &Ty, style: Style, depth: u32) -> String {
        let variants = self.variants(ty);
        let fields =
            variants.iter().enumerate().flat_map(|(index, fields)| (0..fields.len()).map(move |at| (index, at)));
        let twins = fields.tuple_combinations().filter(|&((a, i), (b, j))| variants[a][i] == variants[b][j]);
        let Some((first, second)) = self.dice.recent(twins).filter(|_| style == Style::Testing) else {
            return format!(
                "{} | {}",
                self.pattern(ty, Style::Unbinding, depth),
                self.pattern(ty, Style::Unbinding, depth)
            );
        };
        let name = self.variable(&variants[first.0][first.1], Access::Read);
        let alternative = |(index, at): (usize, usize)| {
            let mut fields = variants[index].iter().map(|ty| self.pattern(ty, Style::Unbinding, depth)).collect_vec();
            fields[at] = name.clone();
            self.compound_pattern(ty, index, &fields)
        };
        [first, second].map(alternative).join(" | ")
    }

    fn literal_pattern(&self, ty: &Ty) -> Option<String> {
        if ty.is_integer() && self.dice.percent(60) {
            let (least, greatest) = limits(ty);
            let (low, high) = (self.dice.pick(&[least, least.max(-1), 0, 2]), self.dice.pick(&[2, 5, 127, greatest]));
            return Some(format!("{low}..={high}"));
        }
        (ty.is_integer() || *ty == BOOL || *ty == STR).then(|| self.literal(ty))
    }

    fn compound_pattern(&self, ty: &Ty, index: usize, fields: &[String]) -> String {
        let Head::Named(named) = ty.head else { return format!("({})", fields.join(", ")) };
        if self.kind(ty) == Some(Kind::Enum) {
            let prefix = if self.dice.percent(25) { format!("D{named}::") } else { String::new() };
            return prefix + &self.variant(ty, index, fields);
        }
        let listed = fields.iter().enumerate().filter(|(_, field)| *field != "_");
        let mut listed = listed.map(|(at, field)| format!("f{at}: {field}")).collect_vec();
        if listed.len() < fields.len() {
            listed.push("..".to_owned());
        }
        format!("D{named} {{ {} }}", listed.join(", "))
    }

    /// Patterns that cover the type between them, without a `_` for the rest.
    fn covering(&self, ty: &Ty, depth: u32) -> Vec<String> {
        if *ty == BOOL {
            return vec!["true".to_owned(), "false".to_owned()];
        }
        if ty.is_integer() {
            let ((least, greatest), middle) = (limits(ty), self.dice.range(1..=5));
            return vec![
                format!("{least}..={}", middle - 1),
                middle.to_string(),
                format!("{}..={greatest}", middle + 1),
            ];
        }
        let variants = self.variants(ty);
        if depth == 0 || variants.is_empty() {
            return vec!["_".to_owned()];
        }
        let mut patterns = Vec::new();
        for (index, types) in variants.iter().enumerate() {
            let mut fields = vec!["_".to_owned(); types.len()];
            let Some(at) = self.dice.recent(0..types.len()) else {
                patterns.push(self.compound_pattern(ty, index, &fields));
                continue;
            };
            for inner in self.covering(&types[at], depth - 1) {
                fields[at] = inner;
                patterns.push(self.compound_pattern(ty, index, &fields));
            }
        }
        patterns
    }

    /// A type that a pattern can take apart or test, and a value of it.
    fn matched(&mut self, depth: i32) -> (Ty, String) {
        let is_fit = |ty: &Ty| !self.variants(ty).is_empty() || ty.is_integer() || *ty == STR;
        let ty = (0..6).map(|_| self.makeable_type(2)).find(is_fit).unwrap_or(BOOL);
        let value = self.expression(&ty, depth);
        (ty, value)
    }

    /// A `match` with guards, whose arms `arm` writes.
    pub(super) fn full_matching(&mut self, depth: i32, mut arm: impl FnMut(&mut Self) -> String) -> String {
        let (ty, value) = self.matched(depth);
        let mut text = format!("match {value} {{\n");
        for _ in 0..self.dice.range(1..=3) {
            text += &self.nested(|this| {
                let pattern = this.pattern(&ty, Style::Testing, 3);
                let guard = if this.dice.percent(30) { format!(" if {}", this.condition(0)) } else { String::new() };
                format!("{pattern}{guard} => {},\n", arm(this))
            });
        }
        let rest = self.covering(&ty, self.dice.range(0..=2));
        let (first, second) = rest.split_at(rest.len() / 2);
        for patterns in [first, second].into_iter().filter(|patterns| !patterns.is_empty()) {
            text += &format!("{} => {},\n", patterns.join(" | "), arm(self));
        }
        text + "}"
    }

    pub(super) fn pattern_statement(&mut self, depth: i32) -> Option<String> {
        let testing = |this: &mut Self, ty: &Ty| this.pattern(ty, Style::Testing, 3);
        // The pattern is written with the block, which alone sees its names.
        let tested_block = |this: &mut Self, ty: &Ty| {
            this.nested(|this| {
                let (outer, pattern) = (this.scope.places.len(), testing(this, ty));
                let observations = this.observe_some(outer);
                (pattern, this.block(depth, |_| observations))
            })
        };
        let (ty, value) = self.matched(depth - 1);
        Some(match self.dice.range(0..=3) {
            0 => {
                let (pattern, block) = tested_block(self, &ty);
                format!("if let {pattern} = {value} {block} else {}\n", self.plain_block(0))
            }
            1 => {
                // The value stands in the loop's condition, from which no jump may leave.
                let (subject, rounds, next) = (self.fresh("n"), self.fresh("n"), self.expression(&ty, 0));
                let (pattern, block) = self.nested(|this| {
                    this.scope.loops += 1;
                    tested_block(this, &ty)
                });
                let step = format!("{rounds} += 1;\nif {rounds} > 2 {{ break; }}\n{subject} = {next};");
                let opening = format!("let mut {subject} = {value};\nlet mut {rounds} = 0;");
                format!("{opening}\nwhile let {pattern} = {subject} {{\n{step}\n{block}\n}}\n")
            }
            2 => {
                let jump = self.jump()?;
                format!("let ({}) = {value} else {{\n{jump};\n}};\n", testing(self, &ty))
            }
            _ => format!("let {} = {value};\n", self.pattern(&ty, Style::Sure, 3)),
        })
    }
}
