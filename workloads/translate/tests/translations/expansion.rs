//! An expansion has no type parameter, and does in the interpreter what its source does. These need no toolchain.

use expect_test::{Expect, expect};
use itertools::Itertools;
use libtest_mimic::Failed;
use monobox_lang::tree::{ExprKind, Program};
use monobox_lang::types::Head;
use monobox_translate::{Form, Language, Reason, expand, translate_without_support};

use crate::cases::{Case, interpret};

fn assert_has_no_parameters(program: &Program) {
    let mut types = Vec::new();
    for adt in &program.adts {
        assert!(adt.params.is_empty(), "{}", adt.name);
        types.extend(adt.variants.iter().flat_map(|variant| &variant.fields).map(|field| field.ty));
    }
    for of in &program.traits {
        assert_eq!(of.generics.len(), 1, "{}", of.name);
        for method in &of.methods {
            assert!(method.in_object && method.generics.is_empty(), "{}", method.name);
            types.extend(method.params[1..].iter().map(|&(_, ty)| ty).chain([method.result]));
        }
    }
    assert!(program.impls.iter().all(|owner| owner.generics.is_empty()));
    for function in &program.functions {
        assert!(function.generics.is_empty() && function.specializes.is_none(), "{}", function.name);
        let body = function.body.as_ref().unwrap();
        types.extend(body.locals.iter().map(|local| local.ty).chain([function.result]));
        for expr in &body.exprs {
            types.push(expr.ty);
            match &expr.kind {
                ExprKind::Call(callee, _) | ExprKind::Function(callee) => assert!(callee.args.is_empty()),
                ExprKind::CallTrait(method, _) | ExprKind::CallDyn(method, _) => types.extend(method.args.iter()),
                _ => {}
            }
        }
    }
    for ty in types.into_iter().unique() {
        let is_declared = matches!(program.types.head(ty), Head::Adt(_) | Head::Dyn(_));
        assert!(!program.types.has_params(ty) && (!is_declared || program.types.args(ty).is_empty()));
    }
}

pub fn check(case: &Case) -> Result<(), Failed> {
    match expand(&case.program) {
        Ok(expanded) => {
            assert_has_no_parameters(&expanded);
            case.check_run(interpret(&expanded));
        }
        Err((_, reason)) => assert!(reason == Reason::PolymorphicRecursion && case.needs("polymorphic-recursion")),
    }
    Ok(())
}

fn check_refusal(source: &str, expected: Expect) {
    let program = monobox_lang::check_text(source).unwrap_or_else(|errors| panic!("{errors}"));
    expected.assert_eq(&translate_without_support(&program, Language::Java, Form::Expanded).unwrap_err().to_string());
}

pub fn check_refusals() -> Result<(), Failed> {
    check_refusal(
        "struct S<T> {} fn f<T>() { f::<S<T>>(); } fn main() { f::<u8>(); }",
        expect![
            "main.gen:1:16: the translation to Java refuses polymorphic recursion (polymorphic-recursion): there would be instances without end"
        ],
    );
    // These have one function, but types without end.
    check_refusal(
        "class Nest<T> { a: Nest<(T, T)>, b: Nest<Array<T>> } fn main() { Array::<Nest<u8>>::empty(); }",
        expect![
            "main.gen:1:7: the translation to Java refuses polymorphic recursion (polymorphic-recursion): there would be instances without end"
        ],
    );
    check_refusal(
        "trait Nest<T> { fn inner(self) -> dyn Nest<(T, T)>; } fn main() { Array::<dyn Nest<u8>>::empty(); }",
        expect![
            "main.gen:1:7: the translation to Java refuses polymorphic recursion (polymorphic-recursion): there would be instances without end"
        ],
    );
    let levels: String =
        (0..13).map(|i| format!("fn f{i}<T>() {{ f{0}::<(T, u8)>(); f{0}::<(u8, T)>(); }}", i + 1)).collect();
    let doubling = |body: &str| format!("fn main() {{ f0::<bool>(); }} {levels} fn f13<T>() {{ {body} }}");
    check_refusal(
        &doubling(""),
        expect![
            "main.gen:1:1: the translation to Java refuses what passes a limit of its toolchain: more than 65535 constants in one class, by estimate"
        ],
    );
    check_refusal(
        &doubling(&"print(1);".repeat(500)),
        expect![
            "main.gen:1:665: the translation to Java refuses what passes a limit of its toolchain: more than 4000000 expressions in all instances"
        ],
    );
    Ok(())
}

/// Java has no generics over primitives, so this is where the two forms part most.
pub fn check_java_has_no_boxes() -> Result<(), Failed> {
    let program = monobox_lang::check_text(
        "class Stack<T> { items: Array<T> }
        impl<T> Stack<T> { fn first(self, f: fn(T) -> T) -> T { f(self.items[0]) } }
        fn twice<T: Number>(x: T) -> T { x + x }
        fn main() {
            print(Stack { items: Array::filled(1, 2.5) }.first(twice));
            print(Stack { items: Array::filled(1, \"text\") }.first(|x| x));
        }",
    )?;
    let text = translate_without_support(&program, Language::Java, Form::Expanded)?;
    let expected = ["double[] items;", "Str[] items;", "double apply(double a0);", "double twice_f64(double x) {"];
    assert!(expected.iter().all(|line| text.contains(line)), "{text}");
    assert!(!["F64", "Object", "<T"].iter().any(|word| text.contains(word)), "{text}");
    Ok(())
}
