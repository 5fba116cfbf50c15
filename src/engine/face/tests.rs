//! The face and head rigs.
