-- Headless Neovim never stops at "Press ENTER", so this drives a second one, in a terminal.
local here = vim.fs.dirname(arg[0])
local seed = dofile(here .. '/driver.lua')
local socket = vim.fn.tempname()
local command = { vim.v.progpath, '--clean', '-n', '--listen', socket }
local job = vim.fn.jobstart(command, { term = true })
-- A request to an editor that waits for a key is never answered.
vim.uv.new_timer():start(30000, 0, function()
  io.stderr:write('it waits for a key')
  os.exit(1)
end)
local channel
seed.wait('the socket', function()
  local is_open, opened = pcall(vim.fn.sockconnect, 'pipe', socket, { rpc = true })
  channel = opened
  return is_open
end)

local function run(code, ...)
  return vim.rpcrequest(channel, 'nvim_exec_lua', code, { ... })
end

seed.wait('the start', function()
  return run('return vim.v.vim_did_enter == 1 and #vim.api.nvim_list_uis() == 1')
end)
run('vim.opt.runtimepath:prepend(...)', here .. '/../../../editors/neovim')
local text = 'Seed: ' .. ('a long outcome '):rep(9) .. 'and its next step.'
run([[vim.lsp.config.seed.handlers['window/showMessage'](nil, { type = 3, message = ... })]], text)
run('return true')
vim.rpcrequest(channel, 'nvim_input', 'ityped<Esc>')
seed.wait('the typing', function()
  return run('return vim.api.nvim_get_current_line()') == 'typed'
end)
seed.equal(run('return vim.fn.getbufline(vim.fn.winbufnr(vim.api.nvim_list_wins()[2]), 1)[1]'), text)
assert(run([[return vim.fn.execute('messages')]]):find(text, 1, true))
vim.fn.jobstop(job)
vim.cmd('qall!')
