//! Which changes are made to Cranelift's machine code. It is a correct program without any of them.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rewriting {
    #[default]
    On,
    Off,
    /// For measuring what one rewrite buys.
    Without(Rewrite),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewrite {
    Prologues,
    Encodings,
    Traps,
    ShortJumps,
}

impl Rewriting {
    /// From the value of a strategy's option `rewrite`.
    pub fn named(name: &str) -> Option<Rewriting> {
        Some(match name {
            "on" => Rewriting::On,
            "off" => Rewriting::Off,
            "no-prologues" => Rewriting::Without(Rewrite::Prologues),
            "no-encodings" => Rewriting::Without(Rewrite::Encodings),
            "no-traps" => Rewriting::Without(Rewrite::Traps),
            "no-short-jumps" => Rewriting::Without(Rewrite::ShortJumps),
            _ => return None,
        })
    }

    pub(crate) fn includes(self, rewrite: Rewrite) -> bool {
        self != Rewriting::Off && self != Rewriting::Without(rewrite)
    }
}
