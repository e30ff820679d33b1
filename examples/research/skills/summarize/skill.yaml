description: Answers a question about a text of any length.
dependencies: ["api://deepseek"]
input:
  required: [title, text, question]
  properties:
    title: { type: string }
    text: { type: string }
    question: { type: string }
config: { excerpt_length: 300 }
timeout: 120000
serve: false
examples: [{ title: Ferns, text: They have no flowers., question: "Do ferns flower?" }]
