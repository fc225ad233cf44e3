//! C++20: generics are templates, and a trait is a class template that each impl specializes.
//!
//! Everything is declared before any function is defined, so the order of the source's items does not matter.

mod dialect;
mod impls;
mod objects;
mod types;

use itertools::Itertools;
use monobox_lang::tree::{Bench, FnId, Inline, Instance};
use monobox_lang::types::Prim;

use self::dialect::Cpp;
use crate::code::angled;
use crate::context::Context;
use crate::dialect::{Dialect, Variable};
use crate::lines::{Line, paragraphs, render};
use crate::target::{Generics, Target};
use crate::{Refusal, body, input};

const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if
    import inline int long module mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected
    public register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch
    template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile
    wchar_t while xor xor_eq linux unix i386 main rt u8 i32 i64 u64 f32 f64 Array Fn PrimArray Str Unit Tag tag
    bench_input bench_n bench_set_up bench_with_input";

const PRELUDE: &str = include_str!("prelude.hpp");

pub static TARGET: Target = Target {
    name: "C++",
    file_name: "main.cpp",
    reserved: RESERVED,
    generics: Generics::Instantiated,
    has_specialize: true,
    has_generic_statics: true,
    longest_chain: usize::MAX,
    translate,
    support: include_str!("support.cpp"),
    import_support: "",
    library_head: PRELUDE,
};

fn translate(cx: Context) -> Result<String, Refusal> {
    let (cx, program) = (&cx, cx.program);
    let cpp = Cpp { cx, params: &[], bases: &objects::bases(cx) };
    let traits =
        cx.subset.traits.iter().map(|id| format!("template <class Self> struct {};", cx.names.traits[id].name).into());
    // A specialization follows the template that it replaces.
    let free = cx.free_functions().sorted_by_key(|&id| program.functions[id].specializes.is_some());
    let mut groups = vec![types::declarations(cx), objects::declarations(cx), traits.collect()];
    groups.extend(cx.subset.objects().map(|id| objects::classes(cpp, id)));
    groups.extend(types::definitions(cpp));
    groups.extend(cx.subset.trait_impls.iter().map(|&id| impls::definition(cpp, id)));
    groups.extend([statics(cpp), free.map(|id| declaration(cpp, id)).collect()]);
    groups.extend(cx.subset.objects().map(|id| objects::overrides(cpp, id)));
    for &id in &cx.subset.defined {
        groups.push(definition(cpp, id)?);
    }
    groups.push(set_up(cpp));
    Ok(format!(
        "{}{PRELUDE}\nnamespace program {{\nnamespace {{\n\n{}\n}}  // namespace\n}}  // namespace program\n\n{}\n",
        cx.banner("//"),
        render(&paragraphs(groups)),
        entry(cpp),
    ))
}

/// Gives a bench function that takes an input the signature of one that takes `n`.
fn set_up(cpp: Cpp) -> Vec<Line> {
    let (program, name) = (cpp.cx.program, |id| &cpp.cx.names.functions[&id].name);
    let Some(Bench { function, setup: Some(setup), .. }) = program.bench else { return Vec::new() };
    let call = format!("{}(bench_n)", name(setup));
    let statement = if cpp.cx.is_void(setup) { call } else { format!("bench_input = {call}") };
    vec![
        format!("{} bench_input;", cpp.spell(program.functions[setup].result)).into(),
        format!("void bench_set_up(i64 bench_n) {{ {statement}; }}").into(),
        format!("i64 bench_with_input(i64) {{ return {}(bench_input); }}", name(function)).into(),
    ]
}

fn entry(cpp: Cpp) -> String {
    let (cx, address) = (cpp.cx, |id| format!("program::{}", cpp.cx.names.functions[&id].name));
    let number = |value: i64| cpp.literal(Prim::I64, value as u64);
    let mut fields = cx.program.main.map(|id| format!(".main = {}", address(id))).into_iter().collect_vec();
    if let Some(bench) = cx.program.bench {
        fields.push(match bench.setup {
            Some(_) => ".set_up = program::bench_set_up, .bench = program::bench_with_input".into(),
            None => format!(".bench = {}", address(bench.function)),
        });
        fields.push(format!(".n = {}", number(bench.n)));
        fields.extend(bench.expect.map(|sum| format!(".expected = {{{}, true}}", number(sum))));
        fields.extend(input::may_keep_objects(cx, bench).then(|| ".input_may_keep_objects = true".into()));
    }
    format!("rt::Entry rt::entry = {{{}}};", fields.join(", "))
}

/// `template <class A, class B> `, or nothing.
fn template(params: &[String]) -> String {
    if params.is_empty() {
        String::new()
    } else {
        format!("template {} ", angled(params.iter().map(|p| format!("class {p}"))))
    }
}

