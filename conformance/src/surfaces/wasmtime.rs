//! Runs the `.wasm` file that ships with no JavaScript, so every import traps.
//!
//! This speaks wasm-bindgen's calling convention, which is why the module pins that crate's version.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use wasmtime::{Engine, Linker, Module, Store};

use super::memory::{self, Channel};

pub fn channel() -> Result<Channel> {
    // Compiling takes longer than all the fixtures together.
    static MODULE: OnceLock<wasmtime::Result<Module>> = OnceLock::new();
    let path = memory::module()?;
    let module = MODULE.get_or_init(|| Module::from_file(&Engine::default(), path));
    let module = module.as_ref().map_err(|cause| anyhow!("{cause:?}"))?;

    let mut store = Store::new(module.engine(), ());
    let mut linker = Linker::new(module.engine());
    linker.define_unknown_imports_as_traps(module)?;
    let instance = linker.instantiate(&mut store, module)?;
    let heap =
        instance.get_memory(&mut store, "memory").ok_or_else(|| anyhow!("the module exports no memory"))?;
    let malloc = instance.get_typed_func::<(u32, u32), u32>(&mut store, "__wbindgen_malloc")?;
    let free = instance.get_typed_func::<(u32, u32, u32), ()>(&mut store, "__wbindgen_free")?;
    let send = instance.get_typed_func::<(u32, u32, u32), (u32, u32)>(&mut store, "memory_send")?;
    let machine = instance.get_typed_func::<(), u32>(&mut store, "memory_new")?.call(&mut store, ())?;

    Ok(Box::new(move |command| {
        let length = u32::try_from(command.len())?;
        let input = malloc.call(&mut store, (length, 1))?;
        heap.write(&mut store, input as usize, command.as_bytes())?;
        // The callee frees its argument, and the caller the result.
        let (output, length) = send.call(&mut store, (machine, input, length))?;
        let answer = heap.data(&store)[output as usize..][..length as usize].to_vec();
        free.call(&mut store, (output, length, 1))?;
        Ok(String::from_utf8(answer)?)
    }))
}
