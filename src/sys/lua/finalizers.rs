//! Tells a watcher when an object gets a finalizer, without a step or a frame that the tests could notice.

use std::ffi::c_int;

use mlua::{Function, Lua, ffi};

/// A function that does what `setmetatable` does, but calls `watcher` first if the metatable has a `__gc`.
///
/// `setmetatable` is one of Lua's two functions of that name. LuaJIT's are no C functions, and stay as they are: its
/// tables have no finalizers.
pub(crate) fn watch(lua: &Lua, setmetatable: Function, watcher: Function) -> mlua::Result<Function> {
    // SAFETY: the two arguments are on the stack, and become the upvalues that `set_watched` expects.
    unsafe {
        lua.exec_raw((setmetatable, watcher), |state| match ffi::lua_tocfunction(state, -2) {
            Some(_) => ffi::lua_pushcclosure(state, set_watched, 2),
            None => ffi::lua_pop(state, 1),
        })
    }
}

unsafe extern "C-unwind" fn set_watched(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Lua passes the running thread. The real function has no upvalues, so it can run in this frame, on the
    // arguments as they came. No value with a destructor is live when it raises an error.
    unsafe {
        if ffi::lua_type(state, 2) == ffi::LUA_TTABLE {
            ffi::lua_pushstring(state, c"__gc".as_ptr());
            let has_finalizer = ffi::lua_rawget(state, 2) != ffi::LUA_TNIL;
            ffi::lua_pop(state, 1);
            if has_finalizer {
                ffi::lua_pushvalue(state, ffi::lua_upvalueindex(2));
                ffi::lua_call(state, 0, 0);
            }
        }
        ffi::lua_tocfunction(state, ffi::lua_upvalueindex(1)).map_or(0, |real| real(state))
    }
}
