-- A bounded leaderboard, best first. Of two equal scores the one that was reached first is ahead.
local Board = {}
Board.__index = Board

--- `options`: capacity, min_score, and `cumulative` to add scores up rather than keep the best.
function Board.new(options, entries)
  return setmetatable({
    capacity = options.capacity,
    min_score = options.min_score,
    cumulative = options.cumulative,
    entries = entries or {},
    revision = 0,
  }, Board)
end

--- Records a score. Returns the player's rank, or nil if not on the board. If the board changed,
-- a second result says how: places `gained` (for a newcomer, from just below the last entry), who
-- was `overtaken`, and who was `dropped` off the end.
function Board:submit(player_id, score, now)
  if self.frozen or score <= 0 then
    return self:rank_of(player_id)
  end
  local entries = self.entries
  local from = self:rank_of(player_id)
  if from then
    local current = entries[from].score
    if self.cumulative then
      score = score + current
    elseif score <= current then
      return from
    end
  elseif self.min_score and score < self.min_score then
    return nil
  else
    from = #entries + 1
  end

  local rank = from
  while rank > 1 and entries[rank - 1].score < score do
    rank = rank - 1
  end
  local capacity = self.capacity or 100
  if rank > capacity then
    return nil
  end

  local change = { gained = from - rank, overtaken = {} }
  for i = from - 1, rank, -1 do
    entries[i + 1] = entries[i]
    table.insert(change.overtaken, 1, entries[i].id)
  end
  entries[rank] = { id = player_id, score = score, at = now }
  if #entries > capacity then
    change.dropped = table.remove(entries).id
  end
  self.revision = self.revision + 1
  return rank, change
end

function Board:rank_of(player_id)
  for rank, entry in ipairs(self.entries) do
    if entry.id == player_id then
      return rank
    end
  end
  return nil
end

return Board
