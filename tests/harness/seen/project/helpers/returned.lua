return function(busted, name, options)
  busted.export("given", { name = name, arguments = table.concat(options.arguments, " ") })
  busted.subscribe({ "test", "start" }, function()
    _G.WORLD = { gold = 5 }
    return nil, true
  end)
  return true
end
