//! The server's behaviour, with the sandbox as its host.

mod assembly;
mod breaking;
mod dormancy;
mod giving_way;
mod inside;
mod interactions;
mod logistics;
mod machines;
mod motion;
mod rails;
mod riders;
mod savepoints;
mod terrain_reads;
mod transfers;
mod turning;
mod yard;
