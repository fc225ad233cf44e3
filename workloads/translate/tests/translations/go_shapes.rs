//! What Go's translation has where Go lacks a form. These need no toolchain.

use libtest_mimic::{Failed, Trial};
use monobox_translate::{Form, Language, Reason, translate_without_support};

const CONDITIONAL_IMPLS: &str = include_str!("../programs/conditional_impls.gen");

fn check(source: &str, form: Form, expected: &[&str]) -> Result<(), Failed> {
    let text = translate_without_support(&monobox_lang::check_text(source)?, Language::Go, form)?;
    match expected.iter().find(|part| !text.contains(**part)) {
        Some(missing) => Err(format!("no `{missing}` in\n{text}").into()),
        None => Ok(()),
    }
}

/// Only the trait that has a conditional impl takes an operations type.
fn operations_types() -> Result<(), Failed> {
    let expected = [
        "func described[T Name, T_Show ShowOps[T]](x T) Str {",
        "func (WrapShow[T, T_Show]) show(self Wrap[T]) Str {",
        "type WrapAsShow[T any, T_Show ShowOps[T]] struct{ _0 Wrap[T] }",
    ];
    check(CONDITIONAL_IMPLS, Form::Generic, &expected)
}

fn only_a_method_on_a_cycle_becomes_a_function() -> Result<(), Failed> {
    let expected = ["func (self Wrap[T]) get() T {", "func Wrap_nested[T any](self Wrap[T]) Wrap[Wrap[T]] {"];
    check(CONDITIONAL_IMPLS, Form::Generic, &expected)
}

fn a_cycle_of_types_is_refused() -> Result<(), Failed> {
    let program = monobox_lang::check_text("class C<T> { next: C<C<T>> } fn main() { Array::<C<u8>>::empty(); }")?;
    let refusal = translate_without_support(&program, Language::Go, Form::Generic).unwrap_err();
    assert_eq!((refusal.reason, refusal.location.as_str()), (Reason::InstantiationCycle, "main.gen:1:7"));
    Ok(())
}

/// `A` and `B` share no slot, even where both are one type.
fn an_enum_has_one_layout_in_both_forms() -> Result<(), Failed> {
    let source = "enum E<A, B> { X(A, u8), Y(u8, B) } fn main() { opaque(E::<i64, i64>::Y(1, 2)); }";
    check(source, Form::Generic, &["{\n\t_0 A\n\t_1 U8\n\t_2 B\n\ttag uint8\n}", "_1: 1, _2: 2}"])?;
    check(source, Form::Expanded, &["{\n\t_0 I64\n\t_1 U8\n\t_2 I64\n\ttag uint8\n}", "_1: 1, _2: 2}"])
}

/// A conversion is Go's own unless a float may become an integer.
fn numbers_are_a_type_set() -> Result<(), Failed> {
    let source =
        "fn mean<T: Number>(a: T, b: T) -> i64 { ((a + b) / (2 as T)) as i64 } fn main() { print(mean(1, 2)); }";
    check(source, Form::Generic, &["func mean[T Number](a T, b T) I64 {", "return I64((a + b) / T(2))"])?;
    let widen =
        "fn widen<A: Number, B: Number>(a: A) -> B { a as B } fn main() { widen::<u8, i64>(1); widen::<f32, f64>(1.0);";
    check(&format!("{widen} }}"), Form::Generic, &["return B(a)"])?;
    check(&format!("{widen} widen::<f32, i64>(1.0); }}"), Form::Generic, &["return RtConvert[B](a)"])
}

pub fn trials() -> Vec<Trial> {
    vec![
        Trial::test("go_shapes::operations_types", operations_types),
        Trial::test("go_shapes::method_on_a_cycle", only_a_method_on_a_cycle_becomes_a_function),
        Trial::test("go_shapes::cycle_of_types", a_cycle_of_types_is_refused),
        Trial::test("go_shapes::enum_layout", an_enum_has_one_layout_in_both_forms),
        Trial::test("go_shapes::numbers", numbers_are_a_type_set),
    ]
}
