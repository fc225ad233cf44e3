//! Names that are valid and distinct in the target language, and as close to the source's as that allows.
//!
//! Invariant: items and type parameters share one scope, and no member or local takes a name from it. So nothing
//! is ever hidden, and the languages' different rules for lookup do not matter.

use itertools::Itertools;
use monobox_lang::tree::{AdtId, AdtKind, AdtOrigin, FnId, FnOrigin, ImplId, Program, StaticId, TraitId, TypeParam};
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
/// C++ keeps names that start with an underscore for itself. A name that the checker made up, such as `I::Item` or
/// a tuple's `0`, is no identifier.
fn portable(name: &str) -> String {
    let spell = |c: char| if c.is_ascii() { c.to_string() } else { format!("u{:04X}", u32::from(c)) };
    let words = name.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_');
    let name = words.filter(|word| !word.is_empty()).join("_");
    let prefix = match name.chars().next() {
        None | Some('_') => "x",
        Some('0'..='9') => "_",
        Some(_) => "",
    };
    let mut text: String = [prefix.into()].into_iter().chain(name.chars().map(spell)).collect();
    text.truncate(LONGEST);
    text
}

fn param_names(generics: &[TypeParam]) -> impl Iterator<Item = &str> {
    generics.iter().map(|param| short_param_name(&param.name))
}

/// `Item` for `Self::Item`, and `impl Fn` for `impl Fn(A) -> B`.
fn short_param_name(name: &str) -> &str {
    let name = name.strip_prefix("Self::").unwrap_or(name);
    name.split(['(', '<', '+']).next().unwrap_or(name)
}

pub struct TypeNames {
    pub name: String,
    pub params: Vec<String>,
    /// An enum's variants, or else the fields.
    pub parts: Vec<String>,
}

#[derive(Default)]
pub struct TraitNames {
    pub name: String,
    /// `Self` first.
    pub params: Vec<String>,
    /// For each of the parameters after `Self`, a name that an impl can declare beside parameters of its own.
    pub member_types: Vec<String>,
    pub methods: FxHashMap<u32, FunctionNames>,
    /// The interface behind its `dyn`, and what implements that for any type.
    pub object: String,
    pub adapter: String,
    /// The interface of the methods that need no object.
    pub factory: String,
}

#[derive(Default)]
pub struct ImplNames {
    /// It calls its type's parameters what the type calls them.
    pub params: Vec<String>,
    /// What implements its trait's `factory`.
    pub factory: String,
}

pub struct FunctionNames {
    pub name: String,
    /// Those of its impl or trait, and then its own.
    pub params: Vec<String>,
}

#[derive(Default)]
pub struct Names {
    pub global: Scope,
    pub adts: FxHashMap<AdtId, TypeNames>,
    pub traits: FxHashMap<TraitId, TraitNames>,
    pub impls: FxHashMap<ImplId, ImplNames>,
    pub functions: FxHashMap<FnId, FunctionNames>,
    pub statics: FxHashMap<StaticId, String>,
    /// For each spelling of a type parameter, the names that stand for it.
    params: FxHashMap<String, Vec<String>>,
}

impl Names {
    /// `reserved` holds the keywords, and the names that the translation itself uses, between white space.
    pub fn new(program: &Program, subset: &Subset, reserved: &str) -> Names {
        let mut names = Names { global: Scope::of(reserved.split_whitespace()), ..Names::default() };
        names.name_types(program, subset);
        names.name_values(program, subset);
        names.name_companions(program, subset);
        names.name_members(program, subset);
        names
    }

    /// Lets a trait of one method stand for an interface that the language has already.
    pub fn rename_trait(&mut self, program: &Program, id: TraitId, name: String, method: &str) {
        let names = self.traits.get_mut(&id).expect("only a kept trait is renamed");
        names.name = name;
        names.methods.values_mut().for_each(|names| names.name = method.into());
        for &member in program.traits[id].impls.values().flat_map(|&id| &program.impls[id].functions) {
            self.functions.entry(member).and_modify(|names| names.name = method.into());
        }
    }

    fn name_types(&mut self, program: &Program, subset: &Subset) {
        for id in subset.adts() {
            let adt = &program.adts[id];
            let name = match adt.origin {
                AdtOrigin::Closure { function, index } => {
                    self.item(&format!("Closure{index}_{}", program.functions[function].name))
                }
                _ => self.item(&adt.name),
            };
            let params = self.generics(Vec::new(), adt.params.iter().map(|name| short_param_name(name)));
            self.adts.insert(id, TypeNames { name, params, parts: Vec::new() });
        }
        for &id in &subset.traits {
            let definition = &program.traits[id];
            let name = self.item(&definition.name);
            let params = self.generics(vec!["Self".into()], param_names(&definition.generics[1..]));
            let methods = subset.methods_of(id).map(|index| {
                let params = self.generics(params.clone(), param_names(&definition.methods[index as usize].generics));
                (index, FunctionNames { name: String::new(), params })
            });
            let methods = methods.collect();
            self.traits.insert(id, TraitNames { name, params, methods, ..TraitNames::default() });
        }
        let owners = subset.declared.iter().filter_map(|&id| program.functions[id].owner);
        for id in subset.trait_impls.iter().copied().chain(owners).unique() {
            let of_type = self.owner_type(program, id).map(|names| names.params.clone()).unwrap_or_default();
            let further = param_names(&program.impls[id].generics[of_type.len()..]);
            let params = self.generics(of_type, further);
            self.impls.insert(id, ImplNames { params, factory: String::new() });
        }
    }

