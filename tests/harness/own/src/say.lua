-- A project's own module that shares a name with one of the harness's.
return { channel = "world" }
