name: edit
version: 1.0.0
description: Changes code as an instruction says
intent_types: [code_refactor]
output_formats: [code_diff]
