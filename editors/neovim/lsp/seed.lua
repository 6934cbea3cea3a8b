---@type vim.lsp.Config
return {
  cmd = { 'seed', 'lsp' },
  filetypes = {
    'python', 'typescript', 'typescriptreact', 'javascript', 'javascriptreact',
    'rust', 'go', 'java', 'c', 'cpp', 'diff', 'yaml',
  },
  root_markers = { '.git', 'seed-config.yaml' },
  capabilities = { experimental = { seed = true } },
  handlers = {
    ['window/showMessage'] = function(_, params)
      require('seed.message').show(params)
    end,
    ['seed/event'] = function(_, event)
      require('seed.preview').on_event(event)
    end,
  },
  on_init = function(client)
    require('seed').share_diagnostics(client)
  end,
}
