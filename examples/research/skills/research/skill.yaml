description: Reads a web page, sums it up, and archives the summary unless the page is known.
dependencies: ["skill://crawl", "skill://extract", "skill://summarize", "skill://archive"]
input:
  required: [url]
  properties:
    url: { type: string }
    question: { type: string, default: "What does the page say?" }
timeout: 300000
examples: [{ url: "http://127.0.0.1:8765/" }]
