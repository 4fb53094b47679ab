# Runs the Kiro CLI with its default model. Set KIRO_API_KEY. Follows its documentation; not tried with the program.
format: 1
kind: command
# Older versions print only text: remove `--output-format stream-json` for them.
command: [kiro-cli, chat, --no-interactive, --trust-all-tools, --v3, --output-format, stream-json, "{prompt}"]
transcript: kiro
version_command: [kiro-cli, --version]
env: [KIRO_API_KEY]
skill_dir: "{workspace}/.kiro/skills"
max_turns: 100
timeout_s: 3600
backoff_s: 30
