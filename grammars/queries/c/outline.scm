; A `@declarator` is followed down to its name. One with parameters makes a function.
(function_definition type: (_)? @returns declarator: (_) @declarator body: (_) @body) @function
(preproc_function_def name: (_) @name) @function
(struct_specifier name: (_)? @name body: (_) @body) @class
(union_specifier name: (_)? @name body: (_) @body) @class
(type_definition type: (_) @value declarator: (_) @declarator) @alias

(preproc_include) @import
