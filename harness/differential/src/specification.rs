//! What the strategies and their variants are. Tests take it from here, and not from the compiler that they test.

/// Each with the features that it may refuse.
pub const STRATEGIES: [(&str, &[&str]); 6] = [
    ("mono", &["polymorphic-recursion"]),
    ("erased", &["specialize", "generic-static"]),
    ("witness", &["specialize", "generic-static"]),
    ("shape", &["polymorphic-recursion"]),
    ("reified", &[]),
    ("guided", &["specialize", "generic-static"]),
];
pub const VARIANTS: [&str; 6] = [
    "mono:box=on",
    "mono:fold=on",
    "erased:casts=off",
    "erased:cache=off",
    "erased:dispatch=table",
    "guided:budget=25%",
];
pub const COMMON_OPTIONS: [&str; 6] =
    ["inline=off", "inline=unit", "opt=off", "nursery=64KiB", "cpu=native", "rewrite=off"];

/// Whether the strategy, or its variant, may refuse the feature.
pub fn may_refuse(strategy: &str, feature: &str) -> bool {
    STRATEGIES.iter().any(|(name, features)| strategy.split(':').next() == Some(name) && features.contains(&feature))
}

/// A message may spell a feature with spaces.
pub fn names_feature(message: &str, feature: &str) -> bool {
    message.replace('-', " ").contains(&feature.replace('-', " "))
}
