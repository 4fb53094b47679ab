# The built-in agent: a model behind an OpenAI-compatible endpoint reads the project and the skill, writes tests and runs
# them, through tools. Set DEEPSEEK_API_KEY, and give --model.
format: 1
kind: chat
tools: true
# `false` takes the to-do tool away. `compare` two runs to see what it is worth.
todo: true
# What comes before /chat/completions. For a local llama.cpp, say http://127.0.0.1:8080/v1 and remove `api_key_env`.
base_url: https://api.deepseek.com/v1
api_key_env: DEEPSEEK_API_KEY
# For a cost in the report and for --max-cost, give your model's dollars for a million tokens:
# price: {input: 0.5, cached_input: 0.05, output: 2}
max_turns: 100
timeout_s: 3600
backoff_s: 5
