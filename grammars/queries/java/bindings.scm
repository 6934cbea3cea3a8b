(lambda_expression) @lambda
[(block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)] @block

(formal_parameter type: (_) @annotation name: (_) @name) @parameter
(spread_parameter (variable_declarator name: (_) @name)) @parameter
(lambda_expression parameters: (identifier) @name) @parameter
(inferred_parameters (identifier) @name) @parameter
(catch_formal_parameter (catch_type . (_) @annotation) name: (_) @name) @parameter
(enhanced_for_statement type: (_) @annotation name: (_) @name value: (_) @value) @element
(resource type: (_) @annotation name: (_) @name value: (_) @value) @variable
(instanceof_expression right: (_) @annotation name: (_) @name) @variable
(local_variable_declaration type: (_) @annotation declarator: (variable_declarator name: (_) @name value: (_)? @value)) @variable
(field_declaration type: (_) @annotation declarator: (variable_declarator name: (_) @name)) @variable
(constant_declaration type: (_) @annotation declarator: (variable_declarator name: (_) @name)) @variable
(type_parameter (type_identifier) @name (type_bound . (_) @value)?) @typevar

(enum_constant name: (_) @name) @label
(element_value_pair key: (_) @name) @label
