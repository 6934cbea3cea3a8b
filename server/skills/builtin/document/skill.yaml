name: document
version: 1.0.0
description: Writes a doc comment in the file's style
intent_types: [doc_generation]
output_formats: [code_diff]
title: Document
