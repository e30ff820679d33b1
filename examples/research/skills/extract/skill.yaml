description: Gives the title and the readable text of a page.
input:
  required: [html]
  properties:
    html: { type: string }
serve: false
examples: [{ html: "<title>Ferns</title><p>They have no flowers.</p>" }]
