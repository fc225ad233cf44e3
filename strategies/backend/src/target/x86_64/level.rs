//! The levels of x86-64, as its psABI defines them.

/// Code is made for the third on every machine that has it, so that it is the same on all of those.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only this machine can have less"))]
pub enum Level {
    V1,
    V2,
    V3,
}

impl Level {
    #[cfg(target_arch = "x86_64")]
    pub fn in_use() -> Level {
        macro_rules! has {
            ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
        }
        if !has!("cmpxchg16b", "popcnt", "sse3", "ssse3", "sse4.1", "sse4.2") {
            Level::V1
        } else if !has!("avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "lzcnt", "movbe") {
            Level::V2
        } else {
            Level::V3
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub fn in_use() -> Level {
        Level::V3
    }

    /// As Cranelift, C compilers and rustc spell it, and as Go does.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Level::V1 => ("x86-64", "v1"),
            Level::V2 => ("x86-64-v2", "v2"),
            Level::V3 => ("x86-64-v3", "v3"),
        }
    }
}
