# Runs Qwen Code (npm: @qwen-code/qwen-code) on an OpenAI-compatible endpoint. Set OPENAI_API_KEY and OPENAI_BASE_URL,
# and give --model.
format: 1
kind: command
command: [qwen, --output-format, stream-json, --yolo, --auth-type, openai, --model, "{model}",
  --core-tools, "run_shell_command,read_file,write_file,edit,glob,grep_search,skill",
  --exclude-tools, "agent,list_agents,task_stop,send_message,get_goal,update_goal,report_findings,record_artifact",
  --exclude-tools, "enter_worktree,exit_worktree,tool_call,tool_search"]
stdin: prompt
transcript: qwen
version_command: [qwen, --version]
env: [OPENAI_API_KEY, OPENAI_BASE_URL]
files:
  "{home}/.qwen/settings.json": |
    {"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}}
skill_dir: "{home}/.qwen/skills"
tools: [run_shell_command, read_file, write_file, edit, glob, grep_search, skill]
max_turns: 100
timeout_s: 3600
backoff_s: 30
