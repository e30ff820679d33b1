page_summary:
  description: Sums up a web page for a reader with a question.
  base: researcher.j2
  context: page.j2
  task: summary.j2
  parameters:
    title: {}
    text: summarize
    question: {}
  model: deepseek/deepseek-chat
  temperature: 0.2
  max_tokens: 150
