name: careful-refactor
title: Careful Refactor
description: Refactors, and has a reviewer judge the diff
steps:
  - {id: refactor, intent_type: code_refactor}
  - {id: review, skill: review, depends_on: refactor, input_format: code_diff}
