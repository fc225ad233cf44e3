//! Why a strategy does not compile a valid program.

use monobox_lang::reach::{MAX_INSTANCES, Unbounded};
use monobox_lang::tree::Program;
use monobox_runtime::layout::MAX_VALUE_SIZE;

/// A part of Gen that not every strategy can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Specialize,
    GenericStatic,
    PolymorphicRecursion,
}

impl Feature {
    pub const ALL: [Feature; 3] = [Feature::Specialize, Feature::GenericStatic, Feature::PolymorphicRecursion];

    pub fn name(self) -> &'static str {
        match self {
            Feature::Specialize => "specialize",
            Feature::GenericStatic => "generic-static",
            Feature::PolymorphicRecursion => "polymorphic-recursion",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("{}: {}", feature.name(), explain(*feature, item))]
    Feature { feature: Feature, item: String },
    #[error("the limit on a value's size: a `{0}` takes more than {kib} KiB", kib = MAX_VALUE_SIZE >> 10)]
    ValueSize(String),
    #[error("the limit on instances: the program has more than {MAX_INSTANCES} instances of generics")]
    Instances,
    #[error("{0}, which only the interpreter runs so far")]
    NewerForm(&'static str),
}

fn explain(feature: Feature, item: &str) -> String {
    match feature {
        Feature::Specialize => format!("`{item}` is specialized, and shared code cannot tell its instances apart"),
        Feature::GenericStatic => {
            format!("`{item}` is a generic static (a static in a generic impl), and all instances would share it")
        }
        Feature::PolymorphicRecursion => {
            format!("`{item}` calls itself at ever larger types (polymorphic recursion), so its instances never end")
        }
    }
}

impl Refusal {
    pub fn unbounded(cause: Unbounded, program: &Program) -> Refusal {
        match cause {
            Unbounded::PolymorphicRecursion(function) => Refusal::Feature {
                feature: Feature::PolymorphicRecursion,
                item: program.functions[function].name.clone(),
            },
            Unbounded::TooManyInstances => Refusal::Instances,
        }
    }
}
