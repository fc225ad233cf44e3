//! The symbol table of an object, as text.

use monobox_backend::ObjectPlan;
use monobox_lang::tree::Program;
use monobox_link::{ListedSymbol, Mode, demangle, symbols_in};
use monobox_lower::Strategy;

use super::unit;
use crate::middle::{Middle, options_for};
use crate::{Error, Listed, Target};

/// Of the object that holds the whole program.
pub fn whole_symbols(
    program: &Program,
    strategy: &Strategy,
    target: &'static dyn Target,
) -> Result<Vec<Listed>, Error> {
    Ok(list(&Middle::finite(program, strategy, target)?.whole_object(&options_for(strategy, target))?.1.bytes))
}

/// Of the object of the program's first unit alone, without the markers. The strategy must compile units.
pub fn unit_symbols(
    program: &Program,
    strategy: &Strategy,
    mode: Mode,
    target: &'static dyn Target,
) -> Result<Vec<Listed>, Error> {
    let (mut middle, mangler) = unit::alone(program, strategy, mode)?;
    let module = middle.module(&options_for(strategy, target))?;
    Ok(list(&middle.write_part(&module, &ObjectPlan::default(), mangler)?.bytes))
}

fn list(object: &[u8]) -> Vec<Listed> {
    let mut symbols = symbols_in(object);
    symbols.sort_by(|a, b| (a.binding, &a.name).cmp(&(b.binding, &b.name)));
    let line = |ListedSymbol { name: symbol, binding, size }| {
        let (name, mangled) =
            demangle(&symbol).map_or((symbol.clone(), String::new()), |name| (name, format!("  {symbol}")));
        let size = if size == 0 { String::new() } else { size.to_string() };
        Listed { text: format!("{binding:<9} {size:>6}  {name}{mangled}"), name, source: None }
    };
    symbols.into_iter().map(line).collect()
}
