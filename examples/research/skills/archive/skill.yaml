description: Keeps a page's summary in the project's archive, once for each text.
input:
  required: [url, title, text, summary]
  properties:
    url: { type: string }
    title: { type: string }
    text: { type: string }
    summary: { type: string }
permissions: { write: [archive] }
config: { remember_days: 30 }
# Two calls at once could both miss the cache.
concurrency: 1
serve: false
examples: [{ url: "https://example.com/ferns", title: Ferns, text: They have no flowers., summary: No flowers. }]
