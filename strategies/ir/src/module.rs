//! A finite program that is held in memory, such as one read from text.

use std::sync::Arc;

use index_vec::IndexVec;

use crate::{Data, DataId, Entry, FuncId, Function, Inlining, Signature, Source, Symbol};

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub functions: IndexVec<FuncId, ModuleFunction>,
    pub data: IndexVec<DataId, ModuleData>,
    pub entry: Entry,
}

#[derive(Clone, Debug)]
pub struct ModuleFunction {
    pub name: String,
    pub signature: Signature,
    pub inlining: Inlining,
    /// `None` if another object defines it.
    pub body: Option<Function>,
}

#[derive(Clone, Debug)]
pub struct ModuleData {
    pub name: String,
    /// `None` if another object defines it.
    pub data: Option<Arc<Data>>,
    /// The pattern, and then its arguments, from which `Instantiate` would build the same.
    pub instance_of: Vec<DataId>,
}

impl Module {
    pub fn function_named(&self, name: &str) -> Option<FuncId> {
        self.functions.position(|function| function.name == name)
    }
}

impl Source for Module {
    fn name(&self, symbol: Symbol) -> String {
        match symbol {
            Symbol::Func(function) => self.functions[function].name.clone(),
            Symbol::Data(data) => self.data[data].name.clone(),
        }
    }

    fn signature(&mut self, function: FuncId) -> Signature {
        self.functions[function].signature.clone()
    }

    fn body(&mut self, function: FuncId) -> Option<Function> {
        self.functions[function].body.clone()
    }

    fn data(&mut self, data: DataId) -> Option<Arc<Data>> {
        self.data[data].data.clone()
    }

    fn inlining(&mut self, _caller: FuncId, callee: FuncId) -> Inlining {
        self.functions[callee].inlining
    }

    fn instantiate(&mut self, pattern: DataId, arguments: &[DataId]) -> Option<DataId> {
        self.data.position(|data| data.instance_of.split_first() == Some((&pattern, arguments)))
    }
}
