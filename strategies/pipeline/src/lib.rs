//! Takes a checked Gen program through lowering, optimizer, backend and linker. It is all that the harness sees of them.

mod census;
mod compile;
mod flat;
mod guided;
mod image;
mod limits;
mod listing;
mod middle;
mod profile;
mod run;
pub mod separate;

pub use census::{Census, GenericUse, census};
pub use compile::{Compilation, Compiled, Threads, accepts, compile, executable};
pub use flat::with_flat_ir;
pub use image::read_image;
pub use listing::{Listed, Lister, Stage};
pub use monobox_backend::{
    Action, CRANELIFT_VERSION, Child, Clock, PeerFlags, Sizes, Stats, TARGETS, Target, USAGE, host, target_named,
};
pub use monobox_lower::{
    Boxing, COORDINATES, Choice, Compile, Definition, Exact, Feature, LookupKind, OPTIONS, Point, Refusal, STRATEGIES,
    Setting, Share, Step, Strategy, Units, UnknownStrategy,
};
pub use profile::{Charge, Specializable, function_names, specializable};
pub use run::{Outcome, RunOptions, run};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{strategy}` refuses {refusal}")]
    Refused { strategy: Strategy, refusal: Refusal },
    #[error(
        "`{strategy}` refuses the limit on a function's size: `{function}` has more than {} expressions; split it up",
        limits::MAX_EXPRESSIONS
    )]
    LongFunction { strategy: Strategy, function: String },
    #[error(transparent)]
    Backend(#[from] monobox_backend::Error),
    #[error(transparent)]
    Link(#[from] monobox_link::LinkError),
    #[error("`{strategy}` makes its code as the program runs, and all of it cannot be listed: {cause}")]
    Endless { strategy: Strategy, cause: Refusal },
    #[error("cannot start the training run: {0}")]
    Training(std::io::Error),
    #[error("cannot start the run that is sampled: {0}")]
    Sampling(std::io::Error),
    #[error("{0}")]
    Image(String),
    #[error("`{strategy}` refuses separate compilation: it needs the whole program; use one of {able}")]
    NotSeparate { strategy: Strategy, able: String },
    #[error(transparent)]
    Separate(#[from] monobox_link::Error),
}

impl Error {
    /// Whether the program is valid, and the strategy does not accept it.
    pub fn is_refusal(&self) -> bool {
        matches!(
            self,
            Error::Backend(monobox_backend::Error::Limit { .. })
                | Error::LongFunction { .. }
                | Error::Refused { .. }
                | Error::NotSeparate { .. }
        )
    }

    pub fn is_duplicate(&self) -> bool {
        matches!(self, Error::Separate(monobox_link::Error::Duplicates(_)))
    }

    pub fn diagnostics(&self) -> Option<&monobox_lang::Diagnostics> {
        if let Error::Separate(monobox_link::Error::Diagnostics(found)) = self { Some(found) } else { None }
    }
}
