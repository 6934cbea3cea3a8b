(function_declaration name: (_) @name parameters: (_) @parameters body: (_) @body) @function
(generator_function_declaration name: (_) @name parameters: (_) @parameters body: (_) @body) @function
(method_definition name: (_) @name parameters: (_) @parameters body: (_) @body) @function
(class_declaration name: (_) @name body: (_) @body) @class

; Functions and classes that take their name from where they are put.
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)] @value) @function
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)] @value) @function
(assignment_expression left: (member_expression object: (_) @owner property: (_) @name) right: [(arrow_function) (function_expression)] @value) @function
(class body: (_) @body) @class
(class name: (_) @name) @class

(import_statement) @import
(export_statement source: (_)) @import
