//! Compiles a whole program to an object, or to an image if its strategy compiles at run time.

use std::time::Duration;

use monobox_backend::{self as backend, RUNTIME_OBJECT, Sizes};
use monobox_lang::tree::Program;
use monobox_lower::{Engine, Strategy};

use crate::middle::{Middle, backend_options, timed};
use crate::{Error, image};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    /// For measuring: phases are timed by this thread's CPU clock.
    One,
    All,
}

pub struct Compiled {
    /// An object, or an image.
    pub bytes: Vec<u8>,
    /// `train`, `trials`, `lower`, `optimize`, `codegen` and `write`.
    pub phases: Vec<(&'static str, Duration)>,
    pub sizes: Sizes,
    is_image: bool,
}

/// A program under a strategy. What is done to it shares one choice of bodies and one run of the optimizer.
pub struct Compilation<'p> {
    pub(crate) program: &'p Program,
    pub(crate) strategy: &'p Strategy,
    pub(crate) middle: Middle<'p>,
}

pub fn compile(program: &Program, strategy: &Strategy, threads: Threads) -> Result<Compiled, Error> {
    Compilation::new(program, strategy)?.compile(threads, None)
}

/// Whether the strategy has every feature that the program reaches.
pub fn accepts(program: &Program, strategy: &Strategy) -> bool {
    Engine::new(program, strategy).check().is_ok()
}

impl<'p> Compilation<'p> {
    pub fn new(program: &'p Program, strategy: &'p Strategy) -> Result<Self, Error> {
        Ok(Compilation { program, strategy, middle: Middle::new(program, strategy)? })
    }

    /// `layout_seed` is as in [`RunOptions`](crate::RunOptions). A further call only writes the object again.
    pub fn compile(&mut self, threads: Threads, layout_seed: Option<u64>) -> Result<Compiled, Error> {
        let Compilation { program, strategy, middle } = self;
        let mut write = Duration::ZERO;
        let (bytes, sizes) = if strategy.is_ahead_of_time() {
            let module = middle.module(&backend::Options {
                parallel: threads == Threads::All,
                layout_seed,
                ..backend_options(strategy)
            })?;
            let object = timed(&mut write, || middle.write_object(&module))?;
            middle.keep(module);
            (object.bytes, object.sizes)
        } else {
            let bytes = timed(&mut write, || image::write(program, strategy, middle.engine()));
            let sizes = Sizes { code: 0, metadata: 0, data: bytes.len() as u64 };
            (bytes, sizes)
        };
        let phases = vec![
            ("train", middle.choice_times.training),
            ("trials", middle.choice_times.trials),
            ("lower", middle.lowering_time()),
            ("optimize", middle.optimize_time),
            ("codegen", middle.codegen_time),
            ("write", write),
        ];
        Ok(Compiled { bytes, phases, sizes, is_image: !strategy.is_ahead_of_time() })
    }
}

/// The bytes of a file that runs the program.
pub fn executable(compiled: &Compiled) -> Result<Vec<u8>, Error> {
    if compiled.is_image {
        image::executable(&compiled.bytes)
    } else {
        Ok(monobox_link::link_executable(&[&compiled.bytes, RUNTIME_OBJECT])?)
    }
}
