//! The protocols, on the virtual clock.
