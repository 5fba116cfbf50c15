//! Stands in for an open dashboard: reads the WebSocket's poses and statuses, and answers its pings.

use std::net::{Shutdown, SocketAddr, TcpStream};
use std::thread::{self, JoinHandle};

use tokio_tungstenite::tungstenite;

pub struct Viewer {
    stream: TcpStream,
    reader: JoinHandle<usize>,
}

impl Viewer {
    pub fn attach(dashboard: SocketAddr) -> Self {
        let stream = TcpStream::connect(dashboard).unwrap();
        let url = format!("ws://{dashboard}/api/live");
        let (mut socket, _) = tungstenite::client(url, stream.try_clone().unwrap()).unwrap();
        let reader = thread::spawn(move || {
            let is_pose = |message: &tungstenite::Message| {
                message.to_text().is_ok_and(|text| text.starts_with(r#"{"type":"pose""#))
            };
            std::iter::from_fn(|| socket.read().ok()).filter(is_pose).count()
        });
        Self { stream, reader }
    }

    /// Returns how many poses it was sent.
    pub fn leave(self) -> usize {
        self.stream.shutdown(Shutdown::Both).unwrap();
        self.reader.join().unwrap()
    }
}
