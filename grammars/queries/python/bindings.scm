(lambda) @lambda
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @block

(parameters (identifier) @name) @parameter
(lambda_parameters (identifier) @name) @parameter
(typed_parameter . (identifier) @name type: (_) @annotation) @parameter
(default_parameter name: (identifier) @name) @parameter
(typed_default_parameter name: (_) @name type: (_) @annotation) @parameter
(list_splat_pattern (identifier) @name) @variable
(dictionary_splat_pattern (identifier) @name) @variable

(assignment left: (identifier) @name type: (_)? @annotation right: (_)? @value) @variable
(assignment left: [(pattern_list) (tuple_pattern) (list_pattern)] @pattern) @variable
(assignment left: (attribute object: (identifier) @object attribute: (_) @name) type: (_)? @annotation right: (_)? @value) @field
(named_expression name: (_) @name value: (_) @value) @variable
(as_pattern . (_) @value alias: (as_pattern_target (identifier) @name)) @variable
(as_pattern alias: (as_pattern_target [(tuple) (list)] @pattern)) @variable
(as_pattern (case_pattern) (identifier) @name) @variable
(case_pattern (dotted_name . (identifier) @name .)) @variable
(keyword_pattern (dotted_name . (identifier) @name .)) @variable
(splat_pattern (identifier) @name) @variable
(type_alias_statement left: (type (identifier) @name) right: (_) @value) @variable
(for_statement left: (_) @pattern right: (_) @value) @element
(for_in_clause left: (_) @pattern right: (_) @value) @element

(keyword_argument name: (_) @name) @label
(keyword_pattern . (identifier) @name) @label
