//! C# on .NET 10: generics are .NET's own, a value is a struct, and a trait is an interface that constrains a parameter.
//!
//! Nothing is boxed but a `dyn` of a value. Where a type cannot implement an interface, a struct of the trait's methods
//! goes along as a further type argument (see `bounds`). Everything is nested in `Program`, so that functions and
//! statics are in scope everywhere.

mod bounds;
mod bridges;
mod companions;
mod data;
mod dialect;
mod functions;
mod generics;
mod limits;
mod stand_ins;
mod traits;

use std::cell::RefCell;

use itertools::Itertools;
use monobox_lang::tree::{Bench, StaticId};
use monobox_lang::types::Prim;

use self::bounds::Bounds;
use self::companions::Companions;
use self::generics::{CSharp, primitive};
use crate::Refusal;
use crate::c_family::text_name;
use crate::code::angled;
use crate::context::Context;
use crate::dialect::Dialect;
use crate::lines::{Line, paragraphs, render};
use crate::slots::Slots;
use crate::target::{Generics, Target};

const RESERVED: &str = "abstract as base bool break byte case catch char checked class const continue decimal default
    delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit in int
    interface internal is lock long namespace new null object operator out override params private protected public
    readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof uint
    ulong unchecked unsafe ushort using virtual void volatile while allows and async await dynamic extension file from
    global nameof nint not notnull nuint or partial record required scoped unmanaged var when where with yield Equals
    Finalize GetHashCode GetType MemberwiseClone ReferenceEquals ToString Bool Bytes Entry F32 F64 Func I32 I64 Main
    Math MathF MethodImpl MethodImplAttribute MethodImplOptions Of Program Rt Self Str Texts U8 U64 Unit Unsafe Value tag
    bench_input bench_n";

const PREAMBLE: &str = "#nullable disable
#pragma warning disable

using System;
using System.Runtime.CompilerServices;
using Support;

";

pub static TARGET: Target = Target {
    name: "C#",
    file_name: "Main.cs",
    reserved: RESERVED,
    generics: Generics::Open,
    has_specialize: true,
    has_generic_statics: true,
    longest_chain: 1000,
    translate,
    support: include_str!("Rt.cs"),
    import_support: "",
    library_head: "",
};

fn translate(mut cx: Context) -> Result<String, Refusal> {
    let enums = &Slots::of_enums(&cx);
    limits::check(&cx, enums)?;
    let companions = &Companions::new(&mut cx);
    let (cx, bounds) = (&cx, &Bounds::new(&cx)?);
    let (stand_ins, texts, passed) = (&stand_ins::find(cx), &RefCell::default(), &RefCell::default());
    let cs = CSharp { cx, bounds, companions, enums, stand_ins, texts, passed, item: None, params: &[], generics: &[] };
    let mut groups =
        cx.subset.traits.iter().flat_map(|&id| traits::definitions(cs, id)).map(|it| vec![it]).collect_vec();
    for &head in &cx.subset.heads {
        groups.extend(data::definitions(cs, head)?.into_iter().map(|it| vec![it]));
    }
    for &id in cx.subset.trait_impls.iter().filter(|&&id| !bounds.is_native(id)) {
        groups.push(vec![traits::policy(cs, id)?]);
    }
    groups.push(cx.subset.statics.iter().map(|&id| static_field(cs, id)).collect());
    for id in cx.free_functions() {
        groups.push(functions::definition(cs, id)?);
    }
    groups.push(vec![entry(cs)]);
    // Writing one of these may pass another.
    for id in (0..).map_while(|index| passed.borrow().get_index(index).copied()) {
        groups.push(vec![traits::policy(cs, id)?]);
    }
    groups.push(text_constants(cs)?);
    let program = Line::block("public static class Program", paragraphs(groups));
    Ok(cx.banner("//") + PREAMBLE + &render(&[program]))
}

/// .NET gives each instance of a generic class its own static fields.
fn static_field(cs: CSharp, id: StaticId) -> Line {
    let (item, name) = (&cs.cx.program.statics[id], &cs.cx.names.statics[&id]);
    let (ty, literal) = (primitive(item.ty), |bits| cs.literal(item.ty, bits));
    let count = item.owner.map_or(0, |owner| cs.cx.program.impls[owner].generics.len());
    if count == 0 {
        return format!("static {ty} {name} = {};", literal(item.bits)).into();
    }
    let params = (0..count).map(|index| format!("_T{index}")).collect_vec();
    let cs = cs.spelling(&params);
    let special =
        item.specializations.iter().map(|it| format!("{} ? {} : ", cs.is_instance(&it.args), literal(it.bits)));
    let value = special.chain([literal(item.bits).text]).join("");
    format!("static class {name}{} {{ public static {ty} Value = {value}; }}", angled(&params)).into()
}

fn text_constants(cs: CSharp) -> Result<Vec<Line>, Refusal> {
    let texts = cs.texts.borrow();
    limits::check_texts(cs.cx, texts.len())?;
    let escape = |c: char| match c {
        '\n' | '\t' | '\\' | '"' => c.escape_default().to_string(),
        ' '..='~' => c.to_string(),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    let constants = texts.iter().enumerate().map(|(index, text)| {
        let escaped: String = text.chars().map(escape).collect();
        Line::from(format!("public static readonly Str {} = new(\"{escaped}\"u8.ToArray());", text_name(index, text)))
    });
    Ok((!texts.is_empty()).then(|| Line::block("static class Texts", constants.collect())).into_iter().collect())
}

fn entry(cs: CSharp) -> Line {
    let (program, name) = (cs.cx.program, |id| format!("Program.{}", cs.cx.names.functions[&id].name));
    let number = |value: i64| cs.literal(Prim::I64, value as u64);
    let mut statements = Vec::new();
    let mut fields = Vec::from_iter(program.main.map(|id| format!("Main = {},", name(id))));
    if let Some(Bench { function, setup, n, expect }) = program.bench {
        if let Some(setup) = setup {
            statements.push(format!("{} bench_input = default;", cs.plain(program.functions[setup].result)).into());
            let assignment = if cs.cx.is_void(setup) { "" } else { "bench_input = " };
            fields.push(format!("SetUp = bench_n => {assignment}{}(bench_n),", name(setup)));
            fields.push(format!("Bench = bench_n => {}(bench_input),", name(function)));
        } else {
            fields.push(format!("Bench = {},", name(function)));
        }
        fields.push(format!("N = {},", number(n)));
        fields.extend(expect.map(|sum| format!("Expected = {},", number(sum))));
    }
    let body = fields.into_iter().map(Line::from).collect();
    statements.push(Line::Block { head: "new Entry".into(), body, after: ".Start(arguments);" });
    Line::block("public static void Main(string[] arguments)", statements)
}
