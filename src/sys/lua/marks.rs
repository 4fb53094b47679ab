//! Marks: statements that tell a watcher when they run.
//!
//! A mark is `true ^ NUMBER`, which calls the `__pow` that a watched state gives to booleans. It needs no name, local
//! or upvalue, so it works under any environment, and leaves its function's upvalues as they are.

use std::cell::OnceCell;
use std::ffi::c_int;

use mlua::{Lua, ffi};

use super::Frame;

/// The number of the first mark. No program raises a boolean to such a power by mistake.
const FIRST: u64 = 7_000_000_000_000;

/// The statement for the mark with this index.
pub(crate) fn statement(index: usize) -> String {
    format!(" if true ^ {} then end ", FIRST + index as u64)
}

/// The thread in which a mark runs. It is lent to the watcher for the length of its call.
pub(crate) struct Thread(*mut ffi::lua_State);

impl Thread {
    pub(crate) fn is_coroutine(&self) -> bool {
        let main = super::MAIN.load(std::sync::atomic::Ordering::Relaxed);
        self.0 != main
    }

    pub(crate) fn stack(&self) -> Vec<Frame> {
        // SAFETY: the thread is the one that is calling the watcher.
        unsafe { super::stack_of(self.0) }
    }
}

type Watcher = Box<dyn Fn(usize, &Thread)>;

thread_local! {
    static WATCHER: OnceCell<Watcher> = const { OnceCell::new() };
}

/// Calls `watcher` with the index of each mark that runs in the process's state.
pub(crate) fn watch(lua: &Lua, watcher: impl Fn(usize, &Thread) + 'static) -> mlua::Result<()> {
    WATCHER.with(|cell| _ = cell.set(Box::new(watcher)));
    // SAFETY: `on_mark` follows Lua's protocol for C functions. The table is on top of the stack when it is taken.
    unsafe {
        let metatable = lua.create_table_from([("__pow", lua.create_c_function(on_mark)?)])?;
        lua.exec_raw((true, metatable), |state| _ = ffi::lua_setmetatable(state, -2))
    }
}

unsafe extern "C-unwind" fn on_mark(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Lua passes the running thread. No value with a destructor is live when the error is raised.
    unsafe {
        let Some(index) = (ffi::lua_tonumber(state, 2) as u64).checked_sub(FIRST) else {
            return ffi::luaL_error(state, c"attempt to perform arithmetic on a boolean value".as_ptr());
        };
        WATCHER.with(|cell| cell.get().map(|watcher| watcher(index as usize, &Thread(state))));
    }
    0
}
