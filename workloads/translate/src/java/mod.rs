//! Java 17: generics are erased, a trait is an interface, and a value is boxed just where `erased` boxes it.
//!
//! Everything is nested in `Main`, so that functions and statics are in scope everywhere.

mod classes;
mod dialect;
mod limits;
mod methods;
mod types;

use std::cell::RefCell;

use indexmap::IndexSet;
use itertools::Itertools;
use monobox_lang::tree::Program;
use monobox_lang::types::Prim;

use self::types::Java;
use crate::c_family::quoted;
use crate::context::Context;
use crate::dialect::Dialect;
use crate::lines::{Line, paragraphs, render};
use crate::{Language, Refusal};

const RESERVED: &str = "abstract assert boolean break byte case catch char class const continue default do double else
    enum extends false final finally float for goto if implements import instanceof int interface long native new null
    package permits private protected public record return sealed short static strictfp super switch synchronized this
    throw throws transient true try var void volatile while yield clone equals finalize getClass hashCode notify
    notifyAll toString wait java main of tag Bool Double F32 F64 Fn I32 I64 Long Main Math Object Rt Str String
    SuppressWarnings Texts U8 U64 Unit CACHE NO VALUE YES";

pub const SUPPORT: &str = include_str!("Rt.java");
/// What the support code needs to know of a program.
pub const LIBRARY_HEAD: &str = "final class Main {
    static final class Str { final byte[] value; Str(byte[] value) { this.value = value; } }
}
";

/// A constant of a class file holds at most 65,535 bytes, and a character may take two.
const TEXT_PIECE: usize = 16 << 10;

/// The `str` literals, each of which becomes a constant.
type Texts = RefCell<IndexSet<String>>;

pub fn translate(program: &Program) -> Result<String, Refusal> {
    let cx = &Context::new(program, Language::Java, RESERVED)?;
    let java = Java { cx, params: &[], texts: &Texts::default() };
    let mut groups = classes::interfaces(java);
    for &head in &cx.subset.heads {
        groups.extend(classes::class(java, head)?.map(|class| vec![class]));
    }
    groups.push(statics(java));
    for id in cx.free_functions() {
        groups.push(methods::definition(java, id)?);
    }
    groups.extend([texts(java)?, vec![entry(java)]]);
    let main = Line::block("@SuppressWarnings(\"unchecked\")\npublic final class Main", paragraphs(groups));
    Ok(cx.banner("//") + &render(&[main]))
}

fn statics(java: Java) -> Vec<Line> {
    let fields = java.cx.subset.statics.iter().map(|&id| {
        let (item, name) = (&java.cx.program.statics[id], &java.cx.names.statics[&id]);
        format!("static {} {name} = {};", types::primitive(item.ty), java.literal(item.ty, item.bits)).into()
    });
    fields.collect()
}

fn text_name(index: usize, text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(3);
    words.fold(format!("S{index}"), |name, word| format!("{name}_{:.16}", word.to_ascii_uppercase()))
}

fn texts(java: Java) -> Result<Vec<Line>, Refusal> {
    let texts = java.texts.borrow();
    limits::check_texts(java.cx, texts.len())?;
    let constants = texts.iter().enumerate().map(|(index, text)| {
        let pieces = text.as_bytes().chunks(TEXT_PIECE).map(quoted).join(", ");
        Line::from(format!("static final Str {} = Rt.text({pieces});", text_name(index, text)))
    });
    Ok((!texts.is_empty()).then(|| Line::block("static final class Texts", constants.collect())).into_iter().collect())
}

fn entry(java: Java) -> Line {
    let (program, name) = (java.cx.program, |id| &java.cx.names.functions[&id].name);
    let number = |value: i64| java.literal(Prim::I64, value as u64).text;
    let n = number(program.bench.map_or(0, |bench| bench.n));
    let expected = program.bench.and_then(|bench| bench.expect).map_or("null".into(), number);
    let main = program.main.map(|id| format!("void main() {{ Main.{}(); }}", name(id)));
    let bench = program.bench.map(|bench| format!("long bench(long n) {{ return Main.{}(n); }}", name(bench.function)));
    let body = main.into_iter().chain(bench).map(Line::from).collect();
    let start = Line::Block { head: format!("new Rt.Entry(arguments, {n}, {expected})"), body, after: ".start();" };
    Line::block("public static void main(String[] arguments)", vec![start])
}
