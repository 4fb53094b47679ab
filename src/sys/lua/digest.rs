//! A digest of all that a Lua program can still reach. Two states with one digest behave alike from then on.
//!
//! Objects are numbered in the order in which they are met, so their addresses do not count. A table's entries count
//! in the order of `pairs`, and a function counts with its code. The entries of the harness's own weak sets, which
//! have `__unlisted` in their metatable, do not count.

use std::collections::HashMap;
use std::ffi::{CStr, c_int, c_void};
use std::hash::{DefaultHasher, Hash, Hasher};

use mlua::ffi::{self, lua_State};
use mlua::{Lua, Value};

/// Standard input, output and error.
const STANDARD_FILES: usize = 3;

/// The digest of the globals, the registry, the metatables of the basic types and `root`.
///
/// `None` if they lead to something that it cannot see into, which is a coroutine or a file, or to a function of one
/// of the `shunned` chunks.
pub(crate) fn digest(lua: &Lua, root: &Value, shunned: &[Vec<u8>]) -> Option<u64> {
    let mut digest = None;
    let walk = |state| {
        // SAFETY: `exec_raw` has pushed the root on a live state.
        digest = unsafe { Walk::run(state, shunned) };
    };
    // SAFETY: the walk raises no error, and leaves the stack to `exec_raw`.
    super::heap::as_code(|| unsafe { lua.exec_raw::<()>(root, walk) }).ok()?;
    digest
}

struct Walk<'a> {
    state: *mut lua_State,
    shunned: &'a [Vec<u8>],
    hasher: DefaultHasher,
    /// The number of each object and upvalue that has been met.
    numbers: HashMap<*const c_void, usize>,
    /// The stack index of a list of the objects that have been met...
    objects: c_int,
    /// ...and its length.
    object_count: ffi::lua_Integer,
    file_count: usize,
}

impl<'a> Walk<'a> {
    /// # Safety
    ///
    /// `state` is live, with the root on top of its stack. So it is for every other method: each takes the value that
    /// it works on from the top of the stack, and needs fewer than the 20 slots that a C function may use.
    unsafe fn run(state: *mut lua_State, shunned: &'a [Vec<u8>]) -> Option<u64> {
        // SAFETY: see above.
        unsafe {
            ffi::lua_newtable(state);
            ffi::lua_insert(state, -2);
            let objects = ffi::lua_gettop(state) - 1;
            let hasher = DefaultHasher::new();
            let mut walk =
                Self { state, shunned, hasher, numbers: HashMap::new(), objects, object_count: 0, file_count: 0 };
            walk.pop_value();
            walk.add_builtin_roots();
            let mut done = 0;
            while done < walk.object_count {
                done += 1;
                ffi::lua_rawgeti(state, objects, done);
                walk.pop_contents()?;
            }
            Some(walk.hasher.finish())
        }
    }

    unsafe fn add_builtin_roots(&mut self) {
        let state = self.state;
        // SAFETY: see `run`.
        unsafe {
            ffi::lua_pushglobaltable(state);
            self.pop_value();
            ffi::lua_pushnil(state);
            while ffi::lua_next(state, ffi::LUA_REGISTRYINDEX) != 0 {
                // mlua keeps its own values under pointers, and the host's threads are under numbers.
                match (ffi::lua_type(state, -2), ffi::lua_type(state, -1)) {
                    (ffi::LUA_TLIGHTUSERDATA, _) | (ffi::LUA_TNUMBER, ffi::LUA_TTHREAD) => ffi::lua_pop(state, 1),
                    _ => self.pop_entry(),
                }
            }
            // One value of each type whose values share a metatable.
            let bottom = ffi::lua_gettop(state);
            ffi::lua_pushnil(state);
            ffi::lua_pushboolean(state, 0);
            ffi::lua_pushnumber(state, 0.0);
            ffi::lua_pushstring(state, c"".as_ptr());
            ffi::lua_pushcfunction(state, ffi::luaopen_math);
            ffi::lua_pushthread(state);
            while ffi::lua_gettop(state) > bottom {
                self.add_metatable();
                ffi::lua_pop(state, 1);
            }
        }
    }

