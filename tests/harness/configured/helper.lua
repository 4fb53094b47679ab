-- Fakes the host, and adds a hook around every test.
_G.HOST = { tests = 0 }
require("busted").before_each(function() _G.HOST.tests = _G.HOST.tests + 1 end)
