; Each pattern only finds a shape. The rule of that name then proves that the rewrite is safe, or declines.
; Where two apply to one statement, the earlier in this file wins.

((if_statement consequence: [(statement_block . (return_statement [(true) (false)]) .) (return_statement [(true) (false)])]) @statement
 (#set! rule "boolean-return"))

((if_statement consequence: (statement_block . (if_statement !alternative) .) !alternative) @statement
 (#set! rule "merge-ifs"))

((if_statement alternative: (else_clause)) @statement
 (#set! rule "drop-else"))

((if_statement) @statement
 (#set! rule "guard-clause"))
