//! The trait for a language's scoping and typing rules.

use std::rc::Rc;

use seed_grammars::Role;

use super::modules::Modules;
use crate::graph::binding::Binding;
use crate::graph::resolver::Resolver;
use crate::graph::site::Site;
use crate::graph::value::{Env, Values, instances};

/// What a call to one of the language's own functions returns.
pub(in crate::graph) enum BuiltinCall {
    EnclosingClass,
    Super,
    FirstArgument,
    /// The first argument is a type, and the call returns a value of that type.
    InstanceOfFirstArgument,
}

/// An operation that a class can overload.
pub(in crate::graph) enum Operator {
    Call,
    Index,
    Iterate,
}

/// The rules that the queries cannot express. Each default is what most languages do.
pub(in crate::graph) trait Semantics: Modules {
    /// Whether code directly in a class body, but not in its methods, sees the members by their bare names.
    fn class_body_sees_members(&self) -> bool {
        false
    }

    /// Whether a function's default values and annotations are evaluated in the enclosing scope.
    fn evaluates_signature_outside_function(&self) -> bool {
        false
    }

    /// Whether the names inside a scope with this role are listed in the table of the enclosing scope.
    fn is_transparent_scope(&self, _role: Role) -> bool {
        false
    }

    /// Whether an identifier in a pattern declares a name, and is not a constant to match against.
    fn binds_in_pattern(&self, _identifier: &str) -> bool {
        true
    }

    /// Removes the definitions of one name that a later definition replaces.
    fn drop_overwritten(&self, _bindings: &mut Vec<Rc<Binding<'_>>>) {}

    /// Whether an identifier can be valid although no declaration in the project matches it.
    fn needs_no_declaration(&self, _identifier: Site<'_>) -> bool {
        false
    }

    /// The members of `class` that `name` means at `at`. `in_body` has the candidates from the class's own body.
    fn class_members<'a>(
        &self,
        _resolver: &Resolver<'a>,
        _class: Site<'a>,
        _name: &str,
        _at: Site<'a>,
        in_body: Vec<Rc<Binding<'a>>>,
    ) -> Vec<Rc<Binding<'a>>> {
        in_body
    }

    /// The blocks outside a class that can give it more base types.
    fn extension_blocks<'a>(&self, _resolver: &Resolver<'a>, _class: Site<'a>) -> Vec<Site<'a>> {
        Vec::new()
    }

    /// The value of `this` in a method that is written outside its class. `owner` is the node that names the class.
    fn receiver_of_detached_method<'a>(&self, resolver: &Resolver<'a>, owner: Site<'a>) -> Values<'a> {
        instances(resolver.eval(owner, &Env::default()))
    }

    /// Whether an assignment can add a method to any variable or function.
    fn methods_can_be_assigned(&self) -> bool {
        false
    }

    /// Whether a method is a getter, which runs when it is read.
    fn is_getter(&self, _method: Site<'_>) -> bool {
        false
    }

    /// The name of the method that overloads an operator.
    fn operator_method(&self, _operator: Operator) -> Option<&'static str> {
        None
    }

    /// The value of a parameter that has no annotation. `index` is its position in `function`.
    fn implied_parameter<'a>(
        &self,
        resolver: &Resolver<'a>,
        function: Site<'a>,
        index: usize,
        _name: &str,
    ) -> Values<'a> {
        resolver.callback_parameter(function, index)
    }

    /// Whether indexing has the same syntax as type arguments, so that `f[x]()` need not be a call of `f`.
    fn indexing_looks_like_generics(&self) -> bool {
        false
    }

    /// Recognises a call to one of the language's own functions, by the text of the callee and of the whole call.
    fn builtin_call(&self, _callee: &str, _call: &str) -> Option<BuiltinCall> {
        None
    }

    /// Whether library methods such as `unwrap` and `clone` keep the type of any receiver, and not only of a list.
    fn library_methods_keep_any_type(&self) -> bool {
        false
    }

    /// A static method that returns an instance of its type, even when the source does not declare the method.
    fn derived_constructor(&self) -> Option<&'static str> {
        None
    }
}
