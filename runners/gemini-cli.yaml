# Runs Gemini CLI (npm: @google/gemini-cli). Set GEMINI_API_KEY, and give --model.
format: 1
kind: command
command: [gemini, --output-format, stream-json, --yolo, --skip-trust, --model, "{model}"]
stdin: prompt
transcript: gemini
version_command: [gemini, --version]
env: [GEMINI_API_KEY, GOOGLE_GEMINI_BASE_URL]
files:
  "{home}/.gemini/settings.json": |
    {
      "security": {"auth": {"selectedType": "gemini-api-key"}},
      "privacy": {"usageStatisticsEnabled": false},
      "general": {"enableAutoUpdate": false},
      "tools": {"core": ["run_shell_command", "read_file", "write_file", "replace", "glob", "grep_search", "activate_skill"]}
    }
skill_dir: "{home}/.gemini/skills"
tools: [run_shell_command, read_file, write_file, replace, glob, grep_search, activate_skill]
max_turns: 100
timeout_s: 3600
backoff_s: 30
