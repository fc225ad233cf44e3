//! How shared code learns what it needs about its holes: one module for each kind of lookup, behind [`Lookup`].

mod dictionary;
mod frame;
mod guards;
mod header;
mod layouts;
mod metadata;
mod method_bodies;
mod method_slots;
mod tables;

pub use self::frame::{Callee, Env, Evidence, Frame, Lookup, Route, Target};
pub use self::metadata::{Need, Patterns};
use crate::space::LookupKind;

pub fn of_kind(kind: LookupKind) -> Box<dyn Lookup> {
    match kind {
        LookupKind::Tables => Box::new(tables::Tables::of_all_methods()),
        LookupKind::Header => Box::new(header::Header::new()),
        LookupKind::Dictionary => Box::new(dictionary::Dictionaries::default()),
    }
}
