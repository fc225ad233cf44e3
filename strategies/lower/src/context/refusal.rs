//! Why a strategy does not compile a valid program.

use monobox_lang::reach::{MAX_INSTANCES, Unbounded};
use monobox_lang::tree::Program;
use monobox_runtime::layout::MAX_VALUE_SIZE;

use crate::space::Feature;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("{}: {}", feature.name(), explain(*feature, item))]
    Feature { feature: Feature, item: String },
    #[error("the limit on a value's size: a `{0}` takes more than {kib} KiB", kib = MAX_VALUE_SIZE >> 10)]
    ValueSize(String),
    #[error("the limit on instances: the program has more than {MAX_INSTANCES} instances of generics")]
    Instances,
    #[error("the name `{0}` in `exact`: the program has no generic function, member or type of that name")]
    UnknownName(String),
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
        Feature::StaticEvidence => format!(
            "`{item}` is reached through an object's header, and calls a method without `self` of its impl's \
             parameter; no caller can pass it the table for that (static evidence)"
        ),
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
