use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::slice::{ChunksExact, ChunksExactMut};

use super::View;

const MOST_SPARE: usize = 6;

thread_local! {
    /// The buffers that this thread dropped last. They are in its cache, and need no clearing.
    static SPARE: RefCell<Vec<Vec<CacheLine>>> = const { RefCell::new(Vec::new()) };
}

/// A row-major matrix, usually a row for each token, aligned so that vector loads do not cross
/// cache lines.
#[derive(Clone)]
pub struct Rows {
    lines: Vec<CacheLine>,
    pub count: usize,
    pub width: usize,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct CacheLine([f32; 16]);

impl Rows {
    pub fn zeros(count: usize, width: usize) -> Self {
        Self { lines: bytemuck::zeroed_vec((count * width).div_ceil(16)), count, width }
    }

    /// Rows of arbitrary numbers, for a kernel that sets them all.
    pub(super) fn to_overwrite(count: usize, width: usize) -> Self {
        let needed = (count * width).div_ceil(16);
        let fits = |lines: &Vec<CacheLine>| (needed..=2 * needed).contains(&lines.len());
        let spare = SPARE.with_borrow_mut(|spare| spare.iter().rposition(fits).map(|index| spare.remove(index)));
        spare.map_or_else(|| Self::zeros(count, width), |lines| Self { lines, count, width })
    }

    pub fn from_slice(values: &[f32], width: usize) -> Self {
        let mut rows = Self::zeros(values.len() / width, width);
        rows.copy_from_slice(values);
        rows
    }

    pub fn rows(&self) -> ChunksExact<'_, f32> {
        self.chunks_exact(self.width)
    }

    pub fn rows_mut(&mut self) -> ChunksExactMut<'_, f32> {
        let width = self.width;
        self.chunks_exact_mut(width)
    }

    pub fn view(&self) -> View<'_> {
        View::new(self, self.width)
    }
}

impl Drop for Rows {
    fn drop(&mut self) {
        let keep = |spare: &RefCell<Vec<_>>| {
            let mut spare = spare.borrow_mut();
            if spare.len() == MOST_SPARE {
                spare.remove(0);
            }
            spare.push(std::mem::take(&mut self.lines));
        };
        SPARE.try_with(keep).ok();
    }
}

impl Deref for Rows {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.lines)[..self.count * self.width]
    }
}

impl DerefMut for Rows {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.count * self.width]
    }
}
