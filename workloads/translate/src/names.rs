//! Names that are valid and distinct in the target language, and as close to the source's as that allows.
//!
//! Invariant: items and type parameters share one scope, and no member or local takes a name from it. So nothing
//! is ever hidden, and the languages' different rules for lookup do not matter.

use monobox_lang::tree::{AdtId, AdtKind, FnId, ImplId, Program, StaticId, TraitId};
use monobox_lang::types::Head;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::subset::Subset;

/// Java names a file after each class, nested ones included.
const LONGEST: usize = 64;

#[derive(Clone, Default)]
pub struct Scope {
    taken: FxHashSet<String>,
    attempts: FxHashMap<String, u32>,
}

impl Scope {
    /// Takes `wanted`, `wanted_`, `wanted_2` or a later one: the first that is free here and in `outer`.
    pub fn claim(&mut self, wanted: &str, outer: &Scope) -> String {
        let base = portable(wanted);
        let attempt = self.attempts.entry(base.clone()).or_default();
        loop {
            let name = match *attempt {
                0 => base.clone(),
                1 => format!("{base}_"),
                number => format!("{base}_{number}"),
            };
            *attempt += 1;
            if !outer.taken.contains(&name) && self.taken.insert(name.clone()) {
                return name;
            }
        }
    }

    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Scope {
        Scope { taken: names.into_iter().map(String::from).collect(), attempts: FxHashMap::default() }
    }
}

/// Only ASCII is safe: javac reads source and names files by the locale, and rustc normalizes identifiers.
/// C++ keeps names that start with an underscore for itself.
fn portable(name: &str) -> String {
    let spell = |c: char| if c.is_ascii() { c.to_string() } else { format!("u{:04X}", u32::from(c)) };
    let mut text: String =
        name.starts_with('_').then(|| "x".into()).into_iter().chain(name.chars().map(spell)).collect();
    text.truncate(LONGEST);
    text
}

pub struct TypeNames {
    pub name: String,
    pub params: Vec<String>,
    /// An enum's variants, or else the fields.
    pub parts: Vec<String>,
}

pub struct TraitNames {
    pub name: String,
    /// `Self` first.
    pub params: Vec<String>,
    pub methods: FxHashMap<u32, String>,
}

pub struct FunctionNames {
    pub name: String,
    /// A member calls its impl's parameters what its type calls them.
    pub params: Vec<String>,
}

#[derive(Default)]
pub struct Names {
    pub global: Scope,
    pub adts: FxHashMap<AdtId, TypeNames>,
    pub traits: FxHashMap<TraitId, TraitNames>,
    pub functions: FxHashMap<FnId, FunctionNames>,
    pub statics: FxHashMap<StaticId, String>,
    /// For each spelling of a type parameter, the names that stand for it.
    params: FxHashMap<String, Vec<String>>,
}

impl Names {
    /// `reserved` holds the keywords, and the names that the translation itself uses, between white space.
    pub fn new(program: &Program, subset: &Subset, reserved: &str) -> Names {
        let mut names = Names { global: Scope::of(reserved.split_whitespace()), ..Names::default() };
        names.name_items(program, subset);
        names.name_members(program, subset);
        names
    }

    fn name_items(&mut self, program: &Program, subset: &Subset) {
        for id in subset.adts() {
            let adt = &program.adts[id];
            let (name, params) = (self.item(&adt.name), self.generics(Vec::new(), &adt.params));
            self.adts.insert(id, TypeNames { name, params, parts: Vec::new() });
        }
        for &id in &subset.traits {
            let definition = &program.traits[id];
            let (name, params) = (
                self.item(&definition.name),
                self.generics(vec!["Self".into()], definition.generics[1..].iter().map(|it| &it.name)),
            );
            self.traits.insert(id, TraitNames { name, params, methods: FxHashMap::default() });
        }
        let owner_names = |names: &Names, owner: Option<ImplId>| match program.types.head(program.impls[owner?].self_ty)
        {
            Head::Adt(id) => names.adts.get(&id).map(|owner| (owner.name.clone(), owner.params.clone())),
            _ => None,
        };
        for &id in &subset.declared {
            let function = &program.functions[id];
            let is_item = function.owner.is_none() && function.specializes.is_none();
            let name = if is_item { self.item(&function.name) } else { String::new() };
            let (_, inherited) = owner_names(self, function.owner).unwrap_or_default();
            let own = function.generics[inherited.len()..].iter().map(|param| &param.name);
            let params = self.generics(inherited, own);
            self.functions.insert(id, FunctionNames { name, params });
        }
        for &id in &subset.statics {
            let item = &program.statics[id];
            let owner = owner_names(self, item.owner).map(|(name, _)| name + "_").unwrap_or_default();
            let name = self.item(&format!("{owner}{}", item.name));
            self.statics.insert(id, name);
        }
    }

    fn name_members(&mut self, program: &Program, subset: &Subset) {
        // A Java class has the methods of all its traits in one scope.
        let mut methods = Scope::default();
        for &(id, method) in &subset.methods {
            let name = methods.claim(&program.traits[id].methods[method as usize].name, &self.global);
            self.traits.get_mut(&id).expect("a method's trait is kept").methods.insert(method, name);
        }
        let mut members = FxHashMap::<Head, Scope>::default();
        for &id in &subset.trait_impls {
            let implementation = &program.impls[id];
            let scope = members.entry(program.types.head(implementation.self_ty)).or_default();
            for (&method, name) in implementation.of_trait.iter().flat_map(|bound| &self.traits[&bound.id].methods) {
                scope.taken.insert(name.clone());
                let function = self.functions.get_mut(&implementation.functions[method as usize]);
                function.expect("a kept impl declares the kept methods").name = name.clone();
            }
        }
        for (id, function) in subset.declared.iter().map(|&id| (id, &program.functions[id])) {
            let name = match (function.owner.map(|owner| &program.impls[owner]), &function.specializes) {
                (Some(owner), _) if owner.of_trait.is_none() => {
                    members.entry(program.types.head(owner.self_ty)).or_default().claim(&function.name, &self.global)
                }
                (_, Some(instance)) => self.functions[&instance.function].name.clone(),
                _ => continue,
            };
            self.functions.get_mut(&id).expect("every declared function is listed").name = name;
        }
        for (&id, names) in &mut self.adts {
            let (adt, scope) = (&program.adts[id], members.entry(Head::Adt(id)).or_default());
            names.parts = match adt.kind {
                AdtKind::Enum => adt.variants.iter().map(|variant| scope.claim(&variant.name, &self.global)).collect(),
                _ => adt.variants[0].fields.iter().map(|field| scope.claim(&field.name, &self.global)).collect(),
            };
        }
    }

    fn item(&mut self, wanted: &str) -> String {
        self.global.claim(wanted, &Scope::default())
    }

    fn generics<'a>(&mut self, mut list: Vec<String>, more: impl IntoIterator<Item = &'a String>) -> Vec<String> {
        for wanted in more {
            let known = self.params.entry(wanted.clone()).or_default();
            if known.iter().all(|name| list.contains(name)) {
                known.push(self.global.claim(wanted, &Scope::default()));
            }
            list.extend(known.iter().find(|name| !list.contains(name)).cloned());
        }
        list
    }
}
