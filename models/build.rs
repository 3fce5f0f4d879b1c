//! Compiles the GPU's kernels.

use std::env;
use std::process::Command;

const KERNELS: &str = "src/cuda/kernels.cu";

fn main() {
    println!("cargo::rerun-if-changed={KERNELS}");
    if env::var_os("CARGO_FEATURE_CUDA").is_some() {
        let ptx = format!("{}/kernels.ptx", env::var("OUT_DIR").expect("cargo sets it"));
        let status = Command::new("nvcc").args(["--ptx", "-O3", "-std=c++17", KERNELS, "-o", &ptx]).status();
        assert!(status.expect("the cuda feature needs nvcc on the PATH").success(), "nvcc failed");
    }
}
