//! The one Lua state of an execution's process, and what Lua's API does not offer on it.
//!
//! `digest`, `heap` and `swap` mirror structures of the vendored Lua. `build.rs` fails if that is another release than
//! they were written for.

mod digest;
pub(crate) mod finalizers;
pub(crate) mod heap;
pub(crate) mod marks;
pub(crate) mod meter;
pub(crate) mod swap;

use std::io;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::thread::ThreadId;

use mlua::{Lua, ffi};

pub(crate) use digest::digest;

/// The state's main thread; null before it is open and once it is closing.
static MAIN: AtomicPtr<ffi::lua_State> = AtomicPtr::new(null_mut());
/// The thread that opened the state. No other may touch it.
static OWNER: OnceLock<ThreadId> = OnceLock::new();

/// Opens the process's state, with all standard libraries. A second call fails.
///
/// The seed decides the order of `pairs`. The [`meter`] ends the process when the heap grows beyond `memory_bytes`.
pub(crate) fn open(seed: u32, memory_bytes: usize) -> io::Result<&'static Lua> {
    if OWNER.set(std::thread::current().id()).is_err() {
        return Err(io::Error::other("this process has opened its Lua state already"));
    }
    let heap = heap::create(seed, memory_bytes)?;
    // SAFETY: the heap is made for this allocator and this state alone, and is never freed.
    unsafe {
        #[cfg(feature = "lua55")]
        let state = ffi::lua_newstate(heap::allocate, heap, seed);
        #[cfg(not(feature = "lua55"))]
        let state = ffi::lua_newstate(heap::allocate, heap);
        if state.is_null() {
            return Err(io::Error::other("Lua refused to start"));
        }
        ffi::luaL_openlibs(state);
        ffi::lua_settop(state, 0);
        meter::attach(state);
        MAIN.store(state, Relaxed);
        Ok(Lua::get_or_init_from_ptr(state))
    }
}

/// Closes the state, which runs its finalizers, and ends the process with `code` unless one of them has ended it.
pub(crate) fn close_and_exit(code: i32) -> ! {
    let state = MAIN.swap(null_mut(), Relaxed);
    if !state.is_null() && OWNER.get() == Some(&std::thread::current().id()) {
        // SAFETY: the state is this thread's and is closed once. Nothing uses it afterwards, as the process ends.
        unsafe { ffi::lua_close(state) };
    }
    super::linux::fork::exit(code)
}

/// The name of the chunk of a function that is running, and whether the function is that chunk's main one.
pub(crate) struct Frame {
    pub chunk: Vec<u8>,
    pub is_main_chunk: bool,
}

/// The functions that are running, innermost first.
pub(crate) fn stack(lua: &Lua) -> Vec<Frame> {
    let mut frames = Vec::new();
    // SAFETY: the state is live for the call.
    let _ = unsafe { lua.exec_raw::<()>((), |state| frames = stack_of(state)) };
    frames
}

/// # Safety
///
/// `state` is a live thread that no other code is changing.
unsafe fn stack_of(state: *mut ffi::lua_State) -> Vec<Frame> {
    let mut frames = Vec::new();
    // SAFETY: all zeros is a valid `lua_Debug`. A chunk's name lives as long as its running function.
    unsafe {
        let mut frame: ffi::lua_Debug = std::mem::zeroed();
        while ffi::lua_getstack(state, frames.len() as i32, &mut frame) != 0 {
            ffi::lua_getinfo(state, c"S".as_ptr(), &mut frame);
            let chunk = std::ffi::CStr::from_ptr(frame.source).to_bytes().to_owned();
            frames.push(Frame { chunk, is_main_chunk: frame.linedefined == 0 });
        }
    }
    frames
}