    /// Hashes a plain value, or an object's number. An object that is new is listed for `pop_contents`.
    unsafe fn pop_value(&mut self) {
        let state = self.state;
        // SAFETY: see `run`. A string's bytes live while it is on the stack.
        unsafe {
            let kind = ffi::lua_type(state, -1);
            kind.hash(&mut self.hasher);
            match kind {
                ffi::LUA_TNIL => {}
                ffi::LUA_TBOOLEAN => ffi::lua_toboolean(state, -1).hash(&mut self.hasher),
                ffi::LUA_TNUMBER if ffi::lua_isinteger(state, -1) != 0 => {
                    (ffi::lua_tonumber(state, -1).to_bits(), ffi::lua_tointeger(state, -1)).hash(&mut self.hasher)
                }
                ffi::LUA_TNUMBER => ffi::lua_tonumber(state, -1).to_bits().hash(&mut self.hasher),
                ffi::LUA_TSTRING => {
                    let mut length = 0;
                    let text = ffi::lua_tolstring(state, -1, &mut length);
                    std::slice::from_raw_parts(text.cast::<u8>(), length).hash(&mut self.hasher);
                }
                ffi::LUA_TLIGHTUSERDATA => ffi::lua_touserdata(state, -1).hash(&mut self.hasher),
                _ if self.add_number(ffi::lua_topointer(state, -1)) => {
                    self.object_count += 1;
                    return ffi::lua_rawseti(state, self.objects, self.object_count);
                }
                _ => {}
            }
            ffi::lua_pop(state, 1);
        }
    }

    /// Hashes the number of what is at this address. True if it is met for the first time.
    fn add_number(&mut self, address: *const c_void) -> bool {
        let next = self.numbers.len();
        let number = *self.numbers.entry(address).or_insert(next);
        number.hash(&mut self.hasher);
        number == next
    }

    unsafe fn pop_contents(&mut self) -> Option<()> {
        // SAFETY: see `run`.
        unsafe {
            match ffi::lua_type(self.state, -1) {
                ffi::LUA_TTABLE => self.add_entries(),
                ffi::LUA_TFUNCTION => self.add_function()?,
                ffi::LUA_TUSERDATA => self.add_userdata()?,
                _ => return None,
            }
            self.add_metatable();
            #[cfg(any(feature = "lua51", feature = "luajit"))]
            {
                ffi::lua_getfenv(self.state, -1);
                self.pop_value();
            }
            ffi::lua_pop(self.state, 1);
        }
        Some(())
    }

    unsafe fn add_metatable(&mut self) {
        // SAFETY: see `run`.
        unsafe {
            if ffi::lua_getmetatable(self.state, -1) == 0 {
                ffi::lua_pushnil(self.state);
            }
            self.pop_value();
        }
    }

    unsafe fn add_entries(&mut self) {
        // SAFETY: see `run`.
        unsafe {
            if ffi::luaL_getmetafield(self.state, -1, c"__unlisted".as_ptr()) != ffi::LUA_TNIL {
                return ffi::lua_pop(self.state, 1);
            }
            // Where a list has holes, its length does not follow from its entries.
            ffi::lua_rawlen(self.state, -1).hash(&mut self.hasher);
            ffi::lua_pushnil(self.state);
            while ffi::lua_next(self.state, -2) != 0 {
                self.pop_entry();
            }
            // No value has this type, so it ends the entries.
            ffi::LUA_TNONE.hash(&mut self.hasher);
        }
    }

    /// Hashes the value and the key that `lua_next` has pushed, and leaves the key for its next call.
    unsafe fn pop_entry(&mut self) {
        // SAFETY: see `run`.
        unsafe {
            self.pop_value();
            ffi::lua_pushvalue(self.state, -1);
            self.pop_value();
        }
    }

