local seed = dofile(vim.fs.dirname(arg[0]) .. '/driver.lua')
seed.start()

-- Refactor, with typing during the job, then review and apply.
seed.open('cart.py', 5)
local original = seed.text('cart.py')
seed.pick('Refactor')
vim.api.nvim_buf_set_lines(0, 0, 0, true, { '# 😀 typed meanwhile' })
seed.expect('waits')
seed.pick('Show diff')
seed.wait('the diff', function()
  return vim.fn.bufnr('refactor-total') > 0
end)
seed.pick('Apply')
seed.expect('Applied Refactor `total`')
local short =
  'import math\n\n\ndef total(prices):\n    return math.floor(sum(prices))\n\n\ndef other():\n    return 1\n'
seed.equal(seed.text('cart.py'), '# 😀 typed meanwhile\n' .. short)

-- Undo keeps the typing.
seed.open('cart.py', 5)
seed.pick('Undo')
seed.expect('Undid')
seed.equal(seed.text('cart.py'), '# 😀 typed meanwhile\n' .. original)

-- Generate Test makes a file in a new folder, and then adds to it.
seed.pick('Generate Test')
seed.expect('waits')
seed.pick('Apply')
seed.expect('Save tests/test_cart.py')
local first = 'from cart import total\n\n\ndef test_total():\n    assert total([1.5]) == 1\n'
seed.equal(seed.text('tests/test_cart.py'), first)
seed.open('cart.py', 5)
seed.pick('Generate Test')
seed.expect('waits')
seed.pick('Apply')
-- Neovim holds this keystroke back, so it crosses the edit.
vim.api.nvim_buf_set_lines(vim.fn.bufnr('tests/test_cart.py'), 0, 0, true, { '# mine' })
seed.expect('Applied')
vim.cmd('silent wall')
local saved = table.concat(vim.fn.readfile('tests/test_cart.py'), '\n') .. '\n'
seed.equal(saved, '# mine\n' .. first .. '\n\ndef test_total_2():\n    assert total([]) == 0\n')

-- A backend's error reaches the user.
seed.open('cart.py', 5)
seed.pick('Document')
seed.expect('did not accept the key')
seed.audit(function()
  seed.pick('Security Audit')
end)
vim.cmd('qall!')
