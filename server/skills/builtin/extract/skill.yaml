name: extract
version: 1.0.0
title: Extract Function
description: Moves selected statements into a function of their own
intent_types: [code_refactor]
output_formats: [code_diff]
