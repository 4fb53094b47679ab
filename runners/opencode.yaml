# Runs OpenCode (npm: opencode-ai). Give --model PROVIDER/ID, and set that provider's key; add its name to `env` if it is
# not there. OPENCODE_CONFIG_CONTENT can describe a provider of your own. Have ripgrep on PATH, or each launch fetches it.
format: 1
kind: command
# With a title given, no request is spent on making one up. Only the log tells of requests that are being retried.
command: [opencode, run, --format, json, --pure, --title, tests, --print-logs, --log-level, ERROR, --model, "{model}"]
stdin: prompt
transcript: opencode
version_command: [opencode, --version]
env: [ANTHROPIC_API_KEY, OPENAI_API_KEY, DEEPSEEK_API_KEY, OPENROUTER_API_KEY, OPENCODE_CONFIG_CONTENT]
set_env:
  OPENCODE_DISABLE_AUTOUPDATE: "1"
  OPENCODE_DISABLE_MODELS_FETCH: "1"
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
files:
  "{home}/.config/opencode/opencode.json": |
    {"permission": {"*": "allow", "task": "deny", "webfetch": "deny", "websearch": "deny", "question": "deny"}}
skill_dir: "{home}/.config/opencode/skills"
tools: [bash, read, write, edit, apply_patch, glob, grep, skill, todowrite]
max_turns: 100
timeout_s: 3600
backoff_s: 30
