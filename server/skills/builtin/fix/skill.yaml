name: fix
version: 1.0.0
description: Mends what a diagnostic reports
intent_types: [code_refactor]
output_formats: [code_diff]
