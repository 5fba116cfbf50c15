//! The `facewire` program.

fn main() -> std::process::ExitCode {
    facewire::cli::main(facewire::Registry::default())
}
