//! One stream of packets, each of which fits the room that it is given.

use super::budget::Room;
use super::known::{Known, Written};
use super::options::ReplicatorOptions;
use super::packet::{Model, PacketWriter};
use super::update::Update;

/// All that a client has been told. A packet that proves too long is undone by a clone of this.
#[derive(Clone)]
pub(super) struct Connection {
    pub model: Model,
    pub known: Known,
    checksum: u16,
}

/// Writes a packet into `bytes`, with fewer items each time that it proves too long. If none fits,
/// the connection is as it was.
pub(super) fn write_within(
    connection: &mut Option<Connection>,
    options: &ReplicatorOptions,
    update: &Update,
    mut room: Room,
    bytes: &mut Vec<u8>,
) -> Option<Written> {
    let is_first = connection.is_none();
    loop {
        let before = update.budget.map(|_| Box::new(connection.clone()));
        let Connection { model, known, checksum } = connection.get_or_insert_with(|| Connection {
            model: Model::new(options.fields.len()),
            known: Known::default(),
            checksum: 0,
        });
        bytes.clear();
        let mut packet = if is_first {
            PacketWriter::with_header(model, options, update.tick_ms)
        } else {
            PacketWriter::new(model, std::mem::take(bytes))
        };
        let written = known.write(&mut packet, update, room);
        (*bytes, *checksum) = packet.finish(*checksum);
        // A packet that was cut before its first item would use up the room that the item waits
        // for.
        let is_useless = written.was_cut && written.items == 0 && !is_first;
        let Some(before) = before.filter(|_| bytes.len() > room.most_bytes || is_useless) else {
            return Some(written);
        };
        *connection = *before;
        if written.items == 0 {
            return None;
        }
        // The second bound ends the loop soon, where many items are too short to add a byte.
        room.enough_bytes = written.last_item_at.min(room.enough_bytes - 1);
    }
}
