(class_specifier name: (_)? @name body: (_) @body) @class
(class_specifier (base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base) body: (_)) @class
(struct_specifier (base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base) body: (_)) @class
(alias_declaration name: (_) @name type: (_) @value) @alias
(namespace_definition name: (namespace_identifier) @name body: (_) @body) @namespace

(lambda_expression) @lambda
[(for_range_loop) (catch_clause)] @block
(optional_parameter_declaration type: (_) @annotation declarator: (_) @declarator) @parameter
(for_range_loop type: (_) @annotation declarator: (_) @declarator right: (_) @value) @element

(new_expression type: (_) @callee) @new
(qualified_identifier scope: (_) @object name: (_) @property) @member
(template_type name: (_) @value arguments: (template_argument_list (_) @argument)) @generic
(template_function name: (_) @value) @same
(this) @this
