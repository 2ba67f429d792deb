//! What the slab holds for each lifetime: a pointer or a copy, as in the other tables.

use crate::harness::{Object, ObjectCopy};
use std::ptr::NonNull;

pub trait Value {
    /// The object must outlive the value.
    unsafe fn new(object: *mut Object) -> Self;
    fn id(&self) -> u32;
}

pub struct Borrowed(NonNull<Object>);
pub struct Counted(Borrowed);
pub struct Heap(Box<Object>);
pub struct Copied(ObjectCopy);
pub struct CountedCopy(Copied);

impl Value for Borrowed {
    unsafe fn new(object: *mut Object) -> Self {
        Self(NonNull::new_unchecked(object))
    }

    fn id(&self) -> u32 {
        unsafe { self.0.as_ref().id }
    }
}

impl Value for Counted {
    unsafe fn new(object: *mut Object) -> Self {
        Self(Borrowed::new(object))
    }

    fn id(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        unsafe { *self.0 .0.as_ref().destroyed += 1 }
    }
}

impl Value for Heap {
    unsafe fn new(object: *mut Object) -> Self {
        Self(Box::new(*object))
    }

    fn id(&self) -> u32 {
        self.0.id
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        unsafe { *self.0.destroyed += 1 }
    }
}

impl Value for Copied {
    unsafe fn new(object: *mut Object) -> Self {
        Self(ObjectCopy {
            object: *object,
            payload: [(*object).id.into(); 2],
        })
    }

    fn id(&self) -> u32 {
        self.0.object.id
    }
}

impl Value for CountedCopy {
    unsafe fn new(object: *mut Object) -> Self {
        Self(Copied::new(object))
    }

    fn id(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for CountedCopy {
    fn drop(&mut self) {
        unsafe { *self.0 .0.object.destroyed += 1 }
    }
}
