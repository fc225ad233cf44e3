//! The strategies that have names. To add one, add a row.

pub struct Definition {
    pub name: &'static str,
    /// The production systems that it follows.
    pub after: &'static str,
    pub summary: &'static str,
    /// As a user writes them. The rest have their defaults.
    pub options: &'static str,
}

pub const STRATEGIES: &[Definition] = &[
    Definition { name: "mono", after: "C++, Rust", summary: "one body for each instance", options: "share=none" },
    Definition {
        name: "erased",
        after: "Java",
        summary: "one body for all instances, with boxes and checked casts",
        options: "share=all+box=on+lookup=header+casts=on",
    },
    Definition {
        name: "witness",
        after: "Swift, where it does not specialize",
        summary: "one body for all instances, with type metadata and method tables as arguments",
        options: "share=all+lookup=tables",
    },
    Definition {
        name: "shape",
        after: "Go",
        summary: "one body for each layout, with a constant dictionary for each instance",
        options: "share=layout+lookup=dictionary",
    },
    Definition {
        name: "reified",
        after: ".NET",
        summary: "one body for instances that differ only in references, compiled at its first call",
        options: "share=refs+lookup=dictionary+compile=late",
    },
    Definition {
        name: "guided",
        after: "none",
        summary: "exact bodies for the instances that a training run finds hot, and shared ones where that is smaller",
        options: "share=all+lookup=tables+exact=hot",
    },
    Definition {
        name: "tagged",
        after: "OCaml",
        summary: "one body for all instances, with small values in a tagged word and the rest in boxes",
        options: "share=all+box=tagged+lookup=tables",
    },
    Definition {
        name: "typeclass",
        after: "Haskell, without laziness",
        summary: "one body for all instances, with boxes, and method tables as arguments",
        options: "share=all+box=on+lookup=tables",
    },
];
