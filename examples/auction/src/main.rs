//! The whole `liveops` command line, `serve` included, with our types registered.

fn main() -> std::process::ExitCode {
    liveops_sim::cli::main(&auction::harness())
}