fn statics(cpp: Cpp) -> Vec<Line> {
    let cx = cpp.cx;
    let variables = cx.subset.statics.iter().flat_map(|id| {
        let item = &cx.program.statics[*id];
        let params = (0..item.owner.map_or(0, |owner| cx.program.impls[owner].generics.len())).map(|i| format!("T{i}"));
        let define = move |template: &str, args: &str, bits| {
            format!("{template}{} {}{args} = {};", item.ty.name(), cx.names.statics[id], cpp.literal(item.ty, bits))
        };
        let special =
            item.specializations.iter().map(move |it| define("template <> ", &cpp.arguments(&it.args), it.bits));
        [define(&template(&params.collect_vec()), "", item.bits)].into_iter().chain(special)
    });
    variables.map(Line::from).collect()
}

/// Whether a function is a member that has a `this`. A struct's or enum's `self` must be a copy, so theirs are static.
fn has_this(cx: &Context, id: FnId) -> bool {
    let id = cx.general(id);
    cx.has_constant_self(id) && cx.owner(id).is_some_and(|owner| owner.of_trait.is_none() && cx.is_class(owner.self_ty))
}

/// How many of a function's type parameters are those of its class.
fn class_params(cx: &Context, id: FnId) -> usize {
    cx.owner(id).map_or(0, |owner| cx.args(owner.self_ty).len())
}

/// Where a function's own `template <...>` starts among its type parameters. Those that an impl's bounds fix are
/// member types of a trait's class. A declared type exists where the bounds fail too, so its members take them.
fn first_template_param(cx: &Context, id: FnId) -> usize {
    if cx.implemented(id).is_some() { cx.inherited_params(id) } else { class_params(cx, id) }
}

/// What a function's declaration and its definition share.
struct Signature {
    params: Vec<Variable>,
    /// The class and `::`, or nothing.
    owner: String,
    /// The `template <...>` of that class, and its own.
    templates: [String; 2],
    result: String,
    /// From its name on.
    declarator: String,
}

fn signature(cpp: Cpp, id: FnId) -> Signature {
    let (cx, general) = (cpp.cx, cpp.cx.general(id));
    let (function, names) = (&cx.program.functions[id], &cx.names.functions[&id]);
    let cpp = cpp.inside(&names.params);
    let params = body::parameters(cx, id, has_this(cx, id).then_some("this"));
    let list = parameter_list(cpp, &params[usize::from(has_this(cx, id))..]);
    let (of_class, first_own) = (class_params(cx, general), first_template_param(cx, general));
    let owner = |args: &[_]| cx.owner(general).map(|it| cpp.owner(it, cx.substitute(it.self_ty, args)) + "::");
    let (templates, owner, args) = match &function.specializes {
        Some(Instance { args, .. }) => {
            let templates =
                [of_class > 0, first_own < args.len()].map(|is_needed| "template <> ".repeat(is_needed.into()));
            (templates, owner(args), cpp.arguments(&args[first_own..]))
        }
        None => {
            let templates = [&names.params[..of_class], &names.params[first_own..]].map(template);
            (templates, owner(&cx.param_types(of_class)), String::new())
        }
    };
    let result = if cx.is_void(id) { "void".into() } else { cpp.spell(function.result) };
    Signature {
        params,
        owner: owner.unwrap_or_default(),
        templates,
        result,
        declarator: format!("{}{args}({list})", names.name),
    }
}

fn parameter_list(cpp: Cpp, params: &[Variable]) -> String {
    params.iter().map(|param| format!("{} {}", cpp.spell(param.ty), param.name)).join(", ")
}

/// A member's stands in its class.
fn declaration(cpp: Cpp, id: FnId) -> Line {
    let (cx, Signature { owner, templates: [outer, own], result, declarator, .. }) = (cpp.cx, signature(cpp, id));
    let inline = match cx.program.functions[id].inline {
        Inline::Auto => "",
        Inline::Always => "inline ",
        Inline::Never => "[[gnu::noinline]] ",
    };
    if cx.owner(id).is_none() {
        return format!("{outer}{own}{inline}{result} {owner}{declarator};").into();
    }
    let storage = if has_this(cx, id) { "" } else { "static " };
    format!("{own}{inline}{storage}{result} {declarator};").into()
}

fn definition(cpp: Cpp, id: FnId) -> Result<Vec<Line>, Refusal> {
    let (cx, Signature { params, owner, templates: [outer, own], result, declarator }) = (cpp.cx, signature(cpp, id));
    // The class's member types are in scope only after the name.
    let head = if class_params(cx, id) < first_template_param(cx, id) {
        format!("{outer}{own}auto {owner}{declarator} -> {result}")
    } else {
        format!("{outer}{own}{result} {owner}{declarator}")
    };
    Ok(vec![Line::block(head, body::statements(cx, &cpp.inside(&cx.names.functions[&id].params), id, &params)?)])
}
