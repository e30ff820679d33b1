playwright:
  command: npx
  args:
    - --yes
    - "@playwright/mcp@0.0.86"
    - --headless
    - --isolated
    - --browser=chromium
    - --executable-path=${CHROMIUM:-/usr/bin/chromium}
    - --snapshot-mode=none
  capabilities: [browser]
  tools: { allow: [browser_navigate, browser_evaluate] }
  timeout: 60000
