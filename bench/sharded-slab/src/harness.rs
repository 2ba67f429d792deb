//! The types of ../../contender.h, field for field.

use std::ffi::c_void;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Object {
    pub id: u32,
    pub references: u32,
    pub destroyed: *mut u64,
}

#[repr(C)]
pub struct ObjectCopy {
    pub object: Object,
    pub payload: [u64; 2],
}

#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code)] // only C constructs them
pub enum Lifetime {
    Borrowed,
    Counted,
    Heap,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Batch {
    pub table: *mut c_void,
    pub lifetime: Lifetime,
    pub count: usize,
    pub handles: *mut u64,
    pub objects: *mut Object,
    pub order: *const u32,
    pub lookups: *const u64,
    pub reads_per_write: usize,
    pub burst_length: usize,
}
