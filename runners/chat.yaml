# Asks a model behind an OpenAI-compatible endpoint, with no agent to install. Set DEEPSEEK_API_KEY, and give --model.
format: 1
kind: chat
# What comes before /chat/completions. For a local llama.cpp, say http://127.0.0.1:8080/v1 and remove `api_key_env`.
base_url: https://api.deepseek.com/v1
api_key_env: DEEPSEEK_API_KEY
# Repairs after the first version, each with its lint and test results on the original.
rounds: 3
# `params` are sent with each request as they are. None caps the reply here: a reasoning model's thoughts count against
# a cap, and providers differ on whether it is `max_tokens` or `max_completion_tokens`.
# params: {temperature: 0.7}
# For a cost in the report and for --max-cost, give your model's dollars for a million tokens:
# price: {input: 0.5, cached_input: 0.05, output: 2}
timeout_s: 1800
backoff_s: 5
