// `loadout/skill`. Whatever is exported here has to keep working.
export type {
  ApiClient,
  ApiResponse,
  ChatCompletion,
  ChatMessage,
  ChatRequest,
  McpClient,
  RequestOptions,
  SkillClient,
  ToolCall,
  ToolResult,
} from "./clients.ts";
export * from "./errors.ts";
export {
  cache,
  countTokens,
  countTokens as count_tokens,
  getApiClient,
  getApiClient as get_api_client,
  getMcpClient,
  getMcpClient as get_mcp_client,
  getSkillClient,
  getSkillClient as get_skill_client,
  logger,
  queuedRun,
  queuedRun as queued_run,
  renderMessages,
  renderMessages as render_messages,
  renderPrompt,
  renderPrompt as render_prompt,
  Skill,
} from "./skill.ts";
