//! Edits of short sorted lists that are boxed, so that they never hold spare capacity.

use std::mem;

pub(crate) fn insert<T>(list: &mut Box<[T]>, at: usize, item: T) {
    let mut items = mem::take(list).into_vec();
    items.reserve_exact(1);
    items.insert(at, item);
    *list = items.into();
}

pub(crate) fn remove<T>(list: &mut Box<[T]>, at: usize) -> T {
    let mut items = mem::take(list).into_vec();
    let item = items.remove(at);
    *list = items.into();
    item
}
