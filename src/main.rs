mod cli;

/// The encoder and the indexer make and drop large buffers all the time, which the system's
/// allocator would hand back to the kernel each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
