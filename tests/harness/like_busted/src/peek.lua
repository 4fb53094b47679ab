-- Shows what a required module sees of the globals.
return function(name) return _G[name] end
