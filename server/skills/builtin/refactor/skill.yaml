name: refactor
version: 1.0.0
description: Makes code simpler and keeps what it does
intent_types: [code_refactor]
output_formats: [code_diff]
title: Refactor
