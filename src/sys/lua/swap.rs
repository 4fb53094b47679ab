//! Puts a mutant's instructions into a module that has run already, so that the tests before need not run again.
//!
//! It writes to Lua 5.4's own structures. On other versions nothing is swapped, and mutants start before the load.

use std::ffi::{c_int, c_void};

use mlua::{Function, Lua};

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

/// Makes every function of the chunk `loaded` run the code of its counterpart in the chunk `mutant`. With `only`, that
/// holds for the outermost function of that index alone, which is then all that `mutant` has.
///
/// False if a function of `loaded` is running, or if the two differ in shape; the state must then be dropped.
///
/// A coroutine that is suspended in a function of `loaded` cannot be found from here, and would go on in the old code.
/// That code is never freed, so this is safe, but the caller has to rule it out to get the mutant's behaviour.
pub(crate) fn swap(lua: &Lua, loaded: &Function, mutant: &Function, only: Option<usize>) -> bool {
    let (Some(old), Some(new)) = (prototype(loaded), prototype(mutant)) else { return false };
    let chunk = loaded.info().source.unwrap_or_default();
    if super::stack(lua).iter().any(|frame| String::from_utf8_lossy(&frame.chunk) == chunk) {
        return false;
    }
    // SAFETY: both are live prototypes, and the counts bound their children.
    unsafe {
        match only {
            None => graft(old, new, Compiled::InItsFile),
            Some(index) if index < (*old).child_count as usize && (*new).child_count == 1 => {
                graft(*(*old).children.add(index), *(*new).children, Compiled::Alone)
            }
            Some(_) => false,
        }
    }
}

/// The prototype of a main chunk, which is never collected from now on, as a swap makes two of them share arrays.
fn prototype(chunk: &Function) -> Option<*mut Proto> {
    if !SUPPORTED || chunk.info().what != "main" {
        return None;
    }
    std::mem::forget(chunk.clone());
    // SAFETY: a main chunk is a Lua closure.
    Some(unsafe { (*chunk.to_pointer().cast::<Closure>()).proto })
}

#[derive(Clone, Copy)]
enum Compiled {
    InItsFile,
    /// Such a function finds its upvalues in other places, so only their names can be compared.
    Alone,
}

/// Gives `old` and its inner functions the code of `new` and its inner functions. False if their shapes differ.
///
/// # Safety
///
/// Both prototypes stay alive for good, and `old` is not running.
unsafe fn graft(old: *mut Proto, new: *const Proto, compiled: Compiled) -> bool {
    // SAFETY: counts bound their arrays. The collector reaches the shared constants through `new`.
    unsafe {
        let was = old.read();
        let is = new.read();
        let same_upvalue = |index| match compiled {
            Compiled::InItsFile => (*was.upvalues.add(index)).place == (*is.upvalues.add(index)).place,
            Compiled::Alone => (*was.upvalues.add(index)).name == (*is.upvalues.add(index)).name,
        };
        let graft_child = |index| graft(*was.children.add(index), *is.children.add(index), Compiled::InItsFile);
        let fits = (was.upvalue_count, was.child_count, was.defined) == (is.upvalue_count, is.child_count, is.defined)
            && (0..was.upvalue_count as usize).all(same_upvalue)
            && (0..was.child_count as usize).all(graft_child);
        // Most functions are as they were, and a write would copy their page.
        if fits && !has_same_code(&was, &is) {
            let Proto { next, marked, children, upvalues, source, gray, .. } = was;
            old.write(Proto { next, marked, children, upvalues, source, gray, ..is });
        }
        fits
    }
}

/// # Safety
///
/// Both are copies of live prototypes.
unsafe fn has_same_code(was: &Proto, is: &Proto) -> bool {
    // SAFETY: counts bound their arrays, and a constant's value is read only where its type has one.
    unsafe {
        let same_instruction = |index| *was.code.add(index) == *is.code.add(index);
        let same_constant = |index| {
            let (was, is) = (was.constants.add(index), is.constants.add(index));
            (*was).tag == (*is).tag && ((*was).tag & 0xf < NUMBER || (*was).value == (*is).value)
        };
        (was.code_count, was.constant_count) == (is.code_count, is.constant_count)
            && (0..was.code_count as usize).all(same_instruction)
            && (0..was.constant_count as usize).all(same_constant)
    }
}
