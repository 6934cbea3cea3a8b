//! From a value and a name to a member: in its class, in what extends that class, and in its bases.

use std::rc::Rc;

use seed_edit::words::mentions;
use seed_grammars::{Family, Part, Role};

use super::lookup::drop_overwritten;
use super::resolver::{Env, Resolver, Site, Symbol, Value};
use super::table::Binding;

const MAX_LINEAGE: usize = 64;

impl<'a> Resolver<'a> {
    /// `at` is the place that asks.
    pub(super) fn members(&self, values: &[Value<'a>], name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let mut symbols: Vec<Symbol<'a>> = Vec::new();
        for symbol in values.iter().flat_map(|value| self.member(value, name, at)) {
            let is_same =
                |other: &Symbol<'a>| other.binding().zip(symbol.binding()).is_some_and(|(a, b)| Rc::ptr_eq(a, b));
            if !symbols.iter().any(is_same) {
                symbols.push(symbol);
            }
        }
        symbols
    }

    fn member(&self, value: &Value<'a>, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let inherited = |lineage: Vec<(Site<'a>, Env<'a>)>| {
            let first = |of: &dyn Fn(Site<'a>) -> Vec<Rc<Binding<'a>>>| {
                let found = lineage.iter().map(|(class, env)| (of(*class), env)).find(|(found, _)| !found.is_empty());
                found.map_or(Vec::new(), |(found, env)| {
                    found.into_iter().map(|binding| Symbol::Bound(binding, env.clone())).collect()
                })
            };
            let mut found = first(&|class| self.declared_in(class, name, at));
            let is_untyped = |symbol: &Symbol<'a>| {
                symbol.binding().is_some_and(|binding| binding.is_value() && binding.part(Part::Annotation).is_none())
            };
            if found.iter().all(is_untyped) {
                found.extend(first(&|class| {
                    if mentions(class.text(), name) { self.fields(class).get(name).to_vec() } else { Vec::new() }
                }));
            }
            found
        };
        match value {
            Value::Class(class, env) | Value::Instance(class, env) => {
                // A class's own members are found without reading its bases' files.
                let own = self.declared_in(*class, name, at);
                if own.iter().any(|binding| binding.role() == Role::Function) {
                    return own.into_iter().map(|binding| Symbol::Bound(binding, env.clone())).collect();
                }
                inherited(self.lineage(*class, env))
            }
            Value::Super(class) => inherited(self.lineage(*class, &Env::default()).split_off(1)),
            Value::Record(record, env) => {
                let own: Vec<_> = self
                    .table(*record)
                    .get(name)
                    .iter()
                    .map(|binding| Symbol::Bound(binding.clone(), env.clone()))
                    .collect();
                let shorthand = seed_grammars::NodeExt::named(&record.node)
                    .into_iter()
                    .find(|node| record.at(*node).text() == name);
                shorthand.map_or(own, |node| self.lookup(record.at(node), name))
            }
            Value::Module(module) => self.module_member(*module, name, at),
            Value::Package(family, path) => self.package_member(*family, path, name, at),
            Value::Owner(file, owner) => self.owned_by(*file, owner, name).iter().map(Symbol::of).collect(),
            Value::Function(..) | Value::List(_) | Value::Map(_) | Value::TypeOf(_) => Vec::new(),
        }
    }

