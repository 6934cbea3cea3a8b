//! Builds a scope's table from its syntax tree.

use std::rc::Rc;

use seed_grammars::{Fact, Import, Item, Node, Part, Role, Visit, walk};

use super::binding::{Binding, Origin};
use super::resolver::Resolver;
use super::site::Site;
use super::table::{SCOPES, Table};

impl<'a> Resolver<'a> {
    pub(super) fn table(&self, scope: Site<'a>) -> Rc<Table<'a>> {
        self.scope_tables.borrow_mut().entry(scope.node.id()).or_insert_with(|| Rc::new(scope_table(scope))).clone()
    }

    /// The fields that a class's methods assign.
    pub(super) fn fields(&self, class: Site<'a>) -> Rc<Table<'a>> {
        self.field_tables.borrow_mut().entry(class.node.id()).or_insert_with(|| Rc::new(field_table(class))).clone()
    }
}

fn scope_table(scope: Site<'_>) -> Table<'_> {
    let mut table = Table::default();
    let language = scope.parsed.language;
    // A function expression's own name is visible inside it.
    if let Some(lambda) = scope.fact(&[Role::Lambda]).filter(|lambda| lambda.get(Part::Name).is_some()) {
        add_fact(&mut table, scope, lambda);
    }
    walk(scope.node, |node| {
        if node.child_count() == 0 {
            return Visit::Skip;
        }
        if node != scope.node {
            return add_node(&mut table, scope.at(node));
        }
        for fact in language.facts(node, Role::BINDINGS) {
            if matches!(fact.role, Role::Parameter | Role::Element) {
                add_fact(&mut table, scope, fact);
            }
        }
        Visit::Children
    });
    table.parameters.sort_by_key(|parameter| parameter.name.start_byte());
    table
}

/// Adds the names that a node binds, and says whether the node's children belong to the same scope.
fn add_node<'a>(table: &mut Table<'a>, site: Site<'a>) -> Visit {
    let imports = site.parsed.imports_of(site.node);
    if !imports.is_empty() {
        for import in imports {
            add_import(table, site, import);
        }
        return Visit::Skip;
    }
    if let Some(inner_scope) = site.fact(SCOPES) {
        let is_transparent = site.semantics().is_transparent_scope(inner_scope.role);
        match inner_scope.role {
            Role::Extension => table.extensions.push(site),
            Role::Lambda | Role::Block | Role::Record => {}
            _ => add_fact(table, site, inner_scope),
        }
        return if is_transparent { Visit::Children } else { Visit::Skip };
    }
    let facts = site.parsed.language.facts(site.node, Role::BINDINGS);
    let is_prototype = facts.iter().any(|fact| fact.get(Part::Parameters).is_some());
    for fact in facts.into_iter().filter(|fact| fact.role != Role::Field) {
        add_fact(table, site, fact);
    }
    if is_prototype { Visit::Skip } else { Visit::Children }
}

fn field_table(class: Site<'_>) -> Table<'_> {
    let mut table = Table::default();
    let language = class.parsed.language;
    walk(class.node, |node| {
        for fact in language.facts(node, &[Role::Field]) {
            if fact.get(Part::Object).is_none_or(|object| matches!(class.at(object).text(), "self" | "this")) {
                add_fact(&mut table, class.at(node), fact);
            }
        }
        if node != class.node && language.may_be(node, &[Role::Class]) { Visit::Skip } else { Visit::Children }
    });
    table
}

fn add_fact<'a>(table: &mut Table<'a>, site: Site<'a>, fact: Fact<'a>) {
    let names = match (fact.get(Part::Name), fact.get(Part::Pattern)) {
        (Some(name), _) => vec![name],
        (None, Some(pattern)) => names_in_pattern(site.at(pattern)),
        (None, None) => return,
    };
    for (index, name) in names.into_iter().enumerate() {
        let binding = Rc::new(Binding { site, name, origin: Origin::Fact(fact.clone()) });
        match fact.role {
            Role::Parameter if index == 0 => table.parameters.push(binding.clone()),
            Role::TypeVariable => table.type_variables.push(binding.clone()),
            _ => {}
        }
        if fact.get(Part::Owner).is_some()
            && let Some(definition) = site.parsed.language.definition(site.node)
            && let Some(owner) = site.parsed.owner_name(&definition)
        {
            table.detached_methods.push((owner, binding));
        } else {
            table.insert(binding.name().to_owned(), binding);
        }
    }
}

fn add_import<'a>(table: &mut Table<'a>, site: Site<'a>, import: Import) {
    if import.item == Item::Star {
        table.stars.push((site, import));
        return;
    }
    let (local, is_reexport) = (import.local.clone(), import.is_reexport);
    let binding = Rc::new(Binding { site, name: site.node, origin: Origin::Import(import) });
    if is_reexport { table.reexports.push(binding) } else { table.insert(local, binding) }
}

/// The names that a destructuring pattern binds.
fn names_in_pattern(pattern: Site<'_>) -> Vec<Node<'_>> {
    let language = pattern.parsed.language;
    let mut names = Vec::new();
    let mut skipped = Vec::new();
    walk(pattern.node, |node| {
        if skipped.contains(&node) || language.may_be(node, &[Role::Member, Role::Generic, Role::Index]) {
            return Visit::Skip;
        }
        // Default values, annotations and keys bind nothing.
        skipped.extend(["right", "type", "key"].into_iter().filter_map(|field| node.child_by_field_name(field)));
        if matches!(node.kind(), "identifier" | "shorthand_property_identifier_pattern" | "shorthand_field_identifier")
            && pattern.semantics().binds_in_pattern(pattern.at(node).text())
        {
            names.push(node);
        }
        Visit::Children
    });
    names
}
