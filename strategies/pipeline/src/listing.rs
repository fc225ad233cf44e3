//! What the compiler made of a program, as text.

use monobox_backend as backend;
use monobox_ir::{Source, Symbol, print_data, print_function, reachable};
use monobox_lang::reach;
use monobox_lang::tree::{FnId, Program};
use monobox_link::Mode;
use monobox_lower::Strategy;

use crate::middle::{Middle, options_for};
use crate::{Error, Target, separate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Ir,
    Opt,
    Clif,
    Asm,
    Frames,
}

/// One function, or in the IR also one piece of data.
pub struct Listed {
    pub name: String,
    /// The function that it is a body of, stands in or adapts.
    pub source: Option<FnId>,
    pub text: String,
}

/// Lists any of the stages of one program.
pub struct Lister<'p> {
    middle: Middle<'p>,
    options: backend::Options,
}

impl<'p> Lister<'p> {
    /// A program without an entry point is a library: its root unit is listed, with the instances that it uses.
    pub fn new(program: &'p Program, strategy: &Strategy, target: &'static dyn Target) -> Result<Self, Error> {
        let middle = match reach::entry_points(program).next() {
            Some(_) => Middle::finite(program, strategy, target)?,
            None => separate::alone(program, strategy, Mode::LinkOnce)?.0,
        };
        Ok(Lister { middle, options: options_for(strategy, target) })
    }

    /// The program is then optimized only once, however many stages are listed.
    pub fn keep_optimized_bodies(&mut self) {
        self.middle.keep_optimized_bodies();
    }

    pub fn list(&mut self, stage: Stage) -> Result<Vec<Listed>, Error> {
        let Lister { middle, options } = self;
        let roots = middle.roots();
        let texts = match stage {
            Stage::Ir => flat_ir(middle.engine(), &roots),
            Stage::Opt => flat_ir(middle.source(), &roots),
            Stage::Clif | Stage::Asm | Stage::Frames => {
                let listings = backend::list(middle.source(), &roots, options)?;
                let text = |listing: backend::Listing| match stage {
                    Stage::Clif => listing.clif,
                    Stage::Asm => listing.assembly,
                    _ => listing.frame,
                };
                listings.into_iter().map(|listing| (Symbol::Func(listing.function), text(listing))).collect()
            }
        };
        middle.check_limits()?;
        let engine = middle.engine();
        let source = |symbol| match symbol {
            Symbol::Func(function) => engine.code_of(function).instance().map(|body| body.function),
            Symbol::Data(_) => None,
        };
        Ok(texts
            .into_iter()
            .map(|(symbol, text)| Listed { name: engine.name(symbol), source: source(symbol), text })
            .collect())
    }
}

/// Functions first, then data.
fn flat_ir(source: &mut dyn Source, roots: &[Symbol]) -> Vec<(Symbol, String)> {
    let mut bodies = Vec::new();
    let symbols = reachable(source, roots, |id, body| bodies.push((id, body)));
    let mut texts: Vec<_> =
        bodies.iter().map(|(id, body)| (Symbol::Func(*id), print_function(body, *id, source))).collect();
    for symbol in symbols {
        if let Symbol::Data(id) = symbol {
            texts.extend(source.data(id).map(|data| (symbol, print_data(&data, id, source))));
        }
    }
    texts
}
