//! The `facewire` program.

fn main() {}