    pub(super) fn owned_by(&self, file: Site<'a>, owner: &str, name: &str) -> Vec<Rc<Binding<'a>>> {
        let table = self.table(file);
        table
            .owned
            .iter()
            .filter(|(other, method)| *other == owner && method.name() == name)
            .map(|(_, method)| method.clone())
            .collect()
    }

    fn declared_in(&self, class: Site<'a>, name: &str, at: Site<'a>) -> Vec<Rc<Binding<'a>>> {
        let mut found = self.table(class).get(name).to_vec();
        found.retain(|binding| binding.role() != Role::TypeVariable);
        let class_name = || {
            class.fact(&[Role::Class]).and_then(|fact| fact.get(Part::Name)).map_or("", |node| class.at(node).text())
        };
        match class.family() {
            Family::Python => drop_overwritten(&mut found),
            Family::Go if found.is_empty() => {
                let files = self.package_files(class.folder(), name, at);
                found = files.into_iter().flat_map(|file| self.owned_by(file, class_name(), name)).collect();
            }
            Family::Rust => {
                // A field and a method may share a name, and only a call means the method.
                let is_call = at.parsed.text[at.node.end_byte()..].starts_with(['(', ':'])
                    || at.parsed.text[..at.node.start_byte()].ends_with("::");
                found.retain(|binding| is_call == (binding.role() != Role::Variable));
                if found.is_empty() && is_call {
                    found = self.implemented(class, class_name(), name);
                }
            }
            _ => {}
        }
        found
    }

    /// A method in one of a Rust type's `impl` blocks, which may be in any file of its crate.
    fn implemented(&self, class: Site<'a>, class_name: &str, name: &str) -> Vec<Rc<Binding<'a>>> {
        let in_file = |file: Site<'a>| {
            self.extensions_of(class, file)
                .into_iter()
                .flat_map(|block| self.table(block).get(name).to_vec())
                .collect::<Vec<_>>()
        };
        let own = in_file(class.root());
        if !own.is_empty() {
            return own;
        }
        let package = self.snapshot.nearest_with(&class.file.path, &["Cargo.toml"]).unwrap_or(class.folder());
        let declaration = format!("fn {name}");
        let others = self
            .snapshot
            .source_files(Family::Rust)
            .filter(|path| path.starts_with(package))
            .take(2000)
            .filter_map(|path| self.source(path));
        others
            .filter(|file| mentions(&file.text, &declaration) && mentions(&file.text, class_name))
            .filter_map(Site::root_of)
            .flat_map(in_file)
            .collect()
    }

    fn extensions_of(&self, class: Site<'a>, file: Site<'a>) -> Vec<Site<'a>> {
        let extends = |block: &Site<'a>| {
            let owner = block.fact(&[Role::Extension]).and_then(|fact| fact.get(Part::Owner));
            let owners = owner.map(|owner| self.eval(block.at(owner), &Env::default())).unwrap_or_default();
            owners.iter().any(|owner| matches!(owner, Value::Class(found, _) if found.node == class.node))
        };
        self.table(file).extensions.iter().copied().filter(extends).collect()
    }

    /// A class and then its bases, in the order that members are looked for. A shared base comes after all its heirs.
    pub(super) fn lineage(&self, class: Site<'a>, env: &Env<'a>) -> Vec<(Site<'a>, Env<'a>)> {
        let mut lineage = vec![(class, env.clone())];
        let bases: Vec<Value<'a>> = self.guarded(class.node, 4, || {
            let holders = std::iter::once(class).chain(if class.family() == Family::Rust {
                self.extensions_of(class, class.root())
            } else {
                Vec::new()
            });
            let written = holders.flat_map(|site| {
                site.fact(&[Role::Class, Role::Extension])
                    .map(|fact| fact.all(Part::Base).collect::<Vec<_>>())
                    .unwrap_or_default()
            });
            let direct = written.flat_map(|base| self.eval(class.at(base), env));
            let inherited = |base| match base {
                Value::Class(base, env) => {
                    self.lineage(base, &env).into_iter().map(|(base, env)| Value::Class(base, env)).collect()
                }
                _ => Vec::new(),
            };
            direct.flat_map(inherited).take(MAX_LINEAGE).collect()
        });
        for base in bases {
            if let Value::Class(base, env) = base
                && base.node != class.node
            {
                lineage.retain(|(earlier, _)| earlier.node != base.node);
                lineage.push((base, env));
            }
        }
        lineage
    }
}
