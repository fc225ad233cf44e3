//! C++20: generics are templates, and a trait is a class template that each impl specializes.
//!
//! Everything is declared before any function is defined, so the order of the source's items does not matter.

mod dialect;
mod types;

use itertools::Itertools;
use monobox_lang::tree::{FnId, Impl, Inline, Program};
use monobox_lang::types::Prim;

use self::dialect::Cpp;
use crate::code::angled;
use crate::context::Context;
use crate::dialect::{Dialect, Variable};
use crate::lines::{Line, paragraphs, render};
use crate::{Language, Refusal, body};

const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if
    import inline int long module mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected
    public register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch
    template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile
    wchar_t while xor xor_eq linux unix i386 main rt u8 i32 i64 u64 f32 f64 Array Fn PrimArray Str Unit Tag tag";

pub const PRELUDE: &str = include_str!("prelude.hpp");
pub const SUPPORT: &str = include_str!("support.cpp");

pub fn translate(program: &Program) -> Result<String, Refusal> {
    let cx = &Context::new(program, Language::Cpp, RESERVED)?;
    let traits =
        cx.subset.traits.iter().map(|id| format!("template <class Self> struct {};", cx.names.traits[id].name).into());
    // A specialization follows the template that it replaces.
    let free = cx.free_functions().sorted_by_key(|&id| program.functions[id].specializes.is_some());
    let mut groups = vec![types::declarations(cx), traits.collect()];
    groups.extend(types::definitions(cx));
    groups.extend(cx.subset.trait_impls.iter().map(|&id| trait_impl(cx, &program.impls[id])));
    groups.extend([statics(cx), free.map(|id| declaration(cx, id)).collect()]);
    for &id in &cx.subset.defined {
        groups.push(definition(cx, id)?);
    }
    Ok(format!(
        "{}{PRELUDE}\nnamespace program {{\nnamespace {{\n\n{}\n}}  // namespace\n}}  // namespace program\n\n{}\n",
        cx.banner("//"),
        render(&paragraphs(groups)),
        entry(cx),
    ))
}

fn entry(cx: &Context) -> String {
    let address =
        |id: Option<FnId>| id.map_or("nullptr".into(), |id| format!("program::{}", cx.names.functions[&id].name));
    let number = |value: i64| Cpp { cx, params: &[] }.literal(Prim::I64, value as u64);
    let bench = cx.program.bench;
    let expected = bench.and_then(|bench| bench.expect).map(|sum| format!("{}, true", number(sum))).unwrap_or_default();
    let (main, n) = (address(cx.program.main), number(bench.map_or(0, |bench| bench.n)));
    format!("rt::Entry rt::entry = {{{main}, {}, {n}, {{{expected}}}}};", address(bench.map(|bench| bench.function)))
}

/// `template <class A, class B> `, or nothing.
fn template(params: &[String]) -> String {
    if params.is_empty() {
        String::new()
    } else {
        format!("template {} ", angled(params.iter().map(|p| format!("class {p}"))))
    }
}

fn statics(cx: &Context) -> Vec<Line> {
    let variables = cx.subset.statics.iter().map(|id| {
        let item = &cx.program.statics[*id];
        let params = (0..item.owner.map_or(0, |owner| cx.program.impls[owner].generics.len())).map(|i| format!("T{i}"));
        let value = Cpp { cx, params: &[] }.literal(item.ty, item.bits);
        format!("{}{} {} = {value};", template(&params.collect_vec()), item.ty.name(), cx.names.statics[id]).into()
    });
    variables.collect()
}

fn trait_impl(cx: &Context, implementation: &Impl) -> Vec<Line> {
    let params = cx.impl_params(implementation);
    let members = cx.members(implementation).filter(|id| cx.subset.defined.contains(id));
    let body = members.map(|id| declaration(cx, id)).collect_vec();
    if body.is_empty() {
        return body;
    }
    let template = if params.is_empty() { "template <> ".into() } else { template(params) };
    let owner = Cpp { cx, params }.owner(implementation, implementation.self_ty);
    vec![Line::Block { head: format!("{template}struct {owner}"), body, after: ";" }]
}

/// Whether a function is a member that has a `this`. A struct's or enum's `self` must be a copy, so theirs are static.
fn has_this(cx: &Context, id: FnId) -> bool {
    cx.has_constant_self(id) && cx.owner(id).is_some_and(|owner| owner.of_trait.is_none() && cx.is_class(owner.self_ty))
}

/// What a function's declaration and its definition share.
struct Signature<'a> {
    cpp: Cpp<'a>,
    params: Vec<Variable>,
    /// Its own `template <...>`, without that of its class.
    template: String,
    result: String,
    /// From its name on.
    declarator: String,
}

fn signature<'a>(cx: &'a Context, id: FnId) -> Signature<'a> {
    let (function, names) = (&cx.program.functions[id], &cx.names.functions[&id]);
    let cpp = Cpp { cx, params: &names.params };
    let params = body::parameters(cx, id, has_this(cx, id).then_some("this"));
    let list =
        params[usize::from(has_this(cx, id))..].iter().map(|p| format!("{} {}", cpp.spell(p.ty), p.name)).join(", ");
    let (template, args) = match &function.specializes {
        Some(instance) => ("template <> ".into(), cpp.arguments(&instance.args)),
        None => (template(&names.params[cx.inherited_params(id)..]), String::new()),
    };
    let result = if cx.is_void(id) { "void".into() } else { cpp.spell(function.result) };
    Signature { cpp, params, template, result, declarator: format!("{}{args}({list})", names.name) }
}

fn declaration(cx: &Context, id: FnId) -> Line {
    let Signature { template, result, declarator, .. } = signature(cx, id);
    let inline = match cx.program.functions[id].inline {
        Inline::Auto => "",
        Inline::Always => "inline ",
        Inline::Never => "[[gnu::noinline]] ",
    };
    let storage = if cx.owner(id).is_some() && !has_this(cx, id) { "static " } else { "" };
    format!("{template}{inline}{storage}{result} {declarator};").into()
}

fn definition(cx: &Context, id: FnId) -> Result<Vec<Line>, Refusal> {
    let Signature { cpp, params, template: own, result, declarator } = signature(cx, id);
    let outer = template(&cpp.params[..cx.inherited_params(id)]);
    let owner = cx.owner(id).map(|owner| cpp.owner(owner, owner.self_ty) + "::").unwrap_or_default();
    Ok(vec![Line::block(format!("{outer}{own}{result} {owner}{declarator}"), body::statements(cx, &cpp, id, &params)?)])
}
