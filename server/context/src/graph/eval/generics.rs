//! The value of a generic type with arguments, such as `List<Cart>`.

use std::rc::Rc;

use seed_edit::words::words;
use seed_grammars::{Fact, Part, Role};

use crate::graph::resolver::Resolver;
use crate::graph::site::Site;
use crate::graph::value::{Env, Symbol, Value, Values};

const MAP_TYPES: [&str; 11] = [
    "dict",
    "Dict",
    "Mapping",
    "MutableMapping",
    "defaultdict",
    "OrderedDict",
    "Map",
    "WeakMap",
    "Record",
    "HashMap",
    "BTreeMap",
];

impl<'a> Resolver<'a> {
    pub(super) fn eval_generic(&self, at: Site<'a>, fact: &Fact<'a>, env: &Env<'a>) -> Values<'a> {
        let Some(base) = fact.get(Part::Value).map(|node| at.at(node)) else { return Vec::new() };
        let mut arguments =
            fact.all(Part::Argument).filter(|node| node.kind() != "lifetime").map(|node| self.eval(at.at(node), env));
        let traits = at.parsed.language.traits;
        let name = words(base.text()).last().unwrap_or_default();
        if traits.transparent_types.contains(&name) {
            return arguments.next().unwrap_or_default();
        }
        let symbols = self.resolve(base, env);
        // A name that the project does not define may be a well-known library type.
        if symbols.is_empty() {
            match name {
                "Union" => return arguments.flatten().collect(),
                "type" | "Type" => return vec![Value::TypeOf(arguments.flatten().collect())],
                _ if MAP_TYPES.contains(&name) => return vec![Value::Map(arguments.last().unwrap_or_default())],
                _ if traits.collection_types.contains(&name) => {
                    return vec![Value::List(arguments.flatten().collect())];
                }
                _ => {}
            }
        }
        let arguments: Vec<_> = arguments.collect();
        symbols.iter().flat_map(|symbol| self.apply_arguments(symbol, &arguments, env)).collect()
    }

    fn apply_arguments(&self, symbol: &Symbol<'a>, arguments: &[Values<'a>], env: &Env<'a>) -> Values<'a> {
        let Some(generic) = symbol.binding().filter(|binding| matches!(binding.role(), Role::Class | Role::Alias))
        else {
            // The base is not a type, so this is indexing, for which Python has the same syntax.
            return self.indexed(self.values_of(std::slice::from_ref(symbol), env));
        };
        let table = self.table(generic.site);
        let variables = table.type_variables.iter().map(|variable| variable.name.id());
        self.value_of(generic, &Rc::new(variables.zip(arguments.iter().cloned()).collect()))
    }
}
