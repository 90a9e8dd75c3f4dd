//! Carries whole messages over channels or TCP. Nothing here ever waits for the peer.

use std::{
    io::{ErrorKind, Read, Write},
    net::{SocketAddr, TcpStream},
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender, TryRecvError, TrySendError};
use keel_tracking::Error::TooLarge;

use super::{Client, Controls, Event, NetError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The most that waits to be sent. The protocol asks again for what is then dropped.
const QUEUE_MESSAGES: usize = 1024;
const QUEUE_BYTES: usize = 2 << 20;
/// The largest message that tracking can be set to.
const LARGEST: usize = 1 << 20;

/// One end of a connection. Dropping it hangs up.
#[derive(Debug)]
pub struct Connection {
    pipe: Pipe,
    /// A longer message is an error, as soon as its length is known.
    pub(super) largest: usize,
}

#[derive(Debug)]
enum Pipe {
    Channels(Sender<Vec<u8>>, Receiver<Vec<u8>>),
    /// Each message follows its length, as four bytes with the lowest first.
    Tcp {
        stream: TcpStream,
        unsent: Vec<u8>,
        unread: Vec<u8>,
        read: usize,
    },
}

impl Connection {
    /// Connects to a server over TCP.
    pub fn open(address: SocketAddr) -> Result<Self, NetError> {
        Self::over(TcpStream::connect_timeout(&address, CONNECT_TIMEOUT)?)
    }

    pub(super) fn over(stream: TcpStream) -> Result<Self, NetError> {
        stream.set_nonblocking(true)?;
        stream.set_nodelay(true)?;
        let pipe = Pipe::Tcp { stream, unsent: Vec::new(), unread: Vec::new(), read: 0 };
        Ok(Self { pipe, largest: LARGEST })
    }

    pub(super) fn pair() -> [Self; 2] {
        let [(up, from_below), (down, from_above)] =
            [(); 2].map(|()| crossbeam_channel::bounded(QUEUE_MESSAGES));
        [Pipe::Channels(up, from_above), Pipe::Channels(down, from_below)]
            .map(|pipe| Self { pipe, largest: LARGEST })
    }

    /// Sends these messages, and any that had to wait, as far as the peer takes them.
    pub fn send(&mut self, messages: impl IntoIterator<Item = Vec<u8>>) -> Result<(), NetError> {
        let (stream, unsent) = match &mut self.pipe {
            Pipe::Tcp { stream, unsent, .. } => (stream, unsent),
            Pipe::Channels(sender, _) => {
                let has_hung_up =
                    |it| matches!(sender.try_send(it), Err(TrySendError::Disconnected(_)));
                return if messages.into_iter().any(has_hung_up) {
                    Err(NetError::Closed)
                } else {
                    Ok(())
                };
            }
        };
        for message in messages {
            if unsent.len() + message.len() <= QUEUE_BYTES {
                unsent.extend((message.len() as u32).to_le_bytes().iter().chain(&message));
            }
        }
        while !unsent.is_empty() {
            match stream.write(unsent) {
                Ok(0) => return Err(NetError::Closed),
                Ok(count) => _ = unsent.drain(..count),
                Err(error) if is_transient(error.kind()) => break,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// The next message, if one has arrived whole.
    pub fn receive(&mut self) -> Result<Option<Vec<u8>>, NetError> {
        let (stream, unread, read) = match &mut self.pipe {
            Pipe::Tcp { stream, unread, read, .. } => (stream, unread, read),
            Pipe::Channels(_, receiver) => {
                return match receiver.try_recv() {
                    Err(TryRecvError::Disconnected) => Err(NetError::Closed),
                    message => Ok(message.ok()),
                };
            }
        };
        loop {
            if let Some((length, rest)) = unread[*read..].split_first_chunk() {
                let found = u32::from_le_bytes(*length) as usize;
                if found > self.largest {
                    return Err(TooLarge { found, allowed: self.largest }.into());
                } else if let Some(message) = rest.get(..found) {
                    *read += length.len() + found;
                    return Ok(Some(message.to_vec()));
                }
            }
            unread.drain(..std::mem::take(read));
            let mut buffer = [0; 8 << 10];
            match stream.read(&mut buffer) {
                Ok(0) => return Err(NetError::Closed),
                Ok(count) => unread.extend_from_slice(&buffer[..count]),
                Err(error) if is_transient(error.kind()) => return Ok(None),
                Err(error) => return Err(error.into()),
            }
        }
    }
}

fn is_transient(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

impl Client {
    /// Takes what has arrived, runs one [`tick`](Self::tick), and sends its messages.
    pub fn exchange(
        &mut self,
        connection: &mut Connection,
        controls: Controls,
    ) -> Result<Vec<Event>, NetError> {
        let mut events = Vec::new();
        // A server that never pauses must not keep this from returning.
        for _ in 0..256 {
            let Some(message) = connection.receive()? else { break };
            events.extend(self.receive(&message)?);
        }
        // If the server has hung up, its reason is still to be read.
        _ = connection.send(self.tick(controls)?);
        Ok(events)
    }
}
