//! What an expression or a type is, as far as the code declares it or makes it plain.

use std::rc::Rc;

use seed_edit::words::words;
use seed_grammars::{Fact, Family, NodeExt, Part, Role, Visit, walk};

use super::resolver::{Env, MAX_VALUES, Resolver, Site, Symbol, Value, Values, instances, items};
use super::table::Binding;

const EXPRESSIONS: &[Role] = &[
    Role::Call,
    Role::New,
    Role::Member,
    Role::Generic,
    Role::Index,
    Role::List,
    Role::Cast,
    Role::Same,
    Role::Quoted,
    Role::This,
    Role::Super,
    Role::Lambda,
    Role::Record,
    Role::Class,
    Role::Function,
];

/// Library methods that give back what they were called on, or a list like it.
const SAME_METHODS: [&str; 20] = [
    "unwrap",
    "expect",
    "clone",
    "as_ref",
    "as_mut",
    "borrow",
    "borrow_mut",
    "map_err",
    "ok_or",
    "ok_or_else",
    "iter",
    "iter_mut",
    "into_iter",
    "filter",
    "slice",
    "concat",
    "values",
    "stream",
    "rev",
    "copy",
];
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
const ITEM_METHODS: [&str; 9] = ["pop", "shift", "find", "first", "last", "get", "next", "at", "popleft"];

