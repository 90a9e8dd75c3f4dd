//! Clients and a hub, joined in virtual time and over loopback sockets.

mod carriages;
mod cart_requests;
mod cart_riding;
mod carts;
mod cheats;
mod feed;
mod golden;
mod harbour;
mod hostile;
mod landing;
mod permissions;
mod raw;
mod requests;
mod riding;
mod sockets;
mod streaming;
mod targets;
mod track;
