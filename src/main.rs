use liveops_sim::world::Harness;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    liveops_sim::cli::main(&Harness::standard())
}
