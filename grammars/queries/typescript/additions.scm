(function_declaration return_type: (_) @returns) @function
(method_definition return_type: (_) @returns) @function
(function_signature name: (_) @name parameters: (_) @parameters return_type: (_)? @returns) @function
(method_signature name: (_) @name parameters: (_) @parameters return_type: (_)? @returns) @function
(abstract_method_signature name: (_) @name parameters: (_) @parameters return_type: (_)? @returns) @function
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)] @value) @function

(class_declaration (class_heritage (extends_clause value: (_) @base))) @class
(class (class_heritage (extends_clause value: (_) @base))) @class
(abstract_class_declaration name: (_) @name body: (_) @body) @class
(abstract_class_declaration (class_heritage (extends_clause value: (_) @base))) @class
(interface_declaration name: (_) @name body: (_) @body) @class
(interface_declaration (extends_type_clause type: (_) @base)) @class
(enum_declaration name: (_) @name body: (_) @body) @class
(type_alias_declaration name: (_) @name value: (_) @value) @alias
(internal_module name: (identifier) @name body: (_) @body) @namespace

(arrow_function return_type: (_) @returns) @lambda
(function_expression return_type: (_) @returns) @lambda
(function_type return_type: (_) @returns) @lambda
[(call_signature) (construct_signature) (constructor_type) (index_signature) (conditional_type)] @lambda
(call_signature return_type: (_) @returns) @lambda
(object_type) @record

(required_parameter pattern: (_) @pattern type: (_)? @annotation value: (_)? @value) @parameter
(optional_parameter pattern: (_) @pattern type: (_)? @annotation) @parameter
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name type: (_)? @annotation value: (_)? @value) @field
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name type: (_)? @annotation) @field
(type_parameter name: (_) @name constraint: (constraint (_) @value)?) @typevar
(infer_type . (type_identifier) @name) @typevar
(mapped_type_clause name: (_) @name) @typevar
(variable_declarator name: (_) @pattern type: (_) @annotation) @variable
(public_field_definition name: (_) @name type: (_)? @annotation value: (_)? @value) @variable
(property_signature name: (_) @name type: (_)? @annotation) @variable
(index_signature name: (_) @name) @label

(nested_type_identifier module: (_) @object name: (_) @property) @member
(generic_type name: (_) @value type_arguments: (type_arguments (_) @argument)) @generic
(as_expression . (_) @value) @cast
(as_expression (_) . (_) @annotation .) @cast
(this_type) @this
(type_annotation (_) @value) @same
(parenthesized_type (_) @value) @same
(readonly_type (_) @value) @same
(union_type (_) @value) @same
(intersection_type (_) @value) @same
(non_null_expression (_) @value) @same
(satisfies_expression . (_) @value) @same
(array_type (_) @value) @list
