//! Puts a mutant's instructions into a module that has run already, so that the tests before need not run again.
//!
//! It writes to Lua 5.4's own structures. On other versions nothing is swapped, and mutants start before the load.

use std::ffi::{c_int, c_void};

use mlua::Function;

pub(crate) const SUPPORTED: bool = cfg!(feature = "lua54");

/// `Proto` of Lua 5.4's `lobject.h`.
#[repr(C)]
struct Proto {
    next: *mut c_void,
    tag: u8,
    marked: u8,
    parameters: u8,
    is_vararg: u8,
    stack_size: u8,
    upvalue_count: c_int,
    constant_count: c_int,
    code_count: c_int,
    line_count: c_int,
    child_count: c_int,
    local_count: c_int,
    anchor_count: c_int,
    defined: [c_int; 2],
    constants: *const Constant,
    code: *const u32,
    children: *const *mut Proto,
    upvalues: *const Upvalue,
    lines: *mut c_void,
    anchors: *mut c_void,
    locals: *mut c_void,
    source: *mut c_void,
    gray: *mut c_void,
}

/// `TValue`. The value of a boolean or of nil is left unset.
#[repr(C)]
struct Constant {
    value: u64,
    tag: u8,
}

/// The lowest of the types in a tag that have a value.
const NUMBER: u8 = 3;

/// `Upvaldesc`.
#[repr(C)]
struct Upvalue {
    name: *mut c_void,
    /// Whether it is on the stack, and its index.
    place: [u8; 2],
    kind: u8,
}

/// The head of `LClosure`.
#[repr(C)]
struct Closure {
    next: *mut c_void,
    header: [u8; 3],
    gray: *mut c_void,
    proto: *mut Proto,
}

/// Makes every function of the chunk `loaded` run the code of its counterpart in `mutant`; or with `part`, only that
/// outermost function, which is then all that `mutant` holds.
///
/// False if the two differ in shape, after which the state must be dropped. The caller sees to it that no function of
/// `loaded` is on a stack.
pub(crate) fn swap(loaded: Function, mutant: Function, part: Option<usize>) -> bool {
    if !SUPPORTED || [&loaded, &mutant].iter().any(|chunk| chunk.info().what != "main") {
        return false;
    }
    let proto = |chunk: Function| {
        let closure = chunk.to_pointer().cast::<Closure>();
        // The two will share arrays, so neither may ever be collected.
        std::mem::forget(chunk);
        // SAFETY: a main chunk is a Lua closure.
        unsafe { (*closure).proto }
    };
    let (old, new) = (proto(loaded), proto(mutant));
    // SAFETY: both are live prototypes, and the counts bound their children.
    unsafe {
        match part {
            None => graft(old, new, false),
            Some(at) if at < (*old).child_count as usize && (*new).child_count == 1 => {
                graft(*(*old).children.add(at), *(*new).children, true)
            }
            Some(_) => false,
        }
    }
}

/// A function that was compiled `alone` finds its upvalues in other places, so there the names must agree.
unsafe fn graft(old: *mut Proto, new: *const Proto, alone: bool) -> bool {
    // SAFETY: counts bound their arrays. The collector reaches the shared constants through `new`, which stays alive.
    unsafe {
        let (was, is) = (old.read(), new.read());
        let same_upvalue = |at| {
            let (was, is) = (&*was.upvalues.add(at), &*is.upvalues.add(at));
            if alone { was.name == is.name } else { was.place == is.place }
        };
        let fits = (was.upvalue_count, was.child_count, was.defined) == (is.upvalue_count, is.child_count, is.defined)
            && (0..was.upvalue_count as usize).all(same_upvalue)
            && (0..was.child_count as usize).all(|at| graft(*was.children.add(at), *is.children.add(at), false));
        let same_constant = |at| {
            let (was, is) = (was.constants.add(at), is.constants.add(at));
            (*was).tag == (*is).tag && ((*was).tag & 0xf < NUMBER || (*was).value == (*is).value)
        };
        // Most functions are as they were, and a write would copy their page.
        let is_same = (was.code_count, was.constant_count) == (is.code_count, is.constant_count)
            && (0..was.code_count as usize).all(|at| *was.code.add(at) == *is.code.add(at))
            && (0..was.constant_count as usize).all(same_constant);
        if fits && !is_same {
            let Proto { next, marked, children, upvalues, source, gray, .. } = was;
            old.write(Proto { next, marked, children, upvalues, source, gray, ..is });
        }
        fits
    }
}
