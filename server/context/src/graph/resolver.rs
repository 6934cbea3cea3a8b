//! The state of one round of questions, and the values that answers are made of.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use seed_edit::Source;
use seed_grammars::{Fact, Family, Node, NodeExt, Parsed, Role};
use seed_workspace::Snapshot;
use typed_arena::Arena;

use super::table::{Binding, Table};

/// A node in a file.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub(super) file: &'a Arc<Source>,
    pub(super) parsed: Parsed<'a>,
    pub(super) node: Node<'a>,
}

/// What each type parameter stands for, by the id of its name's node.
pub(super) type Env<'a> = Rc<Vec<(usize, Values<'a>)>>;
/// The things that an expression may be. None means unknown.
pub(super) type Values<'a> = Vec<Value<'a>>;

#[derive(Clone)]
pub(super) enum Value<'a> {
    Class(Site<'a>, Env<'a>),
    Instance(Site<'a>, Env<'a>),
    /// An instance, seen from just after its own class.
    Super(Site<'a>),
    /// Anything with parameters, a function type included.
    Function(Site<'a>, Env<'a>),
    Record(Site<'a>, Env<'a>),
    List(Values<'a>),
    /// A dictionary of these, by whatever keys.
    Map(Values<'a>),
    /// As in Python's `type[Cart]`: an annotation whose instances are classes.
    TypeOf(Values<'a>),
    /// A file, or a namespace in one.
    Module(Site<'a>),
    /// A module that a path names, and that may span several files.
    Package(Family, Rc<Path>),
    /// A JavaScript name that functions are assigned to, as in `Cart.prototype.total = function`.
    Owner(Site<'a>, &'a str),
}

/// What a name refers to.
#[derive(Clone)]
pub(super) enum Symbol<'a> {
    Bound(Rc<Binding<'a>>, Env<'a>),
    /// Something with no declaration of its own, such as a module.
    Anonymous(Value<'a>),
}

pub(super) struct Resolver<'a> {
    pub(super) snapshot: &'a Snapshot,
    sources: &'a Arena<Arc<Source>>,
    files: RefCell<FxHashMap<PathBuf, Option<&'a Arc<Source>>>>,
    pub(super) tables: RefCell<FxHashMap<(usize, bool), Rc<Table<'a>>>>,
    pub(super) ecma: OnceCell<oxc_resolver::Resolver>,
    pub(super) located: RefCell<FxHashMap<(PathBuf, String), Values<'a>>>,
    /// The questions being answered, so that a cycle ends.
    open: RefCell<Vec<(usize, u8)>>,
    fuel: Cell<usize>,
}

/// Steps for one reference. Ordinary code needs under a hundred.
const FUEL: usize = 4000;
const MAX_DEPTH: usize = 300;
/// Beyond this many possibilities, a value is as good as unknown.
pub(super) const MAX_VALUES: usize = 24;

impl<'a> Resolver<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, sources: &'a Arena<Arc<Source>>) -> Self {
        Self {
            snapshot,
            sources,
            files: RefCell::default(),
            tables: RefCell::default(),
            ecma: OnceCell::new(),
            located: RefCell::default(),
            open: RefCell::default(),
            fuel: Cell::new(FUEL),
        }
    }

    /// A file's text, without parsing it.
    pub(super) fn source(&self, path: &Path) -> Option<&'a Arc<Source>> {
        let load = || self.snapshot.get(path).map(|source| &*self.sources.alloc(source));
        *self.files.borrow_mut().entry(path.to_owned()).or_insert_with(load)
    }

    pub(super) fn root(&self, path: &Path) -> Option<Site<'a>> {
        Site::root_of(self.source(path)?)
    }

    pub(super) fn refuel(&self) {
        self.fuel.set(FUEL);
    }

    /// Answers a question about a node, unless it is already being asked or the work has run out.
    pub(super) fn guarded<T: Default>(&self, node: Node<'_>, question: u8, answer: impl FnOnce() -> T) -> T {
        let key = (node.id(), question);
        if self.fuel.get() == 0 || self.open.borrow().len() >= MAX_DEPTH || self.open.borrow().contains(&key) {
            return T::default();
        }
        self.fuel.set(self.fuel.get() - 1);
        self.open.borrow_mut().push(key);
        let answer = answer();
        self.open.borrow_mut().pop();
        answer
    }
}

impl<'a> Site<'a> {
    pub(super) fn root_of(file: &'a Arc<Source>) -> Option<Self> {
        file.parsed().map(|parsed| Self { file, parsed, node: parsed.root })
    }

    pub(super) fn at(self, node: Node<'a>) -> Self {
        Self { node, ..self }
    }

    pub(super) fn root(self) -> Self {
        self.at(self.parsed.root)
    }

    pub(super) fn text(self) -> &'a str {
        self.parsed.text_of(self.node)
    }

    pub(super) fn family(self) -> Family {
        self.parsed.language.family()
    }

    pub(super) fn folder(self) -> &'a Path {
        self.file.path.parent().unwrap_or(&self.file.path)
    }

    pub(super) fn fact(self, roles: &[Role]) -> Option<Fact<'a>> {
        self.parsed.language.fact(self.node, roles)
    }

    /// The nodes around this one, innermost first.
    pub(super) fn ancestors(self) -> impl Iterator<Item = Self> {
        self.node.path_from(self.parsed.root).into_iter().rev().skip(1).map(move |node| self.at(node))
    }

    /// A definition's decorators and modifiers: its text up to its name.
    pub(super) fn head(self) -> &'a str {
        let definition = self.parsed.language.definition(self.node);
        definition
            .and_then(|found| self.parsed.text.get(found.range.start..found.name.start_byte()))
            .unwrap_or_default()
    }
}

impl<'a> Symbol<'a> {
    pub(super) fn of(binding: &Rc<Binding<'a>>) -> Self {
        Self::Bound(binding.clone(), Env::default())
    }

    pub(super) fn binding(&self) -> Option<&Rc<Binding<'a>>> {
        if let Self::Bound(binding, _) = self { Some(binding) } else { None }
    }
}

/// What the values of an annotation are.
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

pub(super) fn items(lists: Values<'_>) -> Values<'_> {
    lists.into_iter().flat_map(|value| if let Value::List(items) = value { items } else { Vec::new() }).collect()
}
