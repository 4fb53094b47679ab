# Runs CodeBuddy Code. Set CODEBUDDY_API_KEY, and give --model. Follows its documentation; not tried with the program.
format: 1
kind: command
command: [codebuddy, -p, --output-format, stream-json, -y, --model, "{model}", "{prompt}"]
transcript: claude
version_command: [codebuddy, --version]
env: [CODEBUDDY_API_KEY, CODEBUDDY_BASE_URL]
skill_dir: "{workspace}/.codebuddy/skills"
max_turns: 100
timeout_s: 3600
backoff_s: 30
