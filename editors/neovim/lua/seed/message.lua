-- A message wider than the screen stops Neovim at "Press ENTER", which takes a key. Ours arrive while you type.
local M = {}

local SHOWN_FOR_MS = 12000
local LEVELS = { vim.log.levels.ERROR, vim.log.levels.WARN }
local HIGHLIGHTS = { 'ErrorMsg', 'WarningMsg' }

---@type integer?
local latest

---@param window integer?
local function close(window)
  if window and vim.api.nvim_win_is_valid(window) then
    pcall(vim.api.nvim_win_close, window, true)
  end
end

---@param text string
---@param highlight string
local function float(text, highlight)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(text, '\n'))
  vim.bo[buffer].bufhidden = 'wipe'
  local window = vim.api.nvim_open_win(buffer, false, {
    relative = 'editor', anchor = 'SW', row = vim.o.lines - vim.o.cmdheight, col = 0, width = vim.o.columns, height = 1,
    style = 'minimal', border = 'none', focusable = false, noautocmd = true,
  })
  vim.wo[window].wrap, vim.wo[window].linebreak = true, true
  vim.wo[window].winhighlight = 'NormalFloat:' .. highlight
  vim.api.nvim_win_set_height(window, vim.api.nvim_win_text_height(window, {}).all)
  latest = window
  vim.defer_fn(function()
    close(window)
  end, SHOWN_FOR_MS)
  vim.api.nvim_create_autocmd('CmdlineEnter', {
    group = vim.api.nvim_create_augroup('seed.message', {}),
    once = true,
    callback = function()
      close(window)
    end,
  })
end

---@param params lsp.ShowMessageParams
function M.show(params)
  close(latest)
  local has_notifier = not debug.getinfo(vim.notify, 'S').source:find('vim/_', 1, true)
  if has_notifier or vim.fn.strdisplaywidth(params.message) < vim.v.echospace then
    return vim.notify(params.message, LEVELS[params.type] or vim.log.levels.INFO)
  end
  -- This keeps it in `:messages`, with no prompt.
  local own = vim.o.messagesopt
  vim.o.messagesopt = 'wait:0,' .. own:match('history:%d+')
  vim.api.nvim_echo({ { params.message, HIGHLIGHTS[params.type] } }, true, {})
  vim.cmd.redraw()
  vim.o.messagesopt = own
  float(params.message, HIGHLIGHTS[params.type] or 'NormalFloat')
end

return M
