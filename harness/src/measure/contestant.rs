//! What `-s` can name: one of our strategies, or a peer.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use monobox_pipeline::Strategy;

use super::toolchain::Toolchain;
use crate::peers;

#[derive(Clone)]
pub enum Contestant {
    Ours(Strategy),
    Peer(&'static dyn Toolchain),
}

impl Contestant {
    /// The same with one more option, such as `nursery=4MiB`, if it can take it.
    pub fn with_option(&self, option: &str) -> Option<Contestant> {
        let name = self.to_string();
        let joint = if name.contains(':') { '+' } else { ':' };
        format!("{name}{joint}{option}").parse().ok()
    }

    pub fn is_peer(&self) -> bool {
        matches!(self, Contestant::Peer(_))
    }
}

impl FromStr for Contestant {
    type Err = String;

    fn from_str(name: &str) -> Result<Contestant, String> {
        if let Some(&peer) = peers::all().iter().find(|peer| peer.name() == name) {
            return Ok(Contestant::Peer(peer));
        }
        name.parse().map(Contestant::Ours).map_err(|error| match name.contains(':') {
            true => error.to_string(),
            false => format!("{error}; the peers are {}", peers::all().iter().map(|peer| peer.name()).join(", ")),
        })
    }
}

/// The canonical spelling.
impl fmt::Display for Contestant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Contestant::Ours(strategy) => strategy.fmt(f),
            Contestant::Peer(peer) => peer.name().fmt(f),
        }
    }
}
