description: Gives a page's HTML as a browser has it, once its scripts have run.
dependencies: ["mcp://browser"]
input:
  required: [url]
  properties:
    url: { type: string }
# The hosts that its own fallback may fetch from. The browser is an MCP server, and not bound by this.
permissions: { network: [127.0.0.1] }
# The browser has one tab.
concurrency: 1
timeout: 150000
serve: false
examples: [{ url: "http://127.0.0.1:8765/" }]
