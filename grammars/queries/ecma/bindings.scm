(arrow_function body: (_) @body) @lambda
(function_expression name: (_)? @name body: (_) @body) @lambda
(generator_function name: (_)? @name body: (_) @body) @lambda
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @block
(object) @record

(arrow_function parameter: (_) @name) @parameter
(catch_clause parameter: (_) @pattern) @parameter
(variable_declarator name: (_) @pattern value: (_)? @value) @variable
(for_in_statement kind: _ left: (_) @pattern right: (_) @value) @element
(assignment_expression left: (member_expression object: (this) @object property: (_) @name) right: (_) @value) @field
(pair key: (property_identifier) @name value: (_) @value) @variable
(export_specifier alias: (_) @name) @label
