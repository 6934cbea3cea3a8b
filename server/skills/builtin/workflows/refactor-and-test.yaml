name: refactor-and-test
title: Refactor and Test
description: Refactors, and then writes tests for the new code
steps:
  - {id: refactor, intent_type: code_refactor}
  - {id: test, intent_type: test_generation, depends_on: refactor, input_format: code_diff}
