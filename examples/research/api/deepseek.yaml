deepseek:
  type: openai-compatible
  base_url: http://127.0.0.1:8765/v1
  api_key: ${DEEPSEEK_API_KEY:-none}
  timeout: 30000
