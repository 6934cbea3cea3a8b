local here = vim.fs.dirname(arg[0])
local seed = dofile(here .. '/driver.lua')
vim.opt.runtimepath:prepend(here .. '/../../../editors/neovim')
seed.start()
vim.cmd.runtime('plugin/seed.lua')
vim.lsp.config('linter', { cmd = { 'python3', here .. '/../linter.py' }, filetypes = { 'python' } })
vim.lsp.enable('linter')

assert(vim.deep_equal(vim.fn.getcompletion('Seed re', 'cmdline'), { 'refactor', 'retry' }))

local function preview()
  seed.expect('waits')
  vim.cmd('Seed diff')
  seed.wait('the preview', function()
    return vim.wo.diff
  end)
  assert(vim.wo.winbar:find('parsed, untested'), vim.wo.winbar)
end

-- Refactor, with typing during the job, then the preview, accept and undo.
seed.open('cart.py', 5)
local original = seed.text('cart.py')
vim.cmd('Seed refactor')
vim.api.nvim_buf_set_lines(0, 0, 0, true, { '# typed' })
preview()
vim.cmd.normal('a')
seed.expect('Applied')
assert(seed.text('cart.py'):find('^# typed\n.*sum%(prices%)') and #vim.api.nvim_list_tabpages() == 1)
vim.cmd('Seed undo')
seed.expect('Undid')
seed.equal(seed.text('cart.py'), '# typed\n' .. original)

-- Fix on the other server's diagnostic, from the menu, then reject.
seed.open('cart.py', 6)
seed.wait('the other diagnostic', function()
  return #vim.diagnostic.get(0, { lnum = 5, severity = vim.diagnostic.severity.WARN }) > 0
end)
seed.pick('Fix "Use sum"')
preview()
vim.cmd.normal('r')
seed.expect('Discarded')

vim.cmd('5,9Seed test')
seed.expect('waits')
vim.cmd('Seed apply')
seed.expect('Save tests/test_cart.py')
assert(seed.text('tests/test_cart.py'):find('def test_total'))
seed.open('cart.py', 6)
vim.cmd('Seed make it faster')
seed.expect('did not accept the key')
seed.audit(function()
  vim.cmd('Seed audit')
end)

vim.cmd('checkhealth seed')
seed.wait('the health report', function()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true)):find('git version') ~= nil
end)
vim.cmd('qall!')
