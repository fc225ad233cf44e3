//! Many variables that meet at many joins give code in proportion to the source, and not to their product.

use itertools::Itertools;

use crate::support::Folder;

#[derive(Clone, Copy, Debug)]
enum Form {
    Match,
    /// The variables are the fields of an object that does not escape.
    MatchOnFields,
    ElseIf,
    Continue,
}

/// A loop with ten paths for each variable, each of which updates one of them.
fn program(form: Form, variables: usize) -> String {
    let (names, paths) = (|| 0..variables, || 0..10 * variables);
    let (declarations, holder) = match form {
        Form::MatchOnFields => (format!("let s = S {{ {} }};", names().map(|i| format!("x{i}: {i}")).join(", ")), "s."),
        _ => (names().map(|i| format!("let mut x{i} = {i};")).join(" "), ""),
    };
    let update = |path: usize| format!("{holder}x{} += i + {path};", path % variables);
    let body = match form {
        Form::Match | Form::MatchOnFields => {
            format!("match pick(i) {{ {} }}", paths().map(|i| format!("P{i} => {{ {} }}", update(i))).join("\n"))
        }
        Form::ElseIf => paths().map(|i| format!("if i == {i} {{ {} }}", update(i))).join(" else "),
        Form::Continue => paths().map(|i| format!("if i == {i} {{ {} continue; }}", update(i))).join("\n"),
    };
    format!(
        "enum Path {{ {} }} class S {{ {} }}
        #[noinline] fn pick(i: i64) -> Path {{ if i % 2 == 0 {{ P0 }} else {{ P77 }} }}
        fn main() {{
            {declarations} let mut text = \"a\"; let mut count = 1;
            for i in 0..opaque(90) {{ let get = || count; count += get() % 5; text += i.to_str(); {body} }}
            {} print(text); print(count);
        }}",
        paths().map(|i| format!("P{i}")).join(", "),
        names().map(|i| format!("x{i}: i64")).join(", "),
        names().map(|i| format!("print({holder}x{i});")).join(" "),
    )
}

#[test]
fn twice_the_paths_and_variables_give_about_twice_the_code() {
    for form in [Form::Match, Form::MatchOnFields, Form::ElseIf, Form::Continue] {
        let folder = Folder::with(&[("small.gen", &program(form, 60)), ("large.gen", &program(form, 120))]);
        let [small, large] =
            ["small", "large"].map(|name| folder.run(&format!("emit {name}.gen -s mono --stage opt")).exits(0).len());
        assert!(large * 2 < small * 5, "{form:?}: {small} bytes of IR grew to {large}");
        let expected = folder.run("run small.gen -s interp").exits(0).to_string();
        for way in ["mono", "mono:opt=off --gc-stress"] {
            assert_eq!(folder.run(&format!("run small.gen -s {way}")).exits(0), expected, "{form:?}, {way}");
        }
    }
}
