version: 1
runtime:
  # Far smaller than the model's own window, so that the sample page has to be compacted.
  context_window_limit: 1024
