vim.api.nvim_create_user_command('Seed', function(options)
  require('seed').command(options)
end, {
  desc = 'Run a Seed action, or give an instruction',
  nargs = '+',
  range = true,
  complete = function(start)
    return require('seed').complete(start)
  end,
})

vim.api.nvim_create_autocmd('LspProgress', {
  group = vim.api.nvim_create_augroup('seed', {}),
  callback = function(event)
    require('seed').show_progress(event.data)
  end,
})

vim.lsp.enable('seed')
