# Runs CodeBuddy Code. Set CODEBUDDY_API_KEY, and give --model. The China edition also needs
# CODEBUDDY_INTERNET_ENVIRONMENT.
format: 1
kind: command
command: [codebuddy, -p, --output-format, stream-json, -y, --model, "{model}", --max-turns, "{max_turns}",
  --tools, "Bash,Read,Write,Edit,Glob,Grep,Skill", --setting-sources, user, --strict-mcp-config,
  --no-session-persistence]
stdin: prompt
transcript: codebuddy
version_command: [codebuddy, --version]
env: [CODEBUDDY_API_KEY, CODEBUDDY_BASE_URL, CODEBUDDY_INTERNET_ENVIRONMENT]
skill_dir: "{home}/.codebuddy/skills"
tools: [Bash, Read, Write, Edit, Glob, Grep, Skill]
# CodeBuddy tells no cost. For one in the report and for --max-cost, give dollars for a million tokens:
# price: {input: 0.5, output: 2}
max_turns: 100
timeout_s: 3600
backoff_s: 30
