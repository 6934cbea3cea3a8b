//! Works out the value of an expression or a type, from annotations and simple assignments.

mod bindings;
mod callbacks;
mod calls;
mod generics;
mod narrowing;

use seed_grammars::{Fact, NodeExt, Part, Role};

use super::languages::Operator;
use super::resolver::{Question, Resolver};
use super::site::Site;
use super::value::{Env, MAX_VALUES, Symbol, Value, Values, instances, items};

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

impl<'a> Resolver<'a> {
    /// What an identifier or a member access refers to.
    pub(super) fn resolve(&self, at: Site<'a>, env: &Env<'a>) -> Vec<Symbol<'a>> {
        let access = at.fact(&[Role::Member, Role::Call]);
        let Some((object, property)) = access.and_then(|fact| fact.get(Part::Object).zip(fact.get(Part::Property)))
        else {
            return if at.node.is_reference() { self.lookup(at, at.text()) } else { Vec::new() };
        };
        let name = at.at(property.child_by_field_name("name").unwrap_or(property));
        let object = at.at(object);
        if object.node.is_reference() {
            let members = self.members(&self.narrowed_type(object), name.text(), name);
            if !members.is_empty() {
                return members;
            }
        }
        self.members(&self.eval(object, env), name.text(), name)
    }

    pub(super) fn eval(&self, at: Site<'a>, env: &Env<'a>) -> Values<'a> {
        let mut values = self.guarded(at.node, Question::ExpressionValue, || match at.fact(EXPRESSIONS) {
            Some(fact) => self.eval_fact(at, &fact, env),
            None if at.text() == "Self" => self.enclosing_class(at),
            None if matches!(at.node.kind(), "crate" | "super") => self.locate(at, at.text()),
            None => self.values_of(&self.resolve(at, env), env),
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
            Role::Member => self.values_of(&self.resolve(at, env), env),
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
        if !at.ancestors().take(4).any(|ancestor| ancestor.node.kind() == "type") {
            return Vec::new();
        }
        let text = at.text().trim_matches(['"', '\'']).trim_start_matches("Optional[");
        text.split('|').flat_map(|alternative| self.eval_dotted_name(at, alternative)).collect()
    }

    /// Evaluates text such as `shop.Cart[int]`, ignoring the type arguments.
    fn eval_dotted_name(&self, at: Site<'a>, text: &str) -> Values<'a> {
        let dotted = text.split('[').next().unwrap_or(text);
        let mut parts = dotted.split('.').map(|part| part.trim_matches([' ', ']']));
        let mut values = self.values_of(&self.lookup(at, parts.next().unwrap_or_default()), &Env::default());
        for part in parts {
            values = self.member_values(&values, part, at, &Env::default());
        }
        values
    }

    /// The result of `value[key]`.
    fn indexed(&self, values: Values<'a>) -> Values<'a> {
        let item = |value| match value {
            Value::List(items) | Value::Map(items) => items,
            other => self.overloaded_result(other, Operator::Index),
        };
        values.into_iter().flat_map(item).collect()
    }

    /// The items that a loop over one of `values` yields.
    fn iterated(&self, values: Values<'a>) -> Values<'a> {
        let as_list = |value| match value {
            Value::List(_) => vec![value],
            other => self.overloaded_result(other, Operator::Iterate),
        };
        items(values.into_iter().flat_map(as_list).collect())
    }

    /// The result of an operator that the value's class overloads.
    fn overloaded_result(&self, value: Value<'a>, operator: Operator) -> Values<'a> {
        let Value::Instance(class, _) = value else { return Vec::new() };
        let Some(name) = class.semantics().operator_method(operator) else { return Vec::new() };
        let methods = self.member_values(&[value], name, class, &Env::default());
        methods.into_iter().flat_map(|method| self.call_result(method)).collect()
    }
}
