//! Drains a child's output in bounded memory.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

/// In bytes. A longer line reaches its watcher in pieces.
const LONGEST_LINE: u64 = 16 << 20;

/// Shows each line to `watch`, and keeps about `cap` bytes: the start and the end.
pub(super) fn drain(pipe: impl Read, cap: usize, mut watch: impl FnMut(&[u8])) -> Vec<u8> {
    let (mut pipe, mut line) = (BufReader::new(pipe), Vec::new());
    let (mut head, mut tail, mut cut) = (Vec::new(), VecDeque::new(), 0);
    while pipe.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        watch(&line);
        let (first, rest) = line.split_at(line.len().min(cap / 2 - head.len()));
        head.extend(first);
        tail.extend(rest);
        cut += tail.drain(..tail.len().saturating_sub(cap / 2)).len();
        line.clear();
    }
    if cut > 0 {
        head.extend(format!("\n[{cut} bytes left out]\n").bytes());
    }
    head.extend::<VecDeque<u8>>(tail);
    head
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_flood_keeps_its_start_and_end_and_every_line_is_seen() {
        let mut lines = 0;
        let kept = super::drain(&b"abc\ndef\nghi\njkl\n"[..], 8, |_| lines += 1);
        assert_eq!((kept.as_slice(), lines), (&b"abc\n\n[8 bytes left out]\njkl\n"[..], 4));
    }
}
