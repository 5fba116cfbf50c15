//! Live Link Face datagrams, written and read apart from the product's codec.

use std::net::SocketAddr;

use super::net::Sender;

// Places among the 61 values.
pub const EYE_BLINK_LEFT: usize = 0;
pub const JAW_OPEN: usize = 17;
pub const BROW_INNER_UP: usize = 43;
pub const HEAD_YAW: usize = 52;
pub const HEAD_PITCH: usize = 53;
pub const HEAD_ROLL: usize = 54;

#[derive(Clone, Debug, PartialEq)]
pub struct Face {
    pub device: String,
    pub subject: String,
    pub frame: i32,
    pub subframe: f32,
    pub rate: (i32, i32),
    /// 61 of them, or none when the phone sees no face.
    pub values: Vec<f32>,
}

impl Face {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![6];
        for name in [&self.device, &self.subject] {
            bytes.extend((name.len() as i32).to_be_bytes());
            bytes.extend(name.bytes());
        }
        bytes.extend(self.frame.to_be_bytes());
        bytes.extend(self.subframe.to_be_bytes());
        bytes.extend(self.rate.0.to_be_bytes());
        bytes.extend(self.rate.1.to_be_bytes());
        if !self.values.is_empty() {
            bytes.push(self.values.len() as u8);
            bytes.extend(self.values.iter().flat_map(|value| value.to_be_bytes()));
        }
        bytes
    }

    /// Panics unless this is exactly one datagram with a face.
    pub fn parse(mut bytes: &[u8]) -> Self {
        fn word(bytes: &mut &[u8]) -> [u8; 4] {
            bytes.split_off(..4).expect("four more bytes").try_into().unwrap()
        }
        fn name(bytes: &mut &[u8]) -> String {
            let length = u32::from_be_bytes(word(bytes)) as usize;
            String::from_utf8(bytes.split_off(..length).expect("a whole name").into()).unwrap()
        }
        let bytes = &mut bytes;
        assert_eq!(bytes.split_off_first(), Some(&6), "the version");
        let (device, subject) = (name(bytes), name(bytes));
        let (frame, subframe) = (i32::from_be_bytes(word(bytes)), f32::from_be_bytes(word(bytes)));
        let rate = (i32::from_be_bytes(word(bytes)), i32::from_be_bytes(word(bytes)));
        assert_eq!(bytes.split_off_first(), Some(&61), "the value count");
        let values = (0..61).map(|_| f32::from_be_bytes(word(bytes))).collect();
        assert!(bytes.is_empty(), "bytes follow the values");
        Self { device, subject, frame, subframe, rate, values }
    }
}

/// Stands in for the app: one device whose frame number counts up.
pub struct Phone {
    pub sender: Sender,
    subject: String,
    frame: i32,
}

impl Phone {
    pub fn new(subject: &str, to: SocketAddr) -> Self {
        Self { sender: Sender::to(to), subject: subject.into(), frame: 100_000 }
    }

    /// The next frame, unsent. Values are 0 except for the given places.
    pub fn next_face(&mut self, set: &[(usize, f32)]) -> Face {
        let mut values = vec![0.0; 61];
        set.iter().for_each(|&(place, value)| values[place] = value);
        self.frame += 1;
        let device = format!("00000000-0000-4000-8000-{:012X}", self.sender.address().port());
        Face { device, subject: self.subject.clone(), frame: self.frame, subframe: 0.25, rate: (60, 1), values }
    }

    pub fn send(&mut self, set: &[(usize, f32)]) -> Face {
        let face = self.next_face(set);
        self.sender.send(&face.to_bytes());
        face
    }

    pub fn send_no_face(&mut self) {
        let face = Face { values: Vec::new(), ..self.next_face(&[]) };
        self.sender.send(&face.to_bytes());
    }
}
