//! The five coordinates, and what follows from them.

use itertools::{Itertools, iproduct};

/// Defines an enum with the word that names each of its values. The first is the default.
macro_rules! coordinate {
    ($(#[$doc:meta])* $name:ident { $($(#[$value_doc:meta])* $value:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$value_doc])* $value,)*
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$value),*];
            pub const WORDS: &[&str] = &[$($word),*];

            pub fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }

            pub(super) fn named(word: &str) -> Option<$name> {
                Self::ALL.iter().copied().find(|value| value.word() == word)
            }
        }
    };
}

coordinate! {
    /// Which instances have one body.
    Share {
        None = "none",
        /// Those that differ only in references, at any depth.
        Refs = "refs",
        /// Those whose arguments are laid out alike.
        Layout = "layout",
        All = "all",
    }
}

coordinate! {
    /// What data holds for a type argument.
    Boxing {
        /// The value.
        Off = "off",
        /// A reference: to a box, unless the value is a reference itself.
        On = "on",
        /// A word that is a small value, or else such a reference.
        Tagged = "tagged",
    }
}

coordinate! {
    /// Where shared code finds a bound's method.
    LookupKind {
        /// In one hidden argument for each bound.
        Tables = "tables",
        /// In the object.
        Header = "header",
        /// In one hidden argument for the instance.
        Dictionary = "dictionary",
    }
}

coordinate! {
    /// When a body is compiled.
    Compile {
        Ahead = "ahead",
        /// At its first call.
        Late = "late",
    }
}

coordinate! {
    /// Which instances get a body of their own, although they could share one. [`Point::names`] may add more.
    Exact {
        None = "none",
        /// Those whose arguments are all primitives.
        Primitives = "primitives",
        /// Those that their own unit asks for, and those of `#[inline]` functions and the standard library.
        Visible = "visible",
        /// Those in which a training run does most of its work.
        Hot = "hot",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Point {
    pub share: Share,
    pub boxing: Boxing,
    pub lookup: LookupKind,
    pub compile: Compile,
    pub exact: Exact,
    /// The functions, members and types that `exact` lists in place of a word.
    pub names: Vec<String>,
}

/// A part of Gen that not every strategy can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Specialize,
    GenericStatic,
    PolymorphicRecursion,
    StaticEvidence,
}

impl Feature {
    pub const ALL: [Feature; 4] =
        [Feature::Specialize, Feature::GenericStatic, Feature::PolymorphicRecursion, Feature::StaticEvidence];

    pub fn name(self) -> &'static str {
        match self {
            Feature::Specialize => "specialize",
            Feature::GenericStatic => "generic-static",
            Feature::PolymorphicRecursion => "polymorphic-recursion",
            Feature::StaticEvidence => "static-evidence",
        }
    }
}

/// How a strategy compiles a program unit by unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Units {
    /// It does not: it needs the whole program.
    Together,
    /// A generic function is compiled once, in its own unit.
    SharedBodies,
    /// An instance is made where it is needed, from the generic's definition.
    Instances,
}

impl Point {
    /// Every point without `names`, and of those that coincide the [canonical](Point::canonical) one.
    pub fn distinct() -> Vec<Point> {
        let all = iproduct!(Compile::ALL, Exact::ALL, Share::ALL, Boxing::ALL, LookupKind::ALL);
        let all = all.map(|(&compile, &exact, &share, &boxing, &lookup)| Point {
            share,
            boxing,
            lookup,
            compile,
            exact,
            names: Vec::new(),
        });
        all.filter(Point::exists).map(Point::canonical).unique().collect()
    }

    /// A value outside a box has no header.
    pub fn exists(&self) -> bool {
        self.lookup != LookupKind::Header || self.boxing != Boxing::Off
    }

    /// The one point that stands for all that give the same code as this.
    pub fn canonical(mut self) -> Point {
        if self.share == Share::None {
            return Point { lookup: LookupKind::Tables, exact: Exact::None, names: Vec::new(), ..self };
        }
        // Every boxed argument is a reference, and so all have one layout.
        if self.boxing != Boxing::Off {
            self.share = Share::All;
        }
        // Primitives are no references, so they share nothing to begin with.
        if self.share == Share::Refs && self.exact == Exact::Primitives {
            self.exact = Exact::None;
        }
        self
    }

    /// Whether the point refuses a program that reaches the feature. It must be canonical, here and in `units`.
    pub fn refuses(&self, feature: Feature) -> bool {
        match feature {
            Feature::Specialize | Feature::GenericStatic => !self.tells_instances_apart(),
            Feature::PolymorphicRecursion => self.compile == Compile::Ahead && !self.has_one_body_for_all(),
            Feature::StaticEvidence => self.lookup == LookupKind::Header,
        }
    }

    pub fn units(&self) -> Units {
        if self.compile == Compile::Late || self.exact != Exact::None || !self.names.is_empty() {
            Units::Together
        } else if self.has_one_body_for_all() {
            Units::SharedBodies
        } else if self.tells_instances_apart() {
            Units::Instances
        } else {
            // A table leads to one body for each key, and only the whole program says which of them are needed.
            Units::Together
        }
    }

    /// The values of `share` among which `exact=hot` picks the smallest for cold code.
    pub fn ways_to_share(&self) -> Vec<Share> {
        if self.holds_by_address() { vec![Share::All, Share::Layout] } else { vec![self.share] }
    }

    /// Whether each instance has something of its own: a body or a dictionary.
    pub(crate) fn tells_instances_apart(&self) -> bool {
        self.share == Share::None || self.lookup == LookupKind::Dictionary
    }

    /// Whether a generic function is compiled once and for all, with nothing made for each instance or key.
    fn has_one_body_for_all(&self) -> bool {
        self.share == Share::All && self.lookup != LookupKind::Dictionary
    }

    /// Whether shared code holds a value of unknown size, by its address.
    pub(crate) fn holds_by_address(&self) -> bool {
        self.share == Share::All && self.boxing == Boxing::Off
    }
}
