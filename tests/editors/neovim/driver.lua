-- Drives headless Neovim through its own menu, with no plugin.
local M = { messages = {} }

local PATIENCE = tonumber(vim.env.SEED_PATIENCE or '30000')

---@param what string
---@param is_done fun(): boolean
function M.wait(what, is_done)
  assert(vim.wait(PATIENCE, is_done, 10), what .. ' never happened. Messages: ' .. vim.inspect(M.messages))
end

function M.start()
  vim.cmd('filetype on')
  vim.lsp.config('seed', {
    cmd = { vim.env.SEED_BIN, 'lsp' },
    filetypes = { 'python', 'typescript' },
    root_markers = { '.git' },
    handlers = {
      ['window/showMessage'] = function(_, params)
        table.insert(M.messages, params.message)
      end,
    },
  })
  vim.lsp.enable('seed')
end

---@param file string
---@param line integer
function M.open(file, line)
  vim.cmd.drop(vim.fn.fnameescape(file))
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  M.wait('attaching', function()
    return #vim.lsp.get_clients({ bufnr = 0, name = 'seed' }) == 1
  end)
end

--- Picks the first action whose title starts with "Seed: " and these words.
---@param words string
function M.pick(words)
  local titles, is_picked = nil, false
  vim.ui.select = function(items, _, choose)
    titles = {}
    for _, item in ipairs(items) do
      table.insert(titles, item.action.title)
      if not is_picked and vim.startswith(item.action.title, 'Seed: ' .. words) then
        is_picked = true
        choose(item)
      end
    end
  end
  vim.lsp.buf.code_action()
  M.wait('the menu', function()
    return titles ~= nil
  end)
  assert(is_picked, 'no ' .. words .. ' in ' .. vim.inspect(titles))
end

---@return string
function M.next_message()
  M.wait('a message', function()
    return #M.messages > 0
  end)
  return table.remove(M.messages, 1)
end

---@param words string
function M.expect(words)
  local message = M.next_message()
  assert(message:find(words, 1, true), message)
end

---@param run fun()
function M.audit(run)
  M.open('risky.py', 2)
  run()
  M.expect('1 finding')
  M.equal(vim.diagnostic.get(0, { lnum = 1, severity = vim.diagnostic.severity.ERROR })[1].code, 'eval')
end

---@param file string
---@return string
function M.text(file)
  return table.concat(vim.api.nvim_buf_get_lines(vim.fn.bufnr(file), 0, -1, true), '\n') .. '\n'
end

---@param actual string
---@param expected string
function M.equal(actual, expected)
  assert(actual == expected, 'expected:\n' .. expected .. '\nfound:\n' .. actual)
end

return M
