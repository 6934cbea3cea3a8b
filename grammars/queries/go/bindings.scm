(func_literal result: (_)? @returns) @lambda
(function_type result: (_)? @returns) @lambda
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement) (expression_case) (type_case) (communication_case)] @block

(parameter_declaration name: (_) @name type: (_) @annotation) @parameter
(variadic_parameter_declaration name: (_) @name) @parameter
(short_var_declaration left: (expression_list (identifier) @name)) @variable
(short_var_declaration left: (expression_list . (identifier) @name) right: (expression_list . (_) @value)) @variable
(var_spec name: (_) @name type: (_)? @annotation) @variable
(var_spec . name: (_) @name value: (expression_list . (_) @value)) @variable
(const_spec name: (identifier) @name type: (_)? @annotation) @variable
(field_declaration name: (_) @name type: (_) @annotation) @variable
(range_clause left: (expression_list . (identifier) @name)) @element
(range_clause left: (expression_list (_) . (identifier) @name) right: (_) @value) @element
(receive_statement left: (expression_list (identifier) @name)) @variable
(type_switch_statement alias: (expression_list (identifier) @name)) @parameter
(type_parameter_declaration name: (_) @name) @typevar

(keyed_element . (literal_element (identifier) @name)) @label
