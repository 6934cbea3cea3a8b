local M = {}

function M.check()
  vim.health.start('seed')
  local binary = vim.lsp.config.seed.cmd[1]
  if vim.fn.executable(binary) == 0 then
    return vim.health.error(binary .. ' is not on PATH.', 'Install it, or set `cmd` with vim.lsp.config("seed", …).')
  end
  local doctor = vim.system({ binary, 'doctor' }, { text = true }):wait()
  for verdict, words in doctor.stdout:gmatch('(%S+)%s+([^\n]+)') do
    (verdict == 'ok' and vim.health.ok or vim.health.error)(words)
  end
  vim.health.info(require('seed').client() and 'The server is running.' or 'The server starts with a source file.')
end

return M