    fn owner_type(&self, program: &Program, owner: ImplId) -> Option<&TypeNames> {
        match program.types.head(program.impls[owner].self_ty) {
            Head::Adt(id) => self.adts.get(&id),
            _ => None,
        }
    }

    fn name_values(&mut self, program: &Program, subset: &Subset) {
        for &id in &subset.declared {
            let function = &program.functions[id];
            let is_item = function.owner.is_none() && function.specializes.is_none();
            let name = match function.origin {
                _ if !is_item => String::new(),
                FnOrigin::Provided(of) => self.item(&format!("{}_{}", program.traits[of].name, function.name)),
                _ => self.item(&function.name),
            };
            let inherited = function.owner.map(|owner| self.impls[&owner].params.clone()).unwrap_or_default();
            let own = param_names(&function.generics[inherited.len()..]);
            let params = self.generics(inherited, own);
            self.functions.insert(id, FunctionNames { name, params });
        }
        for &id in &subset.statics {
            let item = &program.statics[id];
            let owner = item.owner.and_then(|owner| self.owner_type(program, owner));
            let owner = owner.map(|names| format!("{}_", names.name)).unwrap_or_default();
            let name = self.item(&format!("{owner}{}", item.name));
            self.statics.insert(id, name);
        }
    }

    /// The items that a language may add for a trait or an impl. They come last, so that they displace no name.
    fn name_companions(&mut self, program: &Program, subset: &Subset) {
        let mut shared = FxHashMap::default();
        for id in &subset.traits {
            let names = self.traits.remove(id).expect("every kept trait is listed");
            let [object, adapter, factory] =
                ["Object", "Adapter", "Factory"].map(|role| self.item(&format!("{}{role}", names.name)));
            let member_type = |name: &String| {
                shared.entry(name.clone()).or_insert_with(|| self.item(&format!("{name}_type"))).clone()
            };
            let member_types = names.params[1..].iter().map(member_type).collect();
            self.traits.insert(*id, TraitNames { object, adapter, factory, member_types, ..names });
        }
        for &id in &subset.trait_impls {
            let implementation = &program.impls[id];
            let of_trait = implementation.of_trait.as_ref().expect("it is an impl of a trait");
            let subject = match program.types.head(implementation.self_ty) {
                Head::Adt(id) => &self.adts[&id].name,
                Head::Dyn(id) => &self.traits[&id].object,
                Head::Prim(prim) => prim.name(),
                _ => "Str",
            };
            let factory = self.item(&format!("{}_{subject}", self.traits[&of_trait.id].factory));
            self.impls.entry(id).and_modify(|names| names.factory = factory);
        }
    }

    fn name_members(&mut self, program: &Program, subset: &Subset) {
        // A Java class has the methods of all its traits in one scope.
        let mut methods = Scope::default();
        for &(id, method) in &subset.methods {
            let name = methods.claim(&program.traits[id].methods[method as usize].name, &self.global);
            let of_trait = self.traits.get_mut(&id).expect("a method's trait is kept");
            of_trait.methods.entry(method).and_modify(|names| names.name = name);
        }
        let mut members = FxHashMap::<Head, Scope>::default();
        for &id in &subset.trait_impls {
            let implementation = &program.impls[id];
            let scope = members.entry(program.types.head(implementation.self_ty)).or_default();
            for (&method, FunctionNames { name, .. }) in
                implementation.of_trait.iter().flat_map(|bound| &self.traits[&bound.id].methods)
            {
                scope.taken.insert(name.clone());
                let function = self.functions.get_mut(&implementation.functions[method as usize]);
                function.expect("a kept impl declares the kept methods").name = name.clone();
            }
        }
        let declared = subset.declared.iter().map(|&id| (id, &program.functions[id]));
        for (id, function) in declared.sorted_by_key(|(_, function)| function.specializes.is_some()) {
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

    fn generics<'a>(&mut self, mut list: Vec<String>, more: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        for wanted in more {
            let known = self.params.entry(wanted.into()).or_default();
            if known.iter().all(|name| list.contains(name)) {
                known.push(self.global.claim(wanted, &Scope::default()));
            }
            list.extend(known.iter().find(|name| !list.contains(name)).cloned());
        }
        list
    }
}
