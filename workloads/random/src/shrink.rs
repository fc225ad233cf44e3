//! Cuts a program down by editing its text. The checker and the interpreter say which edits leave a program.

use std::cmp::Reverse;
use std::ops::Range;

use monobox_lang::tree::{Body, Expr, Program, Span};
use monobox_lang::types::{Head, Prim};

use crate::{Answer, Sample};

struct Edit {
    unit: usize,
    range: Range<usize>,
    replacement: String,
}

/// A program for which `still_fails` holds, and from which no single edit leads to a shorter such one.
pub fn shrink(mut sample: Sample, mut still_fails: impl FnMut(&Sample, &Answer) -> bool) -> Sample {
    let mut is_kept = |smaller: &Sample| smaller.answer().is_ok_and(|answer| still_fails(smaller, &answer));
    if let Some(merged) = Some(merged(&sample)).filter(&mut is_kept) {
        sample = merged;
    }
    loop {
        let before = sample.clone();
        for edits_of in [line_edits, expression_edits] {
            // An edit that has failed is likely to fail again, so a pass goes on from where it succeeded.
            let mut tried = 0;
            while let Some((skipped, smaller)) = {
                let mut edits = edits_of(&sample);
                edits.sort_by_key(|edit| Reverse(edit.range.len() - edit.replacement.len()));
                let edited = edits.iter().skip(tried).map(|edit| edit.apply(&sample));
                edited.enumerate().find(|(_, smaller)| is_kept(smaller))
            } {
                (sample, tried) = (smaller, tried + skipped);
            }
        }
        if sample == before {
            return sample;
        }
    }
}

impl Edit {
    fn apply(&self, sample: &Sample) -> Sample {
        let mut edited = sample.clone();
        edited.units[self.unit].1.replace_range(self.range.clone(), &self.replacement);
        edited
    }
}

/// All units as one.
fn merged(sample: &Sample) -> Sample {
    let lines = sample.units.iter().flat_map(|(_, text)| text.split_inclusive('\n'));
    let text = lines.filter(|line| !line.starts_with("use ")).collect();
    Sample { units: vec![(sample.root().0.clone(), text)], needs: sample.needs }
}

/// Takes out each line, with all lines up to the one that closes its braces and with an attribute before it.
fn line_edits(sample: &Sample) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (unit, (_, text)) in sample.units.iter().enumerate() {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let mut start = 0;
        for (index, first) in lines.iter().enumerate() {
            let (mut end, mut open) = (start, 0);
            for line in &lines[index..] {
                end += line.len();
                open += line.matches('{').count() as isize - line.matches('}').count() as isize;
                if open == 0 {
                    edits.push(Edit { unit, range: start..end, replacement: String::new() });
                }
                if open <= 0 && !line.trim_start().starts_with('#') {
                    break;
                }
            }
            start += first.len();
        }
    }
    edits
}

/// Replaces each expression by a shorter one of its type.
fn expression_edits(sample: &Sample) -> Vec<Edit> {
    let Ok(program) = sample.check() else { return Vec::new() };
    let mut edits = Vec::new();
    for body in program.functions.iter().filter_map(|function| function.body.as_ref()) {
        for expr in &body.exprs {
            let Span { unit, start, end } = expr.span;
            let unit = sample.units.iter().position(|(name, _)| *name == program.units[unit].name);
            let (unit, range) = (unit.expect("a unit has a text"), start as usize..end as usize);
            let shorter = replacements(&program, body, expr).into_iter().filter(|text| text.len() < range.len());
            edits.extend(shorter.map(|replacement| Edit { unit, range: range.clone(), replacement }));
        }
    }
    edits
}

fn replacements(program: &Program, body: &Body, expr: &Expr) -> Vec<String> {
    let mut texts = match program.types.head(expr.ty) {
        Head::Prim(Prim::Bool) => vec!["true".to_owned(), "false".to_owned()],
        Head::Prim(prim) if prim.is_float() => vec![format!("1.0{}", prim.name())],
        Head::Prim(prim) => vec!["0".to_owned(), "1".to_owned(), format!("1{}", prim.name())],
        Head::Str => vec!["\"\"".to_owned()],
        _ => Vec::new(),
    };
    let mut parts = Vec::new();
    expr.kind.for_each_child(|child| parts.push(child));
    for child in parts.clone() {
        body[child].kind.for_each_child(|grandchild| parts.push(grandchild));
    }
    let of_its_type = parts.into_iter().map(|part| &body[part]).filter(|part| part.ty == expr.ty);
    texts.extend(of_its_type.map(|part| program.source(part.span).to_owned()));
    texts
}
