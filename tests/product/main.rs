//! The built program, used from outside: through its command line, its files and loopback sockets.

mod bad_input;
mod body;
mod bones;
mod builtin_reactions;
mod capture;
mod commands;
mod config_errors;
mod control;
mod ctl;
mod face;
mod formats;
mod golden;
mod http;
mod inspect;
mod modify_curve;
mod peers;
mod recording;
mod reload;
mod render;
mod replay;
mod routing;
mod smoothing;
mod support;
mod take_formats;
mod three_vrm;
mod trim;
