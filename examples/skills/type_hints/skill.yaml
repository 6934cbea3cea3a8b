name: type_hints
version: 1.0.0
description: Adds type annotations to a Python function
title: Add Type Hints
languages: [python]
intent_types: [code_refactor]
output_formats: [code_diff]
