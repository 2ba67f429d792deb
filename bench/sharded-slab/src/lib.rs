//! The loops of ../../contenders/loops.h for sharded-slab. They are here, and not in C, so that
//! the slab is inlined into them as it would be in a Rust program.
//!
//! Every function trusts the harness to keep the promises of ../../contender.h.

mod harness;
mod values;

use harness::{Batch, Lifetime};
use sharded_slab::Slab;
use std::ffi::c_void;
use values::{Borrowed, Copied, Counted, CountedCopy, Heap, Value};

enum Table {
    Borrowed(Slab<Borrowed>),
    Counted(Slab<Counted>),
    Heap(Slab<Heap>),
    Copied(Slab<Copied>),
    CountedCopy(Slab<CountedCopy>),
}

/// Calls the instance of a generic function that suits a table, with its slab first.
macro_rules! with_slab {
    ($table:expr, $function:ident($($argument:expr),*)) => {
        match $table {
            Table::Borrowed(slab) => $function(slab, $($argument),*),
            Table::Counted(slab) => $function(slab, $($argument),*),
            Table::Heap(slab) => $function(slab, $($argument),*),
            Table::Copied(slab) => $function(slab, $($argument),*),
            Table::CountedCopy(slab) => $function(slab, $($argument),*),
        }
    };
}

/// Exports a loop_function that adds up one step for each position in the batch.
macro_rules! export_loop {
    ($name:ident, $step:ident) => {
        #[no_mangle]
        unsafe extern "C" fn $name(batch: &Batch) -> u64 {
            #[inline(never)] // so that each loop has the registers to itself
            unsafe fn run<V: Value>(slab: &Slab<V>, batch: Batch) -> u64 {
                (0..batch.count)
                    .map(|i| u64::from($step(slab, &batch, i)))
                    .sum()
            }
            with_slab!(&*batch.table.cast::<Table>(), run(*batch))
        }
    };
}

/// Exports a LOOP_BURST that removes with the given function.
macro_rules! export_burst_loop {
    ($name:ident, $remove:ident) => {
        #[no_mangle]
        unsafe extern "C" fn $name(batch: &Batch) -> u64 {
            #[inline(never)] // so that each loop has the registers to itself
            unsafe fn run<V: Value>(slab: &Slab<V>, batch: Batch) -> u64 {
                let order = std::slice::from_raw_parts(batch.order, batch.count);
                let (mut removed, mut inserted) = (0, 0);
                for burst in order.chunks_exact(batch.burst_length) {
                    for &at in burst {
                        removed += u64::from($remove(slab, &batch, at as usize));
                    }
                    for &at in burst {
                        inserted += u64::from(insert(slab, &batch, at as usize));
                    }
                }
                removed.min(inserted)
            }
            with_slab!(&*batch.table.cast::<Table>(), run(*batch))
        }
    };
}

#[inline(always)]
unsafe fn key(batch: &Batch, at: usize) -> usize {
    *batch.handles.add(at) as usize
}

#[inline(always)]
fn read<V: Value>(slab: &Slab<V>, key: usize) -> u64 {
    slab.get(key).map_or(0, |entry| entry.id().into())
}

#[inline(always)]
unsafe fn get<V: Value>(slab: &Slab<V>, batch: &Batch, at: usize) -> u64 {
    read(slab, key(batch, at))
}

#[inline(always)]
unsafe fn insert<V: Value>(slab: &Slab<V>, batch: &Batch, at: usize) -> bool {
    slab.insert(V::new(batch.objects.add(at)))
        .map(|key| *batch.handles.add(at) = key as u64)
        .is_some()
}

#[inline(always)]
unsafe fn remove<V: Value>(slab: &Slab<V>, batch: &Batch, at: usize) -> bool {
    slab.remove(key(batch, at))
}

#[inline(always)]
unsafe fn take<V: Value>(slab: &Slab<V>, batch: &Batch, at: usize) -> bool {
    slab.take(key(batch, at)).is_some()
}

#[inline(always)]
unsafe fn churn<V: Value>(slab: &Slab<V>, batch: &Batch, step: usize) -> bool {
    let at = *batch.order.add(step) as usize;
    remove(slab, batch, at) && insert(slab, batch, at)
}

#[inline(always)]
unsafe fn churn_by_take<V: Value>(slab: &Slab<V>, batch: &Batch, step: usize) -> bool {
    let at = *batch.order.add(step) as usize;
    take(slab, batch, at) && insert(slab, batch, at)
}

#[inline(always)]
unsafe fn mixed<V: Value>(slab: &Slab<V>, batch: &Batch, step: usize) -> u64 {
    let first = batch.lookups.add(step * batch.reads_per_write);
    let ids: u64 = (0..batch.reads_per_write)
        .map(|i| read(slab, *first.add(i) as usize))
        .sum();
    ids + u64::from(churn(slab, batch, step))
}

export_loop!(sharded_slab_get, get);
export_loop!(sharded_slab_insert, insert);
export_loop!(sharded_slab_remove, remove);
export_loop!(sharded_slab_churn, churn);
export_loop!(sharded_slab_churn_by_take, churn_by_take);
export_loop!(sharded_slab_mixed, mixed);
export_burst_loop!(sharded_slab_burst, remove);
export_burst_loop!(sharded_slab_burst_by_take, take);

#[no_mangle]
unsafe extern "C" fn sharded_slab_walk(batch: &Batch) -> u64 {
    fn walk<V: Value>(slab: &mut Slab<V>) -> u64 {
        slab.unique_iter().map(|value| u64::from(value.id())).sum()
    }
    with_slab!(&mut *batch.table.cast::<Table>(), walk())
}

#[no_mangle]
extern "C" fn sharded_slab_create(lifetime: Lifetime, copies: bool) -> *mut c_void {
    let table = match (lifetime, copies) {
        (Lifetime::Borrowed, false) => Table::Borrowed(Slab::new()),
        (Lifetime::Counted, false) => Table::Counted(Slab::new()),
        (Lifetime::Heap, false) => Table::Heap(Slab::new()),
        (Lifetime::Borrowed, true) => Table::Copied(Slab::new()),
        (_, true) => Table::CountedCopy(Slab::new()),
    };
    Box::into_raw(Box::new(table)).cast()
}

#[no_mangle]
unsafe extern "C" fn sharded_slab_destroy(table: *mut c_void, _: Lifetime) {
    drop(Box::from_raw(table.cast::<Table>()));
}
