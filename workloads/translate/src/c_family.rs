//! What the languages without patterns share beyond a dialect's defaults: `match` as tests or a `switch`, and quoted bytes.

use monobox_lang::tree::BinaryOp;
use monobox_lang::types::{Prim, Ty};

use crate::code::Code;
use crate::dialect::{Case, Dialect, Match, literal_count};
use crate::lines::Line;

/// How a language without patterns takes an enum apart.
pub trait Tagged: Dialect {
    fn is_variant(&self, subject: &Code, ty: Ty, variant: u32) -> Code;
    fn variant_field(&self, subject: &Code, ty: Ty, variant: u32, field: usize) -> Code;
    /// The value of the subject's `tag` for a variant.
    fn tag(&self, ty: Ty, variant: u32) -> String;

    /// An arm of a `switch`.
    fn arm(&self, label: String, body: Vec<Line>, reaches_end: bool) -> Line {
        Line::block(label, body.into_iter().chain(reaches_end.then(|| Line::from("break;"))).collect())
    }
}

/// From this many arms on, a `switch` is better than a test for each.
pub const SWITCH_ARMS: usize = 4;

pub fn select(dialect: &impl Tagged, Match { subject, ty, cases, breaks }: Match) -> Vec<Line> {
    let bound_body = |case: Case| {
        let fields = case.bindings.iter().enumerate().filter_map(|(field, binding)| {
            let value = dialect.variant_field(&subject, ty, case.variant?, field);
            Some(Line::from(dialect.declare(binding.as_ref()?, Some(&value))))
        });
        fields.collect::<Vec<_>>().into_iter().chain(case.body).collect::<Vec<_>>()
    };
    // The last arm is not tested, so that the compiler sees that one of them is taken.
    let last = cases.len() - 1;
    let tested = cases.into_iter().enumerate().map(|(index, case)| (case.variant.filter(|_| index < last), case));
    if last + 1 >= SWITCH_ARMS && !breaks {
        let arms = tested.map(|(variant, case)| {
            let label = variant.map_or("default:".into(), |variant| format!("case {}:", dialect.tag(ty, variant)));
            let reaches_end = case.reaches_end;
            dialect.arm(label, bound_body(case), reaches_end)
        });
        return vec![Line::block(dialect.guard("switch", &subject.member("tag")), arms.collect())];
    }
    tested.rev().fold(Vec::new(), |otherwise, (variant, case)| match variant {
        None => bound_body(case),
        Some(variant) => {
            let head = dialect.guard("if", &dialect.is_variant(&subject, ty, variant));
            vec![Line::If { head, then: bound_body(case), otherwise }]
        }
    })
}

pub fn masked_count(prim: Prim, count: &Code) -> Code {
    literal_count(prim, count)
        .unwrap_or_else(|| count.infix(BinaryOp::BitAnd, &Code::atom((prim.bits() - 1).to_string())))
}

/// A string literal of ASCII alone, with one character or escape for each byte.
pub fn quoted(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b'\n' | b'\t' | b'\\' | b'"' => byte.escape_ascii().to_string(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", bytes.iter().map(escape).collect::<String>())
}

/// The name of the constant that holds a `str` literal.
pub fn text_name(index: usize, text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(3);
    words.fold(format!("S{index}"), |name, word| format!("{name}_{:.16}", word.to_ascii_uppercase()))
}

/// The name of the type that wraps a primitive: `I64`.
pub fn box_class(prim: Prim) -> String {
    prim.name()[..1].to_uppercase() + &prim.name()[1..]
}

/// A block that a `goto` can end. The braces keep that from passing a declaration.
pub fn labeled_by_goto(label: &str, body: Vec<Line>) -> Vec<Line> {
    vec![Line::block("", body), format!("{label}:;").into()]
}
