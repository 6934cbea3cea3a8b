(function_item name: (_) @name parameters: (_) @parameters return_type: (_)? @returns body: (_) @body) @function
(function_signature_item name: (_) @name parameters: (_) @parameters return_type: (_)? @returns) @function
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name body: (_)? @body) @class
(enum_item name: (_) @name body: (_) @body) @class
(union_item name: (_) @name body: (_) @body) @class
(trait_item name: (_) @name body: (_) @body) @class
(trait_item bounds: (trait_bounds (_) @base)) @class
(type_item name: (_) @name type: (_) @value) @alias
(mod_item name: (_) @name body: (_)? @body) @namespace
(impl_item trait: (_)? @base type: (_) @owner body: (_) @body) @extension

[(use_declaration) (extern_crate_declaration)] @import
