# Runs Codex (npm: @openai/codex). Set CODEX_API_KEY, and give --model.
format: 1
kind: command
# Codex's own sandbox is off because evalsuite confines the whole program.
command: [codex, exec, --json, --skip-git-repo-check, --ephemeral, --sandbox, danger-full-access,
  -C, "{workspace}", -m, "{model}", "-"]
stdin: prompt
transcript: codex
version_command: [codex, --version]
env: [CODEX_API_KEY]
files:
  "{home}/.codex/config.toml": |
    approval_policy = "never"
    allow_login_shell = false
    project_doc_max_bytes = 0
    web_search = "disabled"
skill_dir: "{home}/.agents/skills"
max_turns: 100
timeout_s: 3600
backoff_s: 30
