// How to run each real agent, headless, against a model at `url`. `files` are its settings before connecting.

export const clients = {
  "claude-code": (url) => ({
    command: ["claude", "-p", "hi", "--allowedTools", "mcp__capdeck"],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      ENABLE_TOOL_SEARCH: "false",
    },
  }),
  codex: (url) => ({
    command: ["codex", "exec", "hi"],
    env: { MOCK_KEY: "dummy" },
    files: {
      ".codex/config.toml": `# An unknown model, so that tools are not deferred.
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
`,
    },
  }),
  "gemini-cli": (url) => ({
    command: ["gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", "hi"],
    env: { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    files: {
      ".gemini/settings.json": JSON.stringify({
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        security: { auth: { selectedType: "gemini-api-key" } },
      }),
    },
  }),
  opencode: (url) => ({
    command: ["opencode", "run", "--pure", "hi"],
    env: {
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    },
    files: {
      ".config/opencode/opencode.json": JSON.stringify({
        autoupdate: false,
        share: "disabled",
        model: "mock/m",
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "dummy" },
            models: { m: {} },
          },
        },
      }),
    },
  }),
  "github-copilot": (url) => ({
    command: ["copilot", "-p", "hi", "--allow-tool", "capdeck", "--trust-folder"],
    env: {
      COPILOT_OFFLINE: "true",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: "dummy",
      COPILOT_MODEL: "mock",
    },
  }),
};
