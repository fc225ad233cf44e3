//! From a symbol to the generic function of which it may be a copy.

use cpp_demangle::DemangleOptions;

/// The demangled name without hash, type arguments or parameters. So the overloads of a C++ function share one.
pub fn generic_name(symbol: &str) -> String {
    // Rust's older scheme is a subset of C++'s, and ends in a hash.
    if let Ok(name) = rustc_demangle::try_demangle(symbol) {
        let (name, with_hash) = (format!("{name:#}"), name.to_string());
        if symbol.starts_with("_R") || name != with_hash {
            return without_arguments(&name, false);
        }
    }
    // What follows a dot marks a compiler's clone, such as `.isra.0`.
    let plain = symbol.split_once('.').map_or(symbol, |(plain, _)| plain);
    // `_ZT` starts a thunk, which is no copy of the function that it leads to.
    let is_function = plain.starts_with("_Z") && !plain.starts_with("_ZT");
    let parsed = cpp_demangle::Symbol::new(plain).ok().filter(|_| is_function);
    match parsed.and_then(|parsed| parsed.demangle(&DemangleOptions::new().no_params().no_return_type()).ok()) {
        Some(name) => without_arguments(&name, true),
        None => symbol.to_owned(),
    }
}

/// Drops each `<...>` that follows a name, and in C++ each `(...)`. Rust's `<Type as Trait>` and `<impl Trait>` stay.
fn without_arguments(name: &str, is_cpp: bool) -> String {
    let mut kept = String::new();
    let mut rest = name;
    while let Some(next) = rest.chars().next() {
        let follows_name = kept.ends_with(|last: char| last.is_alphanumeric() || "_:]".contains(last));
        let length = if is_cpp && kept.ends_with("operator") && "<>-(".contains(next) {
            rest.find(|it| !"<>=-*()".contains(it)).unwrap_or(rest.len())
        } else if next == '<' && (is_cpp || follows_name && !rest.starts_with("<impl ")) || next == '(' && is_cpp {
            rest = after_brackets(rest);
            kept.truncate(kept.trim_end_matches([':', ' ']).len());
            continue;
        } else {
            next.len_utf8()
        };
        kept += &rest[..length];
        rest = &rest[length..];
    }
    kept
}

/// What follows the bracket that closes the first character. Within parentheses, `<` and `>` may be operators.
fn after_brackets(text: &str) -> &str {
    let (mut angles, mut parentheses) = (0, 0);
    for (at, character) in text.char_indices() {
        match character {
            '(' => parentheses += 1,
            ')' => parentheses -= 1,
            '<' if parentheses == 0 => angles += 1,
            '>' if parentheses == 0 && !text[..at].ends_with('-') => angles -= 1,
            _ => continue,
        }
        if angles <= 0 && parentheses <= 0 {
            return &text[at + 1..];
        }
    }
    ""
}

#[cfg(test)]
mod tests {
    use super::generic_name;

    #[track_caller]
    fn check(symbol: &str, name: &str) {
        assert_eq!(generic_name(symbol), name);
    }

    #[test]
    fn rust_loses_its_hash_and_its_arguments() {
        check("_ZN5alloc3vec12Vec$LT$T$GT$4push17h0123456789abcdefE", "alloc::vec::Vec::push");
        check("_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE", "core::ptr::drop_in_place");
        check("_ZN5alloc3vec12Vec$LT$T$GT$4push17h0123456789abcdefE.llvm.1234", "alloc::vec::Vec::push");
        check("_RINvCs1234_4mine3maxlEB2_", "mine::max");
        check("_RINvCs1234_4mine3maxFlEhEB2_", "mine::max");
    }

    #[test]
    fn rust_keeps_the_type_and_the_trait_of_an_impl() {
        check("_ZN35_$LT$Vec$LT$T$GT$$u20$as$u20$Eq$GT$2eq17h0123456789abcdefE", "<Vec as Eq>::eq");
    }

    #[test]
    fn cpp_loses_its_arguments_parameters_and_result() {
        check("_Z3maxIiET_S0_S0_", "max");
        check("_ZN3VecIN3app4ItemEE4pushES1_.isra.0", "Vec::push");
        check("_ZN3app5plainEv", "app::plain");
    }

    #[test]
    fn an_operator_is_no_bracket() {
        check("_ZN3VecIiElsEi", "Vec::operator<<");
        check("_ZltIiEbT_S0_", "operator<");
        check("_ZN3VecIiEclEv", "Vec::operator()");
        check("_ZN3VecIiEptEv", "Vec::operator->");
    }

    #[test]
    fn a_plain_name_and_a_thunk_stay() {
        check("_ZThn8_N3app5plainEv", "_ZThn8_N3app5plainEv");
        check("f", "f");
        check("main", "main");
    }
}