impl<'a> Resolver<'a> {
    /// What an identifier or a member access refers to.
    pub(super) fn refer(&self, at: Site<'a>, env: &Env<'a>) -> Vec<Symbol<'a>> {
        match at.fact(&[Role::Member, Role::Call]).and_then(|fact| fact.get(Part::Object).zip(fact.get(Part::Property)))
        {
            Some((object, property)) => {
                let name = at.at(property.child_by_field_name("name").unwrap_or(property));
                let object = at.at(object);
                let narrowed = if object.node.is_reference() {
                    self.members(&self.narrowed(object), name.text(), name)
                } else {
                    Vec::new()
                };
                if narrowed.is_empty() { self.members(&self.eval(object, env), name.text(), name) } else { narrowed }
            }
            None if at.node.is_reference() => self.lookup(at, at.text()),
            None => Vec::new(),
        }
    }

    pub(super) fn eval(&self, at: Site<'a>, env: &Env<'a>) -> Values<'a> {
        let mut values = self.guarded(at.node, 1, || match at.fact(EXPRESSIONS) {
            Some(fact) => self.eval_fact(at, &fact, env),
            None if at.text() == "Self" => self.enclosing_class(at),
            None if matches!(at.node.kind(), "crate" | "super") => self.locate(at, at.text()),
            None => self.values_of(&self.refer(at, env), env),
        });
        values.truncate(MAX_VALUES);
        values
    }

    fn enclosing_class(&self, at: Site<'a>) -> Values<'a> {
        let class = |value| if let Value::Instance(class, env) = value { Value::Class(class, env) } else { value };
        self.enclosing_instance(at).into_iter().map(class).collect()
    }

    fn eval_fact(&self, at: Site<'a>, fact: &Fact<'a>, env: &Env<'a>) -> Values<'a> {
        let part = |part: Part| fact.all(part).flat_map(|node| self.eval(at.at(node), env)).collect::<Values<'a>>();
        match fact.role {
            Role::Call => self.eval_call(at, fact, env),
            Role::New => instances(part(Part::Callee))
                .into_iter()
                .filter(|value| !matches!(value, Value::Function(..)))
                .collect(),
            Role::Member if at.text().ends_with(".Self") || at.text() == "self.__class__" => self.enclosing_class(at),
            Role::Member => self.values_of(&self.refer(at, env), env),
            Role::Generic => self.eval_generic(at, fact, env),
            Role::Index => self.indexed(part(Part::Value)),
            Role::List => vec![Value::List(part(Part::Value))],
            Role::Cast if fact.get(Part::Annotation).is_some() => instances(part(Part::Annotation)),
            Role::Quoted => self.eval_quoted(at),
            Role::This if at.node.parent().is_some_and(|parent| parent.kind().starts_with("scoped_")) => {
                self.locate(at, "self")
            }
            Role::This => self.enclosing_instance(at),
            Role::Super => self.enclosing_super(at),
            Role::Lambda | Role::Function => vec![Value::Function(at, env.clone())],
            Role::Record => vec![Value::Record(at, env.clone())],
            Role::Class => vec![Value::Class(at, env.clone())],
            _ => part(Part::Value),
        }
    }

    fn enclosing_super(&self, at: Site<'a>) -> Values<'a> {
        let classes = self.enclosing_instance(at).into_iter();
        classes
            .filter_map(|value| if let Value::Instance(class, _) = value { Some(Value::Super(class)) } else { None })
            .collect()
    }

    /// A Python annotation in quotes, such as `"Cart | None"`.
    fn eval_quoted(&self, at: Site<'a>) -> Values<'a> {
        if !at.ancestors().take(4).any(|around| around.node.kind() == "type") {
            return Vec::new();
        }
        let text = at.text().trim_matches(['"', '\'']).trim_start_matches("Optional[");
        let dotted = |name: &str| {
            let mut parts = name.split('[').next().unwrap_or(name).split('.').map(|part| part.trim_matches([' ', ']']));
            let first = self.values_of(&self.lookup(at, parts.next().unwrap_or_default()), &Env::default());
            parts.fold(first, |values, part| self.values_of(&self.members(&values, part, at), &Env::default()))
        };
        text.split('|').flat_map(dotted).collect()
    }

    fn eval_generic(&self, at: Site<'a>, fact: &Fact<'a>, env: &Env<'a>) -> Values<'a> {
        let Some(base) = fact.get(Part::Value).map(|node| at.at(node)) else { return Vec::new() };
        let mut arguments =
            fact.all(Part::Argument).filter(|node| node.kind() != "lifetime").map(|node| self.eval(at.at(node), env));
        let (traits, name) = (at.parsed.language.traits, words(base.text()).last().unwrap_or_default());
        if traits.transparent_types.contains(&name) {
            return arguments.next().unwrap_or_default();
        }
        let symbols = self.refer(base, env);
        match name {
            "Union" if symbols.is_empty() => return arguments.flatten().collect(),
            "type" | "Type" if symbols.is_empty() => return vec![Value::TypeOf(arguments.flatten().collect())],
            _ if symbols.is_empty() && MAP_TYPES.contains(&name) => {
                return vec![Value::Map(arguments.last().unwrap_or_default())];
            }
            _ if symbols.is_empty() && traits.collection_types.contains(&name) => {
                return vec![Value::List(arguments.flatten().collect())];
            }
            _ => {}
        }
        let arguments: Vec<_> = arguments.collect();
        let applied = symbols.iter().flat_map(|symbol| {
            match symbol.binding().filter(|binding| matches!(binding.role(), Role::Class | Role::Alias)) {
                Some(generic) => {
                    let variables = self
                        .table(generic.site)
                        .type_variables
                        .iter()
                        .map(|variable| variable.name.id())
                        .collect::<Vec<_>>();
                    self.value_of(generic, &Rc::new(variables.into_iter().zip(arguments.clone()).collect()))
                }
                // Python writes an item of a list as it writes a generic type.
                None => self.indexed(self.values_of(std::slice::from_ref(symbol), env)),
            }
        });
        applied.collect()
    }

    fn eval_call(&self, at: Site<'a>, fact: &Fact<'a>, env: &Env<'a>) -> Values<'a> {
        if let Some(module) = at.parsed.required_module(at.node) {
            return self.locate(at, module);
        }
        let callee = fact.get(Part::Callee).map(|node| at.at(node));
        let first_argument = || {
            fact.get(Part::Arguments)
                .and_then(|list| list.named_child(0))
                .map_or(Vec::new(), |node| self.eval(at.at(node), env))
        };
        match (at.family(), callee.map_or("", Site::text)) {
            (Family::Python, "type") if at.text() == "type(self)" => return self.enclosing_class(at),
            (Family::Python, "super") => return self.enclosing_super(at),
            (Family::Python, "cast" | "t.cast" | "typing.cast") | (Family::Go, "new") => {
                return instances(first_argument());
            }
            (Family::Python, "list" | "sorted" | "reversed")
            | (Family::Rust, "Some" | "Ok" | "Box::new" | "Rc::new" | "Arc::new") => {
                return first_argument();
            }
            _ => {}
        }
        let called = self.callees(at, fact, env);
        if !called.is_empty() {
            return called.into_iter().flat_map(|value| self.result_of(value)).collect();
        }
        let method = callee.map_or(Some(fact.clone()), |callee| callee.fact(&[Role::Member]));
        let Some((object, name)) = method.and_then(|method| method.get(Part::Object).zip(method.get(Part::Property)))
        else {
            return Vec::new();
        };
        match at.at(name).text() {
            name if SAME_METHODS.contains(&name) => {
                let as_list = |value| match value {
                    Value::Map(values) if name == "values" => Value::List(values),
                    other => other,
                };
                let mut same: Values<'a> = self.eval(at.at(object), env).into_iter().map(as_list).collect();
                same.retain(|value| at.family() == Family::Rust || matches!(value, Value::List(_)));
                same
            }
            name if ITEM_METHODS.contains(&name) => self.indexed(self.eval(at.at(object), env)),
            "default" if at.family() == Family::Rust => instances(self.eval(at.at(object), env)),
            _ => Vec::new(),
        }
    }

    /// What `value[key]` gives.
    fn indexed(&self, values: Values<'a>) -> Values<'a> {
        let item = |value| match value {
            Value::List(items) | Value::Map(items) => items,
            other => self.special_method(other, "__getitem__"),
        };
        values.into_iter().flat_map(item).collect()
    }

    /// What a loop over a value gives.
    fn iterated(&self, values: Values<'a>) -> Values<'a> {
        let as_list =
            |value| if let Value::List(_) = value { vec![value] } else { self.special_method(value, "__iter__") };
        items(values.into_iter().flat_map(as_list).collect())
    }

    fn special_method(&self, value: Value<'a>, name: &str) -> Values<'a> {
        let Value::Instance(class, _) = value else { return Vec::new() };
        let methods = if class.family() == Family::Python { self.members(&[value], name, class) } else { Vec::new() };
        self.values_of(&methods, &Env::default()).into_iter().flat_map(|method| self.result_of(method)).collect()
    }

    /// What a call calls. Java writes a method's object and name in the call itself.
    pub(super) fn callees(&self, at: Site<'a>, call: &Fact<'a>, env: &Env<'a>) -> Values<'a> {
        match call.get(Part::Callee) {
            Some(callee) => self.eval(at.at(callee), env),
            None => self.values_of(&self.refer(at, env), env),
        }
    }

    pub(super) fn result_of(&self, callee: Value<'a>) -> Values<'a> {
        match callee {
            Value::Class(class, env) => vec![Value::Instance(class, env)],
            Value::Function(function, env) => self.returned_by(function, &env),
            other => self
                .signatures(&[other])
                .into_iter()
                .flat_map(|(function, env)| self.returned_by(function, &env))
                .collect(),
        }
    }

    pub(super) fn declared_result(&self, function: Site<'a>, env: &Env<'a>) -> Option<Values<'a>> {
        let fact = function.fact(&[Role::Function, Role::Lambda, Role::Variable])?;
        Some(instances(self.eval(function.at(fact.get(Part::Returns).or(fact.get(Part::Annotation))?), env)))
    }

    fn returned_by(&self, function: Site<'a>, env: &Env<'a>) -> Values<'a> {
        if let Some(declared) = self.declared_result(function, env) {
            return declared;
        }
        let Some(body) = function.node.child_by_field_name("body") else { return Vec::new() };
        let language = function.parsed.language;
        if !language.traits.statement_lists.contains(&body.kind()) {
            return self.eval(function.at(body), env);
        }
        let mut results = Vec::new();
        walk(body, |node| {
            results.extend(node.named_child(0).filter(|_| node.kind() == "return_statement"));
            let holds_statements = !language.may_be(node, &[Role::Function, Role::Lambda, Role::Class])
                && !node.kind().starts_with("expression");
            if holds_statements { Visit::Children } else { Visit::Skip }
        });
        results.into_iter().take(4).flat_map(|result| self.eval(function.at(result), env)).collect()
    }

    pub(super) fn values_of(&self, symbols: &[Symbol<'a>], env: &Env<'a>) -> Values<'a> {
        // What is declared beats what is only assigned.
        let is_annotated =
            |symbol: &&Symbol<'a>| symbol.binding().is_some_and(|binding| binding.part(Part::Annotation).is_some());
        let of = |symbol: &Symbol<'a>| match symbol {
            Symbol::Bound(binding, own) => self.value_of(binding, if own.is_empty() { env } else { own }),
            Symbol::Anonymous(value) => vec![value.clone()],
        };
        let declared: Values<'a> = symbols.iter().filter(is_annotated).take(MAX_VALUES).flat_map(of).collect();
        if !declared.is_empty() {
            return declared;
        }
        symbols.iter().filter(|symbol| !is_annotated(symbol)).take(MAX_VALUES).flat_map(of).collect()
    }

    pub(super) fn value_of(&self, binding: &Rc<Binding<'a>>, env: &Env<'a>) -> Values<'a> {
        let site = binding.site;
        let part = |part: Part| binding.part(part).map(|node| self.eval(node, env));
        let mut values = self.guarded(binding.name, 2, || match binding.role() {
            Role::Class => vec![Value::Class(site, env.clone())],
            Role::Function if is_property(site) => self.returned_by(site, env),
            Role::Function | Role::Lambda => {
                let annotation = site.node.child_by_field_name("type").filter(|_| binding.part(Part::Value).is_some());
                let declared = annotation
                    .map(|annotation| instances(self.eval(site.at(annotation), env)))
                    .filter(|found| !found.is_empty());
                declared.or_else(|| part(Part::Value)).unwrap_or_else(|| vec![Value::Function(site, env.clone())])
            }
            Role::Namespace => self.namespace(binding),
            Role::TypeVariable => {
                let given = env.iter().find(|(variable, _)| *variable == binding.name.id());
                given.map(|(_, values)| values.clone()).or_else(|| part(Part::Value)).unwrap_or_default()
            }
            Role::Alias => part(Part::Value).unwrap_or_default(),
            role => {
                let annotation = binding.part(Part::Annotation).filter(|annotation| {
                    !matches!(words(annotation.text()).last(), Some("var" | "auto" | "Final" | "TypeAlias"))
                });
                let whole = match annotation {
                    Some(annotation) => instances(self.eval(annotation, env)),
                    None if role == Role::Element => self.iterated(part(Part::Value).unwrap_or_default()),
                    None if role == Role::Parameter => Some(self.implied_parameter(binding))
                        .filter(|found| !found.is_empty())
                        .or_else(|| part(Part::Value))
                        .unwrap_or_default(),
                    None => part(Part::Value).unwrap_or_default(),
                };
                self.destructured(binding, whole, env)
            }
        });
        if site.family() == Family::Ecma
            && self.table(site.root()).owned.iter().any(|(owner, _)| *owner == binding.name())
        {
            values.push(Value::Owner(site.root(), binding.name()));
        }
        values
    }

    /// The part of a value that a pattern binds to this name.
    fn destructured(&self, binding: &Binding<'a>, whole: Values<'a>, env: &Env<'a>) -> Values<'a> {
        let Some(pattern) = binding.part(Part::Pattern) else { return whole };
        let member = |values: &Values<'a>, key: Site<'a>| self.values_of(&self.members(values, key.text(), key), env);
        binding.name.path_from(pattern.node).into_iter().fold(whole, |values, node| match node.kind() {
            "shorthand_property_identifier_pattern" | "shorthand_field_identifier" => member(&values, pattern.at(node)),
            "pair_pattern" | "field_pattern" => {
                match node.child_by_field_name("key").or(node.child_by_field_name("name")) {
                    Some(key) if key != binding.name => member(&values, pattern.at(key)),
                    _ => values,
                }
            }
            "array_pattern" => items(values),
            "tuple_struct_pattern" if !matches!(words(pattern.at(node).text()).next(), Some("Some" | "Ok")) => {
                Vec::new()
            }
            "pattern_list" | "tuple_pattern" | "list_pattern" | "rest_pattern" | "slice_pattern" | "tuple" | "list" => {
                Vec::new()
            }
            _ => values,
        })
    }
}

fn is_property(function: Site<'_>) -> bool {
    match function.family() {
        Family::Python => function.head().contains("property"),
        Family::Ecma => function.head().ends_with("get "),
        _ => false,
    }
}