    unsafe fn add_function(&mut self) -> Option<()> {
        let state = self.state;
        // SAFETY: see `run`. All zeros is a valid `lua_Debug`, and `>` pops the copy of the function.
        unsafe {
            if let Some(native) = ffi::lua_tocfunction(state, -1) {
                (native as usize).hash(&mut self.hasher);
            } else if ffi::lua_iscfunction(state, -1) != 0 {
                // LuaJIT's built-in functions have no C function, and are made once.
                ffi::lua_topointer(state, -1).hash(&mut self.hasher);
            } else {
                let mut info: ffi::lua_Debug = std::mem::zeroed();
                ffi::lua_pushvalue(state, -1);
                ffi::lua_getinfo(state, c">S".as_ptr(), &mut info);
                let chunk = CStr::from_ptr(info.source).to_bytes();
                if self.shunned.iter().any(|shunned| shunned == chunk) {
                    return None;
                }
                ffi::lua_dump(state, hash_piece, (&raw mut self.hasher).cast(), 0);
            }
            let mut upvalue = 1;
            while !ffi::lua_getupvalue(state, -1, upvalue).is_null() {
                self.pop_value();
                // Two closures may share an upvalue, or have one each with the same value.
                if ffi::lua_iscfunction(state, -1) == 0 {
                    self.add_number(lua_upvalueid(state, -1, upvalue));
                }
                upvalue += 1;
            }
        }
        Some(())
    }

    /// Without C modules, a userdata is a file, the state of `math.random`, or a callback of the host.
    unsafe fn add_userdata(&mut self) -> Option<()> {
        // SAFETY: see `run`. A userdata has as many bytes as its length, all of which the allocator has mapped.
        unsafe {
            if ffi::lua_getmetatable(self.state, -1) != 0 {
                ffi::lua_getfield(self.state, ffi::LUA_REGISTRYINDEX, c"FILE*".as_ptr());
                self.file_count += usize::from(ffi::lua_rawequal(self.state, -1, -2) != 0);
                ffi::lua_pop(self.state, 2);
            }
            let bytes = ffi::lua_touserdata(self.state, -1).cast::<u8>();
            std::slice::from_raw_parts(bytes, ffi::lua_rawlen(self.state, -1)).hash(&mut self.hasher);
        }
        (self.file_count <= STANDARD_FILES).then_some(())
    }
}

// mlua does not declare it for LuaJIT, which has it too.
#[cfg(not(feature = "lua51"))]
unsafe extern "C-unwind" {
    fn lua_upvalueid(state: *mut lua_State, function: c_int, upvalue: c_int) -> *mut c_void;
}

/// The address of an upvalue, counted from 1, for which Lua 5.1 has no function.
///
/// # Safety
///
/// The value at the index `function` is a Lua function that has this upvalue.
#[cfg(feature = "lua51")]
unsafe fn lua_upvalueid(state: *mut lua_State, function: c_int, upvalue: c_int) -> *mut c_void {
    /// `LClosure` of `lobject.h`.
    #[repr(C)]
    struct Closure {
        next: *mut c_void,
        header: [u8; 4],
        gray: *mut c_void,
        environment: *mut c_void,
        proto: *mut c_void,
        upvalues: [*mut c_void; 0],
    }
    // SAFETY: the closure is allocated with a pointer for each of its upvalues.
    unsafe {
        let closure = ffi::lua_topointer(state, function).cast::<Closure>();
        (&raw const (*closure).upvalues).cast::<*mut c_void>().add(upvalue as usize - 1).read()
    }
}

unsafe extern "C-unwind" fn hash_piece(
    _: *mut lua_State,
    piece: *const c_void,
    size: usize,
    hasher: *mut c_void,
) -> c_int {
    if size > 0 {
        // SAFETY: Lua passes `size` bytes of a dump, and the hasher that `add_function` gave it.
        unsafe { (*hasher.cast::<DefaultHasher>()).write(std::slice::from_raw_parts(piece.cast(), size)) };
    }
    0
}
