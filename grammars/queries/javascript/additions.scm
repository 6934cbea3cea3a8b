(class_declaration (class_heritage (_) @base)) @class
(class (class_heritage (_) @base)) @class
(field_definition property: (_) @name value: [(arrow_function) (function_expression)] @value) @function
(field_definition property: (_) @name value: (_)? @value) @variable
(formal_parameters (_) @pattern) @parameter
