//! Weights laid out for porsa's own eight-bit kernels on x86.
#![allow(unsafe_code)]

use super::int8::{Inputs, Outputs, Rounding};
use super::{Rows, avx2, vnni};

/// Four consecutive weights of each of sixteen outputs.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Line([[i8; 4]; 16]);

/// # Safety
/// The processor has the kernel's features, and `inputs` has a row for each of `out`, as long as the panel's.
type Tile =
    unsafe fn(panel: &[Line], inputs: &Inputs, outputs: &Outputs, out: &mut Rows, first_row: usize, column: usize);

/// It fills a tile of `rows` tokens and `width` outputs, `depth` inputs at a time.
#[derive(Clone, Copy)]
pub struct Kernel {
    tile: Tile,
    rows: usize,
    width: usize,
    depth: usize,
    pub rounding: Rounding,
}

pub struct Panels {
    lines: Vec<Line>,
    inputs: usize,
    kernel: Kernel,
}

impl Kernel {
    pub fn vnni() -> Option<Self> {
        let kernel = Self {
            tile: vnni::tile,
            rows: vnni::TILE_ROWS,
            width: vnni::PANEL_WIDTH,
            depth: 4,
            rounding: Rounding::FULL,
        };
        (is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni")).then_some(kernel)
    }

    pub fn avx2() -> Option<Self> {
        let rounding = Rounding { highest_input: avx2::HIGHEST_INPUT, least_scale: avx2::least_scale };
        let kernel =
            Self { tile: avx2::tile, rows: avx2::TILE_ROWS, width: avx2::PANEL_WIDTH, depth: avx2::DEPTH, rounding };
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(kernel)
    }

    pub fn suits(&self, [outputs, inputs]: [usize; 2]) -> bool {
        outputs.is_multiple_of(self.width) && inputs.is_multiple_of(self.depth)
    }
}

impl Panels {
    pub fn new(weights: &[i8], inputs: usize, kernel: Kernel) -> Self {
        assert!(kernel.suits([weights.len() / inputs, inputs]));
        let (steps, mut lines) = (inputs / 4, Vec::with_capacity(weights.len() / size_of::<Line>()));
        for panel in weights.as_chunks::<4>().0.chunks_exact(kernel.width * steps) {
            for step in 0..steps {
                let line = |quads: &[[i8; 4]]| Line(std::array::from_fn(|output| quads[output * steps + step]));
                lines.extend(panel.chunks_exact(16 * steps).map(line));
            }
        }
        Self { lines, inputs, kernel }
    }

    pub fn multiply(&self, inputs: &Inputs, outputs: &Outputs, out: &mut Rows) {
        let Kernel { tile, rows, width, .. } = self.kernel;
        assert_eq!(inputs.bytes.len(), out.count * self.inputs);
        for (index, panel) in self.lines.chunks_exact(width * self.inputs / size_of::<Line>()).enumerate() {
            for first_row in (0..out.count).step_by(rows) {
                // SAFETY: a `Kernel` exists only where its features do, and the inputs were checked above.
                unsafe { tile(panel, inputs, outputs, out, first_row, index * width) };
            }
        }
    }
}
