# Runs Claude Code (npm: @anthropic-ai/claude-code). Set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN, and give --model.
format: 1
kind: command
# The tools are approved by name, since Claude Code refuses `bypassPermissions` to root.
command: [claude, -p, --output-format, stream-json, --verbose, --model, "{model}", --max-turns, "{max_turns}",
  --tools, "Bash,Read,Write,Edit,Glob,Grep,Skill", --allowedTools, "Bash,Read,Write,Edit,Glob,Grep,Skill",
  --permission-mode, dontAsk, --setting-sources, user, --strict-mcp-config, --no-session-persistence]
stdin: prompt
transcript: claude
version_command: [claude, --version]
env: [ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, CLAUDE_CODE_OAUTH_TOKEN, ANTHROPIC_BASE_URL, CLAUDE_CODE_MAX_RETRIES]
set_env:
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
  CLAUDE_CODE_TMPDIR: "{home}"
# In the new home, so that `--setting-sources user` can leave out whatever lies in or above the workspace.
skill_dir: "{home}/.claude/skills"
tools: [Bash, Read, Write, Edit, Glob, Grep, Skill]
cost_args: [--max-budget-usd, "{max_cost_usd}"]
max_turns: 100
timeout_s: 3600
backoff_s: 30
