//! What an expression evaluates to, and what a name refers to.

use std::path::Path;
use std::rc::Rc;

use seed_grammars::Family;

use super::binding::Binding;
use super::site::Site;

/// The most possible values that are kept for one expression.
pub(super) const MAX_VALUES: usize = 24;

/// The argument of each type parameter, keyed by the id of the parameter's name node.
pub(super) type Env<'a> = Rc<Vec<(usize, Values<'a>)>>;
/// The possible values of an expression. The list is empty if the value is unknown.
pub(super) type Values<'a> = Vec<Value<'a>>;

#[derive(Clone)]
pub(super) enum Value<'a> {
    Class(Site<'a>, Env<'a>),
    Instance(Site<'a>, Env<'a>),
    /// `super` inside this class.
    Super(Site<'a>),
    /// Anything with parameters, including a function type.
    Function(Site<'a>, Env<'a>),
    Record(Site<'a>, Env<'a>),
    List(Values<'a>),
    /// A dictionary's values. The keys are not tracked.
    Map(Values<'a>),
    /// An annotation whose instances are classes, such as Python's `type[Cart]`.
    TypeOf(Values<'a>),
    /// A file, or a namespace in a file.
    Module(Site<'a>),
    Package(Package),
    /// A name in a file that has functions assigned to it, such as `Cart` in `Cart.prototype.total = function`.
    Owner(Site<'a>, &'a str),
}

/// A module that is known by its path and has not been parsed. It may span several files.
#[derive(Clone)]
pub(super) struct Package {
    pub(super) family: Family,
    pub(super) path: Rc<Path>,
}

impl Package {
    pub(super) fn new(family: Family, path: &Path) -> Self {
        Self { family, path: path.into() }
    }
}

/// What a name refers to.
#[derive(Clone)]
pub(super) enum Symbol<'a> {
    Bound(Rc<Binding<'a>>, Env<'a>),
    /// A value with no declaration of its own, such as a module.
    Anonymous(Value<'a>),
}

impl<'a> Symbol<'a> {
    pub(super) fn of(binding: &Rc<Binding<'a>>) -> Self {
        Self::Bound(binding.clone(), Env::default())
    }

    pub(super) fn binding(&self) -> Option<&Rc<Binding<'a>>> {
        if let Self::Bound(binding, _) = self { Some(binding) } else { None }
    }
}

/// Converts types to the values that have those types.
pub(super) fn instances(types: Values<'_>) -> Values<'_> {
    let instance = |value| match value {
        Value::Class(class, env) => vec![Value::Instance(class, env)],
        Value::List(items) => vec![Value::List(instances(items))],
        Value::Map(items) => vec![Value::Map(instances(items))],
        Value::TypeOf(classes) => classes,
        other => vec![other],
    };
    types.into_iter().flat_map(instance).collect()
}

/// The items of the lists among `values`.
pub(super) fn items(values: Values<'_>) -> Values<'_> {
    values.into_iter().flat_map(|value| if let Value::List(items) = value { items } else { Vec::new() }).collect()
}
