//! Java 17: generics are erased, a trait is an interface, and a value is boxed just where `erased` boxes it.
//!
//! Everything is nested in `Main`, so that functions and statics are in scope everywhere.

mod classes;
mod dialect;
mod expanded;
mod factories;
mod limits;
mod methods;
mod traits;
mod types;

use std::cell::RefCell;

use indexmap::IndexSet;
use itertools::Itertools;
use monobox_lang::tree::{Bench, TraitOrigin};
use monobox_lang::types::Prim;

use self::expanded::Declarations;
use self::factories::Factories;
use self::traits::Interfaces;
use self::types::Java;
use crate::Refusal;
use crate::c_family::{quoted, text_name};
use crate::context::Context;
use crate::dialect::Dialect;
use crate::lines::{Line, paragraphs, render};
use crate::target::{Generics, Target};

const RESERVED: &str = "abstract assert boolean break byte case catch char class const continue default do double else
    enum extends false final finally float for goto if implements import instanceof int interface long native new null
    package permits private protected public record return sealed short static strictfp super switch synchronized this
    throw throws transient true try var void volatile while yield clone equals finalize getClass hashCode notify
    notifyAll toString wait java main of tag Bool Double F32 F64 Filled Fn I32 I64 Long Main Math Object Rt Str String
    SuppressWarnings Texts U8 U64 Unit CACHE NO VALUE YES";

pub static TARGET: Target = Target {
    name: "Java",
    file_name: "Main.java",
    reserved: RESERVED,
    generics: Generics::Open,
    has_specialize: false,
    has_generic_statics: false,
    // javac's stack overflows at about 1,500.
    longest_chain: 1000,
    translate,
    support: include_str!("Rt.java"),
    import_support: "",
    library_head: LIBRARY_HEAD,
};

/// What the support code needs to know of a program.
const LIBRARY_HEAD: &str = "final class Main {
    static final class Str { final byte[] value; Str(byte[] value) { this.value = value; } }
}
";

/// A constant of a class file holds at most 65,535 bytes, and a character may take two.
const TEXT_PIECE: usize = 16 << 10;

/// The `str` literals, each of which becomes a constant.
type Texts = RefCell<IndexSet<String>>;

fn translate(mut cx: Context) -> Result<String, Refusal> {
    let program = cx.program;
    // A function type is an interface already, so it serves as the bound `Fn` too.
    for &id in cx.subset.traits.iter().filter(|&&id| program.traits[id].origin == TraitOrigin::Fn) {
        cx.names.rename_trait(program, id, format!("Fn.Of{}", program.traits[id].generics.len() - 2), "apply");
    }
    let (cx, factories) = (&cx, &Factories::new(&cx)?);
    let interfaces = &Interfaces::new(cx, factories);
    let (texts, declarations) = (&Texts::default(), &Declarations::default());
    let java = Java { cx, params: &[], generics: &[], factories, interfaces, texts, declarations };
    limits::check_constants(cx)?;
    let mut groups = traits::definitions(java)?;
    for &head in &cx.subset.heads {
        groups.extend(classes::class(java, head)?.map(|class| vec![class]));
    }
    groups.extend(cx.subset.trait_impls.iter().filter_map(|&id| classes::factory(java, id)).map(|class| vec![class]));
    groups.push(statics(java));
    for id in cx.free_functions() {
        groups.push(methods::definition(java, id)?);
    }
    groups.extend([text_constants(java)?, vec![entry(java)], java.declared_types()]);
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

fn text_constants(java: Java) -> Result<Vec<Line>, Refusal> {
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
    let bench = program.bench.into_iter().flat_map(|Bench { function, setup, .. }| {
        let bench = |argument| format!("long bench(long n) {{ return Main.{}({argument}); }}", name(function));
        let Some(setup) = setup else { return vec![bench("n")] };
        let call = format!("Main.{}(n)", name(setup));
        let statement =
            if java.cx.is_void(setup) { format!("{call}; input = {}", java.unit()) } else { format!("input = {call}") };
        vec![
            format!("{} input;", java.plain(program.functions[setup].result)),
            format!("void setUp(long n) {{ {statement}; Rt.settle(); }}"),
            bench("input"),
        ]
    });
    let body = main.into_iter().chain(bench).map(Line::from).collect();
    let start = Line::Block { head: format!("new Rt.Entry(arguments, {n}, {expected})"), body, after: ".start();" };
    Line::block("public static void main(String[] arguments)", vec![start])
}
