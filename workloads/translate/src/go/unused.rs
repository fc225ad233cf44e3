//! Go rejects a variable that nothing reads, so each such gets a `_ = x`.
//!
//! Only the finished text shows which they are, since an expression whose value is not used may never be written.
//! Within a function every variable has a name of its own.

use monobox_lang::deep;
use rustc_hash::FxHashSet;

use crate::lines::Line;

pub fn use_all_variables(body: &mut Vec<Line>) {
    let mut read = FxHashSet::default();
    find_reads(body, &mut read);
    add_uses(body, &read);
}

fn find_reads(lines: &mut [Line], read: &mut FxHashSet<String>) {
    for line in lines {
        read.extend(names_in(without_target(line.head())).map(String::from));
        line.bodies().into_iter().for_each(|body| deep(|| find_reads(body, read)));
    }
}

fn add_uses(lines: &mut Vec<Line>, read: &FxHashSet<String>) {
    for mut line in std::mem::take(lines) {
        line.bodies().into_iter().for_each(|body| deep(|| add_uses(body, read)));
        let usage = declared(line.head()).filter(|&name| !read.contains(name)).map(|name| format!("_ = {name}").into());
        lines.push(line);
        lines.extend(usage);
    }
}

fn declared(statement: &str) -> Option<&str> {
    match statement.split(' ').take(2).collect::<Vec<_>>()[..] {
        ["var", name] | [name, ":="] => Some(name),
        _ => None,
    }
}

/// A statement without the variable that it declares or assigns to.
fn without_target(statement: &str) -> &str {
    let rest = statement.strip_prefix("var ").unwrap_or(statement);
    let after_name = rest.trim_start_matches(is_in_name);
    let is_target = declared(statement).is_some() || after_name.starts_with(" = ");
    if is_target { after_name } else { statement }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The words that may be variables: not the text of strings, the names of members, or the keys of a struct's literal.
fn names_in(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            let start = text.find(|c| c == '"' || is_in_name(c))?;
            let (before, rest) = text.split_at(start);
            if let Some(string) = rest.strip_prefix('"') {
                text = after_string(string);
                continue;
            }
            text = rest.trim_start_matches(is_in_name);
            if !before.ends_with('.') && !text.starts_with(':') {
                return Some(&rest[..rest.len() - text.len()]);
            }
        }
    })
}

/// What follows the closing quote.
fn after_string(string: &str) -> &str {
    let mut chars = string.chars();
    while let Some(c) = chars.next().filter(|&c| c != '"') {
        if c == '\\' {
            chars.next();
        }
    }
    chars.as_str()
}
