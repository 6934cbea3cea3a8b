//! What a call invokes, and what it returns.

use seed_grammars::{Fact, NodeExt, Part, Role, Visit, walk};

use crate::graph::languages::{BuiltinCall, Operator};
use crate::graph::resolver::Resolver;
use crate::graph::site::Site;
use crate::graph::value::{Env, Value, Values, instances};

/// The most `return` statements to read in a function that declares no result type.
const MAX_RETURNS: usize = 4;

/// Library methods whose result is treated as having the type of the receiver.
const TYPE_KEEPING_METHODS: [&str; 20] = [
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
/// Library methods that return one item of a collection.
const ITEM_METHODS: [&str; 9] = ["pop", "shift", "find", "first", "last", "get", "next", "at", "popleft"];

impl<'a> Site<'a> {
    /// The receiver and the method's name, if `call`, the fact about this site, is a method call.
    pub(super) fn method_call(self, call: &Fact<'a>) -> Option<(Self, &'a str)> {
        // Java has no callee node: the receiver and the name are children of the call.
        let access = match call.get(Part::Callee) {
            Some(callee) => &self.at(callee).fact(&[Role::Member])?,
            None => call,
        };
        Some((self.at(access.get(Part::Object)?), self.at(access.get(Part::Property)?).text()))
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn eval_call(&self, at: Site<'a>, call: &Fact<'a>, env: &Env<'a>) -> Values<'a> {
        if let Some(module) = at.parsed.required_module(at.node) {
            return self.locate(at, module);
        }
        let callee_text = call.get(Part::Callee).map_or("", |callee| at.at(callee).text());
        if let Some(builtin) = at.semantics().builtin_call(callee_text, at.text()) {
            let first_argument = || match call.get(Part::Arguments).and_then(|list| list.named_child(0)) {
                Some(argument) => self.eval(at.at(argument), env),
                None => Vec::new(),
            };
            return match builtin {
                BuiltinCall::EnclosingClass => self.enclosing_class(at),
                BuiltinCall::Super => self.enclosing_super(at),
                BuiltinCall::FirstArgument => first_argument(),
                BuiltinCall::InstanceOfFirstArgument => instances(first_argument()),
            };
        }
        let callees = self.callees(at, call, env);
        if callees.is_empty()
            && let Some((receiver, method)) = at.method_call(call)
        {
            return self.library_method_result(receiver, method, env);
        }
        callees.into_iter().flat_map(|callee| self.call_result(callee)).collect()
    }

    /// Guesses, from its name, the result of a method that the project does not define.
    fn library_method_result(&self, receiver: Site<'a>, method: &str, env: &Env<'a>) -> Values<'a> {
        let semantics = receiver.semantics();
        if TYPE_KEEPING_METHODS.contains(&method) {
            let result = |value| match value {
                Value::Map(values) if method == "values" => Some(Value::List(values)),
                Value::List(_) => Some(value),
                other => semantics.library_methods_keep_any_type().then_some(other),
            };
            self.eval(receiver, env).into_iter().filter_map(result).collect()
        } else if ITEM_METHODS.contains(&method) {
            self.indexed(self.eval(receiver, env))
        } else if semantics.derived_constructor() == Some(method) {
            instances(self.eval(receiver, env))
        } else {
            Vec::new()
        }
    }

    /// The values that a call may invoke.
    pub(super) fn callees(&self, at: Site<'a>, call: &Fact<'a>, env: &Env<'a>) -> Values<'a> {
        match call.get(Part::Callee) {
            Some(callee) => self.eval(at.at(callee), env),
            None => self.values_of(&self.resolve(at, env), env),
        }
    }

    pub(super) fn call_result(&self, callee: Value<'a>) -> Values<'a> {
        if let Value::Class(class, env) = callee {
            return vec![Value::Instance(class, env)];
        }
        let functions = self.signatures(&[callee]);
        functions.into_iter().flat_map(|(function, env)| self.returned_by(function, &env)).collect()
    }

    /// Returns `None` if the function declares no result type.
    pub(super) fn declared_result(&self, function: Site<'a>, env: &Env<'a>) -> Option<Values<'a>> {
        let fact = function.fact(&[Role::Function, Role::Lambda, Role::Variable])?;
        let annotation = fact.get(Part::Returns).or(fact.get(Part::Annotation))?;
        Some(instances(self.eval(function.at(annotation), env)))
    }

    pub(super) fn returned_by(&self, function: Site<'a>, env: &Env<'a>) -> Values<'a> {
        if let Some(declared) = self.declared_result(function, env) {
            return declared;
        }
        let Some(body) = function.field("body") else { return Vec::new() };
        let language = function.parsed.language;
        if !language.traits.statement_lists.contains(&body.node.kind()) {
            return self.eval(body, env);
        }
        let mut results = Vec::new();
        walk(body.node, |node| {
            if node.kind() == "return_statement" {
                results.extend(node.named_child(0));
            }
            let is_nested_definition = language.may_be(node, &[Role::Function, Role::Lambda, Role::Class]);
            if is_nested_definition || node.kind().starts_with("expression") { Visit::Skip } else { Visit::Children }
        });
        results.into_iter().take(MAX_RETURNS).flat_map(|result| self.eval(function.at(result), env)).collect()
    }

    /// The functions that run when one of `values` is called.
    pub(super) fn signatures(&self, values: &[Value<'a>]) -> Vec<(Site<'a>, Env<'a>)> {
        let as_function = |value| if let Value::Function(site, env) = value { Some((site, env)) } else { None };
        values.iter().flat_map(|value| self.callables(value)).filter_map(as_function).collect()
    }

    fn callables(&self, value: &Value<'a>) -> Values<'a> {
        let member = |name: &str, at| self.member_values(std::slice::from_ref(value), name, at, &Env::default());
        match value {
            Value::Class(class, _) => match class.parsed.language.traits.constructor {
                Some(constructor) => member(constructor, *class),
                None => Vec::new(),
            },
            Value::Instance(class, env) => match class.semantics().operator_method(Operator::Call) {
                Some(method) => member(method, *class),
                None => self.call_signatures(*class, env),
            },
            Value::Record(record, env) => self.call_signatures(*record, env),
            Value::Module(file) => member("default", *file),
            other => vec![other.clone()],
        }
    }

    /// The call signatures of an interface and its bases, as in TypeScript's `interface F { (a: A): B }`.
    fn call_signatures(&self, interface: Site<'a>, env: &Env<'a>) -> Values<'a> {
        let mut signatures = Vec::new();
        for (interface, env) in self.lineage(interface, env) {
            for member in interface.field("body").unwrap_or(interface).node.named() {
                if member.kind() == "call_signature" {
                    signatures.push(Value::Function(interface.at(member), env.clone()));
                }
            }
        }
        signatures
    }
}
