//! The words that a reader needs: each named strategy's language and idea, and the report's terms.
//!
//! They are kept here and not in the results, so that a file of any age gets them.

/// A strategy that has a name. A variant departs from its language, and so has none.
pub(crate) struct Named {
    pub name: &'static str,
    pub language: Option<&'static str>,
    /// One line that needs no other to be understood.
    pub idea: &'static str,
}

const NAMED: [Named; 8] = [
    Named {
        name: "mono",
        language: Some("C++, Rust"),
        idea: "Monomorphization: a compiled copy of the generic for each type.",
    },
    Named {
        name: "erased",
        language: Some("Java"),
        idea: "Erasure: one copy for all types. Values are boxed (put on the heap) and cast back.",
    },
    Named {
        name: "witness",
        language: Some("Swift"),
        idea: "Witness tables: one copy, never specialized, that is told each type's size and methods.",
    },
    Named {
        name: "shape",
        language: Some("Go"),
        idea: "Shapes: a copy for each memory layout, with a dictionary of the type's methods.",
    },
    Named {
        name: "reified",
        language: Some(".NET"),
        idea: "Reification: a copy for each value type and one for all references, made at run time.",
    },
    Named {
        name: "guided",
        language: None,
        idea: "Profile-guided: copies where a training run finds hot code, and sharing elsewhere.",
    },
    Named {
        name: "tagged",
        language: Some("OCaml"),
        idea: "Tagged words: one copy. A small value shares a word with a tag bit; others are boxed.",
    },
    Named {
        name: "typeclass",
        language: Some("Haskell"),
        idea: "Type classes, without laziness: one copy on boxed values, with its methods as arguments.",
    },
];

pub(crate) fn named(strategy: &str) -> Option<&'static Named> {
    NAMED.iter().find(|named| named.name == strategy)
}

/// The language that reports put beside a strategy.
pub(crate) fn language_of(strategy: &str) -> Option<&'static str> {
    named(strategy)?.language
}

/// Each term in the singular, and what it is. The page explains one where a section first uses it.
pub(crate) const TERMS: [(&str, &str); 31] = [
    ("application", "A workload of thousands of lines, written as real software is."),
    ("baseline", "The strategy that ratios are taken against."),
    ("body", "One compiled copy of a function. It serves one instance or many."),
    ("box", "A heap object that holds one value, so that a reference can stand for it."),
    ("cast", "A check of an object's type, when a value leaves generic code for a known type."),
    ("cell", "All that was measured of one workload under one strategy."),
    ("checksum", "What a workload returns. It must be the same under every strategy."),
    ("control", "A workload without generics, on which all strategies should be alike."),
    ("dictionary", "A hidden argument that gives a shared body the methods and layouts of its type arguments."),
    ("form", "One of several workloads that do the same task in different ways, such as with a generic or a vtable."),
    ("front end", "Parsing and type checking, which are the same under every strategy."),
    ("geometric mean", "The nth root of the product of n ratios, so that 2× and 0.5× cancel."),
    ("indirect call", "A call through a pointer, such as one from a vtable or a dictionary. It cannot be inlined."),
    ("instance", "A generic function with a type for each of its parameters, such as max::<i64>."),
    ("IR", "The compiler's intermediate representation, here after the optimizer."),
    ("iteration", "One call of a workload's bench function. Run time is per iteration."),
    ("kernel", "A small workload, mostly of one mechanism. It shows why a strategy is slow."),
    ("lookup", "A read of a dictionary or of type metadata, by a body that serves many types."),
    ("lowering", "Turning the typed program into IR. It is where the strategy acts."),
    ("metadata", "What a program keeps about its types for run time: layouts, vtables, dictionaries and stack maps."),
    ("monomorphization", "Compiling a generic once for each set of type arguments that it is used with."),
    ("nursery", "The part of the heap that new objects are put in. When it is full, the collector runs."),
    ("peer", "A real toolchain, such as g++, on a translation of the workload."),
    ("prelinker", "The step before linking that assigns each missing instance to one unit."),
    ("round", "One fresh process for each strategy. It gives one sample of each."),
    ("stress test", "A workload that is generated, or built to make a strategy lose. It stays out of the means."),
    ("sweep", "One program, measured at several values of one parameter."),
    ("unit", "One source file, which can be compiled on its own."),
    ("variant", "A strategy with an option changed, such as erased:casts=off."),
    ("vtable", "A table of a type's methods, through which a call is made when the type is not known."),
    ("workload", "A program that is measured."),
];
