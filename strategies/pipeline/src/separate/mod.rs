//! Compiles a program unit by unit, and links the units. What goes where is decided in [`monobox_link`].

mod incremental;
mod link;
mod symbols;
mod unit;

use monobox_link::Flavor;
pub use monobox_link::{Event, Host, Mode, Requests, Settings, folder_of};
use monobox_lower::{Strategy, Units};
use rayon::prelude::*;

pub use self::link::link;
pub use self::symbols::{unit_symbols, whole_symbols};
pub use self::unit::Request;
pub(crate) use self::unit::alone;
use crate::{Error, Target, Threads};

pub struct Compiler<'a> {
    host: &'a dyn Host,
    strategy: Strategy,
    threads: Threads,
    target: &'static dyn Target,
}

impl<'a> Compiler<'a> {
    pub fn new(host: &'a dyn Host, strategy: &Strategy, threads: Threads) -> Result<Self, Error> {
        if strategy.units() == Units::Together {
            let able = Strategy::named().filter(|it| it.units() != Units::Together).map(|it| it.name());
            return Err(Error::NotSeparate { strategy: strategy.clone(), able: able.collect::<Vec<_>>().join(", ") });
        }
        Ok(Compiler { host, strategy: strategy.clone(), threads, target: crate::host() })
    }

    pub fn for_target(self, target: &'static dyn Target) -> Self {
        Compiler { target, ..self }
    }

    /// What all objects of a program must agree in.
    fn flavor(&self) -> Flavor {
        Flavor { strategy: self.strategy.to_string(), target: self.target.name().into() }
    }

    fn makes_instances(&self) -> bool {
        self.strategy.units() == Units::Instances
    }

    /// The results, and the first error, are in the order of the items on any number of threads.
    fn each<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        match self.threads {
            Threads::All if items.len() > 1 => {
                items.into_par_iter().with_max_len(1).map(&work).collect::<Vec<_>>().into_iter().collect()
            }
            _ => items.into_iter().map(work).collect(),
        }
    }
}

/// A refusal is that of the strategy.
fn under(strategy: &Strategy) -> impl Fn(monobox_link::Error) -> Error {
    move |error| match error {
        monobox_link::Error::Refused(refusal) => Error::Refused { strategy: strategy.clone(), refusal },
        other => other.into(),
    }
}
