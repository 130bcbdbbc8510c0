//! The `claimgate` program.

fn main() -> std::process::ExitCode {
    claimgate::main()
}
