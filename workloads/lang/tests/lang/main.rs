//! The front end and the interpreter, tested through their public interface.

mod conformance;

use monobox_lang::interp::Interpreter;
use monobox_lang::tree::Program;

/// What a program prints, and then why it stopped if it did so early.
fn output(program: &Program) -> String {
    let mut out = Vec::new();
    let result = Interpreter::new(program, &mut out).run();
    String::from_utf8(out).unwrap() + &result.err().map(|stop| stop.to_string()).unwrap_or_default()
}
