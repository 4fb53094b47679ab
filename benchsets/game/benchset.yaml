format: 1
root: project
harness: spec
path: ["?.lua"]
log_calls: ["log.*"]
questions:
  - id: daily_sign_in
    holdout: true
    file: reward/sign_in.lua
    function: M.sign_in
    scenario: reward
    archetype: time-window
    difficulty: {branching: medium, mocks: medium, side_effects: high, visibility: exported}
  - id: redeem_code
    file: reward/gift_code.lua
    function: M.redeem
    scenario: reward
    archetype: validation-gate
    difficulty: {branching: high, mocks: high, side_effects: medium, visibility: exported}
  - id: idle_income
    file: reward/idle.lua
    function: settle_idle
    scenario: reward
    archetype: resource-settlement
    difficulty: {branching: medium, mocks: high, side_effects: high, visibility: local}
  - id: migrate_tasks
    file: task/migrate.lua
    function: migrate_tasks
    scenario: task
    archetype: compat-default
    difficulty: {branching: medium, mocks: low, side_effects: medium, visibility: local}
  - id: advance_tasks
    file: task/tracker.lua
    function: M.advance
    scenario: task
    archetype: state-machine
    difficulty: {branching: high, mocks: medium, side_effects: high, visibility: exported}
  - id: open_chests
    file: task/activity.lua
    function: M.open_chests
    scenario: task
    archetype: iteration-aggregate
    difficulty: {branching: medium, mocks: medium, side_effects: medium, visibility: exported}
  - id: campaign_phase
    holdout: true
    file: campaign/schedule.lua
    function: M.phase
    scenario: campaign
    archetype: time-window
    difficulty: {branching: medium, mocks: low, side_effects: low, visibility: exported}
  - id: enter_stage
    file: campaign/stage.lua
    function: M.enter
    scenario: campaign
    archetype: validation-gate
    difficulty: {branching: high, mocks: medium, side_effects: medium, visibility: exported}
  - id: finish_battle
    file: campaign/battle.lua
    function: handlers.finish
    scenario: campaign
    archetype: resource-settlement
    difficulty: {branching: low, mocks: medium, side_effects: high, visibility: exported}
  - id: achievement_summary
    file: achievement/summary.lua
    function: M.summarize
    scenario: achievement
    archetype: iteration-aggregate
    difficulty: {branching: medium, mocks: low, side_effects: low, visibility: exported}
  - id: import_achievements
    file: achievement/legacy.lua
    function: M.import
    scenario: achievement
    archetype: compat-default
    difficulty: {branching: low, mocks: low, side_effects: medium, visibility: exported}
  - id: submit_score
    file: ranking/board.lua
    function: Board:submit
    scenario: ranking
    archetype: iteration-aggregate
    difficulty: {branching: medium, mocks: low, side_effects: medium, visibility: exported}
  - id: pay_season
    holdout: true
    file: ranking/payout.lua
    function: M.pay_season
    scenario: ranking
    archetype: resource-settlement
    difficulty: {branching: medium, mocks: high, side_effects: high, visibility: exported}
  - id: step_season
    file: ranking/season.lua
    function: step_season
    scenario: ranking
    archetype: state-machine
    difficulty: {branching: low, mocks: high, side_effects: high, visibility: local}
  - id: send_message
    file: chat/channel.lua
    function: send_message
    scenario: chat
    archetype: validation-gate
    difficulty: {branching: high, mocks: high, side_effects: high, visibility: local}
  - id: report_player
    holdout: true
    file: chat/moderation.lua
    function: Moderation:report
    scenario: chat
    archetype: time-window
    difficulty: {branching: medium, mocks: medium, side_effects: medium, visibility: exported}
