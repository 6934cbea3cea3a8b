;;; refactor.el --- Refactor through Eglot, in batch mode  -*- lexical-binding: t -*-

(require 'eglot)
(require 'python)

(setq eglot-confirm-server-edits nil)
(add-to-list 'eglot-server-programs `(python-mode . (,(getenv "SEED_BIN") "lsp")))
(find-file "cart.py")
(apply #'eglot (eglot--guess-contact))
(search-forward "result = 0")
(eglot-execute (eglot-current-server) (car (eglot-code-actions (point) (point))))
(with-timeout (30 (error "The edit never landed"))
  (while (not (string-search "sum(prices)" (buffer-string)))
    (accept-process-output nil 0.05)))
(princ (buffer-string))

;;; refactor.el ends here
