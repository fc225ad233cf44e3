//! The list of metrics, each with its name in files, its unit and its label for people.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Nanoseconds,
    Bytes,
    Count,
}

macro_rules! metrics {
    ($($(#[$doc:meta])* $variant:ident = $name:literal, $unit:ident, $label:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, JsonSchema)]
        pub enum Metric {
            $($(#[$doc])* #[serde(rename = $name)] $variant,)*
        }

        impl Metric {
            pub const ALL: &[Metric] = &[$(Metric::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Metric::$variant => $name,)* }
            }

            pub fn unit(self) -> Unit {
                match self { $(Metric::$variant => Unit::$unit,)* }
            }

            pub fn label(self) -> &'static str {
                match self { $(Metric::$variant => $label,)* }
            }
        }
    };
}

metrics! {
    /// CPU time per call. Java is credited with the lower of its CPU and wall time.
    RunTime = "run_time", Nanoseconds, "run time";
    /// Wall time per call.
    WallTime = "wall_time", Nanoseconds, "wall time";
    /// CPU time per call, where `run_time` may be another clock.
    CpuTime = "cpu_time", Nanoseconds, "CPU time";
    /// Time in the collector per call.
    GcTime = "gc_time", Nanoseconds, "collector time";
    /// The calls that a round's times are the mean of.
    Calls = "calls", Count, "calls per round";
    /// The collections during a round's calls.
    RoundCollections = "round_collections", Count, "collections per round";
    /// Source text to object bytes on one thread. For a peer, its whole process.
    CompileTime = "compile_time", Nanoseconds, "compile time";
    /// `compile_time` less `front_end_time`. It is derived, never stored.
    BackEndTime = "compile_time_without_front_end", Nanoseconds, "compile time without the front end";
    FrontEndTime = "front_end_time", Nanoseconds, "front end";
    TrainTime = "train_time", Nanoseconds, "training";
    /// What `exact=hot` compiles and does not keep: the code that trains, and the candidates that lose.
    TrialsTime = "trials_time", Nanoseconds, "trial compiles";
    LowerTime = "lower_time", Nanoseconds, "lowering";
    OptimizeTime = "optimize_time", Nanoseconds, "optimizer";
    CodegenTime = "codegen_time", Nanoseconds, "code generation";
    WriteTime = "write_time", Nanoseconds, "writing";
    /// The part of `compile_time` that is spent while the program runs.
    LateCompileTime = "late_compile_time", Nanoseconds, "at run time";
    /// Peak resident memory of the compiler, up to the object or the image.
    CompileMemory = "compile_memory", Bytes, "compiler's memory";
    /// `compile_time` with `opt=off`.
    DebugCompileTime = "debug_compile_time", Nanoseconds, "debug compile time";
    /// `binary_size` with `opt=off`.
    DebugBinarySize = "debug_binary_size", Bytes, "debug binary size";
    LinkTime = "link_time", Nanoseconds, "link time";
    /// Source file to object file as a whole process. Every cell has it when a peer is measured.
    ProcessCompileTime = "process_compile_time", Nanoseconds, "whole-process compile time";
    /// Wall time of a whole process that runs the program.
    ProcessTime = "process_time", Nanoseconds, "whole-process run time";
    /// Peak resident memory of that process.
    ProcessMemory = "process_memory", Bytes, "whole-process memory";
    /// All of the program's own sections: code, metadata, data, and code compiled at run time.
    BinarySize = "binary_size", Bytes, "binary size";
    CodeSize = "code_size", Bytes, "code size";
    MetadataSize = "metadata_size", Bytes, "metadata size";
    DataSize = "data_size", Bytes, "other data";
    /// The part of `binary_size` that is compiled while the program runs.
    LateCodeSize = "late_code_size", Bytes, "compiled at run time";
    /// The linked file, with the runtime.
    FileSize = "file_size", Bytes, "file size";
    Bodies = "bodies", Count, "bodies";
    Allocations = "allocations", Count, "allocations";
    AllocatedBytes = "allocated_bytes", Bytes, "allocated bytes";
    Boxes = "boxes", Count, "boxes";
    Casts = "casts", Count, "casts";
    IndirectCalls = "indirect_calls", Count, "indirect calls";
    Lookups = "lookups", Count, "lookups";
    Collections = "collections", Count, "collections";
    PeakHeap = "peak_heap", Bytes, "peak heap";
    /// What one call takes from the arena of a C++ or Rust peer.
    ArenaBytes = "arena_bytes", Bytes, "arena";
    CleanBuildTime = "clean_build_time", Nanoseconds, "clean build";
    /// The rebuild after editing the body of a generic function.
    GenericEditTime = "generic_edit_time", Nanoseconds, "after editing a generic";
    GenericEditUnits = "generic_edit_units", Count, "units recompiled for a generic";
    /// The rebuild after editing a unit that no generic is in.
    LeafEditTime = "leaf_edit_time", Nanoseconds, "after editing a leaf";
    LeafEditUnits = "leaf_edit_units", Count, "units recompiled for a leaf";
    InstancesMade = "instances_made", Count, "instances made";
    InstancesDiscarded = "instances_discarded", Count, "instances thrown away";
    PrelinkRounds = "prelink_rounds", Count, "prelinker rounds";
    ObjectBytes = "object_bytes", Bytes, "object files";
}

impl Metric {
    /// The metric of a compiler phase: `front_end`, `train`, `trials`, `lower`, `optimize`, `codegen` or `write`.
    pub fn of_phase(phase: &str) -> Option<Metric> {
        Self::ALL.iter().copied().find(|metric| metric.name().strip_suffix("_time") == Some(phase))
    }
}
