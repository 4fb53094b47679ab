# Runs pi (npm: @earendil-works/pi-coding-agent, on Node 22.19 or later). Give --model PROVIDER/ID, and set that
# provider's key; add its name to `env` if it is not there.
format: 1
kind: command
command: [pi, --mode, json, --no-session, --offline, --model, "{model}", --tools, "read,bash,edit,write",
  --no-skills, --no-extensions, --no-context-files]
stdin: prompt
transcript: pi
version_command: [pi, --version]
env: [ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, DEEPSEEK_API_KEY, OPENROUTER_API_KEY]
skill_dir: "{home}/skills"
skill_args: [--skill, "{skill}"]
tools: [read, bash, edit, write]
max_turns: 100
timeout_s: 3600
backoff_s: 30
