//! The text form of the IR.
//!
//! ```text
//! ; A comment. Each item or instruction takes one line.
//! data @i64 = metadata [16, 8, @f, lazy @g, zeros 4]     ; or `object`, or `variable`
//! data @pair = metadata [0] instance @pattern, @i64      ; what `instantiate` folds to
//! data @elsewhere = extern                               ; or `extern object`
//! fn @g(n: i64) -> i64 extern
//! entry main @f                                          ; or `setup`, or `bench @g n 10 expect 55`
//!
//! fn @f(a: ref, i: i64) -> i64, i8 noinline {            ; or `inline`
//!   slot s0 {size 16, refs 1}
//!   x: i64 = load mut0 [a + 16 + i * 8]                  ; or `fixed`, `length`, `evidence`, `stack`
//!   guard a                                              ; or `guard_all`
//!   n: i64 = field load length [a + 8]                   ; or `element`, `element 3`: what a read depends on
//!   store stack [s0 + 8], x
//!   copy s0, 0, a, 16, 16, 1 {to stack, from mut0}
//!   b: ref = box x {@i64, size 16, i64 at 8, cache @table -128 256}
//!   cast b {@i64}                                        ; or `{closure}`
//!   code: i64 = lazy_load @i64 {24}
//!   y: i64 = call_indirect code(x)
//!   z: i64 = call @g(y)
//!   both: i64x2 = vector splat z                         ; or `vector add a, b`, `vector lane a {1}`
//!   small: i8 = lt z, 10
//!   branch small, done(z), other                         ; or `jump`, `switch`, `panic`, `unreachable`
//! other:
//!   jump done(-1)
//! done(result: i64):
//!   return result, 1i8
//! }
//! ```
//!
//! A constant stands where it is used: `7`, `7i32`, `7i8`, `0xff`, `2.5`, `2.5f32`, `null`, a symbol, a slot, or the
//! bits of a float, as in `f64#0x7ff0000000000000`. Any name can be quoted: `@"Vec<i64>::push"`.

mod lexer;
mod parse_body;
mod parse_module;
mod print;
mod spelling;

pub use lexer::ParseError;
pub use parse_module::parse;
pub(crate) use print::Printer;
pub use print::{print_data, print_function};
