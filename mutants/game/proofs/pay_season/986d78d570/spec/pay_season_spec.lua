local function copy(v)
  if type(v) ~= "table" then return v end
  local r = {}
  for k, x in pairs(v) do r[k] = copy(x) end
  return r
end

local function board(...)
  local entries = {}
  for i, score in ipairs({ ... }) do entries[i] = { id = "p" .. i, score = score } end
  return entries
end

describe("payout.pay_season", function()
  local pay, store, ranks, gems, banned, failing
  before_each(function()
    store, ranks, gems, banned, failing = {}, {}, {}, {}, nil
    mock.module("core.db", {
      get = function(_, key) return copy(store[key]) end,
      set = function(_, key, value) store[key] = copy(value) end,
    })
    mock.module("core.rpc", { call = function() return copy(banned) end })
    mock.module("service.mail", {
      send = function(id, _, items, params)
        if id == failing then error("mail is down") end
        ranks[id], gems[id] = params.rank, items[1].count
      end,
    })
    pay = mock.fresh("ranking.payout").pay_season
  end)

  it("ranks scores above the bonus cap apart", function()
    pay(5, board(30000, 25000))
    assert.same({ p1 = 1, p2 = 2 }, ranks)
  end)
end)
