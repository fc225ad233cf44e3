//! What each function and each piece of data of the flat IR stands for. Equal descriptions are one symbol.

use monobox_ir::{DataId, FuncId, Type};
use monobox_lang::tree::{ExprId, FnId, ImplId, Instance, StaticId, TraitId};
use monobox_lang::types::{Head, Prim, Ty, Tys};
use monobox_runtime::descriptor::Descriptor;

/// In each, an [`Instance`] has a key for its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    Body(Instance),
    /// The code of a closure, or of a function's name used as a value, that stands in a body.
    Closure(Instance, ExprId),
    /// That closure's entry that takes addresses.
    AddressEntry(Instance, ExprId),
    /// Takes values and calls a closure's entry that takes addresses, for a function type with these shapes.
    AddressCall(Ty),
    /// One method, by its position in the vtable, of the `dyn` that a cast in a body makes.
    DynMethod(Instance, ExprId, u32),
    /// An impl's method as a header, a table or a dictionary holds it: taking its arguments as the trait declares them.
    Bridge(Instance),
    /// A body without holes as a dictionary holds it: taking what the function's shared body takes.
    Thunk(Instance),
    /// Calls the bench function's set-up, and gives its result as one reference.
    MakeInput(Instance),
    /// Calls the bench function with what that reference holds.
    TakeInput(Instance),
    Setup,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    Text(String),
    Static(StaticId, Tys),
    /// Shared by all objects of one layout.
    Descriptor(Descriptor),
    /// The descriptor of a type with its arguments as data holds them, which casts tell apart, and then its methods.
    Header(Ty),
    /// The same for the function values, or the objects of one `dyn`, that have this layout.
    EnvironmentHeader(Head, Descriptor),
    /// The header of each primitive, for a tagged word.
    ImmediateHeaders,
    /// The methods of a type constructor, where their positions are known only at link time. Its headers point here.
    Methods(Ty),
    /// Holds the position of a trait's method in every [`Datum::Methods`].
    MethodSlot(TraitId, u32),
    /// The one box of a type that has no contents, by its descriptor.
    EmptyBox(DataId),
    BoxCache(Prim),
    /// A closure that captures nothing: its descriptor and entries.
    Closure(DataId, Vec<Option<FuncId>>),
    /// The methods of a `dyn`.
    Vtable(Vec<FuncId>),
    /// Of an instance at exact types.
    Dictionary(Instance),
    /// The metadata of a scalar, or of `()`.
    Leaf(Option<Type>),
    /// How to lay out a type constructor, which is given with a hole for each argument.
    TypePattern(Ty),
    /// How to lay out this many captures, from this offset.
    ClosurePattern {
        captures: usize,
        start: u64,
    },
    /// Of an impl at a key.
    TablePattern(ImplId, Tys),
    /// A link, by its number, in the list of the bodies of a generic method, whose impl has the instance's key.
    MethodBodies(Instance, usize),
    /// Metadata or a method table: a pattern and its arguments.
    Instantiated(DataId, Vec<DataId>),
}

impl Code {
    /// The body that it is, stands in or calls.
    pub fn instance(&self) -> Option<&Instance> {
        match self {
            Code::Body(instance)
            | Code::Closure(instance, _)
            | Code::AddressEntry(instance, _)
            | Code::Bridge(instance)
            | Code::DynMethod(instance, ..)
            | Code::MakeInput(instance)
            | Code::TakeInput(instance)
            | Code::Thunk(instance) => Some(instance),
            Code::AddressCall(_) | Code::Setup => None,
        }
    }

    /// The generic function of which it is a body.
    pub fn generic_body(&self) -> Option<FnId> {
        match self {
            Code::Body(instance) if !instance.args.is_empty() => Some(instance.function),
            _ => None,
        }
    }
}
