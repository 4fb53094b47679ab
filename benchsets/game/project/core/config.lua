-- Access to the design sheets under config/. Rows are shared by all players: do not write to them.
local M = {}

local indexes = {}

--- All rows of a sheet, in sheet order.
function M.rows(sheet)
  return require("config." .. sheet)
end

--- The row with this id, or nil.
function M.get(sheet, id)
  local index = indexes[sheet]
  if not index then
    index = {}
    for _, row in ipairs(M.rows(sheet)) do
      index[row.id] = row
    end
    indexes[sheet] = index
  end
  return index[id]
end

return M
