(closure_expression) @lambda
[(block) (for_expression) (if_expression) (while_expression) (match_arm)] @block

(parameter pattern: (_) @pattern type: (_) @annotation) @parameter
(closure_parameters [(identifier) (tuple_pattern) (reference_pattern) (struct_pattern) (tuple_struct_pattern) (mut_pattern) (slice_pattern)] @pattern) @parameter
(let_declaration pattern: (_) @pattern type: (_)? @annotation value: (_)? @value) @variable
(let_condition pattern: (_) @pattern value: (_) @value) @variable
(match_pattern . (_) @pattern) @variable
(for_expression pattern: (_) @pattern value: (_) @value) @element
(const_item name: (_) @name type: (_) @annotation) @constant
(static_item name: (_) @name type: (_) @annotation) @constant
(field_declaration name: (_) @name type: (_) @annotation) @variable
(type_parameter name: (_) @name bounds: (trait_bounds . (_) @value)?) @typevar

(enum_variant name: (_) @name) @label
(lifetime (identifier) @name) @label
(label (identifier) @name) @label
